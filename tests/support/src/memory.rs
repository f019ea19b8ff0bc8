//! The kernels that the tests of memory and ordering share.

use cl_runtime::prelude::*;

// SAFETY, for each: work-item `i` touches only element `i`, and the grid is within each argument.
/// The kernels of `tests/kernels/memory.cl`.
#[cl_module("../kernels/memory.cl")]
pub mod kernels {
    #[cl_kernel(requires(grid.end(0) <= to.len().min(from.len())), unsafe(in_bounds))]
    pub fn stir(to: &mut [u32], from: &[u32], salt: u32);

    #[cl_kernel(requires(grid.end(0) <= to.len().min(a.len()).min(b.len())), unsafe(in_bounds))]
    pub fn add_both(to: &mut [u32], a: &[u32], b: &[u32]);

    #[cl_kernel(requires(grid.end(0) <= x.len()), unsafe(in_bounds))]
    pub fn bump(x: &mut [u32]);

    #[cl_kernel(requires(grid.end(0) <= x.len()), unsafe(in_bounds))]
    pub fn bump_anywhere(#[cl(offset)] x: &mut [u32]);

    #[cl_kernel(requires(grid.end(0) <= to.len().min(from.len())), unsafe(in_bounds))]
    pub fn add_anywhere(to: &mut [u32], #[cl(offset)] from: &[u32]);

    #[cl_kernel(requires(grid.end(0) <= x.len()), unsafe(in_bounds))]
    pub fn address(x: &mut [u64]);
}
