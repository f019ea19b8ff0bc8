use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Reserved {
    local: u32,
    kernel: u32,
    half: u32,
    float4: u32,
    #[cl(name = "a; int b")]
    injected: u32,
    a: u32,
    #[cl(name = "a")]
    b: u32,
}

fn main() {}
