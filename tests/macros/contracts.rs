//! `requires(…)` and `#[cl(value = …)]`.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;

const MARGIN: u8 = 2;
const LOWEST: i64 = -5;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Frame {
    size: Uint2,
    strides: [u16; 2],
}

const FRAME: Frame = Frame { size: Uint2::new(3, 2), strides: [1, 4] };

#[cl_kernel(source = "kernel void product(global const int *a, int m, ulong k) {}", requires(a.len() >= m * k), unsafe(in_bounds))]
fn product(a: &[i32], m: i32, k: u64);

#[test]
fn a_broken_condition_is_shown_with_its_values() -> Result<()> {
    let queue = Queue::best()?;
    let a = Buffer::zeroed(&queue, 12)?;
    launch!(queue, 1, product(&a, 3, 4))?;
    let error = launch!(queue, 1, product(&a, 3, 5)).unwrap_err();
    let expected = "kernel `product`: it requires `a.len() >= m * k`, which does not hold (a.len() = 12, m = 3, k = 5)";
    assert_eq!(
        (error.kind(), error.to_string(), format!("{error:?}")),
        (ErrorKind::Contract, expected.into(), expected.into())
    );
    Ok(())
}

#[test]
fn overflow_and_negative_values_fail_the_check() -> Result<()> {
    let queue = Queue::best()?;
    let a = Buffer::zeroed(&queue, 12)?;
    assert_refused(
        launch!(queue, 1, product(&a, 4, 1 << 62)),
        ErrorKind::Contract,
        &["overflows", "m = 4"],
    );
    assert_refused(
        launch!(queue, 1, product(&a, -3, 4)),
        ErrorKind::Contract,
        &["`m` is negative", "signed(m)", "m = -3"],
    );
    Ok(())
}

#[cl_kernel(
    source = "kernel void mixed(global const int *a, int m, ulong k, float dt, Frame frame) {}",
    requires(
        signed(m) >= LOWEST && signed(m) + 3 != -1,
        k == 0 || a.len() / k >= 1,
        dt > 0.0 && dt <= 0.1,
        (frame.size.y - 1) * frame.strides[1] + frame.size.x + MARGIN <= a.len(),
        !a.is_empty() && a.len().is_multiple_of(3) && a.len().div_ceil(4) << 1 == 6 & 7,
    ),
    unsafe(in_bounds)
)]
fn mixed(a: &[i32], m: i32, k: u64, dt: f32, frame: Frame);

#[test]
fn fields_constants_floats_and_logic_all_count() -> Result<()> {
    let queue = Queue::best()?;
    let a = Buffer::zeroed(&queue, 9)?;
    let run = |m, k, dt, frame| launch!(queue, 1, mixed(&a, m, k, dt, frame));
    run(-5, 0, 0.1, FRAME)?;
    let refused = |result, part| assert_refused(result, ErrorKind::Contract, &[part]);
    refused(run(-6, 0, 0.1, FRAME), "m = -6, LOWEST = -5");
    refused(run(-4, 0, 0.1, FRAME), "signed(m) + 3 != -1");
    refused(run(0, 10, 0.1, FRAME), "k = 10");
    refused(run(0, 0, f32::NAN, FRAME), "dt = NaN");
    refused(run(0, 0, 0.1, Frame { strides: [1, 5], ..FRAME }), "frame.strides[1] = 5");
    refused(
        run(0, 0, 0.1, Frame { size: Uint2::new(3, 0), ..FRAME }),
        "`frame.size.y - 1` is negative",
    );
    Ok(())
}

#[cl_kernel(
    source = "kernel void record(global float *out, uchar n, int rest, float step, uint groups) {
        if (get_global_id(0) == 0) vstore4((float4)(n, rest, step, groups), 0, out);
    }",
    requires(n >= 4),
    unsafe(in_bounds)
)]
fn record(
    out: &mut [f32],
    #[cl(value = out.len())] n: u8,
    #[cl(value = signed(n - grid.end(0)))] rest: i32,
    #[cl(value = 1.0 / n)] step: f32,
    #[cl(value = grid.groups(0))] groups: u32,
);

#[test]
fn computed_values_reach_the_kernel() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 4)?;
    launch!(queue, (6, 2), record(&mut out))?;
    assert_eq!(out.to_vec(&queue)?, [4.0, -2.0, 0.25, 3.0]);
    Ok(())
}

#[test]
fn a_computed_value_must_fit_its_type_and_be_known() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 256)?;
    assert_refused(
        launch!(queue, (6, 2), record(&mut out)),
        ErrorKind::Contract,
        &["`n` would be 256", "`u8`"],
    );
    assert_refused(
        launch!(queue, 6, record(&mut out.slice_mut(..4))),
        ErrorKind::Contract,
        &["`grid.groups(0)`", "driver picks"],
    );
    assert_refused(
        launch!(queue, (6, 2), record(&mut out.slice_mut(..3))),
        ErrorKind::Contract,
        &["n = 3"],
    );
    Ok(())
}

#[cl_kernel(
    source = "kernel void mark(global uint *x, uchar x_offset) { x[x_offset] = 1; }",
    requires(x.len() > 0, grid.end(0) == 1),
    unsafe(in_bounds)
)]
fn mark(#[cl(offset)] x: &mut [u32]);

#[test]
fn an_offset_must_fit_the_type_that_the_kernel_has_for_it() -> Result<()> {
    let queue = Queue::best()?;
    let mut x = Buffer::zeroed(&queue, 300)?;
    launch!(queue, 1, mark(&mut x.slice_mut(255..)))?;
    assert_refused(
        launch!(queue, 1, mark(&mut x.slice_mut(256..))),
        ErrorKind::Contract,
        &["`x_offset` would be 256", "`uchar`"],
    );
    assert_eq!((x.get(&queue, 255)?, x.get(&queue, 0)?), (1, 0));
    Ok(())
}
