//! `#[cl_module]`: the kernels, types and constants that it makes of a source.

#![deny(warnings, clippy::pedantic)]

use cl_runtime::prelude::*;
use cl_runtime::{Enum, Result};
use support::doubles::needs_doubles;

#[cl_module("tests/kernels/layouts.cl")]
mod layouts {}

#[test]
fn a_struct_has_each_field_where_c_has_it() -> Result<()> {
    let queue = Queue::best()?;
    let mut all = Buffer::from_slice(&queue, &[layouts::all::default()])?;
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, layouts::number(&mut all)) }?;
    let e: layouts::Everything = all.get(&queue, 0)?;
    assert_eq!((e.plain.tail, e.packed.d, e.holds_wide.wide.get().a), (1, 2, 3));
    assert_eq!((e.both.i.get(), e.field_aligned.y, e.field_packed.i), (4, 5.0, 6));
    assert_eq!((e.by_typedef.s, e.pack2.l, e.pack2_union.anon0.i()), (7, 8, 9));
    assert_eq!((e.unnamed[1].g, e.r#type, e.self_, e.__pad), (10, 11, 12, 13));
    cl_runtime::verify_layout::<layouts::Everything>(&queue).map(drop)
}

const LEVELS: usize = 3;

#[cl_module(
    source = "
        #define SIZE (1 << 4)
        #define MASK 0xFFFFFFFF
        #define SMALL ((uchar)3)
        #define BIG -5000000000
        #define BYTES (SIZE * sizeof(float4))
        #define NOT_AN_INTEGER 1.5f
        #ifdef cl_khr_fp16
        #define BY_DEVICE 2
        #else
        #define BY_DEVICE 4
        #endif
        typedef enum { RED, GREEN = SIZE + 1, BLUE } Color;
        enum { grid = -1, out };
        typedef struct { int steps[2 * LEVELS]; } Ladder;

        kernel void paintRGB(global int *out, Color color, Ladder in, int grid) {
            *out = color + in.steps[2 * LEVELS - 1] + grid;
        }",
    define(LEVELS = { LEVELS })
)]
mod constants {
    pub const BY_DEVICE: &str = "free";
    pub const NOT_AN_INTEGER: &str = "free";
}

#[test]
fn enum_constants_and_integer_macros_have_their_c_types() -> Result<()> {
    use constants::{BIG, BLUE, BYTES, MASK, SIZE};
    assert_eq!((SIZE, MASK, BIG, BYTES), (16i32, u32::MAX, -5_000_000_000i64, 256u64));
    assert_eq!((constants::BY_DEVICE, constants::NOT_AN_INTEGER), ("free", "free"));
    assert_eq!(constants::SMALL, 3i32);
    assert_eq!((constants::grid_, constants::out), (-1, 0));

    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    let (color, ladder): (constants::Color, _) = (BLUE, constants::Ladder { steps: [100; 6] });
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, constants::paint_rgb(&mut out, color, ladder, 1000)) }?;
    assert_eq!(out.get(&queue, 0)?, 1118);
    Ok(())
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Light {
    power: i32,
}

#[derive(Clone, Copy, ClEnum)]
#[repr(u8)]
enum Mode {
    Twice = 2,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Point(i32, i32);

#[cl_module(
    source = "
        typedef struct { int x, y; } point_t;
        typedef struct { point_t at; Light light; } Lamp;
        typedef struct { float x; } Vec;
        typedef struct { bool flag; } Unbindable;
        struct move { int by; };

