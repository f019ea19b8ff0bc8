use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Nothing;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct NoElements {
    values: [f32; 0],
}

fn main() {}
