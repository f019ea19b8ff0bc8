//! The sort for any device. Each pass counts the digits of one byte, scans the counts and moves the keys.

use super::{BINS, Side, slot_bytes};
use crate::algo::operator::Fold;
use crate::algo::scan::Scan;
use crate::algo::scratch::{FoldScratch, ScratchBuffer};
use crate::algo::spans::Spans;
use crate::{
    ClType, Device, Kernel, Queue, Readable, Result, Writable, cl_kernel, group_size, kernel,
    launch,
};

/// On a GPU: the most local memory that is used, and what of it is not the tile's.
const LOCAL_BYTES: usize = 32 << 10;
const BESIDE_TILE: usize = 3200;
/// The bytes of tallies for each work-item.
const TALLY_BYTES: usize = 64;
const GROUPS_PER_UNIT: usize = 6;

fn gpu_spans(device: &Device, n: usize, slot: usize, has_values: bool) -> Spans {
    let room = device.limits().local_memory.min(LOCAL_BYTES).saturating_sub(BESIDE_TILE);
    let group = group_size::for_device(device, BINS.min(room / TALLY_BYTES));
    // The most keys that a work-item holds.
    let most = match (has_values, slot) {
        // PoCL takes long to compile each barrier, and each key has two.
        _ if device.quirks().runs_groups_on_threads => 3,
        // With more, NVIDIA's registers have room for one work-group and not for two.
        (false, 4) => 16,
        (false, _) => 12,
        (true, _) => 28,
    };
    let run = (room / (group * slot)).clamp(1, most);
    Spans::new(n, [group, run], group * run, GROUPS_PER_UNIT * device.limits().compute_units)
}

#[track_caller]
pub(super) fn sort<'a, K: ClType, V: ClType>(
    queue: &Queue,
    mut sides: [&mut Side<'a, K, V>; 2],
    order: u8,
    [counts, disorder]: [&mut ScratchBuffer; 2],
    folding: &mut FoldScratch,
) -> Result<()> {
    let (device, n, value_bytes) = (queue.device(), sides[0].keys.len(), sides[0].value_bytes());
    let (is_serial, slot) = (group_size::is_serial(device), slot_bytes::<K>(value_bytes));
    let (counting, moving, mut disorder_of_spans);
    if is_serial {
        (counting, moving) = (Spans::of::<K>(device, n), Spans::of::<K>(device, n));
        disorder_of_spans = Some(disorder.take::<u32>(queue, counting.count)?);
        let (keys, found) = (&sides[0].keys, disorder_of_spans.as_mut().expect("it is just made"));
        launch!(
            queue,
            counting.grid(),
            find_disorder::<K, V>(keys, counting.len as u64, found, order, value_bytes)
        )?;
    } else {
        let spans = gpu_spans(device, n, slot, value_bytes > 0);
        let fit = |kernel: fn() -> Kernel| {
            spans.fit(queue, || kernel().with_defines([order]).with_defines([value_bytes, slot]))
        };
        (counting, moving) =
            (fit(|| kernel!(count_digits::<K, V>))?, fit(|| kernel!(distribute::<K, V>))?);
        disorder_of_spans = None;
    }
    let (counts, span) =
        (&mut counts.take::<u64>(queue, counting.count * BINS)?, counting.len as u64);
    for shift in (0..8 * size_of::<K>() as u32).step_by(8) {
        let [from, to] = &mut sides;
        let ((keys, values), (keys_out, values_out)) = (from.source(), to.target());
        let (grid, Spans { group, run, .. }) = (counting.grid(), counting);
        match &disorder_of_spans {
            Some(disorder) => launch!(
                queue,
                grid,
                count_span::<K, V>(keys, span, shift, counts, disorder, order, value_bytes)
            ),
            None => launch!(
                queue,
                grid,
                count_digits::<K, V>(
                    keys,
                    span,
                    shift,
                    counts,
                    order,
                    value_bytes,
                    slot,
                    group,
                    run
                )
            ),
        }?;
        Scan::Exclusive.run(queue, None, counts, &Fold::sum(), folding)?;
        // Without values, two elements of scratch that are idle now stand in for null buffers.
        let (unread, mut unwritten);
        let (values, values_out): (&dyn Readable<V>, &mut dyn Writable<V>) =
            match values.zip(values_out) {
                Some(both) => both,
                None => {
                    (unread, unwritten) =
                        (folding.given.take(queue, 1)?, folding.result.take_result(queue)?);
                    (&unread, &mut unwritten)
                }
            };
        let (grid, group) = (moving.grid(), moving.group);
        // SAFETY: the keys and any values are equally long on both sides, and without values the
        // kernel does not touch their stand-ins. `counts` is the scan of these keys' digits over
        // these spans, and so gives each key a place of its own within `keys_out`. Or else no span
        // has disorder, and the kernel returns at once.
        unsafe {
            match &disorder_of_spans {
                Some(disorder) => launch!(
                    queue,
                    grid,
                    move_span(
                        keys,
                        keys_out,
                        values,
                        values_out,
                        span,
                        shift,
                        counts,
                        disorder,
                        order,
                        value_bytes
                    )
                ),
                None => launch!(
                    queue,
                    grid,
                    distribute(
                        keys,
                        keys_out,
                        values,
                        values_out,
                        span,
                        shift,
                        counts,
                        order,
                        value_bytes,
                        slot,
                        group,
                        run
                    )
                ),
            }
        }?;
        sides.reverse();
    }
    Ok(())
}

/// The kernels of one file take the same macros.
macro_rules! declare {
    ($file:literal $macros:tt: $([$($safety:tt)?] $name:ident $parameters:tt;)+) => {
        $(declare!(@ $file $macros [$($safety)?] $name $parameters);)+
    };
    (@ $file:literal [$($macro:ident)*] [$($safety:tt)?] $name:ident ($($parameters:tt)*)) => {
        #[cl_kernel($file)]
        $($safety)? fn $name<K, V>(
            $($parameters)*
            #[cl(define)] ORDER: u8,
            #[cl(define)] VALUE_BYTES: usize,
            $(#[cl(define)] $macro: usize,)*
        );
    };
}

declare! {
    "src/algo/sort/serial.cl" []:
    [] find_disorder(keys: &[K], #[cl(value = keys.len())] n: u64, span: u64, disorder: &mut [u32],);
    [] count_span(keys: &[K], #[cl(value = keys.len())] n: u64, span: u64, shift: u32, counts: &mut [u64], disorder: &[u32],);
    [unsafe] move_span(
        #[cl(offset)] keys: &[K],
        #[cl(offset)] keys_out: &mut [K],
        #[cl(offset)] values: &[V],
        #[cl(offset)] values_out: &mut [V],
        #[cl(value = keys.len())] n: u64,
        span: u64,
        shift: u32,
        places: &[u64],
        disorder: &[u32],
    );
}

declare! {
    "src/algo/sort/portable.cl" [SLOT GROUP RUN]:
    [] count_digits(keys: &[K], #[cl(value = keys.len())] n: u64, span: u64, shift: u32, counts: &mut [u64],);
    [unsafe] distribute(
        #[cl(offset)] keys: &[K],
        #[cl(offset)] keys_out: &mut [K],
        #[cl(offset)] values: &[V],
        #[cl(offset)] values_out: &mut [V],
        #[cl(value = keys.len())] n: u64,
        span: u64,
        shift: u32,
        places: &[u64],
    );
}
