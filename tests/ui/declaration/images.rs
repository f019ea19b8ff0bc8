use cl_runtime::prelude::*;
use cl_runtime::{Image2d, Image3d, Sampler};

#[cl_kernel("$UI/images.cl")]
unsafe fn blur(from: &mut Image2d, how: u32, to: &Image2d);

#[cl_kernel("$UI/images.cl", name = "blur")]
unsafe fn wrong_kind(from: &Image3d, how: Sampler, to: &mut [Float4]);

#[cl_kernel("$UI/images.cl", name = "blur", requires(to.depth() > 0))]
unsafe fn no_such_axis(from: &Image2d, how: Sampler, to: &mut Image2d);

fn main() {}
