//! The kernels of `algo` and `array`, where work-groups must be small and no buffer may be null.

use cl_runtime::algo::{self, Operator};
use cl_runtime::array::Random;
use cl_runtime::ndarray::{Array2, Axis, s};
use cl_runtime::prelude::*;
use cl_runtime::{Array, Result};
use faulty_driver::Disguise;
use support::faulty::in_front;

/// A CPU has two spans of this many elements, and a GPU has more.
const LEN: usize = 17_003;

fn numbers() -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..LEN).map(|_| rng.u32(..)).collect()
}

pub fn folds(queue: &Queue) -> Result<()> {
    let numbers = numbers();
    let (x, mut y) = (Buffer::from_slice(queue, &numbers)?, Buffer::zeroed(queue, LEN)?);
    let mut sum = 0u32;
    let mut sums = Vec::from_iter(numbers.iter().map(|&number| {
        sum = sum.wrapping_add(number);
        sum
    }));
    assert_eq!([algo::sum(queue, &x)?, algo::sum(queue, &x.slice(..0))?], [sum, 0]);
    algo::inclusive_scan(queue, &x, &mut y)?;
    assert!(y.to_vec(queue)? == sums);
    algo::inclusive_scan_in_place(queue, &mut y.slice_mut(..2))?;
    sums[1] = sums[0].wrapping_add(sums[1]);
    assert!(y.to_vec(queue)? == sums);
    Ok(())
}

/// Its identity is in a buffer, and the order of its operands matters.
fn own_operator(queue: &Queue) -> Result<()> {
    let numbers = numbers();
    // SAFETY: it only picks one of the two.
    let last_even = unsafe { Operator::new(1u32, "b % 2 ? a : b") };
    let expected = numbers.iter().rfind(|&number| number % 2 == 0);
    assert_eq!(Some(&last_even.reduce(queue, &Buffer::from_slice(queue, &numbers)?)?), expected);
    Ok(())
}

/// The operator writes to a struct and then copies it.
fn struct_operator(queue: &Queue) -> Result<()> {
    // SAFETY: it only computes with `a` and `b`.
    let add =
        unsafe { Operator::from_statements([0u32; 2], "a.value[1] += b.value[1]; return a;") };
    let pairs = Buffer::from_slice(queue, &Vec::from_iter((1..=100).map(|n| [0, n])))?;
    assert_eq!(add.reduce(queue, &pairs)?, [0, 5050]);
    Ok(())
}

pub fn sort(queue: &Queue) -> Result<()> {
    let mut numbers = numbers();
    let mut keys = Buffer::from_slice(queue, &numbers)?;
    algo::sort(queue, &mut keys)?;
    numbers.sort_unstable();
    assert!(keys.to_vec(queue)? == numbers);
    Ok(())
}

fn moves_by_index(queue: &Queue) -> Result<()> {
    let numbers = numbers();
    let mut order = Vec::from_iter(0..LEN as u32);
    order.sort_by_key(|&index| numbers[index as usize]);
    let sorted = Vec::from_iter(order.iter().map(|&index| numbers[index as usize]));

    let (keys, mut indices) =
        (Buffer::from_slice(queue, &numbers)?, Buffer::<u32>::zeroed(queue, LEN)?);
    algo::argsort(queue, &keys, &mut indices)?;
    assert!(indices.to_vec(queue)? == order);
    let (mut there, mut back) = (Buffer::zeroed(queue, LEN)?, Buffer::zeroed(queue, LEN)?);
    algo::gather(queue, &keys, &indices, &mut there)?;
    algo::scatter(queue, &there, &indices, &mut back)?;
    assert!(there.to_vec(queue)? == sorted && back.to_vec(queue)? == numbers);

    // Values of another size than a word take two other kernels.
    let mut bytes = Buffer::zeroed(queue, 3)?;
    let places = Buffer::from_slice(queue, &[2u32, 0, 1])?;
    algo::scatter(queue, &Buffer::from_slice(queue, b"tca")?, &places, &mut bytes)?;
    assert_eq!(bytes.to_vec(queue)?, b"cat");

    let mut starts = Buffer::<u32>::zeroed(queue, 4)?;
    algo::key_offsets(queue, &Buffer::from_slice(queue, &[0u32, 0, 2])?, &mut starts)?;
    assert_eq!(starts.to_vec(queue)?, [0, 2, 2, 3]);
    Ok(())
}

