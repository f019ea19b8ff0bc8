//! The OpenCL C that converts one number to another as Rust's `as` does.

use std::any::TypeId;

use half::f16;

use super::copy::{self, ReadSide, Side, WriteSide};
use super::element::sealed::{Kind, Number};
use super::element::{Numeric, Ordered};
use crate::error::fail;
use crate::{Bool, ClType, Lane, Queue, Result, Vector};

/// A number that an array or an expression can be cast from, to one of `U`. It is sealed.
///
/// The integers, [`f16`](struct@f16), `f32` and `f64` cast to each other, with the results of `as`. An integer wraps
/// to a narrower one. A float is cut toward 0 and saturates, and NaN gives 0. What becomes a float is
/// rounded to the nearest, once. `f16` needs no support from the device. A [`Bool`] casts as 0 or 1.
///
/// Each of those also casts to a vector that has it in every lane, and a vector to one with as many lanes.
///
/// With the feature `num-complex`, they and the complex numbers also cast to `Complex<f32>` and
/// `Complex<f64>`. A real number gets an imaginary part of 0.
#[diagnostic::on_unimplemented(
    message = "an array of `{Self}` cannot be cast to `{U}`",
    note = "both must be numbers, and a complex number does not become a real one"
)]
pub trait Cast<U>: ClType + sealed::Convert<U> {}

#[diagnostic::do_not_recommend]
impl<T: sealed::Single, U: sealed::Target> Cast<U> for T {}

#[diagnostic::do_not_recommend]
impl<T: Ordered + Lane<N>, U: Ordered + Lane<N>, const N: usize> Cast<Vector<U, N>>
    for Vector<T, N>
{
}

#[cfg(feature = "num-complex")]
#[diagnostic::do_not_recommend]
impl<T, U> Cast<num_complex::Complex<U>> for num_complex::Complex<T>
where
    Self: Number,
    num_complex::Complex<U>: Number,
{
}

impl<T: Number, U: Number> sealed::Convert<U> for T {
    const PAIR: [Kind; 2] = [T::KIND, U::KIND];
    type Given = T::Stored;
    type To = U::Stored;
}

mod sealed {
    use super::{ClType, Kind, Number};

    /// What has no parts.
    pub trait Single: Number {}
    pub trait Target: Number {}

    /// What the bound `T: Cast<U>` has to tell of both.
    pub trait Convert<U> {
        const PAIR: [Kind; 2];
        type Given: ClType;
        type To: ClType;
    }
}

macro_rules! singles {
    ($($type:ty),+) => {$(impl sealed::Single for $type {})+};
}

singles!(Bool, i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64);

impl<T: Numeric> sealed::Target for T {}
impl sealed::Target for f16 {}

/// C that converts the variable `x`, with the helpers of `convert.h`. `to` has the kind, and the names of the type and of its lanes.
fn conversion((from, x): (Kind, &str), (kind, [to, lane]): (Kind, [&str; 2])) -> String {
    let of_part = |x: &str| conversion((from.part(), x), (kind.part(), [lane; 2]));
    match (from, kind) {
        (Kind::Complex(_), _) => format!("({to})({x}.x, {x}.y)"),
        (Kind::Vector(_, lanes), _) => {
            let lanes = Vec::from_iter((0..lanes).map(|lane| of_part(&format!("{x}.s{lane:x}"))));
            format!("({to})({})", lanes.join(", "))
        }
        (_, Kind::Complex(_)) => format!("({to})({}, 0)", of_part(x)),
        (_, Kind::Vector(..)) => format!("({to})({})", of_part(x)),
        (Kind::Truth, _) => conversion((u8::KIND, &format!("({x} != 0)")), (kind, [to, lane])),
        (Kind::Half, _) => {
            conversion((Kind::Float, &format!("from_half({x})")), (kind, [to, lane]))
        }
        (Kind::Double, Kind::Half) => format!("to_half(round_to_odd({x}))"),
        // An integer that a float would round is past the greatest `half`.
        (_, Kind::Half) => format!("to_half({x})"),
        // The compiler of Rusticl 25 crashes on a choice between `char`s of which one was a float.
        (Kind::Float | Kind::Double, Kind::Integer(-128, 128)) => {
            format!(
                "({to})(isnan({x}) ? 0 : {x} <= -128.0f ? -128 : {x} >= 128.0f ? 127 : (int){x})"
            )
        }
        (Kind::Float | Kind::Double, Kind::Integer(least, end)) => {
            // Both bounds are exact as floats. Drivers differ on NaN in their saturating conversions.
            let (lowest, highest) = (least as u64, (end - 1) as u64);
            format!(
                "({to})(isnan({x}) ? 0 : {x} <= {least}.0f ? ({to}){lowest}ul : {x} >= {end}.0f ? ({to}){highest}ul : ({to}){x})"
            )
        }
        (Kind::Integer(_, end), Kind::Float) if end > 1 << 53 => {
            format!("(float)within_53_bits({x})")
        }
        (_, Kind::Float) => format!("(float){x}"),
        (_, Kind::Double) => format!("(double){x}"),
        _ => format!("({to}){x}"),
    }
}

/// The conversion as an [operation](super::expr::Operation) of an expression.
pub(super) fn operation<T: Cast<U>, U>() -> String {
    let [given, wanted] = T::PAIR;
    conversion((given, "$0"), (wanted, ["$T", "$L"]))
}

/// Whether [`convert`] has kernels for it, which it has for all but vectors.
pub(super) fn has_kernels<T: Cast<U>, U>() -> bool {
    !matches!(T::PAIR[1], Kind::Vector(..))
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
    if [given.part(), wanted.part()].contains(&Kind::Double) && !device.has_extension("cl_khr_fp64")
    {
        fail!(Unsupported, "{device} has no `f64`, and so cannot cast from or to it");
    }
    // SAFETY: `Cast` holds only between numbers, and neither they nor the types that they are
    // stored as have padding. `conversion` gives C that is defined for each value of `x`.
    unsafe {
        let from =
            Side { elements: from.elements.transmute::<T::Given>()?, geometry: from.geometry };
        let to = Side { elements: to.elements.transmute::<T::To>()?, geometry: to.geometry };
        copy::converting(queue, from, to, &conversion((given, "x"), (wanted, ["To"; 2])))
    }
}
