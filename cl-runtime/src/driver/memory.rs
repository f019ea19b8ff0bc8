//! Buffers, and the commands that move their bytes. Every offset and size is in bytes.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::panic::RefUnwindSafe;
use std::ptr;
use std::sync::Arc;

use opencl_sys::*;

use super::{Command, Context, Tether, Usm, if_told, insist};
use crate::Result;

handle!(Memory, clReleaseMemObject);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MapAccess {
    Read,
    ReadWrite,
    /// The old contents need not be brought to the host.
    Overwrite,
}

/// How a buffer is created.
#[derive(Clone, Copy)]
pub(crate) struct Flags(u64);

impl Flags {
    pub const PLAIN: Self = Self(CL_MEM_READ_WRITE);

    pub const READ_ONLY: Self = Self(CL_MEM_READ_ONLY);

    pub fn pinned(self) -> Self {
        Self(self.0 | CL_MEM_ALLOC_HOST_PTR)
    }
}

/// A byte of device memory.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Object(&'a Memory, usize),
    Usm(&'a Usm, usize),
}

impl Place<'_> {
    pub fn plus(self, bytes: usize) -> Self {
        match self {
            Self::Object(memory, offset) => Self::Object(memory, offset + bytes),
            Self::Usm(usm, offset) => Self::Usm(usm, offset + bytes),
        }
    }
}

impl Memory {
    /// A buffer with undefined contents.
    pub fn new(context: &Context, flags: Flags, size: usize) -> Result<Self> {
        // SAFETY: there is no host memory.
        unsafe { create!(clCreateBuffer(context.0, flags.0, size, ptr::null_mut())) }
            .map(|handle| Self(handle, context.1.clone()))
    }

    /// A buffer with a copy of `data`, which is made before this returns.
    pub fn with_copy_of<T: Copy>(context: &Context, flags: Flags, data: &[T]) -> Result<Self> {
        let (size, data) = (size_of_val(data), data.as_ptr().cast_mut().cast());
        // SAFETY: with this flag it only reads the `size` bytes, and keeps no pointer.
        unsafe { create!(clCreateBuffer(context.0, flags.0 | CL_MEM_COPY_HOST_PTR, size, data)) }
            .map(|handle| Self(handle, context.1.clone()))
    }

    /// A buffer whose storage is the `size` bytes at `bytes`.
    ///
    /// # Safety
    ///
    /// They stay valid, and are reached only through the buffer, until the driver has destroyed it.
    pub unsafe fn over(
        context: &Context,
        flags: Flags,
        bytes: *mut u8,
        size: usize,
    ) -> Result<Self> {
        let flags = flags.0 | CL_MEM_USE_HOST_PTR;
        // SAFETY: the caller vouches for the bytes.
        let handle = unsafe { create!(clCreateBuffer(context.0, flags, size, bytes.cast())) }?;
        Ok(Self(handle, context.1.clone()))
    }

    /// Keeps `owner` until the driver destroys the buffer. It may be dropped on the driver's thread.
    ///
    /// Where the driver refuses destructor callbacks, the tether that is returned keeps `owner`.
    pub fn keep<T: Send + Sync + RefUnwindSafe + 'static>(
        &self,
        owner: Arc<T>,
    ) -> Result<Option<Tether>> {
        unsafe extern "C" fn release<T>(_: *mut c_void, owner: *mut c_void) {
            // SAFETY: the driver calls this once, with the pointer from `into_raw` below.
            drop(unsafe { Arc::from_raw(owner.cast::<T>()) });
        }
        // If this fails the owner leaks, since nothing will tell when it is free.
        let owner = Arc::into_raw(owner).cast_mut().cast();
        let registered = insist(|| {
            // SAFETY: any thread may drop a `T`, and a call that is refused registers nothing.
            if_told(unsafe {
                run!(clSetMemObjectDestructorCallback(self.0, Some(release::<T>), owner))
            })
        });
        if registered?.is_some() {
            return Ok(None);
        }
        // SAFETY: the pointer is from `into_raw` above, and no callback has it.
        let owner = ManuallyDrop::new(unsafe { Arc::from_raw(owner.cast::<T>()) });
        let tether = Tether::new(self, Arc::<T>::clone(&owner))?;
        drop(ManuallyDrop::into_inner(owner));
        Ok(Some(tether))
    }

    /// Whether the driver may hold a reference besides ours.
    pub fn is_in_use(&self) -> bool {
        // SAFETY: it only fills the room that it is given.
        let references = unsafe { info!(clGetMemObjectInfo(self.0, CL_MEM_REFERENCE_COUNT)) };
        !matches!(references, Ok(1u32))
    }

    /// A sub-buffer.
    pub fn part(&self, origin: usize, size: usize) -> Result<Self> {
        let region = cl_buffer_region { origin, size };
        let region = (&raw const region).cast();
        // SAFETY: `region` is what that type of call reads, and the driver checks it.
        unsafe { create!(clCreateSubBuffer(self.0, 0, CL_BUFFER_CREATE_TYPE_REGION, region)) }
            .map(|handle| Self(handle, self.1.clone()))
    }
}

