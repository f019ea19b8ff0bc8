//! Scans: each element combined with all before it.

use super::operator::{Fold, Operator};
use super::reduce::fold_spans;
use super::scratch::{FoldScratch, LookBack, Scratch};
use super::segments::Step;
use super::spans::Spans;
use super::tuned;
use super::{Number, same_length, within};
use crate::{ClType, Grid, Queue, Readable, Result, Writable, cl_kernel, kernel, launch};

/// The work-items of a tile on NVIDIA, and the packets of 16 bytes that each holds.
const TUNED_TILE: (usize, usize) = (512, 6);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scan {
    Exclusive,
    Inclusive,
}

/// Sets `y[i]` to the sum of `x[..i]`. Integers wrap.
///
/// Floats are rounded in another order than by a loop, so a sum can be a little below the one before it.
///
/// ```
/// use cl_runtime::{algo, prelude::*};
///
/// let queue = Queue::best()?;
/// let (sizes, mut starts) = (Buffer::from_slice(&queue, &[3, 1, 4])?, Buffer::zeroed(&queue, 3)?);
/// algo::exclusive_scan(&queue, &sizes, &mut starts)?;
/// assert_eq!(starts.to_vec(&queue)?, [0, 3, 4]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
///
/// # Errors
///
/// If the lengths differ, the queue is of another context, a buffer is mapped, or a command has failed.
#[track_caller]
pub fn exclusive_scan<T: Number>(
    queue: &Queue,
    x: &dyn Readable<T>,
    y: &mut dyn Writable<T>,
) -> Result<()> {
    Scan::Exclusive.sums(queue, Some(x), y).map_err(within("exclusive_scan"))
}

/// Sets `y[i]` to the sum of `x[..=i]`. Integers wrap.
///
/// # Errors
///
/// As for [`exclusive_scan`].
#[track_caller]
pub fn inclusive_scan<T: Number>(
    queue: &Queue,
    x: &dyn Readable<T>,
    y: &mut dyn Writable<T>,
) -> Result<()> {
    Scan::Inclusive.sums(queue, Some(x), y).map_err(within("inclusive_scan"))
}

/// As [`exclusive_scan`], from and to `x`.
///
/// # Errors
///
/// As for [`exclusive_scan`].
#[track_caller]
pub fn exclusive_scan_in_place<T: Number>(queue: &Queue, x: &mut dyn Writable<T>) -> Result<()> {
    Scan::Exclusive.sums(queue, None, x).map_err(within("exclusive_scan_in_place"))
}

/// As [`inclusive_scan`], from and to `x`.
///
/// # Errors
///
/// As for [`exclusive_scan`].
#[track_caller]
pub fn inclusive_scan_in_place<T: Number>(queue: &Queue, x: &mut dyn Writable<T>) -> Result<()> {
    Scan::Inclusive.sums(queue, None, x).map_err(within("inclusive_scan_in_place"))
}

impl<T: ClType> Operator<T> {
    /// Sets `y[i]` to all of `x[..i]` combined, and so `y[0]` to the identity.
    ///
    /// # Errors
    ///
    /// As for [`exclusive_scan`], and if the operator's text does not build.
    #[track_caller]
    pub fn exclusive_scan(
        &self,
        queue: &Queue,
        x: &dyn Readable<T>,
        y: &mut dyn Writable<T>,
    ) -> Result<()> {
        let outcome = self.scan(queue, Scan::Exclusive, Some(x), y);
        outcome.map_err(within("Operator::exclusive_scan"))
    }

    /// Sets `y[i]` to all of `x[..=i]` combined.
    ///
    /// # Errors
    ///
    /// As for [`Operator::exclusive_scan`].
    #[track_caller]
    pub fn inclusive_scan(
        &self,
        queue: &Queue,
        x: &dyn Readable<T>,
        y: &mut dyn Writable<T>,
    ) -> Result<()> {
        let outcome = self.scan(queue, Scan::Inclusive, Some(x), y);
        outcome.map_err(within("Operator::inclusive_scan"))
    }

