//! Grids of every form, and the ones that are refused.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;

// SAFETY: the index is below the product of the grid's sizes, and no size is above its end.
#[cl_kernel("tests/kernels/grids.cl", dims = 1..=3, offset, requires(out.len() >= grid.end(0) * grid.end(1) * grid.end(2)), unsafe(in_bounds))]
fn ids(out: &mut [Uint4]);

#[cl_kernel("tests/kernels/grids.cl")]
unsafe fn ids_in_tiles(out: &mut [Uint4]);

#[cl_kernel("tests/kernels/grids.cl", unsafe(in_bounds))]
fn idle();

#[cl_kernel("tests/kernels/grids.cl", name = "idle", dims = 2, unsafe(in_bounds))]
fn idle_plane();

/// It keeps all of its numbers in registers.
#[cl_kernel(source = "kernel void hoard(global uint *x, uint turns) {
    uint held[160], sum = 0;
    #pragma unroll
    for (int i = 0; i < 160; i++) held[i] = i;
    while (turns--) {
        #pragma unroll
        for (int i = 0; i < 160; i++) held[i] += held[(i + 1) % 160] ^ x[get_global_id(0)];
    }
    #pragma unroll
    for (int i = 0; i < 160; i++) sum += held[i];
    x[get_global_id(0)] = sum;
}")]
unsafe fn hoard(x: &mut [u32], turns: u32);

/// What each work-item of `grid` has noted, with x counting fastest.
fn noted(queue: &Queue, grid: impl Into<Grid>) -> Result<Vec<[u32; 4]>> {
    let grid = grid.into();
    let mut out = Buffer::zeroed(queue, 1000)?;
    launch!(queue, grid, ids(&mut out))?;
    Ok(out.map(queue)?[..grid.global().iter().product()]
        .iter()
        .map(|item| item.to_array())
        .collect())
}

#[test]
fn one_to_three_dimensions_with_a_local_size_and_an_offset() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(
        noted(&queue, (4u8, 2usize))?,
        [[0, 0, 0, 2], [1, 0, 0, 2], [2, 0, 0, 2], [3, 0, 0, 2]]
    );
    assert_eq!(
        noted(&queue, Grid::of_groups([1, 2], [2, 1]))?,
        [[0, 0, 0, 2], [1, 0, 0, 2], [0, 1, 0, 2], [1, 1, 0, 2]]
    );
    let box_at = Grid::from(([1u64, 1, 2], [1, 1, 2])).with_offset([5, 6, 7]);
    assert_eq!(noted(&queue, box_at)?, [[5, 6, 7, 2], [5, 6, 8, 2]]);
    assert_eq!(noted(&queue, Grid::covering(5, 3))?.len(), 6);
    assert_eq!(noted(&queue, [3i64, 5])?[14][..3], [2, 4, 0]);
    Ok(())
}

#[test]
fn a_grid_with_a_zero_in_it_launches_nothing() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::from_slice(&queue, &[Uint4::splat(9)])?;
    for grid in [
        Grid::from(0),
        Grid::from([4, 0]),
        Grid::covering(0, 64),
        Grid::of_groups([0, 3, 1], [2, 2, 2]),
    ] {
        launch!(queue, grid, ids(&mut out))?;
    }
    assert_eq!(out.get(&queue, 0)?, Uint4::splat(9));
    Ok(())
}

#[test]
fn a_required_group_size_is_the_default_and_cannot_be_contradicted() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 32)?;
    // SAFETY: none of the grids below has more than 32 work-items.
    let mut run = |grid: Grid| unsafe { launch!(queue, grid, ids_in_tiles(&mut out)) };
    run([8, 4].into())?;
    run(([8, 4], [4, 2]).into())?;
    assert_refused(
        run(([8, 4], [2, 4]).into()),
        ErrorKind::Grid,
        &["`ids_in_tiles`", "reqd_work_group_size", "[4, 2, 1]", "[2, 4]"],
    );
    assert_refused(run(8.into()), ErrorKind::Grid, &["reqd_work_group_size", "1 dimensions"]);
    assert_refused(
        run([6, 4].into()),
        ErrorKind::Grid,
        &["[4, 2] does not divide the grid [6, 4]"],
    );
    assert!(out.map(&queue)?.iter().all(|item| item.w == 8));
    Ok(())
}

