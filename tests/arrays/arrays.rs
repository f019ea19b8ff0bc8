//! Making arrays, what is refused, and arrays as kernels' arguments.

use cl_runtime::array::{Array, Array0, Array1, Array2, ArrayD, ArrayView, INFER};
use cl_runtime::ndarray::{self as nd, Ix2, Ix3, Ix6, Order, ShapeBuilder, array, s};
use cl_runtime::prelude::*;
use cl_runtime::{BufferOptions, ErrorKind, HostAccess, Memory, Readable, Result, algo};
use support::assert_refused;

const INVALID: ErrorKind = ErrorKind::InvalidInput;

fn counting(queue: &Queue, shape: (usize, usize)) -> Result<(Array2<i32>, nd::Array2<i32>)> {
    let host = nd::Array::from_shape_fn(shape, |(i, j)| (i * shape.1 + j) as i32);
    Ok((Array::from_ndarray(queue, &host)?, host))
}

#[test]
fn an_array_is_made_in_either_order_and_of_any_rank() -> Result<()> {
    let queue = &Queue::best()?;
    let (c, f) =
        (Array::<u8, _>::zeros(queue, (2, 3, 4))?, Array::from_elem(queue, (2, 3, 4).f(), 7u8)?);
    assert_eq!((c.strides().to_vec(), f.strides().to_vec()), (vec![12, 4, 1], vec![1, 2, 6]));
    assert_eq!((c.to_ndarray()?.sum(), f.to_ndarray()?.sum()), (0, 7 * 24));
    assert_eq!(f.slice(s![.., ..;-2, 1..]).to_owned()?.strides(), [1, 2, 4]);
    assert_eq!(Array::from_elem(queue, (), 5)?.get(())?, 5);
    assert_eq!(Array::<f32, _>::zeros(queue, vec![2, 0, 3])?.to_ndarray()?.shape(), [2, 0, 3]);
    let pinned = Array::<f32, _>::zeros_in(queue, 3, Memory::Pinned)?;
    assert_eq!(pinned.cast::<u8>()?.memory(), Memory::Pinned);

    let (_, host) = counting(queue, (3, 4))?;
    for view in [host.slice(s![..;-1, ..]), host.slice(s![.., ..;2]), host.t()] {
        assert_eq!(Array::from_ndarray(queue, &view)?.to_ndarray()?, view);
    }
    assert_eq!(Array::<u8, _>::zeros(queue, 4)?.broadcast((3, 4))?.to_owned()?.strides(), [4, 1]);
    let endless = Array::from_ndarray(queue, &host.broadcast((1 << 50, 3, 4)).unwrap());
    assert_refused(endless, ErrorKind::OutOfMemory, &["no room"]);
    let hidden = BufferOptions::new(Memory::Device).host(HostAccess::NoAccess);
    assert_refused(
        Array::<u8, _>::zeros_in(queue, 4, hidden)?.slice(s![..;2]).to_ndarray(),
        ErrorKind::Access,
        &[],
    );
    assert_refused(Array::<u8, _>::zeros(queue, (1 << 62, 4, 0)), INVALID, &["overflows"]);
    assert_refused(Array::<u8, _>::zeros(queue, vec![1; 17]), INVALID, &["at most 16 axes"]);
    assert_refused(Array::<u64, _>::zeros(queue, 1 << 62), ErrorKind::OutOfMemory, &[]);
    Ok(())
}