    /// As [`Operator::exclusive_scan`], from and to `x`.
    ///
    /// # Errors
    ///
    /// As for [`Operator::exclusive_scan`].
    #[track_caller]
    pub fn exclusive_scan_in_place(&self, queue: &Queue, x: &mut dyn Writable<T>) -> Result<()> {
        let outcome = self.scan(queue, Scan::Exclusive, None, x);
        outcome.map_err(within("Operator::exclusive_scan_in_place"))
    }

    /// As [`Operator::inclusive_scan`], from and to `x`.
    ///
    /// # Errors
    ///
    /// As for [`Operator::exclusive_scan`].
    #[track_caller]
    pub fn inclusive_scan_in_place(&self, queue: &Queue, x: &mut dyn Writable<T>) -> Result<()> {
        let outcome = self.scan(queue, Scan::Inclusive, None, x);
        outcome.map_err(within("Operator::inclusive_scan_in_place"))
    }

    /// Without an `x`, it scans `y` in place.
    #[track_caller]
    fn scan(
        &self,
        queue: &Queue,
        scan: Scan,
        x: Option<&dyn Readable<T>>,
        y: &mut dyn Writable<T>,
    ) -> Result<()> {
        if let Some(fold) = self.fold(queue.device()) {
            return scan.alone(queue, x, y, &fold);
        }
        let y = y.region_mut();
        let x = x.map_or(y, |x| x.region());
        same_length(("x", x.len), ("y", y.len))?;
        let (segments, scratch) = (self.segments(queue, x), &mut *Scratch::of(queue));
        let step = if scan == Scan::Inclusive { Step::Inclusive } else { Step::Exclusive };
        segments.write(step, &mut segments.totals(scratch)?, [None, Some(y)])
    }
}

impl Scan {
    #[track_caller]
    fn sums<T: Number>(
        self,
        queue: &Queue,
        x: Option<&dyn Readable<T>>,
        y: &mut dyn Writable<T>,
    ) -> Result<()> {
        let (x, mut y) =
            (x.map(|x| x.cast::<T::Wrapping>()).transpose()?, y.cast_mut::<T::Wrapping>()?);
        self.alone(queue, x.as_ref().map(|x| x as _), &mut y, &Fold::sum())
    }

    /// As [`Scan::run`], for a caller that does not hold the queue's scratch.
    #[track_caller]
    fn alone<T: ClType>(
        self,
        queue: &Queue,
        x: Option<&dyn Readable<T>>,
        y: &mut dyn Writable<T>,
        fold: &Fold<T>,
    ) -> Result<()> {
        self.run(queue, x, y, fold, &mut Scratch::of(queue).folding)
    }

    /// Without an `x`, it scans `y` in place.
    #[track_caller]
    pub fn run<T: ClType>(
        self,
        queue: &Queue,
        x: Option<&dyn Readable<T>>,
        y: &mut dyn Writable<T>,
        fold: &Fold<T>,
        FoldScratch { given, totals, look_back, .. }: &mut FoldScratch,
    ) -> Result<()> {
        let (device, n) = (queue.device(), y.len());
        same_length(("x", x.map_or(n, |x| x.len())), ("y", n))?;
        if n == 0 {
            return Ok(());
        }
        let given = &fold.upload(queue, given)?;
        if matches!(size_of::<T>(), 4 | 8 | 16)
            && let Some(attempt) = tuned::attempt::<scan_at_once<T>>(queue, &fold.combine)
            && attempt.has_launched(self.at_once(queue, (x, y), fold, given, look_back))?
        {
            return Ok(());
        }

        let spans = Spans::of::<T>(device, n);
        if spans.count == 1 {
            return self.each_span(queue, spans, (x, y), fold, given, None);
        }
        let all_but_last = Spans { count: spans.count - 1, ..spans };
        let mut totals = totals.take(queue, all_but_last.count)?;
        fold_spans(queue, all_but_last, x.unwrap_or(y), "x", fold, given, &mut totals)?;
        self.each_span(queue, spans, (x, y), fold, given, Some(&totals))
    }

