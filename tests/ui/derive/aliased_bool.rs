use cl_runtime::prelude::*;

type Flag = bool;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Switch {
    on: Flag,
}

fn main() {}