#[test]
fn strides_that_leave_the_buffer_or_overlap_are_refused_and_the_buffer_comes_back() -> Result<()> {
    let queue = &Queue::best()?;
    let mut buffer = Buffer::from_slice(queue, &[0, 1, 2, 3, 4, 5])?;
    for (shape, strides, offset, part) in [
        ((2, 3), &[3, 1][..], 1, "elements 1 to 6"),
        ((2, 3), &[3, -1], 1, "elements -1 to 4"),
        ((3, 3), &[isize::MAX, isize::MIN], 0, "reaches"),
        ((0, 3), &[3, 1], 7, "offset 7"),
        ((1, 1), &[1, 1], usize::MAX, "reaches"),
        ((1 << 40, 1 << 40), &[0, 0], 0, "overflows"),
        ((2, 3), &[1], 0, "needs 2 strides"),
        ((2, 3), &[2, 1], 0, "overlap"),
        ((2, 3), &[0, 1], 0, "overlap"),
    ] {
        let refused =
            Array::from_buffer_strided(queue, buffer, shape, strides, offset).unwrap_err();
        assert_refused(Err::<(), _>(refused.error().clone()), INVALID, &[part]);
        buffer = refused.into_inner();
    }
    let windows = ArrayView::from_buffer_strided(queue, buffer.slice(1..), (2, 3), &[2, -1], 2)?;
    assert_eq!(windows.to_ndarray()?, array![[3, 2, 1], [5, 4, 3]]);
    let single =
        ArrayView::from_buffer_strided(queue, buffer.slice(..), (1, 2), &[isize::MIN, 1], 4)?;
    assert_eq!(single.slice(s![..;-1, ..;isize::MIN]).to_ndarray()?, array![[5]]);
    assert_eq!(Array::from_buffer(queue, buffer, (2, 2).f())?.get([0, 1])?, 2);
    Ok(())
}

#[test]
fn shapes_and_indices_that_do_not_fit_are_errors() -> Result<()> {
    let queue = &Queue::best()?;
    let ((mut a, host), (b, _)) = (counting(queue, (2, 3))?, counting(queue, (3, 2))?);
    assert_refused(a.assign(&b), INVALID, &["[3, 2] cannot be broadcast to [2, 3]"]);
    assert_refused(a.broadcast(3), INVALID, &["broadcast"]);
    assert_refused(a.get([0, 3]), INVALID, &["[0, 3]", "[2, 3]"]);
    assert_refused(a.set(1, 0), INVALID, &["[1]"]);
    assert_refused(a.to_shape((4, 2)), INVALID, &["8 elements"]);
    assert_refused(a.to_shape((4, INFER)), INVALID, &["beside [4]"]);
    assert_refused(a.to_shape((INFER, INFER)), INVALID, &["only one"]);
    assert_refused(
        a.t().into_shape_with_order(6).map_err(Into::into),
        INVALID,
        &["without a copy"],
    );
    assert_refused(a.view().into_dimensionality::<Ix3>().map_err(Into::into), INVALID, &["3 axes"]);
    assert_eq!(a.to_ndarray()?, host);
    a.view_mut().reversed_axes().into_shape_with_order((INFER, Order::F))?.set(4, -1)?;
    assert_eq!(a.into_dyn().into_dimensionality::<Ix2>()?.get((1, 1))?, -1);
    Ok(())
}

#[test]
#[should_panic(expected = "`1..4` is out of range for axis 1 of the shape [2, 3]")]
fn a_slice_out_of_range_panics_as_in_ndarray() {
    counting(&Queue::best().unwrap(), (2, 3)).unwrap().0.slice(s![.., 1..4]);
}

#[test]
fn views_and_maps_copy_nothing() -> Result<()> {
    let queue = &Queue::builder(Queue::best()?.context()).profiling().build()?;
    let (a, _) = counting(queue, (4, 6))?;
    let (view, profile) = queue.timed(|| {
        Ok(a.to_shape((2, 2, 6))?.slice(s![.., 1, ..;-2]).t().broadcast((5, 3, 2))?.strides())
    })?;
    assert_eq!((view.to_vec(), profile.commands().len()), (vec![0, -2, 12], 0));

    let buffer = Buffer::<i32>::zeroed_in(queue, 24, Memory::Host)?;
    let start = buffer.map(queue)?.as_ptr();
    let whole = Array::from_buffer(queue, buffer, (4, 6))?;
    let part = whole.slice(s![1.., ..;-2]);
    let map = part.map()?;
    assert_eq!((map.strides(), map.as_ptr()), (&[6, -2][..], start.wrapping_add(11)));
    map.unmap()
}

