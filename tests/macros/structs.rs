//! `#[derive(ClStruct)]` and `#[derive(ClEnum)]`: the C that they write, and the bytes that cross.

use std::fmt::Debug;
use std::marker::PhantomData;

use cl_runtime::half::f16;
use cl_runtime::prelude::*;
use cl_runtime::{Bool, Enum, Result, Unaligned, typedef, verify_layout};
use support::doubles::needs_doubles;

const ROWS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C)]
struct Body {
    position: Float3,
    velocity: Float3,
    mass: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(transparent)]
struct Meters(f32, PhantomData<u64>);

#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C, align(32))]
struct Span(u8, Meters);

#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C, packed)]
struct Wire {
    tag: u8,
    value: Unaligned<Int4>,
    id: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C)]
#[cl(name = "scene_t")]
struct Scene {
    grid: [[u16; 3]; ROWS + 1],
    bodies: [Body; 2],
    #[cl(name = "is_local")]
    local: Bool,
    wire: Wire,
    r#type: Span,
    spare: Body,
}

#[test]
fn two_float3_and_a_float_take_48_bytes() -> Result<()> {
    let measured = verify_layout::<Body>(&Queue::best()?)?;
    let offsets: Vec<_> =
        measured.fields.iter().map(|(name, offset)| (name.as_str(), *offset)).collect();
    assert_eq!(offsets, [("position", 0), ("velocity", 16), ("mass", 32)]);
    assert_eq!((measured.size, size_of::<Body>()), (48, 48));
    Ok(())
}

#[test]
fn typedefs_come_once_each_with_dependencies_first() {
    let expected = "\
typedef struct Body {
    float3 position;
    float3 velocity;
    float mass;
} Body;
typedef struct __attribute__((packed)) Wire {
    uchar tag;
    int4 value;
    ulong id;
} Wire;
typedef float Meters;
typedef struct __attribute__((aligned(32))) Span {
    uchar _0;
    Meters _1;
} Span;
typedef struct scene_t {
    ushort grid[3][3];
    Body bodies[2];
    uchar is_local;
    Wire wire;
    Span type;
    Body spare;
} scene_t;
";
    assert_eq!(typedef::<Scene>(), expected);
}

#[cl_kernel(
    source = "kernel void edit(scene_t given, global scene_t *out) {
        if (get_global_id(0) > 0) return;
        *out = given;
        out->grid[2][1] += 100;
        out->bodies[1].velocity *= given.spare.mass;
        out->is_local = 2;
        out->wire.value += given.wire.tag;
        out->wire.id <<= 32;
        out->type._1 += given.type._0;
    }",
    requires(!out.is_empty()),
    // SAFETY: it touches only the first element, and only the first work-item does.
    unsafe(in_bounds)
)]
fn edit(given: Scene, out: &mut [Scene]);

#[test]
fn every_kind_of_field_crosses_by_value_and_comes_back_in_a_buffer() -> Result<()> {
    let body =
        |mass| Body { position: Float3::new(1.0, 2.0, 3.0), velocity: Float3::splat(mass), mass };
    let mut scene = Scene {
        grid: [[1, 2, 3], [4, 5, 6], [7, 8, 9]],
        bodies: [body(1.0), body(2.0)],
        local: false.into(),
        wire: Wire { tag: 10, value: Int4::new(1, 2, 3, 4).into(), id: 5 },
        r#type: Span(3, Meters(0.5, PhantomData)),
        spare: body(4.0),
    };
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    launch!(queue, 1, edit(scene, &mut out))?;

    scene.grid[2][1] = 108;
    scene.bodies[1].velocity = Float3::splat(8.0);
    scene.local = true.into();
    scene.wire = Wire { tag: 10, value: Int4::new(11, 12, 13, 14).into(), id: 5 << 32 };
    scene.r#type.1.0 = 3.5;
    assert_eq!(out.get(&queue, 0)?, scene);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, ClEnum)]
#[repr(i16)]
enum Shape {
    Leaf = -3,
    #[cl(name = "BRANCH")]
    Branch,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
union Payload<R: Copy> {
    children: [u32; 2],
    weight: R,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Node<R: Copy> {
    shape: Enum<Shape>,
    #[cl(anonymous)]
    payload: Payload<R>,
    shade: f16,
}

#[cl_kernel(source = "kernel void grow(global Node *nodes) {
    nodes[0].shape = BRANCH;
    nodes[0].children[1] = Shape_Leaf * -2;
    nodes[1].weight = vload_half(0, &nodes[1].shade);
    nodes[1].shape = 77;
}")]
unsafe fn grow<R: ClType>(nodes: &mut [Node<R>]);

fn grow_two_nodes<R: ClType + PartialEq + Debug>(queue: &Queue, weight: R) -> Result<()> {
    let leaf = Node::<R> {
        shape: Shape::Leaf.into(),
        payload: Payload { children: [1, 2] },
        shade: f16::from_f32(0.25),
    };
    let mut nodes = Buffer::from_slice(queue, &[leaf; 2])?;
    // SAFETY: one work-item, and two nodes.
    unsafe { launch!(queue, 1, grow(&mut nodes)) }?;

    let nodes = nodes.map(queue)?;
    assert_eq!((nodes[0].shape.get()?, nodes[0].payload.children()), (Shape::Branch, [1, 6]));
    assert_eq!(nodes[1].payload.weight(), weight);
    assert_eq!(nodes[1].shape.get().unwrap_err().to_string(), "77 is not a variant of `Shape`");
    Ok(())
}

#[test]
fn unions_enums_and_halves_reach_the_kernel() -> Result<()> {
    let queue = Queue::best()?;
    grow_two_nodes(&queue, Float2::splat(0.25))?;
    needs_doubles(&queue, grow_two_nodes(&queue, 0.25f64)).map(drop)
}

#[test]
fn a_short_member_of_a_union_can_be_read_after_a_longer_one_was_written() {
    #[derive(Clone, Copy, ClStruct)]
    #[repr(C)]
    union Word {
        low: u16,
        all: [u16; 4],
    }
    assert_eq!(Word { all: [7, 8, 9, 10] }.low(), 7);
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
#[cl(pod)]
struct Pixel {
    color: Uchar4,
    depth: f32,
}

#[derive(Clone, Copy, ClStruct, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Pair(u16, u16);

#[test]
fn a_struct_without_padding_can_be_pod_in_either_way() {
    let pixel = Pixel { color: Uchar4::new(1, 2, 3, 4), depth: 0.0 };
    assert_eq!(cl_runtime::bytemuck::bytes_of(&pixel), [1, 2, 3, 4, 0, 0, 0, 0]);
    assert_eq!(bytemuck::cast::<_, [u16; 2]>(Pair(5, 6)), [5, 6]);
}
