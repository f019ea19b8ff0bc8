//! Making arrays: new ones, and those over memory that is there.

use ndarray::{Dimension, IntoDimension, Ix1, Order, ShapeBuilder};

use super::geometry::count;
use super::{Array, ArrayBase, ArrayView, ArrayViewMut, Data, Geometry, PerAxis};
use crate::error::fail;
use crate::{Buffer, BufferOptions, ClType, Memory, Queue, Refused, Result, Slice, SliceMut};

/// The geometry of `(2, 3)` or `(2, 3).f()`.
fn packed(shape: impl ShapeBuilder) -> Result<Geometry> {
    let shape = shape.into_shape_with_order();
    let lengths = PerAxis::from_dimension(shape.raw_dim())?;
    count(&lengths)?;
    // Only an array tells the order of a shape, and one of `()` takes no memory.
    let is_c = ndarray::ArrayView::from_shape(shape, &[(); usize::MAX])
        .map_or(true, |view| view.is_standard_layout());
    Geometry::packed(lengths, if is_c { Order::C } else { Order::F })
}

impl<T: ClType, D: Dimension> Array<T, D> {
    /// An array whose bytes are all 0. It is in C order, or in Fortran order for a shape such as `(2, 3).f()`.
    ///
    /// # Errors
    ///
    /// If the shape overflows, or the device has no room.
    #[track_caller]
    pub fn zeros(queue: &Queue, shape: impl ShapeBuilder<Dim = D>) -> Result<Self> {
        Self::zeros_in(queue, shape, Memory::Device)
    }

    /// As [`Array::zeros`], in another kind of [`Memory`] or with [access flags](BufferOptions).
    ///
    /// # Errors
    ///
    /// As for [`Array::zeros`], and if a device of the context lacks that kind.
    #[track_caller]
    pub fn zeros_in(
        queue: &Queue,
        shape: impl ShapeBuilder<Dim = D>,
        options: impl Into<BufferOptions>,
    ) -> Result<Self> {
        let geometry = packed(shape)?;
        Ok(Self::new(queue, Buffer::zeroed_in(queue, geometry.len(), options)?, geometry))
    }

    /// As [`Array::zeros`], with `value` in each element.
    ///
    /// # Errors
    ///
    /// As for [`Array::zeros`].
    #[track_caller]
    pub fn from_elem(queue: &Queue, shape: impl ShapeBuilder<Dim = D>, value: T) -> Result<Self> {
        // SAFETY: `fill` writes each element of `array` and reads none. If it fails, `array` is
        // dropped, so nothing can read an element that was not written.
        let mut array = unsafe { Self::uninit(queue, packed(shape)?, Memory::Device) }?;
        array.fill(value).map(|()| array)
    }

    /// `geometry` has its elements one after the other.
    ///
    /// # Safety
    ///
    /// As for [`Buffer::uninit_in`].
    pub(super) unsafe fn uninit(queue: &Queue, geometry: Geometry, memory: Memory) -> Result<Self> {
        // SAFETY: the caller promises that nothing reads an element before it has been written,
        // which is all that `uninit_in` asks.
        Ok(Self::new(queue, unsafe { Buffer::uninit_in(queue, geometry.len(), memory) }?, geometry))
    }
}

impl<S: Data, D: Dimension> ArrayBase<S, D> {
    /// An array at the start of a buffer that it then owns, or a view at the start of a slice.
    ///
    /// ```
    /// use cl_runtime::array::ArrayView;
    /// use cl_runtime::ndarray::{ShapeBuilder, array};
    /// use cl_runtime::prelude::*;
    ///
    /// let queue = Queue::best()?;
    /// let numbers = Buffer::from_slice(&queue, &[0, 1, 2, 3, 4])?;
    /// let columns = ArrayView::from_buffer(&queue, numbers.slice(1..), (2, 2).f())?;
    /// assert_eq!(columns.to_ndarray()?, array![[1, 3], [2, 4]]);
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the shape overflows or has more elements than the buffer, or the queue is of another context.
    pub fn from_buffer(
        queue: &Queue,
        buffer: S,
        shape: impl ShapeBuilder<Dim = D>,
    ) -> Result<Self, Refused<S>> {
        let checked = packed(shape)
            .and_then(|packed| Self::check(queue, &buffer, packed.shape, &packed.strides, 0));
        Self::unless_refused(queue, buffer, checked)
    }

    /// As [`ArrayBase::from_buffer`], with any strides. `offset` is the element whose indices are all 0.
    ///
    /// # Errors
    ///
    /// As for [`ArrayBase::from_buffer`], and if an element lies outside the buffer. If the array can
    /// be written, each stride must also step over all that the shorter ones reach, so that it cannot
    /// overlap itself.
    pub fn from_buffer_strided(
        queue: &Queue,
        buffer: S,
        shape: impl IntoDimension<Dim = D>,
        strides: &[isize],
        offset: usize,
    ) -> Result<Self, Refused<S>> {
        let shape = PerAxis::from_dimension(&shape.into_dimension());
        let checked = shape.and_then(|shape| Self::check(queue, &buffer, shape, strides, offset));
        Self::unless_refused(queue, buffer, checked)
    }

    fn check(
        queue: &Queue,
        buffer: &S,
        shape: PerAxis<usize>,
        strides: &[isize],
        offset: usize,
    ) -> Result<Geometry> {
        let elements = buffer.elements();
        if elements.context() != queue.context() {
            let (theirs, ours) = (&elements.context().devices()[0], queue.device());
            fail!(
                Context,
                "the buffer belongs to another context (on {theirs}) than the queue (on {ours})"
            );
        }
        if super::argument::is_strided(elements) {
            fail!(
                InvalidInput,
                "the slice is of an array that is not contiguous; take a view of that instead"
            );
        }
        let geometry = Geometry::within(elements.len(), shape, strides, offset)?;
        if S::IS_WRITABLE && geometry.may_overlap() {
            fail!(
                InvalidInput,
                "the shape {shape:?} with the strides {strides:?} may overlap itself, and so cannot be written; make it over a `slice`"
            );
        }
        Ok(geometry)
    }

    fn unless_refused(
        queue: &Queue,
        buffer: S,
        geometry: Result<Geometry>,
    ) -> Result<Self, Refused<S>> {
        match geometry {
            Ok(geometry) => Ok(Self::new(queue, buffer, geometry)),
            Err(error) => Err(Refused::new(error, buffer)),
        }
    }
}

macro_rules! views {
    ($($storage:ty => $borrow:lifetime $(, $writable:ident)?;)+) => {$(
        impl<'a, T: ClType> $storage {
            /// Its elements as an array with one axis, without a copy.
            ///
            /// # Errors
            ///
            /// If the queue is of another context.
            pub fn as_array(&self, queue: &Queue) -> Result<ArrayView<$borrow, T, Ix1>> {
                Ok(ArrayBase::from_buffer(queue, self.slice(..), self.len())?)
            }

            $(
                /// As [`as_array`](Self::as_array), for writing.
                ///
                /// # Errors
                ///
                /// If the queue is of another context.
                pub fn $writable(&mut self, queue: &Queue) -> Result<ArrayViewMut<'_, T, Ix1>> {
                    let len = self.len();
                    Ok(ArrayBase::from_buffer(queue, self.slice_mut(..), len)?)
                }
            )?
        }
    )+};
}

views! {
    Buffer<T> => '_, as_array_mut;
    SliceMut<'a, T> => '_, as_array_mut;
    Slice<'a, T> => 'a;
}