#[test]
fn a_group_size_must_divide_the_grid_and_keep_to_the_limits() -> Result<()> {
    let queue = Queue::best()?;
    let refused = |result, parts: &[&str]| assert_refused(result, ErrorKind::Grid, parts);
    refused(
        launch!(queue, (1000, 64), idle()),
        &["kernel `idle`", "[64] does not divide the grid [1000]", "Grid::covering"],
    );
    refused(launch!(queue, (8, 0), idle()), &["has a 0"]);
    refused(launch!(queue, Grid::covering(8, 0), idle()), &["has a 0"]);

    let widest = queue.device().limits().max_group_extent[0];
    refused(launch!(queue, (2 * widest, 2 * widest), idle()), &[&format!("exceeds {widest}")]);
    let most = queue.device().limits().max_group_size;
    launch!(queue, ([most / 2, 2], [most / 2, 2]), idle_plane())?;
    refused(
        launch!(queue, ([most / 2, 4], [most / 2, 4]), idle_plane()),
        &[&format!("{} work-items", 2 * most), &format!("allows {most}")],
    );
    queue.finish()
}

#[test]
fn a_group_that_is_short_of_registers_runs_or_is_named_and_a_smaller_one_runs() -> Result<()> {
    let queue = Queue::best()?;
    let size = queue.device().limits().max_group_size.min(1024);
    let mut x = Buffer::zeroed(&queue, size)?;
    // SAFETY: each work-item has its own element.
    let mut hoard_in = |group| unsafe { launch!(queue, (size, group), hoard(&mut x, 1)) };
    if let Err(error) = hoard_in(size) {
        println!("{error}");
        assert!(error.to_string().contains(&format!("work-group size [{size}]")));
        hoard_in(64)?;
    }
    // Each number gains the next, and the last gains the first, which is 1 by then.
    assert_eq!(x.to_vec(&queue)?, vec![2 * (0..160).sum::<u32>() + 1; size]);
    Ok(())
}

#[test]
fn a_safe_kernel_takes_only_the_shapes_that_it_declares() -> Result<()> {
    let queue = Queue::best()?;
    assert_refused(
        launch!(queue, [4, 4], idle()),
        ErrorKind::Grid,
        &["[4, 4] has 2 dimensions", "declared for 1"],
    );
    assert_refused(launch!(queue, 4, idle_plane()), ErrorKind::Grid, &["declared for 2"]);
    assert_refused(
        launch!(queue, Grid::from(4).with_offset(1), idle()),
        ErrorKind::Grid,
        &["offset [1]"],
    );
    launch!(queue, Grid::from(4).with_offset(0), idle())
}

#[test]
fn numbers_that_make_no_grid_are_errors() -> Result<()> {
    let queue = Queue::best()?;
    let refused = |grid: Grid, part| assert_refused(noted(&queue, grid), ErrorKind::Grid, &[part]);
    refused((-4).into(), "negative");
    refused(([4, 4], 2).into(), "2 dimensions");
    refused(Grid::of_groups(usize::MAX, 2), "overflows");
    refused(Grid::covering(usize::MAX, 2), "overflows");
    refused(Grid::from(2).with_offset(usize::MAX), "overflows");
    refused([usize::MAX / 2; 2].into(), "too large");
    let prime = 4_294_967_311u64;
    assert_refused(launch!(queue, prime, idle()), ErrorKind::Grid, &["2147483647 work-groups"]);
    Ok(())
}
