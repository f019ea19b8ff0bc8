//! What a queue keeps for the primitives between calls.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Buffer, ClType, Queue, Result, SliceMut};

/// The bits that a note of `look_back.h` has for the epoch.
const EPOCH_BITS: u32 = 23;

/// Drops the scratch memory that the primitives keep for this queue. It becomes [spare](crate::Context::release_spares), as any buffer does.
///
/// That also happens when the queue's last clone is dropped.
pub fn release_scratch(queue: &Queue) {
    *Scratch::of(queue) = Scratch::default();
}

/// The bytes of device memory that the primitives keep for this queue.
pub fn scratch_bytes(queue: &Queue) -> usize {
    let Scratch { keys, values, unsorted, counts, disorder, folding } = &*Scratch::of(queue);
    let FoldScratch { given, totals, result, look_back } = folding;
    let buffers =
        [keys, values, unsorted, counts, disorder, given, totals, result, &look_back.buffer];
    buffers.into_iter().map(ScratchBuffer::bytes).sum()
}

#[derive(Default)]
pub(super) struct Scratch {
    pub keys: ScratchBuffer,
    pub values: ScratchBuffer,
    /// The keys of an argsort.
    pub unsorted: ScratchBuffer,
    pub counts: ScratchBuffer,
    /// For each span of a CPU's sort, whether it is out of order.
    pub disorder: ScratchBuffer,
    pub folding: FoldScratch,
}

/// What a reduction or a scan needs, also as a step of another primitive.
#[derive(Default)]
pub(super) struct FoldScratch {
    pub given: ScratchBuffer,
    pub totals: ScratchBuffer,
    pub result: ScratchBuffer,
    pub look_back: LookBack,
}

impl Scratch {
    /// Threads that share a queue take turns, call by call.
    pub fn of(queue: &Queue) -> MutexGuard<'_, Self> {
        queue.attached::<Mutex<Self>>().lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Device memory that grows as needed, and holds another type each time.
#[derive(Default)]
pub(super) struct ScratchBuffer(Option<Buffer<u8>>);

impl ScratchBuffer {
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
        // SAFETY: the bytes may hold padding of an earlier call's type. But the primitives read an
        // element of scratch on the host only after a command has written it as a `T`.
        unsafe { self.0.insert(buffer).slice_mut(..bytes).transmute() }
    }

    /// As [`ScratchBuffer::take`], for the one element that the host reads next.
    #[track_caller]
    pub fn take_result<T: ClType>(&mut self, queue: &Queue) -> Result<SliceMut<'_, T>> {
        if self.bytes() < size_of::<T>() {
            self.0 = Some(Buffer::for_result(queue, size_of::<T>())?);
        }
        self.take(queue, 1)
    }

    fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, Buffer::len)
    }
}

/// The memory in which the work-groups of one launch post partial results for each other, as in a
/// scan with decoupled look-back. `look_back.h` calls it the board.
///
/// Each 64-bit note carries the epoch of the launch that wrote it, so the memory is cleared only
/// when the epochs run out.
#[derive(Default)]
pub(super) struct LookBack {
    buffer: ScratchBuffer,
    epoch: u32,
}

impl LookBack {
    /// The notes that `posted_total.h` takes for each work-group.
    pub const LINE: usize = 16;

    /// Notes for one launch, and an epoch that none of them has.
    #[track_caller]
    pub fn take(&mut self, queue: &Queue, notes: usize) -> Result<(SliceMut<'_, u64>, u32)> {
        if self.epoch == (1 << EPOCH_BITS) - 1 {
            *self = Self::default();
        }
        self.epoch += 1;
        Ok((self.buffer.take(queue, notes)?, self.epoch))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notes_are_blank_again_when_the_epochs_run_out() -> Result<()> {
        let (queue, last) = (Queue::best()?, (1 << EPOCH_BITS) - 1);
        let mut look_back = LookBack { epoch: last - 1, ..LookBack::default() };
        let (mut notes, epoch) = look_back.take(&queue, 2)?;
        notes.fill(&queue, u64::MAX)?;
        let (notes, next) = look_back.take(&queue, 2)?;
        assert_eq!((epoch, next, notes.to_vec(&queue)?), (last, 1, vec![0, 0]));
        Ok(())
    }
}
