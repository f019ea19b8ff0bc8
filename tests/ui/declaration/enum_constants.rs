use cl_runtime::{Enum, prelude::*};

#[derive(Clone, Copy, ClEnum)]
#[repr(u8)]
enum Phase {
    Liquid,
    Solid,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Cell {
    phases: [Enum<Phase>; 2],
}

#[cl_kernel(source = "typedef uchar Phase;
    enum { Phase_Solid = 0, Phase_Liquid = 1 };
    kernel void unnamed(global Phase *out) {}")]
unsafe fn unnamed(out: &mut [Enum<Phase>]);

#[cl_kernel(source = "#define PHASE_SOLID 2\nkernel void by_value(uchar phase) {}")]
unsafe fn by_value(phase: Enum<Phase>);

#[cl_kernel(source = "constant uchar Phase_Solid = 3;
    typedef struct { uchar phases[2]; } Cell;
    kernel void in_a_field(local Cell *cells) {}")]
unsafe fn in_a_field(cells: Local<Cell>);

#[cl_kernel(
    source = "#define Phase_Solid 4\nkernel void supplied() {}\n#undef Phase_Solid",
    types(Phase)
)]
unsafe fn supplied();

#[cl_kernel(source = "kernel void in_a_body(uchar phase) {\nenum { Phase_Solid = 5 }; }")]
unsafe fn in_a_body(phase: Enum<Phase>);

#[cl_kernel(source = "enum { SOLID, LIQUID }; kernel void bare(uchar phase) {}")]
unsafe fn bare(phase: Enum<Phase>);

#[cl_module(source = "kernel void given(Cell cell) {}", define(Phase_Solid = -6))]
mod given {}

fn main() {}
