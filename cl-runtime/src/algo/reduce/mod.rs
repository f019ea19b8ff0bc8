//! Reductions.

use super::operator::{Fold, Operator};
use super::scratch::{FoldScratch, LookBack, Scratch};
use super::spans::Spans;
use super::tuned;
use super::{Number, elements::sealed::Extremes, within};
use crate::{ClType, Grid, Queue, Readable, Result, Writable, cl_kernel, kernel, launch};

/// On NVIDIA: the work-items of a group, the packets of 16 bytes that each loads at once, and the
/// groups that fill a multiprocessor.
const TUNED_GRID: (usize, usize, usize) = (512, 2, 4);

/// The sum of the elements, lane by lane for vectors. Integers wrap.
///
/// Floats are added in another order than a loop would, so the last bits can differ from its sum.
///
/// # Errors
///
/// If the queue is of another context, `x` is mapped for writing or hidden from kernels, or a command has failed.
#[track_caller]
pub fn sum<T: Number>(queue: &Queue, x: &dyn Readable<T>) -> Result<T> {
    let sum = reduce(queue, &x.cast::<T::Wrapping>()?, "x", &Fold::<T::Wrapping>::sum());
    sum.map(bytemuck::cast).map_err(within("sum"))
}

/// The least element, lane by lane for vectors, unless there is none. A NaN counts only if all are, as for [`f32::min`].
///
/// # Errors
///
/// As for [`sum`].
#[track_caller]
pub fn min<T: Number>(queue: &Queue, x: &dyn Readable<T>) -> Result<Option<T>> {
    let Extremes { prefix, highest, .. } = T::EXTREMES;
    let fold = Fold::commuting(format!("return {prefix}min(a, b);"), format!("(T)({highest})"));
    Ok(extreme::<T, T::Compared>(queue, x, "x", &fold).map_err(within("min"))?.map(bytemuck::cast))
}

/// The greatest element, as [`min`] gives the least.
///
/// # Errors
///
/// As for [`sum`].
#[track_caller]
pub fn max<T: Number>(queue: &Queue, x: &dyn Readable<T>) -> Result<Option<T>> {
    let Extremes { prefix, lowest, .. } = T::EXTREMES;
    let fold = Fold::commuting(format!("return {prefix}max(a, b);"), format!("(T)({lowest})"));
    Ok(extreme::<T, T::Compared>(queue, x, "x", &fold).map_err(within("max"))?.map(bytemuck::cast))
}

/// [`min`] and [`max`] in one pass. For vectors they are the corners of the bounding box.
///
/// ```
/// use cl_runtime::{algo, prelude::*};
///
/// let queue = Queue::best()?;
/// let points = Buffer::from_slice(&queue, &[Float2::new(1.0, 5.0), Float2::new(2.0, -3.0)])?;
/// assert_eq!(algo::bounds(&queue, &points)?, Some((Float2::new(1.0, -3.0), Float2::new(2.0, 5.0))));
/// # Ok::<(), cl_runtime::Error>(())
/// ```
///
/// # Errors
///
/// As for [`sum`].
#[track_caller]
pub fn bounds<T: Number>(queue: &Queue, x: &dyn Readable<T>) -> Result<Option<(T, T)>> {
    let Extremes { prefix, highest, lowest } = T::EXTREMES;
    // An array arrives in a struct, as its field `value`.
    let pair = |first, second| format!("(Total){{{{ {first}, {second} }}}}");
    let pick = |name, at| format!("{prefix}{name}(a.value[{at}], b.value[{at}])");
    let constant = |value| format!("(__typeof__(((Total *)0)->value[0]))({value})");
    let fold = Fold::<[T::Compared; 2]>::commuting(
        format!("return {};", pair(pick("min", 0), pick("max", 1))),
        pair(constant(highest), constant(lowest)),
    );
    let both = extreme(queue, x, "(Total){{ x, x }}", &fold).map_err(within("bounds"))?;
    Ok(both.map(|both| both.map(bytemuck::cast).into()))
}

#[track_caller]
fn extreme<T: Number, Total: ClType>(
    queue: &Queue,
    x: &dyn Readable<T>,
    lift: &str,
    fold: &Fold<Total>,
) -> Result<Option<Total>> {
    if x.is_empty() {
        return Ok(None);
    }
    reduce(queue, &x.cast::<T::Compared>()?, lift, fold).map(Some)
}

impl<T: ClType> Operator<T> {
    /// All elements combined, or the identity if there are none.
    ///
    /// # Errors
    ///
    /// As for [`sum`], and if the operator's text does not build.
    #[track_caller]
    pub fn reduce(&self, queue: &Queue, x: &dyn Readable<T>) -> Result<T> {
        let outcome = match self.fold(queue.device()) {
            Some(fold) => reduce(queue, x, "x", &fold),
            None => self.reduce_checked(queue, x),
        };
        outcome.map_err(within("Operator::reduce"))
    }

    #[track_caller]
    fn reduce_checked(&self, queue: &Queue, x: &dyn Readable<T>) -> Result<T> {
        let scratch = &mut *Scratch::of(queue);
        let totals = self.segments(queue, x.region()).totals(scratch)?.values;
        totals.get(queue, totals.len() - 1)
    }
}

