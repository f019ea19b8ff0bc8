use cl_runtime::array::{Array1, Array2};
use cl_runtime::prelude::*;

#[cl_function(source = "float hinge(float x, float at) { return x > at ? x - at : 0; }")]
fn hinge(x: f32, at: f32) -> f32;

fn types(
    x: &Array1<f32>,
    wide: &Array1<f64>,
    n: &Array1<i32>,
    m: &Array2<f32>,
    v: &Array1<Float3>,
) {
    let _ = x + wide;
    let _ = x * 2;
    let _ = n.sin();
    let _ = x & x;
    let _ = x.any();
    let _ = v.argmin();
    let _ = m.dot(x);
    let _ = hinge(n, 8.0);
    let _ = x + vec![1.0f32];
}

fn main() {}
