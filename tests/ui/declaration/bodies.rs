use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Size {
    width: f32,
    height: f32,
}

#[cl_kernel("$UI/mistakes.cl")]
fn syntax(x: &mut [i32]);

#[cl_kernel("$UI/mistakes.cl")]
fn variable(counts: &mut [i32]);

#[cl_kernel("$UI/mistakes.cl")]
fn function(x: &mut [f32]);

#[cl_kernel("$UI/mistakes.cl")]
fn field(sizes: &mut [Size]);

#[cl_kernel("$UI/mistakes.cl")]
fn through_const(x: &[i32]);

#[cl_kernel("$UI/mistakes.cl")]
fn through_helper(rows: &[f32]);

#[cl_kernel("$UI/mistakes.cl")]
fn through_cast(x: &[i32]);

#[cl_kernel("$UI/mistakes.cl")]
fn format(n: u64);

#[cl_kernel("$UI/mistakes.cl")]
fn recursive(x: &mut [i32]);

#[cl_kernel("$UI/mistakes.cl")]
fn forged(address: u64);

#[cl_kernel("$UI/mistakes.cl")]
fn assembly();

#[cl_kernel("$UI/mistakes.cl")]
fn unknown(x: &mut [f32]);

#[cl_kernel("$UI/mistakes.cl")]
fn sound(x: &mut [i32]);

fn main() {}
