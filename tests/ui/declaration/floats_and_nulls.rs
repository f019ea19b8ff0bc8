use cl_runtime::Float;
use cl_runtime::prelude::*;

#[cl_kernel(source = "kernel void press(global T *x) { *x = sqrt(*x); }")]
fn press<T: Float>(x: &mut [T]);

fn whole(queue: &Queue, x: &mut Buffer<i32>) {
    let _ = launch!(queue, 1, press(x));
}

#[cl_module(source = "kernel void a(global int *x, int n) {}", nullable(n, b.x))]
mod no_such_pointer {}

#[cl_kernel(source = "kernel void alone(global int *x) {}", nullable(x))]
fn alone(x: &mut [i32]);

#[cl_module(source = "
    #ifndef LIMIT
    #define LIMIT 4.0f
    #endif
    #define HALF (LIMIT * 0.5f)
    kernel void a(float x) {}")]
mod changed_by_a_declaration {
    #[cl_kernel(requires(x < HALF))]
    fn a(x: f32, #[cl(define)] limit: f32);

    #[cl_kernel(name = "a", define(LIMIT = 1f32), requires(x < const { HALF }))]
    fn b(x: f32);
}

cl_runtime::export_headers!(headers = "$UI/nowhere");

fn main() {}
