//! The sort for any device. Each pass counts digits, scans the counts and moves the keys.

use super::Side;
use crate::algo::operator::Fold;
use crate::algo::scan::Scan;
use crate::algo::scratch::{FoldScratch, ScratchBuffer};
use crate::algo::spans::Spans;
use crate::{ClType, Kernel, Queue, Readable, Result, Writable, cl_kernel, kernel, launch};

#[track_caller]
pub(super) fn sort<'a, K: ClType, V: ClType>(
    queue: &Queue,
    mut sides: [&mut Side<'a, K, V>; 2],
    order: u8,
    counts: &mut ScratchBuffer,
    folding: &mut FoldScratch,
) -> Result<()> {
    let spans = Spans::of::<K>(queue.device(), sides[0].keys.len());
    let (run, span, has_values) =
        (spans.run, spans.len as u64, u8::from(sides[0].values.is_some()));
    // Each work-item has a counter for each digit, and on a GPU those are scarce.
    let bits: usize = if spans.group == 1 { 8 } else { 4 };
    let fit = |kernel: fn() -> Kernel| {
        spans.fit(queue, || kernel().with_defines([order, has_values]).with_defines([bits]))
    };
    let counting = fit(|| kernel!(count_digits::<K, V>))?;
    let moving = fit(|| kernel!(distribute::<K, V>))?;
    let counts = &mut counts.take::<u64>(queue, spans.count << bits)?;
    for shift in (0..8 * size_of::<K>() as u32).step_by(bits) {
        let [from, to] = &mut sides;
        let ((keys, values), (keys_out, values_out)) = (from.source(), to.target());
        let (grid, group) = (counting.grid(), counting.group);
        launch!(
            queue,
            grid,
            count_digits::<K, V>(keys, span, shift, counts, order, has_values, bits, group, run)
        )?;
        Scan::Exclusive.run(queue, None, counts, &Fold::sum(), folding)?;
        // Without values, two elements of scratch that are idle now stand in for null buffers.
        let (unread, mut unwritten);
        let (values, values_out): (&dyn Readable<V>, &mut dyn Writable<V>) =
            match values.zip(values_out) {
                Some(both) => both,
                None => {
                    (unread, unwritten) =
                        (folding.given.take(queue, 1)?, folding.result.take(queue, 1)?);
                    (&unread, &mut unwritten)
                }
            };
        let (grid, group) = (moving.grid(), moving.group);
        // SAFETY: the keys and any values are equally long on both sides, and without values the
        // kernel does not touch their stand-ins. `counts` is the scan of these keys' digits over
        // these spans, and so gives each key a place of its own within `keys_out`.
        unsafe {
            launch!(
                queue,
                grid,
                distribute(
                    keys, keys_out, values, values_out, span, shift, counts, order, has_values,
                    bits, group, run
                )
            )
        }?;
        sides.reverse();
    }
    Ok(())
}

#[cl_kernel("src/algo/sort/portable.cl")]
fn count_digits<K, V>(
    keys: &[K],
    #[cl(value = keys.len())] n: u64,
    span: u64,
    shift: u32,
    counts: &mut [u64],
    #[cl(define)] ORDER: u8,
    #[cl(define)] HAS_VALUES: u8,
    #[cl(define)] BITS: usize,
    #[cl(define)] GROUP: usize,
    #[cl(define)] RUN: usize,
);

#[cl_kernel("src/algo/sort/portable.cl")]
unsafe fn distribute<K, V>(
    #[cl(offset)] keys: &[K],
    #[cl(offset)] keys_out: &mut [K],
    #[cl(offset)] values: &[V],
    #[cl(offset)] values_out: &mut [V],
    #[cl(value = keys.len())] n: u64,
    span: u64,
    shift: u32,
    places: &[u64],
    #[cl(define)] ORDER: u8,
    #[cl(define)] HAS_VALUES: u8,
    #[cl(define)] BITS: usize,
    #[cl(define)] GROUP: usize,
    #[cl(define)] RUN: usize,
);
