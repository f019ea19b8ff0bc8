use cl_runtime::prelude::*;

#[cl_function(source = "float soft(float x, float k) { return x / (k + x); }")]
fn soft(k: f32, x: f32) -> f32;

#[cl_function(source = "float half_of(float x) { return x / 2; }")]
fn half_of(x: f32) -> f64;

#[cl_function(source = "float third(float x) { return x / 3; }")]
fn fourth(x: f32) -> f32;

#[cl_function(source = "float slip(float x) { return y; }")]
fn slip(x: f32) -> f32;

#[cl_function(source = "int endless(int n) { return n ? endless(n - 1) : 0; }")]
fn endless(n: i32) -> i32;

#[cl_function(source = "float first(global float *x) { return *x; }")]
fn first(x: &[f32]) -> f32;

#[cl_function(source = "bool is_odd(int n) { return n & 1; }")]
fn is_odd(n: i32) -> cl_runtime::Bool;

#[cl_function(source = "void nothing(int n) {}")]
fn nothing(n: i32);

#[cl_function(source = "int fast(int n) { return n; }", options("-cl-mad-enable"))]
fn fast(n: i32) -> i32;

fn main() {}
