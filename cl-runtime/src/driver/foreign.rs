//! Handles that other code has made, or is given.

use std::sync::Arc;

use opencl_sys::*;

use super::{Context, DeviceId, Event, Handle, Memory, Queue, at};
use crate::Result;
use crate::error::fail;

macro_rules! shared {
    ($($name:ident $c_name:literal $retain:ident($($context:ident)?) $(with $gates:expr)?;)+) => {$(
        impl $name {
            fn refuse_null(handle: Handle) -> Result<()> {
                if handle.is_null() {
                    fail!(InvalidInput, "the `{}` is null", $c_name);
                }
                Ok(())
            }

            /// A reference of our own.
            ///
            /// # Safety
            ///
            #[doc = concat!("`handle` is null or a live `", $c_name, "`", $(" of `", stringify!($context), "`",)? ".")]
            pub unsafe fn retain($($context: &Context,)? handle: Handle) -> Result<Self> {
                Self::refuse_null(handle)?;
                // SAFETY: the caller says that it is live.
                unsafe { run!($retain(handle)) }.map(|()| Self(handle $(, $gates)?))
            }

            pub fn handle(&self) -> Handle {
                self.0
            }
        }
    )+};
}

shared! {
    DeviceId "cl_device_id" clRetainDevice();
    Context "cl_context" clRetainContext() with Arc::default();
    Queue "cl_command_queue" clRetainCommandQueue(context) with context.1.clone();
    Memory "cl_mem" clRetainMemObject(context) with context.1.clone();
    Event "cl_event" clRetainEvent();
}

impl Context {
    pub fn devices(&self) -> Result<Vec<Handle>> {
        // SAFETY: it only fills the room that it is given.
        let devices = unsafe { list!(clGetContextInfo(self.0, CL_CONTEXT_DEVICES)) }?;
        Ok(devices.into_iter().map(at).collect())
    }
}

pub(crate) struct QueueFacts {
    pub context: Handle,
    pub device: Handle,
    pub in_order: bool,
    pub profiles: bool,
    pub is_on_device: bool,
}

impl QueueFacts {
    /// # Safety
    ///
    /// `queue` is null or a live `cl_command_queue`.
    pub unsafe fn of(queue: Handle) -> Result<Self> {
        Queue::refuse_null(queue)?;
        // SAFETY: the caller says that it is live.
        let properties: u64 = unsafe { info!(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES)) }?;
        // SAFETY: as above.
        let handle = |name| unsafe { info!(clGetCommandQueueInfo(queue, name)) }.map(at);
        Ok(Self {
            context: handle(CL_QUEUE_CONTEXT)?,
            device: handle(CL_QUEUE_DEVICE)?,
            in_order: properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0,
            profiles: properties & CL_QUEUE_PROFILING_ENABLE != 0,
            is_on_device: properties & CL_QUEUE_ON_DEVICE != 0,
        })
    }
}

pub(crate) struct MemoryFacts {
    pub context: Handle,
    pub is_buffer: bool,
    pub has_parent: bool,
    pub size: usize,
    pub is_pinned: bool,
    /// The address of the host memory that is its storage.
    pub storage: Option<usize>,
    /// Whether kernels may read it, and whether they may write it.
    pub kernel: [bool; 2],
    /// The same for the host.
    pub host: [bool; 2],
}

impl MemoryFacts {
    /// # Safety
    ///
    /// `object` is null or a live `cl_mem`.
    pub unsafe fn of(object: Handle) -> Result<Self> {
        Memory::refuse_null(object)?;
        // SAFETY: the caller says that it is live.
        let word = |name| -> Result<usize> { unsafe { info!(clGetMemObjectInfo(object, name)) } };
        // SAFETY: as above.
        let ty: u32 = unsafe { info!(clGetMemObjectInfo(object, CL_MEM_TYPE)) }?;
        // SAFETY: as above.
        let flags: u64 = unsafe { info!(clGetMemObjectInfo(object, CL_MEM_FLAGS)) }?;
        let lacks = |some| flags & some == 0;
        Ok(Self {
            context: at(word(CL_MEM_CONTEXT)?),
            is_buffer: ty == CL_MEM_OBJECT_BUFFER,
            has_parent: word(CL_MEM_ASSOCIATED_MEMOBJECT)? != 0,
            size: word(CL_MEM_SIZE)?,
            is_pinned: !lacks(CL_MEM_ALLOC_HOST_PTR),
            storage: (!lacks(CL_MEM_USE_HOST_PTR)).then(|| word(CL_MEM_HOST_PTR)).transpose()?,
            kernel: [CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY].map(lacks),
            host: [CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY]
                .map(|only| lacks(only | CL_MEM_HOST_NO_ACCESS)),
        })
    }
}

impl Event {
    /// Its context, and its queue unless it is a user's event.
    pub fn origin(&self) -> Result<(Handle, Option<Handle>)> {
        // SAFETY: it only fills the room that it is given.
        let get = |name| unsafe { info!(clGetEventInfo(self.0, name)) }.map(at);
        let (context, queue) = (get(CL_EVENT_CONTEXT)?, get(CL_EVENT_COMMAND_QUEUE)?);
        Ok((context, Some(queue).filter(|queue| !queue.is_null())))
    }
}
