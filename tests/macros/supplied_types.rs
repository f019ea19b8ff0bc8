//! How a source gets the types that it does not define, and shares those that it does.

use cl_runtime::prelude::*;
use cl_runtime::{Enum, Result};

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Ray {
    reach: u64,
    origin: Point,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Trace {
    num_hits: u8,
    ray: Ray,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Light {
    power: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, ClEnum)]
#[repr(u32)]
enum Finish {
    Matte,
    Gloss = 100,
}

// `lamp` is found by its position, and `Ray` and `Light` by their names.
#[cl_kernel("tests/kernels/scene.cl", types(Finish, Helper = Light))]
unsafe fn trace(traces: &mut [Trace], lamp: Light);

#[cl_kernel("tests/kernels/scene.cl", types(lamp = Light, Finish, Helper = Light))]
unsafe fn shine(out: &mut [f32], light: Light);

#[test]
fn types_come_from_the_list_the_position_or_the_scope_and_the_kernels_share_a_build() -> Result<()>
{
    let queue = Queue::best()?;
    let ray = Ray { reach: 0, origin: Point { x: 1.0, y: 2.0 } };
    let (mut traces, mut out) =
        (Buffer::from_slice(&queue, &[Trace { num_hits: 0, ray }])?, Buffer::zeroed(&queue, 1)?);
    // SAFETY: one work-item, and one element in each.
    unsafe {
        launch!(queue, 1, trace(&mut traces, Light { power: 10.0 }))?;
        launch!(queue, 1, shine(&mut out, Light { power: 4.0 }))?;
    }
    assert_eq!((traces.get(&queue, 0)?.num_hits, out.get(&queue, 0)?), (113, 8.0));
    assert_eq!(queue.context().builds(), 1);
    assert!(!kernel!(trace).source().contains("struct Point"), "the file's own `Point` is used");
    Ok(())
}

#[test]
fn a_type_inside_a_function_is_in_scope_for_a_kernel_there() -> Result<()> {
    #[derive(Clone, Copy, ClStruct)]
    #[repr(C)]
    struct Inner(i32, i32);

    #[cl_kernel(source = "typedef struct Inner Inner;
        int second(Inner inner) { return inner._1; }
        kernel void pick(global real *out) { struct Inner inner = { 1, 2 }; *out = second(inner); }")]
    unsafe fn pick(out: &mut [f32]);

    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, pick(&mut out)) }?;
    assert_eq!(out.get(&queue, 0)?, 2.0);
    Ok(())
}

#[cl_kernel(
    source = "typedef enum { MATTE, GLOSS = 100 } finish_t;
        kernel void polish(global finish_t *finish, global __INT32_TYPE__ *count) {
            *finish = GLOSS;
            *count = 1;
        }",
    types(extern __INT32_TYPE__)
)]
unsafe fn polish(finish: &mut [Enum<Finish>], count: &mut [i32]);

#[test]
fn the_sources_own_enum_and_a_name_of_the_drivers_can_be_bound() -> Result<()> {
    let queue = Queue::best()?;
    let (mut finish, mut count) =
        (Buffer::from_slice(&queue, &[Finish::Matte.into()])?, Buffer::zeroed(&queue, 1)?);
    // SAFETY: one work-item, and one element in each.
    unsafe { launch!(queue, 1, polish(&mut finish, &mut count)) }?;
    assert_eq!((finish.get(&queue, 0)?.get()?, count.get(&queue, 0)?), (Finish::Gloss, 1));
    Ok(())
}
