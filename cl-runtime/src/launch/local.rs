//! The argument for local memory.

use std::fmt;
use std::marker::PhantomData;

use crate::ClType;

/// Local memory for each work-group: the argument of a `local T*` parameter.
///
/// It is only a length. The memory starts undefined, and the host cannot reach it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Local<T> {
    len: usize,
    elements: PhantomData<T>,
}

impl<T: ClType> Local<T> {
    /// Room for this many elements.
    pub const fn new(elements: usize) -> Self {
        Self { len: elements, elements: PhantomData }
    }

    /// The number of elements.
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<T: ClType> fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Local([{:?}; {}])", T::LAYOUT, self.len)
    }
}
