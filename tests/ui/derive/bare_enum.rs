use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClStruct)]
#[repr(u32)]
enum Derived {
    A,
}

#[derive(Clone, Copy, ClEnum)]
#[repr(u32)]
enum Phase {
    Solid,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Matter {
    phase: Phase,
}

#[derive(Clone, Copy, ClEnum)]
enum Unsized {
    Some(u8),
}

fn main() {}
