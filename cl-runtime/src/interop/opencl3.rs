//! Adopts opencl3's objects by their types, where a raw handle could be of any kind.
//!
//! Each condition of adopting a handle remains. Even that it is live, since safe code can wrap any
//! pointer in those types.

use opencl3::memory::ClMem;

use crate::{Buffer, ClType, Context, Device, Event, Queue, Result};

macro_rules! adopt {
    ($($ours:ident from $theirs:ty, by $handle:ident;)+) => {$(
        impl $ours {
            /// Adopts opencl3's object of this kind, which its owner keeps too.
            ///
            /// # Safety
            ///
            /// As for [`from_handle`](Self::from_handle).
            ///
            /// # Errors
            ///
            /// As for [`from_handle`](Self::from_handle).
            pub unsafe fn from_opencl3(theirs: &$theirs) -> Result<Self> {
                // SAFETY: the caller's promise is the same.
                unsafe { Self::from_handle(theirs.$handle()) }
            }
        }
    )+};
}

adopt! {
    Device from opencl3::device::Device, by id;
    Context from opencl3::context::Context, by get;
    Queue from opencl3::command_queue::CommandQueue, by get;
    Event from opencl3::event::Event, by get;
}

impl<T: ClType> Buffer<T> {
    /// Adopts opencl3's buffer, with its type of element. For another type, use
    /// [`from_handle`](Self::from_handle).
    ///
    /// # Safety
    ///
    /// As for [`from_handle`](Self::from_handle).
    ///
    /// # Errors
    ///
    /// As for [`from_handle`](Self::from_handle).
    #[track_caller]
    pub unsafe fn from_opencl3(queue: &Queue, theirs: &opencl3::memory::Buffer<T>) -> Result<Self> {
        // SAFETY: the caller's promise is the same.
        unsafe { Self::from_handle(queue, theirs.get()) }
    }
}
