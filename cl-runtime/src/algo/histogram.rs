//! Counting elements into bins.

use std::ops::{Bound, RangeBounds};

use super::{Scalar, within};
use crate::error::fail;
use crate::types::number::Number;
use crate::{
    Grid, Local, Queue, Readable, Result, Writable, cl_kernel, group_size, kernel, launch,
};

const LARGEST_GROUP: usize = 256;
const GROUPS_PER_UNIT: usize = 8;
/// The fewest elements that are worth a work-group's while, unless it has more bins than that.
const SHORTEST_SPAN: usize = 1 << 13;

/// Divides `range` into as many equal bins as `counts` has elements, and sets each to how many of `x` lie in that bin.
///
/// Elements outside the range and NaNs are not counted. Integers are divided exactly, so `0..=255` has 256 values. A
/// float within rounding of an edge between two bins can go to either. It does not wait.
///
/// ```
/// use cl_runtime::{algo, prelude::*};
///
/// let queue = Queue::best()?;
/// let (x, mut counts) = (Buffer::from_slice(&queue, &[0.1, 0.9, 1.0, 0.2, 7.0])?, Buffer::zeroed(&queue, 2)?);
/// algo::histogram(&queue, &x, 0.0..=1.0, &mut counts)?;
/// assert_eq!(counts.to_vec(&queue)?, [2, 2]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
///
/// # Errors
///
/// If the range is empty, lacks an end, or has a width that is not finite or too small to divide by, if there are no bins, or if there are 2^32 elements or bins or
/// more. Also if the queue is of another context, a buffer is mapped, or a command has failed.
#[track_caller]
pub fn histogram<T: Scalar>(
    queue: &Queue,
    x: &dyn Readable<T>,
    range: impl RangeBounds<T>,
    counts: &mut dyn Writable<u32>,
) -> Result<()> {
    count(queue, x, [range.start_bound(), range.end_bound()], counts).map_err(within("histogram"))
}

/// The arguments of `histogram.cl` that put an element into its bin.
struct Binning<T> {
    least: T,
    most: T,
    scale: T,
    whole: u64,
    fraction: u64,
}

impl<T: Scalar> Binning<T> {
    fn new(bounds: [Bound<&T>; 2], bins: usize) -> Result<Self> {
        let [Some((start, has_start)), Some((end, has_end))] = bounds.map(|bound| match bound {
            Bound::Included(value) => Some((value.number(), true)),
            Bound::Excluded(value) => Some((value.number(), false)),
            Bound::Unbounded => None,
        }) else {
            fail!(InvalidInput, "the range needs both its ends");
        };
        let (least, most, scale, ratio);
        if let (Number::Integer(start), Number::Integer(end)) = (start, end) {
            let (first, last) = (start + i128::from(!has_start), end - i128::from(!has_end));
            if first > last {
                fail!(InvalidInput, "there is no integer from {first} to {last}");
            }
            [least, most, scale] = [first, last, 0].map(|one| Number::Integer(one).exactly());
            ratio = ((bins as u128) << 64).div_ceil((last - first + 1) as u128);
        } else {
            let (start, end, is_single) = (start.float(), end.float(), size_of::<T>() == 4);
            let rounded = |number: f64| if is_single { f64::from(number as f32) } else { number };
            let below = |number: f64| {
                if is_single { f64::from((number as f32).next_down()) } else { number.next_down() }
            };
            let is_one_value = start == end && start.is_finite() && has_start && has_end;
            let factor =
                if is_one_value { 1.0 } else { rounded(bins as f64 / rounded(end - start)) };
            let ends = [
                if has_start { start } else { -below(-start) },
                if has_end { end } else { below(end) },
            ];
            if !(factor > 0.0 && factor.is_finite() && ends[0] <= ends[1]) {
                fail!(
                    InvalidInput,
                    "the range from {start} to {end} cannot be divided into {bins} bins"
                );
            }
            [least, most, scale] =
                [ends[0], ends[1], factor].map(|one| Number::Double(one).exactly());
            ratio = 0;
        }
        Ok(Self { least, most, scale, whole: (ratio >> 64) as u64, fraction: ratio as u64 })
    }
}

#[track_caller]
fn count<T: Scalar>(
    queue: &Queue,
    x: &dyn Readable<T>,
    bounds: [Bound<&T>; 2],
    counts: &mut dyn Writable<u32>,
) -> Result<()> {
    let (device, n, bins) = (queue.device(), x.len(), counts.len());
    if bins == 0 || u32::try_from(n.max(bins)).is_err() {
        fail!(
            InvalidInput,
            "it takes from 1 to 2^32 - 1 bins and as many elements at most, and not {bins} bins and {n} elements"
        );
    }
    let Binning { least, most, scale, whole, fraction } = Binning::new(bounds, bins)?;
    let has_own = bins * size_of::<u32>() <= device.limits().local_memory / 4 * 3;
    let is_float = !matches!(least.number(), Number::Integer(_));
    let [is_float, has_own, is_serial] =
        [is_float, has_own, group_size::is_serial(device)].map(usize::from);
    let bytes = size_of::<T>();
    let built = kernel!(count_bins::<T>).with_defines([is_float, bytes, has_own, is_serial]);
    let group =
        if is_serial == 1 { 1 } else { group_size::for_kernel(queue, LARGEST_GROUP, &built)? };
    let span = n.div_ceil(GROUPS_PER_UNIT * device.limits().compute_units).max(has_own * bins);
    let span = span.max(1).next_multiple_of(SHORTEST_SPAN);
    let (grid, own) = (Grid::of_groups(n.div_ceil(span), group), Local::new(has_own * bins));
    counts.fill(queue, 0)?;
    launch!(
        queue,
        grid,
        count_bins(
            x,
            span as u64,
            counts,
            own,
            least,
            most,
            scale,
            whole,
            fraction,
            is_float,
            bytes,
            has_own,
            is_serial
        )
    )
}

#[cl_kernel("src/algo/histogram.cl")]
fn count_bins<T>(
    x: &[T],
    #[cl(value = x.len())] n: u64,
    span: u64,
    counts: &mut [u32],
    #[cl(value = counts.len())] bins: u32,
    own: Local<u32>,
    least: T,
    most: T,
    scale: T,
    whole: u64,
    fraction: u64,
    #[cl(define)] IS_FLOAT: usize,
    #[cl(define)] BYTES: usize,
    #[cl(define)] HAS_OWN: usize,
    #[cl(define)] IS_SERIAL: usize,
);
