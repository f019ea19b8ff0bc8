//! When a transfer is staged, and the pinned memory that it goes through.
//!
//! A discrete device can reach only pinned memory, so its driver copies ordinary memory through a
//! pinned buffer of its own. The driver does so on one thread, which is several times slower than
//! the bus. A staged transfer does that copying itself, on several threads.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};

use super::ring::{self, CORES, SLAB, SLABS};
use super::route::{HostPtr, Route};
use crate::driver::{self, Command, Flags, MapAccess};
use crate::memory::allocation::{Bytes, Memory};
use crate::{Context, Queue, Result};

/// Transfers of 16 MiB or more are staged. Below 8 MiB, starting the threads costs more than they
/// gain.
const THRESHOLD: usize = 16 << 20;

/// What a context keeps for staging.
#[derive(Default)]
struct Staging {
    is_off: AtomicBool,
    slabs: Mutex<Option<Slabs>>,
}

impl Context {
    /// Turns staging on, as it is at first, or off, which also frees its memory.
    ///
    /// Staging makes large reads and writes several times faster on a GPU with memory of its own.
    /// It takes 32 MiB of pinned memory when it is first needed, and up to eight threads.
    pub fn set_staging(&self, is_on: bool) {
        let staging: &Staging = self.attachments().get();
        staging.is_off.store(!is_on, Ordering::Relaxed);
        // If a transfer has locked the slabs, that transfer frees them when it ends.
        if let (false, Ok(mut slabs)) = (is_on, staging.slabs.try_lock()) {
            *slabs = None;
        }
    }
}

/// A pinned buffer that stays mapped. It has its own queue, so that no command holds up the map.
struct Slabs {
    bytes: *mut u8,
    memory: driver::Memory,
    queue: driver::Queue,
}

// SAFETY: only `bytes` is not `Send`. It points to plain bytes that belong to no thread, and only
// the transfer that has locked `Staging::slabs` uses them.
unsafe impl Send for Slabs {}

impl Slabs {
    fn new(queue: &Queue) -> Result<Self> {
        let (context, size) = (queue.context().raw(), SLABS * SLAB);
        let memory = driver::Memory::new(context, Flags::PLAIN.pinned(), size)?;
        let queue = driver::Queue::new(context, queue.device().id(), true, false)?;
        let mut event = None;
        let command = Command::new(&queue, &[], Some(&mut event)).blocking();
        let bytes = command.map(&memory, 0, size, MapAccess::Overwrite)?;
        // On AMD, only the event tells if the map has failed.
        event.map_or(Ok(()), |event| event.wait())?;
        Ok(Self { bytes, memory, queue })
    }
}

impl Drop for Slabs {
    fn drop(&mut self) {
        // SAFETY: mapping `memory` returned `bytes`. No transfer uses the bytes, since a transfer
        // borrows the slabs until its commands have ended.
        let _ = unsafe { Command::new(&self.queue, &[], None).unmap(&self.memory, self.bytes) };
        let _ = self.queue.finish();
    }
}

/// A context's slabs, locked for one transfer. The `Option` is always `Some`.
pub(super) struct LockedSlabs<'a>(MutexGuard<'a, Option<Slabs>>);

impl<'a> LockedSlabs<'a> {
    /// The slabs, if staging would speed up this transfer and no other transfer is using them.
    #[inline]
    pub fn for_transfer(queue: &'a Queue, bytes: Bytes, host: HostPtr) -> Option<Self> {
        let is_on_device = bytes.allocation.options.memory == Memory::Device;
        if !queue.device().is_discrete() || !is_on_device || bytes.size < THRESHOLD || *CORES < 4 {
            return None;
        }
        let address = match host {
            HostPtr::From(from) => from.addr(),
            HostPtr::To(to) => to.addr(),
        };
        if queue.context().is_pinned(address) { None } else { Self::try_lock(queue) }
    }

    fn try_lock(queue: &'a Queue) -> Option<Self> {
        let staging: &Staging = queue.context().attachments().get();
        let mut slabs = staging.slabs.try_lock().ok()?;
        if staging.is_off.load(Ordering::Relaxed) {
            return None;
        }
        if slabs.is_none() {
            // If there is no pinned memory to be had, the transfer goes ahead without staging.
            *slabs = Some(Slabs::new(queue).ok()?);
        }
        Some(Self(slabs))
    }

    /// Reads or writes the bytes of `route` through the slabs, and waits for that.
    ///
    /// # Safety
    ///
    /// `host` is valid for as many bytes as `route` leads to.
    #[track_caller]
    pub unsafe fn transfer(mut self, queue: &Queue, route: &Route, host: HostPtr) -> Result<()> {
        queue.timeline().await_conflicts(route.touch(host.usage().access()))?;
        let slabs = self.0.as_ref().expect("`try_lock` has made the slabs").bytes;
        // SAFETY: the caller keeps `host` valid. `Slabs::new` has mapped `SLABS * SLAB` bytes at
        // `slabs`, and the lock in `self` keeps other transfers away from them.
        let outcome = unsafe { ring::transfer(queue, route, host, slabs) };
        let staging: &Staging = queue.context().attachments().get();
        self.0.take_if(|_| staging.is_off.load(Ordering::Relaxed));
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Buffer;
    use crate::memory::sealed::Read;
    use crate::sync::lock;

    /// A CPU device never stages, so this test locks the slabs directly.
    #[test]
    fn several_threads_move_every_byte_to_its_place() {
        let queue = Queue::best().unwrap();
        let data: Vec<u32> = (0..(SLABS + 1) as u32 * SLAB as u32 / 4 + 3).collect();
        let (buffer, mut back) =
            (Buffer::<u32>::zeroed(&queue, data.len() + 2).unwrap(), vec![0u32; data.len()]);
        let inner = buffer.slice(1..=data.len());
        let bytes = inner.region().bytes::<u32>();
        for host in [HostPtr::From(data.as_ptr().cast()), HostPtr::To(back.as_mut_ptr().cast())] {
            let route = Route::admit(bytes, &queue, host.usage()).unwrap().unwrap();
            // SAFETY: `data` and `back` each have as many bytes as the slice that `route` leads to.
            unsafe { LockedSlabs::try_lock(&queue).unwrap().transfer(&queue, &route, host) }
                .unwrap();
        }
        assert!(back == data && buffer.to_vec(&queue).unwrap() == [&[0], &data[..], &[0]].concat());

        queue.context().set_staging(false);
        assert!(LockedSlabs::try_lock(&queue).is_none());
        assert!(lock(&queue.context().attachments().get::<Staging>().slabs).is_none());
    }
}