        kernel void shine(global int *out, Lamp lamp, Mode mode) {
            *out = (lamp.at.y + lamp.light.power) * mode;
        }
        kernel void move(global void *bytes, struct move how, local int *tile, constant Vec (*v)[2]) {
            ((global int *)bytes)[0] = how.by + v[0][1].x;
        }
        kernel void unbindable(global Unbindable *u) {}
        kernel void Set(global int *out) { *out = 1; }
        kernel void set(global int *out) { *out = 2; }
        kernel void replaced(global int *out, uint n, Vec v) { if (n) *out = n + v.x; }
        #ifdef cl_khr_fp64
        kernel void precise(global double *out) { *out = 0.1; }
        #endif",
    types(point_t = Point)
)]
mod mixed {
    // SAFETY: with one work-item, it writes one element if there is one.
    #[cl_kernel(requires(grid.end(0) == 1), unsafe(in_bounds))]
    pub fn replaced(out: &mut [i32], #[cl(value = out.len())] n: u32, v: Vec);
}

#[test]
fn types_come_from_the_source_the_list_or_the_parent() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    let lamp = mixed::Lamp { at: Point(1, 2), light: Light { power: 30 } };
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, mixed::shine(&mut out, lamp, Enum::new(Mode::Twice))) }?;
    assert_eq!(out.get(&queue, 0)?, 64);
    Ok(())
}

#[test]
fn names_that_clash_stay_apart_and_void_takes_any_element() -> Result<()> {
    let queue = Queue::best()?;
    let (mut lights, mut out) = (Buffer::<Light>::zeroed(&queue, 1)?, Buffer::zeroed(&queue, 2)?);
    let rows = Buffer::from_slice(&queue, &[[mixed::Vec { x: 1.0 }, mixed::Vec { x: 20.0 }]])?;
    let (how, mut second) = (mixed::move_ { by: 3 }, Buffer::zeroed(&queue, 1)?);
    // SAFETY: one work-item, and one element in each.
    unsafe {
        launch!(queue, 1, mixed::r#move(&mut lights, how, Local::new(1), &rows))?;
        launch!(queue, 1, mixed::Set(&mut out))?;
        launch!(queue, 1, mixed::set(&mut second))?;
    }
    assert_eq!(
        (lights.get(&queue, 0)?.power, out.get(&queue, 0)?, second.get(&queue, 0)?),
        (23, 1, 2)
    );
    assert_eq!(queue.context().builds(), 1);
    Ok(())
}

#[test]
fn a_declaration_in_the_braces_replaces_the_generated_one_and_shares_its_build() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 5)?;
    launch!(queue, 1, mixed::replaced(&mut out, mixed::Vec { x: 10.0 }))?;
    kernel!(mixed::shine).build(&queue)?;
    assert_eq!((out.get(&queue, 0)?, queue.context().builds()), (15, 1));
    needs_doubles(&queue, kernel!(mixed::precise).build(&queue)).map(drop)
}

#[allow(non_upper_case_globals)]
const len: i32 = 3;

#[cl_module(source = "
    typedef struct { ulong low, high; } u128;
    typedef struct { u128 wide; int _; } Holder;
    typedef struct { int power; } Light;
    kernel void add(global int *out, Holder holder, Light light, int len) {
        *out = holder.wide.high + holder._ + light.power + len;
    }")]
mod awkward {
    use super::Light;
}

#[test]
fn awkward_names_bind_and_an_import_supplies_a_struct() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    let holder = awkward::Holder { wide: awkward::u128_ { low: 0, high: 1000 }, __: 200 };
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, awkward::add(&mut out, holder, Light { power: 10 }, len)) }?;
    assert_eq!(out.get(&queue, 0)?, 1213);
    Ok(())
}

mod nested {
    const LEVELS: usize = 20;

    #[cl_runtime::cl_module(
        source = "kernel void sum(global Lamp *lamp) { lamp->power = FAR + NEAR; }",
        types(Lamp = super::Light),
        define(FAR = { super::LEVELS }, NEAR = { self::LEVELS })
    )]
    pub mod kernels {}
}

#[test]
fn a_path_in_the_attribute_starts_where_it_is_written() -> Result<()> {
    let queue = Queue::best()?;
    let mut lights = Buffer::<Light>::zeroed(&queue, 1)?;
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, nested::kernels::sum(&mut lights)) }?;
    assert_eq!(lights.get(&queue, 0)?.power, 23);
    Ok(())
}
