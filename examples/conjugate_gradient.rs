//! Solves a Poisson problem by conjugate gradients, with one kernel of its own and expressions for the rest.
//!
//! The scalars of each iteration stay on the device, so the host waits only when it tests for convergence.

#![forbid(unsafe_code)]

use cl_runtime::Result;
use cl_runtime::array::{Array, Array2, Random};
use cl_runtime::prelude::*;

/// The iterations between two tests for convergence.
const BATCH: usize = 10;
const TOLERANCE: f32 = 1e-4;

#[cl_kernel(
    source = "#include <cl_runtime/array.h>
    // The negative Laplacian, with zeros beyond the edges.
    kernel void laplacian(ARRAY(const float, 2, u), ARRAY(float, 2, out)) {
        size_t j = get_global_id(0), i = get_global_id(1);
        float sum = 4 * AT2(u, i, j);
        if (i > 0) sum -= AT2(u, i - 1, j);
        if (j > 0) sum -= AT2(u, i, j - 1);
        if (i + 1 < SHAPE_OF(u, 0)) sum -= AT2(u, i + 1, j);
        if (j + 1 < SHAPE_OF(u, 1)) sum -= AT2(u, i, j + 1);
        AT2(out, i, j) = sum;
    }",
    requires(u.shape() == out.shape())
)]
fn laplacian(u: &Array2<f32>, out: &mut Array2<f32>);

// A solver that has hit the solution between two tests would divide 0 by 0.
#[cl_function(source = "float ratio(float a, float b) { return b == 0 ? 0 : a / b; }")]
fn ratio(a: f32, b: f32) -> f32;

/// The `x` whose Laplacian is `b`, and how many iterations that has taken.
fn solve(b: &Array2<f32>) -> Result<(Array2<f32>, usize)> {
    let (queue, grid) = (b.queue(), b.t().shape());
    let (mut x, mut image) = (Array::zeros(queue, b.dim())?, Array::zeros(queue, b.dim())?);
    let (mut residual, mut direction) = (b.to_owned()?, b.to_owned()?);
    let mut square = residual.pow2().sum_on_device()?;
    let (mut goal, mut iterations) = (None, 0);
    loop {
        let left = square.get(())?;
        if left <= *goal.get_or_insert(left * TOLERANCE * TOLERANCE) {
            return Ok((x, iterations));
        }
        for _ in 0..BATCH {
            launch!(queue, grid, laplacian(&direction, &mut image))?;
            let curvature = (&direction * &image).sum_on_device()?;
            let step = ratio(&square, &curvature);
            x.update(|x| x + &step * &direction)?;
            residual.update(|residual| residual - &step * &image)?;
            let next = residual.pow2().sum_on_device()?;
            direction.update(|direction| &residual + ratio(&next, &square) * direction)?;
            square = next;
        }
        iterations += BATCH;
    }
}

/// Random values, and their Laplacian.
fn problem(queue: &Queue, shape: (usize, usize)) -> Result<[Array2<f32>; 2]> {
    let (mut truth, mut b) = (Array::zeros(queue, shape)?, Array::zeros(queue, shape)?);
    Random::new(1).uniform(&mut truth, -1.0..1.0)?;
    launch!(queue, b.t().shape(), laplacian(&truth, &mut b))?;
    Ok([truth, b])
}

fn main() -> Result<()> {
    let queue = Queue::best()?;
    let [truth, b] = problem(&queue, (512, 512))?;
    let (x, iterations) = solve(&b)?;
    let error = (&x - &truth).pow2().mean()?.sqrt();
    println!(
        "{}: {iterations} iterations, and the error's root mean square is {error:.4}",
        queue.device()
    );
    Ok(())
}

#[test]
fn the_solver_finds_the_solution_and_reads_only_to_test_for_convergence() -> Result<()> {
    let queue = Queue::builder(&Context::new(&Device::best()?)?).profiling().build()?;
    let [truth, b] = problem(&queue, (12, 9))?;
    let ((x, iterations), profile) = queue.timed(|| solve(&b))?;
    assert!((x.to_ndarray()? - truth.to_ndarray()?).iter().all(|error| error.abs() < 2e-3));
    let reads = profile.commands().iter().filter(|one| one.kind == cl_runtime::CommandKind::Read);
    assert_eq!(reads.count(), 1 + iterations / BATCH);
    Ok(())
}
