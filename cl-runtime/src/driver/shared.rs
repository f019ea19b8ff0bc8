//! Memory that has one address on the host and on a device: OpenCL 2.0's SVM, and Intel's USM.

use std::ffi::{CStr, c_void};
use std::ptr::{self, NonNull};

use opencl_sys::{CL_MEM_READ_WRITE, CL_MEM_SVM_FINE_GRAIN_BUFFER, cl_event};

use super::{Command, Context, DeviceId, Handle, Kernel, at, check};
use crate::Result;
use crate::error::fail;

pub(crate) struct Svm {
    /// The first aligned byte of what was allocated.
    pub bytes: NonNull<u8>,
    allocated: NonNull<u8>,
    context: Context,
}

// SAFETY: it owns plain bytes, which any thread may free.
unsafe impl Send for Svm {}
// SAFETY: it only hands out their address.
unsafe impl Sync for Svm {}

impl Svm {
    /// Fails if the library has no entry point for SVM. A device can claim SVM all the same.
    pub fn check_library() -> Result<()> {
        super::api()?.clSVMAlloc.map(drop).ok_or_else(|| super::missing("clSVMAlloc"))
    }

    /// # Safety
    ///
    /// Every device of the context has this grain of SVM. The result is dropped only after the
    /// commands that use it have ended, since freeing does not wait.
    pub unsafe fn new(context: &Context, size: usize, align: usize, is_fine: bool) -> Result<Self> {
        let flags = CL_MEM_READ_WRITE | if is_fine { CL_MEM_SVM_FINE_GRAIN_BUFFER } else { 0 };
        let context = context.try_clone()?;
        // NVIDIA's driver now and then fails while other threads use other contexts.
        for pause in 0..10 {
            std::thread::sleep(std::time::Duration::from_millis(pause));
            // SAFETY: the caller says that the devices have SVM, and 0 is the default alignment.
            let bytes = unsafe { call!(clSVMAlloc(context.0, flags, size + (align - 1), 0)) }?;
            if let Some(allocated) = NonNull::new(bytes.cast()) {
                return Ok(Self { bytes: aligned(allocated, align), allocated, context });
            }
        }
        fail!(OutOfMemory, "clSVMAlloc returned null")
    }
}

impl Drop for Svm {
    fn drop(&mut self) {
        let (context, bytes) =
            (self.context.0.expose_provenance(), self.allocated.expose_provenance());
        // The buffer over it may be held back, and has to go first.
        self.context.1.release(move || {
            // SAFETY: no command uses it, and it is of this context, which is released later.
            let _ = unsafe { call!(clSVMFree(at(context), at(bytes.get()))) };
        });
    }
}

/// The first multiple of `align` from `allocated` on. OpenCL aligns only as far as its own types need.
fn aligned(allocated: NonNull<u8>, align: usize) -> NonNull<u8> {
    allocated.map_addr(|address| address.saturating_add(address.get().wrapping_neg() % align))
}

/// Declares the entry points of `cl_intel_unified_shared_memory` that are used.
macro_rules! extension {
    ($($field:ident = $name:literal: fn($($parameter:ty),+) -> $result:ty;)+) => {
        struct Extension {
            $($field: unsafe extern "system" fn($($parameter),+) -> $result,)+
        }

        impl Extension {
            /// The library does not export these, so the platform is asked.
            fn of(device: DeviceId) -> Result<Self> {
                Ok(Self {$(
                    // SAFETY: the extension's specification gives the function this signature.
                    $field: unsafe {
                        std::mem::transmute::<NonNull<c_void>, unsafe extern "system" fn($($parameter),+) -> $result>(
                            entry_point(device, "cl_intel_unified_shared_memory", $name)?,
                        )
                    },
                )+})
            }
        }
    };
}

extension! {
    on_host = c"clHostMemAllocINTEL": fn(Handle, *const u64, usize, u32, *mut i32) -> *mut u8;
    on_device = c"clDeviceMemAllocINTEL": fn(Handle, Handle, *const u64, usize, u32, *mut i32) -> *mut u8;
    on_both = c"clSharedMemAllocINTEL": fn(Handle, Handle, *const u64, usize, u32, *mut i32) -> *mut u8;
    free = c"clMemFreeINTEL": fn(Handle, *mut u8) -> i32;
    set_argument = c"clSetKernelArgMemPointerINTEL": fn(Handle, u32, *const u8) -> i32;
    fill = c"clEnqueueMemFillINTEL": fn(Handle, *mut u8, *const u8, usize, usize, u32, *const cl_event, *mut cl_event) -> i32;
    copy = c"clEnqueueMemcpyINTEL": fn(Handle, u32, *mut u8, *const u8, usize, u32, *const cl_event, *mut cl_event) -> i32;
}

