use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Row<T> {
    items: [T; 4],
}

#[cl_kernel(
    source = "typedef struct { T items[N]; } Row; kernel void total(global Row *rows) {}",
    instances(<f32, 4>, <u8, 3>)
)]
unsafe fn total<T: ClType, const N: usize>(rows: &mut [Row<T>]);

fn main() {}
