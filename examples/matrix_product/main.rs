//! Multiplies two matrices tile by tile in local memory. The contract ties the buffers to the shapes, and the tile's size is tuned.

#![forbid(unsafe_code)]

use cl_runtime::prelude::*;
use cl_runtime::{DeviceKind, Result, Tuning};

const TILES: [usize; 5] = [4, 8, 16, 32, 64];
/// What one would choose without measuring.
const USUAL_TILE: usize = 16;

#[cl_kernel(
    "examples/matrix_product/product.cl",
    requires(a.len() == rows * depth, b.len() == depth * columns, c.len() == rows * columns)
)]
fn product(
    a: &[f32],
    b: &[f32],
    c: &mut [f32],
    rows: u32,
    depth: u32,
    columns: u32,
    #[cl(define)] tile: usize,
);

fn multiply(
    queue: &Queue,
    [a, b]: [&Buffer<f32>; 2],
    c: &mut Buffer<f32>,
    shape: [usize; 3],
    tile: usize,
) -> Result<()> {
    let grid = Grid::covering([shape[2], shape[0]], [tile, tile]);
    let [rows, depth, columns] = shape.map(|len| len as u32);
    launch!(queue, grid, product(a, b, c, rows = rows, depth, columns, tile))
}

/// Tries each tile on square matrices, unless an earlier run has.
fn tune(queue: &Queue, side: usize) -> Result<Tuning<usize>> {
    let (ones, mut c) =
        (Buffer::from_slice(queue, &vec![1.0; side * side])?, Buffer::zeroed(queue, side * side)?);
    queue.tune([kernel!(product)], &format!("side {side}"), TILES, |queue, &tile| {
        multiply(queue, [&ones, &ones], &mut c, [side; 3], tile)
    })
}

/// How many elements of the product of two random matrices differ from the host's.
fn differences(queue: &Queue, shape: [usize; 3], tile: usize) -> Result<usize> {
    let ([rows, depth, columns], mut rng) = (shape, fastrand::Rng::with_seed(1));
    // With small whole numbers, both sides are exact.
    let [a, b] = [rows * depth, depth * columns]
        .map(|len| Vec::from_iter((0..len).map(|_| f32::from(rng.i8(-9..10)))));

    let (left, right) = (Buffer::from_slice(queue, &a)?, Buffer::from_slice(queue, &b)?);
    let mut c = Buffer::zeroed(queue, rows * columns)?;
    multiply(queue, [&left, &right], &mut c, shape, tile)?;

    let expected = |i: usize| {
        (0..depth).map(|k| a[i / columns * depth + k] * b[k * columns + i % columns]).sum::<f32>()
    };
    Ok(c.map(queue)?.iter().enumerate().filter(|&(i, &found)| found != expected(i)).count())
}

fn main() -> Result<()> {
    let queue = Queue::best()?;
    let side = if queue.device().kind() == DeviceKind::Gpu { 4096 } else { 512 };
    let tuning = tune(&queue, side)?;
    println!("Tiles for {side} × {side} on {}:\n{tuning}", queue.device());
    let time = |tile| tuning.trials().iter().find(|trial| trial.candidate == tile)?.time;
    if let Some((usual, best)) = time(USUAL_TILE).zip(time(*tuning.best())) {
        println!("That is {:.2} times as fast as {USUAL_TILE}.", usual.div_duration_f64(best));
    }
    let wrong = differences(&queue, [300, 200, 250], *tuning.best())?;
    println!("300 × 200 times 200 × 250: {wrong} elements differ from the host's");
    Ok(())
}

#[test]
fn shapes_that_are_no_multiple_of_a_tile_agree_with_the_host() -> Result<()> {
    let queue = Queue::best()?;
    for shape in [[1, 1, 1], [16, 32, 16], [17, 35, 20], [3, 0, 2]] {
        assert_eq!(differences(&queue, shape, USUAL_TILE)?, 0, "{shape:?}");
    }
    Ok(())
}
