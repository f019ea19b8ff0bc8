use cl_runtime::prelude::*;

#[cl_kernel(source = "#define N 16\nkernel void by_generic() {}")]
unsafe fn by_generic<const N: usize>();

#[cl_kernel(source = "#undef N\n#define N 16\nkernel void undefined_first() {}")]
unsafe fn undefined_first<const N: usize>();

#[cl_kernel(source = "#define TILE 16\nkernel void argument() {}")]
unsafe fn argument(#[cl(define)] tile: u32);

#[cl_module(source = "#ifdef cl_khr_fp16\n#define N 16\n#endif", define(N = 2))]
mod on_some_devices {}

fn main() {}
