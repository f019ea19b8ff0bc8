//! What a queue keeps for the primitives between calls.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Buffer, ClType, Queue, Result, SliceMut};

/// `board.h` has this many bits for the epoch.
const EPOCH_BITS: u32 = 23;

/// Frees the scratch memory that the primitives keep for this queue. The next call allocates anew.
///
/// That also happens when the queue's last clone is dropped.
pub fn release_scratch(queue: &Queue) {
    *Scratch::of(queue) = Scratch::default();
}

/// The bytes of device memory that the primitives keep for this queue.
pub fn scratch_bytes(queue: &Queue) -> usize {
    let Scratch { keys, values, unsorted, counts, folding } = &*Scratch::of(queue);
    let Folding { given, totals, result, board } = folding;
    [keys, values, unsorted, counts, given, totals, result, &board.room]
        .map(Room::bytes)
        .iter()
        .sum()
}

#[derive(Default)]
pub(super) struct Scratch {
    pub keys: Room,
    pub values: Room,
    /// The keys of an argsort.
    pub unsorted: Room,
    pub counts: Room,
    pub folding: Folding,
}

/// What a reduction or a scan needs, also as a step of another primitive.
#[derive(Default)]
pub(super) struct Folding {
    pub given: Room,
    pub totals: Room,
    pub result: Room,
    pub board: Board,
}

impl Scratch {
    /// Threads that share a queue take turns, call by call.
    pub fn of(queue: &Queue) -> MutexGuard<'_, Self> {
        queue.attached::<Mutex<Self>>().lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Device memory that grows as needed, and holds another type each time.
#[derive(Default)]
pub(super) struct Room(Option<Buffer<u8>>);

impl Room {
    /// Elements that hold what an earlier call left, or zeros.
    #[track_caller]
    pub fn take<T: ClType>(&mut self, queue: &Queue, len: usize) -> Result<SliceMut<'_, T>> {
        let bytes = len.saturating_mul(size_of::<T>());
        let buffer = match self.0.take() {
            Some(buffer) if buffer.len() >= bytes => buffer,
            None => Buffer::zeroed(queue, bytes)?,
            Some(outgrown) => {
                drop(outgrown);
                // What has grown once will grow again.
                let roomy = bytes.saturating_add(bytes / 32);
                match Buffer::zeroed(queue, roomy) {
                    Ok(buffer) => buffer,
                    Err(_) => Buffer::zeroed(queue, bytes)?,
                }
            }
        };
        // SAFETY: the host reads an element of scratch only after it was written as that type.
        unsafe { self.0.insert(buffer).slice_mut(..bytes).transmute() }
    }

    fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, Buffer::len)
    }
}

/// The memory of `board.h`, and the epoch of the last launch that used it.
#[derive(Default)]
pub(super) struct Board {
    room: Room,
    epoch: u32,
}

impl Board {
    /// The notes that `posted_total.h` takes for each work-group.
    pub const LINE: usize = 16;

    /// Notes for one launch, and an epoch that none of them has.
    #[track_caller]
    pub fn take(&mut self, queue: &Queue, notes: usize) -> Result<(SliceMut<'_, u64>, u32)> {
        if self.epoch == (1 << EPOCH_BITS) - 1 {
            *self = Self::default();
        }
        self.epoch += 1;
        Ok((self.room.take(queue, notes)?, self.epoch))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_board_is_blank_again_when_the_epochs_run_out() -> Result<()> {
        let (queue, last) = (Queue::best()?, (1 << EPOCH_BITS) - 1);
        let mut board = Board { epoch: last - 1, ..Board::default() };
        let (mut notes, epoch) = board.take(&queue, 2)?;
        notes.fill(&queue, u64::MAX)?;
        let (notes, next) = board.take(&queue, 2)?;
        assert_eq!((epoch, next, notes.to_vec(&queue)?), (last, 1, vec![0, 0]));
        Ok(())
    }
}
