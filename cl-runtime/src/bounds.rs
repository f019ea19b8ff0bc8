//! The bounds for code that is generic over a float or an integer, on the host and on the device.

use std::fmt::{Debug, Display, LowerExp};
use std::hash::Hash;
use std::iter::{Product, Sum};
use std::ops::{
    Add, AddAssign, BitAnd, BitOr, BitXor, Div, DivAssign, Mul, MulAssign, Neg, Not, Rem, Shl, Shr,
    Sub, SubAssign,
};

use crate::{ClType, Lane};

/// A [`Float`] or an [`Integer`], with the arithmetic that both have. It is sealed.
///
/// It is a [`Lane`] of vectors of every length, and the functions of `algo` and `array` take it.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a float nor an integer of OpenCL C")]
pub trait Arithmetic:
    ClType
    + Lane<2>
    + Lane<3>
    + Lane<4>
    + Lane<8>
    + Lane<16>
    + Default
    + Debug
    + Display
    + LowerExp
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + Sum
    + Product
    + of_algo::Scalar
    + of_array::Ordered
    + sealed::Sealed
{
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
}

/// `f32` or `f64`.
///
/// ```
/// use cl_runtime::{Float, prelude::*};
///
/// #[cl_kernel(source = "kernel void scale(global T *x, T factor) { x[get_global_id(0)] *= factor; }")]
/// fn scale<T: Float>(x: &mut [T], factor: T);
///
/// fn normalize<T: Float>(queue: &Queue, x: &mut Buffer<T>) -> cl_runtime::Result<()> {
///     let factor = T::ONE / cl_runtime::algo::sum(queue, x)?;
///     launch!(queue, x.len(), scale(x, factor))
/// }
///
/// let queue = Queue::best()?;
/// let mut x = Buffer::from_slice(&queue, &[1.0f32, 3.0])?;
/// normalize(&queue, &mut x)?;
/// assert_eq!(x.to_vec(&queue)?, [0.25, 0.75]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a float",
    note = "a `Float` is `f32` or `f64`"
)]
pub trait Float:
    Arithmetic + Neg<Output = Self> + From<f32> + Into<f64> + of_algo::SortKey + of_array::Floating
{
    /// The distance from 1 to the next greater number.
    const EPSILON: Self;

    /// The number that is nearest to `value`. Use it for constants, and for the result of a function of `f64`.
    fn from_f64(value: f64) -> Self;

    /// The magnitude.
    #[must_use]
    fn abs(self) -> Self;

    /// The square root.
    #[must_use]
    fn sqrt(self) -> Self;

    /// The greater of the two, or the one that is not NaN.
    #[must_use]
    fn max(self, other: Self) -> Self;

    /// The lesser of the two, or the one that is not NaN.
    #[must_use]
    fn min(self, other: Self) -> Self;
}

/// An integer of 8, 16, 32 or 64 bits, with or without a sign.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer of OpenCL C",
    note = "an `Integer` is one of `i8` to `i64`, or of `u8` to `u64`"
)]
pub trait Integer:
    Arithmetic
    + Ord
    + Hash
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + TryFrom<usize, Error = std::num::TryFromIntError>
    + Into<i128>
    + of_array::Integral
{
    /// The least value.
    const MIN: Self;
    /// The greatest value.
    const MAX: Self;
}

mod sealed {
    pub trait Sealed {}
}

/// Names the traits of a feature, or else as many that ask for nothing.
macro_rules! of_feature {
    ($module:ident, $feature:literal, $path:ident: $($name:ident),+) => {
        #[cfg(feature = $feature)]
        mod $module {
            pub use crate::$path::{$($name),+};
        }

        #[cfg(not(feature = $feature))]
        mod $module {$(
            pub trait $name {}

            impl<T> $name for T {}
        )+}
    };
}

of_feature!(of_algo, "algo", algo: Scalar, SortKey);
of_feature!(of_array, "array", array: Ordered, Floating, Integral);

macro_rules! arithmetic {
    ($($type:ty),+ => $kind:ident $items:tt) => {$(
        impl sealed::Sealed for $type {}

        impl Arithmetic for $type {
            const ZERO: Self = 0 as Self;
            const ONE: Self = 1 as Self;
        }

        impl $kind for $type $items
    )+};
}

arithmetic!(f32, f64 => Float {
    const EPSILON: Self = Self::EPSILON;

    fn from_f64(value: f64) -> Self {
        value as Self
    }

    fn abs(self) -> Self {
        self.abs()
    }

    fn sqrt(self) -> Self {
        self.sqrt()
    }

    fn max(self, other: Self) -> Self {
        self.max(other)
    }

    fn min(self, other: Self) -> Self {
        self.min(other)
    }
});

arithmetic!(i8, u8, i16, u16, i32, u32, i64, u64 => Integer {
    const MIN: Self = Self::MIN;
    const MAX: Self = Self::MAX;
});
