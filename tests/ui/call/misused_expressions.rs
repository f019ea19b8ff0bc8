#![deny(unused_must_use)]

use cl_runtime::array::Array1;

fn unused(x: &Array1<f32>) {
    x.sin();
}

fn aliased(y: &mut Array1<f32>) -> cl_runtime::Result<()> {
    y.update(|own| own + y.t())
}

fn main() {}
