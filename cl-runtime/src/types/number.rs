//! A number of any Rust type, as a contract computes with it or a macro stands for it.

use std::fmt;

use crate::Bool;
use crate::types::layout::Scalar;
use crate::types::literal::{Width, double_literal, float_literal};

/// A value in a contract. Truth is 0 or 1.
#[derive(Clone, Copy)]
#[repr(u64)] // With a short tag, copies straddle the fields, which stalls the processor.
pub enum Number {
    /// An integer that fits an `i64` or a `u64`.
    Integer(i128),
    /// An `f32`. What is combined with one is rounded to `f32`, unless it is an `f64`.
    Single(f32),
    /// An `f64`.
    Double(f64),
    /// A literal such as `0.1`, which takes the precision of what it is combined with.
    Literal(f64),
}

impl Number {
    /// It as the scalar `T`, which has this very number.
    #[cfg(any(feature = "algo", feature = "array"))]
    pub(crate) fn exactly<T: crate::ClType + bytemuck::Pod>(self) -> T {
        let super::layout::Kind::Scalar(scalar) = T::LAYOUT.kind else {
            unreachable!("it is a scalar")
        };
        let bytes = self.convert(scalar).expect("the type has the number");
        bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()])
    }

    pub(crate) fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Single(value) => value.into(),
            Self::Double(value) | Self::Literal(value) => value,
        }
    }

    /// The bytes of the same value as `scalar`, at the start of the array, unless it does not fit.
    #[inline]
    pub(crate) fn convert(self, scalar: Scalar) -> Option<[u8; 8]> {
        fn bytes<T: bytemuck::Pod>(value: T) -> [u8; 8] {
            let mut bytes = [0; 8];
            bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
            bytes
        }
        let integer = || match self {
            Self::Integer(value) => Some(value),
            _ => (self.float().fract() == 0.0).then(|| self.float() as i128),
        };
        Some(match scalar {
            Scalar::Char => bytes(i8::try_from(integer()?).ok()?),
            Scalar::Uchar => bytes(u8::try_from(integer()?).ok()?),
            Scalar::Short => bytes(i16::try_from(integer()?).ok()?),
            Scalar::Ushort => bytes(u16::try_from(integer()?).ok()?),
            Scalar::Int => bytes(i32::try_from(integer()?).ok()?),
            Scalar::Uint => bytes(u32::try_from(integer()?).ok()?),
            Scalar::Long => bytes(i64::try_from(integer()?).ok()?),
            Scalar::Ulong => bytes(u64::try_from(integer()?).ok()?),
            Scalar::Float => bytes(Some(self.float() as f32).filter(|single| single.is_finite())?),
            Scalar::Double => bytes(Some(self.float()).filter(|double| double.is_finite())?),
            Scalar::Half => return None,
        })
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Single(value) => write!(f, "{value:?}"),
            Self::Double(value) | Self::Literal(value) => write!(f, "{value:?}"),
        }
    }
}

mod sealed {
    pub trait Sealed {}
}

/// A type that a contract can read. It is sealed, so no user code runs to read one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number",
    note = "`requires`, `value` and `define` take integers, floats and `bool`s; name a field, or use `.len()`"
)]
pub trait Operand: Copy + sealed::Sealed {
    /// The type that a macro for it has in C, if it is an integer.
    const WIDTH: Width;

    /// Some value of the type.
    const ANY: Self;

    /// Its value.
    fn number(self) -> Number;

    /// [`Operand::WIDTH`], for a value whose type has no name at hand.
    fn width_in_c(self) -> Width {
        Self::WIDTH
    }

    /// The text of a macro for it.
    fn literal(self) -> String {
        match self.number() {
            Number::Integer(value) => Self::WIDTH.literal(value),
            Number::Single(value) => float_literal(value),
            number => double_literal(number.float()),
        }
    }
}

/// A type that `#[cl(value = …)]` can compute.
#[diagnostic::on_unimplemented(
    message = "`#[cl(value = …)]` computes an integer or a float, and `{Self}` is neither"
)]
pub trait Computable: Operand {}

/// A type that `#[cl(define)]` can turn into a macro.
#[diagnostic::on_unimplemented(
    message = "`#[cl(define)]` takes an integer or a float, and `{Self}` is neither",
    note = "pass it as an argument, or on an `unsafe fn` as C text in a `&str`"
)]
pub trait Definable: Operand {
    /// The layout that holds its range.
    const LAYOUT: &'static crate::Layout;
}

macro_rules! operands {
    ($($type:ty, $width:ident, $any:expr => $read:expr;)+) => {$(
        impl sealed::Sealed for $type {}

        impl Operand for $type {
            const WIDTH: Width = Width::$width;
            const ANY: Self = $any;

            #[inline]
            fn number(self) -> Number {
                $read(self)
            }
        }
    )+};
}

operands! {
    bool, Fitting, false => |value: bool| Number::Integer(value.into());
    Bool, Fitting, Bool::new(false) => |value: Bool| value.get().number();
    f32, Fitting, 0.0 => Number::Single;
    f64, Fitting, 0.0 => Number::Double;
}

impl Computable for f32 {}

impl Computable for f64 {}

impl Definable for f32 {
    const LAYOUT: &'static crate::Layout = <Self as crate::ClType>::LAYOUT;
}

impl Definable for f64 {
    const LAYOUT: &'static crate::Layout = <Self as crate::ClType>::LAYOUT;
}

macro_rules! integers {
    ($($type:ty: $range:ty, $width:ident;)+) => {$(
        operands!($type, $width, 0 => |value| Number::Integer(value as i128););

        impl Computable for $type {}

        impl Definable for $type {
            const LAYOUT: &'static crate::Layout = <$range as crate::ClType>::LAYOUT;
        }
    )+};
}

integers! {
    i8: i8, Fitting;
    u8: u8, Fitting;
    i16: i16, Fitting;
    u16: u16, Fitting;
    i32: i32, Fitting;
    u32: u32, Fitting;
    i64: i64, Long;
    u64: u64, Ulong;
    isize: i64, Fitting;
    usize: u64, Fitting;
}
