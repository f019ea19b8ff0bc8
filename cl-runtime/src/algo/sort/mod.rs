//! Stable radix sorts.

use super::as_u16::as_u16_mut;
use super::indices::{check_fits, count_up};
use super::scratch::{FoldScratch, Scratch, ScratchBuffer};
use super::tuned;
use super::{Index, SortKey, same_length, within};
use crate::{ClType, Queue, Readable, Result, SliceMut, Writable, launch};

mod nvidia;
mod portable;

/// The values of a digit, which is a byte.
const BINS: usize = 256;
/// The bytes of the largest value that goes through a GPU's local memory.
const LARGEST_STAGED: usize = 16;

/// Sorts the keys in ascending order. Floats come in the order of [`f32::total_cmp`].
///
/// It keeps one more copy of them as [scratch](super::release_scratch).
///
/// # Errors
///
/// If the device has no room for that, the queue is of another context, the buffer is mapped, or
/// a command has failed.
#[track_caller]
pub fn sort<K: SortKey>(queue: &Queue, keys: &mut dyn Writable<K>) -> Result<()> {
    let Scratch { keys: spare, values, counts, disorder, folding, .. } = &mut *Scratch::of(queue);
    radix_sort::<K, u8>(queue, keys, None, [spare, values, counts, disorder], folding)
        .map_err(within("sort"))
}

/// Sorts the keys as [`sort`] does, and each value with its key. Equal keys keep their order.
///
/// ```
/// use cl_runtime::{algo, prelude::*};
///
/// let queue = Queue::best()?;
/// let mut depths = Buffer::from_slice(&queue, &[2.5, -1.0, 2.5, 0.0f32])?;
/// let mut letters = Buffer::from_slice(&queue, b"abcd")?;
/// algo::sort_by_key(&queue, &mut depths, &mut letters)?;
/// assert_eq!(letters.to_vec(&queue)?, b"bdac");
/// # Ok::<(), cl_runtime::Error>(())
/// ```
///
/// # Errors
///
/// As for [`sort`], and if the lengths differ.
#[track_caller]
pub fn sort_by_key<K: SortKey, V: ClType>(
    queue: &Queue,
    keys: &mut dyn Writable<K>,
    values: &mut dyn Writable<V>,
) -> Result<()> {
    let outcome = match as_u16_mut(values) {
        Some(mut values) => sort_pairs(queue, keys, &mut values),
        None => sort_pairs(queue, keys, values),
    };
    outcome.map_err(within("sort_by_key"))
}

#[track_caller]
fn sort_pairs<K: SortKey, V: ClType>(
    queue: &Queue,
    keys: &mut dyn Writable<K>,
    values: &mut dyn Writable<V>,
) -> Result<()> {
    same_length(("keys", keys.len()), ("values", values.len()))?;
    let Scratch { keys: spare_keys, values: spare_values, counts, disorder, folding, .. } =
        &mut *Scratch::of(queue);
    radix_sort(queue, keys, Some(values), [spare_keys, spare_values, counts, disorder], folding)
}

/// Writes the indices that would sort the keys, stably, for [`gather`](super::gather).
///
/// It is a [`sort_by_key`] of a copy of the keys.
///
/// # Errors
///
/// As for [`sort_by_key`], and if an index does not fit `I`.
#[track_caller]
pub fn argsort<K: SortKey, I: Index>(
    queue: &Queue,
    keys: &dyn Readable<K>,
    indices: &mut dyn Writable<I>,
) -> Result<()> {
    sort_indices(queue, keys, indices).map_err(within("argsort"))
}

#[track_caller]
fn sort_indices<K: SortKey, I: Index>(
    queue: &Queue,
    keys: &dyn Readable<K>,
    indices: &mut dyn Writable<I>,
) -> Result<()> {
    same_length(("keys", keys.len()), ("indices", indices.len()))?;
    check_fits::<I>(keys.len().saturating_sub(1))?;
    let Scratch { keys: spare, values, unsorted, counts, disorder, folding } =
        &mut *Scratch::of(queue);
    let mut copy = unsorted.take(queue, keys.len())?;
    copy.copy_from(queue, keys)?;
    launch!(queue, indices.len(), count_up(indices))?;
    radix_sort(queue, &mut copy, Some(indices), [spare, values, counts, disorder], folding)
}

/// Keys as their bits, and perhaps as many values.
struct Side<'a, K, V> {
    keys: SliceMut<'a, K>,
    values: Option<SliceMut<'a, V>>,
}

/// The bytes of local memory for one key, and after it for its value.
fn slot_bytes<K>(value_bytes: usize) -> usize {
    if value_bytes <= LARGEST_STAGED { value_bytes.max(size_of::<K>()) } else { size_of::<K>() }
}

impl<K: ClType, V: ClType> Side<'_, K, V> {
    fn value_bytes(&self) -> usize {
        self.values.as_ref().map_or(0, |_| size_of::<V>())
    }

    fn source(&self) -> (&dyn Readable<K>, Option<&dyn Readable<V>>) {
        (&self.keys, self.values.as_ref().map(|values| values as _))
    }

    fn target(&mut self) -> (&mut dyn Writable<K>, Option<&mut dyn Writable<V>>) {
        (&mut self.keys, self.values.as_mut().map(|values| values as _))
    }
}

/// Each pass moves the data to the other side, and their number is even.
#[track_caller]
fn radix_sort<K: SortKey, V: ClType>(
    queue: &Queue,
    keys: &mut dyn Writable<K>,
    values: Option<&mut dyn Writable<V>>,
    [spare_keys, spare_values, counts, disorder]: [&mut ScratchBuffer; 4],
    folding: &mut FoldScratch,
) -> Result<()> {
    let n = keys.len();
    if n < 2 {
        return Ok(());
    }
    let has_values = values.is_some();
    let mut data = Side {
        keys: keys.cast_mut::<K::Bits>()?,
        values: values.map(|values| values.slice_mut(..)),
    };
    let mut spare = Side {
        keys: spare_keys.take(queue, n)?,
        values: if has_values { Some(spare_values.take(queue, n)?) } else { None },
    };
    let variant = if has_values { "pairs" } else { "keys" };
    if let Some(attempt) = tuned::attempt::<nvidia::sweep<K, V>>(queue, variant) {
        let outcome =
            nvidia::sort(queue, [&mut data, &mut spare], K::ORDER, counts, &mut folding.look_back);
        // A kernel is refused at its first launch, which is before any has written to the data.
        if attempt.has_launched(outcome)? {
            return Ok(());
        }
    }
    portable::sort(queue, [&mut data, &mut spare], K::ORDER, [counts, disorder], folding)
}
