//! Seeded random expressions over random views, beside the same on `ndarray`.

use cl_runtime::Result;
use cl_runtime::array::{ArrayD, Expr, IntoExpr};
use cl_runtime::ndarray::{self as nd, Axis, IxDyn, SliceInfoElem, Zip};
use cl_runtime::prelude::*;
use fastrand::Rng;

use crate::twins::{shape, twins};

type Twins = (ArrayD<i32>, nd::ArrayD<i32>);
type Both<'a> = (Expr<'a, i32, IxDyn>, nd::ArrayD<i32>);

/// An array of this shape, with its axes in any order in memory, and with gaps and reversals.
fn scattered(queue: &Queue, rng: &mut Rng, shape: &[usize]) -> Result<Twins> {
    let mut order = Vec::from_iter(0..shape.len());
    let is_plain = rng.u8(..3) == 0;
    if !is_plain {
        rng.shuffle(&mut order);
    }
    let steps = Vec::from_iter(
        shape.iter().map(|_| if is_plain { 1 } else { [1, 1, -1, 2, -2isize][rng.usize(..5)] }),
    );
    let mut whole = vec![0; shape.len()];
    order
        .iter()
        .enumerate()
        .for_each(|(axis, &place)| whole[place] = shape[axis] * steps[axis].unsigned_abs());
    let (ours, host) = twins(queue, rng, &whole, |bits| bits as i32 >> (bits % 32))?;
    let entries = Vec::from_iter(steps.iter().map(|&step| SliceInfoElem::Slice {
        start: 0,
        end: None,
        step,
    }));
    Ok((
        ours.permuted_axes(&*order).slice_move(&*entries),
        host.permuted_axes(&*order).slice_move(&*entries),
    ))
}

/// Operands that can be broadcast to `shape`, of which the first has it.
fn operands(queue: &Queue, rng: &mut Rng, shape: &[usize]) -> Result<Vec<Twins>> {
    let each = (0..3).map(|index| {
        let mut own = shape.to_vec();
        if index > 0 && rng.bool() {
            own.drain(..rng.usize(..=own.len()) / 2);
            own.iter_mut().filter(|_| rng.u8(..3) == 0).for_each(|len| *len = 1);
        }
        scattered(queue, rng, &own)
    });
    each.collect()
}

/// An expression that may have any of `leaves` in it. The host's values all have the shape of the first.
fn expression<'a>(rng: &mut Rng, leaves: &[Both<'a>], depth: usize) -> Both<'a> {
    if depth == 0 {
        return leaves[rng.usize(..leaves.len())].clone();
    }
    let ((a, of_a), lower) = (expression(rng, leaves, depth - 1), rng.usize(..depth));
    let ((b, of_b), value) = (expression(rng, leaves, lower), rng.i32(-9..9));
    let zip = |f: fn(i32, i32, i32) -> i32| {
        Zip::from(&of_a).and(&of_b).map_collect(|&a, &b| f(a, b, value))
    };
    match rng.u8(..12) {
        0 => (a + b, zip(|a, b, _| a.wrapping_add(b))),
        1 => (value - a - b, zip(|a, b, value| value.wrapping_sub(a).wrapping_sub(b))),
        2 => (&a * &b, zip(|a, b, _| a.wrapping_mul(b))),
        3 => (a / (b | 1).abs().maximum(1), zip(|a, b, _| a / (b | 1).wrapping_abs().max(1))),
        4 => ((a % 7) ^ b, zip(|a, b, _| (a % 7) ^ b)),
        5 => (a << b, zip(|a, b, _| a.wrapping_shl(b as u32))),
        6 => (!a & -b, zip(|a, b, _| !a & b.wrapping_neg())),
        7 => (a.minimum(b) * value, zip(|a, b, value| a.min(b).wrapping_mul(value))),
        8 => (a.lt(&b).select(value, &b), zip(|a, b, value| if a < b { value } else { b })),
        9 => (
            a.cast::<f32>().cast::<u8>().cast::<i32>() + b,
            zip(|a, b, _| i32::from(a as f32 as u8).wrapping_add(b)),
        ),
        10 => (&a * &a + (b >> 3), zip(|a, b, _| a.wrapping_mul(a).wrapping_add(b >> 3))),
        _ => {
            let positions =
                nd::Array::from_iter(0..of_a.len() as i32).into_shape_with_order(of_a.shape());
            (leaves[0].0.flat_index().cast::<i32>() ^ a, positions.unwrap() ^ of_a)
        }
    }
}

