//! Finds out, at each of the host's waits, whether a checked kernel has had a fault.
//!
//! All checked kernels on one device of a context write their first fault into one [`Record`] in that
//! device's memory. A launch never waits for it. Instead each wait, read and map reads the record
//! afterwards, unless every launch with guards had ended before an earlier reading. That goes through a queue of
//! its own, so it does not wait for later commands, which may be behind a closed gate.

use std::collections::HashMap;
use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cl_check::{Guarded, Record, Records};
use cl_syntax::tree::Tree;

use crate::driver::{self, Command, Flags, Place, poll_until};
use crate::fault::coordinates;
use crate::sync::lock;
use crate::{Context, Device, Error, ErrorKind, Fault, Result, Rival};

/// How long a work-item that has claimed the record may take to fill it in.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long a command that nothing holds up may take to start running, and how long if the driver compiles it first.
const TIME_TO_START: Duration = Duration::from_millis(500);
const TIME_TO_COMPILE: Duration = Duration::from_secs(60);
const NO_RECORDS: [u64; size_of::<Records>() / size_of::<u64>()] = [0; _];

#[derive(Default)]
pub(crate) struct Verdicts {
    /// How many launches with guards have been enqueued.
    launched: AtomicU64,
    /// How many of the first of those are known to have ended without a fault.
    acquitted: AtomicU64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    records: Vec<Arc<DeviceRecord>>,
    /// By their numbers. One stays here until its kernel object is gone and its launches have ended.
    kernels: HashMap<u32, Arc<Accused>>,
    numbered: u32,
    fault: Option<Error>,
}

/// The record of one device.
pub(crate) struct DeviceRecord {
    pub memory: driver::Memory,
    queue: driver::Queue,
    device: Device,
}

/// What it takes to explain a fault of one checked kernel.
pub(crate) struct Accused {
    number: u32,
    name: String,
    tree: Arc<Tree>,
    guarded: Guarded,
    /// Each place that it has been launched from, with the dimensions of the grid.
    launches: Mutex<Vec<(&'static Location<'static>, usize)>>,
}

impl Accused {
    /// The number by which a record names a launch from `call_site` on a grid of `dims` dimensions.
    pub fn launch(&self, call_site: &'static Location<'static>, dims: usize) -> u64 {
        let mut launches = lock(&self.launches);
        let known = launches
            .iter()
            .position(|&(site, known)| std::ptr::eq(site, call_site) && known == dims);
        let index = known.unwrap_or_else(|| {
            launches.push((call_site, dims));
            launches.len() - 1
        });
        u64::from(self.number) << 32 | index as u64
    }

    fn explain(&self, record: &Record) -> Option<Fault> {
        let (call_site, dims) = *lock(&self.launches).get(record.launch() as u32 as usize)?;
        let finding = self.guarded.explain(record)?;
        let (kernel, shown) =
            (self.name.clone(), self.tree.point_at(finding.span, &finding.message));
        let [work_item, grid] =
            [record.work_item(), record.grid()].map(|sizes| sizes[..dims].to_vec());
        let rival = finding.other.as_ref().map(|other| {
            let work_item = other.work_item[..dims].to_vec();
            let message = format!("work-item {} {} here", coordinates(&work_item), other.action);
            Rival { shown: self.tree.point_at(other.span, &message), work_item, cause: other.cause }
        });
        Some(Fault { kernel, finding, shown, work_item, grid, call_site, rival })
    }
}

impl DeviceRecord {
    /// The record to report, if a work-item has claimed one.
    fn read(&self) -> Result<Option<Record>> {
        let mut records = Records::default();
        let (from, to) = (Place::Object(&self.memory, 0), (&raw mut records).cast());
        // SAFETY: `records` has that many bytes, which are all integers. The command has ended when `run` returns.
        self.run(|command| unsafe { command.read(from, to, size_of::<Records>()) })?;
        Ok(records.first().copied())
    }

    fn zero(&self) -> Result<()> {
        let (to, zeros) = (Place::Object(&self.memory, 0), NO_RECORDS);
        // SAFETY: `zeros` has that many bytes, and the command has ended when `run` returns.
        self.run(|command| unsafe { command.write(to, zeros.as_ptr().cast(), size_of_val(&zeros)) })
    }

    fn run(&self, enqueue: impl FnOnce(Command) -> Result<()>) -> Result<()> {
        let mut event = None;
        enqueue(Command::new(&self.queue, &[], Some(&mut event)).blocking())?;
        event.map_or(Ok(()), |event| event.wait())
    }
}

impl Verdicts {
    /// Counts a launch with guards that has just been enqueued.
    #[inline]
    pub fn count_launch(&self) {
        self.launched.fetch_add(1, Ordering::SeqCst);
    }

    /// Call this before a wait that is to be [judged](Context::judge).
    pub fn start(&self) -> Start {
        Start(self.launched.load(Ordering::SeqCst))
    }

