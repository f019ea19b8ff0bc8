//! Moving elements by index.

use super::as_u16::{as_u16, as_u16_mut};
use super::scratch::Scratch;
use super::spans::covering;
use super::{Index, max, same_length, within};
use crate::error::fail;
use crate::{ClType, Queue, Readable, Result, Writable, cl_kernel, kernel, launch};

/// How many values one launch scatters. An owner is a position among them, in 32 bits.
const BATCH: usize = 1 << 31;

/// Sets `out[i]` to `values[indices[i]]`. It waits for a check of the indices.
///
/// ```
/// use cl_runtime::{algo, prelude::*};
///
/// let queue = Queue::best()?;
/// let (letters, mut word) = (Buffer::from_slice(&queue, b"abn")?, Buffer::zeroed(&queue, 4)?);
/// algo::gather(&queue, &letters, &Buffer::from_slice(&queue, &[0u32, 2, 2, 0])?, &mut word)?;
/// assert_eq!(word.to_vec(&queue)?, b"anna");
/// # Ok::<(), cl_runtime::Error>(())
/// ```
///
/// # Errors
///
/// If an index is out of range, or `out` is not as long as `indices`. Nothing is written then.
/// Also if the queue is of another context, a buffer is mapped, or a command has failed.
#[track_caller]
pub fn gather<T: ClType, I: Index>(
    queue: &Queue,
    values: &dyn Readable<T>,
    indices: &dyn Readable<I>,
    out: &mut dyn Writable<T>,
) -> Result<()> {
    let outcome = match as_u16(values).zip(as_u16_mut(out)) {
        Some((values, mut out)) => checked_gather(queue, &values, indices, &mut out),
        None => checked_gather(queue, values, indices, out),
    };
    outcome.map_err(within("gather"))
}

#[track_caller]
fn checked_gather<T: ClType, I: Index>(
    queue: &Queue,
    values: &dyn Readable<T>,
    indices: &dyn Readable<I>,
    out: &mut dyn Writable<T>,
) -> Result<()> {
    same_length(("indices", indices.len()), ("out", out.len()))?;
    check_range(queue, indices, ("values", values.len()))?;
    let grid = covering(queue, &kernel!(gather_values::<T, I>), out.len())?;
    // SAFETY: `out` is as long as `indices`, and `check_range` has shown that each index is within
    // `values`. Each work-item writes only its own element of `out`.
    unsafe { launch!(queue, grid, gather_values(values, indices, out)) }
}

/// Sets `out[indices[i]]` to `values[i]`. It waits for a check of the indices.
///
/// Where an index is repeated, one of its values is written whole. Unless a value has 4 bytes,
/// that takes 4 bytes of [scratch](super::release_scratch) for each element of `out`.
///
/// # Errors
///
/// As for [`gather`], but it is `values` that must be as long as `indices`.
#[track_caller]
pub fn scatter<T: ClType, I: Index>(
    queue: &Queue,
    values: &dyn Readable<T>,
    indices: &dyn Readable<I>,
    out: &mut dyn Writable<T>,
) -> Result<()> {
    let outcome = match as_u16(values).zip(as_u16_mut(out)) {
        Some((values, mut out)) => checked_scatter(queue, &values, indices, &mut out),
        None => checked_scatter(queue, values, indices, out),
    };
    outcome.map_err(within("scatter"))
}

#[track_caller]
fn checked_scatter<T: ClType, I: Index>(
    queue: &Queue,
    values: &dyn Readable<T>,
    indices: &dyn Readable<I>,
    out: &mut dyn Writable<T>,
) -> Result<()> {
    same_length(("indices", indices.len()), ("values", values.len()))?;
    check_range(queue, indices, ("out", out.len()))?;
    let mut scratch = Scratch::of(queue);
    for start in (0..values.len()).step_by(BATCH) {
        let batch = start..values.len().min(start.saturating_add(BATCH));
        let (values, indices) = (values.slice(batch.clone()), indices.slice(batch));
        let grid = |kernel| covering(queue, &kernel, values.len());
        if size_of::<T>() == 4 {
            let grid = grid(kernel!(scatter_words::<T, I>))?;
            // SAFETY: `check_range` has shown that each index is within `out`, and `values` is as
            // long as `indices`. A `T` has 4 bytes and lies at a multiple of 4, so the kernel
            // can write it with one atomic, even where an index is repeated.
            unsafe { launch!(queue, grid, scatter_words(&values, &indices, out)) }?;
            continue;
        }
        let mut owners = scratch.keys.take(queue, out.len())?;
        let claims = grid(kernel!(claim_places::<T, I>))?;
        let writes = grid(kernel!(scatter_values::<T, I>))?;
        // SAFETY: each index is within `out`, `owners` is as long as `out`, and `values` as
        // `indices`. The first kernel leaves one work-item as the owner of each index, and in the
        // second only that owner writes the element of `out`.
        unsafe {
            launch!(queue, claims, claim_places::<T, I>(&indices, &mut owners))?;
            launch!(queue, writes, scatter_values(&values, &indices, out, &owners))?;
        }
    }
    Ok(())
}

#[track_caller]
fn check_range<I: Index>(
    queue: &Queue,
    indices: &dyn Readable<I>,
    (name, len): (&str, usize),
) -> Result<()> {
    if let Some(index) = max(queue, indices)?.map(I::into).filter(|&index| index >= len as u64) {
        fail!(InvalidInput, "the index {index} is out of range, since `{name}` has {len} elements");
    }
    Ok(())
}

#[cl_kernel("src/algo/permute.cl")]
unsafe fn gather_values<T, I>(
    #[cl(offset)] values: &[T],
    #[cl(offset)] indices: &[I],
    #[cl(offset)] out: &mut [T],
    #[cl(value = indices.len())] n: u64,
);

#[cl_kernel("src/algo/permute.cl")]
unsafe fn scatter_words<T, I>(
    #[cl(offset)] values: &[T],
    #[cl(offset)] indices: &[I],
    #[cl(offset)] out: &mut [T],
    #[cl(value = indices.len())] n: u64,
);

#[cl_kernel("src/algo/permute.cl")]
unsafe fn claim_places<T, I>(
    #[cl(offset)] indices: &[I],
    owners: &mut [u32],
    #[cl(value = indices.len())] n: u64,
);

#[cl_kernel("src/algo/permute.cl")]
unsafe fn scatter_values<T, I>(
    #[cl(offset)] values: &[T],
    #[cl(offset)] indices: &[I],
    #[cl(offset)] out: &mut [T],
    owners: &[u32],
    #[cl(value = indices.len())] n: u64,
);
