//! The only module that calls OpenCL.
//!
//! It calls the C functions itself, because opencl3's wrappers make an event for every command and
//! panic in `Drop`. C's types and constants come from opencl-sys, opencl3's bindings.
//!
//! A function here is safe only if no argument can make its call go wrong. What depends on other
//! calls is up to the layers above: the order of commands, maps, and telling [`Gates`] of each user
//! event that a command waits for.
//!
//! The macros that call need an `unsafe` block. Two things hold at each, and are not repeated
//! there: the handle in one of this module's types is live, and the arguments that a macro or
//! [`Command::enqueue`] adds are valid.

use std::ffi::c_void;
use std::ptr;

use crate::{Error, ErrorKind, Result};

/// Calls an entry point. Fails if the library has none of that name.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        match $crate::driver::api().map(|api| api.$function) {
            Ok(Some(function)) => Ok(function($($argument),*)),
            Ok(None) => Err($crate::driver::missing(stringify!($function))),
            Err(error) => Err(error),
        }
    };
}

/// Calls an entry point that returns a status.
macro_rules! run {
    ($function:ident($($argument:expr),* $(,)?)) => {
        call!($function($($argument),*))
            .and_then(|status| $crate::driver::check(stringify!($function), status))
    };
}

/// Calls an entry point that returns a value, and a status through its last parameter.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        call!($function($($argument,)* &mut status))
            .and_then(|value| $crate::driver::check(stringify!($function), status).map(|()| value))
    }};
}

/// Carries out a [`Command`] with a `clEnqueue…` that returns a status. The command supplies the
/// queue before the given arguments, and the wait list and the event after them.
macro_rules! enqueue {
    ($command:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $command.enqueue(|queue, count, after, event| {
            run!($function(queue, $($argument,)* count, after, event))
        })
    };
}

/// Calls a query that fills one value of a fixed size.
macro_rules! info {
    ($function:ident($($argument:expr),+ $(,)?)) => {
        $crate::driver::query(|size, value| {
            run!($function($($argument,)+ size, value, std::ptr::null_mut()))
        })
    };
}

/// Calls a query that gives any number of values.
macro_rules! list {
    ($function:ident($($argument:expr),+ $(,)?)) => {
        $crate::driver::query_list(|room, values, size| {
            run!($function($($argument,)+ room, values, size))
        })
    };
}

/// Declares the owner of one reference to a context, or to an object in one that is not an event.
macro_rules! handle {
    ($name:ident, $release:ident) => {
        pub(crate) struct $name(
            pub(super) $crate::driver::Handle,
            pub(super) std::sync::Arc<$crate::driver::Gates>,
        );

        // SAFETY: OpenCL's calls are thread-safe, but for `clSetKernelArg`, which takes `&mut` here.
        unsafe impl Send for $name {}
        // SAFETY: as above.
        unsafe impl Sync for $name {}

        impl Drop for $name {
            fn drop(&mut self) {
                let address = self.0.expose_provenance();
                // Nothing can be done about a release that fails.
                self.1.release(move || {
                    // SAFETY: this gives up its one reference, once no gate forbids that.
                    let _ = unsafe { call!($release($crate::driver::at(address))) };
                });
            }
        }
    };
}

mod device;
mod entry_points;
#[cfg(unix)]
mod environment;
mod exit;
mod foreign;
mod fork;
mod gates;
mod image;
mod kernel;
mod library;
mod memory;
#[cfg(feature = "algo")]
mod on_host;
mod poll;
mod program;
mod queue;
mod shared;
mod stack;
mod status;
mod tether;

pub(crate) use device::{Context, DeviceId, PlatformId};
#[cfg(unix)]
pub(crate) use environment::set_defaults;
pub(crate) use exit::{Busy, atexit, hold_exit_while};
pub(crate) use foreign::{MemoryFacts, QueueFacts};
pub(crate) use fork::{check_process, is_forked};
pub(crate) use gates::{Gates, Spares};
pub use image::Addressing;
pub(crate) use image::{Format, ImageType, Sampler, Window};
pub(crate) use kernel::{ArgInfo, Kernel};
use library::{HOW_TO_INSTALL, api};
pub(crate) use memory::{Flags, MapAccess, Memory, Place};
pub(crate) use poll::{pause, poll_until};
pub(crate) use program::Program;
pub(crate) use queue::{Command, Event, Queue};
pub(crate) use shared::{Svm, Usm, UsmKind};
pub(crate) use stack::thread_stack;
use status::check;
pub(crate) use tether::Tether;

/// A `cl_context`, a `cl_mem` or one of their kin.
pub(crate) type Handle = *mut c_void;

/// The handle that the driver has given as a number, or that has gone to another thread as one.
fn at(address: usize) -> Handle {
    ptr::with_exposed_provenance_mut(address)
}

#[cold]
fn missing(function: &str) -> Error {
    let version = entry_points::version_with(function);
    let message = format!(
        "the OpenCL library has no `{function}`; a library for OpenCL {version} or later is needed"
    );
    Error::new(ErrorKind::Unsupported, message)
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

/// Runs a query twice: for the size of its result, and then with room for that.
fn query_list<T: bytemuck::Pod>(
    get: impl Fn(usize, *mut c_void, &mut usize) -> Result<()>,
) -> Result<Vec<T>> {
    let mut size = 0;
    get(0, ptr::null_mut(), &mut size)?;
    let mut values = vec![T::zeroed(); size.div_ceil(size_of::<T>())];
    if size > 0 {
        get(size_of_val(&*values), values.as_mut_ptr().cast(), &mut size)?;
    }
    Ok(values)
}

/// Runs a call that fills an array twice: for the number of its entries, and then with room for them.
fn entries<T: Copy>(blank: T, get: impl Fn(u32, *mut T, &mut u32) -> Result<()>) -> Result<Vec<T>> {
    let mut count = 0;
    get(0, ptr::null_mut(), &mut count)?;
    let mut entries = vec![blank; count as usize];
    if count > 0 {
        get(count, entries.as_mut_ptr(), &mut count)?;
    }
    Ok(entries)
}

/// The text in a query's result, which ends in a NUL and is sometimes padded with spaces.
fn text(bytes: &[u8]) -> String {
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).trim().to_owned()
}
