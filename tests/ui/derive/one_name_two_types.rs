use cl_runtime::prelude::*;

mod flat {
    #[derive(Clone, Copy, cl_runtime::ClStruct)]
    #[repr(C)]
    pub struct Point(f32, f32);
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Point(f32, f32, f32);

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Projection {
    from: Point,
    to: flat::Point,
}

#[cl_kernel(source = "kernel void both() {}", types(Point, flat::Point))]
unsafe fn both();

fn main() {}
