//! The types that the primitives take. All these traits are sealed.

use bytemuck::Pod;

use crate::{Bool, ClType, Lane, Vector};

/// A number or a vector of numbers, which can be summed and compared.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number or a vector of numbers",
    note = "any other `ClType` can be folded with an `algo::Operator`"
)]
pub trait Number: ClType + Pod + sealed::Number {}

/// A [`Number`] that is not a vector. Each vector of one is a `Number` too.
pub trait Scalar: Number + sealed::Scalar {}

/// What can be sorted by: an integer or a float of 32 or 64 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be sorted by",
    note = "a key is `u32`, `i32`, `f32`, `u64`, `i64` or `f64`; anything else can be a value of `sort_by_key`"
)]
pub trait SortKey: Scalar + sealed::SortKey {}

/// A position in a buffer: `u32` or `u64`.
#[diagnostic::on_unimplemented(message = "an index is a `u32` or a `u64`, not `{Self}`")]
pub trait Index: SortKey + Into<u64> + TryFrom<usize> + sealed::Index {}

/// What is true unless it is 0: an integer, or [`Bool`].
#[diagnostic::on_unimplemented(message = "a flag is an integer or a `Bool`, not `{Self}`")]
pub trait Flag: ClType + sealed::Flag {}

pub(super) mod sealed {
    use super::{ClType, Lane, Pod};
    use crate::types::number::Operand;

    pub trait Number {
        /// The type that it is added as. In OpenCL C only unsigned integers may wrap.
        type Wrapping: ClType + Pod;
        /// The type that it is compared as.
        type Compared: ClType + Pod;
        const EXTREMES: Extremes;
    }

    pub trait Scalar: Operand + Lane<2> + Lane<3> + Lane<4> + Lane<8> + Lane<16> {
        /// Its `Wrapping`.
        type Unsigned: Scalar;
    }

    /// OpenCL C for finding the least and the greatest.
    pub struct Extremes {
        /// What comes before `min` and `max` in those functions' names.
        pub prefix: &'static str,
        /// The identity of `min`.
        pub highest: &'static str,
        /// The identity of `max`.
        pub lowest: &'static str,
    }

    pub trait SortKey {
        type Bits: ClType + Pod;
        /// As `key.h` numbers them: unsigned, signed, floating.
        const ORDER: u8;
    }

    pub trait Index {}
    pub trait Flag {}
}

macro_rules! numbers {
    ($($type:ty: $wrapping:ty, $prefix:literal, $lowest:literal, $highest:literal;)+) => {$(
        impl Number for $type {}
        impl Scalar for $type {}

        impl sealed::Scalar for $type {
            type Unsigned = $wrapping;
        }

        impl sealed::Number for $type {
            type Wrapping = $wrapping;
            type Compared = Self;
            const EXTREMES: sealed::Extremes =
                sealed::Extremes { prefix: $prefix, highest: $highest, lowest: $lowest };
        }
    )+};
}

numbers! {
    u8: u8, "", "0", "UCHAR_MAX";
    u16: u16, "", "0", "USHRT_MAX";
    u32: u32, "", "0", "UINT_MAX";
    u64: u64, "", "0", "ULONG_MAX";
    i8: u8, "", "CHAR_MIN", "CHAR_MAX";
    i16: u16, "", "SHRT_MIN", "SHRT_MAX";
    i32: u32, "", "INT_MIN", "INT_MAX";
    i64: u64, "", "LONG_MIN", "LONG_MAX";
    // `fmin` and `fmax` ignore a NaN.
    f32: f32, "f", "NAN", "NAN";
    f64: f64, "f", "NAN", "NAN";
}

macro_rules! vectors {
    ($($n:literal as $lanes:literal),+) => {$(
        impl<T: Scalar> Number for Vector<T, $n> {}

        impl<T: Scalar> sealed::Number for Vector<T, $n> {
            type Wrapping = Vector<T::Unsigned, $lanes>;
            type Compared = Vector<T, $lanes>;
            const EXTREMES: sealed::Extremes = T::EXTREMES;
        }
    )+};
}

// Three lanes take the room of four, and so can use the same kernels.
vectors!(2 as 2, 3 as 4, 4 as 4, 8 as 8, 16 as 16);

macro_rules! keys {
    ($($type:ty: $bits:ty, $order:literal;)+) => {$(
        impl SortKey for $type {}

        impl sealed::SortKey for $type {
            type Bits = $bits;
            const ORDER: u8 = $order;
        }
    )+};
}

keys! {
    u32: u32, 0;
    i32: u32, 1;
    f32: u32, 2;
    u64: u64, 0;
    i64: u64, 1;
    f64: u64, 2;
}

macro_rules! mark {
    ($trait:ident: $($type:ty),+) => {$(
        impl $trait for $type {}
        impl sealed::$trait for $type {}
    )+};
}

mark!(Index: u32, u64);
mark!(Flag: Bool, u8, i8, u16, i16, u32, i32, u64, i64);
