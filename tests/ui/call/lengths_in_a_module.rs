use cl_runtime::prelude::*;

#[cl_module(generic(const N: u32), source = "
    kernel void narrow(global int (*rows)[N]) {}
    kernel void forgotten(global int (*rows)[SIZE]) {}
    kernel void fine(global int *numbers) {}")]
mod kernels {}

unsafe fn run(queue: &Queue, numbers: &mut Buffer<i32>) -> cl_runtime::Result<()> {
    unsafe {
        launch!(queue, 1, kernels::fine::<2>(numbers))?;
        launch!(queue, 1, kernels::narrow::<2>(numbers))?;
        launch!(queue, 1, kernels::forgotten::<2>(numbers))
    }
}

fn main() {}
