//! The entry points that enqueue commands and wait for them.

use std::{ptr, slice};

use opencl_sys::{
    CL_EVENT_COMMAND_EXECUTION_STATUS, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
    CL_INVALID_WORK_GROUP_SIZE,
};

use crate::forward::{P, refusal};
use crate::{FAILURE, Fault, driver, kernels};

/// The parameters that every command has.
struct Command {
    call: &'static str,
    queue: P,
    blocks: bool,
    count: u32,
    after: *const P,
    event: *mut P,
}

impl Command {
    /// Has `real` enqueue it. Of one that is to fail, only a marker is left.
    ///
    /// # Safety
    ///
    /// The pointers are as OpenCL asks.
    unsafe fn enqueue(self, objects: &[P], real: impl FnOnce() -> i32) -> i32 {
        let Self { call, queue, blocks, count, after, event } = self;
        let events = match count {
            0 => &[],
            // SAFETY: the caller says so.
            _ => unsafe { slice::from_raw_parts(after, count as usize) },
        };
        if let Some(status) = refusal(call, &[&[queue], objects, events].concat()) {
            return status;
        }
        let fails = driver()
            .strikes(call, &[Fault::HiddenInStatus, Fault::HiddenInWait, Fault::OnlyInEvent]);
        // The real driver has to get maps and unmaps in pairs.
        let status = match fails && !call.to_lowercase().contains("map") {
            true => {
                real!(clEnqueueBarrierWithWaitList(queue => P, count => u32, after => *const P, event => *mut P) -> i32)
            }
            false => real(),
        };
        let mut driver = driver();
        // A gate holds up a barrier. A launch itself waits for a user event only to take its turn on PoCL.
        let may_wait_for_a_gate = status == 0 && call != "clEnqueueNDRangeKernel";
        events
            .iter()
            .filter(|_| may_wait_for_a_gate)
            .for_each(|event| driver.wait_for(event.addr()));
        // SAFETY: the caller says so, and a command that was accepted has written its event.
        match (status, unsafe { event.as_ref() }) {
            (0, Some(event)) => {
                driver.add(event.addr(), call, Some(queue.addr()), 0);
                driver.failed_events.extend(fails.then_some(event.addr()));
            }
            _ => {
                driver.commands_without_events += usize::from(status == 0);
                driver.is_broken |= fails && driver.lasting != Some(Fault::OnlyInEvent);
            }
        }
        if blocks && driver.is_broken && event.is_null() { FAILURE } else { status }
    }
}

macro_rules! commands {
    ($($name:ident($($argument:ident: $type:ty),*) on [$($object:ident)*] $(waits if $blocks:ident)?;)+) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "system" fn $name(queue: P, $($argument: $type,)* count: u32, after: *const P, event: *mut P) -> i32 {
            let command = Command { call: stringify!($name), queue, blocks: false $(|| $blocks != 0)?, count, after, event };
            let real = || real!($name(queue => P, $($argument => $type,)* count => u32, after => *const P, event => *mut P) -> i32);
            // SAFETY: they are the caller's.
            unsafe { command.enqueue(&[$($object),*], real) }
        }
    )+};
}

