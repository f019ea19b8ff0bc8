use cl_runtime::prelude::*;

#[cl_kernel("$UI/kernels.cl")]
unsafe fn smooth(data: &mut [f32], tile: Local<f32>);

fn call(queue: &Queue, mut data: Buffer<f32>) -> cl_runtime::Result<()> {
    launch!(queue, 1, smooth(&mut data, Local::new(data.len())))
}

fn main() {}
