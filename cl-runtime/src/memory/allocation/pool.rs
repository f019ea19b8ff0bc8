//! The pool: the memory of dropped temporaries, which the next temporaries of their size reuse.
//!
//! On NVIDIA, allocating and freeing a large buffer takes longer than a kernel that fills it.

use std::mem;
use std::sync::{Arc, Mutex};

use crate::ordering::History;
use crate::sync::lock;
use crate::{Context, Error, ErrorKind, driver};

/// The pool takes only buffers of at least this many bytes.
pub(super) const MIN_POOLED_SIZE: usize = 1 << 20;
/// The pool keeps at most four buffers, within a sixteenth of the smallest device's memory.
const MAX_BUFFERS: usize = 4;
const DEVICE_FRACTION: u64 = 16;

/// A context's pooled buffers, oldest first.
type Pool = Mutex<Vec<Pooled>>;

pub(super) struct Pooled {
    pub object: Arc<driver::Memory>,
    /// The commands of the buffer's last owner, which the commands of its next owner must follow.
    pub history: History,
    pub size: usize,
}

impl Context {
    /// Frees the memory that the context keeps from dropped
    /// [uninitialized](crate::Buffer::uninit_in) buffers, which include copies and casts of arrays.
    /// Returns the number of bytes.
    ///
    /// While a [`Gate`](crate::Gate) is closed, the driver gets the memory back only when the gate
    /// opens.
    pub fn release_spares(&self) -> usize {
        mem::take(&mut *lock(self.pool())).iter().map(|pooled| pooled.size).sum()
    }

    /// Empties the pool if `error` is a lack of memory, and says whether a second try may succeed.
    pub(crate) fn has_made_room(&self, error: &Error) -> bool {
        error.kind() == ErrorKind::OutOfMemory
            && !self.raw().gates().any_is_closed()
            && self.release_spares() > 0
    }

    /// Takes the newest buffer of exactly `size` bytes out of the pool.
    pub(super) fn take_from_pool(&self, size: usize) -> Option<Pooled> {
        // Where commands can run at once, only an idle buffer is reused. Otherwise the new owner's
        // commands would wait for unrelated commands of the last owner.
        let is_usable = |history: &History| !self.schedule().is_concurrent() || history.is_idle();
        let mut pool = lock(self.pool());
        let index = pool.iter().rposition(|one| one.size == size && is_usable(&one.history))?;
        Some(pool.remove(index))
    }

    /// Adds a buffer to the pool, and releases the oldest buffers until the pool is within its
    /// limits.
    pub(super) fn return_to_pool(&self, pooled: Pooled) {
        let smallest = self.devices().iter().map(|device| device.limits().global_memory).min();
        let budget = smallest.map(|bytes| bytes / DEVICE_FRACTION);
        let (mut pool, mut evicted) = (lock(self.pool()), Vec::new());
        pool.push(pooled);
        while pool.len() > MAX_BUFFERS
            || Some(pool.iter().map(|one| one.size as u64).sum()) > budget
        {
            evicted.push(pool.remove(0));
        }
        // `count_released` can drop a retired buffer, whose `Drop` then locks the pool.
        drop(pool);
        for Pooled { size, history, .. } in &evicted {
            self.schedule().count_released(*size, history);
        }
    }

    fn pool(&self) -> &Pool {
        self.attachments().get()
    }
}
