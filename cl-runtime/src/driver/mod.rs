//! The only module that calls OpenCL.
//!
//! opencl3 supplies the loader, the constants and the plain queries. Everything else goes
//! through cl3's table of entry points, because opencl3's wrappers make an event for every
//! command and panic in `Drop`. That table's methods are not marked `unsafe`, so the marking
//! starts here: a function of this module is safe only if no argument can make the call go wrong.

use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;

use opencl3::error_codes::{
    CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BINARY, CL_INVALID_BUILD_OPTIONS,
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, CL_SUCCESS,
    error_text,
};
use opencl3::types::cl_int;

use crate::error::fail;
use crate::{Error, ErrorKind, Result};

/// Calls an entry point. Fails if the library has none of that name.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::api()?
            .$function($($argument),*)
            .ok_or_else(|| $crate::driver::missing(stringify!($function)))?
    };
}

/// Calls an entry point that returns a status.
macro_rules! run {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::check(stringify!($function), call!($function($($argument),*)))
    };
}

/// Calls an entry point that returns a value, and a status through its last parameter.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let value = call!($function($($argument,)* &mut status));
        $crate::driver::check(stringify!($function), status).map(|()| value)
    }};
}

/// Calls a query that fills one value of a fixed size.
macro_rules! info {
    ($function:ident($($argument:expr),+ $(,)?)) => {
        $crate::driver::query(|size, value| {
            run!($function($($argument,)+ size, value, std::ptr::null_mut()))
        })
    };
}

/// Declares the owner of one reference to an OpenCL object.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $release:ident) => {
        $(#[$doc])*
        #[repr(transparent)]
        pub(crate) struct $name(pub(super) *mut std::ffi::c_void);

        // SAFETY: OpenCL's calls are thread-safe, but for `clSetKernelArg`, which takes `&mut` here.
        unsafe impl Send for $name {}
        // SAFETY: as above.
        unsafe impl Sync for $name {}

        impl Drop for $name {
            fn drop(&mut self) {
                // Nothing can be done about a release that fails.
                let _ = $crate::driver::api().map(|api| api.$release(self.0));
            }
        }
    };
}

mod device;
mod foreign;
mod image;
mod kernel;
mod memory;
mod poll;
mod program;
mod queue;
mod shared;

pub(crate) use device::{Context, DeviceId, PlatformId};
pub(crate) use foreign::{Handle, MemoryFacts};
pub use image::Addressing;
pub(crate) use image::{Format, ImageType, Sampler, Window};
pub(crate) use kernel::{Kernel, Parameter, Passing};
pub(crate) use memory::{Flags, MapAccess, Memory, Place};
pub(crate) use poll::{pause, poll_until};
pub(crate) use program::Program;
pub(crate) use queue::{Command, Event, Queue};
pub(crate) use shared::{Svm, Usm, UsmKind};

const HOW_TO_INSTALL: &str = if cfg!(target_os = "linux") {
    "install your GPU vendor's OpenCL driver, or PoCL to run on the CPU \
     (on Debian and Ubuntu: `sudo apt-get install ocl-icd-libopencl1 pocl-opencl-icd`)"
} else {
    "install your GPU or CPU vendor's OpenCL driver"
};

static API: OnceLock<&cl3::OpenCl> = OnceLock::new();

#[inline]
fn api() -> Result<&'static cl3::OpenCl> {
    // cl3 keeps it too, but behind a call that cannot be inlined.
    API.get().map_or_else(load, |api| Ok(api))
}

#[cold]
fn load() -> Result<&'static cl3::OpenCl> {
    match cl3::load_library() {
        Ok(library) => Ok(API.get_or_init(|| library)),
        Err(why) => {
            fail!(NoLibrary, "the OpenCL library could not be loaded ({why}); {HOW_TO_INSTALL}")
        }
    }
}

#[cold]
fn missing(function: &str) -> Error {
    let message = format!("the OpenCL library has no `{function}`; OpenCL 1.2 or later is needed");
    Error::new(ErrorKind::Unsupported, message)
}

#[inline]
fn check(function: &str, status: cl_int) -> Result<()> {
    if status == CL_SUCCESS { Ok(()) } else { Err(refusal(function, status)) }
}

#[cold]
fn refusal(function: &str, status: cl_int) -> Error {
    let kind = match status {
        CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => ErrorKind::OutOfMemory,
        CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BUILD_OPTIONS | CL_INVALID_BINARY => ErrorKind::Build,
        _ => ErrorKind::Driver,
    };
    Error::new(kind, format!("{function} returned {} ({status})", error_text(status)))
        .with_code(Some(status))
}

impl Error {
    /// Whether the driver was short of something, so that the error says nothing of what was asked.
    pub(crate) fn is_shortage(&self) -> bool {
        matches!(self.code(), Some(CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY))
    }
}

/// The answer to a query that a driver is free to refuse.
pub(crate) fn if_told<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if error.is_shortage() => Err(error),
        answer => Ok(answer.ok()),
    }
}

/// Repeats a call that is refused, where giving up would cost a leak, a hang or memory in use.
///
/// A driver that keeps refusing has lost its device, and runs no command any more.
#[inline]
pub(crate) fn insist<T>(mut call: impl FnMut() -> Result<T>) -> Result<T> {
    call().or_else(|_| call()).or_else(|_| call())
}

/// Runs a query that fills one `T`. It is given the size and the address of the result.
fn query<T: bytemuck::Pod>(get: impl FnOnce(usize, *mut c_void) -> Result<()>) -> Result<T> {
    let mut value = T::zeroed();
    get(size_of::<T>(), ptr::from_mut(&mut value).cast())?;
    Ok(value)
}

/// The text in a query's result, which ends in a NUL and is sometimes padded with spaces.
fn text(bytes: &[u8]) -> String {
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).trim().to_owned()
}