    /// The tuned scan. `x` is as long as `y`, and `T` has 4, 8 or 16 bytes.
    #[track_caller]
    fn at_once<T: ClType>(
        self,
        queue: &Queue,
        (x, y): (Option<&dyn Readable<T>>, &mut dyn Writable<T>),
        fold: &Fold<T>,
        given: &dyn Readable<T>,
        look_back: &mut LookBack,
    ) -> Result<()> {
        let ((group, loads), is_inclusive) = (TUNED_TILE, u32::from(self == Self::Inclusive));
        let (Fold { combine, identity, .. }, given) = (fold, fold.given.and(Some(given)));
        let tiles = (y.len() * size_of::<T>()).div_ceil(16 * loads * group);
        let (mut look_back, epoch) = look_back.take(queue, tiles * LookBack::LINE)?;
        // SAFETY: the size of `T` divides the 16 bytes that the kernel loads at once, `x` is as long
        // as `y`, and the grid has a work-group for each tile of them. `look_back` has a line of
        // notes for each tile, none with this `epoch`. A `Fold`'s texts have no undefined behaviour.
        unsafe {
            launch!(
                queue,
                Grid::of_groups(tiles, group),
                scan_at_once(
                    x,
                    y,
                    given,
                    &mut look_back,
                    epoch,
                    combine,
                    identity,
                    is_inclusive,
                    group,
                    loads
                )
            )
        }
    }

    /// `x` is as long as `y`. With several spans, `totals` has the fold of each but the last.
    #[track_caller]
    fn each_span<T: ClType>(
        self,
        queue: &Queue,
        spans: Spans,
        (x, y): (Option<&dyn Readable<T>>, &mut dyn Writable<T>),
        Fold { combine, identity, .. }: &Fold<T>,
        given: &dyn Readable<T>,
        totals: Option<&dyn Readable<T>>,
    ) -> Result<()> {
        let is_inclusive = u32::from(self == Self::Inclusive);
        let spans = spans.fit(queue, || {
            let kernel = kernel!(scan_spans::<T>).with_text(&**combine).with_text(&**identity);
            kernel.with_defines([is_inclusive])
        })?;
        let (Spans { group, run, len, .. }, is_in_place) = (spans, u32::from(x.is_none()));
        // `given` stands in for the buffers that the kernel will not read.
        let (x, totals) = (x.unwrap_or(given), totals.unwrap_or(given));
        // SAFETY: `x` is as long as `y`, or else the scan is in place and does not read it. `totals`
        // has an entry for each span but the last, or else there is one span and it is not read. Each work-group
        // writes only its own span of `y`. A `Fold`'s texts have no undefined behaviour.
        unsafe {
            launch!(
                queue,
                spans.grid(),
                scan_spans(
                    x,
                    y,
                    is_in_place,
                    len as u64,
                    given,
                    totals,
                    combine,
                    identity,
                    is_inclusive,
                    group,
                    run
                )
            )
        }
    }
}

#[cl_kernel("src/algo/scan/portable.cl", name = "scan")]
unsafe fn scan_spans<Total>(
    #[cl(offset)] x: &[Total],
    #[cl(offset)] y: &mut [Total],
    is_in_place: u32,
    #[cl(value = y.len())] n: u64,
    span: u64,
    given: &[Total],
    totals: &[Total],
    #[cl(define)] COMBINE: &str,
    #[cl(define)] IDENTITY: &str,
    #[cl(define)] IS_INCLUSIVE: u32,
    #[cl(define)] GROUP: usize,
    #[cl(define)] RUN: usize,
);

#[cl_kernel("src/algo/scan/nvidia.cl", name = "scan")]
unsafe fn scan_at_once<Total>(
    #[cl(offset)] x: Option<&[Total]>,
    #[cl(offset)] y: &mut [Total],
    #[cl(value = y.len())] n: u64,
    given: Option<&[Total]>,
    #[cl(name = "board")] look_back: &mut [u64],
    epoch: u32,
    #[cl(define)] COMBINE: &str,
    #[cl(define)] IDENTITY: &str,
    #[cl(define)] IS_INCLUSIVE: u32,
    #[cl(define)] GROUP: usize,
    #[cl(define)] LOADS: usize,
);
