//! The OpenCL C that converts one number to another as Rust's `as` does.

use std::any::TypeId;

use bytemuck::Pod;
use half::f16;

use super::copy::{self, Side, Source, Target};
use crate::error::fail;
use crate::{ClType, Queue, Result};

/// A number that an array can be cast from and to: an integer, [`f16`](struct@f16), `f32` or `f64`. It is sealed.
///
/// The results are those of `as`. An integer wraps to a narrower one. A float is cut toward 0 and
/// saturates, and NaN gives 0. What becomes a float is rounded to the nearest, once. `f16` needs no
/// support from the device.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number that an array can be cast from or to"
)]
pub trait Cast: ClType + Pod + sealed::Number {}

mod sealed {
    pub trait Number {
        /// The type that a kernel moves it as.
        type Stored: crate::ClType + bytemuck::Pod;
        const KIND: Kind;
    }

    #[derive(Clone, Copy, PartialEq)]
    pub enum Kind {
        /// With its least value, and one more than its greatest.
        Integer(i128, i128),
        Half,
        Float,
        Double,
    }
}

use sealed::Kind;

macro_rules! numbers {
    ($($type:ty as $stored:ty: $kind:expr),+) => {$(
        impl Cast for $type {}

        impl sealed::Number for $type {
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

/// The expression for `copy.cl` that makes a `To` of `x`.
fn conversion(from: Kind, to: Kind) -> String {
    let x = if from == Kind::Half { "from_half(x)" } else { "x" };
    match (from, to) {
        (Kind::Double, Kind::Half) => "to_half(round_to_odd(x))".into(),
        // An integer that a float would round is past the greatest `half`.
        (_, Kind::Half) => format!("to_half({x})"),
        (Kind::Half | Kind::Float | Kind::Double, Kind::Integer(least, end)) => {
            // Both bounds are exact as floats. Drivers differ on NaN in their saturating conversions.
            let (lowest, highest) = (least as u64, (end - 1) as u64);
            format!(
                "isnan({x}) ? 0 : {x} <= {least}.0f ? (To){lowest}ul : {x} >= {end}.0f ? (To){highest}ul : (To){x}"
            )
        }
        (Kind::Integer(_, end), Kind::Float) if end > 1 << 53 => "(To)within_53_bits(x)".into(),
        _ => format!("(To){x}"),
    }
}

#[track_caller]
pub(super) fn convert<T: Cast, U: Cast>(
    queue: &Queue,
    from: Source<T>,
    mut to: Target<U>,
) -> Result<()> {
    if TypeId::of::<T>() == TypeId::of::<U>() {
        return copy::same(
            queue,
            Side { elements: from.elements.cast()?, geometry: from.geometry },
            to,
        );
    }
    let device = queue.device();
    if [T::KIND, U::KIND].contains(&Kind::Double) && !device.has_extension("cl_khr_fp64") {
        fail!(Unsupported, "{device} has no `f64`, and so cannot cast from or to it");
    }
    let from = Side { elements: from.elements.cast::<T::Stored>()?, geometry: from.geometry };
    let to = Side { elements: to.elements.cast_mut::<U::Stored>()?, geometry: to.geometry };
    // SAFETY: the conversion is defined for each value.
    unsafe { copy::converting(queue, from, to, &conversion(T::KIND, U::KIND)) }
}
