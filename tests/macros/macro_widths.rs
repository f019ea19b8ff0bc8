//! The type that a Rust integer has in a kernel when it becomes a macro.

use cl_runtime::prelude::*;
use cl_runtime::{Program, Result};

/// Declares kernels that give `N`, its square, its size, whether it is signed, and its sign in `#if`.
macro_rules! describing {
    ($($name:ident[$($generics:tt)*]($($parameters:tt)*) $($settings:meta)?;)+) => {
        describing!(@ "kernel void describe(global long *out) {
            out[0] = N;
            out[1] = (N > 0) & (N <= 100000) & (sizeof(N) == 8) ? N * N : 0;
            out[2] = sizeof(N);
            out[3] = N * 0 - 1 < 0;
        #if N < 0
            out[4] = -1;
        #else
            out[4] = 1;
        #endif
        }" $($name[$($generics)*]($($parameters)*) $($settings)?;)+);
    };
    (@ $source:literal $($name:ident[$($generics:tt)*]($($parameters:tt)*) $($settings:meta)?;)+) => {
        const SOURCE: &str = $source;
        $(
            #[cl_kernel(source = $source, name = "describe", $($settings)?)]
            unsafe fn $name<$($generics)*>(out: &mut [i64], $($parameters)*);
        )+
    };
}

type Count = u64;
const SIDE: u64 = 100_000;

describing! {
    unsigned[](#[cl(define)] n: Count);
    signed[](#[cl(define)] n: i64);
    computed[](#[cl(define, value = out.len() * 20_000)] n: u64);
    size[](#[cl(define)] n: usize);
    difference[](#[cl(define)] n: isize);
    narrow[](#[cl(define)] n: u32);
    constant[]() define(N = { SIDE });
    least_constant[]() define(N = { i64::MIN });
    least_literal[]() define(N = -9223372036854775808i64);
    generic[const N: i64]();
}

const AS_ULONG: [i64; 5] = [100_000, 10_000_000_000, 8, 0, 1];
const AS_LONG: [i64; 5] = [100_000, 10_000_000_000, 8, 1, 1];
const AS_INT: [i64; 5] = [100_000, 0, 4, 1, 1];
const LEAST: [i64; 5] = [i64::MIN, 0, 8, 1, -1];

macro_rules! described {
    ($queue:ident, $kernel:expr $(, $value:expr)?) => {{
        let mut out = Buffer::zeroed(&$queue, 5)?;
        // SAFETY: one work-item writes five elements, and squares only what fits.
        unsafe { $kernel(&$queue, 1, &mut out $(, $value)?) }?;
        out.to_vec(&$queue)?
    }};
}

#[test]
fn a_parameter_of_64_bits_keeps_its_width() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(described!(queue, unsigned, SIDE), AS_ULONG);
    assert_eq!(described!(queue, unsigned, u64::MAX), [-1, 0, 8, 0, 1]);
    assert_eq!(described!(queue, computed), AS_ULONG);
    assert_eq!(described!(queue, signed, 100_000), AS_LONG);
    assert_eq!(described!(queue, signed, -3), [-3, 0, 8, 1, -1]);
    assert_eq!(described!(queue, signed, i64::MIN), LEAST);
    Ok(())
}

#[test]
fn a_constant_of_64_bits_keeps_its_width() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(described!(queue, constant), AS_ULONG);
    assert_eq!(described!(queue, generic::<100_000>), AS_LONG);
    assert_eq!(described!(queue, least_constant), LEAST);
    assert_eq!(described!(queue, least_literal), LEAST);
    Ok(())
}

#[test]
fn any_other_integer_is_an_int() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(described!(queue, size, 100_000), AS_INT);
    assert_eq!(described!(queue, difference, 100_000), AS_INT);
    assert_eq!(described!(queue, narrow, 100_000), AS_INT);
    Ok(())
}

#[test]
fn with_defines_chooses_the_build_of_the_launch_whatever_type_it_is_given() -> Result<()> {
    let queue = Queue::best()?;
    kernel!(unsigned).with_defines([100_000i32]).build(&queue)?;
    kernel!(size).with_defines([100_000u64]).build(&queue)?;
    assert_eq!(described!(queue, unsigned, SIDE), AS_ULONG);
    assert_eq!(described!(queue, size, 100_000), AS_INT);
    assert_eq!(queue.context().builds(), 2);
    Ok(())
}

#[test]
fn a_program_gives_its_macros_the_same_types() -> Result<()> {
    let queue = Queue::best()?;
    let builder = || Program::builder(queue.context()).source("describe.cl", SOURCE);
    for (builder, expected) in [
        (builder().define("N", SIDE), AS_ULONG),
        (builder().define("N", 100_000i64), AS_LONG),
        (builder().define("N", i64::MIN), LEAST),
        (builder().define("N", 100_000usize), AS_INT),
    ] {
        let kernel = builder.build()?.kernel::<(&mut [i64],)>("describe")?;
        let mut out = Buffer::zeroed(&queue, 5)?;
        // SAFETY: one work-item writes five elements, and squares only what fits.
        unsafe { kernel.launch(&queue, 1, (&mut out,)) }?;
        assert_eq!(out.to_vec(&queue)?, expected);
    }
    Ok(())
}
