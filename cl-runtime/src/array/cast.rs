//! The OpenCL C that converts one number to another as Rust's `as` does.

use std::any::TypeId;

use half::f16;

use super::copy::{self, ReadSide, Side, WriteSide};
use crate::error::fail;
use crate::{ClType, Queue, Result};

/// A number that an array can be cast from, to one of `U`. It is sealed.
///
/// The integers, [`f16`](struct@f16), `f32` and `f64` cast to each other, with the results of `as`. An integer wraps
/// to a narrower one. A float is cut toward 0 and saturates, and NaN gives 0. What becomes a float is
/// rounded to the nearest, once. `f16` needs no support from the device.
///
/// With the feature `num-complex`, they and the complex numbers also cast to `Complex<f32>` and
/// `Complex<f64>`. A real number gets an imaginary part of 0.
#[diagnostic::on_unimplemented(
    message = "an array of `{Self}` cannot be cast to `{U}`",
    note = "both must be numbers, and a complex number does not become a real one"
)]
pub trait Cast<U>: ClType + sealed::Convert<U> {}

#[diagnostic::do_not_recommend]
impl<T: sealed::Real, U: Number> Cast<U> for T {}

impl<T: Number, U: Number> sealed::Convert<U> for T {
    const PAIR: [Kind; 2] = [T::KIND, U::KIND];
    type Given = T::Stored;
    type To = U::Stored;
}

mod sealed {
    use bytemuck::Pod;

    use crate::ClType;

    pub trait Number: ClType + Pod {
        /// The type that a kernel moves it as.
        type Stored: ClType;
        const KIND: Kind;
    }

    pub trait Real: Number {}

    /// What the bound `T: Cast<U>` has to tell of both.
    pub trait Convert<U> {
        const PAIR: [Kind; 2];
        type Given: ClType;
        type To: ClType;
    }

    #[derive(Clone, Copy, PartialEq)]
    pub enum Kind {
        /// With its least value, and one more than its greatest.
        Integer(i128, i128),
        Half,
        Float,
        Double,
        /// With the kind of its parts.
        Complex(&'static Kind),
    }
}

use sealed::{Kind, Number};

macro_rules! numbers {
    ($($type:ty as $stored:ty: $kind:expr),+) => {$(
        impl sealed::Real for $type {}

        impl Number for $type {
            type Stored = $stored;
            const KIND: Kind = $kind;
        }
    )+};
    ($($integer:ty),+) => {
        numbers!($($integer as $integer: Kind::Integer(<$integer>::MIN as i128, <$integer>::MAX as i128 + 1)),+);
    };
}

numbers!(i8, u8, i16, u16, i32, u32, i64, u64);
numbers!(f16 as u16: Kind::Half, f32 as f32: Kind::Float, f64 as f64: Kind::Double);

#[cfg(feature = "num-complex")]
mod complex {
    use num_complex::Complex;

    use super::{Cast, Kind, Number};
    use crate::{Double2, Float2};

    impl Number for Complex<f32> {
        type Stored = Float2;
        const KIND: Kind = Kind::Complex(&Kind::Float);
    }

    impl Number for Complex<f64> {
        type Stored = Double2;
        const KIND: Kind = Kind::Complex(&Kind::Double);
    }

    #[diagnostic::do_not_recommend]
    impl<T, U> Cast<Complex<U>> for Complex<T>
    where
        Self: Number,
        Complex<U>: Number,
    {
    }
}

/// The expression for `copy.cl` that makes a `To` of `x`.
fn conversion(from: Kind, to: Kind) -> String {
    let x = if from == Kind::Half { "from_half(x)" } else { "x" };
    match (from, to) {
        (Kind::Complex(_), Kind::Complex(_)) => "(To)(x.x, x.y)".into(),
        (_, Kind::Complex(&part)) => format!("(To)({}, 0)", conversion(from, part)),
        (Kind::Double, Kind::Half) => "to_half(round_to_odd(x))".into(),
        // An integer that a float would round is past the greatest `half`.
        (_, Kind::Half) => format!("to_half({x})"),
        // The compiler of Rusticl 25 crashes on a choice between `char`s of which one was a float.
        (Kind::Half | Kind::Float | Kind::Double, Kind::Integer(-128, 128)) => {
            format!("(To)(isnan({x}) ? 0 : {x} <= -128.0f ? -128 : {x} >= 128.0f ? 127 : (int){x})")
        }
        (Kind::Half | Kind::Float | Kind::Double, Kind::Integer(least, end)) => {
            // Both bounds are exact as floats. Drivers differ on NaN in their saturating conversions.
            let (lowest, highest) = (least as u64, (end - 1) as u64);
            format!(
                "isnan({x}) ? 0 : {x} <= {least}.0f ? (To){lowest}ul : {x} >= {end}.0f ? (To){highest}ul : (To){x}"
            )
        }
        (Kind::Integer(_, end), Kind::Float) if end > 1 << 53 => "(float)within_53_bits(x)".into(),
        (_, Kind::Float) => format!("(float){x}"),
        (_, Kind::Double) => format!("(double){x}"),
        _ => format!("(To){x}"),
    }
}

#[track_caller]
pub(super) fn convert<T: Cast<U>, U: ClType>(
    queue: &Queue,
    from: ReadSide<T>,
    to: WriteSide<U>,
) -> Result<()> {
    if TypeId::of::<T>() == TypeId::of::<U>() {
        // SAFETY: `T` and `U` are one type, so no padding can be read as data.
        let elements = unsafe { from.elements.transmute() }?;
        return copy::same(queue, Side { elements, geometry: from.geometry }, to);
    }
    let (device, [given, wanted]) = (queue.device(), T::PAIR);
    let is_double = |kind| matches!(kind, Kind::Double | Kind::Complex(Kind::Double));
    if (is_double(given) || is_double(wanted)) && !device.has_extension("cl_khr_fp64") {
        fail!(Unsupported, "{device} has no `f64`, and so cannot cast from or to it");
    }
    // SAFETY: `Cast` holds only between numbers, and neither they nor the types that they are
    // stored as have padding. `conversion` gives C that is defined for each value of `x`.
    unsafe {
        let from =
            Side { elements: from.elements.transmute::<T::Given>()?, geometry: from.geometry };
        let to = Side { elements: to.elements.transmute::<T::To>()?, geometry: to.geometry };
        copy::converting(queue, from, to, &conversion(given, wanted))
    }
}
