use cl_runtime::prelude::*;

#[cl_kernel("$UI/kernels.cl")]
unsafe fn smoothe(data: &mut [f32], tile: Local<f32>);

#[cl_kernel("$UI/kernel.cl")]
unsafe fn smooth(data: &mut [f32], tile: Local<f32>);

#[cl_kernel("$NO_SUCH_VARIABLE/kernels.cl")]
unsafe fn saxpy();

#[cl_kernel("$UI/broken.cl")]
unsafe fn scale(x: &mut [f32], y: f32);

fn main() {}
