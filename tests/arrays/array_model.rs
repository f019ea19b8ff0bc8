//! Seeded random chains of views and operations on arrays, beside the same on `ndarray`.

use std::fmt::Debug;

use cl_runtime::Result;
use cl_runtime::array::{Array, INFER};
use cl_runtime::ndarray::{Order, ShapeBuilder, SliceInfoElem};
use cl_runtime::prelude::*;
use fastrand::Rng;

use crate::twins::{chain, shape, twins};

/// The strides of the axes along which it has more than one element.
fn moving(shape: &[usize], strides: &[isize]) -> Vec<isize> {
    let axes = shape.iter().zip(strides).filter(|(len, _)| **len > 1 && !shape.contains(&0));
    axes.map(|(_, &stride)| stride).collect()
}

fn read<T: ClType + PartialEq + Debug>(
    queue: &Queue,
    rng: &mut Rng,
    make: fn(u32) -> T,
) -> Result<()> {
    let shape = shape(rng);
    let (whole, twin) = twins(queue, rng, &shape, make)?;
    let (ours, host) = chain(rng, whole.view(), twin.view());
    let wider = Vec::from_iter(
        [rng.usize(1..3)]
            .iter()
            .chain(host.shape())
            .map(|&len| if len == 1 { rng.usize(1..4) } else { len }),
    );
    let (ours, host) = match rng.u8(..4) {
        0 => (ours.broadcast(&*wider)?, host.broadcast(&*wider).unwrap()),
        _ => (ours.view(), host.view()),
    };
    println!("reading {ours:?}");
    assert_eq!(ours.to_ndarray()?, host);
    assert_eq!(moving(&ours.shape(), &ours.strides()), moving(host.shape(), host.strides()));
    assert_eq!(ours.is_standard_layout(), host.is_standard_layout());
    assert_eq!(ours.map()?.view(), host);
    if let Some((index, element)) = host.indexed_iter().nth(rng.usize(..=host.len())) {
        assert_eq!(ours.get(index)?, *element);
    }

    let order = if rng.bool() { Order::C } else { Order::F };
    let in_order = if order == Order::C { host.view() } else { host.t() };
    assert_eq!(
        ours.to_order(order)?.into_buffer().to_vec(queue)?,
        Vec::from_iter(in_order.iter().copied())
    );

    let (mut left, mut lens) = (host.len(), Vec::new());
    for _ in 0..rng.usize(..4) {
        let len = rng.choice(Vec::from_iter((1..30).filter(|len| left % len == 0))).unwrap();
        lens.push(len);
        left /= len;
    }
    let at = rng.usize(..=lens.len());
    let [inferred, given] = [INFER, left].map(|len| [&lens[..at], &[len], &lens[at..]].concat());
    let (reshaped, expected) =
        (ours.to_shape((inferred, order))?, host.to_shape((given, order)).unwrap());
    assert!(reshaped.is_view() || !expected.is_view(), "{reshaped:?} is a copy");
    assert_eq!(reshaped.to_ndarray()?, expected);
    Ok(())
}

fn write<T: ClType + PartialEq + Debug>(
    queue: &Queue,
    rng: &mut Rng,
    make: fn(u32) -> T,
) -> Result<()> {
    let shape = shape(rng);
    let (mut whole, mut twin) = twins(queue, rng, &shape, make)?;
    let (mut ours, mut host) = chain(rng, whole.view_mut(), twin.view_mut());
    let (value, last) = (make(rng.u32(..)), host.indexed_iter().last().map(|(index, _)| index));
    println!("writing {ours:?}");
    match (rng.u8(..6), last) {
        (0, _) => ours.fill(value).map(|()| host.fill(value))?,
        (1, Some(index)) => ours.set(index.clone(), value).map(|()| host[index] = value)?,
        (2, Some(index)) => (ours.map_mut()?[&index], host[&index]) = (value, value),
        _ => {
            // The source lacks some leading axes, is broadcast along others, and has any strides.
            let lens = host.shape()[rng.usize(..=host.ndim()) / 2..]
                .iter()
                .map(|&len| if rng.u8(..6) == 0 { 1 } else { len });
            let lens = Vec::from_iter(lens);
            let steps = Vec::from_iter(lens.iter().map(|_| [1, 1, 1, -1, 2][rng.usize(..5)]));
            let roomy = Vec::from_iter(
                lens.iter().zip(&steps).map(|(len, step)| len * isize::unsigned_abs(*step)),
            );
            let entries = Vec::from_iter(steps.iter().map(|&step| SliceInfoElem::Slice {
                start: 0,
                end: None,
                step,
            }));
            let (source, its_twin) = twins(queue, rng, &roomy, make)?;
            ours.assign(&source.slice(&*entries))?;
            host.assign(&its_twin.slice(&*entries));
        }
    }
    assert_eq!(whole.to_ndarray()?, twin);
    Ok(())
}

fn run<T: ClType + PartialEq + Debug>(seeds: u64, make: fn(u32) -> T) -> Result<()> {
    let queue = Queue::best()?;
    let seeds = if queue.device().platform().name() == "Oclgrind" { seeds / 8 } else { seeds };
    (0..seeds).try_for_each(|seed| {
        print!("seed {seed}: ");
        let rng = &mut Rng::with_seed(seed);
        read(&queue, rng, make).and_then(|()| write(&queue, rng, make))
    })
}

#[test]
fn arrays_of_words_do_what_ndarray_does() -> Result<()> {
    run(600, |bits| bits)
}

#[test]
fn arrays_of_other_sizes_do_what_ndarray_does() -> Result<()> {
    run(100, |bits| bits as u8)?;
    run(100, |bits| [bits as u16, 1, (bits >> 16) as u16])?;
    run(100, |bits| Ulong2::new(bits.into(), 7))
}

#[test]
fn a_converting_assignment_takes_any_two_layouts() -> Result<()> {
    let queue = &Queue::best()?;
    for seed in 0..if queue.device().platform().name() == "Oclgrind" { 20 } else { 200 } {
        let rng = &mut Rng::with_seed(seed);
        let shape = shape(rng);
        let (whole, twin) = twins(queue, rng, &shape, |bits| bits as i16)?;
        let (source, host) = chain(rng, whole.view(), twin.view());
        let mut target = Array::<f32, _>::zeros(queue, source.raw_dim().set_f(rng.bool()))?;
        target.assign_cast(&source)?;
        assert_eq!(target.to_ndarray()?, host.mapv(f32::from), "seed {seed}");
        assert_eq!(source.cast::<f32>()?.to_ndarray()?, host.mapv(f32::from), "seed {seed}");
    }
    Ok(())
}
