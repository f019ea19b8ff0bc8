//! The memory of dropped temporaries, which the next ones of their size take over.
//!
//! On NVIDIA, allocating and freeing a large buffer takes longer than a kernel that fills it.

use std::mem;
use std::sync::{Arc, Mutex};

use super::allocation::{Allocation, Raw};
use super::options::{BufferOptions, Memory};
use crate::ordering::History;
use crate::sync::lock;
use crate::{Context, Error, ErrorKind, Queue, Result, driver};

/// The bytes from which memory is kept.
const SMALLEST: usize = 1 << 20;
/// How many are kept, and how many times their bytes the device must have.
const KEPT: usize = 4;
const SHARE: u64 = 16;

/// The oldest is first.
#[derive(Default)]
struct Spares(Mutex<Vec<Spare>>);

struct Spare {
    object: Arc<driver::Memory>,
    /// Its next user comes after these commands.
    history: History,
    size: usize,
}

impl Context {
    /// Frees the memory that it keeps from dropped [uninitialized](crate::Buffer::uninit_in) buffers,
    /// and so from copies and casts of arrays. It gives the bytes.
    ///
    /// While a [`Gate`](crate::Gate) is closed, the driver gets them back only later.
    pub fn release_spares(&self) -> usize {
        mem::take(&mut *lock(self.spares())).iter().map(|spare| spare.size).sum()
    }

    /// Whether an allocation that has failed so is worth another try, because the spares are gone now.
    pub(super) fn has_made_room(&self, error: &Error) -> bool {
        error.kind() == ErrorKind::OutOfMemory
            && !self.raw().gates().any_is_closed()
            && self.release_spares() > 0
    }

    fn spares(&self) -> &Mutex<Vec<Spare>> {
        &self.attachments().get::<Spares>().0
    }
}

impl Allocation {
    /// As [`Allocation::aligned`] in device memory, which is taken from the spares and goes back to them.
    pub(super) fn temporary<T: Copy>(queue: &Queue, len: usize, align: usize) -> Result<Self> {
        if queue.context().can_misplace(align) {
            return Self::aligned::<T>(queue, Memory::Device.into(), len, align);
        }
        let (context, options, mut history) =
            (queue.context(), BufferOptions::new(Memory::Device), History::default());
        let mut allocation = Self::buffer::<T>(queue, options, len, |size| {
            // Beside other queues, waiting for its last user could hold up work that has nothing to do with that.
            let fits = |spare: &Spare| {
                spare.size == size
                    && (!context.schedule().is_concurrent() || spare.history.is_idle())
            };
            let mut spares = lock(context.spares());
            let Some(index) = spares.iter().rposition(fits) else {
                drop(spares);
                return Ok(match Raw::new::<u8>(queue, options, size, 1, &[])? {
                    Raw::Object(object) if size >= SMALLEST => Raw::Spare(Arc::new(object)),
                    raw => raw,
                });
            };
            let spare = spares.remove(index);
            history = spare.history;
            Ok(Raw::Spare(spare.object))
        })?;
        allocation.history = history;
        Ok(allocation)
    }

    /// `object` is its own, and it is being dropped.
    pub(super) fn spare(&mut self, object: Arc<driver::Memory>) {
        let room =
            self.context.devices().iter().map(|device| device.limits().global_memory / SHARE).min();
        let mut spares = lock(self.context.spares());
        spares.push(Spare { object, history: mem::take(&mut self.history), size: self.size });
        let mut evicted = Vec::new();
        while spares.len() > KEPT || Some(spares.iter().map(|spare| spare.size as u64).sum()) > room
        {
            evicted.push(spares.remove(0));
        }
        // Counting one can drop another buffer, which then needs this lock.
        drop(spares);
        for Spare { size, history, .. } in &evicted {
            self.context.schedule().count_released(*size, history);
        }
    }
}
