//! Multiplies two matrices tile by tile in local memory. The contract ties the buffers to the shapes.

#![forbid(unsafe_code)]

use cl_runtime::Result;
use cl_runtime::prelude::*;

const TILE: usize = 16;

#[cl_kernel(
    "examples/matrix_product/product.cl",
    define(TILE = { TILE }),
    requires(a.len() == rows * depth, b.len() == depth * columns, c.len() == rows * columns)
)]
fn product(a: &[f32], b: &[f32], c: &mut [f32], rows: u32, depth: u32, columns: u32);

/// How many elements of the product of two random matrices differ from the host's.
fn differences(queue: &Queue, shape: [usize; 3]) -> Result<usize> {
    let ([rows, depth, columns], mut rng) = (shape, fastrand::Rng::with_seed(1));
    // With small whole numbers, both sides are exact.
    let [a, b] = [rows * depth, depth * columns]
        .map(|len| Vec::from_iter((0..len).map(|_| f32::from(rng.i8(-9..10)))));

    let (left, right) = (Buffer::from_slice(queue, &a)?, Buffer::from_slice(queue, &b)?);
    let mut c = Buffer::zeroed(queue, rows * columns)?;
    let grid = Grid::covering([columns, rows], [TILE, TILE]);
    launch!(
        queue,
        grid,
        product(&left, &right, &mut c, rows as u32, depth as u32, columns as u32)
    )?;

    let expected = |i: usize| {
        (0..depth).map(|k| a[i / columns * depth + k] * b[k * columns + i % columns]).sum::<f32>()
    };
    Ok(c.map(queue)?.iter().enumerate().filter(|&(i, &found)| found != expected(i)).count())
}

fn main() -> Result<()> {
    let queue = Queue::best()?;
    let wrong = differences(&queue, [300, 200, 250])?;
    println!(
        "300 × 200 times 200 × 250 on {}: {wrong} elements differ from the host's",
        queue.device()
    );
    Ok(())
}

#[test]
fn shapes_that_are_no_multiple_of_a_tile_agree_with_the_host() -> Result<()> {
    let queue = Queue::best()?;
    for shape in [[1, 1, 1], [16, 32, 16], [17, 35, 20], [3, 0, 2]] {
        assert_eq!(differences(&queue, shape)?, 0, "{shape:?}");
    }
    Ok(())
}
