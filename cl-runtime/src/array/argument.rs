//! An array as a kernel's argument: whole, or as a plain buffer if it is contiguous.

use std::array::from_fn;

use ndarray::Dimension;

use super::{ArrayBase, Data, DataMut, Geometry};
use crate::memory::{Region, sealed};
use crate::{ClStruct, ClType, Readable, Slice, SliceMut, Writable};

/// The struct of `<cl_runtime/array.h>`. Past the rank, each axis has length 1 and stride 0.
#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
#[expect(missing_docs, reason = "the header describes the fields")]
pub struct Axes<const N: usize> {
    pub rank: u64,
    pub len: u64,
    pub first: u64,
    pub shape: [u64; N],
    pub strides: [i64; N],
}

impl<const N: usize> Axes<N> {
    /// The rank is at most `N`.
    fn of(geometry: &Geometry) -> Self {
        let Geometry { shape, strides, offset } = geometry;
        Self {
            rank: shape.len() as u64,
            len: geometry.len() as u64,
            first: (offset - geometry.span().start) as u64,
            shape: from_fn(|axis| shape.get(axis).map_or(1, |&len| len as u64)),
            strides: from_fn(|axis| strides.get(axis).map_or(0, |&stride| stride as i64)),
        }
    }
}

/// The memory that an array reaches, and its axes.
pub fn argument<S: Data, D, const N: usize>(
    array: &ArrayBase<S, D>,
) -> (Slice<'_, S::Elem>, Axes<N>) {
    (array.data.elements().slice(array.geometry.span()), Axes::of(&array.geometry))
}

/// As [`argument`], for writing.
pub fn argument_mut<S: DataMut, D, const N: usize>(
    array: &mut ArrayBase<S, D>,
) -> (SliceMut<'_, S::Elem>, Axes<N>) {
    (array.data.elements_mut().slice_mut(array.geometry.span()), Axes::of(&array.geometry))
}

/// The part of its storage that stands for an array. It has as many elements, so that a contract
/// does not fail first.
fn plain<'a, T>(storage: Region<'a>, geometry: &Geometry) -> Region<'a> {
    if geometry.is_standard() {
        let start = storage.start + geometry.span().start;
        return Region { start, len: geometry.len(), ..storage };
    }
    let len = geometry.len().min(isize::MAX as usize / size_of::<T>());
    Region { start: 0, len, is_strided: true, ..storage }
}

/// Whether `elements` stand for an array that is not contiguous, and so are not all there.
pub(super) fn is_strided<T: ClType>(elements: &dyn Readable<T>) -> bool {
    elements.region().is_strided
}

/// An array stands for its elements in C order. Using one that is not contiguous so is an error.
impl<S: Data, D: Dimension> Readable<S::Elem> for ArrayBase<S, D> {}

impl<S: Data, D> sealed::Read<S::Elem> for ArrayBase<S, D> {
    fn region(&self) -> Region<'_> {
        plain::<S::Elem>(self.data.elements().region(), &self.geometry)
    }
}

impl<S: DataMut, D: Dimension> Writable<S::Elem> for ArrayBase<S, D> {}

impl<S: DataMut, D> sealed::Write<S::Elem> for ArrayBase<S, D> {
    fn region_mut(&mut self) -> Region<'_> {
        plain::<S::Elem>(self.data.elements_mut().region_mut(), &self.geometry)
    }
}
