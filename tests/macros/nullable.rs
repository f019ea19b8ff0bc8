//! `nullable(…)` of a module.

use cl_runtime::prelude::*;
use cl_runtime::{Result, Writable};

#[cl_module(
    source = "
    kernel void first(global int *out, global const int *darkFrame, global int *spare) {
        *out = darkFrame ? *darkFrame : -1;
        if (spare) *spare = 7;
    }
    kernel void second(global int *out, global int *darkFrame, global int *spare) {
        *out = *spare + (darkFrame ? *darkFrame : -2);
    }",
    checked,
    nullable(dark_frame, first.spare)
)]
mod frames {}

fn forward(
    queue: &Queue,
    out: &mut Buffer<i32>,
    spare: Option<&mut dyn Writable<i32>>,
) -> Result<()> {
    launch!(queue, 1, frames::first(out, None, spare))
}

#[test]
fn a_pointer_is_optional_in_each_kernel_or_in_the_one_that_is_named() -> Result<()> {
    let queue = &Queue::best()?;
    let (mut out, mut spare) = (Buffer::zeroed(queue, 1)?, Buffer::zeroed(queue, 1)?);
    forward(queue, &mut out, Some(&mut spare))?;
    assert_eq!([out.get(queue, 0)?, spare.get(queue, 0)?], [-1, 7]);
    launch!(queue, 1, frames::first(&mut out, Some(&spare), None))?;
    assert_eq!(out.get(queue, 0)?, 7);
    for (dark, expected) in [(None, 5), (Some(&spare), 14)] {
        launch!(queue, 1, frames::second(&mut out, dark.map(|dark| dark as _), &spare))?;
        assert_eq!(out.get(queue, 0)?, expected);
    }
    Ok(())
}
