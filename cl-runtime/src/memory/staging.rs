//! When a transfer is staged, and the pinned memory that it goes through.
//!
//! A discrete device can only reach pinned memory, so its driver copies ordinary memory through a
//! pinned chunk of its own. It does so on one thread, which is several times slower than the bus.

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::thread;

use super::bytes::{Bytes, Host, Route};
use super::options::Memory;
use super::relay::{self, SLAB, SLABS};
use crate::driver::{self, Command, Flags, MapAccess};
use crate::sync::lock;
use crate::{Context, Queue, Result};

/// Below half of this, starting the threads costs more than they gain.
const THRESHOLD: usize = 16 << 20;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

/// A context's part in this.
#[derive(Default)]
struct Staging {
    is_off: AtomicBool,
    slabs: Mutex<Option<Slabs>>,
    /// The addresses of the maps of pinned buffers, which the device can reach as they are.
    pinned: Mutex<Vec<Range<usize>>>,
}

impl Context {
    /// Turns staging on, as it is at first, or off, which also frees its memory.
    ///
    /// Staging makes large reads and writes several times faster on a GPU with memory of its own.
    /// It takes 32 MiB of pinned memory when it is first needed, and up to eight threads.
    pub fn set_staging(&self, is_on: bool) {
        let staging: &Staging = self.attachments().get();
        staging.is_off.store(!is_on, Ordering::Relaxed);
        // A transfer that holds the slabs frees them itself.
        if let (false, Ok(mut slabs)) = (is_on, staging.slabs.try_lock()) {
            *slabs = None;
        }
    }

    /// Notes that a pinned buffer has been mapped at these addresses, or no longer is.
    pub(super) fn note_pinned(&self, addresses: Range<usize>, is_mapped: bool) {
        let mut pinned = lock(&self.attachments().get::<Staging>().pinned);
        if is_mapped {
            pinned.push(addresses);
        } else if let Some(index) = pinned.iter().position(|known| *known == addresses) {
            pinned.swap_remove(index);
        }
    }
}

/// A pinned buffer that stays mapped, through a queue that no other command holds up.
struct Slabs {
    bytes: *mut u8,
    memory: driver::Memory,
    queue: driver::Queue,
}

// SAFETY: the pointer is to plain bytes, which only the holder of the pool uses.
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
        // SAFETY: the pointer is from mapping this memory, and no transfer is under way.
        let _ = unsafe { Command::new(&self.queue, &[], None).unmap(&self.memory, self.bytes) };
        let _ = self.queue.finish();
    }
}

/// The right to use a context's slabs, which are there.
pub(super) struct Pool<'a>(MutexGuard<'a, Option<Slabs>>);

/// The pool, if this transfer gains from it and no other is using it.
#[inline]
pub(super) fn pool_for<'a>(queue: &'a Queue, bytes: Bytes, host: Host) -> Option<Pool<'a>> {
    let is_far = queue.device().is_discrete() && bytes.allocation.options.memory == Memory::Device;
    if !is_far || bytes.size < THRESHOLD || *CORES < 4 {
        return None;
    }
    let address = match host {
        Host::From(from) => from.addr(),
        Host::To(to) => to.addr(),
    };
    let staging: &Staging = queue.context().attachments().get();
    let is_pinned = lock(&staging.pinned).iter().any(|range| range.contains(&address));
    if is_pinned { None } else { Pool::take(queue) }
}

impl<'a> Pool<'a> {
    fn take(queue: &'a Queue) -> Option<Self> {
        let staging: &Staging = queue.context().attachments().get();
        let mut slabs = staging.slabs.try_lock().ok()?;
        if staging.is_off.load(Ordering::Relaxed) {
            return None;
        }
        if slabs.is_none() {
            // Without pinned memory, the plain call still works.
            *slabs = Some(Slabs::new(queue).ok()?);
        }
        Some(Self(slabs))
    }

    /// # Safety
    ///
    /// The host's memory is valid for `size` bytes, which is how many the route leads to.
    #[track_caller]
    pub unsafe fn transfer(
        &mut self,
        queue: &Queue,
        route: &Route,
        host: Host,
        size: usize,
    ) -> Result<()> {
        queue.timeline().await_conflicts(route.touch(host.usage().access()))?;
        let slabs = self.0.as_ref().expect("a pool has slabs").bytes;
        // SAFETY: the caller vouches for the host's memory, and the pool for the slabs.
        let outcome = unsafe { relay::transfer(queue, route, host, size, slabs, *CORES) };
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

    /// A CPU device never stages, so this goes to the pool directly.
    #[test]
    fn several_threads_move_every_byte_to_its_place() {
        let queue = Queue::best().unwrap();
        let data: Vec<u32> = (0..(SLABS + 1) as u32 * SLAB as u32 / 4 + 3).collect();
        let (buffer, mut back) =
            (Buffer::<u32>::zeroed(&queue, data.len() + 2).unwrap(), vec![0u32; data.len()]);
        let inner = buffer.slice(1..=data.len());
        let bytes = inner.region().bytes::<u32>();
        for host in [Host::From(data.as_ptr().cast()), Host::To(back.as_mut_ptr().cast())] {
            let (mut pool, route) = (Pool::take(&queue).unwrap(), bytes.route(&queue).unwrap());
            // SAFETY: both vectors have the size of the slice.
            unsafe { pool.transfer(&queue, &route, host, bytes.size) }.unwrap();
        }
        assert!(back == data && buffer.to_vec(&queue).unwrap() == [&[0], &data[..], &[0]].concat());

        queue.context().set_staging(false);
        assert!(Pool::take(&queue).is_none());
        assert!(lock(&queue.context().attachments().get::<Staging>().slabs).is_none());
    }
}
