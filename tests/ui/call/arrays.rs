use cl_runtime::array::{Array1, Array2};
use cl_runtime::ndarray::s;
use cl_runtime::prelude::*;

#[cl_kernel(
    source = "#include <cl_runtime/array.h>\nkernel void k(ARRAY(float, 2, a)) {}",
    unsafe(in_bounds)
)]
fn k(a: &mut Array2<f32>);

fn wrong(queue: &Queue, mut line: Array1<f32>, mut whole: Array2<i32>, right: Array2<f32>) {
    let _ = launch!(queue, 1, k(&mut line));
    let _ = launch!(queue, 1, k(&mut whole));
    let _ = launch!(queue, 1, k(&mut right.t()));
}

fn overlapping(mut a: Array2<f32>) {
    let mut top = a.slice_mut(s![..1, ..]);
    let _ = top.assign(&a.slice(s![1..2, ..]));
}

fn main() {}
