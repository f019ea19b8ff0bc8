use cl_runtime::prelude::*;

#[cl_module(source = "
    typedef struct { bool on; } Switch;
    kernel void flip(global Switch *switches) {}
    kernel void fine(global int *numbers) {}")]
mod kernels {}

unsafe fn run(queue: &Queue, numbers: &mut Buffer<i32>) -> cl_runtime::Result<()> {
    unsafe {
        launch!(queue, 1, kernels::fine(numbers))?;
        launch!(queue, 1, kernels::flip(numbers))
    }
}

fn main() {
    kernel!(kernels::flip);
}
