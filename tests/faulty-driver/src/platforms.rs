//! Shows a machine with other platforms than the real ones.

use std::ptr;

use opencl_sys::*;

use crate::answers::{number, string};
use crate::driver;
use crate::forward::{P, refusal};

/// A pretended platform with one device, which can be asked about and cannot have a context.
///
/// The address of this value is the handle of both. A real device answers what is not stated here.
#[derive(Clone, Copy)]
pub struct Platform {
    /// The platform's name.
    pub name: &'static str,
    /// The device's name.
    pub device: &'static str,
    /// The device's `CL_DEVICE_TYPE`.
    pub kind: u64,
    /// The version of OpenCL and of OpenCL C, which is below 3.0.
    pub version: &'static str,
    /// Whether the device has a compiler.
    pub has_compiler: bool,
    /// Whether the device says that its memory is the host's.
    pub shares_host_memory: bool,
    /// The compute units that the device reports.
    pub compute_units: u32,
}

impl Platform {
    /// A GPU with memory of its own, OpenCL 1.2 and a compiler.
    pub const fn gpu(name: &'static str, device: &'static str, compute_units: u32) -> Self {
        Self {
            name,
            device,
            kind: CL_DEVICE_TYPE_GPU,
            version: "1.2",
            has_compiler: true,
            shares_host_memory: false,
            compute_units,
        }
    }

    /// The same for a CPU.
    pub const fn cpu(name: &'static str, device: &'static str, compute_units: u32) -> Self {
        let gpu = Self::gpu(name, device, compute_units);
        Self { kind: CL_DEVICE_TYPE_CPU, shares_host_memory: true, ..gpu }
    }

    /// The pretended platform that has this handle, as a platform or as a device.
    pub(crate) fn at(handle: P) -> Option<&'static Self> {
        driver().disguise.platforms.iter().find(|platform| platform.handle() == handle)
    }

    fn handle(&'static self) -> P {
        ptr::from_ref(self).cast_mut().cast()
    }

    /// The first device of the first real platform that has one.
    pub(crate) fn real_device() -> P {
        let (mut platforms, mut device) = ([ptr::null_mut(); 16], ptr::null_mut());
        real!(clGetPlatformIDs(16 => u32, platforms.as_mut_ptr() => *mut P, ptr::null_mut() => P) -> i32);
        let has_one = platforms.into_iter().any(|platform| {
            CL_SUCCESS == real!(clGetDeviceIDs(platform => P, CL_DEVICE_TYPE_ALL => u64, 1 => u32, &mut device => &mut P, ptr::null_mut() => P) -> i32)
        });
        assert!(has_one);
        device
    }

    /// The answer to a query of its device, unless the real device is to give it.
    pub(crate) fn of_device(&'static self, name: u32) -> Option<Vec<u8>> {
        Some(match name {
            CL_DEVICE_NAME => string(self.device),
            CL_DEVICE_VENDOR => string(self.name),
            CL_DEVICE_PLATFORM => self.handle().expose_provenance().to_ne_bytes().into(),
            CL_DEVICE_TYPE => self.kind.to_ne_bytes().into(),
            CL_DEVICE_VERSION => string(&format!("OpenCL {}", self.version)),
            CL_DEVICE_OPENCL_C_VERSION => string(&format!("OpenCL C {}", self.version)),
            CL_DEVICE_COMPILER_AVAILABLE => number(self.has_compiler.into()),
            CL_DEVICE_HOST_UNIFIED_MEMORY => number(self.shares_host_memory.into()),
            CL_DEVICE_MAX_COMPUTE_UNITS => number(self.compute_units),
            _ => return None,
        })
    }
}

/// # Safety
///
/// `out` is null, or has room for `room` handles.
unsafe fn list(all: &'static [Platform], room: u32, out: *mut P, count: Option<&mut u32>) -> i32 {
    count.into_iter().for_each(|count| *count = all.len() as u32);
    for (index, platform) in all.iter().enumerate().take(room as usize) {
        // SAFETY: the index is within the room, which is 0 if `out` is null.
        unsafe { out.add(index).write(platform.handle()) };
    }
    CL_SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clGetPlatformIDs(room: u32, out: *mut P, count: Option<&mut u32>) -> i32 {
    let platforms = driver().disguise.platforms;
    refusal("clGetPlatformIDs", &[]).unwrap_or_else(|| match platforms {
        [] => real!(clGetPlatformIDs(room => u32, out => *mut P, count => Option<&mut u32>) -> i32),
        // SAFETY: OpenCL asks that of `out`.
        _ => unsafe { list(platforms, room, out, count) },
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clGetDeviceIDs(
    platform: P,
    ty: u64,
    room: u32,
    out: *mut P,
    count: Option<&mut u32>,
) -> i32 {
    refusal("clGetDeviceIDs", &[]).unwrap_or_else(|| match Platform::at(platform) {
        None => real!(clGetDeviceIDs(platform => P, ty => u64, room => u32, out => *mut P, count => Option<&mut u32>) -> i32),
        // SAFETY: OpenCL asks that of `out`.
        Some(pretended) => unsafe { list(std::slice::from_ref(pretended), room, out, count) },
    })
}
