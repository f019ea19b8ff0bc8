//! The text that a driver is given is the key of the disk cache, so it stays as release 0.1.0 wrote it.

use cl_runtime::prelude::*;
use cl_runtime::{Enum, Program, Result};

#[derive(Clone, Copy, ClEnum)]
#[repr(u32)]
enum Mode {
    Off,
    On,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Inner {
    weights: [f32; 2],
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Outer {
    mode: Enum<Mode>,
    inner: Inner,
}

#[cl_kernel(
    source = "#define TWO 2
    typedef struct { float weights[TWO]; } Inner; kernel void own(constant Inner *inner, sampler_t how) {}
    kernel void other(local volatile int (*rows)[3], read_only image2d_t image) {}",
    define(SUM(a, b) = "a +  b", LIMIT = { 3 + 4 })
)]
unsafe fn own(inner: &[Inner], how: cl_runtime::Sampler);

#[cl_kernel(
    source = "typedef struct { float weights[2]; } Inner; kernel void late(global Outer *outer) {}"
)]
unsafe fn late(outer: &mut [Outer]);

#[cl_kernel(source = "typedef struct { float weights[N]; } Row;
    #ifdef cl_khr_fp16
    kernel void open(global half *x, global const Row *rows) {}
    #else
    kernel void open(global T *x, global const Row *rows) { x[STEP] = TEXT; }
    #endif")]
unsafe fn open<T, const N: usize>(
    x: &mut [T],
    rows: &[Inner],
    #[cl(define)] step: u32,
    #[cl(define)] text: &str,
);

fn texts() -> Result<String> {
    let program = Program::builder(Queue::best()?.context())
        .typedef::<Outer>()
        .define_type::<[u16; 5]>("ROW")
        .define("STEP(x)", "x * x + 1")
        .define("HALF", 0.5f32)
        .source("a.h", "// It ends in a backslash \\")
        .source("b.cl", "kernel void idle() {}\r\n")
        .build()?;
    let open = kernel!(open::<Outer, 2>).with_defines([3]).with_text("x[0]");
    let declared = [kernel!(own), kernel!(late), open].map(|kernel| kernel.source());
    Ok(declared.join("\n// ----\n") + "\n// ----\n" + program.source().unwrap())
}

#[test]
fn entries_of_the_first_releases_cache_are_still_found() -> Result<()> {
    assert_eq!(texts()?, include_str!("../fixtures/driver-text-0.1.0.cl"));
    Ok(())
}
