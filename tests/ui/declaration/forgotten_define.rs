use cl_runtime::prelude::*;

#[cl_module(source = "kernel void k(global REAL *x) {}")]
mod kernels {}

fn main() {}
