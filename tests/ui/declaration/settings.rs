use cl_runtime::prelude::*;

#[cl_kernel(source = "kernel void k() {}", options("-cl-mad-enable -DN=4"))]
unsafe fn define_as_option();

#[cl_kernel(source = "kernel void k() {}", options("-I include"))]
unsafe fn path_as_option();

#[cl_kernel(source = "kernel void k() {}", options("-include other.h"))]
unsafe fn file_as_option();

#[cl_kernel(source = "kernel void k() {}", define(N = "4 /* never closed"))]
unsafe fn open_comment();

#[cl_kernel(source = "kernel void k() {}", define(N = "4 ??/"))]
unsafe fn continued_line();

#[cl_kernel(source = "kernel void k() {}", dims = 4)]
unsafe fn four_dimensions();

#[cl_kernel(source = "kernel void k() {}", require(true))]
unsafe fn misspelled();

#[cl_kernel(source = "kernel void k(global int (*rows)[N]) {}", name = "k")]
unsafe fn define_in_layout(rows: &mut [[i32; 4]], #[cl(define)] n: u32);

#[cl_kernel(
    source = "#if N > 4\n#define T int\n#else\n#define T uint\n#endif\nkernel void k(T x) {}",
    name = "k"
)]
unsafe fn define_in_signature(x: i32, #[cl(define)] n: u32);

#[cl_kernel(source = "kernel void k() { BODY; }", name = "k", unsafe(in_bounds))]
fn vouched_text(#[cl(define)] body: &str);

fn main() {}
