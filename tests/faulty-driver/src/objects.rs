//! The entry points that make, retain and release objects.

use std::ffi::{CStr, CString, c_char};
use std::ptr;
use std::sync::Mutex;

use opencl_sys::*;

use crate::forward::{P, refusal};
use crate::{driver, usage};

/// Makes no object, and says `why`.
///
/// # Safety
///
/// `status` is null, or valid for writing.
unsafe fn refuse(status: *mut i32, why: i32) -> P {
    // SAFETY: the caller says so.
    unsafe { status.as_mut() }.into_iter().for_each(|status| *status = why);
    ptr::null_mut()
}

/// Has `make` make an object that takes `bytes` of the device's memory, unless that is refused.
///
/// # Safety
///
/// `status` is null, or valid for writing.
unsafe fn create(
    call: &'static str,
    parents: &[P],
    bytes: usize,
    status: *mut i32,
    make: impl FnOnce() -> P,
) -> P {
    let refused = refusal(call, parents).or_else(|| {
        let driver = driver();
        let taken: usize = driver.live.values().map(|object| object.bytes).sum();
        match call {
            "clCreateProgramWithBinary" if driver.disguise.rejects_binaries => {
                Some(CL_INVALID_BINARY)
            }
            _ => {
                (taken + bytes > driver.disguise.memory).then_some(CL_MEM_OBJECT_ALLOCATION_FAILURE)
            }
        }
    });
    if let Some(refused) = refused {
        // SAFETY: the caller says so.
        return unsafe { refuse(status, refused) };
    }
    let object = make();
    if !object.is_null() {
        driver().add(object.addr(), call, parents.first().map(|parent| parent.addr()), bytes);
        if call == "clCreateBuffer" {
            usage::remove_with(object, bytes);
        }
    }
    object
}

macro_rules! creators {
    ($($name:ident($($argument:ident: $type:ty),+) of [$($parent:ident)?] takes $bytes:expr;)+) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "system" fn $name($($argument: $type,)+ status: *mut i32) -> P {
            let make = || real!($name($($argument => $type,)+ status => *mut i32) -> P);
            // SAFETY: OpenCL asks that of `status`.
            unsafe { create(stringify!($name), &[$($parent)?], $bytes, status, make) }
        }
    )+};
}

