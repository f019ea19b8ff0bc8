//! A list with one number for each axis.

use std::fmt;
use std::ops::Deref;

use ndarray::Dimension;

use crate::error::fail;
use crate::{Grid, Result};

/// The most axes that an array can have.
pub const MAX_RANK: usize = 16;

/// A shape or strides. It derefs to a slice, and borrows nothing from its array.
#[derive(Clone, Copy, Default)]
pub struct PerAxis<T> {
    len: usize,
    entries: [T; MAX_RANK],
}

impl<T: Copy + Default> PerAxis<T> {
    pub(super) fn new(entries: &[T]) -> Result<Self> {
        if entries.len() > MAX_RANK {
            fail!(InvalidInput, "an array has at most {MAX_RANK} axes, not {}", entries.len());
        }
        Ok(Self::of(entries.iter().copied()))
    }

    /// It panics as [`PerAxis::push`] does.
    pub(super) fn of(entries: impl IntoIterator<Item = T>) -> Self {
        let mut list = Self::default();
        entries.into_iter().for_each(|entry| list.push(entry));
        list
    }

    #[track_caller]
    pub(super) fn push(&mut self, entry: T) {
        assert!(self.len < MAX_RANK, "an array has at most {MAX_RANK} axes");
        self.entries[self.len] = entry;
        self.len += 1;
    }

    pub(super) fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.entries[..self.len]
    }

    /// `D` has this rank.
    pub(super) fn to_dimension<D: Dimension>(self, convert: impl Fn(T) -> usize) -> D {
        let mut dimension = D::zeros(self.len);
        self.iter().enumerate().for_each(|(axis, &entry)| dimension[axis] = convert(entry));
        dimension
    }
}

impl PerAxis<usize> {
    pub(super) fn from_dimension(dimension: &impl Dimension) -> Result<Self> {
        Self::new(dimension.as_array_view().as_slice().unwrap_or_default())
    }
}

impl<T> Deref for PerAxis<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.entries[..self.len]
    }
}

impl<T> AsRef<[T]> for PerAxis<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: PartialEq, U: AsRef<[T]> + ?Sized> PartialEq<U> for PerAxis<T> {
    fn eq(&self, other: &U) -> bool {
        **self == *other.as_ref()
    }
}

impl<T: Eq> Eq for PerAxis<T> {}

impl<T: PartialEq> PartialEq<PerAxis<T>> for &[T] {
    fn eq(&self, other: &PerAxis<T>) -> bool {
        other == self
    }
}

impl<T: fmt::Debug> fmt::Debug for PerAxis<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// A work-item for each element of a shape with up to three axes. Axis `d` is `get_global_id(d)`.
impl From<PerAxis<usize>> for Grid {
    fn from(shape: PerAxis<usize>) -> Self {
        Self::from(&*shape)
    }
}