#[test]
fn a_copy_takes_over_a_dropped_ones_memory_only_after_its_readers() -> Result<()> {
    const LEN: usize = 1 << 18;
    let first = Queue::best()?;
    for concurrent in [false, true] {
        let reader = if concurrent { Queue::new(first.context())? } else { first.clone() };
        let mut results = Vec::new();
        for value in 0..6u32 {
            let temporary = Array::from_elem(&first, LEN, value)?;
            let mut result = Array::zeros(&reader, LEN)?;
            result.assign(&temporary)?;
            results.push(result);
        }
        for (value, result) in (0..).zip(results) {
            assert!(result.map()?.iter().all(|&found| found == value));
        }
        let kept = first.context().release_spares() / (4 * LEN);
        assert!(kept == 7 || concurrent && (7..=12).contains(&kept), "{kept} were kept");
        assert_eq!(first.context().release_spares(), 0);
    }
    Ok(())
}

#[test]
fn arrays_of_two_contexts_meet_only_through_a_move() -> Result<()> {
    let (queue, other) = (&Queue::best()?, &Queue::best()?);
    let ((mut here, _), (there, host)) = (counting(queue, (3, 2))?, counting(other, (2, 3))?);
    let both = format!("the target is on {0}, and the source on {0}", queue.device());
    assert_refused(here.assign(&there.t()), ErrorKind::Context, &[&both, "to_queue"]);
    assert_refused(
        there.view().with_queue(queue).map_err(Into::into),
        ErrorKind::Context,
        &["to_queue"],
    );
    here.assign(&there.t().to_queue(queue)?)?;
    let second = Queue::new(queue.context())?;
    assert_eq!(here.with_queue(&second)?.to_queue(queue)?.to_ndarray()?, host.t());
    Ok(())
}

// SAFETY: a work-item touches one element of each array, and the grid is within their one shape.
#[cl_kernel(
    "tests/kernels/arrays.cl",
    dims = 2,
    requires(from.shape() == to.shape(), grid.end(0) <= to.shape()[0], grid.end(1) <= to.shape[1]),
    unsafe(in_bounds)
)]
fn scale(from: &Array2<i32>, to: &mut Array<i32, Ix2>, plus: &Array0<i32>);

// SAFETY: each work-item touches only element `i`, and the grid is within both.
#[cl_kernel("tests/kernels/arrays.cl", requires(grid.end(0) <= from.len().min(to.len()), from.ndim() < 4), unsafe(in_bounds))]
fn flatten(from: &ArrayD<i32>, to: &mut [i32]);

#[cl_kernel("tests/kernels/arrays.cl")]
unsafe fn describe(a: &Array<i32, Ix6>, out: &mut Array1<i64>);

#[test]
fn a_kernel_takes_strided_views_at_any_offset_over_their_shape() -> Result<()> {
    let queue = &Queue::best()?;
    let ((a, host), (mut b, mut expected)) = (counting(queue, (5, 7))?, counting(queue, (6, 9))?);
    let (from, plus) = (a.slice(s![1..;2, ..;-3]), a.slice(s![2, 3]));
    let mut to = b.slice_mut(s![3..;-1, 1..3]).reversed_axes();
    launch!(queue, to.shape(), scale(&from, &mut to, &plus))?;
    expected.slice_mut(s![3..;-1, 1..3]).assign(&(&host.slice(s![1..;2, ..;-3]).t() * 2 + 17));

    let refused = launch!(queue, to.shape(), scale(&from.t(), &mut to, &plus));
    assert_refused(
        refused,
        ErrorKind::Contract,
        &["from.shape() == to.shape()", "from.shape()[0] = 3"],
    );
    assert_refused(
        launch!(queue, [2, 4], scale(&from, &mut to, &plus)),
        ErrorKind::Contract,
        &["to.shape()[1] = 3"],
    );
    let elsewhere = from.to_queue(&Queue::best()?)?;
    assert_refused(
        launch!(queue, to.shape(), scale(&elsewhere, &mut to, &plus)),
        ErrorKind::Context,
        &["`from`"],
    );
    let mut nothing = to.slice_mut(s![.., ..0]);
    launch!(queue, nothing.shape(), scale(&from.slice(s![.., 3..]), &mut nothing, &plus))?;
    assert_eq!(b.to_ndarray()?, expected);
    Ok(())
}

