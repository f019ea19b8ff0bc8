//! Casts between all numbers, beside Rust's `as`.

use std::any::TypeId;
use std::convert::identity;
use std::fmt::Debug;

use cl_runtime::array::{Array, Cast};
use cl_runtime::half::f16;
use cl_runtime::ndarray::aview1;
use cl_runtime::{ClType, Queue, Result};
use support::doubles::needs_doubles;

/// Each power of two with its neighbours and the ties of each float beside it, in both signs.
fn edges() -> Vec<f64> {
    let ties = [0.0, 2f64.powi(-11), 3.0 * 2f64.powi(-11), 2f64.powi(-24), 0.5, -(2f64.powi(-12))];
    let powers = [-150, -149, -127, -25, -24, -15, -14, -1, 0, 7, 8, 15, 16, 31, 32, 63, 64, 128];
    let values =
        powers.into_iter().flat_map(|power| ties.map(|tie| 2f64.powi(power) * (1.0 + tie)));
    let values = values.chain([0.0, 2.9, 255.5, f64::MAX, f64::INFINITY, f64::NAN]);
    values
        .flat_map(|value| [value.next_down(), value, value.next_up()])
        .flat_map(|value| [value, -value])
        .collect()
}

fn integers() -> Vec<i128> {
    let powers = [0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63].map(|power| 1i128 << power);
    let values = powers.into_iter().flat_map(|power| {
        [power, power + (power >> 11), power + (power >> 24), power + (power >> 53)]
    });
    values
        .chain([65519])
        .flat_map(|value| [value - 1, value, value + 1])
        .flat_map(|value| [value, -value])
        .collect()
}

/// The nearest `f16`, found among them all. `f16::from_f64` rounds twice.
fn nearest(value: f64) -> f16 {
    // Infinity stands where the next power of two would.
    let size = |bits: u16| f16::from_bits(bits).to_f64().min(65536.0);
    let below = (0..15).rev().fold(0u16, |bits, bit| {
        Some(bits | 1 << bit)
            .filter(|&more| more < 0x7C00 && size(more) <= value.abs())
            .unwrap_or(bits)
    });
    let tie = (size(below) + size(below + 1)) / 2.0;
    let bits = below + u16::from(value.abs() > tie || value.abs() == tie && below % 2 == 1);
    if value.is_nan() {
        f16::NAN
    } else {
        f16::from_bits(bits | u16::from(value.is_sign_negative()) << 15)
    }
}

fn check<T: Cast<U> + Debug, U: ClType + Debug>(
    queue: &Queue,
    values: &[T],
    cast: impl Fn(T) -> U,
) -> Result<()> {
    let outcome = Array::from_ndarray(queue, &aview1(values))?.cast::<U>();
    // A cast from `f64` to `f64` only moves bits, which any device can do.
    let [from_double, to_double] =
        [TypeId::of::<T>(), TypeId::of::<U>()].map(|id| id == TypeId::of::<f64>());
    let found =
        if from_double == to_double { Some(outcome?) } else { needs_doubles(queue, outcome)? };
    let Some(found) = found else { return Ok(()) };
    for (&value, found) in values.iter().zip(found.to_ndarray()?) {
        // As text, all NaNs are equal and the two zeros are not.
        let types = std::any::type_name::<(T, U)>();
        assert_eq!(format!("{found:?}"), format!("{:?}", cast(value)), "{value:?} in {types}");
    }
    Ok(())
}

macro_rules! casts {
    ($($test:ident: $values:expr, $widen:expr;)+) => {$(
        #[test]
        fn $test() -> Result<()> {
            let (queue, values) = (&Queue::best()?, &Vec::from_iter($values));
            casts!(@ queue, values, $widen, i8 u8 i16 u16 i32 u32 i64 u64 f32 f64);
            check(queue, values, |value| nearest($widen(value) as f64))
        }
    )+};
    (@ $queue:ident, $values:ident, $widen:expr, $($to:ty)+) => {
        $(check($queue, $values, |value| $widen(value) as $to)?;)+
    };
}

fn whole<T>(cut: fn(i128) -> T) -> impl Iterator<Item = T> {
    integers().into_iter().map(cut)
}

casts! {
    i8_is_cast_as_rust_does: whole(|n| n as i8), identity::<i8>;
    u8_is_cast_as_rust_does: whole(|n| n as u8), identity::<u8>;
    i16_is_cast_as_rust_does: whole(|n| n as i16), identity::<i16>;
    u16_is_cast_as_rust_does: whole(|n| n as u16), identity::<u16>;
    i32_is_cast_as_rust_does: whole(|n| n as i32), identity::<i32>;
    u32_is_cast_as_rust_does: whole(|n| n as u32), identity::<u32>;
    i64_is_cast_as_rust_does: whole(|n| n as i64), identity::<i64>;
    u64_is_cast_as_rust_does: whole(|n| n as u64), identity::<u64>;
    f16_is_cast_as_rust_does: edges().into_iter().map(nearest), f16::to_f32;
    f32_is_cast_as_rust_does: edges().into_iter().map(|x| x as f32), identity::<f32>;
    f64_is_cast_as_rust_does: edges(), identity::<f64>;
}