/// An expression with the shape of the first leaf.
fn whole<'a>(rng: &mut Rng, leaves: &[Both<'a>]) -> Both<'a> {
    let depth = rng.usize(..4);
    let (ours, host) = expression(rng, leaves, depth);
    (ours ^ &leaves[0].0, host ^ &leaves[0].1)
}

fn leaves<'a>(operands: &'a [Twins], shape: &[usize]) -> Vec<Both<'a>> {
    let each = operands
        .iter()
        .map(|(ours, host)| (ours.into_expr(), host.broadcast(shape).unwrap().to_owned()));
    each.collect()
}

/// Runs `case` on operands of random shapes. No launch may keep a guard.
fn cases(seed: u64, case: fn(&Queue, &mut Rng, &[usize], &[Both]) -> Result<()>) -> Result<()> {
    let setting = |name| std::env::var(name).map_or(1, |value| value.parse().expect(name));
    let queue = Queue::builder(&Context::new(&Device::best()?)?).profiling().build()?;
    for number in 0..16 * setting("FUZZ_TIMES") {
        let rng = &mut Rng::with_seed(seed + 1000 * setting("FUZZ_SEED") + number);
        let shape = shape(rng);
        let operands = operands(&queue, rng, &shape)?;
        println!(
            "case {number}: {:?}",
            Vec::from_iter(operands.iter().map(|(ours, _)| (ours.shape(), ours.strides())))
        );
        let ((), profile) =
            queue.timed(|| case(&queue, rng, &shape, &leaves(&operands, &shape)))?;
        for command in profile.commands().iter().filter(|_| !queue.context().is_sanitizing()) {
            assert_eq!(command.kept_guards(), [], "{profile}");
        }
    }
    Ok(())
}

#[test]
fn expressions_give_what_ndarray_does_and_write_only_their_target() -> Result<()> {
    cases(100, |queue, rng, shape, leaves| {
        let (ours, host) = whole(rng, leaves);
        if rng.u8(..3) == 0 {
            assert_eq!(ours.eval()?.to_ndarray()?, host);
            return Ok(());
        }
        let (mut target, before) = scattered(queue, rng, shape)?;
        let expected = if rng.bool() {
            target.assign(&ours).map(|()| host)?
        } else {
            target.update(|own| own - &ours)?;
            Zip::from(&before).and(&host).map_collect(|own, other| own.wrapping_sub(*other))
        };
        assert_eq!(target.to_ndarray()?, expected);

        // With its own elements put back, the whole buffer is as it was.
        target.assign(&ArrayD::from_ndarray(queue, &before)?)?;
        assert_eq!(target.into_buffer().to_vec(queue)?, before.into_raw_vec_and_offset().0);
        Ok(())
    })
}

#[test]
fn reductions_of_expressions_give_what_ndarray_does() -> Result<()> {
    fn first_greatest<'a>(values: impl Iterator<Item = &'a i32>) -> u64 {
        (0..).zip(values).min_by_key(|&(index, &value)| (!value, index)).unwrap().0
    }
    cases(200, |_, rng, shape, leaves| {
        let (ours, host) = whole(rng, leaves);
        let axis = Axis(rng.usize(..shape.len().max(1)));
        let (is_along, is_sum) =
            (!shape.is_empty() && rng.u8(..3) > 0, host.is_empty() || rng.bool());
        // With few values, the greatest is there several times.
        let (few, of_few) = (&ours & 7, &host & 7);
        match (is_along, is_sum) {
            (false, true) => {
                assert_eq!(ours.sum()?, host.fold(0, |sum: i32, &x| sum.wrapping_add(x)))
            }
            (true, true) => assert_eq!(
                ours.sum_axis(axis)?.to_ndarray()?,
                host.fold_axis(axis, 0, |sum: &i32, &x| sum.wrapping_add(x))
            ),
            (false, false) => {
                assert_eq!(few.argmax_on_device()?.get(())?, first_greatest(of_few.iter()))
            }
            (true, false) => assert_eq!(
                few.argmax_axis(axis)?.to_ndarray()?,
                of_few.map_axis(axis, |lane| first_greatest(lane.iter()))
            ),
        }
        Ok(())
    })
}
