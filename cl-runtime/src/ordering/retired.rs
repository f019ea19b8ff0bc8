//! Memory that its owner has dropped, and that a command may still use.
//!
//! A host that is faster than its device drops memory sooner than commands let go of it. So the
//! bytes are counted, and past a budget the next allocation waits for the device to catch up.

use std::collections::VecDeque;
use std::mem;
use std::sync::Mutex;
use std::time::Duration;

use super::timeline::Fence;
use super::{History, Phase, Schedule};
use crate::driver::{Event, poll_until};
use crate::sync::lock;
use crate::{Device, Result};

/// Dropped memory that commands still use stays within 1 GiB, and within a quarter of a device's
/// memory.
const MAX_BYTES: u64 = 1 << 30;
const DEVICE_FRACTION: u64 = 4;
/// An untracked queue has no events that tell when memory is free. So it gets a marker each time
/// that an eighth of the budget has been dropped.
const MARKERS: u64 = 8;

pub(super) struct Retired {
    pieces: Mutex<Pieces>,
    /// An allocation waits while more than this many bytes are retired.
    budget: u64,
}

#[derive(Default)]
struct Pieces {
    /// The oldest is first.
    list: VecDeque<Piece>,
    /// The sum of the list's bytes.
    bytes: u64,
    /// When the list is this long, a sweep looks at every piece, and not only at the oldest.
    sweep_at: usize,
    /// The bytes that have been dropped since the last marker on an untracked queue.
    unmarked: u64,
}

struct Piece {
    /// The piece is free once all these fences are passed.
    fences: Vec<Fence>,
    bytes: u64,
    /// `None` if the driver itself keeps the memory until its commands have ended. Then it is only
    /// counted.
    memory: Option<Box<dyn Send>>,
}

impl Piece {
    fn is_free(&self) -> bool {
        self.fences.iter().all(|fence| fence.is_passed().unwrap_or(false))
    }
}

impl Retired {
    pub fn new(devices: &[Device]) -> Self {
        let shares = devices.iter().map(|device| device.limits().global_memory / DEVICE_FRACTION);
        // The budget is half the limit, which leaves room for what is dropped before the next
        // allocation.
        Self { pieces: Mutex::default(), budget: shares.fold(MAX_BYTES, u64::min) / 2 }
    }

    fn add(&self, fences: Result<Vec<Fence>>, bytes: u64, memory: Option<Box<dyn Send>>) {
        match fences {
            Ok(fences) => {
                let mut pieces = lock(&self.pieces);
                pieces.bytes += bytes;
                pieces.list.push_back(Piece { fences, bytes, memory });
            }
            // Without fences nothing tells when the memory is free, so it is leaked.
            Err(_) => mem::forget(memory),
        }
        self.sweep(false);
    }

    /// Drops pieces that are free, and says whether the rest are within the budget.
    ///
    /// Unless `is_thorough` is set or the list has doubled, it stops at the first piece that is not
    /// free. That keeps the cost of sweeping constant per piece.
    pub fn sweep(&self, is_thorough: bool) -> bool {
        let mut pieces = lock(&self.pieces);
        let mut free = Vec::new();
        if is_thorough || pieces.list.len() >= pieces.sweep_at {
            let list = mem::take(&mut pieces.list);
            let in_use;
            (free, in_use) = list.into_iter().partition(Piece::is_free);
            (pieces.sweep_at, pieces.list) = (2 * in_use.len() + 1, in_use.into());
        }
        while let Some(piece) = pieces.list.pop_front_if(|piece| piece.is_free()) {
            free.push(piece);
        }
        pieces.bytes -= free.iter().map(|piece| piece.bytes).sum::<u64>();
        let is_within_budget = pieces.bytes <= self.budget;
        // Dropping one piece can retire another, so the lock is released first.
        drop(pieces);
        drop(free);
        is_within_budget
    }

    /// Drops all pieces, and leaks the memory that is still in use. `can_wait` allows waiting for
    /// it.
    pub fn close(&self, can_wait: bool) {
        let list = mem::take(&mut *lock(&self.pieces)).list;
        for piece in list {
            piece.fences.iter().filter(|_| can_wait).for_each(|fence| drop(fence.wait()));
            if !piece.is_free() {
                mem::forget(piece.memory);
            }
        }
    }
}

impl Schedule {
    /// Drops `memory` some time after `event` has ended. Until then, `bytes` count against the
    /// budget.
    pub fn retire_after(&self, event: &Event, bytes: usize, memory: Box<dyn Send>) {
        let fences = event.try_clone().map(|event| vec![Fence::Event(event)]);
        self.retired.add(fences, bytes as u64, Some(memory));
    }