/// `lift` is C that makes a `Total` of an element `x`.
#[track_caller]
fn reduce<T: ClType, Total: ClType>(
    queue: &Queue,
    x: &dyn Readable<T>,
    lift: &str,
    fold: &Fold<Total>,
) -> Result<Total> {
    let FoldScratch { given, totals, result, look_back } = &mut Scratch::of(queue).folding;
    let (device, mut result) = (queue.device(), result.take_result(queue)?);
    if fold.commutes
        && 16 % size_of::<T>() == 0
        && let Some(attempt) = tuned::attempt::<reduce_at_once<T, Total>>(queue, &fold.combine)
        && attempt.has_launched(reduce_tuned(queue, x, lift, fold, look_back, &mut result))?
    {
        return result.get(queue, 0);
    }

    let given = &fold.upload(queue, given)?;
    let spans = Spans::of::<Total>(device, x.len());
    if spans.count == 1 {
        fold_spans(queue, spans, x, lift, fold, given, &mut result)?;
    } else {
        let mut totals = totals.take(queue, spans.count)?;
        fold_spans(queue, spans, x, lift, fold, given, &mut totals)?;
        let one = Spans::one::<Total>(device, spans.count);
        fold_spans(queue, one, &totals, "x", fold, given, &mut result)?;
    }
    result.get(queue, 0)
}

/// The operator commutes, and the size of `T` divides 16.
#[track_caller]
fn reduce_tuned<T: ClType, Total: ClType>(
    queue: &Queue,
    x: &dyn Readable<T>,
    lift: &str,
    Fold { combine, identity, .. }: &Fold<Total>,
    look_back: &mut LookBack,
    result: &mut dyn Writable<Total>,
) -> Result<()> {
    let (group, loads, per_unit) = TUNED_GRID;
    let tiles = (x.len() * size_of::<T>()).div_ceil(16 * loads * group);
    let groups = tiles.clamp(1, per_unit * queue.device().limits().compute_units);
    let (mut look_back, epoch) = look_back.take(queue, groups * LookBack::LINE)?;
    // SAFETY: the size of `T` divides the 16 bytes that the kernel loads at once, and the kernel
    // reads only within `x`. `look_back` has a line of notes for each work-group, none with this
    // `epoch`, and `result` has one element. The texts of a `Fold` have no undefined behaviour.
    unsafe {
        launch!(
            queue,
            Grid::of_groups(groups, group),
            reduce_at_once(x, &mut look_back, epoch, result, lift, combine, identity, group, loads)
        )
    }
}

/// Gives each of the `spans` of `x` its entry of `totals`. `given` is what `fold` has uploaded.
#[track_caller]
pub(super) fn fold_spans<T: ClType, Total: ClType>(
    queue: &Queue,
    spans: Spans,
    x: &dyn Readable<T>,
    lift: &str,
    fold: &Fold<Total>,
    given: &dyn Readable<Total>,
    totals: &mut dyn Writable<Total>,
) -> Result<()> {
    let (Fold { combine, identity, .. }, commutes) = (fold, u8::from(fold.commutes));
    let spans = spans.fit(queue, || {
        let kernel = kernel!(reduce_spans::<T, Total>).with_text(lift);
        kernel.with_text(&**combine).with_text(&**identity).with_defines([commutes])
    })?;
    let (Spans { group, run, .. }, span) = (spans, spans.len as u64);
    // SAFETY: the kernel reads only within `x`, and its contract checks that `totals` has an entry
    // for each work-group. `given` has the one element that the identity may be read from. Neither
    // the texts of a `Fold` nor this module's `lift`s have undefined behaviour.
    unsafe {
        launch!(
            queue,
            spans.grid(),
            reduce_spans(x, span, given, totals, lift, combine, identity, commutes, group, run)
        )
    }
}

#[cl_kernel("src/algo/reduce/portable.cl", name = "reduce", requires(totals.len() >= grid.groups(0)))]
unsafe fn reduce_spans<Element, Total>(
    #[cl(offset)] x: &[Element],
    #[cl(value = x.len())] n: u64,
    span: u64,
    given: &[Total],
    totals: &mut [Total],
    #[cl(define)] LIFT: &str,
    #[cl(define)] COMBINE: &str,
    #[cl(define)] IDENTITY: &str,
    #[cl(define)] COMMUTES: u8,
    #[cl(define)] GROUP: usize,
    #[cl(define)] RUN: usize,
);

#[cl_kernel("src/algo/reduce/nvidia.cl", name = "reduce")]
unsafe fn reduce_at_once<Element, Total>(
    #[cl(offset)] x: &[Element],
    #[cl(value = x.len())] n: u64,
    #[cl(name = "board")] look_back: &mut [u64],
    epoch: u32,
    result: &mut [Total],
    #[cl(define)] LIFT: &str,
    #[cl(define)] COMBINE: &str,
    #[cl(define)] IDENTITY: &str,
    #[cl(define)] GROUP: usize,
    #[cl(define)] LOADS: usize,
);
