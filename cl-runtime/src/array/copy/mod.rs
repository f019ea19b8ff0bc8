//! Copies between two arrays of one shape, by the kernel that suits their strides.

use super::Geometry;
use crate::{ClType, Grid, Kernel, Queue, Result, Slice, SliceMut, Uint4};
use crate::{cl_kernel, group_size, kernel, launch};

mod walk;

use walk::{Axis, ROOM, Walk};

const LARGEST_GROUP: usize = 256;
/// The elements, and the packets, that a work-item has under way at once.
const EACH: usize = 8;
const PACKETS: usize = 4;
/// Along an axis that is shorter, most of a square would be idle.
const SHORTEST_SIDE: u64 = 8;
/// The most bytes in a row of a CPU's square.
const SERIAL_ROW_BYTES: usize = 256;

/// One of the two arrays of a copy.
pub(super) struct Side<E> {
    pub elements: E,
    /// Reaches no position outside `elements`.
    pub geometry: Geometry,
}

pub(super) type ReadSide<'a, T> = Side<Slice<'a, T>>;
/// Has the shape of the side that is read, and reaches no element twice.
pub(super) type WriteSide<'a, T> = Side<SliceMut<'a, T>>;

/// Copies elements as the widest words that divide them, so that all types share a few kernels.
#[track_caller]
pub(super) fn same<T: ClType>(queue: &Queue, from: ReadSide<T>, to: WriteSide<T>) -> Result<()> {
    match size_of::<T>().trailing_zeros() {
        0 => as_words::<T, u8>(queue, from, to),
        1 => as_words::<T, u16>(queue, from, to),
        2 => as_words::<T, u32>(queue, from, to),
        3 => as_words::<T, u64>(queue, from, to),
        _ => as_words::<T, Uint4>(queue, from, to),
    }
}

#[track_caller]
fn as_words<T: ClType, W: ClType>(
    queue: &Queue,
    from: ReadSide<T>,
    to: WriteSide<T>,
) -> Result<()> {
    if to.geometry.len() == 0 {
        return Ok(());
    }
    let walk = Walk::new(&from.geometry, &to.geometry, size_of::<T>() / size_of::<W>());
    // SAFETY: the host reads none of these words. The device copies each word to the same place
    // in another `T`, so a byte of padding only ever lands in padding.
    let (from, mut to) =
        unsafe { (from.elements.transmute::<W>()?, to.elements.transmute::<W>()?) };
    if walk.is_run() {
        let run = |first: i64| first as usize..first as usize + walk.len();
        return to.slice_mut(run(walk.to)).copy_from(queue, &from.slice(run(walk.from)));
    }
    // SAFETY: `walk` follows the geometries of the two sides, so it stays inside both slices and
    // reaches no word of `to` twice. The conversion `x` only copies the word.
    unsafe { run(queue, from, to, walk, "x") }
}

/// # Safety
///
/// `conversion` is C that makes a `To` of `x`, with no undefined behaviour.
#[track_caller]
pub(super) unsafe fn converting<T: ClType, U: ClType>(
    queue: &Queue,
    from: ReadSide<T>,
    to: WriteSide<U>,
    conversion: &str,
) -> Result<()> {
    if to.geometry.len() == 0 {
        return Ok(());
    }
    let walk = Walk::new(&from.geometry, &to.geometry, 1);
    // SAFETY: `walk` follows the geometries of the two sides, so it stays inside both slices and
    // reaches no element of `to` twice. The caller vouches for the text of `conversion`.
    unsafe { run(queue, from.elements, to.elements, walk, conversion) }
}

