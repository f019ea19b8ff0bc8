//! Where a kernel's source comes from, its macros and options, and how often it is built.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;

/// Runs a kernel that writes `len` elements with one work-item, and returns them.
macro_rules! written {
    ($queue:expr, $len:expr, $kernel:ident($($argument:expr),*)) => {{
        let mut out = Buffer::zeroed(&$queue, $len)?;
        // SAFETY: the caller gives the length that the kernel writes.
        unsafe { launch!($queue, 1, $kernel(&mut out, $($argument),*)) }?;
        out.to_vec(&$queue)?
    }};
}

#[cl_kernel(
    "tests/kernels/prelude.cl",
    "tests/kernels/uses_prelude.cl",
    include_dir("tests/kernels/include")
)]
unsafe fn combine(out: &mut [i32]);

#[cl_kernel(
    "tests/kernels/prelude.cl",
    "tests/kernels/uses_prelude.cl",
    include_dir("tests/kernels/include")
)]
unsafe fn other(out: &mut [i32]);

#[test]
fn files_are_concatenated_and_their_includes_embedded() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(written!(queue, 1, combine()), [42]);
    let source = kernel!(combine).source();
    assert!(source.contains("#define DEEP 21") && !source.contains("#include"), "{source}");
    Ok(())
}

#[test]
fn a_source_is_built_on_first_use_and_once_for_each_context() -> Result<()> {
    let queue = Queue::best()?;
    let (second, elsewhere) = (Queue::new(queue.context())?, Queue::best()?);
    assert_eq!(queue.context().builds(), 0);
    kernel!(combine).build(&queue)?;
    assert_eq!([written!(queue, 1, other()), written!(second, 1, combine())], [[-21], [42]]);
    assert_eq!((queue.context().builds(), elsewhere.context().builds()), (1, 0));
    Ok(())
}

#[cl_kernel("$OUT_DIR/answer.cl")]
unsafe fn answer(out: &mut [i32]);

#[test]
fn a_path_can_start_with_a_variable() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(written!(queue, 1, answer()), [42]);
    Ok(())
}

const WIDTH: usize = 3;
const TINY: f32 = -1.5e-20;
type Wide = i64;

#[cl_kernel(
    source = "
        #define PASTE(a, b) a ## b
        #define CAT(a, b) PASTE(a, b)
        kernel void defined_things(global T *out, CAT(T, 2) pair, CAT(W, 2) wide, global const int (*rows)[M]) {
            int a = 1, b = 2;
            out[0] = N + M * 10 + FLAG * 100 + YES * 1000;
            out[1] = OP + SQUARE(a + b) - BELOW;
            out[2] = pair.y + sizeof(W) + wide.x + rows[1][0];
            out[3] = EPSILON;
            out[4] = HALF + sizeof(HALF);
        }",
    define(T = f32, W = Wide, N = 4, M = { WIDTH }, EPSILON = { TINY }, HALF = 0.5f32, BELOW = -7, YES = true, FLAG),
    define(OP = "a + // a comment, and a new line\n b", SQUARE(x) = "((x) * (x))")
)]
unsafe fn defined_things(out: &mut [f32], pair: Float2, wide: Long2, rows: &[[i32; WIDTH]]);

#[test]
fn a_define_is_a_type_a_literal_a_constant_c_text_or_a_flag() -> Result<()> {
    let queue = Queue::best()?;
    let rows = Buffer::from_slice(&queue, &[[0; 3], [1000; 3]])?;
    let out = written!(queue, 5, defined_things(Float2::new(0.0, 0.25), Long2::splat(100), &rows));
    assert_eq!(out, [1134.0, 19.0, 1108.25, TINY, 4.5]);
    Ok(())
}

#[cl_kernel(source = "kernel void sized(global int *out) {
    int scratch[TILE_SIZE];
    #if TILE_SIZE > 4
    *out = sizeof(scratch) * SIGN;
    #else
    *out = 0 -SIGN;
    #endif
}")]
unsafe fn sized(
    out: &mut [i32],
    #[cl(define)] tile_size: usize,
    #[cl(define, name = "SIGN")] direction: i8,
);

