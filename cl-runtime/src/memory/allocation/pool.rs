//! The pool: the device memory of dropped buffers, which new buffers of about their size reuse.
//!
//! Allocating and freeing a buffer takes longer than a kernel that fills it. A spare keeps its history, so the commands of
//! its next owner follow those of its last one, and the host never waits for those.

use std::mem;
use std::sync::{Arc, Mutex};

use super::options::BufferOptions;
use crate::driver::{self, Spares};
use crate::ordering::History;
use crate::sync::lock;
use crate::{Context, Device, Error, ErrorKind, Queue};

/// The pool keeps at most 256 spares, within a sixteenth of the smallest device's memory.
const MAX_SPARES: usize = 256;
const DEVICE_FRACTION: u64 = 16;
/// New memory has one of eight sizes between two powers of two, so that a buffer that grows a little fits its last one's.
const SIZES_PER_DOUBLING: usize = 8;
const SMALLEST: usize = 256;

#[derive(Default)]
struct Pool {
    /// The oldest is first.
    spares: Vec<Spare>,
    bytes: usize,
}

/// A buffer object that can be longer than the allocation that has it.
#[derive(Clone)]
pub(in crate::memory) struct Pooled {
    pub object: Arc<driver::Memory>,
    pub capacity: usize,
}

pub(super) struct Spare {
    pub memory: Pooled,
    pub options: BufferOptions,
    pub history: History,
}

impl Spares for Mutex<Pool> {
    fn release(&self) -> usize {
        let released = mem::take(&mut *lock(self));
        released.bytes
    }
}

impl Context {
    /// The bytes of device memory that the context keeps from dropped buffers, for new ones to reuse.
    ///
    /// That is at most a sixteenth of the device's memory.
    pub fn spare_bytes(&self) -> usize {
        lock(self.pool()).bytes
    }

    /// Frees the memory that [`Context::spare_bytes`] counts, and returns that number. An allocation that runs out of memory does so too.
    ///
    /// While a [`Gate`](crate::Gate) is closed, the driver gets the memory back only when the gate
    /// opens.
    pub fn release_spares(&self) -> usize {
        self.pool().release()
    }

    /// Empties the pool if `error` is a lack of memory, and says whether a second try may succeed.
    pub(super) fn has_made_room(&self, error: &Error) -> bool {
        error.kind() == ErrorKind::OutOfMemory && self.raw().gates().release_spares()
    }

    /// The bytes to allocate for a buffer of `size`. It is `None` if the pool could not keep them.
    pub(super) fn capacity_for(&self, size: usize) -> Option<usize> {
        let step = (1 << size.ilog2()) / SIZES_PER_DOUBLING;
        let rounded = size.checked_next_multiple_of(step.max(SMALLEST))?;
        let capacity = if self.can_stand_for(rounded, size) { rounded } else { size };
        (capacity <= self.pool_budget()).then_some(capacity)
    }

    /// Whether each device takes an object of `capacity` wherever it takes one of `size`.
    fn can_stand_for(&self, capacity: usize, size: usize) -> bool {
        let suits = |device: &Device| {
            let limits = device.limits();
            let is_alike = |limit| (capacity > limit) == (size > limit);
            // A simulator would miss an access just past the buffer.
            is_alike(limits.max_allocation)
                && is_alike(limits.max_constant_buffer)
                && !device.quirks().is_simulator
        };
        capacity == size || capacity > size && self.devices().iter().all(suits)
    }

    /// Takes the smallest spare that has `size` bytes and no more than half as many again, for commands on `queue`.
    pub(super) fn take_spare(
        &self,
        queue: &Queue,
        options: BufferOptions,
        size: usize,
    ) -> Option<Spare> {
        let fitting = size..=size.saturating_add(size / 2).max(size.saturating_add(SMALLEST));
        // The new owner's commands are not to wait for unrelated ones that they could have run beside.
        // Behind a closed gate those might never run, so then a spare must be idle.
        let is_concurrent = self.schedule().is_concurrent();
        let own =
            Some(queue.timeline()).filter(|_| is_concurrent && !self.raw().gates().any_is_closed());
        let pool = &mut *lock(self.pool());
        let mut best: Option<(usize, usize)> = None;
        for (index, spare) in pool.spares.iter().enumerate().rev() {
            let capacity = spare.memory.capacity;
            if fitting.contains(&capacity)
                && best.is_none_or(|(_, least)| capacity < least)
                && spare.options == options
                && self.can_stand_for(capacity, size)
                && (!is_concurrent || spare.history.has_ended_but_on(own))
            {
                best = Some((index, capacity));
            }
        }
        let (index, capacity) = best?;
        pool.bytes -= capacity;
        Some(pool.spares.remove(index))
    }

    /// Adds a spare, and releases the oldest ones until the pool is within its limits.
    pub(super) fn keep_spare(&self, spare: Spare) {
        let (mut pool, mut evicted, budget) = (lock(self.pool()), Vec::new(), self.pool_budget());
        pool.bytes += spare.memory.capacity;
        pool.spares.push(spare);
        while pool.spares.len() > MAX_SPARES || pool.bytes > budget {
            let oldest = evicted.push_mut(pool.spares.remove(0));
            pool.bytes -= oldest.memory.capacity;
        }
        // `count_released` can drop a retired buffer, whose `Drop` then locks the pool.
        drop(pool);
        for Spare { memory, history, .. } in &evicted {
            self.schedule().count_released(memory.capacity, history);
        }
    }

    fn pool_budget(&self) -> usize {
        let smallest = self.devices().iter().map(|device| device.limits().global_memory).min();
        usize::try_from(smallest.unwrap_or(0) / DEVICE_FRACTION).unwrap_or(usize::MAX)
    }

    fn pool(&self) -> &Mutex<Pool> {
        let pool = self.attachments().get::<Arc<Mutex<Pool>>>();
        self.raw().gates().spares.get_or_init(|| Arc::downgrade(pool) as _);
        pool
    }
}
