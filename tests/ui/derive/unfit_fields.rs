use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Unfit {
    alive: bool,
    counts: [usize; 2],
    next: *const f32,
    name: &'static u8,
    pair: (u8, u8),
}

// The mistake is reported once, not again at each use.
fn fill(_: &mut Buffer<Unfit>) {}

fn main() {}
