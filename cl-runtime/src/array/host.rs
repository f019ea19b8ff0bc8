//! Between arrays and the host: copies to and from `ndarray`, single elements, and maps.

use std::ops::{Deref, DerefMut};
use std::{fmt, slice};

use ndarray::{ArrayRef, Dimension, IntoDimension, ShapeBuilder, ShapeError, StrideShape};

use super::{Array, ArrayBase, Data, DataMut, Geometry, PerAxis};
use crate::error::fail;
use crate::{Buffer, BufferOptions, ClType, Error, ErrorKind, Map, MapMut, Memory, Queue, Result};

/// An array's elements as an `ndarray` with the same strides, from [`ArrayBase::map`]. Dropping it unmaps them.
pub struct ArrayMap<'a, T, D> {
    /// It points into `map`, and is lent out for no longer than the guard is borrowed.
    view: ndarray::ArrayView<'a, T, D>,
    map: Map<'a, T>,
}

/// As [`ArrayMap`], for writing, from [`ArrayBase::map_mut`].
pub struct ArrayMapMut<'a, T, D> {
    /// As in [`ArrayMap`]. Nothing else reaches the elements of `map`.
    view: ndarray::ArrayViewMut<'a, T, D>,
    map: MapMut<'a, T>,
}

impl<T: ClType, D: Dimension> Array<T, D> {
    /// A copy of an `ndarray` or a view of one. It has the same strides if that has no gaps, and else C order.
    ///
    /// # Errors
    ///
    /// If the device has no room, or it has more than [`MAX_RANK`](super::MAX_RANK) axes.
    #[track_caller]
    pub fn from_ndarray(queue: &Queue, host: &ArrayRef<T, D>) -> Result<Self> {
        Self::from_ndarray_in(queue, host, Memory::Device)
    }

    /// As [`Array::from_ndarray`], in another kind of [`Memory`] or with [access flags](BufferOptions).
    ///
    /// # Errors
    ///
    /// As for [`Array::from_ndarray`], and if a device of the context lacks that kind.
    #[track_caller]
    pub fn from_ndarray_in(
        queue: &Queue,
        host: &ArrayRef<T, D>,
        options: impl Into<BufferOptions>,
    ) -> Result<Self> {
        let shape = PerAxis::new(host.shape())?;
        let Some(elements) = host.as_slice_memory_order().filter(|elements| !elements.is_empty())
        else {
            let mut packed = Vec::new();
            // A broadcast view can have any number of elements.
            if host.len() > queue.device().limits().max_allocation / size_of::<T>()
                || packed.try_reserve_exact(host.len()).is_err()
            {
                fail!(OutOfMemory, "there is no room for an array of the shape {shape:?}");
            }
            packed.extend(host.iter().copied());
            let buffer = Buffer::from_slice_in(queue, &packed, options)?;
            return Ok(Self::new(queue, buffer, Geometry::packed(shape, ndarray::Order::C)?));
        };
        let offset = (host.as_ptr().addr() - elements.as_ptr().addr()) / size_of::<T>();
        let geometry = Geometry::within(elements.len(), shape, host.strides(), offset)?;
        Ok(Self::new(queue, Buffer::from_slice_in(queue, elements, options)?, geometry))
    }
}

impl<S: Data, D: Dimension> ArrayBase<S, D> {
    /// A copy on the host, whose axes lie in memory in the same order.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::to_vec`]. One with gaps is first copied as by [`ArrayBase::to_owned`].
    #[track_caller]
    pub fn to_ndarray(&self) -> Result<ndarray::Array<S::Elem, D>> {
        if !self.geometry.is_dense() {
            // The copy has no access flags, so a read of nothing asks those of the original.
            self.data.elements().slice(..0).to_vec(&self.queue)?;
            return self.to_owned()?.to_ndarray();
        }
        let elements = self.data.elements().slice(self.geometry.span()).to_vec(&self.queue)?;
        ndarray::Array::from_shape_vec(self.stride_shape(), elements).map_err(refusal)
    }

    /// Copies one element to the host. An index is as in `ndarray`: `[i, j]`, `(i, j)` or a slice.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::to_vec`], and if the index is out of range.
    #[track_caller]
    pub fn get(&self, index: impl IntoDimension) -> Result<S::Elem> {
        self.data.elements().get(&self.queue, self.position(index)?)
    }

