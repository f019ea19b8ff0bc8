//! Plain bytes on the host.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::Arc;

use crate::Result;
use crate::error::fail;

pub(super) struct Block {
    pub bytes: NonNull<u8>,
    pub owner: Owner,
}

#[derive(Clone, Copy)]
pub(super) enum Owner {
    /// The block, which allocated them.
    Itself(Layout),
    /// The block, which has taken them over from a `Vec`.
    Vec(Layout),
    /// Somebody else.
    Caller,
}

// SAFETY: it is plain bytes, and only hands out their address.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    /// Bytes that are not initialized.
    pub fn new(size: usize, align: usize) -> Result<Self> {
        if let Ok(layout) = Layout::from_size_align(size.max(1), align)
            // SAFETY: the size is not 0.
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

    /// The `Vec` that it came from, or a copy if it came from none or is still shared.
    ///
    /// # Safety
    ///
    /// It starts with `len` valid `T`, and if it came from a `Vec`, then from one of `T`.
    pub unsafe fn into_vec<T: Copy>(mut this: Arc<Self>, len: usize) -> Vec<T> {
        let first = this.bytes.cast::<T>().as_ptr();
        let (Owner::Vec(layout), Some(block)) = (this.owner, Arc::get_mut(&mut this)) else {
            // SAFETY: the caller vouches for the elements.
            return unsafe { std::slice::from_raw_parts(first, len) }.to_vec();
        };
        block.owner = Owner::Caller;
        // SAFETY: these are the parts that the `Vec` had.
        unsafe { Vec::from_raw_parts(first, len, layout.size() / size_of::<T>()) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Owner::Itself(layout) | Owner::Vec(layout) = self.owner {
            // SAFETY: the global allocator gave them out with this layout.
            unsafe { alloc::dealloc(self.bytes.as_ptr(), layout) }
        }
    }
}
