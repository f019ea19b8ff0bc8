use cl_runtime::prelude::*;

#[cl_kernel("$UI/kernels.cl", name = "saxpy")]
unsafe fn missing(y: &mut [f32], x: &[f32], a: f32, n: u32);

#[cl_kernel("$UI/kernels.cl", name = "saxpy")]
unsafe fn extra(y: &mut [f32], x: &[f32], a: f32, b: f32, c: f32, n: u32);

#[cl_kernel("$UI/kernels.cl", name = "saxpy")]
unsafe fn renamed(y: &mut [f32], x: &[f32], a: f32, b: f32, len: u32);

#[cl_kernel(source = "kernel void ambiguous(int maxCount, int MAX_COUNT) {}")]
unsafe fn ambiguous(max_count: i32, #[cl(name = "MAX_COUNT")] limit: i32);

fn main() {}
