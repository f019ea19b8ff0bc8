//! The entry points that are only refused, or else passed on.

use crate::forward::{P, refusal};

macro_rules! plain {
    ($($name:ident($($argument:ident: $type:ty),+) on [$($object:ident)?];)+) => {$(
        #[unsafe(no_mangle)]
        pub extern "system" fn $name($($argument: $type),+) -> i32 {
            refusal(stringify!($name), &[$($object)?]).unwrap_or_else(|| real!($name($($argument => $type),+) -> i32))
        }
    )+};
}

plain! {
    clRetainDevice(device: P) on [];
    clGetContextInfo(context: P, name: u32, room: usize, value: P, size: P) on [context];
    clGetCommandQueueInfo(queue: P, name: u32, room: usize, value: P, size: P) on [queue];
    clFlush(queue: P) on [queue];
    clGetMemObjectInfo(object: P, name: u32, room: usize, value: P, size: P) on [object];
    clSetMemObjectDestructorCallback(object: P, notify: P, data: P) on [object];
    clGetProgramInfo(program: P, name: u32, room: usize, value: P, size: P) on [program];
    clGetProgramBuildInfo(program: P, device: P, name: u32, room: usize, value: P, size: P) on [program];
    clGetKernelInfo(kernel: P, name: u32, room: usize, value: P, size: P) on [kernel];
    clGetKernelArgInfo(kernel: P, index: u32, name: u32, room: usize, value: P, size: P) on [kernel];
    clSetKernelArgMemPointerINTEL(kernel: P, index: u32, bytes: P) on [kernel];
    clGetEventProfilingInfo(event: P, name: u32, room: usize, value: P, size: P) on [event];
}
