//! The types that casts and expressions compute with. All these traits are sealed.

use half::f16;

use crate::types::number::Operand;
use crate::{Bool, Lane, Vector};

/// What can be added and multiplied: an integer, `f32`, `f64`, a vector of one of those, or a complex number.
#[diagnostic::on_unimplemented(
    message = "an expression cannot compute with `{Self}`",
    note = "it takes integers, `f32`, `f64`, their vectors and complex numbers; `cast` a `Bool` or an `f16`, and use a `#[cl_function]` for a struct"
)]
pub trait Numeric: sealed::Number {}

/// A [`Numeric`] whose lanes have an order, so any but a complex number.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a real number or a vector of those")]
pub trait Real: Numeric {}

/// A [`Real`] that is no vector.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a single integer or float",
    note = "of a vector, take one `lane`"
)]
pub trait Ordered: Real + Operand + bytemuck::Pod {}

/// `f32`, `f64`, a vector of one of those, or a complex number.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a float, a vector of floats or a complex number",
    note = "convert the elements first, with `.expr().cast::<f32>()`"
)]
pub trait Fractional: Numeric {}

/// `f32`, `f64`, or a vector of one of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a float or a vector of floats",
    note = "convert the elements first, with `.expr().cast::<f32>()`"
)]
pub trait Floating: Fractional + Real {}

/// An integer, a vector of integers, or [`Bool`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer, a vector of integers or a `Bool`"
)]
pub trait Bits: sealed::Number {}

/// An integer, or a vector of integers.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer or a vector of integers")]
pub trait Integral: Bits + Real {}

/// [`Bool`] alone.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Bool`",
    note = "a comparison such as `.gt(0)` or `.ne(0)` gives one"
)]
pub trait Truth: Bits + Into<bool> {}

/// A vector or a complex number, which is made of numbers of the type `Part`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a vector or a complex number")]
pub trait Composite: Numeric {
    /// The type of a lane, or of the real part.
    type Part: Ordered;
}

/// A type that an operator takes beside one of `Other`: the same type, or one of its parts.
#[diagnostic::on_unimplemented(
    message = "an expression cannot combine `{Self}` with `{Other}`",
    label = "the elements are `{Self}` on the left and `{Other}` on the right",
    note = "both must be numbers of one type, or a vector or a complex number and its part; convert one with `.expr().cast::<T>()`"
)]
pub trait Mix<Other>: sealed::Number + sealed::Mixes<Other> {
    /// The wider of the two.
    type Output: sealed::Number;
}

pub(super) mod sealed {
    use crate::ClType;

    pub trait Number: ClType {
        /// The type that a kernel moves it as.
        type Stored: ClType;
        const KIND: Kind;
    }

    pub trait Mixes<Other> {
        const OTHER: Kind;
    }

    #[derive(Clone, Copy, PartialEq)]
    pub enum Kind {
        Truth,
        /// With its least value, and one more than its greatest.
        Integer(i128, i128),
        Half,
        Float,
        Double,
        /// With the kind of its parts.
        Complex(&'static Kind),
        /// With the kind and the number of its lanes.
        Vector(&'static Kind, usize),
    }

    impl Kind {
        /// The kind of its lanes or parts, or else itself.
        pub const fn part(self) -> Self {
            if let Self::Complex(part) | Self::Vector(part, _) = self { *part } else { self }
        }

        pub const fn is_integral(self) -> bool {
            matches!(self.part(), Self::Integer(..))
        }

        pub const fn is_complex(self) -> bool {
            matches!(self, Self::Complex(_))
        }
    }
}

use sealed::{Kind, Mixes, Number};

macro_rules! numbers {
    ($($type:ty as $stored:ty: $kind:expr, $($trait:ident)*;)+) => {$(
        impl Number for $type {
            type Stored = $stored;
            const KIND: Kind = $kind;
        }

        $(impl $trait for $type {})*
    )+};
    ($($integer:ty),+) => {
        numbers! {$(
            $integer as $integer: Kind::Integer(<$integer>::MIN as i128, <$integer>::MAX as i128 + 1),
                Numeric Real Ordered Bits Integral;
        )+}
    };
}

numbers!(i8, u8, i16, u16, i32, u32, i64, u64);
numbers! {
    Bool as u8: Kind::Truth, Bits Truth;
    f16 as u16: Kind::Half, ;
    f32 as f32: Kind::Float, Numeric Real Ordered Fractional Floating;
    f64 as f64: Kind::Double, Numeric Real Ordered Fractional Floating;
}

impl<T: Ordered + Lane<N>, const N: usize> Number for Vector<T, N> {
    type Stored = Self;
    const KIND: Kind = Kind::Vector(&T::KIND, N);
}

macro_rules! lane_by_lane {
    ($($trait:ident)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Ordered + $trait + Lane<N>, const N: usize> $trait for Vector<T, N> {}
    )+};
}

lane_by_lane!(Numeric Real Fractional Floating Bits Integral);

#[diagnostic::do_not_recommend]
impl<T: Number> Mix<T> for T {
    type Output = T;
}

impl<T: Number, Other: Number> Mixes<Other> for T {
    const OTHER: Kind = Other::KIND;
}

macro_rules! composite {
    ([$($generics:tt)*] $whole:ty: $part:ty) => {
        impl<$($generics)*> Composite for $whole {
            type Part = $part;
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Mix<$part> for $whole {
            type Output = Self;
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Mix<$whole> for $part {
            type Output = $whole;
        }
    };
}

composite!([T: Ordered + Lane<N>, const N: usize] Vector<T, N>: T);

#[cfg(feature = "num-complex")]
mod complex {
    use num_complex::Complex;

    use super::{Composite, Fractional, Kind, Mix, Number, Numeric};
    use crate::{Double2, Float2};

    numbers! {
        Complex<f32> as Float2: Kind::Complex(&Kind::Float), Numeric Fractional;
        Complex<f64> as Double2: Kind::Complex(&Kind::Double), Numeric Fractional;
    }
    composite!([] Complex<f32>: f32);
    composite!([] Complex<f64>: f64);
}
