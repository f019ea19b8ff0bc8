use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
#[cl(pod)]
struct Padded {
    a: u8,
    b: u32,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
#[cl(pod)]
struct Tagged<T> {
    tag: u32,
    value: T,
}

fn main() {
    cl_runtime::bytemuck::bytes_of(&Tagged { tag: 0, value: 0f32 });
    cl_runtime::bytemuck::bytes_of(&Tagged { tag: 0, value: 0f64 });
}
