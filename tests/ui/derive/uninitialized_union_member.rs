use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
union Word {
    low: u8,
    whole: u32,
}

fn main() {
    Word { low: 1 }.whole();
}
