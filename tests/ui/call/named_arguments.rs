use cl_runtime::prelude::*;

#[cl_kernel(source = "kernel void step(global float *x, float dt, float time_step) {}")]
fn step(x: &mut [f32], dt: f32, time_step: f32);

fn unknown(queue: &Queue, x: &mut Buffer<f32>) {
    let _ = launch!(queue, 1, step(x, dx = 0.1, time_step = 0.2));
    let _ = launch!(queue, 1, step(x, dt = 0.1, timeStep = 0.2));
}

fn repeated(queue: &Queue, x: &mut Buffer<f32>) {
    let _ = launch!(queue, 1, step(x, dt = 0.1, dt = 0.2));
    let _ = launch!(queue, 1, step(x, 0.1, dt = 0.2));
}

fn missing(queue: &Queue, x: &mut Buffer<f32>) {
    let _ = launch!(queue, 1, step(time_step = 0.2, x = x));
}

fn misplaced(queue: &Queue, x: &mut Buffer<f32>) {
    let _ = launch!(queue, 1, step(x = x, 0.1, 0.2));
    let _ = launch!(queue, 1, step(x, time_step = 1u8, dt = 0.2));
}

fn main() {}
