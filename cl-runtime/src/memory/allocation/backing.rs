//! What holds an allocation's bytes, for each kind of memory.

use std::mem::MaybeUninit;
use std::slice;
use std::sync::Arc;

use super::block::Block;
use super::options::{BufferOptions, Memory};
use super::pool::Pooled;
use crate::driver::{self, Place, Svm, Usm};
use crate::{Context, Queue, Result};

/// Drivers use host memory in place only if its address and its size are multiples of this.
const PAGE: usize = 4096;

pub(in crate::memory) enum Backing {
    /// A buffer or image object. The driver keeps it until the commands that use it have ended.
    Object(driver::Memory),
    /// A buffer object that goes to the context's pool when its allocation is dropped.
    Pooled(Pooled),
    /// A buffer object over a block of host memory, which the driver uses until it destroys the
    /// object. NVIDIA's driver destroys the object too early if a map is still to run, so the
    /// object is kept until its commands have ended.
    Host(Arc<(driver::Memory, Arc<Block>, Option<driver::Tether>)>),
    /// A buffer object over shared virtual memory. Through the object, every command works on SVM.
    Svm(Arc<(driver::Memory, Svm)>),
    /// Intel's unified shared memory, which has no buffer object.
    Usm(Arc<Usm>),
}

impl Backing {
    /// The first byte, as a command takes it.
    #[inline]
    pub fn place(&self) -> Place<'_> {
        match self {
            Self::Object(object) => Place::Object(object, 0),
            Self::Pooled(pooled) => Place::Object(&pooled.object, 0),
            Self::Host(host) => Place::Object(&host.0, 0),
            Self::Svm(svm) => Place::Object(&svm.0, 0),
            Self::Usm(usm) => Place::Usm(usm, 0),
        }
    }

    /// The host memory under a buffer of [`Memory::Host`].
    pub fn block(&self) -> Option<&Arc<Block>> {
        if let Self::Host(host) = self { Some(&host.1) } else { None }
    }

    /// A buffer object that uses the first `size` bytes of `block` in place.
    ///
    /// # Safety
    ///
    /// `block` has at least `size` bytes, and nothing else uses them until the driver drops
    /// `block`.
    pub unsafe fn over(
        context: &Context,
        options: BufferOptions,
        block: Arc<Block>,
        size: usize,
    ) -> Result<Self> {
        let (flags, bytes) = (options.flags(), block.bytes.as_ptr());
        // SAFETY: the caller leaves the bytes to the buffer object, and `keep` holds the block
        // until the driver destroys that object. If `keep` fails it leaks the block, which then
        // stays valid.
        let object = unsafe { driver::Memory::over(context.raw(), flags, bytes, size) }?;
        object.keep(block.clone()).map(|tether| Self::Host(Arc::new((object, block, tether))))
    }

    /// Allocates `size` bytes that start with a copy of `data`. If memory is short, it empties the
    /// pool and tries once more.
    ///
    /// `data` has at most `size` bytes. It is empty for `Memory::Svm` and `Memory::UsmDevice`,
    /// which the host cannot write directly. Memory that has an address on the host gets a multiple
    /// of `align`.
    pub(super) fn new<T: Copy>(
        queue: &Queue,
        options: BufferOptions,
        size: usize,
        align: usize,
        data: &[T],
    ) -> Result<Self> {
        let allocate = || Self::allocate(queue, options, size, align, data);
        match allocate() {
            Err(error) if queue.context().has_made_room(&error) => allocate(),
            outcome => outcome,
        }
    }

    fn allocate<T: Copy>(
        queue: &Queue,
        options: BufferOptions,
        size: usize,
        align: usize,
        data: &[T],
    ) -> Result<Self> {
        let (context, flags) = (queue.context().raw(), options.flags());
        // SAFETY: each call below passes `size` newly allocated bytes. They cannot overlap `data`,
        // which has at most `size` bytes, and is empty unless the host can write them.
        let fill = |bytes: *mut u8| unsafe {
            bytes.copy_from_nonoverlapping(data.as_ptr().cast(), size_of_val(data))
        };
        match options.memory {
            memory if let Some(kind) = memory.usm() => {
                // SAFETY: `Allocation::create` has checked that the device has this kind of USM.
                // Dropping the allocation retires the USM, so it outlives the commands that use it.
                let usm = unsafe { Usm::new(context, queue.device().id(), kind, size, align) }?;
                fill(usm.at(0, size));
                Ok(Self::Usm(Arc::new(usm)))
            }
            Memory::Svm | Memory::SvmFine => {
                let is_fine = options.memory == Memory::SvmFine;
                // SAFETY: `Allocation::create` has checked that each device has this kind of SVM.
                // Dropping the allocation retires the SVM, so it outlives the commands that use it.
                let svm = unsafe { Svm::new(context, size, align, is_fine) }?;
                let bytes = svm.bytes.as_ptr();
                fill(bytes);
                // SAFETY: the SVM has `size` bytes, and from here on is used only through the
                // object. The tuple drops the object before the SVM.
                let object = unsafe { driver::Memory::over(context, flags, bytes, size) }?;
                Ok(Self::Svm(Arc::new((object, svm))))
            }
            Memory::Host => {
                let block = Block::new(size.next_multiple_of(PAGE), PAGE.max(align))?;
                fill(block.bytes.as_ptr());
                // SAFETY: the block has at least `size` bytes. It is new, so nothing else uses it.
                unsafe { Self::over(queue.context(), options, Arc::new(block), size) }
            }
            _ if data.is_empty() => driver::Memory::new(context, flags, size).map(Self::Object),
            _ if size > size_of_val(data) => {
                let padded = Block::new(size, 1)?;
                fill(padded.bytes.as_ptr());
                let first = padded.bytes.as_ptr().cast::<MaybeUninit<u8>>();
                // SAFETY: `padded` has `size` bytes and outlives the slice. As `MaybeUninit`, the
                // bytes after `data` need not be initialized.
                let bytes = unsafe { slice::from_raw_parts(first, size) };
                driver::Memory::with_copy_of(context, flags, bytes).map(Self::Object)
            }
            _ => driver::Memory::with_copy_of(context, flags, data).map(Self::Object),
        }
    }
}
