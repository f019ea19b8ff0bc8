//! The distances between two sets of points, by a kernel that takes arrays of any strides.

use cl_runtime::Result;
use cl_runtime::array::{Array, Array2, ArrayView};
use cl_runtime::ndarray::{Ix2, ShapeBuilder, array, s};
use cl_runtime::prelude::*;

#[cl_kernel("examples/distances/distances.cl", requires(a.shape()[1] == b.shape()[1]))]
fn distances(a: &Array2<f32>, b: &Array2<f32>, out: &mut Array2<f32>);

/// Each row of `a` and of `b` is a point.
fn pairwise(a: ArrayView<f32, Ix2>, b: ArrayView<f32, Ix2>) -> Result<Array2<f32>> {
    // Neighbouring work-items differ along axis 0, so in Fortran order they write neighbours.
    let mut out = Array::zeros(a.queue(), (a.shape()[0], b.shape()[0]).f())?;
    launch!(a.queue(), out.shape(), distances(&a, &b, &mut out))?;
    Ok(out)
}

fn main() -> Result<()> {
    let queue = Queue::best()?;
    // A column is a point here, and the last row is no coordinate. Views see to both.
    let table = Array::from_ndarray(&queue, &array![[0, 3, 6, 0], [0, 4, 8, 5], [7, 7, 7, 7]])?
        .cast::<f32>()?;
    let points = table.slice(s![..2, ..]).reversed_axes();
    let found = pairwise(points.view(), points.slice(s![..;2, ..]))?;
    println!(
        "From each point to every second one, on {}:\n{:.2}",
        queue.device(),
        found.to_ndarray()?
    );
    Ok(())
}

#[test]
fn distances_between_views_agree_with_ndarray() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(7);
    let host = cl_runtime::ndarray::Array::from_shape_simple_fn((9, 12), || rng.f32());
    let table = Array::from_ndarray(&Queue::best()?, &host)?;
    let found = pairwise(table.t(), table.slice(s![..;-2, 3..]))?;
    assert_eq!(found.shape(), [12, 5]);
    for ((i, j), found) in found.map()?.indexed_iter() {
        let apart = &host.column(i) - &host.slice(s![8 - 2 * j, 3..]);
        assert!((found - apart.dot(&apart).sqrt()).abs() < 1e-5);
    }
    assert!(pairwise(table.view(), table.t()).is_err());
    Ok(())
}
