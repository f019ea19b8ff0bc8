//! Kernels that write positions.

use super::spans::covering;
use super::{Index, Scalar, same_length, within};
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

/// Where [`searchsorted`] puts a value among elements that equal it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Before the first.
    Left,
    /// After the last.
    Right,
}

/// Sets `places[i]` to the index at which `values[i]` would have to be inserted to keep `sorted` in ascending order.
///
/// Both zeros are equal, and a NaN lies where [`sort`](super::sort()) puts it. If the elements are not sorted, each place is
/// some number up to `sorted.len()`.
///
/// ```
/// use cl_runtime::{algo::{self, Side}, prelude::*};
///
/// let queue = Queue::best()?;
/// let (edges, x) = (Buffer::from_slice(&queue, &[1.0, 2.0, 4.0])?, Buffer::from_slice(&queue, &[3.0, 1.0])?);
/// let mut places = Buffer::<u32>::zeroed(&queue, 2)?;
/// algo::searchsorted(&queue, &edges, &x, Side::Left, &mut places)?;
/// assert_eq!(places.to_vec(&queue)?, [2, 0]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
///
/// # Errors
///
/// If `places` is not as long as `values`, and as for [`key_offsets`].
#[track_caller]
pub fn searchsorted<K: Scalar, I: Index>(
    queue: &Queue,
    sorted: &dyn Readable<K>,
    values: &dyn Readable<K>,
    side: Side,
    places: &mut dyn Writable<I>,
) -> Result<()> {
    same_length(("values", values.len()), ("places", places.len()))
        .and_then(|()| check_fits::<I>(sorted.len()))
        .map_err(within("searchsorted"))?;
    launch!(queue, values.len(), find_places(sorted, values, places, (side == Side::Right).into()))
        .map_err(within("searchsorted"))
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

#[cl_kernel("src/algo/indices.cl")]
fn find_places<K: Scalar, I: Index>(
    sorted: &[K],
    #[cl(value = sorted.len())] n: u64,
    values: &[K],
    places: &mut [I],
    is_right: u32,
);
