//! Each operation of an expression, beside Rust's own.
//!
//! A build takes long, so the operations of one type share a kernel, in which an element's index chooses among them.

use std::fmt::Debug;

use cl_runtime::array::{Array, Array1, Expr};
use cl_runtime::half::f16;
use cl_runtime::ndarray::{self as nd, Axis, Ix1, array};
use cl_runtime::num_complex::{Complex, Complex32};
use cl_runtime::prelude::*;
use cl_runtime::{Bool, Result};
use support::doubles::needs_doubles;

type Case<'a, T, U> = (&'static str, Expr<'a, U, Ix1>, fn(T, T) -> U);

/// Each is an expression of the arrays `x` and `y`, and Rust for one pair of their elements.
macro_rules! cases {
    (|$x:ident, $y:ident: $type:ty| $($ours:expr => $host:expr;)+) => {
        [$((stringify!($ours), $ours, (|$x: $type, $y: $type| { let _ = ($x, $y); $host }) as fn(_, _) -> _)),+]
    };
}

/// `x` and `y` with each pair of the `values`.
fn pairs<T: ClType>(queue: &Queue, values: &[T]) -> Result<[Array1<T>; 2]> {
    let (len, all) = (values.len(), 0..values.len() * values.len());
    let [x, y] =
        [len, 1].map(|step| nd::Array::from_iter(all.clone().map(|at| values[at / step % len])));
    Ok([Array::from_ndarray(queue, &x)?, Array::from_ndarray(queue, &y)?])
}

#[track_caller]
fn check<T: ClType + Debug, U: ClType + Debug>(
    [x, y]: [&Array1<T>; 2],
    cases: &[Case<T, U>],
    is_near: fn(U, U) -> bool,
) -> Result<()> {
    let rows = x.broadcast((cases.len(), x.len()))?;
    let row = rows.index_along(Axis(0));
    let first = row.eq(0).select(&cases[0].1, &cases[0].1);
    let all =
        (0..).zip(cases).fold(first, |rest, (index, case)| row.eq(index).select(&case.1, rest));
    let (found, x, y) = (all.eval()?.to_ndarray()?, x.to_ndarray()?, y.to_ndarray()?);
    for ((row, at), &found) in found.indexed_iter() {
        let (text, expected) = (cases[row].0, cases[row].2(x[at], y[at]));
        assert!(
            is_near(found, expected),
            "{text} of {:?} and {:?} is {found:?}, not {expected:?}",
            x[at],
            y[at]
        );
    }
    Ok(())
}

fn is_near(a: f32, b: f32) -> bool {
    a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= 4e-6 * b.abs().max(0.1)
}

const FLOATS: [f32; 9] = [-2.5, -1.0, -0.3, 0.0, 0.5, 1.5, 7.25, f32::INFINITY, f32::NAN];

#[test]
fn floats_have_rusts_functions() -> Result<()> {
    use std::f32::consts::PI;
    let [x, y] = &pairs(&Queue::best()?, &FLOATS)?;
    macro_rules! alike {
        ($($unary:ident)+; $($binary:ident)+) => {
            cases! { |x, y: f32| $(x.$unary() => x.$unary();)+ $(x.$binary(y) => x.$binary(y);)+ }
        };
    }
    let alike = alike!(
        abs signum recip sqrt exp ln cbrt exp2 exp_m1 log2 log10 ln_1p sin cos tan asin acos atan sinh cosh tanh
        asinh acosh atanh floor ceil round round_ties_even trunc fract to_degrees to_radians;
        powf log atan2 hypot copysign
    );
    let others = cases! { |x, y: f32|
        x % y => x % y;
        -x / y - 1.0 => -x / y - 1.0;
        x.pow2() => x * x;
        x.powi(-3) => x.powi(-3);
        x.rsqrt() => 1.0 / x.sqrt();
        x.exp10() => 10f32.powf(x);
        x.sinpi() => f64::sin(f64::from(x) * std::f64::consts::PI) as f32;
        x.cospi() => f64::cos(f64::from(x) * std::f64::consts::PI) as f32;
        (x / 64.0).tanpi() => f32::tan(x / 64.0 * PI);
        x.minimum(y) => x.min(y);
        x.maximum(y) => x.max(y);
        x.clamp(-1.0, 1.0) => x.clamp(-1.0, 1.0);
        x.mul_add(y, 2.0) => x.mul_add(y, 2.0);
    };
    check([x, y], &[&alike[..], &others].concat(), is_near)
}

