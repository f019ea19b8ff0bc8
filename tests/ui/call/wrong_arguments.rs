use cl_runtime::prelude::*;

#[cl_kernel("$UI/kernels.cl", unsafe(in_bounds))]
fn saxpy(y: &mut [f32], x: &[f32], a: f32, b: f32, n: u32);

fn call(
    queue: &Queue,
    mut y: Buffer<f32>,
    x: Buffer<f32>,
    integers: Buffer<i32>,
    mut host: Vec<f32>,
) {
    let _ = launch!(queue, 1, saxpy(&mut y, &x, 1.0, 2.0));
    let _ = launch!(queue, 1, saxpy(&mut y, &x, 1.0, 2.0, 3, 4));
    let _ = launch!(queue, 1, saxpy(&mut y, &x, 3u32, 2.0, 1.0f32));
    let _ = launch!(queue, 1, saxpy(&mut y, &x, 1i32, 2.0f64, 3));
    let _ = launch!(queue, 1, saxpy(&y, &x, 1.0, 2.0, 3));
    let _ = launch!(queue, 1, saxpy(&mut y, &integers, 1.0, 2.0, 3));
    let _ = launch!(queue, 1, saxpy(&mut host, &[1.0f32], 1.0, 2.0, 3));
    let _ = launch!(queue, 1, saxpy(&mut y.slice(..), &x, 1.0, 2.0, 3));
    let _ = y.slice(..).fill(queue, 0.0);
}

fn main() {}
