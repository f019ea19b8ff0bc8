//! The entry points that build programs and prepare their kernels, as the disguise has it.

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use opencl_sys::*;

use crate::answers::text;
use crate::devices::real_platform;
use crate::driver;
use crate::forward::{P, refusal};

/// The options that the real platform needs, and does not get while it has another name.
fn withheld_options(platform: &str, options: &str) -> &'static str {
    match platform {
        "Portable Computing Language" if options.starts_with("-cl-std=CL1.") => {
            " -D__opencl_c_images=1"
        }
        "Oclgrind" => " -fno-inline",
        _ => "",
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clBuildProgram(
    program: P,
    count: u32,
    device: &P,
    options: *const c_char,
    notify: P,
    data: P,
) -> i32 {
    if let Some(status) = refusal("clBuildProgram", &[program]) {
        return status;
    }
    let (disguise, platform) = (driver().disguise, real_platform(*device));
    // Another compiler may take PTX for its own assembly, and fail only at the launch.
    let takes_ptx = platform == "NVIDIA CUDA" && !disguise.lacks_ptx;
    if driver().live[&program.addr()].has_ptx && !takes_ptx {
        return CL_BUILD_PROGRAM_FAILURE;
    }
    // SAFETY: `cl-runtime` always passes options, as a C string.
    let options = unsafe { CStr::from_ptr(options) }.to_str().unwrap();
    if disguise.is_nvidia && options.contains("-cl-opt-disable") {
        driver().violations.push("an unoptimized build breaks each later one on NVIDIA".into());
    }
    let more =
        if disguise.platform_name().is_some() { withheld_options(&platform, options) } else { "" };
    // A null buffer looks like the number 0, unless the kernel's parameters are described.
    let describe = if disguise.rejects_null_buffers { " -cl-kernel-arg-info" } else { "" };
    let options = CString::new([options, more, describe].concat()).unwrap();
    real!(clBuildProgram(program => P, count => u32, device => &P, options.as_ptr() => *const c_char, notify => P, data => P) -> i32)
}

/// The most work-items in a work-group that the disguise allows this kernel.
fn group_limit(kernel: P) -> usize {
    let name = text(
        |room, value| real!(clGetKernelInfo(kernel => P, CL_KERNEL_FUNCTION_NAME => u32, room => usize, value => P, ptr::null_mut() => P) -> i32),
    );
    let disguise = driver().disguise;
    disguise.group_limit.min((disguise.kernel_group_limit)(&name))
}

/// Whether the disguise refuses a launch with work-groups of this size.
///
/// # Safety
///
/// `kernel` is live, and `local` is null or has `dims` entries.
pub unsafe fn is_too_large(kernel: P, dims: u32, local: *const usize) -> bool {
    // SAFETY: the caller says so.
    let sizes = || unsafe { std::slice::from_raw_parts(local, dims as usize) };
    !local.is_null() && sizes().iter().product::<usize>() > group_limit(kernel)
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clGetKernelWorkGroupInfo(
    kernel: P,
    device: P,
    name: u32,
    room: usize,
    value: *mut usize,
    size: P,
) -> i32 {
    refusal("clGetKernelWorkGroupInfo", &[kernel]).unwrap_or_else(|| {
        let status = real!(clGetKernelWorkGroupInfo(kernel => P, device => P, name => u32, room => usize, value => *mut usize, size => P) -> i32);
        if name == CL_KERNEL_WORK_GROUP_SIZE && status == CL_SUCCESS && !value.is_null() {
            // SAFETY: that query has written a `usize` there.
            unsafe { *value = group_limit(kernel).min(*value) };
        }
        status
    })
}

/// Whether this parameter of the kernel is a `global` or `constant` pointer.
fn takes_buffer(kernel: P, index: u32) -> bool {
    let mut space = 0;
    let status = real!(clGetKernelArgInfo(kernel => P, index => u32, CL_KERNEL_ARG_ADDRESS_QUALIFIER => u32, 4 => usize, &mut space => &mut u32, ptr::null_mut() => P) -> i32);
    assert_eq!(status, CL_SUCCESS, "the real driver does not describe the kernel's parameters");
    matches!(space, CL_KERNEL_ARG_ADDRESS_GLOBAL | CL_KERNEL_ARG_ADDRESS_CONSTANT)
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clSetKernelArg(kernel: P, index: u32, size: usize, value: P) -> i32 {
    refusal("clSetKernelArg", &[kernel]).unwrap_or_else(|| {
        // SAFETY: a value that is there has `size` bytes.
        let is_null = || value.is_null() || unsafe { value.cast::<P>().read_unaligned() }.is_null();
        let is_checked = driver().disguise.rejects_null_buffers && size == size_of::<P>();
        if is_checked && is_null() && takes_buffer(kernel, index) {
            return CL_INVALID_MEM_OBJECT;
        }
        real!(clSetKernelArg(kernel => P, index => u32, size => usize, value => P) -> i32)
    })
}