/// # Safety
///
/// As for [`converting`]. The walk stays inside both slices, and reaches no element of `to` twice.
#[track_caller]
unsafe fn run<T: ClType, U: ClType>(
    queue: &Queue,
    from: Slice<T>,
    mut to: SliceMut<U>,
    mut walk: Walk,
    convert: &str,
) -> Result<()> {
    let (limits, widest) = (queue.device().limits(), size_of::<T>().max(size_of::<U>()));
    let group = group_size::for_device(queue.device(), LARGEST_GROUP);
    let (per_packet, side_for) =
        (16 / widest, |group| if widest <= 4 { 64 } else { 32 }.min(group));
    let side = side_for(group);
    let build = |kernel: Kernel, group| {
        kernel.with_text(convert).with_defines([per_packet, side_for(group), group])
    };
    // Only the kernel for squares needs the work-groups that it was built for.
    let covering = |kernel, n| {
        group_size::for_kernel(queue, group, &build(kernel, group))
            .map(|size| Grid::covering(n, size))
    };

    let starts = [from.offset() + walk.from as usize, to.offset() + walk.to as usize];
    if walk.is_run() && starts.iter().all(|start| start.is_multiple_of(per_packet)) {
        let packets = walk.len() / per_packet;
        let (from, mut to) = (from.slice(walk.from as usize..), to.slice_mut(walk.to as usize..));
        let grid = covering(kernel!(copy_packets::<T, U>), packets.div_ceil(PACKETS))?;
        launch!(
            queue,
            grid,
            copy_packets(&from, &mut to, packets as u64, convert, per_packet, side, group)
        )?;
        let done = (packets * per_packet) as i64;
        (walk.from, walk.to, walk.axes[0].len) =
            (walk.from + done, walk.to + done, walk.axes[0].len - done as u64);
        if walk.len() == 0 {
            return Ok(());
        }
    } else if let Some(walk) =
        walk.crossed(SHORTEST_SIDE).filter(|_| group_size::is_serial(queue.device()))
    {
        let side = SERIAL_ROW_BYTES / size_of::<U>().max(4);
        let grid = Grid::of_groups(walk.squares(side), 1);
        // SAFETY: the kernel stays on the walk, and the grid has a work-item for each of its squares. The caller vouches for `walk` and for `convert`.
        return unsafe {
            launch!(
                queue,
                grid,
                copy_square_alone(&from, &mut to, walk, convert, per_packet, side, group)
            )
        };
    } else if let Some(walk) = walk.crossed(SHORTEST_SIDE)
        && side * (side + 1) * size_of::<U>() <= limits.local_memory
    {
        let group = group_size::for_builds(queue, group, |group| {
            build(kernel!(copy_squares::<T, U>), group)
        })?;
        let side = side_for(group);
        let grid = Grid::of_groups(walk.squares(side), group);
        return launch!(
            queue,
            grid,
            copy_squares(&from, &mut to, walk, convert, per_packet, side, group)
        );
    }
    let len = walk.axes[0].len;
    // A short row is left to neighbours, who then touch neighbouring elements.
    let (apart, rows) =
        (len.div_ceil(EACH as u64).next_multiple_of(32).min(len), walk.len() as u64 / len);
    let grid = covering(kernel!(copy_rows::<T, U>), (apart * rows) as usize)?;
    // SAFETY: the kernel skips each row from `rows` on and each element past the end of a row, so
    // it stays on the walk. The `apart` work-items of a row take different elements of it. The
    // caller vouches for `walk` and for `convert`.
    unsafe {
        launch!(
            queue,
            grid,
            copy_rows(&from, &mut to, walk, apart, rows, convert, per_packet, side, group)
        )
    }
}

/// The four share their settings. Two are not checked, since they would keep their guards.
macro_rules! declare {
    ($([$($safety:tt)?] $name:ident($($parameter:ident: $type:ty),+);)+) => {$(
        #[cl_kernel(
            "src/array/copy/copy.cl",
            define(ROOM = { ROOM }, EACH = { EACH }, PACKETS = { PACKETS }),
            types(Walk, Axis)
        )]
        $($safety)? fn $name<Given, To>(
            #[cl(offset)] from: &[Given],
            #[cl(offset)] to: &mut [To],
            $($parameter: $type,)+
            #[cl(define)] CONVERT: &str,
            #[cl(define)] PER_PACKET: usize,
            #[cl(define)] SIDE: usize,
            #[cl(define)] GROUP: usize,
        );
    )+};
}

declare! {
    [unsafe] copy_rows(walk: Walk, apart: u64, rows: u64);
    [] copy_packets(n: u64);
    [] copy_squares(walk: Walk);
    [unsafe] copy_square_alone(walk: Walk);
}
