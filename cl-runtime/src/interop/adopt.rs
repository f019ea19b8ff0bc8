//! Our objects from handles, and handles from our objects.

use std::ffi::c_void;
use std::iter;

use crate::driver::{self, DeviceId, QueueFacts};
use crate::error::fail;
use crate::memory::sealed::Read;
use crate::ordering::Access;
use crate::profile::{CommandKind, Label, Recorder};
use crate::{Buffer, ClType, Context, Device, Event, Queue, Result};

impl Device {
    /// The device of a `cl_device_id`. A sub-device is retained for good.
    ///
    /// # Safety
    ///
    /// `handle` is null or a live `cl_device_id`, from the library that [`Context::from_handle`]
    /// names.
    ///
    /// # Errors
    ///
    /// If it is null, or the device is not usable.
    pub unsafe fn from_handle(handle: *mut c_void) -> Result<Self> {
        // SAFETY: the caller promises that `handle` is null or a live `cl_device_id`.
        Self::with_id(unsafe { DeviceId::retain(handle) }?)
    }

    /// Its `cl_device_id`.
    pub fn handle(&self) -> *mut c_void {
        self.id().handle()
    }
}

impl Context {
    /// Adopts a `cl_context`. While a `Context` of that handle lives, this gives a clone of it.
    ///
    /// # Safety
    ///
    /// - `handle` is null or a live `cl_context`.
    /// - It is from the OpenCL library that this crate opens. That is the system's loader, unless
    ///   `OPENCL_DYLIB_PATH` names another or the program runs under `oclgrind`.
    /// - While a command of other code waits for a user event, OpenCL allows no release. So either
    ///   this crate is not used on the context meanwhile, drops included, or the event is
    ///   [adopted](Event::from_handle) first and a `Context` of it lives until it is set.
    ///
    /// # Errors
    ///
    /// If it is null, or one of its devices is not usable.
    pub unsafe fn from_handle(handle: *mut c_void) -> Result<Self> {
        Self::around(handle, || {
            // SAFETY: the caller promises that `handle` is null or a live `cl_context`.
            let raw = unsafe { driver::Context::retain(handle) }?;
            // SAFETY: each `id` is a live device, because the context in `raw` keeps its devices
            // alive.
            let devices = raw.devices()?.into_iter().map(|id| unsafe { Device::from_handle(id) });
            Ok((raw, devices.collect::<Result<_>>()?))
        })
    }

    /// Its `cl_context`, which is valid while it lives. Retain that to keep it longer.
    pub fn handle(&self) -> *mut c_void {
        self.raw().handle()
    }
}

impl Queue {
    /// Adopts a `cl_command_queue`, in or out of order, and with it its context.
    ///
    /// Keep the result, since it holds the built kernels. As with any queue, dropping the last
    /// clone waits for its work.
    ///
    /// # Safety
    ///
    /// `handle` is null or a live `cl_command_queue`. Its context is as for
    /// [`Context::from_handle`].
    ///
    /// # Errors
    ///
    /// As for [`Context::from_handle`], and if the queue is one that only kernels enqueue to.
    pub unsafe fn from_handle(handle: *mut c_void) -> Result<Self> {
        // SAFETY: the caller promises that `handle` is null or a live `cl_command_queue`.
        let facts = unsafe { QueueFacts::of(handle) }?;
        if facts.is_on_device {
            fail!(Unsupported, "the queue is on the device, so the host cannot enqueue to it");
        }
        // SAFETY: the live queue keeps its context alive, and the context keeps its devices alive.
        // The caller's promises about the context are those of `Context::from_handle`.
        let (context, device) =
            unsafe { (Context::from_handle(facts.context)?, Device::from_handle(facts.device)?) };
        // SAFETY: `handle` is live, and the driver has named `context` as its context.
        let raw = unsafe { driver::Queue::retain(context.raw(), handle) }?;
        let recorder = (Recorder::is_needed(facts.profiles)? && facts.profiles)
            .then(|| Recorder::new(&device, None, true));
        Self::around(raw, context, device, facts.in_order, recorder)
    }

    /// Its `cl_command_queue`, which is valid while it lives. Retain that to keep it longer.
    ///
    /// Commands on our buffers go there inside [`Queue::lend`].
    pub fn handle(&self) -> *mut c_void {
        self.timeline().handle()
    }
}

impl<T: ClType> Buffer<T> {
    /// Adopts a `cl_mem`, with its access flags. Commands on it run after all that `queue` has been
    /// given so far.
    ///
    /// # Safety
    ///
    /// - `handle` is null or a live `cl_mem` that is not mapped, and no other `Buffer` has it.
    /// - Its context is as for [`Context::from_handle`].
    /// - Each command that may still use it is on `queue`, or has been given to
    ///   [`Queue::wait_for`].
    /// - While the `Buffer` lives, other code uses the object only inside [`Queue::lend`]. Or else
    ///   all commands on it, of both sides, go to one in-order queue, and none while it is mapped.
    /// - No element is read before it has been written. If it is `CL_MEM_WRITE_ONLY`, no kernel
    ///   reads it.
    /// - If it is `CL_MEM_USE_HOST_PTR`, that memory stays valid until the driver has destroyed it.
    ///
    /// # Errors
    ///
    /// If it is null, an image, a sub-buffer, of another context, not a whole number of elements,
    /// or over host memory that is not at a multiple of [`slice_alignment`](crate::DeviceLimits).
    #[track_caller]
    pub unsafe fn from_handle(queue: &Queue, handle: *mut c_void) -> Result<Self> {
        // SAFETY: `around` asks for the promises of this function, which the caller has made.
        let buffer = unsafe { Self::around(queue, handle) }?;
        let touch = buffer.region().allocation.history.touch(Access::Write);
        let label = Label::new(CommandKind::Marker, 0);
        queue.timeline().submit(label, iter::once(touch), |command| command.marker())?;
        Ok(buffer)
    }
}

impl Event {
    /// Adopts a `cl_event`, of a command or of a user, to wait for it or await it. This flushes its
    /// queue.
    ///
    /// Until a user's event is set, its `Context` counts it as a closed [`Gate`](crate::Gate). If a
    /// command's event waits for a user's event, adopt that one too, since nothing else tells of
    /// it.
    ///
    /// # Safety
    ///
    /// `handle` is null or a live `cl_event`. So is its queue, if it has one. Its context is as for
    /// [`Context::from_handle`].
    ///
    /// # Errors
    ///
    /// As for [`Context::from_handle`].
    pub unsafe fn from_handle(handle: *mut c_void) -> Result<Self> {
        // SAFETY: the caller promises that `handle` is null or a live `cl_event`.
        let raw = unsafe { driver::Event::retain(handle) }?;
        let (context, queue) = raw.origin()?;
        // SAFETY: the event in `raw` keeps its context alive. The caller's promises about the
        // context are those of `Context::from_handle`.
        let context = unsafe { Context::from_handle(context) }?;
        let Some(queue) = queue else {
            // Other code may have put commands behind it already.
            return Self::of_user(context, raw).inspect(|event| _ = event.expose());
        };
        // SAFETY: the caller promises that the event's queue is live.
        unsafe { driver::Queue::flush_handle(queue) }?;
        Ok(Self::foreign(context, raw))
    }

    /// Its `cl_event`, for other code's wait lists. It is valid while this lives, and its queue has
    /// been flushed.
    pub fn handle(&self) -> *mut c_void {
        self.expose().handle()
    }
}
