use cl_runtime::prelude::*;

#[cl_kernel(source = "
    #define TEN(x) x x x x x x x x x x
    #define THOUSAND(x) TEN(TEN(TEN(x)))
    THOUSAND(THOUSAND(THOUSAND(;)))
    kernel void bomb() {}")]
unsafe fn bomb();

fn main() {}
