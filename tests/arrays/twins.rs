//! Random arrays and views, each beside the same in `ndarray`.

use cl_runtime::array::{Array, ArrayBase, ArrayD, Data};
use cl_runtime::ndarray::{self as nd, Axis, IxDyn, ShapeBuilder, SliceInfoElem};
use cl_runtime::prelude::*;
use cl_runtime::{Memory, Result};
use fastrand::Rng;

/// Applies the same random views to an array and to its twin on the host.
pub fn chain<S: Data, H: nd::RawData>(
    rng: &mut Rng,
    mut ours: ArrayBase<S, IxDyn>,
    mut host: nd::ArrayBase<H, IxDyn>,
) -> (ArrayBase<S, IxDyn>, nd::ArrayBase<H, IxDyn>) {
    for _ in 0..rng.usize(..4) {
        let rank = host.ndim();
        let axis = Axis(rng.usize(..rank.max(1)));
        (ours, host) = match rng.u8(..7) {
            0 => (ours.reversed_axes(), host.reversed_axes()),
            1 => {
                let mut order = Vec::from_iter(0..rank);
                rng.shuffle(&mut order);
                (ours.permuted_axes(&*order), host.permuted_axes(&*order))
            }
            2 => (ours.insert_axis(axis), host.insert_axis(axis)),
            3 if rank > 0 && host.len_of(axis) > 0 => {
                let index = rng.usize(..host.len_of(axis));
                (ours.index_axis_move(axis, index), host.index_axis_move(axis, index))
            }
            4 if rank > 0 => {
                ours.invert_axis(axis);
                host.invert_axis(axis);
                (ours, host)
            }
            _ => {
                let entries =
                    Vec::from_iter(host.shape().iter().flat_map(|&len| entries(rng, len as isize)));
                (ours.slice_move(&*entries), host.slice_move(&*entries))
            }
        };
    }
    (ours, host)
}

/// What a slice does with one axis, perhaps after a new one.
fn entries(rng: &mut Rng, len: isize) -> Vec<SliceInfoElem> {
    let (start, end) = (rng.isize(0..=len / 3), rng.isize(len / 2..=len));
    let entry = match rng.u8(..8) {
        0 if len > 0 => SliceInfoElem::Index(rng.isize(-len..len)),
        1 | 2 => SliceInfoElem::from(..),
        3 => SliceInfoElem::Slice { start: rng.isize(-len..=len), end: None, step: 1 },
        _ => SliceInfoElem::Slice { start, end: Some(end), step: [1, -1, 2, -3][rng.usize(..4)] },
    };
    [SliceInfoElem::NewAxis, entry][usize::from(rng.u8(..10) > 0)..].to_vec()
}

pub fn shape(rng: &mut Rng) -> Vec<usize> {
    let rank = rng.usize(..5);
    let longest = [1, 700, 90, 20, 7][rank];
    (0..rank).map(|_| if rng.u8(..30) == 0 { 0 } else { rng.usize(1..=longest) }).collect()
}

pub fn twins<T: ClType>(
    queue: &Queue,
    rng: &mut Rng,
    shape: &[usize],
    make: fn(u32) -> T,
) -> Result<(ArrayD<T>, nd::ArrayD<T>)> {
    let host =
        nd::Array::from_shape_simple_fn(IxDyn(shape).set_f(rng.bool()), || make(rng.u32(..)));
    let kinds = [
        Memory::Device,
        Memory::Device,
        Memory::Pinned,
        Memory::Host,
        Memory::Svm,
        Memory::UsmDevice,
    ];
    let memory = rng
        .choice(Vec::from_iter(kinds.into_iter().filter(|&kind| queue.context().supports(kind))));
    Ok((Array::from_ndarray_in(queue, &host, memory.unwrap())?, host))
}
