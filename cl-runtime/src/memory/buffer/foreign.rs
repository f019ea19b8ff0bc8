//! Buffers around objects that other code has made.

use super::host::check_address;
use super::owned::Buffer;
use crate::driver::{self, Handle, MemoryFacts};
use crate::error::fail;
use crate::memory::allocation::{
    Allocation, Backing, BufferOptions, HostAccess, KernelAccess, Memory,
};
use crate::{ClType, Queue, Result};

impl<T: ClType> Buffer<T> {
    /// Retains `handle`, after checking that it can be a buffer of `T` in the queue's context.
    ///
    /// # Safety
    ///
    /// As for [`Buffer::from_handle`].
    pub(crate) unsafe fn around(queue: &Queue, handle: Handle) -> Result<Self> {
        // SAFETY: the caller promises that `handle` is null or a live `cl_mem`.
        let facts @ MemoryFacts { size, .. } = unsafe { MemoryFacts::of(handle) }?;
        let (context, each) = (queue.context().raw(), size_of::<T>());
        if facts.context != context.handle() {
            fail!(
                Context,
                "the `cl_mem` belongs to another context than the queue; adopt a queue of its own context"
            );
        } else if !facts.is_buffer {
            fail!(
                Unsupported,
                "the `cl_mem` is an image or a pipe, and only a buffer can be adopted"
            );
        } else if facts.has_parent {
            fail!(
                Unsupported,
                "the `cl_mem` is a sub-buffer, and those do not nest; adopt its parent, and slice that"
            );
        } else if !size.is_multiple_of(each) {
            fail!(
                InvalidInput,
                "the `cl_mem` has {size} bytes, which is not a multiple of the {each} of a `{:?}`",
                T::LAYOUT
            );
        }
        facts.storage.map_or(Ok(()), |address| check_address(queue.context(), address))?;
        // SAFETY: `handle` is live, and the check above has shown that it belongs to `context`.
        let backing = Backing::Object(unsafe { driver::Memory::retain(context, handle) }?);
        let len = size / each;
        let mut allocation = Allocation::buffer::<T>(queue, options(&facts), len, |_| Ok(backing))?;
        allocation.is_adopted = true;
        Ok(Self::new(allocation, len))
    }
}

/// The kind of memory and the access flags that match the flags of a `cl_mem`.
fn options(facts: &MemoryFacts) -> BufferOptions {
    let memory = match facts.storage {
        Some(_) => Memory::Host,
        None if facts.is_pinned => Memory::Pinned,
        None => Memory::Device,
    };
    let kernel = match facts.kernel {
        [true, true] => KernelAccess::ReadWrite,
        [true, false] => KernelAccess::ReadOnly,
        [false, _] => KernelAccess::WriteOnly,
    };
    let host = match facts.host {
        [true, true] => HostAccess::ReadWrite,
        [true, false] => HostAccess::ReadOnly,
        [false, true] => HostAccess::WriteOnly,
        [false, false] => HostAccess::NoAccess,
    };
    BufferOptions::new(memory).kernel(kernel).host(host)
}
