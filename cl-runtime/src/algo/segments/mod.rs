//! What works on runs of equal keys: reductions, scans, and keeping one key of each.

use bytemuck::Zeroable;

use super::operator::{Combine, Fold, Operator};
use super::scratch::Scratch;
use super::{Number, Scalar, same_length, within};
use crate::error::fail;
use crate::memory::Region;
use crate::{ClType, Queue, Readable, Result, Writable};

mod nvidia;
mod portable;

pub(super) use nvidia::Collection;
pub(super) use portable::{Segments, Step};

/// Copies the first of each run of equal `keys` to the start of `out`, and returns how many.
///
/// Keys are compared with `==`, so each NaN is a run of its own. Sort them first to get each distinct key once.
///
/// # Errors
///
/// If `out` is too short. Nothing is written then. Also if the queue is of another context, a buffer is mapped, or a command has failed.
#[track_caller]
pub fn unique<K: Scalar>(
    queue: &Queue,
    keys: &dyn Readable<K>,
    out: &mut dyn Writable<K>,
) -> Result<usize> {
    addition::<u8>().collect(queue, (keys, out), None, Some(Fold::sum())).map_err(within("unique"))
}

/// For each run of equal `keys`, writes that key to `out_keys` and the sum of its `values` to `sums`, and returns how many runs.
///
/// ```
/// use cl_runtime::{algo, prelude::*};
///
/// let queue = Queue::best()?;
/// let (days, rain) = (Buffer::from_slice(&queue, &[4, 4, 9, 4])?, Buffer::from_slice(&queue, &[1.0, 2.0, 5.0, 8.0])?);
/// let (mut keys, mut sums) = (Buffer::zeroed(&queue, 3)?, Buffer::zeroed(&queue, 3)?);
/// assert_eq!(algo::reduce_by_key(&queue, &days, &rain, &mut keys, &mut sums)?, 3);
/// assert_eq!((keys.to_vec(&queue)?, sums.to_vec(&queue)?), (vec![4, 9, 4], vec![3.0, 5.0, 8.0]));
/// # Ok::<(), cl_runtime::Error>(())
/// ```
///
/// # Errors
///
/// If `values` is not as long as `keys`, and as for [`unique`].
#[track_caller]
pub fn reduce_by_key<K: Scalar, T: Number>(
    queue: &Queue,
    keys: &dyn Readable<K>,
    values: &dyn Readable<T>,
    out_keys: &mut dyn Writable<K>,
    sums: &mut dyn Writable<T>,
) -> Result<usize> {
    let (values, mut sums) = (values.cast::<T::Wrapping>()?, sums.cast_mut::<T::Wrapping>()?);
    let fold = Fold::commuting("return a + b;", "(T)(0)");
    addition()
        .collect(queue, (keys, out_keys), Some((&values, &mut sums)), Some(fold))
        .map_err(within("reduce_by_key"))
}

/// A segmented scan: as [`inclusive_scan`](super::inclusive_scan), starting anew with each run of equal `keys`.
///
/// # Errors
///
/// If the three lengths differ, the queue is of another context, a buffer is mapped, or a command has failed.
#[track_caller]
pub fn inclusive_scan_by_key<K: Scalar, T: Number>(
    queue: &Queue,
    keys: &dyn Readable<K>,
    x: &dyn Readable<T>,
    y: &mut dyn Writable<T>,
) -> Result<()> {
    addition()
        .scan_by_key(queue, Step::Inclusive, keys, x, y)
        .map_err(within("inclusive_scan_by_key"))
}

/// A segmented scan: as [`exclusive_scan`](super::exclusive_scan), starting anew with each run of equal `keys`.
///
/// # Errors
///
/// As for [`inclusive_scan_by_key`].
#[track_caller]
pub fn exclusive_scan_by_key<K: Scalar, T: Number>(
    queue: &Queue,
    keys: &dyn Readable<K>,
    x: &dyn Readable<T>,
    y: &mut dyn Writable<T>,
) -> Result<()> {
    addition()
        .scan_by_key(queue, Step::Exclusive, keys, x, y)
        .map_err(within("exclusive_scan_by_key"))
}

/// In a checked kernel, signed integers wrap too.
fn addition<T: ClType + Zeroable>() -> Operator<T> {
    Operator { identity: T::zeroed(), combine: Combine::Text("return a + b;".into()) }
}

/// The input and the output of one type.
type Both<'a, T> = (&'a dyn Readable<T>, &'a mut dyn Writable<T>);

