//! Moves one transfer through a ring of four pinned slabs.
//!
//! The transfer is cut into segments of one slab each, and segment `n` uses slab `n % SLABS`.
//! Several threads copy between the host's memory and the slabs, a piece of a segment at a time,
//! while the driver moves other slabs over the bus. Only the calling thread enqueues commands,
//! because threads that contend for the driver lose 40 µs on each command.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::{iter, thread};

use super::route::{HostPtr, Route};
use crate::driver::Command;
use crate::ordering::Ticket;
use crate::profile::Label;
use crate::sync::lock;
use crate::{Queue, Result};

/// The bytes of a slab, and so of one command. Larger slabs lengthen the start and the end of a
/// transfer, where the threads and the bus cannot work at once.
pub(super) const SLAB: usize = 8 << 20;
pub(super) const SLABS: usize = 4;
/// The bytes that a thread copies at a time.
const PIECE: usize = 512 << 10;
/// Eight threads copy as fast as the bus moves the slabs.
const MAX_THREADS: usize = 8;
/// A thread is worth starting for each 4 MiB of the transfer.
const BYTES_PER_THREAD: usize = 4 << 20;

pub(super) static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

/// What the threads of one transfer share.
struct Ring {
    host: HostPtr,
    size: usize,
    slabs: *mut u8,
    progress: Mutex<Progress>,
    /// Wakes the copying threads when `Progress::open` grows, or when they are to stop.
    opened: Condvar,
    /// Wakes the calling thread when all pieces of a segment have been copied.
    copied: Condvar,
}

// SAFETY: threads use the pointers `host` and `slabs` only to copy a piece that they have taken
// under the lock, so no two copy the same bytes. A piece is taken only while no command uses its
// slab.
unsafe impl Sync for Ring {}

#[derive(Default)]
struct Progress {
    /// The offset of the first byte that no thread has taken to copy.
    taken: usize,
    /// Threads may copy the segments whose numbers are below this one.
    open: usize,
    /// For each slab, how many bytes of its present segment have been copied.
    copied: [usize; SLABS],
}

/// Reads or writes the bytes of `route`, and returns when no command uses the slabs any more.
///
/// # Safety
///
/// `host` is valid for as many bytes as `route` leads to. `slabs` is valid for `SLABS * SLAB`
/// bytes, which nothing else uses during the call.
#[track_caller]
pub(super) unsafe fn transfer(
    queue: &Queue,
    route: &Route,
    host: HostPtr,
    slabs: *mut u8,
) -> Result<()> {
    let (size, (progress, opened, copied)) = (route.bytes.size, Default::default());
    let ring = &Ring { host, size, slabs, progress, opened, copied };
    if let HostPtr::From(_) = host {
        ring.open(SLABS);
    }
    let label = host.label(size);
    thread::scope(|scope| {
        let wanted = MAX_THREADS.min(*CORES - 1).min(size / BYTES_PER_THREAD);
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, || ring.copy_all()).ok();
        // The calling thread copies whenever it would otherwise wait, so it is no error if no
        // thread starts.
        (0..wanted).map_while(spawn).for_each(drop);
        let mut on_bus = VecDeque::new();
        let outcome = ring.drive(queue, route, label, &mut on_bus);
        // After a failure, pieces and commands are left. Stop the threads, and wait for the
        // commands.
        lock(&ring.progress).taken = size;
        ring.opened.notify_all();
        let ended: Vec<_> = on_bus.iter().map(Ticket::outlast).collect();
        outcome.and(ended.into_iter().collect())
    })
}

impl Ring {
    /// Enqueues one command for each segment, and keeps a second command waiting behind the one
    /// that runs.
    fn drive(
        &self,
        queue: &Queue,
        route: &Route,
        label: Label,
        on_bus: &mut VecDeque<Ticket>,
    ) -> Result<()> {
        let (count, is_upload) = (self.size.div_ceil(SLAB), matches!(self.host, HostPtr::From(_)));
        // Before a segment is sent, an upload must have copied that segment into its slab. A
        // download must have copied out the slab's previous segment, which is `SLABS` segments
        // earlier.
        let lag = if is_upload { 0 } else { SLABS };
        for segment in 0..count + lag {
            if let Some(earlier) = segment.checked_sub(lag) {
                self.await_copy(earlier);
            }
            if segment < count {
                let (slab, bytes) = (self.in_slab(segment * SLAB), self.size_of(segment));
                let pinned = if is_upload { HostPtr::From(slab) } else { HostPtr::To(slab) };
                let place = route.place().plus(segment * SLAB);
                let touched = iter::once(route.touch(pinned.usage().access()));
                // SAFETY: a segment fits in its slab. The slab is not opened to the threads again,
                // and `transfer` does not return, until this command's ticket has been waited for.
                let send = |command: Command| unsafe { pinned.transfer(command, place, bytes) };
                let label = Label { bytes, ..label };
                on_bus.push_back(queue.timeline().start(label, touched, send)?.1);
            }
            if (1..=count).contains(&segment)
                && let Some(ticket) = on_bus.pop_front()
            {
                ticket.outlast()?;
                self.open(segment + SLABS - lag);
            }
        }
        Ok(())
    }

    fn size_of(&self, segment: usize) -> usize {
        SLAB.min(self.size - segment * SLAB)
    }

    /// The address in the slabs of the transfer's byte at `offset`.
    fn in_slab(&self, offset: usize) -> *mut u8 {
        self.slabs.wrapping_add(offset % (SLABS * SLAB))
    }

    /// Lets the threads copy the segments below `end`.
    fn open(&self, end: usize) {
        lock(&self.progress).open = end;
        self.opened.notify_all();
    }

    fn copy_all(&self) {
        let mut progress = lock(&self.progress);
        while progress.taken < self.size {
            progress = self.copy_or_wait(progress, usize::MAX, &self.opened);
        }
    }

    /// Helps to copy until all of `segment` has been copied.
    fn await_copy(&self, segment: usize) {
        let mut progress = lock(&self.progress);
        while progress.copied[segment % SLABS] < self.size_of(segment) {
            progress = self.copy_or_wait(progress, segment + 1, &self.copied);
        }
        progress.copied[segment % SLABS] = 0;
    }

    /// Copies the next piece if its segment is open and below `end`, and otherwise waits for
    /// `change`.
    fn copy_or_wait<'a>(
        &'a self,
        mut progress: MutexGuard<'a, Progress>,
        end: usize,
        change: &Condvar,
    ) -> MutexGuard<'a, Progress> {
        let (offset, in_slab) = (progress.taken, self.in_slab(progress.taken));
        let (segment, size) = (offset / SLAB, PIECE.min(self.size - offset));
        if size == 0 || segment >= progress.open.min(end) {
            return change.wait(progress).unwrap_or_else(PoisonError::into_inner);
        }
        progress.taken += size;
        drop(progress);
        // SAFETY: the piece ends within the host's memory, and lies in one slab because `PIECE`
        // divides `SLAB`. Only this thread has taken the piece, and no command uses the slab of an
        // open segment.
        unsafe {
            match self.host {
                HostPtr::From(from) => in_slab.copy_from_nonoverlapping(from.add(offset), size),
                HostPtr::To(to) => to.add(offset).copy_from_nonoverlapping(in_slab, size),
            }
        }
        let mut progress = lock(&self.progress);
        progress.copied[segment % SLABS] += size;
        if progress.copied[segment % SLABS] == self.size_of(segment) {
            self.copied.notify_one();
        }
        progress
    }
}
