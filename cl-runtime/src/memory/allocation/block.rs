//! Plain bytes on the host.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::Arc;

use crate::Result;
use crate::error::fail;

/// A run of host memory. Dropping the block frees the bytes, unless their owner is `Owner::Caller`.
pub(in crate::memory) struct Block {
    pub bytes: NonNull<u8>,
    pub owner: Owner,
}

/// Who has to free the bytes of a block.
#[derive(Clone, Copy)]
pub(in crate::memory) enum Owner {
    /// The block, which has allocated the bytes with this layout.
    Itself(Layout),
    /// The block, which has taken the bytes over from a `Vec`.
    Vec(Layout),
    /// The user, who has lent the bytes or has got them back as a `Vec`.
    Caller,
}

// SAFETY: a block points to plain bytes, and the global allocator lets any thread free them.
unsafe impl Send for Block {}
// SAFETY: a shared block gives out only the address of its bytes. Whoever uses the address does so
// in unsafe code, and answers for races.
unsafe impl Sync for Block {}

impl Block {
    /// Allocates `size` uninitialized bytes at a multiple of `align`.
    pub fn new(size: usize, align: usize) -> Result<Self> {
        if let Ok(layout) = Layout::from_size_align(size.max(1), align)
            // SAFETY: `alloc` needs a layout whose size is not 0, and this size is at least 1.
            && let Some(bytes) = NonNull::new(unsafe { alloc::alloc(layout) })
        {
            return Ok(Self { bytes, owner: Owner::Itself(layout) });
        }
        fail!(OutOfMemory, "the host has no room for {size} bytes")
    }

    /// Takes over the memory of a `Vec` that is not empty.
    pub fn of_vec<T: Copy>(vec: Vec<T>) -> Self {
        let mut vec = ManuallyDrop::new(vec);
        let layout = Layout::array::<T>(vec.capacity()).expect("the `Vec` has allocated it");
        let bytes = NonNull::new(vec.as_mut_ptr()).expect("a `Vec` is never null").cast();
        Self { bytes, owner: Owner::Vec(layout) }
    }

    /// The `Vec` that the block came from. If it came from none, or is still shared, this is a
    /// copy.
    ///
    /// # Safety
    ///
    /// The block starts with `len` valid `T`. If it came from a `Vec`, that was a `Vec<T>`.
    pub unsafe fn into_vec<T: Copy>(mut this: Arc<Self>, len: usize) -> Vec<T> {
        let first = this.bytes.cast::<T>().as_ptr();
        let (Owner::Vec(layout), Some(block)) = (this.owner, Arc::get_mut(&mut this)) else {
            // SAFETY: the caller promises `len` valid `T` at `first`, and `this` keeps them alive.
            return unsafe { std::slice::from_raw_parts(first, len) }.to_vec();
        };
        block.owner = Owner::Caller;
        // SAFETY: the pointer and the capacity are those of the `Vec<T>` that the block came from,
        // and `len` elements are valid. The block is not shared, and no longer frees the bytes.
        unsafe { Vec::from_raw_parts(first, len, layout.size() / size_of::<T>()) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Owner::Itself(layout) | Owner::Vec(layout) = self.owner {
            // SAFETY: the block owns the bytes, which the global allocator gave out with `layout`.
            unsafe { alloc::dealloc(self.bytes.as_ptr(), layout) }
        }
    }
}
