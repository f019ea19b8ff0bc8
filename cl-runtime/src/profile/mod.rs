//! Where the time goes: what a profiling queue reports, and the trace that any program can write.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;
use std::time::Duration;

use crate::error::fail;
use crate::{Queue, Result};

mod clock;
mod guard;
mod recorder;
mod table;
mod trace;

pub(crate) use clock::now;
pub use guard::Guard;
pub(crate) use recorder::{Label, Recorder};
pub(crate) use trace::host_span;

/// The commands that a profiling queue has run, in the order in which they were enqueued.
///
/// It prints as a table, with a row for each kernel and for each other kind of command.
///
/// ```
/// use cl_runtime::prelude::*;
///
/// let context = Context::new(&Device::best()?)?;
/// let queue = Queue::builder(&context).profiling().build()?;
/// let numbers = Buffer::<u32>::zeroed(&queue, 1000)?;
/// let (_, profile) = queue.timed(|| numbers.to_vec(&queue))?;
/// let read = &profile.commands()[0];
/// assert_eq!((read.name(), read.bytes), ("read", 4000));
/// println!("{}", queue.take_profile()?);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    commands: Vec<TimedCommand>,
    omitted: u64,
}

/// One command of a [`Profile`].
///
/// The device has measured its times. They count from one moment early in the process, so those of
/// different queues can be compared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimedCommand {
    name: Arc<str>,
    guards: Option<Arc<[Guard]>>,
    /// What it did.
    pub kind: CommandKind,
    /// How many bytes it moved, filled or mapped. For a kernel it is 0.
    pub bytes: usize,
    /// When it was enqueued.
    pub queued: Duration,
    /// When the driver sent it to the device.
    pub submitted: Duration,
    /// When the device began it.
    pub start: Duration,
    /// When it ended.
    pub end: Duration,
    /// The Rust code that asked for it. For an unmap, that is where the map was made.
    pub call_site: &'static Location<'static>,
}

/// What a [`TimedCommand`] did, to a buffer or to an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CommandKind {
    /// Ran a kernel.
    Kernel,
    /// Made a buffer with a copy of the host's data. That happens within the call, so the host has timed it.
    Create,
    /// Copied to the host.
    Read,
    /// Copied from the host.
    Write,
    /// Copied on the device.
    Copy,
    /// Repeated a value.
    Fill,
    /// Lent memory to the host.
    Map,
    /// Took it back.
    Unmap,
    /// Nothing: it is from [`Queue::mark`].
    Marker,
}

impl CommandKind {
    fn name(self) -> &'static str {
        match self {
            Self::Kernel => "kernel",
            Self::Create => "create",
            Self::Read => "read",
            Self::Write => "write",
            Self::Copy => "copy",
            Self::Fill => "fill",
            Self::Map => "map",
            Self::Unmap => "unmap",
            Self::Marker => "marker",
        }
    }
}

impl TimedCommand {
    /// The kernel's name, or else that of its kind, such as `read`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many guards the launch ran with. It is 0 if the launch was proved, or is not of a checked kernel.
    pub fn guards(&self) -> usize {
        self.kept_guards().len()
    }

    /// Each of those guards, with its line and the reason for it.
    pub fn kept_guards(&self) -> &[Guard] {
        self.guards.as_deref().unwrap_or_default()
    }

    /// How long it ran.
    pub fn duration(&self) -> Duration {
        self.end.saturating_sub(self.start)
    }
}

impl Profile {
    /// Each command.
    pub fn commands(&self) -> &[TimedCommand] {
        &self.commands
    }

    /// How many earlier commands are missing, because a queue keeps only its latest 2^20.
    pub fn omitted(&self) -> u64 {
        self.omitted
    }

    /// The sum of the commands' durations.
    pub fn total(&self) -> Duration {
        self.commands.iter().map(TimedCommand::duration).sum()
    }

    /// The time from the first start to the last end.
    pub fn span(&self) -> Duration {
        let start = self.commands.iter().map(|command| command.start).min();
        let end = self.commands.iter().map(|command| command.end).max();
        end.unwrap_or_default().saturating_sub(start.unwrap_or_default())
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        table::write(self, f)
    }
}

impl Queue {
    /// Runs `work`, waits for the queue, and reports the commands that it was given meanwhile.
    ///
    /// # Errors
    ///
    /// If the queue was not built with [`profiling`](crate::QueueBuilder::profiling), if `work`
    /// fails, or if a command has.
    pub fn timed<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<(R, Profile)> {
        let recorder = self.profiler()?;
        let first = recorder.count();
        let value = work()?;
        let end = recorder.count();
        self.finish()?;
        Ok((value, recorder.copy(first..end)))
    }

    /// Waits for the queue, and reports its commands since this was last called.
    ///
    /// # Errors
    ///
    /// If the queue was not built with [`profiling`](crate::QueueBuilder::profiling), or a command
    /// has failed.
    pub fn take_profile(&self) -> Result<Profile> {
        let recorder = self.profiler()?;
        self.finish().map(|()| recorder.take())
    }

    fn profiler(&self) -> Result<&Recorder> {
        // A trace must not change what a program does.
        match self.timeline().recorder().filter(|recorder| recorder.is_asked_for) {
            Some(recorder) => Ok(recorder),
            None => fail!(
                InvalidInput,
                "the queue does not time its commands; make it with `Queue::builder(&context).profiling().build()`"
            ),
        }
    }
}
