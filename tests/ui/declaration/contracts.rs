use cl_runtime::prelude::*;

#[cl_kernel(
    "$UI/kernels.cl",
    requires(y.len() >= n as usize, x >= n, std::process::id() > 0, n + 1, grid.end(3) > 0),
    unsafe(in_bounds)
)]
fn saxpy(y: &mut [f32], x: &[f32], #[cl(value = b)] a: f32, #[cl(value = 1.0)] b: f32, n: u32);

fn main() {}
