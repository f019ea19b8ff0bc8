use cl_runtime::prelude::*;

#[cl_kernel(source = "typedef struct { int a[LEN]; } Row; kernel void unknown_length(Row row) {}")]
unsafe fn unknown_length(row: Point);

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Line {
    from: Point,
    to: Point,
}

#[cl_kernel(
    source = "typedef struct { float x; int y; } Point; kernel void inner_differs(Line line) {}"
)]
unsafe fn inner_differs(line: Line);

#[cl_kernel(source = "kernel void two_types(Line a, Line b) {}")]
unsafe fn two_types(a: Line, b: Point);

fn main() {}