#[test]
fn special_functions_have_their_known_values() -> Result<()> {
    let [x, y] = &pairs(&Queue::best()?, &[0.5f32])?;
    let cases = cases! { |x, y: f32|
        x.erf() => 0.520_499_9;
        x.erfc() => 0.479_500_1;
        x.gamma() => std::f32::consts::PI.sqrt();
        x.ln_gamma() => std::f32::consts::PI.sqrt().ln();
    };
    check([x, y], &cases, is_near)
}

#[test]
fn comparisons_give_bools_and_any_byte_but_zero_is_true() -> Result<()> {
    let queue = Queue::best()?;
    let [x, y] = &pairs(&queue, &FLOATS)?;
    let cases = cases! { |x, y: f32|
        x.lt(y) => Bool::new(x < y);
        x.le(y) => Bool::new(x <= y);
        x.gt(y) => Bool::new(x > y);
        x.ge(y) => Bool::new(x >= y);
        x.eq(y) => Bool::new(x == y);
        x.ne(y) => Bool::new(x != y);
        x.is_nan() => x.is_nan().into();
        x.is_finite() => x.is_finite().into();
        x.is_infinite() => x.is_infinite().into();
    };
    check([x, y], &cases, |a, b| a == b)?;

    let [x, y] = &pairs::<Bool>(&queue, &[0u8, 1, 2].map(bytemuck::cast))?;
    let cases = cases! { |x, y: Bool|
        (x & y).cast::<u8>() => u8::from(x.get() & y.get());
        (x | y).cast() => u8::from(x.get() | y.get());
        (x ^ y).cast() => u8::from(x.get() ^ y.get());
        (!x).cast() => u8::from(!x.get());
        x.expr().cast() => u8::from(x.get());
    };
    check([x, y], &cases, |a, b| a == b)
}

macro_rules! integers {
    ($($name:ident: $type:ty, $abs:expr;)+) => {$(
        #[test]
        fn $name() -> Result<()> {
            let values = [<$type>::MIN, <$type>::MAX, <$type>::MAX / 3, !0, 0, 1, 9];
            let [x, y] = &pairs(&Queue::best()?, &values)?;
            let cases = cases! { |x, y: $type|
                x + y => x.wrapping_add(y);
                x * y => x.wrapping_mul(y);
                3 - x => <$type>::wrapping_sub(3, x);
                x / 7 => x / 7;
                x % 7 => x % 7;
                y.eq(0).select(0, x / y * 0) => 0;
                -x => x.wrapping_neg();
                !x | y => !x | y;
                x << y => x.wrapping_shl(y as u32);
                x >> y => x.wrapping_shr(y as u32);
                x.rotate_left(y) => x.rotate_left(y as u32);
                x.abs() => $abs(x);
                x.signum() => (x.cmp(&0) as i8) as $type;
                x.count_ones() => x.count_ones() as $type;
                x.leading_zeros() => x.leading_zeros() as $type;
                x.clamp(1, 9) => x.clamp(1, 9);
                x.maximum(y) => x.max(y);
            };
            check([x, y], &cases, |a, b| a == b)
        }
    )+};
}

integers! {
    signed_bytes_wrap_as_rusts_do: i8, i8::wrapping_abs;
    unsigned_shorts_wrap_as_rusts_do: u16, std::convert::identity;
    signed_longs_wrap_as_rusts_do: i64, i64::wrapping_abs;
}

