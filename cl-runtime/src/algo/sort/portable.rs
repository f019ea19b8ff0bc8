//! The sort for any device. Each pass counts digits, scans the counts and moves the keys.

use super::Side;
use crate::algo::operator::Fold;
use crate::algo::scan::Scan;
use crate::algo::scratch::{Folding, Room};
use crate::algo::spans::Spans;
use crate::{ClType, Queue, Result, cl_kernel, launch};

#[track_caller]
pub(super) fn sort<K: ClType, V: ClType>(
    queue: &Queue,
    mut sides: [Side<K, V>; 2],
    order: u8,
    counts: &mut Room,
    folding: &mut Folding,
) -> Result<()> {
    let spans = Spans::of::<K>(queue.device(), sides[0].keys.len());
    let (Spans { group, run, .. }, grid, span) = (spans, spans.grid(), spans.len as u64);
    // Each work-item has a counter for each digit, and on a GPU those are scarce.
    let bits = if group == 1 { 8 } else { 4 };
    let mut counts = counts.take::<u64>(queue, spans.count << bits)?;
    for shift in (0..8 * size_of::<K>() as u32).step_by(bits) {
        let [from, to] = &mut sides;
        let ((keys, values), (keys_out, values_out)) = (from.source(), to.target());
        // SAFETY: there is a count for each digit and span.
        unsafe {
            launch!(
                queue,
                grid,
                count_digits::<K, V>(keys, span, shift, &mut counts, order, bits, group, run)
            )
        }?;
        Scan::Exclusive.run(queue, None, &mut counts, &Fold::sum(), folding)?;
        // SAFETY: the buffers are equally long, and the counts of these keys give each a place of its own.
        unsafe {
            launch!(
                queue,
                grid,
                distribute(
                    keys, keys_out, values, values_out, span, shift, &counts, order, bits, group,
                    run
                )
            )
        }?;
        sides.reverse();
    }
    Ok(())
}

#[cl_kernel("src/algo/sort/portable.cl")]
unsafe fn count_digits<K, V>(
    #[cl(offset)] keys: &[K],
    #[cl(value = keys.len())] n: u64,
    span: u64,
    shift: u32,
    counts: &mut [u64],
    #[cl(define)] ORDER: u8,
    #[cl(define)] BITS: usize,
    #[cl(define)] GROUP: usize,
    #[cl(define)] RUN: usize,
);

#[cl_kernel("src/algo/sort/portable.cl")]
unsafe fn distribute<K, V>(
    #[cl(offset)] keys: &[K],
    #[cl(offset)] keys_out: &mut [K],
    #[cl(offset)] values: Option<&[V]>,
    #[cl(offset)] values_out: Option<&mut [V]>,
    #[cl(value = keys.len())] n: u64,
    span: u64,
    shift: u32,
    places: &[u64],
    #[cl(define)] ORDER: u8,
    #[cl(define)] BITS: usize,
    #[cl(define)] GROUP: usize,
    #[cl(define)] RUN: usize,
);
