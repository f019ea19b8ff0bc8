use cl_runtime::prelude::*;

#[cl_module("$UI/broken.cl")]
mod broken {}

#[cl_module("$UI/kernels.cl", unsafe(in_bounds))]
mod vouched_for_as_a_whole {}

#[cl_module("$UI/kernels.cl")]
mod wrongly_declared {
    unsafe fn smooth(data: &mut [f32]);
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Point {
    x: i32,
}

#[cl_module(
    source = "typedef struct { float x; } Point; kernel void plot(Point p) {}",
    types(Point)
)]
mod wrongly_supplied {}

fn main() {}
