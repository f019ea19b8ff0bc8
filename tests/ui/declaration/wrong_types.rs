use cl_runtime::prelude::*;

type Real = f64;

#[cl_kernel("$UI/kernels.cl", name = "saxpy")]
unsafe fn int_for_float(y: &mut [f32], x: &[f32], a: i32, b: f32, n: u32);

#[cl_kernel("$UI/kernels.cl", name = "saxpy")]
unsafe fn double_for_float(y: &mut [f32], x: &[f32], a: f32, b: Real, n: u32);

#[cl_kernel("$UI/kernels.cl", name = "saxpy")]
unsafe fn wrong_element(y: &mut [f32], x: &[u32], a: f32, b: f32, n: u32);

#[cl_kernel(source = "kernel void array_by_value(Weights weights) {}")]
unsafe fn array_by_value(weights: [f32; 4]);

fn main() {}
