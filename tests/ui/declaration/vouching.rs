use cl_runtime::prelude::*;

#[cl_kernel("$UI/kernels.cl", checked)]
fn smooth(data: &mut [f32], tile: Local<f32>);

#[cl_kernel("$UI/kernels.cl", name = "smooth", unsafe(in_bounds))]
unsafe fn both(data: &mut [f32], tile: Local<f32>);

#[forbid(unsafe_code)]
mod careful {
    #[cl_runtime::cl_kernel(source = "kernel void vouched() {}", unsafe(in_bounds))]
    fn vouched();
}

#[cl_kernel(source = "kernel void unguarded() {}", proved)]
unsafe fn unguarded();

#[cl_module("$UI/kernels.cl", proved)]
mod unchecked {}

fn main() {}