    /// Lends the elements to the host as an `ndarray`, until the guard is dropped. It copies no more than [`Buffer::map`].
    ///
    /// ```
    /// use cl_runtime::array::Array;
    /// use cl_runtime::ndarray::s;
    ///
    /// let mut a = Array::zeros(&cl_runtime::Queue::best()?, (2, 3))?;
    /// a.slice_mut(s![.., ..;-1]).map_mut()?[[0, 0]] = 7;
    /// assert_eq!((a.map()?[[0, 2]], a.t().map()?.strides()), (7, &[1, 3][..]));
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Buffer::map`].
    #[track_caller]
    pub fn map(&self) -> Result<ArrayMap<'_, S::Elem, D>> {
        let map = self.data.elements().slice(self.geometry.span()).map(&self.queue)?;
        // SAFETY: the pointer and the length are those of the slice that `map` derefs to, which
        // stays in place when `map` moves. The `ArrayMap` owns `map`, and lends out the view only
        // while it is borrowed itself, so the elements are mapped during each use of the view.
        let elements = unsafe { slice::from_raw_parts(map.as_ptr(), map.len()) };
        let view = ndarray::ArrayView::from_shape(self.stride_shape(), elements);
        Ok(ArrayMap { view: view.map_err(refusal)?, map })
    }

    fn position(&self, index: impl IntoDimension) -> Result<usize> {
        self.geometry.position(&PerAxis::from_dimension(&index.into_dimension())?)
    }

    /// Its shape and strides over its span.
    fn stride_shape(&self) -> StrideShape<D> {
        match self.is_empty() {
            true => self.raw_dim().into(),
            false => self.raw_dim().strides(self.strides().to_dimension(isize::cast_unsigned)),
        }
    }
}

impl<S: DataMut, D: Dimension> ArrayBase<S, D> {
    /// Sets one element. It does not wait.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::fill`], and if the index is out of range.
    #[track_caller]
    pub fn set(&mut self, index: impl IntoDimension, value: S::Elem) -> Result<()> {
        let position = self.position(index)?;
        self.data.elements_mut().slice_mut(position..=position).fill(&self.queue, value)
    }

    /// As [`ArrayBase::map`], for writing.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::map_mut`].
    #[track_caller]
    pub fn map_mut(&mut self) -> Result<ArrayMapMut<'_, S::Elem, D>> {
        let shape = self.stride_shape();
        let mut map =
            self.data.elements_mut().slice_mut(self.geometry.span()).into_map_mut(&self.queue)?;
        // SAFETY: the pointer and the length are those of the slice that `map` derefs to, which
        // stays in place when `map` moves. The `ArrayMapMut` owns `map` and never derefs it again,
        // so the view is the only way to the elements, and is lent out only while they are mapped.
        let elements = unsafe { slice::from_raw_parts_mut(map.as_mut_ptr(), map.len()) };
        let view = ndarray::ArrayViewMut::from_shape(shape, elements);
        Ok(ArrayMapMut { view: view.map_err(refusal)?, map })
    }
}

fn refusal(error: ShapeError) -> Error {
    Error::new(ErrorKind::InvalidInput, format!("`ndarray` does not take the array: {error}"))
}

macro_rules! guards {
    ($($guard:ident),+) => {$(
        impl<T, D> $guard<'_, T, D> {
            /// Unmaps, as dropping does, and reports how that went.
            ///
            /// # Errors
            ///
            /// If the driver refuses, or a command has failed.
            pub fn unmap(self) -> Result<()> {
                self.map.unmap()
            }
        }

        impl<T, D> Deref for $guard<'_, T, D> {
            type Target = ArrayRef<T, D>;

            fn deref(&self) -> &ArrayRef<T, D> {
                &self.view
            }
        }

        impl<T: fmt::Debug, D: Dimension> fmt::Debug for $guard<'_, T, D> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.view.fmt(f)
            }
        }
    )+};
}

guards!(ArrayMap, ArrayMapMut);

impl<T, D: Dimension> DerefMut for ArrayMapMut<'_, T, D> {
    fn deref_mut(&mut self) -> &mut ArrayRef<T, D> {
        &mut self.view
    }
}