/// The function `name` of an extension.
pub(super) fn entry_point(
    device: DeviceId,
    extension: &str,
    name: &CStr,
) -> Result<NonNull<c_void>> {
    let (platform, text) = (device.platform()?, name.as_ptr());
    // SAFETY: the name ends in a NUL.
    let address = unsafe { call!(clGetExtensionFunctionAddressForPlatform(platform.0, text)) }?;
    let Some(address) = NonNull::new(address) else {
        let name = name.to_string_lossy();
        fail!(Unsupported, "the driver has no `{name}`; `{extension}` is needed");
    };
    Ok(address)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum UsmKind {
    Host,
    Device,
    Shared,
}

pub(crate) struct Usm {
    /// The first aligned byte of what was allocated.
    bytes: NonNull<u8>,
    allocated: NonNull<u8>,
    size: usize,
    extension: Extension,
    context: Context,
}

// SAFETY: as for `Svm`.
unsafe impl Send for Usm {}
// SAFETY: as for `Svm`.
unsafe impl Sync for Usm {}

impl Usm {
    /// # Safety
    ///
    /// `device` is of the context, and has this kind of USM. The result is dropped as an [`Svm`] is.
    pub unsafe fn new(
        context: &Context,
        device: DeviceId,
        kind: UsmKind,
        size: usize,
        align: usize,
    ) -> Result<Self> {
        let room = size + (align - 1);
        let (extension, context, mut status) = (Extension::of(device)?, context.try_clone()?, 0);
        let Extension { on_host, on_device, on_both, .. } = extension;
        // SAFETY: the handles are live. There are no properties, and 0 is the default alignment.
        let bytes = unsafe {
            match kind {
                UsmKind::Host => on_host(context.0, ptr::null(), room, 0, &mut status),
                UsmKind::Device => {
                    on_device(context.0, device.0, ptr::null(), room, 0, &mut status)
                }
                UsmKind::Shared => on_both(context.0, device.0, ptr::null(), room, 0, &mut status),
            }
        };
        check("the USM allocator", status)?;
        let Some(allocated) = NonNull::new(bytes) else {
            fail!(OutOfMemory, "the USM allocator returned null")
        };
        Ok(Self { bytes: aligned(allocated, align), allocated, size, extension, context })
    }

    /// The address of the `size` bytes at `offset`. No driver checks the bounds of these.
    pub fn at(&self, offset: usize, size: usize) -> *mut u8 {
        assert!(offset <= self.size && size <= self.size - offset);
        self.bytes.as_ptr().wrapping_add(offset)
    }
}

impl Drop for Usm {
    fn drop(&mut self) {
        let (context, bytes) =
            (self.context.0.expose_provenance(), self.allocated.expose_provenance());
        let free = self.extension.free;
        self.context.1.release(move || {
            // SAFETY: as for `Svm`. Nothing can be done if this fails.
            unsafe { free(at(context), at(bytes.get()).cast()) };
        });
    }
}

impl Kernel {
    /// # Safety
    ///
    /// The parameter is a `global` or `constant` pointer.
    pub unsafe fn set_usm(&mut self, index: u32, usm: &Usm, offset: usize) -> Result<()> {
        // SAFETY: the caller vouches for the parameter, and the address is inside the allocation.
        check("clSetKernelArgMemPointerINTEL", unsafe {
            (usm.extension.set_argument)(self.0, index, usm.at(offset, 0))
        })
    }
}

impl Command<'_> {
    /// # Safety
    ///
    /// Both addresses are valid for `size` bytes until the command has ended, and do not overlap.
    pub(super) unsafe fn copy_usm(
        self,
        usm: &Usm,
        from: *const u8,
        to: *mut u8,
        size: usize,
    ) -> Result<()> {
        let blocks = self.blocks.into();
        self.enqueue(|queue, count, after, event| {
            // SAFETY: the caller says so.
            check("clEnqueueMemcpyINTEL", unsafe {
                (usm.extension.copy)(queue, blocks, to, from, size, count, after, event)
            })
        })
    }

    pub(super) fn fill_usm<T: Copy>(
        self,
        usm: &Usm,
        offset: usize,
        size: usize,
        pattern: &[T],
    ) -> Result<()> {
        let (to, pattern, period) =
            (usm.at(offset, size), pattern.as_ptr().cast(), size_of_val(pattern));
        self.enqueue(|queue, count, after, event| {
            // SAFETY: the bytes are inside the allocation, and the pattern is copied at once.
            check("clEnqueueMemFillINTEL", unsafe {
                (usm.extension.fill)(queue, to, pattern, period, size, count, after, event)
            })
        })
    }
}
