//! A value without its alignment.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::{ClType, Layout};

/// A `T` that may lie at any address: the form of a vector inside a packed struct.
///
/// Rust refuses a type with `repr(align)` in a packed struct. OpenCL C sees a plain `T`.
///
/// ```
/// use cl_runtime::{Unaligned, prelude::*};
///
/// #[derive(Clone, Copy, ClStruct)]
/// #[repr(C, packed)]
/// struct Vertex { id: u8, position: Unaligned<Float3> }
///
/// let vertex = Vertex { id: 7, position: Float3::new(1.0, 2.0, 3.0).into() };
/// assert_eq!((size_of::<Vertex>(), vertex.position.get().y), (17, 2.0));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(C, packed)]
pub struct Unaligned<T: Copy>(T);

impl<T: Copy> Unaligned<T> {
    /// Wraps `value`.
    pub const fn new(value: T) -> Self {
        Self(value)
    }

    /// A copy of the value.
    pub const fn get(self) -> T {
        self.0
    }

    /// Replaces the value.
    pub const fn set(&mut self, value: T) {
        self.0 = value;
    }
}

impl<T: Copy> From<T> for Unaligned<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Unaligned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

// SAFETY: it has exactly the bytes of `T`.
unsafe impl<T: ClType> ClType for Unaligned<T> {
    const LAYOUT: &'static Layout = &Layout::realigned(T::LAYOUT, 1);
}

// SAFETY: it has exactly the bytes of `T`.
unsafe impl<T: Copy + Zeroable> Zeroable for Unaligned<T> {}

// SAFETY: it has exactly the bytes of `T`.
unsafe impl<T: Pod> Pod for Unaligned<T> {}