#[test]
fn a_kernel_sees_the_axes_of_any_rank() -> Result<()> {
    let queue = &Queue::best()?;
    let ((a, host), mut out) = (counting(queue, (12, 8))?, Buffer::zeroed(queue, 48)?);
    let (part, twin) = (a.slice(s![..;-2, 1..5]), host.slice(s![..;-2, 1..5]));
    launch!(queue, 48, flatten(&part.broadcast(vec![2, 6, 4])?, &mut out))?;
    assert_eq!(out.to_vec(queue)?, Vec::from_iter(twin.iter().chain(&twin).copied()));
    let four = part.broadcast(vec![1, 2, 6, 4])?;
    assert_refused(
        launch!(queue, 48, flatten(&four, &mut out)),
        ErrorKind::Contract,
        &["from.ndim() = 4"],
    );
    assert_refused(
        launch!(queue, four.shape(), flatten(&four, &mut out)),
        ErrorKind::Grid,
        &["4 axes"],
    );

    let (six, mut facts) =
        (a.t().to_shape((2, 2, 2, 2, 2, 3))?.to_owned()?, Array::zeros(queue, 5)?);
    // SAFETY: one work-item reads an element that is there, and writes five.
    unsafe { launch!(queue, 1, describe(&six, &mut facts)) }?;
    let expected = [6, 96, 3, six.strides()[5] as i64, six.get([1, 0, 1, 0, 1, 2])?.into()];
    assert_eq!(facts.to_ndarray()?.to_vec(), expected);
    Ok(())
}

#[cl_kernel(
    source = "#include <cl_runtime/array.h>\nkernel void miscounted(ARRAY(int, 1, a)) { AT0(a) = 0; }"
)]
unsafe fn miscounted(a: &mut Array1<i32>);

#[test]
fn an_index_of_another_rank_does_not_build() -> Result<()> {
    assert_refused(
        kernel!(miscounted).build(&Queue::best()?),
        ErrorKind::Build,
        &["<source>:2", "array_axes_0"],
    );
    Ok(())
}

#[test]
fn only_a_contiguous_array_stands_for_a_buffer() -> Result<()> {
    let queue = &Queue::best()?;
    let ((a, _), (mut b, host)) = (counting(queue, (2, 2))?, counting(queue, (3, 2))?);
    let from = a.t().into_dyn();
    let transposed = launch!(queue, 4, flatten(&from, &mut b.view_mut().reversed_axes()));
    assert_refused(transposed, INVALID, &["`to`", "not contiguous"]);
    assert_refused(
        launch!(queue, 3, flatten(&from, &mut b.slice_mut(s![.., 0]))),
        INVALID,
        &["not contiguous"],
    );
    assert_refused(algo::sum(queue, &a.broadcast((1 << 50, 2, 2))?), INVALID, &["not contiguous"]);
    assert_refused(
        Buffer::zeroed(queue, 4)?.copy_from(queue, &a.t()),
        INVALID,
        &["not contiguous"],
    );
    let strided: &dyn Readable<i32> = &from;
    assert_refused(
        ArrayView::from_buffer(queue, strided.slice(..), 4).map_err(Into::into),
        INVALID,
        &["not contiguous"],
    );
    assert_eq!(b.to_ndarray()?, host);

    launch!(queue, 4, flatten(&from, &mut b))?;
    assert_eq!(b.to_ndarray()?, array![[0, 2], [1, 3], [4, 5]]);
    assert_eq!(algo::sum(queue, &b.slice(s![1.., ..]))?, 13);
    Ok(())
}
