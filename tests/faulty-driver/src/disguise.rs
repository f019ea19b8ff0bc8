//! Makes the real device pass for a poorer one.

use std::ffi::CStr;
use std::ptr;

use opencl_sys::*;

use crate::driver;
use crate::forward::{P, refusal};

/// What the driver pretends. Devices are discovered once, so set it before that.
#[derive(Clone, Copy)]
pub struct Disguise {
    /// It is a GPU with memory of its own.
    pub is_gpu: bool,
    /// It has OpenCL 1.2, and knows no later query.
    pub is_old: bool,
    /// It has no `double`, and neither has its compiler.
    pub lacks_doubles: bool,
    /// No image format can be `read_write`.
    pub lacks_read_write_formats: bool,
    /// It gives out binaries, and takes none.
    pub rejects_binaries: bool,
    /// It is NVIDIA's, where the sub-buffers of a buffer must not overlap.
    pub is_nvidia: bool,
    /// The bytes that its buffers can take in all.
    pub memory: usize,
    /// A new context is an old one that was released. NVIDIA's driver is slow to make thousands.
    pub recycles_contexts: bool,
}

impl Disguise {
    /// It is what it is.
    pub const NONE: Self = Self {
        is_gpu: false,
        is_old: false,
        lacks_doubles: false,
        lacks_read_write_formats: false,
        rejects_binaries: false,
        is_nvidia: false,
        memory: usize::MAX,
        recycles_contexts: false,
    };

    /// What goes before each source.
    pub(crate) fn prologue(self) -> &'static str {
        match self.lacks_doubles {
            true => {
                "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n#define double no_doubles\n#define double2 no_doubles\n#line 1\n"
            }
            false => "",
        }
    }

    fn hides(self, extension: &str) -> bool {
        self.lacks_doubles && extension == "cl_khr_fp64"
            || self.is_old && extension.starts_with("cl_intel")
    }
}

fn extensions(device: P, disguise: Disguise) -> Vec<u8> {
    let mut text = vec![0u8; 1 << 16];
    real!(clGetDeviceInfo(device => P, CL_DEVICE_EXTENSIONS => u32, text.len() => usize, text.as_mut_ptr() => *mut u8, ptr::null_mut() => P) -> i32);
    let names = CStr::from_bytes_until_nul(&text).unwrap().to_str().unwrap().split(' ');
    (Vec::from_iter(names.filter(|name| !disguise.hides(name))).join(" ") + "\0").into()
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
    let answer: Vec<u8> = match name {
        CL_DEVICE_TYPE if disguise.is_gpu => CL_DEVICE_TYPE_GPU.to_ne_bytes().into(),
        CL_DEVICE_HOST_UNIFIED_MEMORY if disguise.is_gpu => CL_FALSE.to_ne_bytes().into(),
        CL_DEVICE_VERSION if disguise.is_old => b"OpenCL 1.2 old\0".into(),
        CL_DEVICE_OPENCL_C_VERSION if disguise.is_old => b"OpenCL C 1.2\0".into(),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT.. if disguise.is_old => return CL_INVALID_VALUE,
        CL_DEVICE_EXTENSIONS => extensions(device, disguise),
        _ => {
            return real!(clGetDeviceInfo(device => P, name => u32, room => usize, value => *mut u8, size => Option<&mut usize>) -> i32);
        }
    };
    // SAFETY: OpenCL asks that of `value`.
    unsafe { give(&answer, room, value, size) }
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
    let is_nvidia = driver().disguise.is_nvidia;
    let answer = match name {
        CL_PLATFORM_NAME if is_nvidia => "NVIDIA CUDA\0".into(),
        // So a `CL_RUNTIME_DEVICE` that names the real platform still matches.
        CL_PLATFORM_VENDOR if is_nvidia => {
            [CL_PLATFORM_NAME, name].map(|name| platform_text(platform, name)).join(", ") + "\0"
        }
        _ => {
            return real!(clGetPlatformInfo(platform => P, name => u32, room => usize, value => *mut u8, size => Option<&mut usize>) -> i32);
        }
    };
    // SAFETY: OpenCL asks that of `value`.
    unsafe { give(answer.as_bytes(), room, value, size) }
}

fn platform_text(platform: P, name: u32) -> String {
    let mut text = [0u8; 1024];
    real!(clGetPlatformInfo(platform => P, name => u32, text.len() => usize, text.as_mut_ptr() => *mut u8, ptr::null_mut() => P) -> i32);
    CStr::from_bytes_until_nul(&text).unwrap().to_str().unwrap().into()
}

/// # Safety
///
/// `value` is null, or has `room` bytes.
unsafe fn give(answer: &[u8], room: usize, value: *mut u8, size: Option<&mut usize>) -> i32 {
    size.into_iter().for_each(|size| *size = answer.len());
    match value.is_null() {
        true => {}
        false if room < answer.len() => return CL_INVALID_VALUE,
        // SAFETY: the caller has that much room there.
        false => unsafe { value.copy_from(answer.as_ptr(), answer.len()) },
    }
    CL_SUCCESS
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