creators! {
    clCreateBuffer(context: P, flags: u64, size: usize, host: P) of [context] takes size;
    clCreateBufferNV(context: P, flags: u64, location: u64, size: usize, host: P) of [context] takes 0;
    clCreateImage(context: P, flags: u64, format: P, description: P, host: P) of [context] takes 0;
    clCreateSampler(context: P, normalized: u32, addressing: u32, filter: u32) of [context] takes 0;
    clCreateProgramWithBinary(context: P, count: u32, devices: P, sizes: P, binaries: P, each: P) of [context] takes 0;
    clCreateProgramWithIL(context: P, module: P, size: usize) of [context] takes 0;
    clCreateKernel(program: P, name: P) of [program] takes 0;
    clCreateUserEvent(context: P) of [context] takes 0;
    clHostMemAllocINTEL(context: P, properties: P, size: usize, align: u32) of [context] takes 0;
    clDeviceMemAllocINTEL(context: P, device: P, properties: P, size: usize, align: u32) of [context] takes size;
    clSharedMemAllocINTEL(context: P, device: P, properties: P, size: usize, align: u32) of [context] takes size;
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clCreateContext(
    properties: P,
    count: u32,
    devices: P,
    notify: P,
    data: P,
    status: *mut i32,
) -> P {
    /// A test that recycles them has one device.
    static KEPT: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let make = || real!(clCreateContext(properties => P, count => u32, devices => P, notify => P, data => P, status => *mut i32) -> P);
    let recycle = || {
        let mut kept = KEPT.lock().unwrap();
        let idle = kept.iter().copied().find(|context| !driver().live.contains_key(context));
        let context = idle.unwrap_or_else(|| *kept.push_mut(make().expose_provenance()));
        let retained = real!(clRetainContext(context => usize) -> i32);
        // SAFETY: OpenCL asks that of `status`.
        unsafe { status.as_mut() }.into_iter().for_each(|status| *status = retained);
        ptr::with_exposed_provenance_mut(context)
    };
    let make: &dyn Fn() -> P = if driver().disguise.recycles_contexts { &recycle } else { &make };
    // SAFETY: as above.
    unsafe { create("clCreateContext", &[], 0, status, make) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clCreateCommandQueue(
    context: P,
    device: P,
    properties: u64,
    status: *mut i32,
) -> P {
    let make = || {
        let is_out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0;
        if is_out_of_order && driver().disguise.lacks_out_of_order_queues {
            // SAFETY: OpenCL asks that of `status`.
            return unsafe { refuse(status, CL_INVALID_QUEUE_PROPERTIES) };
        }
        real!(clCreateCommandQueue(context => P, device => P, properties => u64, status => *mut i32) -> P)
    };
    // SAFETY: as above.
    unsafe { create("clCreateCommandQueue", &[context], 0, status, make) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clCreateSubBuffer(
    buffer: P,
    flags: u64,
    ty: u32,
    region: &[usize; 2],
    status: *mut i32,
) -> P {
    let make = || real!(clCreateSubBuffer(buffer => P, flags => u64, ty => u32, region => &[usize; 2], status => *mut i32) -> P);
    // SAFETY: OpenCL asks that of `status`.
    let part = unsafe { create("clCreateSubBuffer", &[buffer], 0, status, make) };
    if !part.is_null() && driver().disguise.is_nvidia {
        driver().add_part(buffer.addr(), region[0]..region[0] + region[1]);
    }
    part
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clCreateProgramWithSource(
    context: P,
    count: u32,
    texts: *const *const c_char,
    lengths: P,
    status: *mut i32,
) -> P {
    assert!(count == 1 && lengths.is_null());
    // SAFETY: without lengths, the one text is a C string.
    let source = unsafe { CStr::from_ptr(*texts) }.to_string_lossy();
    let text = CString::new(driver().disguise.rewrite(&source)).unwrap();
    let make = || real!(clCreateProgramWithSource(context => P, 1 => u32, &text.as_ptr() => &*const c_char, lengths => P, status => *mut i32) -> P);
    // SAFETY: OpenCL asks that of `status`.
    let program = unsafe { create("clCreateProgramWithSource", &[context], 0, status, make) };
    let has_ptx = source.contains("asm volatile(");
    driver().live.entry(program.addr()).and_modify(|object| object.has_ptx = has_ptx);
    program
}

#[unsafe(no_mangle)]
extern "system" fn clSVMAlloc(context: P, flags: u64, size: usize, align: u32) -> P {
    let make = || real!(clSVMAlloc(context => P, flags => u64, size => usize, align => u32) -> P);
    // SAFETY: there is no status.
    unsafe { create("clSVMAlloc", &[context], size, ptr::null_mut(), make) }
}

/// Releases `object` if it is live, whatever status that is then said to have.
fn release(call: &'static str, object: P, release: impl FnOnce()) -> i32 {
    let refused = refusal(call, &[]);
    if !driver().remove(call, object.addr()) {
        return CL_INVALID_VALUE;
    }
    release();
    refused.unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "system" fn clSVMFree(context: P, bytes: P) {
    release("clSVMFree", bytes, || real!(clSVMFree(context => P, bytes => P) -> ()));
}

#[allow(non_snake_case)]
pub extern "system" fn clMemFreeINTEL(context: P, bytes: P) -> i32 {
    release("clMemFreeINTEL", bytes, || _ = real!(clMemFreeINTEL(context => P, bytes => P) -> i32))
}

macro_rules! counted {
    ($($retain:ident $release:ident;)+) => {$(
        #[unsafe(no_mangle)]
        extern "system" fn $retain(object: P) -> i32 {
            refusal(stringify!($retain), &[object]).unwrap_or_else(|| {
                driver().find(stringify!($retain), object.addr()).unwrap().references += 1;
                real!($retain(object => P) -> i32)
            })
        }

        #[unsafe(no_mangle)]
        extern "system" fn $release(object: P) -> i32 {
            release(stringify!($release), object, || _ = real!($release(object => P) -> i32))
        }
    )+};
}

counted! {
    clRetainContext clReleaseContext;
    clRetainCommandQueue clReleaseCommandQueue;
    clRetainMemObject clReleaseMemObject;
    clRetainSampler clReleaseSampler;
    clRetainProgram clReleaseProgram;
    clRetainKernel clReleaseKernel;
    clRetainEvent clReleaseEvent;
}
