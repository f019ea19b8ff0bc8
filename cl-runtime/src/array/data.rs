//! What an array can keep its elements in.

use crate::{Buffer, ClType, Readable, Slice, SliceMut, Writable};

/// An array's storage: a [`Buffer`], a [`Slice`], a [`SliceMut`] or a [`Cow`]. It is sealed.
///
/// A function that takes any array or view takes `&ArrayBase<impl Data<Elem = T>, D>`.
#[diagnostic::on_unimplemented(
    message = "an array cannot lie in `{Self}`",
    note = "it takes a `Buffer`, or a slice of one"
)]
pub trait Data: sealed::Sealed {
    /// The type of an element.
    type Elem: ClType;

    #[doc(hidden)]
    fn elements(&self) -> &dyn Readable<Self::Elem>;
}

/// Storage that can be written: a [`Buffer`] or a [`SliceMut`]. It is sealed.
#[diagnostic::on_unimplemented(
    message = "an array in `{Self}` cannot be written",
    note = "take the view with `slice_mut` or `view_mut`; `view_mut().reversed_axes()` is a `t()` that can be written"
)]
pub trait DataMut: Data {
    #[doc(hidden)]
    fn elements_mut(&mut self) -> &mut dyn Writable<Self::Elem>;
}

pub(super) mod sealed {
    pub trait Sealed {
        const IS_WRITABLE: bool = false;
    }
}

/// The storage of a [`CowArray`](super::CowArray).
#[derive(Debug)]
pub enum Cow<'a, T: ClType> {
    /// That of the array that it is from.
    Borrowed(Slice<'a, T>),
    /// A copy.
    Owned(Buffer<T>),
}

impl<T: ClType> sealed::Sealed for Cow<'_, T> {}

impl<T: ClType> Data for Cow<'_, T> {
    type Elem = T;

    fn elements(&self) -> &dyn Readable<T> {
        match self {
            Self::Borrowed(slice) => slice,
            Self::Owned(buffer) => buffer,
        }
    }
}

impl<T> sealed::Sealed for Slice<'_, T> {}

impl<T: ClType> Data for Slice<'_, T> {
    type Elem = T;

    fn elements(&self) -> &dyn Readable<T> {
        self
    }
}

macro_rules! writable {
    ($($storage:ty),+) => {$(
        impl<T> sealed::Sealed for $storage {
            const IS_WRITABLE: bool = true;
        }

        impl<T: ClType> Data for $storage {
            type Elem = T;

            fn elements(&self) -> &dyn Readable<T> {
                self
            }
        }

        impl<T: ClType> DataMut for $storage {
            fn elements_mut(&mut self) -> &mut dyn Writable<T> {
                self
            }
        }
    )+};
}

writable!(Buffer<T>, SliceMut<'_, T>);
