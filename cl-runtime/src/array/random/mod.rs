//! Random fills.

use std::ops::{Bound, Range, RangeBounds};

use ndarray::{Dimension, Order};

use super::element::sealed::Kind;
use super::{Array, ArrayBase, DataMut, Floating, Geometry, Integral, Ordered};
use crate::error::fail;
use crate::types::number::Number;
use crate::{ClType, Grid, Memory, Result, cl_kernel, group_size, launch};

/// The blocks of a CPU's work-item.
const CPU_SPAN: usize = 4096;
/// On a GPU: the most work-items for each compute unit, and what the grid is a multiple of.
const ITEMS_PER_UNIT: usize = 16384;
const GROUP: usize = 256;

/// A generator of random numbers that fills arrays on their device. It is not for cryptography.
///
/// It is Philox4x32-10, which makes each block of 128 bits from the seed and a counter alone. A fill counts
/// the elements in C order, so a seed gives the same bits on every device and for any strides. Each fill
/// moves the counter past the blocks that it has used.
///
/// ```
/// use cl_runtime::array::{Array, Random};
///
/// let mut x = Array::<f32, _>::zeros(&cl_runtime::Queue::best()?, 100_000)?;
/// Random::new(7).normal(&mut x, 10.0, 2.0)?;
/// assert!((x.mean()? - 10.0).abs() < 0.05 && (x.var(1.0)? - 4.0).abs() < 0.1);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Random {
    seed: u64,
    counter: u128,
}

#[derive(Clone, Copy)]
enum Distribution {
    Bits,
    Uniform,
    Normal,
    Integers,
}

impl Random {
    /// The generator for a seed, with its counter at 0.
    pub fn new(seed: u64) -> Self {
        Self::at(seed, 0)
    }

    /// The generator for a seed, with its counter anywhere. Those whose counters lie far apart are independent.
    pub fn at(seed: u64, counter: u128) -> Self {
        Self { seed, counter }
    }

    /// The number of its next block, from which [`Random::at`] can go on.
    pub fn counter(&self) -> u128 {
        self.counter
    }

    /// Fills an array with the generator's own words, four from each block. Like each fill, it does not wait.
    ///
    /// An array that is not contiguous in C order is filled through a temporary one.
    ///
    /// # Errors
    ///
    /// As for [`ArrayBase::fill`], and if the device has no room.
    #[track_caller]
    pub fn bits<D: Dimension>(
        &mut self,
        array: &mut ArrayBase<impl DataMut<Elem = u32>, D>,
    ) -> Result<()> {
        self.fill(array, Distribution::Bits, [0; 3])
    }

    /// Fills an array with floats that are spread evenly over `range`. Each has 24 or 53 random bits.
    ///
    /// # Errors
    ///
    /// If the range is empty or its width is not finite, and as for [`Random::bits`].
    #[track_caller]
    pub fn uniform<T: Floating + Ordered, D: Dimension>(
        &mut self,
        array: &mut ArrayBase<impl DataMut<Elem = T>, D>,
        range: Range<T>,
    ) -> Result<()> {
        let [start, end] = [range.start, range.end].map(|bound| bound.number().float());
        let (width, greatest) = match size_of::<T>() {
            4 => (f64::from(end as f32 - start as f32), f64::from((end as f32).next_down())),
            _ => (end - start, end.next_down()),
        };
        if !(width > 0.0 && width.is_finite()) {
            fail!(
                InvalidInput,
                "the range from {start} to {end} is empty, or its width is not finite"
            );
        }
        let numbers = [start, width, greatest].map(|number| Number::Double(number).exactly());
        self.fill(array, Distribution::Uniform, numbers)
    }

    /// Fills an array with floats from the normal distribution, which reach 6.7 deviations from the mean for `f32`, and 8.6 for `f64`.
    ///
    /// # Errors
    ///
    /// If the deviation is negative or either is not finite, and as for [`Random::bits`].
    #[track_caller]
    pub fn normal<T: Floating + Ordered, D: Dimension>(
        &mut self,
        array: &mut ArrayBase<impl DataMut<Elem = T>, D>,
        mean: T,
        deviation: T,
    ) -> Result<()> {
        let [middle, spread] = [mean, deviation].map(|one| one.number().float());
        if !(middle.is_finite() && spread.is_finite() && spread >= 0.0) {
            fail!(
                InvalidInput,
                "there is no normal distribution with the mean {middle} and the deviation {spread}"
            );
        }
        self.fill(array, Distribution::Normal, [mean, deviation, mean])
    }