impl<T: ClType> Operator<T> {
    /// As [`reduce_by_key`], with this operator. The kernel is checked, so an operator's text must be fit for that.
    ///
    /// # Errors
    ///
    /// As for [`reduce_by_key`], and if the operator's text does not build.
    #[track_caller]
    pub fn reduce_by_key<K: Scalar>(
        &self,
        queue: &Queue,
        keys: &dyn Readable<K>,
        values: &dyn Readable<T>,
        out_keys: &mut dyn Writable<K>,
        totals: &mut dyn Writable<T>,
    ) -> Result<usize> {
        let outcome = self.collect(
            queue,
            (keys, out_keys),
            Some((values, totals)),
            self.fold(queue.device()),
        );
        outcome.map_err(within("Operator::reduce_by_key"))
    }

    /// As [`inclusive_scan_by_key`], with this operator.
    ///
    /// # Errors
    ///
    /// As for [`inclusive_scan_by_key`], and if the operator's text does not build.
    #[track_caller]
    pub fn inclusive_scan_by_key<K: Scalar>(
        &self,
        queue: &Queue,
        keys: &dyn Readable<K>,
        x: &dyn Readable<T>,
        y: &mut dyn Writable<T>,
    ) -> Result<()> {
        let outcome = self.scan_by_key(queue, Step::Inclusive, keys, x, y);
        outcome.map_err(within("Operator::inclusive_scan_by_key"))
    }

    /// As [`exclusive_scan_by_key`], with this operator.
    ///
    /// # Errors
    ///
    /// As for [`Operator::inclusive_scan_by_key`].
    #[track_caller]
    pub fn exclusive_scan_by_key<K: Scalar>(
        &self,
        queue: &Queue,
        keys: &dyn Readable<K>,
        x: &dyn Readable<T>,
        y: &mut dyn Writable<T>,
    ) -> Result<()> {
        let outcome = self.scan_by_key(queue, Step::Exclusive, keys, x, y);
        outcome.map_err(within("Operator::exclusive_scan_by_key"))
    }

    /// `values` as one run.
    pub(super) fn segments<'a>(&'a self, queue: &'a Queue, values: Region<'a>) -> Segments<'a, T> {
        let Self { identity, combine } = self;
        Segments { queue, len: values.len, keys: None, values: Some(values), identity, combine }
    }

    #[track_caller]
    fn scan_by_key<K: Scalar>(
        &self,
        queue: &Queue,
        step: Step,
        keys: &dyn Readable<K>,
        x: &dyn Readable<T>,
        y: &mut dyn Writable<T>,
    ) -> Result<()> {
        same_length(("keys", keys.len()), ("x", x.len()))?;
        same_length(("x", x.len()), ("y", y.len()))?;
        let segments =
            Segments { keys: Some((keys.region(), K::LAYOUT)), ..self.segments(queue, x.region()) };
        let scratch = &mut *Scratch::of(queue);
        segments.write(step, &mut segments.totals(scratch)?, [None, Some(y.region_mut())])
    }

    /// `fold` is the same operator, if the tuned kernel may have it.
    #[track_caller]
    fn collect<K: Scalar>(
        &self,
        queue: &Queue,
        (keys, out_keys): Both<K>,
        mut values: Option<Both<T>>,
        fold: Option<Fold<T>>,
    ) -> Result<usize> {
        let len = keys.len();
        same_length(("keys", len), ("values", values.as_ref().map_or(len, |both| both.0.len())))?;
        let room = values.as_ref().map_or(usize::MAX, |both| both.1.len()).min(out_keys.len());
        let check = |count: usize| {
            if count > room {
                fail!(
                    InvalidInput,
                    "the keys have {count} runs, but an output has room for {room}"
                );
            }
            Ok(count)
        };
        let scratch = &mut *Scratch::of(queue);
        if let Some(fold) = &fold {
            let values = values.as_mut().map(|(values, out)| (*values, &mut **out as _));
            let fold = values.is_some().then_some(fold);
            let collection = Collection { keys, out_keys: Some(out_keys), values, fold };
            if let Some(count) = collection.tuned(queue, &mut scratch.folding)? {
                return check(count);
            }
        }

        let (values, out) = values.map(|(values, out)| (values.region(), out.region_mut())).unzip();
        let (Self { identity, combine }, keys) = (self, Some((keys.region(), K::LAYOUT)));
        let segments = Segments { queue, len, keys, values, identity, combine };
        let mut running = segments.totals(scratch)?;
        let count = check(running.heads.get(queue, running.heads.len() - 1)? as usize)?;
        segments.write(Step::Collect, &mut running, [Some(out_keys.region_mut()), out])?;
        Ok(count)
    }
}
