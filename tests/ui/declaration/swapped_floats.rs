use cl_runtime::prelude::*;

#[cl_kernel("$UI/kernels.cl")]
unsafe fn saxpy(y: &mut [f32], x: &[f32], b: f32, a: f32, n: u32);

fn main() {}