/// A box in a buffer: its first byte, and the bytes from one row and from one slice to the next.
pub(crate) type Strided<'a> = (&'a Memory, usize, [usize; 2]);

impl Command<'_> {
    /// # Safety
    ///
    /// `to` is valid for writing `size` other bytes until the command has ended.
    pub unsafe fn read(self, from: Place, to: *mut u8, size: usize) -> Result<()> {
        let blocks = self.blocks.into();
        match from {
            // SAFETY: the caller vouches for the host's side, and the driver checks the buffer's.
            Place::Object(memory, offset) => unsafe {
                enqueue!(self, clEnqueueReadBuffer(memory.0, blocks, offset, size, to.cast()))
            },
            // SAFETY: the caller vouches for the host's side.
            Place::Usm(usm, offset) => unsafe {
                self.copy_usm(usm, usm.at(offset, size), to, size)
            },
        }
    }

    /// # Safety
    ///
    /// `from` is valid for reading `size` other bytes until the command has ended, or has returned
    /// if it blocks.
    pub unsafe fn write(self, to: Place, from: *const u8, size: usize) -> Result<()> {
        let blocks = self.blocks.into();
        match to {
            // SAFETY: the caller vouches for the host's side, and the driver checks the buffer's.
            Place::Object(memory, offset) => unsafe {
                enqueue!(self, clEnqueueWriteBuffer(memory.0, blocks, offset, size, from.cast()))
            },
            // SAFETY: the caller vouches for the host's side.
            Place::Usm(usm, offset) => unsafe {
                self.copy_usm(usm, from, usm.at(offset, size), size)
            },
        }
    }

    /// Repeats `pattern`, whose size is a power of two up to 128 that divides the offset and `size`.
    pub fn fill<T: Copy>(self, to: Place, size: usize, pattern: &[T]) -> Result<()> {
        match to {
            Place::Object(memory, offset) => {
                let (pattern, period) = (pattern.as_ptr().cast(), size_of_val(pattern));
                // SAFETY: the pattern is copied at once, and the driver checks the range.
                unsafe {
                    enqueue!(self, clEnqueueFillBuffer(memory.0, pattern, period, offset, size))
                }
            }
            Place::Usm(usm, offset) => self.fill_usm(usm, offset, size, pattern),
        }
    }

    /// # Safety
    ///
    /// The two ranges do not overlap. Between a buffer and USM, the host can reach the USM.
    pub unsafe fn copy(self, from: Place, to: Place, size: usize) -> Result<()> {
        match (from, to) {
            (Place::Object(from, source), Place::Object(to, target)) => {
                // SAFETY: the driver checks both ranges, and that they do not overlap.
                unsafe { enqueue!(self, clEnqueueCopyBuffer(from.0, to.0, source, target, size)) }
            }
            // SAFETY: the caller vouches for these bytes, and USM is freed only after its commands.
            (_, Place::Usm(usm, offset)) => unsafe { self.read(from, usm.at(offset, size), size) },
            // SAFETY: as above.
            (Place::Usm(usm, offset), _) => unsafe { self.write(to, usm.at(offset, size), size) },
        }
    }

    /// Copies a box between two buffers. Its `size` is in bytes, rows and slices.
    pub fn copy_box(self, from: Strided, to: Strided, size: [usize; 3]) -> Result<()> {
        let ((from, source, [from_row, from_slice]), (to, target, [to_row, to_slice])) = (from, to);
        let (source, target) = ([source, 0, 0], [target, 0, 0]);
        let (source, target, size) = (source.as_ptr(), target.as_ptr(), size.as_ptr());
        // SAFETY: the call reads three numbers from each pointer, and checks both boxes.
        unsafe {
            enqueue!(
                self,
                clEnqueueCopyBufferRect(
                    from.0, to.0, source, target, size, from_row, from_slice, to_row, to_slice
                )
            )
        }
    }

    /// Maps. The pointer may be misaligned.
    pub fn map(
        self,
        memory: &Memory,
        offset: usize,
        size: usize,
        access: MapAccess,
    ) -> Result<*mut u8> {
        let flags = match access {
            MapAccess::Read => CL_MAP_READ,
            MapAccess::ReadWrite => CL_MAP_READ | CL_MAP_WRITE,
            MapAccess::Overwrite => CL_MAP_WRITE_INVALIDATE_REGION,
        };
        let blocks = self.blocks.into();
        self.enqueue(|queue, count, after, event| {
            // SAFETY: the driver checks the range, and using the pointer is unsafe in turn.
            unsafe {
                create!(clEnqueueMapBuffer(
                    queue, memory.0, blocks, flags, offset, size, count, after, event
                ))
            }
        })
        .map(<*mut _>::cast)
    }

    /// # Safety
    ///
    /// `pointer` came from mapping `memory`, and is not used again.
    pub unsafe fn unmap(self, memory: &Memory, pointer: *mut u8) -> Result<()> {
        // SAFETY: the caller vouches for the pointer.
        unsafe { enqueue!(self, clEnqueueUnmapMemObject(memory.0, pointer.cast())) }
    }
}
