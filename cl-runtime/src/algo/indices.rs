//! Kernels that write positions.

use super::spans::covering;
use super::{Index, within};
use crate::error::fail;
use crate::{Queue, Readable, Result, Writable, cl_kernel, kernel, launch};

/// Sets `offsets[k]` to how many of the sorted `keys` are below `k`, which is where the key `k` starts.
///
/// With one more offset than there are possible keys, each key's elements are
/// `offsets[k]..offsets[k + 1]`. If the keys are not sorted, each offset is some number up to `keys.len()`.
///
/// ```
/// use cl_runtime::{algo, prelude::*};
///
/// let queue = Queue::best()?;
/// let cells = Buffer::from_slice(&queue, &[0u32, 0, 2])?;
/// let mut starts = Buffer::<u32>::zeroed(&queue, 4)?;
/// algo::key_offsets(&queue, &cells, &mut starts)?;
/// assert_eq!(starts.to_vec(&queue)?, [0, 2, 2, 3]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
///
/// # Errors
///
/// If the number of keys does not fit `I`, the queue is of another context, a buffer is mapped, or
/// a command has failed.
#[track_caller]
pub fn key_offsets<K: Index, I: Index>(
    queue: &Queue,
    keys: &dyn Readable<K>,
    offsets: &mut dyn Writable<I>,
) -> Result<()> {
    check_fits::<I>(keys.len()).map_err(within("key_offsets"))?;
    let grid = covering(queue, &kernel!(find_keys::<K, I>), offsets.len())
        .map_err(within("key_offsets"))?;
    launch!(queue, grid, find_keys(keys, offsets)).map_err(within("key_offsets"))
}

pub(super) fn check_fits<I: Index>(position: usize) -> Result<()> {
    if I::try_from(position).is_err() {
        fail!(InvalidInput, "the position {position} does not fit a `u32`; use `u64`");
    }
    Ok(())
}

#[cl_kernel("src/algo/indices.cl", define(K = u32))]
pub(super) fn count_up<I: Index>(out: &mut [I]);

// SAFETY: the binary search reads `keys` only below `n`, which is their length. Each work-item
// writes only its own element of `offsets`, and only if that is below their length, `count`.
#[cl_kernel("src/algo/indices.cl", unsafe(in_bounds))]
fn find_keys<K: Index, I: Index>(
    #[cl(offset)] keys: &[K],
    #[cl(value = keys.len())] n: u64,
    #[cl(offset)] offsets: &mut [I],
    #[cl(value = offsets.len())] count: u64,
);