    /// Fills an array with integers that are spread evenly over `range`, such as `1..=6` or `..`.
    ///
    /// # Errors
    ///
    /// If the range is empty, and as for [`Random::bits`].
    #[track_caller]
    pub fn integers<T: Integral + Ordered, D: Dimension>(
        &mut self,
        array: &mut ArrayBase<impl DataMut<Elem = T>, D>,
        range: impl RangeBounds<T>,
    ) -> Result<()> {
        let Kind::Integer(least, end) = T::KIND else { unreachable!("it is an integer") };
        let included = |bound: Bound<&T>, inward: i128, limit| match bound.map(|one| one.number()) {
            Bound::Included(Number::Integer(value)) => value,
            Bound::Excluded(Number::Integer(value)) => value + inward,
            _ => limit,
        };
        let (first, last) =
            (included(range.start_bound(), 1, least), included(range.end_bound(), -1, end - 1));
        if first > last {
            fail!(InvalidInput, "there is no integer from {first} to {last}");
        }
        let numbers = [first, last, last].map(|number| Number::Integer(number).exactly());
        self.fill(array, Distribution::Integers, numbers)
    }

    #[track_caller]
    fn fill<T: ClType, D: Dimension>(
        &mut self,
        array: &mut ArrayBase<impl DataMut<Elem = T>, D>,
        distribution: Distribution,
        numbers @ [a, b, c]: [T; 3],
    ) -> Result<()> {
        let (queue, bytes) = (&array.queue.clone(), size_of::<T>());
        let per_block = match distribution {
            Distribution::Integers => 8 / bytes.max(4),
            _ => 16 / bytes,
        };
        let start = array.data.elements().slice(array.geometry.span()).offset();
        if !array.is_standard_layout() || !start.is_multiple_of(per_block) {
            let geometry = Geometry::packed(array.shape(), Order::C)?;
            // SAFETY: the fill writes each element of `packed` before `assign` reads it.
            let mut packed = unsafe { Array::<T, D>::uninit(queue, geometry, Memory::Device) }?;
            self.fill(&mut packed, distribution, numbers)?;
            return array.assign(&packed);
        }
        let (blocks, seed, counter) = (array.len().div_ceil(per_block), self.seed, self.counter);
        let (is_serial, units) =
            (group_size::is_serial(queue.device()), queue.device().limits().compute_units);
        let grid = match is_serial {
            true => Grid::of_groups(blocks.div_ceil(CPU_SPAN), 1),
            false => blocks.min(units * ITEMS_PER_UNIT).next_multiple_of(GROUP).into(),
        };
        let (low, high, kind) = (counter as u64, (counter >> 64) as u64, distribution as u8);
        launch!(
            queue,
            grid,
            fill_random(array, seed, low, high, a, b, c, kind, bytes, per_block, is_serial.into())
        )?;
        self.counter = counter.wrapping_add(blocks as u128);
        Ok(())
    }
}

#[cl_kernel(
    "src/array/random/random.cl",
    define(
        BITS = { Distribution::Bits as u8 },
        UNIFORM = { Distribution::Uniform as u8 },
        NORMAL = { Distribution::Normal as u8 }
    )
)]
fn fill_random<T>(
    out: &mut [T],
    #[cl(value = out.len())] n: u64,
    #[cl(value = CPU_SPAN)] span: u64,
    seed: u64,
    counter_low: u64,
    counter_high: u64,
    a: T,
    b: T,
    c: T,
    #[cl(define)] DISTRIBUTION: u8,
    #[cl(define)] BYTES: usize,
    #[cl(define)] PER_BLOCK: usize,
    #[cl(define)] IS_SERIAL: u8,
);
