use cl_runtime::prelude::*;

#[cl_kernel("$UI/kernels.cl", unsafe(in_bounds))]
fn saxpy(y: &mut [f32], x: &[f32], a: f32, b: f32, n: u32);

fn launch_while_mapped(
    queue: &Queue,
    mut y: Buffer<f32>,
    x: Buffer<f32>,
) -> cl_runtime::Result<f32> {
    let guard = y.map(queue)?;
    launch!(queue, 1, saxpy(&mut y, &x, 1.0, 2.0, 3))?;
    Ok(guard[0])
}

fn use_after_unmap(queue: &Queue, y: Buffer<f32>) -> cl_runtime::Result<f32> {
    let guard = y.map(queue)?;
    let elements = &guard[..];
    guard.unmap()?;
    Ok(elements[0])
}

fn one_buffer_twice(queue: &Queue, mut y: Buffer<f32>) -> cl_runtime::Result<()> {
    launch!(queue, 1, saxpy(&mut y, &y, 1.0, 2.0, 3))
}

fn write_through_a_read_map(queue: &Queue, y: Buffer<f32>) -> cl_runtime::Result<()> {
    y.map(queue)?[0] = 1.0;
    Ok(())
}

fn main() {}
