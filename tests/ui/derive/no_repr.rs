use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClStruct)]
struct Plain {
    a: u8,
    b: u32,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(packed)]
struct OnlyPacked {
    a: u8,
    b: u32,
}

fn main() {}
