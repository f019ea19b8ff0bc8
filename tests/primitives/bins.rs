//! Histograms, and searching among sorted elements.

use std::ops::Bound::Excluded;

use cl_runtime::algo::{self, Scalar, Side};
use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use fastrand::Rng;
use support::assert_refused;
use support::primitives::{assert_same, lengths, long};

/// Counts the values on both sides of each edge, and some random ones.
fn integers<T: Scalar + Into<i128> + TryFrom<i128>>(
    queue: &Queue,
    first: T,
    last: T,
    bins: usize,
) -> Result<()> {
    let (mut rng, least) = (Rng::with_seed(1), first.into());
    let width = last.into() - least + 1;
    let edges = (0..=bins as i128)
        .step_by(bins / 300 + 1)
        .flat_map(|bin| [-1, 0, 1].map(|by| bin * width / bins as i128 + by));
    let above = edges.chain((0..long(queue) / 10).map(|_| rng.i128(-1..=width)));
    let x = Vec::from_iter(above.filter_map(|above| T::try_from(least + above).ok()));
    let mut expected = vec![0; bins];
    for above in
        x.iter().map(|&value| value.into() - least).filter(|above| (0..width).contains(above))
    {
        expected[(above * bins as i128 / width) as usize] += 1;
    }
    let mut counts = Buffer::from_slice(queue, &vec![9; bins])?;
    algo::histogram(queue, &Buffer::from_slice(queue, &x)?, first..=last, &mut counts)?;
    assert_same(&counts.to_vec(queue)?, &expected);
    Ok(())
}

#[test]
fn integers_fall_into_exactly_their_bins() -> Result<()> {
    let queue = &Queue::best()?;
    integers(queue, 0u8, 255, 256)?;
    integers(queue, 3u8, 9, 20)?;
    integers(queue, i32::MIN, i32::MAX, 1000)?;
    integers(queue, -7, i32::MAX - 3, 777)?;
    integers(queue, -5, 1_000_000, queue.device().limits().local_memory / 4 + 1)?;
    integers(queue, i64::MIN, i64::MAX, 3)?;
    integers(queue, -11, i64::MAX - 5, 1001)
}

#[test]
fn floats_are_counted_within_their_range() -> Result<()> {
    let (queue, mut rng) = (Queue::best()?, Rng::with_seed(2));
    let mut counts = Buffer::zeroed(&queue, 8)?;
    for len in lengths(&queue) {
        let x = Vec::from_iter((0..len).map(|_| rng.i32(-80..80) as f32 / 16.0));
        algo::histogram(&queue, &Buffer::from_slice(&queue, &x)?, -4.0..4.0, &mut counts)?;
        let expected =
            (-4..4).map(|bin| x.iter().filter(|value| value.floor() == bin as f32).count() as u32);
        assert_eq!(counts.to_vec(&queue)?, Vec::from_iter(expected));
    }
    let x = Buffer::from_slice(&queue, &[f32::NAN, f32::INFINITY, 0.7, 0.7f32.next_down(), 0.1])?;
    algo::histogram(&queue, &x, 0.1..=0.7, &mut counts)?;
    assert_eq!(counts.to_vec(&queue)?, [1, 0, 0, 0, 0, 0, 0, 2]);
    algo::histogram(&queue, &x, 0.7..=0.7, &mut counts)?;
    assert_eq!(counts.to_vec(&queue)?, [1, 0, 0, 0, 0, 0, 0, 0]);

    let mut refused = |range, words| {
        assert_refused(
            algo::histogram(&queue, &x, range, &mut counts),
            ErrorKind::InvalidInput,
            &[words],
        )
    };
    refused(1.0..1.0, "from 1 to 1 cannot be divided");
    refused(0.0..f32::INFINITY, "cannot be divided");
    assert_refused(
        algo::histogram(&queue, &x, (Excluded(1.0), Excluded(1f32.next_up())), &mut counts),
        ErrorKind::InvalidInput,
        &["cannot be divided"],
    );
    assert_refused(
        algo::histogram(&queue, &x, 0.0.., &mut counts),
        ErrorKind::InvalidInput,
        &["both its ends"],
    );
    assert_refused(
        algo::histogram(&queue, &x, 0.0..1.0, &mut counts.slice_mut(..0)),
        ErrorKind::InvalidInput,
        &["not 0 bins"],
    );
    Ok(())
}

#[test]
fn a_value_is_placed_on_either_side_of_its_equals() -> Result<()> {
    let (queue, mut rng) = (Queue::best()?, Rng::with_seed(3));
    let values = Vec::from_iter(-60..60i16);
    let (on_device, mut places) =
        (Buffer::from_slice(&queue, &values)?, Buffer::<u32>::zeroed(&queue, 120)?);
    for len in [0, 1, 1000] {
        let mut sorted = Vec::from_iter((0..len).map(|_| rng.i16(-50..50)));
        sorted.sort_unstable();
        for (side, equals) in [(Side::Left, 0), (Side::Right, 1)] {
            algo::searchsorted(
                &queue,
                &Buffer::from_slice(&queue, &sorted)?,
                &on_device,
                side,
                &mut places,
            )?;
            let expected = values
                .iter()
                .map(|value| sorted.partition_point(|&own| own < value + equals) as u32);
            assert_same(&places.to_vec(&queue)?, &Vec::from_iter(expected));
        }
    }

    let sorted =
        Buffer::from_slice(&queue, &[-f32::NAN, -1.0, -0.0, 0.0, f32::INFINITY, f32::NAN])?;
    let mut places = Buffer::<u64>::zeroed(&queue, 6)?;
    algo::searchsorted(&queue, &sorted, &sorted, Side::Left, &mut places)?;
    assert_eq!(places.to_vec(&queue)?, [0, 1, 2, 2, 4, 5]);
    let refused = algo::searchsorted(&queue, &sorted, &sorted.slice(1..), Side::Left, &mut places);
    assert_refused(refused, ErrorKind::InvalidInput, &["length of 5"]);
    Ok(())
}