    /// As [`Schedule::retire_after`], but after all commands that the context has been given so
    /// far.
    pub fn retire(&self, bytes: usize, memory: Box<dyn Send>) {
        self.retired.add(self.fences(), bytes as u64, Some(memory));
    }

    /// Counts the `bytes` of a released buffer against the budget, until the commands in `history`
    /// have ended. The driver keeps the buffer's memory for that long.
    pub fn count_released(&self, bytes: usize, history: &History) {
        let bytes = bytes as u64;
        if !matches!(*lock(&self.phase), Phase::Untracked(_)) {
            let fences = Vec::from_iter(history.running().into_iter().map(Fence::Command));
            if !fences.is_empty() {
                self.retired.add(Ok(fences), bytes, None);
            }
            return;
        }
        let mut pieces = lock(&self.retired.pieces);
        pieces.unmarked += bytes;
        if pieces.unmarked > self.retired.budget / MARKERS {
            let bytes = mem::take(&mut pieces.unmarked);
            drop(pieces);
            self.retired.add(self.fences(), bytes, None);
        }
    }

    /// Waits until the dropped memory that commands still use is within the budget.
    ///
    /// It does not wait after a failure, or while commands may be stuck behind a gate.
    pub fn make_room(&self) -> Result<()> {
        self.tidy();
        if self.retired.sweep(false) {
            return Ok(());
        }
        let is_over = || {
            // If the device is lost its commands never end, but the flush fails and so ends the
            // wait.
            self.common.timelines().iter().try_for_each(|timeline| timeline.flush())?;
            Ok(self.retired.sweep(true)
                || self.check().is_err()
                || self.common.gates.any_is_closed())
        };
        poll_until(Duration::MAX, is_over).map(drop)
    }

    /// Drops the retired memory that no command uses any more, and whatever [`Schedule::tidy`]
    /// releases.
    pub fn free_retired(&self) {
        self.tidy();
        self.retired.sweep(true);
    }

    /// Fences that are all passed when every command that the context has been given so far has
    /// ended.
    fn fences(&self) -> Result<Vec<Fence>> {
        let fences = self.common.timelines().into_iter().map(|timeline| timeline.fence());
        // The backlog of the queue that was untracked lacks its early commands, so its timeline may
        // have been dropped as idle while they still run. The handover marker covers those
        // commands.
        let handover = self.handover().map(|event| event.try_clone().map(Fence::Event));
        fences.chain(handover).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::thread;
    use std::time::Duration;

    use crate::driver::{self, Event};
    use crate::ordering::{Habits, Timeline};
    use crate::{Context, Device};

    /// An untracked timeline. Its one command lasts until the event is set.
    fn busy_timeline(context: &Context) -> (Arc<Timeline>, Event) {
        let queue = driver::Queue::new(context.raw(), context.devices()[0].id(), true, false);
        let habits = Habits { in_order: true, ..Habits::default() };
        let timeline = context.schedule().admit(queue.unwrap(), habits, None).unwrap();
        let gate = Event::of_user(context.raw()).unwrap();
        context.raw().gates().add(gate.try_clone().unwrap().into());
        timeline.hold_until_foreign(&gate).unwrap();
        (timeline, gate)
    }

    /// Retires some memory. It must outlive `meanwhile`, and go once `gate` is set.
    fn assert_kept_until(context: &Context, gate: Event, meanwhile: impl FnOnce()) {
        let memory = Arc::new(());
        let is_freed = || {
            context.schedule().free_retired();
            Arc::strong_count(&memory) == 1
        };
        context.schedule().retire(0, Box::new(memory.clone()));
        meanwhile();
        thread::sleep(Duration::from_millis(50));
        let was_freed_early = is_freed();
        gate.end(0).unwrap();
        assert!(!was_freed_early);
        assert!(driver::poll_until(Duration::from_secs(60), || Ok(is_freed())).unwrap());
    }

    #[test]
    fn memory_outlasts_the_untracked_work_of_a_queue_that_is_gone() {
        let context = Context::new(&Device::best().unwrap()).unwrap();
        let (_, gate) = busy_timeline(&context);
        context.schedule().track().unwrap();
        assert_kept_until(&context, gate, || {});
    }

    #[test]
    fn memory_outlasts_the_commands_before_one_that_has_failed() {
        let context = Context::new(&Device::best().unwrap()).unwrap();
        let (timeline, gate) = busy_timeline(&context);
        let failing = Event::of_user(context.raw()).unwrap();
        timeline.hold_until_foreign(&failing).unwrap();
        assert_kept_until(&context, gate, || failing.end(-5).unwrap());
    }
}
