//! Arrays of evenly spaced numbers.

use super::{Array1, Expr, Floating, IntoExpr, Ordered};
use crate::error::fail;
use crate::types::number::Number;
use crate::{Queue, Result};

impl<T: Ordered> Array1<T> {
    /// The numbers `start + i * step`, of which there are `(end - start) / step` rounded up.
    ///
    /// Integers all lie before `end`. With floats, rounding can bring the last one up to it, as in NumPy.
    ///
    /// ```
    /// use cl_runtime::array::Array;
    /// use cl_runtime::ndarray::array;
    ///
    /// let queue = cl_runtime::Queue::best()?;
    /// assert_eq!(Array::arange(&queue, 5, 0, -2)?.to_ndarray()?, array![5, 3, 1]);
    /// assert_eq!(Array::linspace(&queue, 0.0, 1.0, 3)?.to_ndarray()?, array![0.0, 0.5, 1.0]);
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `step` is 0, one of the three is not finite, or the device has no room.
    #[track_caller]
    pub fn arange(queue: &Queue, start: T, end: T, step: T) -> Result<Self> {
        let len = match [start, end, step].map(T::number) {
            [Number::Integer(start), Number::Integer(end), Number::Integer(step)] if step != 0 => {
                let distance = ((end - start) * step.signum()).max(0).unsigned_abs();
                usize::try_from(distance.div_ceil(step.unsigned_abs())).unwrap_or(usize::MAX)
            }
            numbers => match numbers.map(Number::float) {
                [start, end, step]
                    if step != 0.0 && [start, end, step].iter().all(|it| it.is_finite()) =>
                {
                    float_steps::<T>(start, end, step)
                }
                [start, end, step] => {
                    fail!(
                        InvalidInput,
                        "there is no range from {start} to {end} in steps of {step}"
                    )
                }
            },
        };
        let index = Expr::counting(queue, len).cast::<T>();
        match is_too_wide(start, end) {
            false => (index * step + start).eval(),
            true => ((index * half(step) + half(start)) * Number::Integer(2).exactly::<T>()).eval(),
        }
    }

    /// `len` evenly spaced numbers, of which the first is `start` and any last one is `end`.
    ///
    /// # Errors
    ///
    /// If `start` or `end` is not finite, or the device has no room.
    #[track_caller]
    pub fn linspace(queue: &Queue, start: T, end: T, len: usize) -> Result<Self>
    where
        T: Floating,
    {
        let [from, to] = [start, end].map(|bound| bound.number().float());
        if !(from.is_finite() && to.is_finite()) {
            fail!(InvalidInput, "there is no range from {from} to {to}");
        }
        let (index, last) = (Expr::counting(queue, len), len.saturating_sub(1).max(1) as u64);
        let between = |start: T, end: T| {
            let step = (end.into_expr() - start) / last.into_expr().cast::<T>();
            index.cast::<T>() * step + start
        };
        let numbers = match is_too_wide(start, end) {
            false => between(start, end),
            true => between(half(start), half(end)) * Number::Integer(2).exactly::<T>(),
        };
        index.eq(last).select(end, numbers).eval()
    }
}

/// How many steps start before `end`.
fn float_steps<T>(start: f64, end: f64, step: f64) -> usize {
    let mut steps = match end - start {
        width if width.is_finite() => width / step,
        _ => end / step - start / step,
    };
    // In `f32`, `0.3 / 0.1` is 3 and not just above it. Past 2^24, rounding would lose whole steps.
    if size_of::<T>() == 4 && steps < f64::from(1 << f32::MANTISSA_DIGITS) {
        steps = f64::from(steps as f32);
    }
    // The quotient can vanish.
    let has_start = if step > 0.0 { start < end } else { start > end };
    (steps.ceil() as usize).max(has_start.into())
}

/// Whether the distance between two finite floats overflows their type. Their range is then computed at half its size.
fn is_too_wide<T: Ordered>(start: T, end: T) -> bool {
    let [start, end] = [start, end].map(|bound| bound.number().float());
    let greatest = if size_of::<T>() == 4 { f32::MAX.into() } else { f64::MAX };
    (end - start).abs() > greatest
}

fn half<T: Ordered>(float: T) -> T {
    Number::Double(float.number().float() / 2.0).exactly()
}
