use cl_runtime::prelude::*;

#[cl_kernel("$UI/kernels.cl")]
unsafe fn saxpy(y: &[f32], x: &mut [f32], a: &[f32], b: f32, n: u32);

#[cl_kernel("$UI/kernels.cl")]
unsafe fn smooth(data: Local<f32>, tile: &mut [f32]);

#[cl_kernel("$UI/kernels.cl", name = "saxpy")]
unsafe fn not_kernel_types(y: &mut Buffer<f32>, x: &[bool], a: f32, b: f32, n: usize);

fn main() {}
