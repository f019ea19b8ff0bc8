//! The two traits by which kernels and commands take memory.

use std::rc::Rc;
use std::sync::Arc;

use super::options::Memory;
use super::region::Region;
use crate::{ClType, Context};

/// Device memory that can be read: what a `&[T]` parameter of a kernel takes.
///
/// Buffers and slices implement it, and so does a reference, a `Box` or an `Arc` around one. The
/// trait is sealed. Name it to write a function that passes memory on to a kernel:
///
/// ```
/// use cl_runtime::{Readable, prelude::*};
///
/// fn first(queue: &Queue, numbers: &dyn Readable<u32>) -> cl_runtime::Result<u32> {
///     numbers.get(queue, 0)
/// }
///
/// let queue = Queue::best()?;
/// let numbers = Buffer::from_slice(&queue, &[4, 5, 6])?;
/// assert_eq!((first(&queue, &numbers)?, first(&queue, &numbers.slice(2..))?), (4, 6));
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "this parameter is `&[{T}]`, and `{Self}` is not device memory of `{T}`",
    label = "expected a `Buffer<{T}>` or a slice of one",
    note = "data on the host goes to the device through `Buffer::from_slice(&queue, &data)?`"
)]
pub trait Readable<T: ClType>: sealed::Read<T> {
    /// The number of elements.
    fn len(&self) -> usize {
        self.region().len
    }

    /// Whether there are no elements.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The kind of memory that holds the elements.
    fn memory(&self) -> Memory {
        self.region().allocation.options.memory
    }

    /// The context that the memory belongs to.
    fn context(&self) -> &Context {
        &self.region().allocation.context
    }
}

/// Device memory that can be written: what a `&mut [T]` parameter of a kernel takes.
///
/// Buffers and mutable slices implement it, and so does a `&mut` or a `Box` around one. The trait
/// is sealed.
#[diagnostic::on_unimplemented(
    message = "this parameter is `&mut [{T}]`, and `{Self}` is not writable device memory of `{T}`",
    label = "expected a `Buffer<{T}>` or a `slice_mut` of one",
    note = "a shared slice is never writable, and data on the host goes to the device through `Buffer::from_slice(&queue, &data)?`"
)]
pub trait Writable<T: ClType>: Readable<T> + sealed::Write<T> {}

/// The sealed traits have the parameter `T` too. Without it, another crate could implement
/// `Readable<TheirType>` for a `Buffer<u8>`.
pub(crate) mod sealed {
    use super::Region;

    pub trait Read<T> {
        #[doc(hidden)]
        fn region(&self) -> Region<'_>;
    }

    pub trait Write<T> {
        #[doc(hidden)]
        fn region_mut(&mut self) -> Region<'_>;
    }
}

macro_rules! forward {
    (readable: $($pointer:ty),+; writable: $($exclusive:ty),+) => {
        $(
            #[diagnostic::do_not_recommend]
            impl<T: ClType, M: Readable<T> + ?Sized> Readable<T> for $pointer {}

            impl<T, M: sealed::Read<T> + ?Sized> sealed::Read<T> for $pointer {
                fn region(&self) -> Region<'_> {
                    M::region(self)
                }
            }
        )+
        $(
            #[diagnostic::do_not_recommend]
            impl<T: ClType, M: Writable<T> + ?Sized> Writable<T> for $exclusive {}

            impl<T, M: sealed::Write<T> + ?Sized> sealed::Write<T> for $exclusive {
                fn region_mut(&mut self) -> Region<'_> {
                    M::region_mut(self)
                }
            }
        )+
    };
}

forward!(readable: &M, &mut M, Box<M>, Rc<M>, Arc<M>; writable: &mut M, Box<M>);