#[test]
fn a_run_time_define_gets_one_build_for_each_value() -> Result<()> {
    let queue = Queue::best()?;
    kernel!(sized).with_defines([8, -1]).build(&queue)?;
    let results = [
        written!(queue, 1, sized(8, -1)),
        written!(queue, 1, sized(2, -1)),
        written!(queue, 1, sized(8, -1)),
    ];
    assert_eq!((results.concat(), queue.context().builds()), (vec![-32, 1, -32], 2));
    assert_refused(
        kernel!(sized).build(&queue),
        ErrorKind::InvalidInput,
        &["TILE_SIZE", "with_defines"],
    );
    Ok(())
}

#[cl_kernel(source = "kernel void computed(global int *out) { *out = SCALE * (VALUE); }")]
unsafe fn computed(out: &mut [i32], #[cl(define)] value: &str, #[cl(define)] scale: u8);

#[test]
fn a_run_time_define_can_be_text_which_stays_in_its_macro() -> Result<()> {
    let queue = Queue::best()?;
    kernel!(computed).with_text("1 + 2").with_defines([2]).build(&queue)?;
    let results =
        [written!(queue, 1, computed("1 + 2", 2)), written!(queue, 1, computed("4 // \n + 1", 2))];
    assert_eq!((results.concat(), queue.context().builds()), (vec![6, 10], 2));
    let open = kernel!(computed).with_text("1 /*").with_defines([2]).build(&queue);
    assert_refused(open, ErrorKind::InvalidInput, &["`VALUE`", "comment"]);
    Ok(())
}

#[cl_kernel(
    source = "kernel void version(global int *out) {
        out[0] = __OPENCL_C_VERSION__;
        #ifdef __FAST_RELAXED_MATH__
        out[1] = 1;
        #endif
    }",
    options("-cl-fast-relaxed-math -Werror")
)]
unsafe fn version(out: &mut [i32]);

#[test]
fn options_reach_the_driver_and_the_standard_is_1_2_by_default() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(written!(queue, 2, version()), [120, 1]);
    Ok(())
}

#[cl_kernel(
    source = "kernel void in_2_0(global int *out) { *out = __OPENCL_C_VERSION__; }",
    options("-cl-std=CL2.0")
)]
unsafe fn in_2_0(out: &mut [i32]);

#[test]
fn another_standard_works_or_is_refused_by_name() -> Result<()> {
    let queue = Queue::best()?;
    match kernel!(in_2_0).build(&queue) {
        Ok(()) => assert_eq!(written!(queue, 1, in_2_0()), [200]),
        refusal => assert_refused(
            refusal,
            ErrorKind::Unsupported,
            &["-cl-std=CL2.0", "CL1.2", queue.device().name()],
        ),
    }
    Ok(())
}

#[cl_kernel(source = "kernel void shadowed(global int *out) { *out = 3; }
    #define shadowed(out) 1 + 1")]
unsafe fn shadowed(out: &mut [i32]);

#[test]
fn a_macro_with_a_kernels_name_does_not_upset_the_checks_after_it() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(written!(queue, 1, shadowed()), [3]);
    Ok(())
}

#[cl_kernel(source = "kernel void step(global int *out) { *out = 4; }")]
unsafe fn step(out: &mut [i32]);

#[test]
fn a_kernel_can_have_the_name_of_a_built_in_function() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(written!(queue, 1, step()), [4]);
    Ok(())
}

#[cl_kernel(
    source = "
        #ifndef N
        #define N 16
        #endif
        #define SAME (1+2)
        #undef REPLACED
        #define REPLACED 100
        kernel void defaults(global int *out) { *out = N + SAME + REPLACED; }",
    define(SAME = "(1 + 2)", REPLACED = 0)
)]
unsafe fn defaults<const N: usize>(out: &mut [i32]);

#[test]
fn a_source_may_default_repeat_or_undefine_a_macro_from_rust() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, defaults::<20>(&mut out)) }?;
    assert_eq!(out.get(&queue, 0)?, 123);
    Ok(())
}
