//! A contract that names a macro sees the value which the kernel sees.

#![deny(warnings)]

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;

const EIGHT: usize = 8;

/// Declares `report` in a module and alone, with each argument computed from the macro of its name.
macro_rules! reporting {
    ($($name:ident($($of_module:tt)*)($($of_kernel:tt)*)[$($generics:tt)*]($($parameters:tt)*);)+) => {$(
        #[cl_module("tests/kernels/tiles.cl", $($of_module)*)]
        mod $name {
            #[cl_kernel($($of_kernel)*)]
            pub unsafe fn report<$($generics)*>(
                out: &mut [i64],
                #[cl(value = TILE)] side: i64,
                #[cl(value = AREA)] area: i64,
                #[cl(value = BYTES)] bytes: i64,
                #[cl(value = MIXED)] mixed: i64,
                #[cl(value = FIXED)] fixed: i64,
                #[cl(value = self::PAD)] pad: i64,
                #[cl(value = SECOND)] second: i64,
                $($parameters)*
            );
        }
    )+};
}

reporting! {
    by_default()()[]();
    literal()(define(TILE = 8, T = f32))[]();
    constant()(define(TILE = { EIGHT }, T = Float3))[]();
    of_module(define(TILE = { EIGHT }))()[]();
    generic()()[T: ClType, const TILE: i64]();
    argument()()[](#[cl(define)] tile: u32);
    wide()()[](#[cl(define)] tile: u64);
    computed()()[](#[cl(define, value = out.len())] tile: u8);
}

/// Asserts that the host has computed what the kernel sees, and gives `TILE`, `AREA` and `BYTES`.
macro_rules! agreed {
    ($queue:ident, $kernel:expr $(, $value:expr)?) => {{
        let mut out = Buffer::zeroed(&$queue, 16)?;
        // SAFETY: one work-item writes 16 elements.
        unsafe { $kernel(&$queue, 1, &mut out $(, $value)?) }?;
        let out = out.to_vec(&$queue)?;
        assert_eq!(out[8..], out[..8]);
        [out[0], out[1], out[2]]
    }};
}

#[test]
fn a_value_sees_each_macro_of_define_and_all_that_rests_on_it() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(agreed!(queue, by_default::report), [4, 16, 4]);
    assert_eq!(agreed!(queue, literal::report), [8, 64, 32]);
    assert_eq!(agreed!(queue, constant::report), [8, 64, 128]);
    assert_eq!(agreed!(queue, of_module::report), [8, 64, 8]);
    assert_eq!(agreed!(queue, generic::report::<f64, 6>), [6, 36, 48]);
    assert_eq!(literal::TILE, 4, "outside contracts, the module's constant keeps the default");
    Ok(())
}

#[test]
fn a_value_sees_each_macro_of_the_launch_and_all_that_rests_on_it() -> Result<()> {
    let queue = Queue::best()?;
    for tile in [1, 6, 8, 104] {
        let side = i64::from(tile);
        assert_eq!(agreed!(queue, argument::report, tile), [side, side * side, side]);
    }
    assert_eq!(agreed!(queue, wide::report, 100_001), [100_001, 10_000_200_001, 100_001]);
    assert_eq!(agreed!(queue, computed::report), [16, 256, 16]);
    Ok(())
}

#[test]
fn a_macro_that_overflows_in_the_kernel_fails_the_contract() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 16)?;
    // SAFETY: one work-item writes 16 elements.
    let result = unsafe { launch!(queue, 1, argument::report(&mut out, 46_341)) };
    assert_refused(result, ErrorKind::Contract, &["`area`", "overflows its signed type"]);
    Ok(())
}

mod limits {
    pub const TILE: u32 = 32;
}

