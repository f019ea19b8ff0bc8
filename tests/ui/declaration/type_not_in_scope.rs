use cl_runtime::prelude::*;

#[cl_kernel(source = "float area(Circle c); kernel void unknown_type() {}")]
unsafe fn unknown_type();

fn main() {}
