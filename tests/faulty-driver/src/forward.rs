//! What each entry point does before it calls the real one, and how it finds that.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::sync::{LazyLock, Mutex};

use libloading::Library;

use crate::{FAILURE, Fault, commands, driver, objects};

/// A handle, or any other pointer that is only passed on.
pub type P = *mut c_void;

/// Calls the real library's function of this name.
macro_rules! real {
    ($name:ident($($argument:expr => $type:ty),*) -> $result:ty) => {{
        static ADDRESS: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
        let address = *ADDRESS.get_or_init(|| $crate::forward::address(stringify!($name)));
        #[allow(unused_unsafe)]
        // SAFETY: this is its signature, and the arguments are those that the caller has vouched for.
        unsafe {
            std::mem::transmute::<usize, extern "system" fn($($type),*) -> $result>(address)($($argument),*)
        }
    }};
}

/// The functions of extensions that have been asked for.
static EXTENSIONS: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());

pub fn address(name: &str) -> usize {
    find(name).unwrap_or_else(|| panic!("the real library has no `{name}`"))
}

/// The address of a function of the real library, if it has one of that name.
pub fn find(name: &str) -> Option<usize> {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
        let name = if cfg!(windows) { "OpenCL.dll" } else { "libOpenCL.so.1" };
        // SAFETY: it is the system's loader.
        unsafe { Library::new(name) }.unwrap()
    });
    let known = EXTENSIONS.lock().unwrap().get(name).copied();
    // SAFETY: only the address is taken.
    known.or_else(|| Some(unsafe { LIBRARY.get::<P>(name) }.ok()?.expose_provenance()))
}

/// Counts a call, checks that its objects are live, and gives the status if it is to be refused.
pub fn refusal(call: &'static str, objects: &[P]) -> Option<i32> {
    let mut driver = driver();
    if objects.iter().any(|object| driver.find(call, object.addr()).is_none()) {
        return Some(opencl_sys::CL_INVALID_VALUE);
    }
    let is_struck = driver.strikes(call, &[Fault::Refusal, Fault::Loss]);
    let is_lost = driver.lasting == Some(Fault::Loss);
    if is_struck && is_lost {
        // A device that is gone touches no memory any more.
        for event in std::mem::take(&mut driver.unset_events).into_keys() {
            real!(clSetUserEventStatus(event => usize, 0 => i32) -> i32);
        }
        let queues =
            driver.live.iter().filter(|(_, object)| object.origin == "clCreateCommandQueue");
        for (&queue, _) in queues {
            real!(clFinish(queue => usize) -> i32);
        }
    }
    (is_struck || is_lost).then_some(FAILURE)
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clGetExtensionFunctionAddressForPlatform(
    platform: P,
    name: *const c_char,
) -> P {
    if refusal("clGetExtensionFunctionAddressForPlatform", &[]).is_some()
        || driver().disguise.boasts
    {
        return ptr::null_mut();
    }
    let real =
        real!(clGetExtensionFunctionAddressForPlatform(platform => P, name => *const c_char) -> P);
    // SAFETY: the caller has passed a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap();
    let ours = match name {
        _ if real.is_null() => return real,
        "clCreateBufferNV" => objects::clCreateBufferNV as P,
        "clHostMemAllocINTEL" => objects::clHostMemAllocINTEL as P,
        "clDeviceMemAllocINTEL" => objects::clDeviceMemAllocINTEL as P,
        "clSharedMemAllocINTEL" => objects::clSharedMemAllocINTEL as P,
        "clMemFreeINTEL" => objects::clMemFreeINTEL as P,
        "clEnqueueMemFillINTEL" => commands::clEnqueueMemFillINTEL as P,
        "clEnqueueMemcpyINTEL" => commands::clEnqueueMemcpyINTEL as P,
        "clSetKernelArgMemPointerINTEL" => crate::queries::clSetKernelArgMemPointerINTEL as P,
        _ => return real,
    };
    EXTENSIONS.lock().unwrap().insert(name.into(), real.expose_provenance());
    ours
}
