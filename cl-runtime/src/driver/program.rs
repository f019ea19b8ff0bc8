//! Programs. Each is built for one device.

use std::ffi::CString;
use std::ptr;

use opencl_sys::*;

use super::{Busy, Context, DeviceId, Kernel, if_told, text};
use crate::Result;
use crate::error::fail;

handle!(Program, clReleaseProgram);

impl Program {
    pub fn from_source(context: &Context, source: &str) -> Result<Self> {
        // Some drivers ignore the length, and look for a NUL.
        let source = c_string(source)?;
        let (strings, lengths) = (&mut source.as_ptr(), ptr::null());
        // SAFETY: it is one string, which ends in a NUL and is copied.
        unsafe { create!(clCreateProgramWithSource(context.0, 1, strings, lengths)) }
            .map(|handle| Self(handle, context.1.clone()))
    }

    /// # Safety
    ///
    /// A driver made `binary`, and it is undamaged. Drivers do not check.
    pub unsafe fn from_binary(context: &Context, device: DeviceId, binary: &[u8]) -> Result<Self> {
        let (size, bytes, statuses) = (&binary.len(), &mut binary.as_ptr(), ptr::null_mut());
        // SAFETY: the caller vouches for the binary, and each list has one entry.
        unsafe {
            create!(clCreateProgramWithBinary(context.0, 1, &device.0, size, bytes, statuses))
        }
        .map(|handle| Self(handle, context.1.clone()))
    }

    /// # Safety
    ///
    /// The module is valid, and some device of the context takes SPIR-V.
    pub unsafe fn from_spirv(context: &Context, words: &[u32]) -> Result<Self> {
        let (module, size) = (words.as_ptr().cast(), size_of_val(words));
        // SAFETY: the caller vouches for the module, which is copied.
        unsafe { create!(clCreateProgramWithIL(context.0, module, size)) }
            .map(|handle| Self(handle, context.1.clone()))
    }

    pub fn build(&mut self, device: DeviceId, options: &str) -> Result<()> {
        let options = c_string(options)?;
        // SAFETY: it is one device, and the options end in a NUL. With no callback, the call blocks.
        Busy::compile(|| unsafe {
            run!(clBuildProgram(self.0, 1, &device.0, options.as_ptr(), None, ptr::null_mut()))
        })
    }

    /// The compiler's messages, or nothing if they cannot be had.
    pub fn log(&self, device: DeviceId) -> String {
        // SAFETY: it only fills the room that it is given.
        let log = unsafe { list!(clGetProgramBuildInfo(self.0, device.0, CL_PROGRAM_BUILD_LOG)) };
        text(&log.unwrap_or_default())
    }

    /// What the driver has made of it for `device`, which it was built for.
    pub fn binary(&self, device: DeviceId) -> Result<Vec<u8>> {
        let _busy = Busy::start();
        let numbers = |name| -> Result<Vec<usize>> {
            // SAFETY: with either name, it only fills the room that it is given.
            unsafe { list!(clGetProgramInfo(self.0, name)) }
        };
        // A program from source belongs to each device of the context.
        let (devices, sizes) = (numbers(CL_PROGRAM_DEVICES)?, numbers(CL_PROGRAM_BINARY_SIZES)?);
        let mut binaries = Vec::from_iter(sizes.iter().map(|&size| vec![0u8; size]));
        let place =
            |one: &mut Vec<u8>| if one.is_empty() { ptr::null_mut() } else { one.as_mut_ptr() };
        let mut places = Vec::from_iter(binaries.iter_mut().map(place));
        let (size, places) = (size_of_val(&*places), places.as_mut_ptr().cast());
        // SAFETY: each place is null, which is skipped, or has the size that the driver asked for.
        unsafe {
            run!(clGetProgramInfo(self.0, CL_PROGRAM_BINARIES, size, places, ptr::null_mut()))
        }?;
        // PoCL 3.1 lists all devices, but a binary only for the one that it has built.
        let index = devices.iter().position(|&id| sizes.len() == 1 || id == device.0.addr());
        let binary = index.and_then(|index| binaries.into_iter().nth(index));
        match binary.filter(|binary| !binary.is_empty()) {
            Some(binary) => Ok(binary),
            None => fail!(Unsupported, "the driver gives no binary"),
        }
    }

    pub fn kernel_names(&self) -> Result<Vec<String>> {
        // SAFETY: it only fills the room that it is given.
        let count = unsafe { info!(clGetProgramInfo(self.0, CL_PROGRAM_NUM_KERNELS)) };
        // Intel's driver refuses to name none.
        if let None | Some(0usize) = if_told(count)? {
            return Ok(Vec::new());
        }
        // SAFETY: as above.
        let names = text(&unsafe { list!(clGetProgramInfo(self.0, CL_PROGRAM_KERNEL_NAMES)) }?);
        Ok(names.split(';').filter(|name| !name.is_empty()).map(String::from).collect())
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string(name)?;
        // SAFETY: the name ends in a NUL.
        unsafe { create!(clCreateKernel(self.0, name.as_ptr())) }
            .map(|handle| Kernel(handle, self.1.clone()))
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).or_else(|error| {
        fail!(InvalidInput, "text for the driver holds a NUL at byte {}", error.nul_position())
    })
}