    /// The record that checked kernels write on `device`.
    pub fn record(&self, context: &Context, device: &Device) -> Result<Arc<DeviceRecord>> {
        let records = &mut lock(&self.state).records;
        if let Some(known) = records.iter().find(|record| record.device == *device) {
            return Ok(known.clone());
        }
        let memory = driver::Memory::with_copy_of(context.raw(), Flags::PLAIN, &NO_RECORDS)?;
        let queue = driver::Queue::new(context.raw(), device.id(), true, false)?;
        Ok(records
            .push_mut(Arc::new(DeviceRecord { memory, queue, device: device.clone() }))
            .clone())
    }

    /// Makes a kernel known that has guards.
    pub fn admit(&self, name: &str, tree: Arc<Tree>, guarded: Guarded) -> Arc<Accused> {
        let mut state = lock(&self.state);
        self.forget_unused(&mut state);
        state.numbered = state.numbered.wrapping_add(1);
        let (number, guarded) = (state.numbered, guarded.without_text());
        let accused = Arc::new(Accused {
            number,
            name: name.into(),
            tree,
            guarded,
            launches: Mutex::default(),
        });
        state.kernels.insert(number, accused.clone());
        accused
    }

    /// Drops the kernels that can have no further fault.
    fn forget_unused(&self, state: &mut State) {
        // They are listed first, so that the count which is read next has all their launches.
        let unused = Vec::from_iter(
            state.kernels.values().filter(|one| Arc::strong_count(one) == 1).map(|one| one.number),
        );
        std::sync::atomic::fence(Ordering::SeqCst);
        if self.acquitted.load(Ordering::SeqCst) == self.launched.load(Ordering::SeqCst) {
            unused.iter().for_each(|number| drop(state.kernels.remove(number)));
        }
    }

    /// Fails if there has been a fault. The first `ended` launches are known to have ended.
    fn read_records(&self, ended: u64) -> Result<()> {
        let mut state = lock(&self.state);
        if state.fault.is_none() {
            for device in &state.records {
                if device.read()?.is_some() {
                    // A device may copy the words in any order, so only a second reading is sure to be whole.
                    let mut last = None;
                    poll_until(PATIENCE, || {
                        let before = std::mem::replace(&mut last, device.read()?);
                        Ok(before == last && last.is_some_and(|record| record.is_complete()))
                    })?;
                    state.fault = Some(state.explain(&last.unwrap_or_default()));
                    break;
                }
            }
        }
        match &state.fault {
            Some(fault) => {
                // The launch at fault may not have been counted yet, and later waits must not skip this.
                self.acquitted.store(0, Ordering::SeqCst);
                Err(fault.clone())
            }
            None => {
                self.acquitted.fetch_max(ended, Ordering::SeqCst);
                Ok(())
            }
        }
    }
}

impl State {
    fn explain(&self, record: &Record) -> Error {
        let kernel = self.kernels.get(&((record.launch() >> 32) as u32));
        let overwritten = || {
            Error::new(
                ErrorKind::Fault,
                "some kernel that is not checked has overwritten the record of faults",
            )
        };
        kernel.and_then(|kernel| kernel.explain(record)).map_or_else(overwritten, Error::from)
    }
}

/// How many checked launches had been enqueued when a wait began.
pub(crate) struct Start(u64);

/// How much of a context's work a wait is sure to have waited for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Awaited {
    /// All earlier commands of its queue.
    Queue,
    Less,
}

impl Context {
    pub(crate) fn verdicts(&self) -> &Verdicts {
        self.attachments().get()
    }

    /// Runs one of the host's waits, and then [judges](Self::judge) the launches.
    pub(crate) fn judged(&self, awaited: Awaited, wait: impl FnOnce() -> Result<()>) -> Result<()> {
        let start = self.verdicts().start();
        wait().and_then(|()| self.judge(start, awaited))
    }

    /// Fails if a checked kernel has had a fault. Call it after each wait that gives the host a result.
    pub(crate) fn judge(&self, Start(before): Start, awaited: Awaited) -> Result<()> {
        let verdicts = self.verdicts();
        let launched = verdicts.launched.load(Ordering::SeqCst);
        if verdicts.acquitted.load(Ordering::SeqCst) == launched {
            return Ok(());
        }
        driver::check_process()?;
        verdicts.read_records(match awaited {
            _ if self.schedule().is_known_idle() => launched,
            Awaited::Queue if !self.schedule().is_concurrent() => before,
            _ => 0,
        })
    }

    /// Forgets the [fault](crate::Fault) of a checked kernel, so that waits, reads and maps succeed again.
    ///
    /// It first waits for the context's commands, less those behind a closed gate, since they can
    /// fault on what the first fault has left. What they have written is unspecified.
    ///
    /// # Errors
    ///
    /// If a command of the context has failed in the driver, which cannot be cleared.
    pub fn clear_fault(&self) -> Result<()> {
        let verdicts = self.verdicts();
        let is_unsure = self.devices().iter().any(|one| one.quirks().submits_gated_commands);
        self.schedule().await_active(if is_unsure { TIME_TO_START } else { TIME_TO_COMPILE })?;
        let mut state = lock(&verdicts.state);
        state.records.iter().try_for_each(|record| record.zero())?;
        state.fault = None;
        Ok(())
    }
}
