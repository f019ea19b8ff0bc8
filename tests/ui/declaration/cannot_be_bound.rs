use cl_runtime::prelude::*;

#[cl_kernel(source = "typedef struct { int a : 3; } Bits; kernel void bits(Bits bits) {}")]
unsafe fn bits(bits: u32);

#[cl_kernel(
    source = "struct Node { global struct Node *next; }; kernel void list(global struct Node *nodes) {}"
)]
unsafe fn list(nodes: &mut [u64]);

#[cl_kernel(source = "kernel void flags(global bool *flags) {}")]
unsafe fn flags(flags: &mut [u8]);

fn main() {}
