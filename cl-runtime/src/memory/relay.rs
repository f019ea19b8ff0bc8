//! Moves a transfer through a ring of pinned slabs.
//!
//! Several threads copy between the host's memory and the slabs, a piece at a time, while other
//! slabs are on the bus. Only the calling thread talks to the driver: when each thread enqueued its
//! own pieces, they spent 40 µs a command contending for the driver.

use std::collections::VecDeque;
use std::iter;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::bytes::{Host, Route};
use crate::driver::Command;
use crate::ordering::Ticket;
use crate::profile::Label;
use crate::sync::lock;
use crate::{Queue, Result};

/// The bytes in one command. Larger ones lengthen the start and the end, where nothing overlaps.
pub(super) const SLAB: usize = 8 << 20;
/// The bytes that a thread copies at a time.
const PIECE: usize = 512 << 10;
/// With this many, the bus is the limit.
const MAX_THREADS: usize = 8;
/// What a thread must have to do to be worth starting.
const BYTES_PER_THREAD: usize = 4 << 20;
pub(super) const SLABS: usize = 4;

/// One transfer. It goes in *legs* of one slab each, and leg `n` uses slab `n % SLABS`.
struct Relay {
    host: Host,
    size: usize,
    slabs: *mut u8,
    progress: Mutex<Progress>,
    /// Wakes the copiers when `open` grows, and the caller when a leg has been copied.
    changes: [Condvar; 2],
}

// SAFETY: a thread copies only a piece that it has taken under the lock, of a leg that is off the bus.
unsafe impl Sync for Relay {}

#[derive(Default)]
struct Progress {
    /// The bytes before this one have been taken by some thread.
    taken: usize,
    /// The legs before this one may be copied.
    open: usize,
    /// For each slab, how many bytes of its leg have been.
    copied: [usize; SLABS],
}

/// # Safety
///
/// The host's memory is valid for `size` bytes, which is how many the route leads to. `slabs` is
/// valid for `SLABS` slabs, which nothing else uses.
#[track_caller]
pub(super) unsafe fn transfer(
    queue: &Queue,
    route: &Route,
    host: Host,
    size: usize,
    slabs: *mut u8,
    cores: usize,
) -> Result<()> {
    let relay =
        &Relay { host, size, slabs, progress: Mutex::default(), changes: Default::default() };
    if let Host::From(_) = host {
        relay.open(SLABS);
    }
    let label = host.label(size);
    thread::scope(|scope| {
        let wanted = MAX_THREADS.min(cores - 1).min(size / BYTES_PER_THREAD);
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, || relay.copy_all()).ok();
        // The caller copies too when it would otherwise wait, so it can do without any of these.
        (0..wanted).map_while(spawn).for_each(drop);
        let mut on_bus = VecDeque::new();
        let outcome = relay.drive(queue, route, label, &mut on_bus);
        // After a failure, the copiers are sent home and the slabs are still waited for.
        lock(&relay.progress).taken = size;
        relay.changes[0].notify_all();
        let ended: Vec<_> = on_bus.iter().map(Ticket::outlast).collect();
        outcome.and(ended.into_iter().collect())
    })
}

impl Relay {
    /// Sends each leg over the bus in turn, and keeps a second one waiting behind it.
    fn drive(
        &self,
        queue: &Queue,
        route: &Route,
        label: Label,
        on_bus: &mut VecDeque<Ticket>,
    ) -> Result<()> {
        let (legs, is_upload) = (self.size.div_ceil(SLAB), matches!(self.host, Host::From(_)));
        // An upload is copied before it is sent. A download needs the last one in its slab copied.
        let lag = if is_upload { 0 } else { SLABS };
        for leg in 0..legs + lag {
            if let Some(earlier) = leg.checked_sub(lag) {
                self.await_copy(earlier);
            }
            if leg < legs {
                let slab = self.in_slab(leg * SLAB);
                let pinned = if is_upload { Host::From(slab) } else { Host::To(slab) };
                let (place, touch) =
                    (route.place().plus(leg * SLAB), route.touch(pinned.usage().access()));
                // SAFETY: the slab is not opened again until the ticket has been waited for.
                let enqueue = |command: Command| unsafe {
                    pinned.transfer(command, place, self.leg_size(leg))
                };
                let label = Label { bytes: self.leg_size(leg), ..label };
                on_bus.push_back(queue.timeline().start(label, iter::once(touch), enqueue)?.1);
            }
            if (1..=legs).contains(&leg)
                && let Some(ticket) = on_bus.pop_front()
            {
                ticket.outlast()?;
                self.open(leg + SLABS - lag);
            }
        }
        Ok(())
    }

    fn leg_size(&self, leg: usize) -> usize {
        SLAB.min(self.size - leg * SLAB)
    }

    fn in_slab(&self, offset: usize) -> *mut u8 {
        self.slabs.wrapping_add(offset % (SLABS * SLAB))
    }

    fn open(&self, legs: usize) {
        lock(&self.progress).open = legs;
        self.changes[0].notify_all();
    }

    fn copy_all(&self) {
        let mut progress = lock(&self.progress);
        while progress.taken < self.size {
            progress = self.copy_or_wait(progress, usize::MAX, &self.changes[0]);
        }
    }

    fn await_copy(&self, leg: usize) {
        let mut progress = lock(&self.progress);
        while progress.copied[leg % SLABS] < self.leg_size(leg) {
            progress = self.copy_or_wait(progress, leg + 1, &self.changes[1]);
        }
        progress.copied[leg % SLABS] = 0;
    }

    /// Copies the next piece if it is of an open leg before `end`, and otherwise waits for `change`.
    fn copy_or_wait<'a>(
        &'a self,
        mut progress: MutexGuard<'a, Progress>,
        end: usize,
        change: &Condvar,
    ) -> MutexGuard<'a, Progress> {
        let offset = progress.taken;
        let (leg, size) = (offset / SLAB, PIECE.min(self.size - offset));
        if size == 0 || leg >= progress.open.min(end) {
            return change.wait(progress).unwrap_or_else(PoisonError::into_inner);
        }
        progress.taken += size;
        drop(progress);
        // SAFETY: the piece is within the host's memory and within one slab, and is this thread's alone.
        unsafe {
            match self.host {
                Host::From(from) => {
                    self.in_slab(offset).copy_from_nonoverlapping(from.add(offset), size)
                }
                Host::To(to) => to.add(offset).copy_from_nonoverlapping(self.in_slab(offset), size),
            }
        }
        let mut progress = lock(&self.progress);
        progress.copied[leg % SLABS] += size;
        if progress.copied[leg % SLABS] == self.leg_size(leg) {
            self.changes[1].notify_one();
        }
        progress
    }
}
