//! The device measures 320 seeded random structs, which `generated/build.rs` writes.

use std::mem::offset_of;

use cl_runtime::half::f16;
use cl_runtime::prelude::*;
use cl_runtime::{Result, Unaligned, verify_layout};
use support::doubles::{needs_doubles, source_needs_doubles};

include!(concat!(env!("OUT_DIR"), "/structs.rs"));

/// The same structs with a `u64` for each `f64`, for a device that has no doubles.
mod without_doubles {
    use super::*;

    #[expect(non_camel_case_types, reason = "it hides the primitive type from the structs")]
    type f64 = u64;

    include!(concat!(env!("OUT_DIR"), "/structs.rs"));

    pub fn check_all(queue: &Queue) {
        check_every_batch(queue);
    }

    #[cl_kernel(
        source = "kernel void idle() {}",
        types(Batch0, Batch1, Batch2),
        options("-Werror"),
        unsafe(in_bounds)
    )]
    pub fn idle();
}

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
fn the_device_puts_every_field_where_rustc_does() -> Result<()> {
    let queue = Queue::best()?;
    match needs_doubles(&queue, verify_layout::<Batch0>(&queue))? {
        Some(_) => check_every_batch(&queue),
        None => without_doubles::check_all(&queue),
    }
    Ok(())
}

#[cl_kernel(
    source = "kernel void idle() {}",
    types(Batch0, Batch1, Batch2),
    options("-Werror"),
    unsafe(in_bounds)
)]
fn idle();

#[test]
fn the_static_assertions_on_them_hold_without_a_warning() -> Result<()> {
    assert!(kernel!(idle).source().contains("_Static_assert(__builtin_offsetof(Batch2, s31)"));
    let queue = Queue::best()?;
    match source_needs_doubles(&queue, kernel!(idle).build(&queue))? {
        Some(()) => Ok(()),
        None => kernel!(without_doubles::idle).build(&queue),
    }
}