#[test]
fn vectors_work_lane_by_lane_and_with_their_scalars() -> Result<()> {
    let queue = Queue::best()?;
    let [x, y] = &pairs(&queue, &[Float3::new(1.0, -2.0, 0.5), Float3::new(3.0, 4.0, 300.0)])?;
    let cases = cases! { |x, y: Float3|
        2.0 * x - y / 4.0 => x * 2.0 - y / 4.0;
        Float3::splat(3.0) / x => Float3::splat(3.0) / x;
        x.lane(1) * y => y * x[1];
        x / x.norm() => x / x.dot(x).sqrt();
        x.sin().powi(2) => x.map(|lane| lane.sin().powi(2));
        x.clamp(0.0, 2.0).signum() => x.map(|lane| lane.clamp(0.0, 2.0).signum());
        x.eq(y).select(x, -y) => if x == y { x } else { -y };
        (x.expr().cast::<Char3>().abs() << 1).cast() => x.map(|lane| f32::from((lane as i8).abs() << 1));
        x.norm_sqr().cast() => Float3::splat(x.dot(x));
    };
    check([x, y], &cases, |a, b| (0..3).all(|lane| is_near(a[lane], b[lane])))?;
    assert_eq!(x.cast::<Uchar3>()?.get(3)?, Uchar3::new(3, 4, 255));
    assert_eq!((x.sum()?, y.min()?), (Float3::new(8.0, 4.0, 601.0), Float3::new(1.0, -2.0, 0.5)));
    Ok(())
}

#[test]
fn complex_numbers_work_as_num_complex_does() -> Result<()> {
    let queue = Queue::best()?;
    let [x, y] = &pairs(
        &queue,
        &[(1.0, -2.0), (-3.0, 0.5), (0.0, 1.0), (-4.0, 0.0)].map(|(re, im)| Complex32::new(re, im)),
    )?;
    let cases = cases! { |x, y: Complex32|
        x * y - x => x * y - x;
        x / y => x / y;
        (x * 1e30) / (y * 1e30) => x / y;
        (x * 8e37) / (y.conj() * Complex32::new(4e37, 4e37)) => x / y.conj() * Complex32::new(1.0, -1.0);
        (x * 8e37).sqrt() / 8e37f32.sqrt() => x.sqrt();
        2.0 - x + 1.5 => Complex32::new(3.5, 0.0) - x;
        1.0 + (x - 2.0) / 4.0 => (x - 2.0) / 4.0 + 1.0;
        3.0 / x => Complex32::new(3.0, 0.0) / x;
        Complex32::I * x.conj() => Complex32::I * x.conj();
        x.recip() + y.pow2() => x.inv() + y * y;
        x.sqrt() => x.sqrt();
        x.exp() => x.exp();
        x.ln() => x.ln();
        x.norm() + y.arg() * Complex32::I => Complex::new(x.norm(), y.arg());
        (x.re() * x.im() + x.norm_sqr()).cast() => (x.norm_sqr() + (x * x).im / 2.0).into();
    };
    check([x, y], &cases, |a, b| is_near(a.re, b.re) && is_near(a.im, b.im))?;
    let first = y.slice(nd::s![..3]);
    assert_eq!(
        (first.product()?, first.sum()?),
        (Complex::new(-6.5, -2.0), Complex::new(-2.0, -0.5))
    );
    Ok(())
}

#[test]
fn halves_are_cast_on_the_way_in_and_out_and_doubles_keep_their_digits() -> Result<()> {
    let queue = Queue::best()?;
    let x = Array::from_ndarray(&queue, &array![0.1, 3.0].mapv(f16::from_f32))?;
    let scaled = x
        .expr()
        .cast::<f32>()
        .gt(1.0)
        .select(f16::ONE, (x.expr().cast::<f32>() * 3.0).cast::<f16>());
    assert_eq!(
        scaled.eval()?.to_ndarray()?,
        array![f16::from_f32(f16::from_f32(0.1).to_f32() * 3.0), f16::ONE]
    );
    if let Some(thirds) = needs_doubles(&queue, (1.0 / x.expr().cast::<f64>()).eval())? {
        assert_eq!(thirds.get(1)?, 1.0 / 3.0);
    }
    Ok(())
}
