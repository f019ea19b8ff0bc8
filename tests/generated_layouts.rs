//! The device measures 320 seeded random structs, which `generated/build.rs` writes.

use std::mem::offset_of;

use cl_runtime::half::f16;
use cl_runtime::prelude::*;
use cl_runtime::{Unaligned, verify_layout};

include!(concat!(env!("OUT_DIR"), "/structs.rs"));

fn check<T: ClType>(queue: &Queue, offsets: &[(&str, usize)]) {
    let measured = verify_layout::<T>(queue).unwrap();
    assert_eq!((measured.size, measured.align), (size_of::<T>(), align_of::<T>()));
    for &(path, offset) in offsets {
        assert_eq!(
            measured.offset(path),
            Some(offset),
            "{path} in\n{}",
            cl_runtime::typedef::<T>()
        );
    }
}

#[test]
fn the_device_puts_every_field_where_rustc_does() {
    check_every_batch(&Queue::best().unwrap());
}

#[cl_kernel(
    source = "kernel void idle() {}",
    types(Batch0, Batch1, Batch2),
    options("-Werror"),
    unsafe(in_bounds)
)]
fn idle();

#[test]
fn the_static_assertions_on_them_hold_without_a_warning() {
    assert!(kernel!(idle).source().contains("_Static_assert(__builtin_offsetof(Batch2, s31)"));
    kernel!(idle).build(&Queue::best().unwrap()).unwrap();
}
