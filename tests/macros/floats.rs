//! Floats as macros, from C and to C, and the bounds for floats and integers.

use cl_runtime::array::ArrayBase;
use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Float, Integer, Result, algo};
use support::assert_refused;

#[cl_module(
    source = "
    #define OMEGA 1.7f
    #define THIRD (-1.0 / 3)
    #define TWICE (2 * OMEGA)
    #define TINY 0x1p-149f
    #define gain 0.5f
    #ifdef __NO_SUCH_VENDOR__
    #define BY_DEVICE 1.0f
    #else
    #define BY_DEVICE 2.0f
    #endif
    kernel void tell(global float *out) { out[0] = OMEGA; out[1] = THIRD; out[2] = TWICE; out[3] = TINY; }
    #undef gain
    kernel void amplify(global float *out, float gain) { *out *= gain; }
    #define gain 0.25f",
    checked
)]
mod solver {
    pub const BY_DEVICE: f32 = OMEGA;
}

#[test]
fn a_modules_float_constants_are_what_the_device_sees() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 4)?;
    launch!(queue, 1, solver::tell(&mut out))?;
    assert_eq!(
        out.to_vec(&queue)?,
        [solver::OMEGA, solver::THIRD as f32, solver::TWICE, solver::TINY]
    );
    assert_eq!(
        (solver::BY_DEVICE, solver::THIRD, solver::TINY.to_bits()),
        (1.7f32, -1.0f64 / 3.0, 1)
    );
    Ok(())
}

#[cl_kernel(
    source = "kernel void bits(global ulong *out) { out[0] = as_uint(SINGLE); out[1] = as_ulong(DOUBLE); }"
)]
fn bits(out: &mut [u64], #[cl(define)] single: f32, #[cl(define)] double: f64);

#[test]
fn a_float_becomes_a_macro_bit_for_bit() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 2)?;
    let singles = [0.1, 0.0, -0.0, 1e-45, f32::MIN, f32::NEG_INFINITY, f32::from_bits(0xffc0_1234)];
    let doubles =
        [0.1, -0.0, 0.0, 5e-324, 1e300, f64::INFINITY, f64::from_bits(0x7ff8_0000_0000_4321)];
    for (single, double) in singles.into_iter().zip(doubles) {
        launch!(queue, 1, bits(&mut out, single, double))?;
        assert_eq!(out.to_vec(&queue)?, [single.to_bits().into(), double.to_bits()]);
    }
    Ok(())
}

#[cl_kernel(source = "kernel void put(global float *out) { out[AT] = 1 / BY; }", requires(by != 0.0))]
fn put(out: &mut [f32], #[cl(define)] by: f32, #[cl(define)] at: u32);

#[test]
fn a_float_macro_has_its_declared_type_in_a_handle_and_its_value_in_a_contract() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    assert!(kernel!(put).with_defines([4, 0]).source().contains("#define BY 4.0f"));
    assert_refused(
        kernel!(put).with_defines([4.0, 0.5]).build(&queue),
        ErrorKind::InvalidInput,
        &["`AT`", "0.5"],
    );
    assert_refused(launch!(queue, 1, put(&mut out, 0.0, 0)), ErrorKind::Contract, &["by != 0.0"]);
    launch!(queue, 1, put(&mut out, 4.0, 0))?;
    assert_eq!(out.get(&queue, 0)?, 0.25);
    Ok(())
}

#[cl_module("tests/kernels/limit.cl")]
mod limit {
    #[cl_kernel(define(LIMIT = 1f32), requires(x < HALF))]
    pub fn below(x: f32);
}

#[cl_kernel("tests/kernels/limit.cl", name = "below", define(LIMIT = 8f32), requires(x < limit::HALF))]
fn below_more(x: f32);

#[test]
fn a_contract_sees_the_float_that_its_kernel_sees() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(limit::HALF, 2.0);
    let holds =
        |x| [launch!(queue, 0, limit::below(x)).is_ok(), launch!(queue, 0, below_more(x)).is_ok()];
    assert_eq!(
        [0.4, 0.5, 3.9, 4.0].map(holds),
        [[true, true], [false, true], [false, true], [false, false]]
    );
    Ok(())
}

/// The standard deviation and the norm of 1, 2, 3 and 4, partly on the host.
fn statistics<T: Float>(queue: &Queue) -> Result<[f64; 2]> {
    let numbers = [1.0, 2.0, 3.0, 4.0].map(T::from_f64);
    let x = ArrayBase::from_buffer(queue, Buffer::from_slice(queue, &numbers)?, 4)?;
    let mean = algo::sum(queue, &x)? / T::from(4.0);
    let squares = ((&x - mean) * (&x - mean)).sum()?;
    let vector = Vector::<T, 4>::from(numbers);
    Ok([
        (squares / T::from(4.0)).sqrt().into(),
        (-vector.dot(vector)).min(T::ZERO).abs().max(T::ONE).into(),
    ])
}

fn half_of_sum<T: Integer>(queue: &Queue) -> Result<i128> {
    let x = Buffer::from_slice(queue, &[T::MAX >> 1, T::ONE, T::ZERO])?;
    Ok((algo::sum(queue, &x)? / T::try_from(2).unwrap()).into())
}

#[test]
fn a_bound_for_floats_or_integers_is_all_that_generic_code_needs() -> Result<()> {
    let queue = &Queue::best()?;
    assert_eq!(statistics::<f32>(queue)?, [1.25f32.sqrt().into(), 30.0]);
    assert_eq!(statistics::<f64>(queue)?, [1.25f64.sqrt(), 30.0]);
    assert_eq!([half_of_sum::<u8>(queue)?, half_of_sum::<i64>(queue)?], [64, 1 << 61]);
    Ok(())
}
