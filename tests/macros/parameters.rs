//! Every form that a kernel's parameter can take, and how `launch!` passes it.

use std::sync::Arc;

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Readable, Result, Writable};
use support::assert_refused;

type Weight = f32;

#[cl_kernel("tests/kernels/parameters.cl", requires(a.len() >= n, b.len() >= n, out.len() >= n), unsafe(in_bounds))]
fn blend(out: &mut [Weight], a: &[f32], b: &[f32], weight: Weight, n: u32);

#[cl_kernel(
    "tests/kernels/parameters.cl",
    requires(grid.end(0) == 1, out.len() == 1, step.is_none() || step.len() == 1, calls.is_none() || calls.len() == 1),
    unsafe(in_bounds)
)]
fn count_calls(step: Option<&[i32]>, calls: Option<&mut [i32]>, out: &mut [i32]);

#[cl_kernel("tests/kernels/parameters.cl", requires(grid.end(0) <= data.len(), tile.len() >= grid.group_size(0)), unsafe(in_bounds))]
fn reverse_groups(data: &mut [i32], tile: Local<i32>);

#[cl_kernel("tests/kernels/parameters.cl", name = "reverse_groups", requires(grid.end(0) <= data.len()), unsafe(in_bounds))]
fn reverse_with_own_tile(data: &mut [i32], #[cl(value = grid.group_size(0))] tile: Local<i32>);

#[cl_kernel("tests/kernels/parameters.cl", requires(grid.end(0) == 1, bytes.len() > 0, out.len() > 0), unsafe(in_bounds))]
fn first_byte(bytes: &[Uchar4], out: &mut [u8]);

#[cl_kernel("tests/kernels/parameters.cl", requires(grid.end(0) <= rows.len().min(sums.len())), unsafe(in_bounds))]
fn row_sums(#[cl(read_only)] rows: &[[i16; 3]], sums: &mut [i32]);

mod nested {
    use cl_runtime::prelude::*;

    #[cl_kernel("tests/kernels/parameters.cl", requires(grid.end(0) <= r#in.len(), grid < 10), unsafe(in_bounds))]
    pub fn add_one(
        r#in: &mut [i32],
        grid: i32,
        queue: i32,
        max_count: i32,
        #[cl(name = "maxcount")] last: i32,
    );
}

#[cl_kernel("tests/kernels/parameters.cl", requires(grid.end(0) <= from.len().min(to.len())), unsafe(in_bounds))]
fn shift_copy(#[cl(offset)] from: &[i32], #[cl(offset)] to: &mut [i32]);

#[test]
fn an_argument_can_read_a_buffer_that_an_earlier_one_borrows() -> Result<()> {
    let queue = Queue::best()?;
    let (a, b) =
        (Buffer::from_slice(&queue, &[1.0, 2.0])?, Buffer::from_slice(&queue, &[10.0, 20.0])?);
    let mut out = Buffer::zeroed(&queue, 2)?;
    launch!(queue, out.len(), blend(&mut out, &a, &b, 0.5, out.len() as u32))?;
    assert_eq!(out.to_vec(&queue)?, [10.5, 21.0]);

    let (borrowed, by_reference) = (&mut out, &queue);
    launch!(
        by_reference,
        2,
        blend(borrowed, &b, &a, borrowed.get(&queue, 0)?, borrowed.len() as u32)
    )?;
    assert_eq!(borrowed.to_vec(&queue)?, [106.0, 212.0]);
    Ok(())
}

#[test]
fn references_boxes_and_arcs_forward() -> Result<()> {
    let queue = Queue::best()?;
    let shared = Arc::new(Buffer::from_slice(&queue, &[3.0])?);
    let boxed: Box<dyn Readable<f32>> = Box::new(Buffer::from_slice(&queue, &[4.0])?);
    let mut out = Box::new(Buffer::zeroed(&queue, 1)?);
    blend(&queue, 1, &mut &mut out, &&shared, &boxed, 2.0, 1)?;
    assert_eq!(out.to_vec(&queue)?, [10.0]);
    Ok(())
}

fn thrice(
    queue: &Queue,
    step: Option<&dyn Readable<i32>>,
    mut calls: Option<&mut (dyn Writable<i32> + '_)>,
    out: &mut dyn Writable<i32>,
) -> Result<()> {
    for _ in 0..3 {
        launch!(queue, 1, count_calls(step, calls.as_deref_mut(), out))?;
    }
    Ok(())
}

#[test]
fn none_is_a_null_pointer_and_a_wrapper_can_forward_an_option_in_a_loop() -> Result<()> {
    let queue = Queue::best()?;
    let step = Buffer::from_slice(&queue, &[10])?;
    let (mut calls, mut out) = (Buffer::zeroed(&queue, 1)?, Buffer::zeroed(&queue, 1)?);
    launch!(queue, 1, count_calls(None, Some(&mut calls), &mut out))?;
    thrice(&queue, Some(&step), Some(&mut calls), &mut out)?;
    thrice(&queue, None, None, &mut out)?;
    assert_eq!((calls.get(&queue, 0)?, out.get(&queue, 0)?), (4, -1 + 30 - 3));
    Ok(())
}

#[test]
fn local_memory_is_given_or_computed() -> Result<()> {
    let queue = Queue::best()?;
    let mut data = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?;
    launch!(queue, (6, 3), reverse_groups(&mut data, Local::new(3)))?;
    assert_eq!(data.to_vec(&queue)?, [3, 2, 1, 6, 5, 4]);
    launch!(queue, (6, 2), reverse_with_own_tile(&mut data))?;
    assert_eq!(data.to_vec(&queue)?, [2, 3, 6, 1, 4, 5]);
    Ok(())
}

#[test]
fn all_local_memory_can_be_used_and_more_is_refused() -> Result<()> {
    let queue = Queue::best()?;
    let mut data = Buffer::from_slice(&queue, &[1, 2])?;
    let limit = queue.device().limits().local_memory;
    let free = (limit - kernel!(reverse_groups).limits(&queue)?.local_memory) / 4;
    launch!(queue, (2, 2), reverse_groups(&mut data, Local::new(free)))?;
    for len in [free + 1, usize::MAX] {
        let result = launch!(queue, (2, 2), reverse_groups(&mut data, Local::new(len)));
        assert_refused(
            result,
            ErrorKind::OutOfMemory,
            &["`reverse_groups`", "`tile`", &len.to_string(), &limit.to_string()],
        );
    }
    assert_eq!(data.to_vec(&queue)?, [2, 1]);
    Ok(())
}

#[test]
fn void_takes_any_element_and_arrays_are_elements() -> Result<()> {
    let queue = Queue::best()?;
    let (mut byte, mut sums) = (Buffer::zeroed(&queue, 1)?, Buffer::zeroed(&queue, 2)?);
    launch!(
        queue,
        1,
        first_byte(&Buffer::from_slice(&queue, &[Uchar4::new(9, 8, 7, 6)])?, &mut byte)
    )?;
    launch!(
        queue,
        2,
        row_sums(&Buffer::from_slice(&queue, &[[1, 2, 3], [40, 50, 60]])?, &mut sums)
    )?;
    assert_eq!((byte.get(&queue, 0)?, sums.to_vec(&queue)?), (9, vec![6, 150]));
    Ok(())
}

#[test]
fn names_match_loosely_and_may_be_grid_or_queue() -> Result<()> {
    let queue = Queue::best()?;
    let mut data = Buffer::zeroed(&queue, 1)?;
    launch!(queue, 1, self::nested::add_one(&mut data, 1, 2, 3, 4))?;
    assert_eq!(data.get(&queue, 0)?, 4322);
    assert_eq!(kernel!(nested::add_one).name(), "add_one");
    Ok(())
}

#[test]
fn a_plain_pointer_takes_a_slice_only_where_the_device_can_start_one() -> Result<()> {
    let queue = Queue::best()?;
    let step = queue.device().limits().slice_alignment / 4;
    let mut data = Buffer::from_slice(&queue, &Vec::from_iter(0..3 * step as i32))?;
    launch!(queue, (2, 2), reverse_with_own_tile(&mut data.slice_mut(2 * step..)))?;
    let at = 2 * step as i32;
    assert_eq!(
        data.slice(2 * step - 1..2 * step + 3).to_vec(&queue)?,
        [at - 1, at + 1, at, at + 2]
    );

    let result = launch!(queue, (2, 2), reverse_with_own_tile(&mut data.slice_mut(1..)));
    assert_refused(
        result,
        ErrorKind::InvalidInput,
        &["`data`", "element 1", &format!("multiple of {step} elements")],
    );
    Ok(())
}

#[test]
fn the_pointer_and_offset_form_takes_a_slice_anywhere() -> Result<()> {
    let queue = Queue::best()?;
    let from = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5])?;
    let mut to = Buffer::zeroed(&queue, 4)?;
    launch!(queue, 2, shift_copy(&from.slice(1..).slice(2..), &mut to.slice_mut(1..3)))?;
    assert_eq!(to.to_vec(&queue)?, [0, 4, 5, 0]);
    Ok(())
}

#[test]
fn a_constant_pointer_takes_no_more_than_the_device_allows() -> Result<()> {
    let queue = Queue::best()?;
    let limit = queue.device().limits().max_constant_buffer;
    let mut large = Buffer::zeroed(&queue, limit / 4 + 1)?;
    large.fill(&queue, 1.0)?;
    let (small, mut out) = (Buffer::from_slice(&queue, &[2.0])?, Buffer::zeroed(&queue, 1)?);
    let result = launch!(queue, 1, blend(&mut out, &small, &large, 2.0, 1));
    assert_refused(result, ErrorKind::OutOfMemory, &["`b`", "`constant`", &limit.to_string()]);
    launch!(queue, 1, blend(&mut out, &small, &large.slice(..1), 2.0, 1))?;
    assert_eq!(out.get(&queue, 0)?, 5.0);
    Ok(())
}

#[test]
fn a_buffer_of_another_context_is_refused() -> Result<()> {
    let (queue, other) = (Queue::best()?, Queue::best()?);
    let (ours, theirs) = (Buffer::zeroed(&queue, 1)?, Buffer::zeroed(&other, 1)?);
    let result = launch!(queue, 1, blend(&mut Buffer::zeroed(&queue, 1)?, &ours, &theirs, 1.0, 1));
    assert_refused(
        result,
        ErrorKind::Context,
        &["kernel `blend`", "argument `b`", "another context"],
    );
    Ok(())
}

#[test]
fn empty_buffers_and_empty_grids_are_no_mistakes() -> Result<()> {
    let queue = Queue::best()?;
    let (empty, mut out) = (Buffer::from_slice(&queue, &[])?, Buffer::zeroed(&queue, 0)?);
    launch!(queue, 0, blend(&mut out, &empty, &empty, 1.0, 0))?;
    launch!(queue, 64, blend(&mut out, &empty, &empty, 1.0, 0))?;
    let mut full = Buffer::from_slice(&queue, &[7.0; 3])?;
    launch!(queue, 64, blend(&mut full.slice_mut(3..), &empty, &empty, 1.0, 0))?;
    assert_eq!((out.to_vec(&queue)?, full.to_vec(&queue)?), (vec![], vec![7.0; 3]));
    Ok(())
}

#[cl_kernel(source = "
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void widen(half2 pair, global float *out) { *out = pair.y; }")]
unsafe fn widen(pair: Half2, out: &mut [f32]);

#[test]
fn arithmetic_in_half_works_or_is_refused_by_name() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    // SAFETY: one work-item, and one element.
    let result =
        unsafe { launch!(queue, 1, widen(Half2::splat(cl_runtime::half::f16::ONE), &mut out)) };
    if queue.device().has_extension("cl_khr_fp16") {
        assert_eq!(result.and(out.get(&queue, 0))?, 1.0);
    } else {
        assert_refused(
            result,
            ErrorKind::Unsupported,
            &["`widen`", "`pair: Half2`", "cl_khr_fp16"],
        );
    }
    Ok(())
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Table([u64; 5000]);

#[cl_kernel(source = "kernel void oversized(Table table) {}", unsafe(in_bounds))]
fn oversized(table: Table);

#[test]
fn more_bytes_of_arguments_than_the_device_takes_are_refused() -> Result<()> {
    assert_refused(
        launch!(Queue::best()?, 1, oversized(Table([0; 5000]))),
        ErrorKind::Unsupported,
        &["40000 bytes"],
    );
    Ok(())
}

#[cl_kernel(source = "#define C constant int *
    kernel void add_ten(global int *sum, C a, C b, C c, C d, C e, C f, C g, C h, C i, C j) {
        *sum = *a + *b + *c + *d + *e + *f + *g + *h + *i + *j;
    }")]
unsafe fn add_ten(
    sum: &mut [i32],
    a: &[i32],
    b: &[i32],
    c: &[i32],
    d: &[i32],
    e: &[i32],
    f: &[i32],
    g: &[i32],
    h: &[i32],
    i: &[i32],
    j: &[i32],
);

/// A device need take only eight.
#[test]
fn ten_constant_pointers_give_the_right_sum_or_an_error() -> Result<()> {
    let queue = Queue::best()?;
    let terms =
        Result::<Vec<_>>::from_iter((0..10).map(|k| Buffer::from_slice(&queue, &[1 << k])))?;
    let ([a, b, c, d, e, f, g, h, i, j], mut sum) =
        (terms.as_array().unwrap(), Buffer::zeroed(&queue, 1)?);
    // SAFETY: each has an element.
    match unsafe { launch!(queue, 1, add_ten(&mut sum, a, b, c, d, e, f, g, h, i, j)) } {
        Ok(()) => assert_eq!(sum.get(&queue, 0)?, 1023),
        Err(error) => assert!(error.to_string().contains("add_ten"), "{error}"),
    }
    Ok(())
}
