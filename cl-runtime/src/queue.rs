//! Command queues.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::attachments::Attachments;
use crate::error::fail;
use crate::ordering::{Habits, Timeline};
use crate::profile::Recorder;
use crate::verdicts::Awaited;
use crate::{Context, Device, Result, driver};

/// Where commands for one device go. Cheap to clone, and usable from any thread.
///
/// A command that takes `&x` runs after the last one that wrote `x`, and one that takes `&mut x`
/// after those that read it too, whichever queues of the context they are on. Dropping the last
/// clone waits for the queue's work, unless that may be stuck behind a closed [`Gate`](crate::Gate).
///
/// ```
/// use cl_runtime::prelude::*;
///
/// let upload = Queue::best()?;
/// let download = Queue::new(upload.context())?;
/// let mut numbers = Buffer::<u32>::zeroed(&upload, 3)?;
/// numbers.fill(&upload, 7)?;
/// assert_eq!(numbers.to_vec(&download)?, [7, 7, 7]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Queue(Arc<Shared>);

struct Shared {
    attachments: Attachments,
    timeline: Arc<Timeline>,
    device: Device,
    context: Context,
}

/// The options for a [`Queue`], from [`Queue::builder`].
#[derive(Clone, Debug)]
#[must_use = "call `build` to get the queue"]
pub struct QueueBuilder {
    context: Context,
    device: Device,
    in_order: bool,
    profiles: bool,
}

impl Queue {
    /// A queue on [the best device](Device::best), in a new context.
    ///
    /// # Errors
    ///
    /// As for [`Device::best`], and if the driver refuses.
    pub fn best() -> Result<Self> {
        Self::new(&Context::new(&Device::best()?)?)
    }

    /// An in-order queue on the context's first device.
    ///
    /// # Errors
    ///
    /// If the driver refuses.
    pub fn new(context: &Context) -> Result<Self> {
        Self::builder(context).build()
    }

    /// Starts on a queue with other options than [`Queue::new`] gives it.
    pub fn builder(context: &Context) -> QueueBuilder {
        QueueBuilder {
            context: context.clone(),
            device: context.devices()[0].clone(),
            in_order: true,
            profiles: false,
        }
    }

    /// The device that runs its commands.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The context that it belongs to.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// Sends the commands so far to the device, without waiting for them.
    ///
    /// # Errors
    ///
    /// If the driver refuses.
    pub fn flush(&self) -> Result<()> {
        self.0.timeline.flush()
    }

    /// Waits for the commands so far.
    ///
    /// # Errors
    ///
    /// If a command of this context has failed, or a checked kernel has had a [fault](crate::Fault).
    pub fn finish(&self) -> Result<()> {
        driver::check_process()?;
        let outcome = self.context().judged(Awaited::Queue, || self.0.timeline.finish());
        self.context().schedule().free_retired();
        outcome
    }

    /// The queue's one value of type `T`, which starts as its default and is dropped with the queue.
    ///
    /// A library can keep its scratch buffers here, under a type of its own. A value that holds the
    /// queue would keep it alive for good.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicU32, Ordering};
    ///
    /// #[derive(Default)]
    /// struct Calls(AtomicU32);
    ///
    /// let queue = cl_runtime::Queue::best()?;
    /// queue.clone().attached::<Calls>().0.store(1, Ordering::Relaxed);
    /// assert_eq!(queue.attached::<Calls>().0.load(Ordering::Relaxed), 1);
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    #[inline]
    pub fn attached<T: Any + Default + Send + Sync>(&self) -> &T {
        self.0.attachments.get()
    }

    pub(crate) fn around(
        raw: driver::Queue,
        context: Context,
        device: Device,
        in_order: bool,
        recorder: Option<Recorder>,
    ) -> Result<Self> {
        let habits = Habits {
            in_order,
            wants_events: recorder.is_some() || !device.quirks().reports_failures_without_events,
            must_finish_before_release: device.quirks().must_finish_before_release,
        };
        if device.quirks().compiles_at_launch {
            context.schedule().outlast_exit();
        }
        let timeline = context.schedule().admit(raw, habits, recorder)?;
        Ok(Self(Arc::new(Shared {
            attachments: Attachments::default(),
            timeline,
            device,
            context,
        })))
    }

    #[inline]
    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.0.timeline
    }
}

impl QueueBuilder {
    /// Chooses one of the context's devices.
    pub fn device(self, device: &Device) -> Self {
        Self { device: device.clone(), ..self }
    }

    /// Lets commands that share no buffer overtake each other.
    ///
    /// They need not. The queue is in order where the driver has no other kind, and on Intel's CPU
    /// runtime, whose out-of-order queues can hang.
    pub fn out_of_order(self) -> Self {
        Self { in_order: false, ..self }
    }

    /// Has the device time each command, for [`Queue::timed`] and [`Queue::take_profile`].
    pub fn profiling(self) -> Self {
        Self { profiles: true, ..self }
    }

    /// Creates the queue.
    ///
    /// # Errors
    ///
    /// If the device is not in the context, the driver refuses, or `CL_RUNTIME_TRACE` names a file
    /// that cannot be written.
    pub fn build(self) -> Result<Queue> {
        let Self { context, device, in_order, profiles } = self;
        if !context.devices().contains(&device) {
            fail!(Context, "{device} is not in {context:?}; name it in `Context::with_devices`");
        }
        let in_order = in_order || !device.runs_out_of_order();
        let records = Recorder::is_needed(profiles)?;
        let raw = driver::Queue::new(context.raw(), device.id(), in_order, records)
            .map_err(|error| error.during(format_args!("creating a queue on {device}")))?;
        let recorder = records.then(|| Recorder::new(&device, Some(&raw), profiles));
        Queue::around(raw, context, device, in_order, recorder)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.context.schedule().leave(&self.timeline);
    }
}

/// Two queues are equal if one is a clone of the other.
impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Queue {}

impl Hash for Queue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Queue").field(self.device()).finish()
    }
}
