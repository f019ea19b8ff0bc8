//! Views. None copies an element, or allocates on the device.

use std::marker::PhantomData;

use ndarray::{Axis, Dimension, IntoDimension, IxDyn, RemoveAxis, SliceArg, SliceInfoElem};

use super::{ArrayBase, ArrayView, ArrayViewMut, Data, DataMut, Geometry, PerAxis};
use crate::{Error, ErrorKind, Refused, Result};

impl<S: Data, D: Dimension> ArrayBase<S, D> {
    /// `geometry` has the rank of `E`. It reaches no new element, and none twice if `S` can be written.
    pub(super) fn with<E>(self, geometry: Geometry) -> ArrayBase<S, E> {
        ArrayBase { data: self.data, geometry, queue: self.queue, dimension: PhantomData }
    }

    /// A view of all of it.
    pub fn view(&self) -> ArrayView<'_, S::Elem, D> {
        ArrayBase::new(&self.queue, self.data.elements().slice(..), self.geometry)
    }

    /// The view that [`s![]`](ndarray::s) describes: ranges with any step, indices and `NewAxis`.
    ///
    /// # Panics
    ///
    /// As in `ndarray`: if an entry is out of range or a step is 0, or if a dynamic rank is another.
    #[track_caller]
    pub fn slice<I: SliceArg<D>>(&self, entries: I) -> ArrayView<'_, S::Elem, I::OutDim> {
        self.view().slice_move(entries)
    }

    /// As [`ArrayBase::slice`], keeping its storage.
    ///
    /// # Panics
    ///
    /// As for [`ArrayBase::slice`].
    #[track_caller]
    pub fn slice_move<I: SliceArg<D>>(self, entries: I) -> ArrayBase<S, I::OutDim> {
        let geometry = self.geometry.sliced(entries.as_ref());
        self.with(geometry)
    }

    /// The view at one index of `axis`, without that axis.
    ///
    /// # Panics
    ///
    /// If either is out of range.
    #[track_caller]
    pub fn index_axis(&self, axis: Axis, index: usize) -> ArrayView<'_, S::Elem, D::Smaller>
    where
        D: RemoveAxis,
    {
        self.view().index_axis_move(axis, index)
    }

    /// As [`ArrayBase::index_axis`], keeping its storage.
    ///
    /// # Panics
    ///
    /// As for [`ArrayBase::index_axis`].
    #[track_caller]
    pub fn index_axis_move(self, axis: Axis, index: usize) -> ArrayBase<S, D::Smaller>
    where
        D: RemoveAxis,
    {
        let geometry =
            self.along(axis, SliceInfoElem::Index(index.try_into().unwrap_or(isize::MAX)));
        self.with(geometry)
    }

    /// Reverses the order of the elements along `axis`.
    ///
    /// # Panics
    ///
    /// If it has no such axis.
    #[track_caller]
    pub fn invert_axis(&mut self, axis: Axis) {
        self.geometry = self.along(axis, SliceInfoElem::Slice { start: 0, end: None, step: -1 });
    }

    #[track_caller]
    fn along(&self, Axis(axis): Axis, entry: SliceInfoElem) -> Geometry {
        assert!(axis < self.ndim(), "the shape {:?} has no axis {axis}", self.shape());
        let mut entries = vec![SliceInfoElem::from(..); self.ndim()];
        entries[axis] = entry;
        self.geometry.sliced(&entries)
    }

    /// It with a new axis of length 1 at `axis`.
    ///
    /// # Panics
    ///
    /// If that is past its last, or it has [`MAX_RANK`](super::MAX_RANK) axes.
    #[track_caller]
    pub fn insert_axis(self, Axis(axis): Axis) -> ArrayBase<S, D::Larger> {
        let old @ Geometry { shape, .. } = self.geometry;
        assert!(axis <= shape.len(), "the shape {shape:?} has no place for an axis {axis}");
        self.with(old.with_axes(old.axes().take(axis).chain([(1, 0)]).chain(old.axes().skip(axis))))
    }

    /// The transposed view, whose axes are in reverse order.
    pub fn t(&self) -> ArrayView<'_, S::Elem, D> {
        self.view().reversed_axes()
    }

    /// As [`ArrayBase::t`], keeping its storage.
    #[must_use]
    pub fn reversed_axes(self) -> Self {
        Self { geometry: self.geometry.reversed(), ..self }
    }

    /// It with the old axis `axes[i]` as axis `i`.
    ///
    /// # Panics
    ///
    /// Unless each axis is there once.
    #[must_use]
    #[track_caller]
    pub fn permuted_axes(self, axes: impl IntoDimension<Dim = D>) -> Self {
        let (axes, rank) = (axes.into_dimension().as_array_view().to_vec(), self.ndim());
        let is_permutation = axes.len() == rank && (0..rank).all(|axis| axes.contains(&axis));
        assert!(is_permutation, "{axes:?} is not a permutation of {rank} axes");
        Self { geometry: self.geometry.permuted(axes), ..self }
    }

    /// Exchanges two axes.
    ///
    /// # Panics
    ///
    /// If it has no such axis.
    #[track_caller]
    pub fn swap_axes(&mut self, a: usize, b: usize) {
        self.geometry.shape.as_mut_slice().swap(a, b);
        self.geometry.strides.as_mut_slice().swap(a, b);
    }

    /// A view that repeats it along new leading axes, and along those of length 1.
    ///
    /// # Errors
    ///
    /// If another of its axes differs from the one that it meets, counted from the last, or `shape` overflows.
    pub fn broadcast<E: IntoDimension>(&self, shape: E) -> Result<ArrayView<'_, S::Elem, E::Dim>> {
        let shape = PerAxis::from_dimension(&shape.into_dimension())?;
        Ok(self.view().with(self.geometry.broadcast(shape)?))
    }

    /// It with a rank that is known only at run time.
    pub fn into_dyn(self) -> ArrayBase<S, IxDyn> {
        let geometry = self.geometry;
        self.with(geometry)
    }

    /// It with the dimensions `E`, such as `Ix2`.
    ///
    /// # Errors
    ///
    /// If it has another rank.
    pub fn into_dimensionality<E: Dimension>(self) -> Result<ArrayBase<S, E>, Refused<Self>> {
        let geometry = self.geometry;
        match E::NDIM.filter(|&rank| rank != self.ndim()) {
            None => Ok(self.with(geometry)),
            Some(rank) => {
                let message = format!("the shape {:?} does not have {rank} axes", geometry.shape);
                Err(Refused::new(Error::new(ErrorKind::InvalidInput, message), self))
            }
        }
    }
}

impl<S: DataMut, D: Dimension> ArrayBase<S, D> {
    /// A view of all of it, for writing.
    pub fn view_mut(&mut self) -> ArrayViewMut<'_, S::Elem, D> {
        ArrayBase::new(&self.queue, self.data.elements_mut().slice_mut(..), self.geometry)
    }

    /// As [`ArrayBase::slice`], for writing.
    ///
    /// # Panics
    ///
    /// As for [`ArrayBase::slice`].
    #[track_caller]
    pub fn slice_mut<I: SliceArg<D>>(
        &mut self,
        entries: I,
    ) -> ArrayViewMut<'_, S::Elem, I::OutDim> {
        self.view_mut().slice_move(entries)
    }

    /// As [`ArrayBase::index_axis`], for writing.
    ///
    /// # Panics
    ///
    /// As for [`ArrayBase::index_axis`].
    #[track_caller]
    pub fn index_axis_mut(
        &mut self,
        axis: Axis,
        index: usize,
    ) -> ArrayViewMut<'_, S::Elem, D::Smaller>
    where
        D: RemoveAxis,
    {
        self.view_mut().index_axis_move(axis, index)
    }
}
