use cl_runtime::prelude::*;

const W: u32 = 4;

#[cl_module(define(W = { W }), source = "
    #if W == 1
    typedef float V;
    #elif W == 4
    typedef float4 V;
    #endif
    kernel void fill(global V *v) {}")]
mod kernels {}

unsafe fn run(queue: &Queue, numbers: &mut Buffer<f32>) -> cl_runtime::Result<()> {
    unsafe { launch!(queue, 1, kernels::fill(numbers)) }
}

fn main() {}