commands! {
    clEnqueueMarkerWithWaitList() on [];
    clEnqueueBarrierWithWaitList() on [];
    clEnqueueReadBuffer(from: P, blocks: u32, offset: usize, size: usize, to: P) on [from] waits if blocks;
    clEnqueueWriteBuffer(to: P, blocks: u32, offset: usize, size: usize, from: P) on [to] waits if blocks;
    clEnqueueFillBuffer(to: P, pattern: P, period: usize, offset: usize, size: usize) on [to];
    clEnqueueCopyBuffer(from: P, to: P, source: usize, target: usize, size: usize) on [from to];
    clEnqueueCopyBufferRect(from: P, to: P, source: P, target: P, size: P, a: usize, b: usize, c: usize, d: usize) on [from to];
    clEnqueueUnmapMemObject(buffer: P, bytes: P) on [buffer];
    clEnqueueReadImage(from: P, blocks: u32, origin: P, size: P, row: usize, plane: usize, to: P) on [from] waits if blocks;
    clEnqueueWriteImage(to: P, blocks: u32, origin: P, size: P, row: usize, plane: usize, from: P) on [to] waits if blocks;
    clEnqueueFillImage(to: P, color: P, origin: P, size: P) on [to];
    clEnqueueCopyImage(from: P, to: P, source: P, target: P, size: P) on [from to];
    clEnqueueMemFillINTEL(to: P, pattern: P, period: usize, size: usize) on [];
    clEnqueueMemcpyINTEL(blocks: u32, to: P, from: P, size: usize) on [] waits if blocks;
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clEnqueueNDRangeKernel(
    queue: P,
    kernel: P,
    dims: u32,
    offset: P,
    global: P,
    local: *const usize,
    count: u32,
    after: *const P,
    event: *mut P,
) -> i32 {
    let command =
        Command { call: "clEnqueueNDRangeKernel", queue, blocks: false, count, after, event };
    let real = || {
        // SAFETY: the kernel has been found live, and OpenCL asks the rest of `local`.
        if unsafe { kernels::is_too_large(kernel, dims, local) } {
            return CL_INVALID_WORK_GROUP_SIZE;
        }
        real!(clEnqueueNDRangeKernel(
            queue => P, kernel => P, dims => u32, offset => P, global => P, local => *const usize,
            count => u32, after => *const P, event => *mut P
        ) -> i32)
    };
    // SAFETY: they are the caller's.
    unsafe { command.enqueue(&[kernel], real) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clEnqueueMapBuffer(
    queue: P,
    buffer: P,
    blocks: u32,
    flags: u64,
    offset: usize,
    size: usize,
    count: u32,
    after: *const P,
    event: *mut P,
    status: &mut i32,
) -> P {
    let (command, mut bytes) = (
        Command { call: "clEnqueueMapBuffer", queue, blocks: blocks != 0, count, after, event },
        ptr::null_mut(),
    );
    let real = || {
        let mut status = 0;
        bytes = real!(clEnqueueMapBuffer(
            queue => P, buffer => P, blocks => u32, flags => u64, offset => usize, size => usize,
            count => u32, after => *const P, event => *mut P, &mut status => &mut i32
        ) -> P);
        status
    };
    // SAFETY: they are the caller's.
    *status = unsafe { command.enqueue(&[buffer], real) };
    bytes
}

#[unsafe(no_mangle)]
extern "system" fn clFinish(queue: P) -> i32 {
    let status =
        refusal("clFinish", &[queue]).unwrap_or_else(|| real!(clFinish(queue => P) -> i32));
    if driver().is_broken { FAILURE } else { status }
}

#[unsafe(no_mangle)]
extern "system" fn clSetUserEventStatus(event: P, status: i32) -> i32 {
    refusal("clSetUserEventStatus", &[event]).unwrap_or_else(|| {
        driver().unset_events.remove(&event.addr());
        real!(clSetUserEventStatus(event => P, status => i32) -> i32)
    })
}

/// Whether the event's failure is told where `fault` does not hide it.
fn tells(event: P, fault: Fault) -> bool {
    let driver = driver();
    let is_told = driver.lasting == Some(fault) || driver.lasting == Some(Fault::OnlyInEvent);
    driver.is_broken || is_told && driver.failed_events.contains(&event.addr())
}

#[unsafe(no_mangle)]
extern "system" fn clWaitForEvents(count: u32, event: &P) -> i32 {
    assert_eq!(count, 1);
    refusal("clWaitForEvents", &[*event]).unwrap_or_else(|| {
        let status = real!(clWaitForEvents(1 => u32, event => &P) -> i32);
        if tells(*event, Fault::HiddenInStatus) {
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
        } else {
            status
        }
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clGetEventInfo(
    event: P,
    name: u32,
    room: usize,
    value: *mut i32,
    size: P,
) -> i32 {
    refusal("clGetEventInfo", &[event]).unwrap_or_else(|| {
        let status = real!(clGetEventInfo(event => P, name => u32, room => usize, value => *mut i32, size => P) -> i32);
        if name == CL_EVENT_COMMAND_EXECUTION_STATUS && tells(event, Fault::HiddenInWait) {
            // SAFETY: that query gives an `i32`.
            unsafe { value.as_mut() }.filter(|value| **value == 0).into_iter().for_each(|value| *value = FAILURE);
        }
        status
    })
}
