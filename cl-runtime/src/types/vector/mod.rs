//! OpenCL's vector types.

use std::fmt;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use bytemuck::{Pod, Zeroable};

use super::{ClType, Layout};

mod arithmetic;
#[cfg(feature = "glam")]
mod glam;
mod lanes;
#[cfg(feature = "mint")]
mod mint;

pub use lanes::Lane;
pub(crate) use lanes::aliases;

/// `N` numbers with the size and alignment of OpenCL's `float4`, `uint2` and their kin.
///
/// It is usually named by an alias, from [`Char2`](crate::Char2) to [`Double16`](crate::Double16). A vector of three takes the
/// room of four. The first lanes are also the fields `x`, `y`, `z` and `w`. Operators work lane
/// by lane, with a vector or a scalar on either side, and overflow as Rust's scalars do.
///
/// ```
/// use cl_runtime::prelude::*;
///
/// let mut v = 2.0 * Float3::new(1.0, 2.0, 3.0) + Float3::splat(1.0);
/// v.z = 0.0;
/// assert_eq!(v, Float3::from([3.0, 5.0, 0.0]));
/// assert_eq!((size_of::<Float3>(), align_of::<Float3>()), (16, 16));
/// ```
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vector<T: Lane<N>, const N: usize> {
    storage: T::Storage,
    align: [T::Align; 0],
}

impl<T: Lane<N>, const N: usize> Vector<T, N> {
    /// The vector with these lanes.
    pub const fn from_array(lanes: [T; N]) -> Self {
        let mut vector: Self = bytemuck::zeroed();
        *vector.as_mut_array() = lanes;
        vector
    }

    /// The vector with `value` in every lane.
    pub const fn splat(value: T) -> Self {
        Self::from_array([value; N])
    }

    /// The lanes.
    pub const fn to_array(self) -> [T; N] {
        *self.as_array()
    }

    /// The lanes, by reference.
    pub const fn as_array(&self) -> &[T; N] {
        // SAFETY: the storage comes first, and is an array of at least `N` of `T`.
        unsafe { &*(&raw const *self).cast() }
    }

    /// The lanes, by mutable reference.
    pub const fn as_mut_array(&mut self) -> &mut [T; N] {
        // SAFETY: as in `as_array`.
        unsafe { &mut *(&raw mut *self).cast() }
    }

    /// The vector of `f` of each lane.
    pub fn map<U: Lane<N>>(self, f: impl FnMut(T) -> U) -> Vector<U, N> {
        Vector::from_array(self.to_array().map(f))
    }
}

macro_rules! constructors {
    ($($n:literal: $($lane:ident)+;)+) => {$(
        impl<T: Lane<$n>> Vector<T, $n> {
            /// The vector with these lanes.
            #[allow(clippy::too_many_arguments, reason = "one for each lane")]
            pub const fn new($($lane: T),+) -> Self {
                Self::from_array([$($lane),+])
            }
        }
    )+};
}

constructors! {
    2: x y;
    3: x y z;
    4: x y z w;
    8: s0 s1 s2 s3 s4 s5 s6 s7;
    16: s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 sa sb sc sd se sf;
}

macro_rules! fields {
    ($($name:ident { $($field:ident)+ } for $($n:literal)+;)+) => {$(
        /// The first lanes of a [`Vector`], by name.
        #[derive(Clone, Copy, Debug)]
        #[repr(C)]
        pub struct $name<T> {
            $(#[doc = concat!("The lane `", stringify!($field), "`.")] pub $field: T,)+
        }

        $(impl<T: Lane<$n>> Deref for Vector<T, $n> {
            type Target = $name<T>;

            fn deref(&self) -> &$name<T> {
                // SAFETY: the target is `repr(C)`, and has no more fields of `T` than there are lanes.
                unsafe { &*(&raw const *self).cast() }
            }
        }

        impl<T: Lane<$n>> DerefMut for Vector<T, $n> {
            fn deref_mut(&mut self) -> &mut $name<T> {
                // SAFETY: as in `deref`.
                unsafe { &mut *(&raw mut *self).cast() }
            }
        })+
    )+};
}

fields! {
    Xy { x y } for 2;
    Xyz { x y z } for 3;
    Xyzw { x y z w } for 4 8 16;
}

impl<T: Lane<N>, const N: usize> From<[T; N]> for Vector<T, N> {
    fn from(lanes: [T; N]) -> Self {
        Self::from_array(lanes)
    }
}

impl<T: Lane<N>, const N: usize> From<Vector<T, N>> for [T; N] {
    fn from(vector: Vector<T, N>) -> Self {
        vector.to_array()
    }
}

impl<T: Lane<N>, const N: usize> Index<usize> for Vector<T, N> {
    type Output = T;

    fn index(&self, lane: usize) -> &T {
        &self.as_array()[lane]
    }
}

impl<T: Lane<N>, const N: usize> IndexMut<usize> for Vector<T, N> {
    fn index_mut(&mut self, lane: usize) -> &mut T {
        &mut self.as_mut_array()[lane]
    }
}

impl<T: Lane<N>, const N: usize> Default for Vector<T, N> {
    fn default() -> Self {
        Self::zeroed()
    }
}

/// The unused fourth lane of a vector of three is ignored: a kernel may leave anything there.
impl<T: Lane<N>, const N: usize> PartialEq for Vector<T, N> {
    fn eq(&self, other: &Self) -> bool {
        self.as_array() == other.as_array()
    }
}

impl<T: Lane<N> + Eq, const N: usize> Eq for Vector<T, N> {}

impl<T: Lane<N> + std::hash::Hash, const N: usize> std::hash::Hash for Vector<T, N> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.as_array().hash(state);
    }
}

impl<T: Lane<N>, const N: usize> fmt::Debug for Vector<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_array().fmt(f)
    }
}

// SAFETY: the storage is an array of scalars whose size is the alignment, so nothing is padding.
unsafe impl<T: Lane<N>, const N: usize> Zeroable for Vector<T, N> {}

// SAFETY: as above.
unsafe impl<T: Lane<N>, const N: usize> Pod for Vector<T, N> {}

// SAFETY: as above, and that size is the one that OpenCL specifies.
unsafe impl<T: Lane<N>, const N: usize> ClType for Vector<T, N> {
    const LAYOUT: &'static Layout = &Layout::vector(T::LAYOUT, N);
}
