//! What only a device can decide is accepted at compile time, and checked before the first launch.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;
use support::doubles::needs_doubles;

const BINS: usize = 2;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Histogram<const N: usize> {
    tag: u8,
    bins: [f32; N],
}

macro_rules! declare {
    ($($name:ident = $c_name:literal($($parameters:tt)*);)+) => {$(
        #[cl_kernel("tests/kernels/by_device.cl", name = $c_name, define(BINS = { BINS }))]
        #[allow(dead_code, reason = "some are only built")]
        unsafe fn $name($($parameters)*);
    )+};
}

declare! {
    third_f64 = "third"(out: &mut [f64]);
    third_f32 = "third"(out: &mut [f32]);
    last_of_4 = "last_bin"(h: &mut [Histogram<4>]);
    last_of_3 = "last_bin"(h: &mut [Histogram<3>]);
    plain = "plain"(out: &mut [i32]);
    elsewhere = "elsewhere"(out: &mut [i32]);
}

#[test]
fn only_the_declaration_that_the_device_disagrees_with_fails() -> Result<()> {
    let queue = Queue::best()?;
    let (mut single, mut double) = (Buffer::zeroed(&queue, 1)?, Buffer::zeroed(&queue, 1)?);
    let mut int = Buffer::zeroed(&queue, 1)?;
    // SAFETY: one work-item, and one element in each.
    let (in_f32, in_f64) = unsafe {
        (launch!(queue, 1, third_f32(&mut single)), launch!(queue, 1, third_f64(&mut double)))
    };
    if needs_doubles(&queue, in_f64)?.is_some() {
        let parts = ["`third_f32`", queue.device().name(), "by_device.cl:11"];
        assert_refused(in_f32, ErrorKind::Mismatch, &parts);
        assert_eq!(double.get(&queue, 0)?, 1.0 / 3.0);
    } else {
        in_f32?;
        // OpenCL lets a division of floats be 2.5 units in the last place off.
        assert!((single.get(&queue, 0)? - 1.0 / 3.0).abs() < f32::EPSILON);
    }
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, plain(&mut int)) }?;
    assert_eq!(int.get(&queue, 0)?, 7);
    Ok(())
}

#[test]
fn a_length_that_is_computed_from_a_rust_constant_is_checked_by_the_device() -> Result<()> {
    let queue = Queue::best()?;
    assert_refused(kernel!(last_of_3).build(&queue), ErrorKind::Mismatch, &["Histogram.bins"]);
    let mut h = Buffer::zeroed(&queue, 1)?;
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, last_of_4(&mut h)) }?;
    assert_eq!(h.get(&queue, 0)?.bins, [0.0, 0.0, 0.0, 1.0]);
    Ok(())
}

#[test]
fn a_kernel_that_this_device_does_not_have_is_an_error() -> Result<()> {
    assert_refused(
        kernel!(elsewhere).build(&Queue::best()?),
        ErrorKind::Mismatch,
        &["no kernel `elsewhere`"],
    );
    Ok(())
}

// The parser takes `__LINE__` from the user's text. The driver's has a macro's line before that.
macro_rules! misread {
    ($($declaration:tt)*) => {
        #[cl_kernel(define(FLAG), source = "typedef struct { char a[4 * __LINE__]; int b; } Pair;
            kernel void misread(global Pair *pair) {}
            kernel void innocent(global int *out) {}")]
        $($declaration)*
    };
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Pair([i8; 4], i32);

misread!(
    unsafe fn misread(pair: &mut [Pair]);
);
misread!(
    unsafe fn innocent(out: &mut [i32]);
);

#[test]
fn the_device_has_the_last_word_on_a_struct_that_the_parser_misread() -> Result<()> {
    let queue = Queue::best()?;
    assert_refused(kernel!(misread).build(&queue), ErrorKind::Mismatch, &["Pair.b"]);
    kernel!(innocent).build(&queue)
}

#[derive(Clone, Copy, ClEnum)]
#[repr(u32)]
enum Mode {
    Add,
    Mul,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Padded {
    a: u8,
    b: i32,
}

const WIDTH: u32 = 4;

#[cl_module(define(WIDTH = { WIDTH }), source = "
    #ifdef __ENDIAN_LITTLE__
    kernel void order(int a, int b) {}
    typedef enum { MUL, ADD } Choice;
    typedef struct { uchar a, c; int b; } Gap;
    #else
    kernel void order(int b, int a) {}
    typedef enum { ADD, MUL } Choice;
    typedef struct { uchar a; int b; } Gap;
    #endif
    kernel void choose(Choice mode) {}
    kernel void pad(Gap padded) {}

    #define COUNTS
    #if defined(COUNTS) && WIDTH > 1 && __OPENCL_VERSION__ >= 120
    kernel void count(int columns) {}
    #else
    kernel void count(int rows) {}
    #endif

    #if WIDTH == 1
    kernel void twice(global int *out) { *out = 1; }
    #else
    kernel void twice(global int *out) { *out = WIDTH; }
    #endif")]
mod forms {
    #![allow(dead_code, reason = "they are only built")]

    #[cl_kernel(name = "order")]
    pub unsafe fn in_order(a: i32, b: i32);
    #[cl_kernel(name = "order")]
    pub unsafe fn swapped(b: i32, a: i32);
    #[cl_kernel(name = "count")]
    pub unsafe fn columns(columns: i32);
    #[cl_kernel(name = "count")]
    pub unsafe fn rows(rows: i32);
    pub unsafe fn choose(mode: cl_runtime::Enum<super::Mode>);
    pub unsafe fn pad(padded: super::Padded);
}

#[test]
fn a_form_for_another_device_is_refused_though_it_has_the_same_prototype() -> Result<()> {
    let queue = Queue::best()?;
    for kernel in [kernel!(forms::swapped), kernel!(forms::choose), kernel!(forms::pad)] {
        assert_refused(kernel.build(&queue), ErrorKind::Mismatch, &["__ENDIAN_LITTLE__"]);
    }
    kernel!(forms::in_order).build(&queue)
}

#[test]
fn a_form_for_another_value_of_a_rust_constant_is_refused() -> Result<()> {
    let queue = Queue::best()?;
    assert_refused(kernel!(forms::rows).build(&queue), ErrorKind::Mismatch, &["WIDTH > 1"]);
    kernel!(forms::columns).build(&queue)
}

#[test]
fn a_generated_kernel_whose_forms_are_declared_alike_is_available() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, forms::twice(&mut out)) }?;
    assert_eq!(out.get(&queue, 0)?, 4);
    Ok(())
}
