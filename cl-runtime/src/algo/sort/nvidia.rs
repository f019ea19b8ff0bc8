//! The sort for NVIDIA's GPUs: one launch for all histograms, and one for each byte of the keys.

use super::{BINS, Side, slot_bytes};
use crate::algo::scratch::{LookBack, ScratchBuffer};
use crate::{ClType, Grid, Queue, Result, cl_kernel, launch};

/// The work-items of a tile, and the bytes of local memory for each one's keys. A larger tile writes
/// longer runs, so both nearly fill the 48 KiB that the driver allows.
const KEYS_TILE: (usize, usize) = (256, 144);
const PAIRS_TILE: (usize, usize) = (384, 80);
/// The work-groups on each multiprocessor that make the histograms.
const COUNTERS_PER_UNIT: usize = 8;

#[track_caller]
pub(super) fn sort<'a, K: ClType, V: ClType>(
    queue: &Queue,
    mut sides: [&mut Side<'a, K, V>; 2],
    order: u8,
    histograms: &mut ScratchBuffer,
    look_back: &mut LookBack,
) -> Result<()> {
    let (n, passes) = (sides[0].keys.len(), size_of::<K>());
    let value_bytes = sides[0].value_bytes();
    let slot = slot_bytes::<K>(value_bytes);
    let (group, item_bytes) = if value_bytes == 0 { KEYS_TILE } else { PAIRS_TILE };
    // How many tiles ahead the keys are prefetched. That slows keys of 8 bytes down.
    let ahead = if passes <= 4 { queue.device().limits().compute_units } else { 0 };
    let items = item_bytes / slot;
    let tiles = n.div_ceil(group * items);

    let histograms = &mut histograms.take(queue, passes * BINS)?;
    histograms.fill(queue, 0)?;
    let counters = tiles.min(COUNTERS_PER_UNIT * queue.device().limits().compute_units);
    let (grid, keys) = (Grid::of_groups(counters, group), &sides[0].keys);
    // SAFETY: the kernel reads only within `keys`, and `histograms` has `BINS` counters for each
    // byte of a key.
    unsafe {
        launch!(
            queue,
            grid,
            count_digits::<K, V>(keys, histograms, order, value_bytes, slot, group, items, ahead)
        )
    }?;
    for pass in 0..passes as u32 {
        let [from, to] = &mut sides;
        let ((keys, values), (keys_out, values_out)) = (from.source(), to.target());
        let (mut look_back, epoch) = look_back.take(queue, tiles * BINS)?;
        let grid = Grid::of_groups(tiles, group);
        // SAFETY: the keys and any values are equally long on both sides, and the grid has a
        // work-group for each tile of them. The histograms count these keys, and so give each key a
        // place of its own. `look_back` has a note for each tile and digit, none with this `epoch`.
        unsafe {
            launch!(
                queue,
                grid,
                sweep(
                    keys,
                    keys_out,
                    values,
                    values_out,
                    pass,
                    histograms,
                    &mut look_back,
                    epoch,
                    order,
                    value_bytes,
                    slot,
                    group,
                    items,
                    ahead
                )
            )
        }?;
        sides.reverse();
    }
    Ok(())
}

#[cl_kernel("src/algo/sort/nvidia.cl")]
unsafe fn count_digits<K, V>(
    #[cl(offset)] keys: &[K],
    #[cl(value = keys.len())] n: u64,
    histograms: &mut [u64],
    #[cl(define)] ORDER: u8,
    #[cl(define)] VALUE_BYTES: usize,
    #[cl(define)] SLOT: usize,
    #[cl(define)] GROUP: usize,
    #[cl(define)] ITEMS: usize,
    #[cl(define)] AHEAD: usize,
);

#[cl_kernel("src/algo/sort/nvidia.cl")]
pub(super) unsafe fn sweep<K, V>(
    #[cl(offset)] keys: &[K],
    #[cl(offset)] keys_out: &mut [K],
    #[cl(offset)] values: Option<&[V]>,
    #[cl(offset)] values_out: Option<&mut [V]>,
    #[cl(value = keys.len())] n: u64,
    pass: u32,
    histograms: &[u64],
    #[cl(name = "board")] look_back: &mut [u64],
    epoch: u32,
    #[cl(define)] ORDER: u8,
    #[cl(define)] VALUE_BYTES: usize,
    #[cl(define)] SLOT: usize,
    #[cl(define)] GROUP: usize,
    #[cl(define)] ITEMS: usize,
    #[cl(define)] AHEAD: usize,
);
