use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Reordered {
    position: Float3,
    id: i32,
    mass: f32,
}

#[cl_kernel("$UI/bodies.cl", name = "move")]
unsafe fn reordered(bodies: &mut [Reordered]);

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Retyped {
    position: Float3,
    mass: u32,
    id: i32,
}

#[cl_kernel("$UI/bodies.cl", name = "move")]
unsafe fn retyped(bodies: &mut [Retyped]);

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct WithArray {
    position: [f32; 3],
    mass: f32,
    id: i32,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Pair {
    tag: i8,
    bodies: [WithArray; 2],
}

#[cl_kernel("$UI/bodies.cl")]
unsafe fn pair_up(pair: Pair);

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Unpacked {
    tag: i8,
    value: i32,
}

#[cl_kernel("$UI/bodies.cl")]
unsafe fn send(wires: &mut [Unpacked]);

#[derive(Clone, Copy, ClStruct)]
#[repr(C, align(32))]
struct Overaligned {
    position: Float3,
    mass: f32,
    id: i32,
}

#[cl_kernel("$UI/bodies.cl", name = "move")]
unsafe fn overaligned(bodies: &mut [Overaligned]);

#[derive(Clone, Copy, ClEnum)]
#[repr(u32)]
enum Color {
    Red,
    Green,
}

#[cl_kernel("$UI/bodies.cl")]
unsafe fn paint(color: cl_runtime::Enum<Color>);

fn main() {}
