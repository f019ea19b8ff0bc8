use cl_runtime::array::{Array1, Array2, ArrayD};
use cl_runtime::prelude::*;

macro_rules! declare {
    ($name:ident($type:ty)) => {
        #[cl_kernel(
            source = "#include <cl_runtime/array.h>\nkernel void k(ARRAY(float, 2, a)) {}",
            name = "k"
        )]
        unsafe fn $name(a: $type);
    };
}

declare!(rank(&mut Array1<f32>));
declare!(dynamic(&mut ArrayD<f32>));
declare!(element(&mut Array2<i32>));
declare!(shared(&Array2<f32>));
declare!(slice(&mut [f32]));

#[cl_kernel(source = "kernel void plain(global float *a) {}")]
unsafe fn plain(a: &mut Array2<f32>);

#[cl_kernel(
    source = "#include <cl_runtime/array.h>\nkernel void axis(ARRAY(float, 2, a)) {}",
    requires(a.shape()[2] > 0, a.offset() == 0)
)]
unsafe fn axis(a: &mut Array2<f32>);

fn main() {}