#[cl_module("tests/kernels/tiles.cl")]
mod tiles {
    // SAFETY: one work-item writes `TILE` elements.
    #[cl_kernel(requires(grid.end(0) == 1, out.len() >= TILE, tile <= limits::TILE), unsafe(in_bounds))]
    pub fn fill(out: &mut [u32], #[cl(define)] tile: u32);

    // SAFETY: as above.
    #[cl_kernel(name = "fill", requires(grid.end(0) == 1, out.len() >= tiles::TILE), unsafe(in_bounds))]
    pub fn by_path(out: &mut [u32], #[cl(define)] tile: u32);
}

// SAFETY: one work-item writes `TILE` elements.
#[cl_kernel(
    "tests/kernels/tiles.cl",
    name = "fill",
    requires(grid.end(0) == 1, out.len() * out.len() >= crate::contract_macros::tiles::AREA),
    unsafe(in_bounds)
)]
fn beside_the_module(out: &mut [u32], #[cl(define)] tile: u32);

// SAFETY: one work-item writes `TILE` elements.
#[cl_kernel(
    "tests/kernels/tiles.cl",
    name = "fill",
    define(TILE = 8),
    requires(grid.end(0) == 1, out.len() >= TILE, out.len() * out.len() >= AREA),
    unsafe(in_bounds)
)]
fn alone(out: &mut [u32]);

#[test]
fn a_buffer_for_the_default_is_refused_when_the_kernel_sees_more() -> Result<()> {
    let queue = Queue::best()?;
    let mut all = Buffer::<u32>::zeroed(&queue, 8)?;
    let refused = |result, part| assert_refused(result, ErrorKind::Contract, &[part]);
    let mut half = all.slice_mut(..4);
    refused(launch!(queue, 1, tiles::fill(&mut half, 8)), "(out.len() = 4, TILE = 8)");
    refused(launch!(queue, 1, tiles::by_path(&mut half, 8)), "tiles::TILE = 8");
    refused(launch!(queue, 1, beside_the_module(&mut half, 8)), "tiles::AREA = 64");
    refused(launch!(queue, 1, alone(&mut half)), "TILE = 8");
    assert_eq!(all.to_vec(&queue)?, [0; 8]);

    launch!(queue, 1, alone(&mut all))?;
    launch!(queue, 1, tiles::fill(&mut all.slice_mut(..3), 3))?;
    launch!(queue, 1, tiles::by_path(&mut all.slice_mut(..2), 2))?;
    launch!(queue, 1, beside_the_module(&mut all.slice_mut(..1), 1))?;
    assert_eq!(all.to_vec(&queue)?, [1, 2, 3, 8, 8, 8, 8, 8]);
    Ok(())
}

const FIXED: u32 = 100;
const SCALE: f32 = 1.0;

#[cl_kernel(
    source = "#define FIXED 3
        kernel void echo(global float *out, float a, float b, float c, float d, float e) {
            out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e;
        }",
    define(TILE = 8, SCALE = 2.5f32, T = f64, FLAG),
    requires(FLAG)
)]
unsafe fn echo(
    out: &mut [f32],
    #[cl(value = FIXED)] a: f32,
    #[cl(value = limits::TILE)] b: f32,
    #[cl(value = const { SCALE })] c: f32,
    #[cl(value = SCALE)] d: f32,
    #[cl(value = size_of::<T>())] e: f32,
);

#[test]
fn rusts_own_constants_keep_their_values() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 5)?;
    // SAFETY: one work-item writes five elements.
    unsafe { launch!(queue, 1, echo(&mut out)) }?;
    assert_eq!(out.to_vec(&queue)?, [100.0, 32.0, 1.0, 2.5, 8.0]);
    Ok(())
}

#[cl_module(source = "
    #define COUNT 8
    kernel void early(global uint *out, uint count) { *out = 100 * COUNT + count; }
    #undef COUNT
    #define COUNT 2")]
mod redefined {
    pub unsafe fn early(out: &mut [u32], #[cl(value = COUNT)] count: u32);
}

#[test]
fn a_macro_that_is_defined_anew_has_the_value_that_it_has_in_the_kernel() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, redefined::early(&mut out)) }?;
    assert_eq!((out.get(&queue, 0)?, redefined::COUNT), (808, 2));
    Ok(())
}