fn compact(queue: &Queue) -> Result<()> {
    let numbers = Vec::from_iter(numbers().iter().map(|number| number % 3));
    let (values, mut kept) = (Buffer::from_slice(queue, &numbers)?, Buffer::zeroed(queue, LEN)?);
    let count = algo::compact(queue, &values, &values, &mut kept)?;
    assert!(kept.slice(..count).to_vec(queue)?.iter().eq(numbers.iter().filter(|&&x| x != 0)));
    Ok(())
}

/// The three casts go by packets, by squares and by rows.
fn arrays(queue: &Queue) -> Result<()> {
    let host = Array2::from_shape_fn((70, 67), |(row, column)| (100 * row + column) as i16);
    let (table, expected) = (Array::from_ndarray(queue, &host)?, host.mapv(f32::from));
    assert_eq!(table.cast::<f32>()?.to_ndarray()?, expected);
    let mut transposed = Array::<f32, _>::zeros(queue, (67, 70))?;
    transposed.assign_cast(&table.t())?;
    assert_eq!(transposed.to_ndarray()?, expected.t());
    let sparse = s![..;2, ..;3];
    assert_eq!(table.slice(sparse).cast::<f32>()?.to_ndarray()?, expected.slice(sparse));
    Ok(())
}

/// An assignment, a transposed one, sums in both directions and in two passes, random words, bins and runs.
fn arithmetic(queue: &Queue) -> Result<()> {
    let host = Array2::from_shape_fn((130, 132), |(row, column)| (row * row + column) as u32 % 50);
    let table = Array::from_ndarray(queue, &host)?;
    let (square, expected) = (table.slice(s![.., 2..]), host.slice(s![.., 2..]));
    assert_eq!((&square * 2 + square.t()).eval()?.to_ndarray()?, &expected * 2 + expected.t());
    assert_eq!(table.sum_axis(Axis(0))?.to_ndarray()?, host.sum_axis(Axis(0)));
    assert_eq!((table.sum()?, square.sum()?), (host.sum(), expected.sum()));

    let mut words = Array::zeros(queue, 5)?;
    Random::new(0).bits(&mut words)?;
    assert_eq!(words.get(3)?, 0x9b00_dbd8);
    let mut counts = Buffer::zeroed(queue, 2)?;
    algo::histogram(queue, &table, 0..50, &mut counts)?;
    assert_eq!(counts.get(queue, 1)? as usize, host.iter().filter(|&&x| x >= 25).count());
    let runs = host.as_slice().unwrap().chunk_by(|a, b| a == b).map(|run| run[0]);
    let mut firsts = Buffer::zeroed(queue, host.len())?;
    let count = algo::unique(queue, &table, &mut firsts)?;
    assert!(firsts.slice(..count).to_vec(queue)?.into_iter().eq(runs));
    Ok(())
}

fn run(disguise: Disguise, parts: &[fn(&Queue) -> Result<()>]) {
    in_front(Disguise { rejects_null_buffers: true, ..disguise }, || {
        let queue = Queue::best()?;
        // The tuned kernels are for a driver that takes null buffers.
        algo::force_portable(&queue, true);
        parts.iter().try_for_each(|part| part(&queue))
    });
}

#[test]
fn kernels_can_be_limited_to_one_work_item_on_the_real_kind_of_device() {
    let disguise = Disguise { group_limit: 128, kernel_group_limit: |_| 1, ..Disguise::NONE };
    run(disguise, &[folds, own_operator, sort, moves_by_index, compact, arrays]);
}

/// PoCL is slow to compile barriers, so this leaves out what only repeats a kernel with other types.
#[test]
fn kernels_can_be_limited_to_64_work_items_on_a_gpu() {
    run(
        Disguise { kernel_group_limit: |_| 64, ..crate::GPU },
        &[folds, sort, compact, arrays, arithmetic],
    );
}

#[test]
fn kernels_that_work_together_can_have_different_limits() {
    let kernel_group_limit = |kernel: &str| match kernel {
        "reduce" | "distribute" | "copy_squares" => 1,
        "copy_rows" | "copy_packets" => 128,
        _ => 100,
    };
    run(Disguise { kernel_group_limit, ..crate::GPU }, &[own_operator, sort, compact, arrays]);
}

#[test]
fn a_gpu_can_be_limited_to_one_work_item() {
    run(Disguise { group_limit: 1, ..crate::GPU }, &[folds, sort, compact, arrays]);
}

#[test]
fn structs_are_folded_by_checked_kernels_where_the_compiler_drops_writes() {
    run(Disguise { is_rusticl: true, ..Disguise::NONE }, &[struct_operator]);
}
