//! The buffers of NVIDIA's extension `cl_nv_create_buffer`.

use std::ffi::c_void;
use std::ptr::{self, NonNull};

use opencl_sys::CL_MEM_READ_WRITE;

use super::shared::entry_point;
use super::{Context, DeviceId, Handle, Memory, check};
use crate::Result;

impl Memory {
    /// A buffer with undefined contents that stays in the host's memory, where NVIDIA's kernels reach it.
    pub fn on_host(context: &Context, device: DeviceId, size: usize) -> Result<Self> {
        type Create =
            unsafe extern "system" fn(Handle, u64, u64, usize, *mut c_void, *mut i32) -> Handle;
        const CL_MEM_LOCATION_HOST_NV: u64 = 1;
        let (address, mut status) =
            (entry_point(device, "cl_nv_create_buffer", c"clCreateBufferNV")?, 0);
        // SAFETY: the extension's specification gives the function this signature. There is no host memory.
        let handle = unsafe {
            let create = std::mem::transmute::<NonNull<c_void>, Create>(address);
            create(
                context.0,
                CL_MEM_READ_WRITE,
                CL_MEM_LOCATION_HOST_NV,
                size,
                ptr::null_mut(),
                &mut status,
            )
        };
        check("clCreateBufferNV", status).map(|()| Self(handle, context.1.clone()))
    }
}
