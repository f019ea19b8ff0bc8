//! Keeps a buffer's host memory on drivers that refuse destructor callbacks, as Wine's does.
//!
//! Such a driver does not tell when it destroys a buffer. So one more reference to the buffer is
//! held, and the memory is freed once that reference is the only one left.

use std::mem;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use opencl_sys::{CL_MEM_MAP_COUNT, CL_MEM_REFERENCE_COUNT};

use super::{Memory, insist, poll_until};
use crate::Result;
use crate::sync::lock;

/// How long a driver is given to let go of a buffer whose last command has just ended.
const PATIENCE: Duration = Duration::from_millis(20);

/// A reference to a buffer, and the owner of the buffer's host memory.
type Pair = (Memory, Owner);
type Owner = Arc<dyn Send + Sync + RefUnwindSafe>;

/// The buffers that an image or other code still held when their tethers were dropped.
static LINGERING: Mutex<Vec<Pair>> = Mutex::new(Vec::new());

/// Keeps host memory for as long as a buffer needs it. Drop it after the buffer and its sub-buffers.
pub(crate) struct Tether(Option<Pair>);

impl Tether {
    pub(super) fn new(buffer: &Memory, owner: Owner) -> Result<Self> {
        Self::sweep();
        // SAFETY: the buffer is live, and the new `Memory` owns the reference that this adds.
        insist(|| unsafe { run!(clRetainMemObject(buffer.0)) })?;
        Ok(Self(Some((Memory(buffer.0, buffer.1.clone()), owner))))
    }

    /// Frees the memory of each lingering buffer that nobody else holds any more.
    pub fn sweep() {
        let unused = Vec::from_iter(lock(&LINGERING).extract_if(.., |pair| is_unused(&pair.0)));
        for (buffer, owner) in unused {
            let gates = buffer.1.clone();
            drop(buffer);
            // A closed gate puts off the buffer's release, and the memory must not go before that.
            gates.release(move || drop(owner));
        }
    }
}

/// Whether `buffer` is the only reference left.
fn is_unused(buffer: &Memory) -> bool {
    count(buffer, CL_MEM_REFERENCE_COUNT) <= 1
}

/// One of a buffer's counts. A driver that keeps refusing to tell has lost its device and uses no
/// memory any more, so then the count is 0.
fn count(buffer: &Memory, query: u32) -> u32 {
    // SAFETY: it only fills the room that it is given.
    insist(|| unsafe { info!(clGetMemObjectInfo(buffer.0, query)) }).unwrap_or(0)
}

impl Drop for Tether {
    fn drop(&mut self) {
        let Some(pair) = self.0.take() else { return };
        // The references are counted only after the releases that a closed gate has put off.
        pair.0.1.clone().release(move || {
            let _ = poll_until(PATIENCE, || Ok(is_unused(&pair.0)));
            if !is_unused(&pair.0) && count(&pair.0, CL_MEM_MAP_COUNT) > 0 {
                // After a failure no unmap is sent, and a driver may hold a mapped buffer for good.
                return mem::forget(pair.1);
            }
            lock(&LINGERING).push(pair);
            Self::sweep();
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::Flags;
    use crate::{Context, Device};

    #[test]
    fn memory_is_freed_once_nobody_else_holds_its_buffer() -> Result<()> {
        let context = Context::new(&Device::best()?)?;
        let owner = Arc::new(());
        let new_buffer = || Memory::new(context.raw(), Flags::PLAIN, 4);

        let tether = Tether::new(&new_buffer()?, owner.clone())?;
        assert_eq!(Arc::strong_count(&owner), 2);
        drop(tether);
        assert!(poll_until(Duration::from_secs(10), || Ok(Arc::strong_count(&owner) == 1))?);

        let held = new_buffer()?;
        drop(Tether::new(&held, owner.clone())?);
        Tether::sweep();
        assert_eq!(Arc::strong_count(&owner), 2);
        drop(held);
        Tether::sweep();
        assert!(poll_until(Duration::from_secs(10), || Ok(Arc::strong_count(&owner) == 1))?);
        Ok(())
    }
}
