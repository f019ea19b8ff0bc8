//! Keeping the flagged elements.

use super::as_u16::{as_u16, as_u16_mut};
use super::operator::Fold;
use super::reduce::fold_spans;
use super::scratch::Scratch;
use super::segments::Collection;
use super::spans::Spans;
use super::{Flag, same_length, within};
use crate::error::fail;
use crate::{ClType, Queue, Readable, Result, Writable, cl_kernel, kernel, launch};

/// Copies the values whose flag is not 0 to the start of `out`, in their order, and returns how many.
///
/// ```
/// use cl_runtime::{algo, prelude::*};
///
/// let queue = Queue::best()?;
/// let (letters, mut kept) = (Buffer::from_slice(&queue, b"cart")?, Buffer::zeroed(&queue, 4)?);
/// let count = algo::compact(&queue, &letters, &Buffer::from_slice(&queue, &[1, 1, 0, 1])?, &mut kept)?;
/// assert_eq!(kept.slice(..count).to_vec(&queue)?, b"cat");
/// # Ok::<(), cl_runtime::Error>(())
/// ```
///
/// # Errors
///
/// If `flags` is not as long as `values`, or `out` is too short. Nothing is written then. Also if
/// the queue is of another context, a buffer is mapped, or a command has failed.
#[track_caller]
pub fn compact<T: ClType, F: Flag>(
    queue: &Queue,
    values: &dyn Readable<T>,
    flags: &dyn Readable<F>,
    out: &mut dyn Writable<T>,
) -> Result<usize> {
    let outcome = match as_u16(values).zip(as_u16_mut(out)) {
        Some((values, mut out)) => count_and_keep(queue, &values, flags, &mut out),
        None => count_and_keep(queue, values, flags, out),
    };
    outcome.map_err(within("compact"))
}

#[track_caller]
fn count_and_keep<T: ClType, F: Flag>(
    queue: &Queue,
    values: &dyn Readable<T>,
    flags: &dyn Readable<F>,
    out: &mut dyn Writable<T>,
) -> Result<usize> {
    same_length(("values", values.len()), ("flags", flags.len()))?;
    let Scratch { counts, folding, .. } = &mut *Scratch::of(queue);
    let check = |count: usize, room: usize| {
        if count > room {
            fail!(InvalidInput, "{count} values are flagged, but `out` has room for {room}");
        }
        Ok(count)
    };
    let collection =
        Collection::<F, T> { keys: flags, out_keys: None, values: Some((values, out)), fold: None };
    if let Some(count) = collection.tuned(queue, folding)? {
        return check(count, out.len());
    }

    let spans = Spans::of::<u32>(queue.device(), flags.len());
    let mut totals = counts.take::<u64>(queue, spans.count)?;
    let sum = Fold::sum();
    let given = sum.upload(queue, &mut folding.given)?;
    fold_spans(queue, spans, flags, "x != 0", &sum, &given, &mut totals)?;
    let mut count = None;
    // If all values would fit, the device need not stand still while the host looks at the number.
    if out.len() < values.len() {
        count = Some(check(totals.to_vec(queue)?.iter().sum::<u64>() as usize, out.len())?);
    }
    let spans = spans.fit(queue, || kernel!(keep_flagged::<T, F>))?;
    let (Spans { group, run, .. }, grid, span) = (spans, spans.grid(), spans.len as u64);
    // SAFETY: `values` is as long as `flags`. `totals` holds the count of these flags in each of these spans, so each
    // work-group writes a part of `out` of its own. `out` has room for all values, or has been checked to have it for those.
    unsafe { launch!(queue, grid, keep_flagged(values, flags, out, span, &totals, group, run)) }?;
    match count {
        Some(count) => Ok(count),
        None => Ok(totals.to_vec(queue)?.iter().sum::<u64>() as usize),
    }
}

#[cl_kernel("src/algo/compact.cl")]
unsafe fn keep_flagged<T, F>(
    #[cl(offset)] values: &[T],
    #[cl(offset)] flags: &[F],
    #[cl(offset)] out: &mut [T],
    #[cl(value = flags.len())] n: u64,
    span: u64,
    totals: &[u64],
    #[cl(define)] GROUP: usize,
    #[cl(define)] RUN: usize,
);
