//! Gives a driver settings that it takes only from the process's environment.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{env, ptr};

use crate::sync::lock;

/// Adds each `NAME=value` to the environment, unless the user has set that name.
///
/// `setenv` may free the list of variables while another thread reads it in `getenv`. So this puts a new list
/// in its place, and frees neither.
pub(crate) fn set_defaults(settings: &[&'static CStr]) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    let is_unset = |setting: &&&CStr| {
        setting
            .to_string_lossy()
            .split_once('=')
            .is_some_and(|(name, _)| env::var_os(name).is_none())
    };
    let mut list = Vec::from_iter(settings.iter().filter(is_unset).map(|one| one.as_ptr()));
    if list.is_empty() {
        return;
    }
    // SAFETY: `environ` is null, or points to a list of strings that ends with a null pointer. Whoever
    // changes that list promises that no other thread reads it meanwhile. POSIX lets a program
    // replace it, and the new one lives for ever.
    unsafe {
        let environ = AtomicPtr::from_ptr(environ());
        let mut old = environ.load(Ordering::Acquire);
        while !old.is_null() && !old.read().is_null() {
            list.push(old.read());
            old = old.add(1);
        }
        list.push(ptr::null());
        environ.store(list.leak().as_mut_ptr(), Ordering::Release);
    }
}

#[cfg(not(target_vendor = "apple"))]
fn environ() -> *mut *mut *const c_char {
    // SAFETY: POSIX gives it this type.
    unsafe extern "C" {
        static mut environ: *mut *const c_char;
    }
    &raw mut environ
}

#[cfg(target_vendor = "apple")]
fn environ() -> *mut *mut *const c_char {
    // SAFETY: `crt_externs.h` gives it this signature.
    unsafe extern "C" {
        safe fn _NSGetEnviron() -> *mut *mut *const c_char;
    }
    _NSGetEnviron()
}
