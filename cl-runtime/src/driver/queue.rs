//! Queues, events, and what every command has in common.

use std::ptr;

use opencl_sys::*;

use super::{Context, DeviceId, Handle, at, check, insist};
use crate::{Error, Result};

handle!(Queue, clReleaseCommandQueue);

impl Queue {
    pub fn new(
        context: &Context,
        device: DeviceId,
        in_order: bool,
        profiles: bool,
    ) -> Result<Self> {
        let properties = if in_order { 0 } else { CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE }
            | if profiles { CL_QUEUE_PROFILING_ENABLE } else { 0 };
        // SAFETY: it takes only handles and flags.
        unsafe { create!(clCreateCommandQueue(context.0, device.0, properties)) }
            .map(|handle| Self(handle, context.1.clone()))
    }

    /// As [`Event::of_user`], in the context of this queue.
    pub fn user_event(&self) -> Result<Event> {
        // SAFETY: it only fills the room that it is given.
        let context = unsafe { info!(clGetCommandQueueInfo(self.0, CL_QUEUE_CONTEXT)) }?;
        // SAFETY: a queue keeps its context.
        unsafe { create!(clCreateUserEvent(at(context))) }.map(Event)
    }

    #[cold]
    fn has_made_room(&self, error: &Error) -> bool {
        error.code() == Some(CL_MEM_OBJECT_ALLOCATION_FAILURE) && self.1.release_spares()
    }

    pub fn flush(&self) -> Result<()> {
        // SAFETY: it holds a reference.
        unsafe { Self::flush_handle(self.0) }
    }

    /// # Safety
    ///
    /// `handle` is a live `cl_command_queue`.
    pub unsafe fn flush_handle(handle: Handle) -> Result<()> {
        // SAFETY: the caller says that it is live.
        insist(|| unsafe { run!(clFlush(handle)) })
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: it takes only the handle.
        unsafe { run!(clFinish(self.0)) }
    }
}

/// The owner of one reference to an event. A slice of them is a wait list.
#[repr(transparent)]
pub(crate) struct Event(pub(super) Handle);

// SAFETY: OpenCL's calls on events are thread-safe.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this gives up its one reference, which no gate forbids for an event.
        let _ = unsafe { call!(clReleaseEvent(self.0)) };
    }
}

impl Event {
    pub fn try_clone(&self) -> Result<Self> {
        // SAFETY: it takes only the handle.
        insist(|| unsafe { run!(clRetainEvent(self.0)) }).map(|()| Self(self.0))
    }

    /// Waits until the command has ended, and tells whether all went well.
    ///
    /// CPU drivers tell of a failure only through the wait, and NVIDIA's only through the status.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: it is a list of one.
        let wait = || unsafe { run!(clWaitForEvents(1, &self.0)) };
        // The caller frees the command's memory next, and a wait that was refused has not waited.
        wait().inspect_err(|_| drop(insist(wait)))?;
        check("the command", self.status()?.min(CL_COMPLETE))
    }

    /// Whether the command has ended, well or badly.
    pub fn has_ended(&self) -> Result<bool> {
        Ok(self.status()? <= CL_COMPLETE)
    }

    pub fn is_running(&self) -> Result<bool> {
        Ok(self.status()? == CL_RUNNING)
    }

    /// Whether the command is submitted or running. On most drivers it then waits for no other any more.
    pub fn is_on_device(&self) -> Result<bool> {
        Ok(matches!(self.status()?, CL_SUBMITTED | CL_RUNNING))
    }

    fn status(&self) -> Result<i32> {
        // SAFETY: it only fills the room that it is given.
        insist(|| unsafe { info!(clGetEventInfo(self.0, CL_EVENT_COMMAND_EXECUTION_STATUS)) })
    }

    /// When the command was enqueued, submitted, started and ended, in the device's nanoseconds.
    ///
    /// A command that failed has no times, and some drivers give a marker none.
    pub fn times(&self) -> Option<[u64; 4]> {
        // SAFETY: it only fills the room that it is given.
        let get = |name| unsafe { info!(clGetEventProfilingInfo(self.0, name)) };
        let time = |name| get(name).ok().filter(|&time: &u64| time > 0);
        let (start, end) = (time(CL_PROFILING_COMMAND_START)?, time(CL_PROFILING_COMMAND_END)?);
        let submitted = time(CL_PROFILING_COMMAND_SUBMIT).map_or(start, |time| time.min(start));
        let queued =
            time(CL_PROFILING_COMMAND_QUEUED).map_or(submitted, |time| time.min(submitted));
        Some([queued, submitted, start, end.max(start)])
    }

    pub fn is(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    /// An event that ends when [`Event::end`] is called.
    pub fn of_user(context: &Context) -> Result<Self> {
        // SAFETY: it takes only the handle.
        unsafe { create!(clCreateUserEvent(context.0)) }.map(Self)
    }

    /// Ends a user's event. A negative `status` is a failure.
    pub fn end(&self, status: i32) -> Result<()> {
        // SAFETY: the driver refuses an event that is of a command, or has been set.
        insist(|| unsafe { run!(clSetUserEventStatus(self.0, status)) })
    }
}

/// The right to enqueue one command: where, after what, and whether it leaves an event.
pub(crate) struct Command<'a> {
    queue: &'a Queue,
    after: &'a [Event],
    event: Option<&'a mut Option<Event>>,
    /// Whether a transfer returns only once it is done with the host's memory.
    pub(super) blocks: bool,
}

impl<'a> Command<'a> {
    #[inline]
    pub fn new(queue: &'a Queue, after: &'a [Event], event: Option<&'a mut Option<Event>>) -> Self {
        Self { queue, after, event, blocks: false }
    }

    #[inline]
    pub fn blocking(self) -> Self {
        Self { blocks: true, ..self }
    }

    /// Gives `enqueue` the queue, and the three parameters that every `clEnqueue…` ends with.
    #[inline]
    pub(super) fn enqueue<T>(
        self,
        enqueue: impl Fn(cl_command_queue, u32, *const cl_event, *mut cl_event) -> Result<T>,
    ) -> Result<T> {
        let after = if self.after.is_empty() { ptr::null() } else { self.after.as_ptr().cast() };
        let mut event = ptr::null_mut();
        let wanted = if self.event.is_some() { &raw mut event } else { ptr::null_mut() };
        let attempt = || enqueue(self.queue.0, self.after.len() as u32, after, wanted);
        // NVIDIA's driver allocates at a buffer's first command, so this is where memory can run out.
        let value = match attempt() {
            Err(error) if self.queue.has_made_room(&error) => attempt(),
            outcome => outcome,
        }?;
        if let Some(slot) = self.event {
            *slot = Some(Event(event));
        }
        Ok(value)
    }

    /// Does nothing, once the listed events have ended, or all earlier commands if none is listed.
    pub fn marker(self) -> Result<()> {
        // SAFETY: it takes nothing else.
        unsafe { enqueue!(self, clEnqueueMarkerWithWaitList()) }
    }

    /// Holds back later commands until the listed events end, or all earlier commands if none is listed.
    pub fn barrier(self) -> Result<()> {
        // SAFETY: it takes nothing else.
        unsafe { enqueue!(self, clEnqueueBarrierWithWaitList()) }
    }
}
