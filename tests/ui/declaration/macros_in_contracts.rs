use cl_runtime::prelude::*;

#[cl_module(source = "
    #ifndef TILE
    #define TILE 4
    #endif
    #if TILE > 4 && defined(cl_khr_fp16)
    #define PAD 2
    #else
    #define PAD 1
    #endif
    typedef struct { int cells[TILE]; } Block;
    kernel void take(Block block) {}
    kernel void fill(global uchar *out) {}
    #define STEP 1
    #define STRIDE (2 * STEP)
    kernel void step(global uchar *out) {}
    #undef STEP
    #define STEP 2")]
mod tiles {
    #[cl_kernel(name = "fill", requires(out.len() >= TILE))]
    unsafe fn by_text(out: &mut [u8], #[cl(define)] tile: &str);

    #[cl_kernel(name = "fill", define(TILE = 8), requires(out.len() >= PAD))]
    unsafe fn by_device(out: &mut [u8]);

    #[cl_kernel(name = "fill", define(TILE = 8), requires(out.len() >= tiles::PAD))]
    unsafe fn by_path(out: &mut [u8]);

    #[cl_kernel(requires(out.len() >= STRIDE))]
    unsafe fn step(out: &mut [u8]);

    #[cl_kernel(name = "fill", requires(out.len() >= const { 2 * TILE }))]
    unsafe fn in_rust_code(out: &mut [u8], #[cl(define)] tile: u32);

    #[cl_kernel(name = "fill", requires(out.len() >= size_of::<Block>()))]
    unsafe fn by_size(out: &mut [u8], #[cl(define)] tile: u32);

    #[cl_kernel(name = "take", define(TILE = 8))]
    unsafe fn by_length(block: Block);
}

fn main() {}
