//! Attempts to reach undefined behaviour from safe code. Those that do not compile are in `ui/`.
//!
//! Only the kernels here are `unsafe`, and each promise is true. `./dev test-memory` runs it all under valgrind.

use cl_runtime::prelude::*;
use cl_runtime::{Image2d, Sampler};

#[forbid(unsafe_code)]
mod hostile;
#[forbid(unsafe_code)]
mod launches;
#[forbid(unsafe_code)]
mod ownership;

// SAFETY: each work-item writes its own element, and ids end within the buffer.
#[cl_kernel(source = "kernel void mark(global uint *x) { x[get_global_id(0)] = 1; }", offset, requires(grid.end(0) <= x.len()), unsafe(in_bounds))]
fn mark(x: &mut [u32]);

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Shape {
    rows: u64,
    columns: u64,
}

// SAFETY: the one work-item writes the last cell of a shape that fits.
#[cl_kernel(
    source = "kernel void corner(global uint *x, Shape shape) { x[shape.rows * shape.columns - 1] = 1; }",
    requires(grid.end(0) == 1, shape.rows * shape.columns - 1 < x.len()),
    unsafe(in_bounds)
)]
fn corner(x: &mut [u32], shape: Shape);

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Pair<T> {
    a: T,
    b: T,
}

// SAFETY: the one work-item touches the first element.
#[cl_kernel(
    source = "enum { Side_Left = 1 };
    kernel void swap(global P *p) { for (int i = 0; i <= Side_Left; i++) { T t = p->a[i]; p->a[i] = p->b[i]; p->b[i] = t; } }",
    define(P = Pair<[T; 2]>),
    requires(grid.end(0) == 1, !p.is_empty()),
    unsafe(in_bounds)
)]
fn swap<T: ClType>(p: &mut [Pair<[T; 2]>]);

// SAFETY: the one work-item writes an element for each pixel, and reads them as they ask.
#[cl_kernel(
    source = "kernel void flatten(read_only image2d_t from, sampler_t how, global float4 *out) {
        int width = get_image_width(from), height = get_image_height(from);
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++) out[y * width + x] = read_imagef(from, how, (int2)(x, y));
    }",
    requires(grid.end(0) == 1, out.len() >= from.width() * from.height(), out.len() < 1000),
    requires(from.is_float(), !how.is_linear(), !how.is_normalized()),
    unsafe(in_bounds)
)]
fn flatten(from: &Image2d, how: Sampler, out: &mut [Float4]);

// SAFETY: each work-item touches its own element, and reads its table modulo its length.
#[cl_kernel(
    source = "kernel void look_up(global uint *x) {
        uint table[1024], own = x[get_global_id(0)];
        for (uint k = 0; k < 1024; k++) table[k] = own * k;
        barrier(CLK_GLOBAL_MEM_FENCE);
        x[get_global_id(0)] = table[x[get_global_id(0)] % 1024];
    }",
    requires(grid.end(0) <= x.len()),
    unsafe(in_bounds)
)]
fn look_up(x: &mut [u32]);

// SAFETY: only the last work-item writes, and to an element that is there.
#[cl_kernel(
    source = "kernel void last(global uint *x) {
        if (get_global_id(0) == get_global_size(0) - 1 && get_global_id(1) == get_global_size(1) - 1) *x = 1;
    }",
    dims = 2,
    requires(!x.is_empty()),
    unsafe(in_bounds)
)]
fn last(x: &mut [u32]);
