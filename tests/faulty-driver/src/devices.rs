//! The entry points that describe a platform or a device, as the disguise has it.

use std::ptr;

use opencl_sys::*;

use crate::answers::{give, number, string, text};
use crate::forward::{P, find, refusal};
use crate::{Disguise, Platform, driver};

/// `CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL`.
const HOST_USM: u32 = 0x4190;

/// A number that the real driver gives of a device.
fn real_value<T: Default>(device: P, name: u32) -> T {
    let mut value = T::default();
    real!(clGetDeviceInfo(device => P, name => u32, size_of::<T>() => usize, (&raw mut value).cast() => P, ptr::null_mut() => P) -> i32);
    value
}

fn real_platform_text(platform: P, name: u32) -> String {
    text(
        |room, value| real!(clGetPlatformInfo(platform => P, name => u32, room => usize, value => P, ptr::null_mut() => P) -> i32),
    )
}

/// The name of the platform that a device really has.
pub fn real_platform(device: P) -> String {
    let platform = ptr::with_exposed_provenance_mut(real_value(device, CL_DEVICE_PLATFORM));
    real_platform_text(platform, CL_PLATFORM_NAME)
}

fn extensions(device: P, disguise: Disguise) -> Vec<u8> {
    let real = text(
        |room, value| real!(clGetDeviceInfo(device => P, CL_DEVICE_EXTENSIONS => u32, room => usize, value => P, ptr::null_mut() => P) -> i32),
    );
    let names = real.split(' ').filter(|name| !disguise.hides(name));
    let claimed = disguise.boasts.then_some("cl_intel_unified_shared_memory");
    string(&Vec::from_iter(names.chain(claimed)).join(" "))
}

/// Out-of-order queues can hang on Intel's CPU runtime, and under another name nobody avoids them.
fn hides_out_of_order_queues(device: P, disguise: Disguise) -> bool {
    disguise.lacks_out_of_order_queues
        || disguise.platform_name().is_some() && real_platform(device) == "Intel(R) OpenCL"
}

/// The answer to a query of a device, where the disguise changes it.
fn disguised(device: P, name: u32, disguise: Disguise) -> Option<Vec<u8>> {
    let Disguise { is_gpu, is_old, boasts, group_limit, reported_memory, .. } = disguise;
    Some(match name {
        CL_DEVICE_TYPE if is_gpu => CL_DEVICE_TYPE_GPU.to_ne_bytes().into(),
        CL_DEVICE_HOST_UNIFIED_MEMORY if is_gpu => number(CL_FALSE),
        CL_DEVICE_VERSION if is_old => string("OpenCL 1.2 old"),
        CL_DEVICE_OPENCL_C_VERSION if is_old => string("OpenCL C 1.2"),
        CL_DEVICE_VERSION if boasts => string("OpenCL 2.1 boastful"),
        CL_DEVICE_IL_VERSION if boasts => string("SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2"),
        // In both, the lowest bit is the plainest kind of access.
        CL_DEVICE_SVM_CAPABILITIES | HOST_USM if boasts => 1u64.to_ne_bytes().into(),
        // This library has the entry point even where the real one, such as Wine's, does not.
        CL_DEVICE_SVM_CAPABILITIES if find("clSVMAlloc").is_none() => 0u64.to_ne_bytes().into(),
        CL_DEVICE_EXTENSIONS => extensions(device, disguise),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES if hides_out_of_order_queues(device, disguise) => {
            CL_QUEUE_PROFILING_ENABLE.to_ne_bytes().into()
        }
        CL_DEVICE_MAX_WORK_GROUP_SIZE => {
            group_limit.min(real_value(device, name)).to_ne_bytes().into()
        }
        CL_DEVICE_GLOBAL_MEM_SIZE => reported_memory?.to_ne_bytes().into(),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => {
            reported_memory?.min(real_value(device, name)).to_ne_bytes().into()
        }
        _ => return None,
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clGetDeviceInfo(
    device: P,
    name: u32,
    room: usize,
    value: *mut u8,
    size: Option<&mut usize>,
) -> i32 {
    if let Some(status) = refusal("clGetDeviceInfo", &[]) {
        return status;
    }
    let disguise = driver().disguise;
    if disguise.is_old && name >= CL_DEVICE_IMAGE_PITCH_ALIGNMENT {
        return CL_INVALID_VALUE;
    }
    let (device, answer) = match Platform::at(device) {
        Some(platform) => (Platform::real_device(), platform.of_device(name)),
        None => (device, disguised(device, name, disguise)),
    };
    match answer {
        // SAFETY: OpenCL asks that of `value`.
        Some(answer) => unsafe { give(&answer, room, value, size) },
        None => {
            real!(clGetDeviceInfo(device => P, name => u32, room => usize, value => *mut u8, size => Option<&mut usize>) -> i32)
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clGetPlatformInfo(
    platform: P,
    name: u32,
    room: usize,
    value: *mut u8,
    size: Option<&mut usize>,
) -> i32 {
    if let Some(status) = refusal("clGetPlatformInfo", &[]) {
        return status;
    }
    let other_name = driver().disguise.platform_name();
    let answer = match name {
        // Its name serves as its vendor and its version too.
        _ if let Some(pretended) = Platform::at(platform) => pretended.name.into(),
        CL_PLATFORM_NAME if let Some(other_name) = other_name => other_name.into(),
        // So a `CL_RUNTIME_DEVICE` that names the real platform still matches.
        CL_PLATFORM_VENDOR if other_name.is_some() => {
            [CL_PLATFORM_NAME, name].map(|name| real_platform_text(platform, name)).join(", ")
        }
        _ => {
            return real!(clGetPlatformInfo(platform => P, name => u32, room => usize, value => *mut u8, size => Option<&mut usize>) -> i32);
        }
    };
    // SAFETY: OpenCL asks that of `value`.
    unsafe { give(&string(&answer), room, value, size) }
}

#[unsafe(no_mangle)]
extern "system" fn clGetSupportedImageFormats(
    context: P,
    flags: u64,
    ty: u32,
    room: u32,
    formats: P,
    count: &mut u32,
) -> i32 {
    refusal("clGetSupportedImageFormats", &[context]).unwrap_or_else(|| {
        if flags == CL_MEM_KERNEL_READ_AND_WRITE && driver().disguise.lacks_read_write_formats {
            *count = 0;
            return CL_SUCCESS;
        }
        real!(clGetSupportedImageFormats(context => P, flags => u64, ty => u32, room => u32, formats => P, count => &mut u32) -> i32)
    })
}
