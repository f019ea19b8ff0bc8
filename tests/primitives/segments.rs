//! What works on runs of equal keys.

use cl_runtime::algo::{self, Operator};
use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use fastrand::Rng;
use support::assert_refused;
use support::primitives::{assert_same, lengths, long, on_each_path};

/// Runs of every scale of length, whose keys come again later.
fn runs(rng: &mut Rng, len: usize) -> Vec<u32> {
    let (mut keys, longest) = (Vec::new(), rng.u32(1..=len.max(2).ilog2() + 1));
    while keys.len() < len {
        let scale = if rng.u8(..50) == 0 { rng.u32(..longest) } else { rng.u32(..3) };
        keys.extend(vec![rng.u32(..4); rng.usize(1..=1 << scale)]);
    }
    keys.truncate(len);
    keys
}

#[test]
fn runs_of_any_length_are_reduced_scanned_and_made_unique() -> Result<()> {
    on_each_path(|queue, rng| {
        for len in lengths(queue) {
            let (keys, start) = (runs(rng, len + 1), len % 2);
            let values = Vec::from_iter((0..=len).map(|_| rng.i32(..)));
            let pairs = Vec::from_iter(
                keys.iter().copied().zip(values.iter().copied()).skip(start).take(len),
            );
            let (mut firsts, mut sums, mut before, mut through) =
                (Vec::new(), Vec::new(), Vec::new(), Vec::new());
            for run in pairs.chunk_by(|a, b| a.0 == b.0) {
                let sum = run.iter().fold(0i32, |sum, pair| {
                    before.push(sum);
                    *through.push_mut(sum.wrapping_add(pair.1))
                });
                firsts.push(run[0].0);
                sums.push(sum);
            }

            let (keys, values) =
                (Buffer::from_slice(queue, &keys)?, Buffer::from_slice(queue, &values)?);
            let (keys, values) = (keys.slice(start..start + len), values.slice(start..start + len));
            let (mut out_keys, mut out) =
                (Buffer::zeroed(queue, sums.len())?, Buffer::zeroed(queue, len)?);
            assert_eq!(algo::unique(queue, &keys, &mut out_keys)?, sums.len());
            assert_same(&out_keys.to_vec(queue)?, &firsts);
            out_keys.fill(queue, 9)?;
            assert_eq!(
                algo::reduce_by_key(queue, &keys, &values, &mut out_keys, &mut out)?,
                sums.len()
            );
            assert_same(&out_keys.to_vec(queue)?, &firsts);
            sums.resize(len, 0);
            assert_same(&out.to_vec(queue)?, &sums);
            algo::inclusive_scan_by_key(queue, &keys, &values, &mut out)?;
            assert_same(&out.to_vec(queue)?, &through);
            algo::exclusive_scan_by_key(queue, &keys, &values, &mut out)?;
            assert_same(&out.to_vec(queue)?, &before);
        }
        Ok(())
    })
}

#[test]
fn an_operator_that_does_not_commute_sees_each_run_in_order() -> Result<()> {
    on_each_path(|queue, rng| {
        let keys = Vec::from_iter(runs(rng, long(queue)).into_iter().map(|key| key as u8));
        let spans = Vec::from_iter((1..=keys.len() as u32).map(|at| [at, at]));
        // SAFETY: it only picks among the two.
        let join = unsafe {
            Operator::new(
                [0; 2],
                "(T){{ a.value[0] ? a.value[0] : b.value[0], b.value[1] ? b.value[1] : a.value[1] }}",
            )
        };
        let (on_device, spans) =
            (Buffer::from_slice(queue, &keys)?, Buffer::from_slice(queue, &spans)?);
        let (mut out_keys, mut out) =
            (Buffer::zeroed(queue, keys.len())?, Buffer::zeroed(queue, keys.len())?);
        let count = join.reduce_by_key(queue, &on_device, &spans, &mut out_keys, &mut out)?;
        let expected = keys.chunk_by(|a, b| a == b).scan(0, |end, run| {
            let start = std::mem::replace(end, *end + run.len() as u32);
            Some([start + 1, *end])
        });
        assert_same(&out.slice(..count).to_vec(queue)?, &Vec::from_iter(expected));
        Ok(())
    })
}

#[test]
fn float_keys_are_compared_as_numbers_and_a_short_output_is_left_alone() -> Result<()> {
    on_each_path(|queue, _| {
        let keys = Buffer::from_slice(queue, &[0.0f32, -0.0, f32::NAN, f32::NAN, 1.0])?;
        let mut out = Buffer::from_slice(queue, &[7.0; 4])?;
        let refused = algo::unique(queue, &keys, &mut out.slice_mut(..3));
        assert_refused(
            refused,
            ErrorKind::InvalidInput,
            &["`algo::unique`", "4 runs", "room for 3"],
        );
        assert_eq!(out.to_vec(queue)?, [7.0; 4]);
        assert_eq!(algo::unique(queue, &keys, &mut out)?, 4);
        let refused = algo::inclusive_scan_by_key(queue, &keys, &keys.slice(1..), &mut out);
        assert_refused(refused, ErrorKind::InvalidInput, &["length of 5", "of 4"]);
        Ok(())
    })
}
