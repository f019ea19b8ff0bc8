//! The sorts, beside the standard library's stable sort.

use std::cmp::Ordering;
use std::fmt::Debug;

use cl_runtime::algo::{self, SortKey};
use cl_runtime::bytemuck::{bytes_of, cast_slice};
use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;
use support::primitives::{assert_same, lengths, long, on_each_path};

fn check_sort<K: SortKey>(
    queue: &Queue,
    mut keys: Vec<K>,
    order: fn(&K, &K) -> Ordering,
) -> Result<()> {
    let mut buffer = Buffer::from_slice(queue, &keys)?;
    algo::sort(queue, &mut buffer)?;
    keys.sort_by(order);
    // A NaN is equal only by its bits.
    let words = |keys: &[K]| {
        Vec::from_iter(keys.iter().flat_map(|key| cast_slice::<_, u32>(bytes_of(key)).to_vec()))
    };
    assert_same(&words(&buffer.to_vec(queue)?), &words(&keys));
    Ok(())
}

#[test]
fn keys_of_any_number_are_sorted() -> Result<()> {
    on_each_path(|queue, rng| {
        lengths(queue)
            .into_iter()
            .try_for_each(|n| check_sort(queue, (0..n).map(|_| rng.u32(..)).collect(), u32::cmp))
    })
}

#[test]
fn keys_that_are_sorted_reversed_equal_or_few_are_sorted() -> Result<()> {
    on_each_path(|queue, rng| {
        let n = long(queue) as u32;
        check_sort(queue, (0..n).collect(), u32::cmp)?;
        check_sort(queue, (0..n).rev().collect(), u32::cmp)?;
        check_sort(queue, vec![u32::MAX; n as usize], u32::cmp)?;
        check_sort(queue, (0..n).map(|_| rng.u32(..4) * 0x5555_5555).collect(), u32::cmp)
    })
}

#[test]
fn signed_keys_and_floats_come_in_their_total_order() -> Result<()> {
    let special =
        [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN, f32::MIN_POSITIVE / 2.0];
    on_each_path(|queue, rng| {
        let mut bits = || Vec::from_iter((0..long(queue) / 4).map(|_| rng.u64(..))).into_iter();
        check_sort(
            queue,
            bits().map(|bits| bits as i32).chain([i32::MAX, i32::MIN]).collect(),
            i32::cmp,
        )?;
        check_sort(
            queue,
            bits().map(|bits| f32::from_bits(bits as u32)).chain(special).collect(),
            f32::total_cmp,
        )?;
        check_sort(queue, bits().chain([u64::MAX, 0]).collect(), u64::cmp)?;
        check_sort(queue, bits().map(|bits| bits as i64).collect(), i64::cmp)?;
        check_sort(
            queue,
            bits().map(f64::from_bits).chain(special.map(f64::from)).collect(),
            f64::total_cmp,
        )
    })
}

fn check_pairs<K, V>(queue: &Queue, keys: &[K], value: impl Fn(usize) -> V) -> Result<()>
where
    K: SortKey + Ord + Debug,
    V: ClType + PartialEq + Debug,
{
    let mut order = Vec::from_iter(0..keys.len());
    let mut on_device = Buffer::from_slice(queue, keys)?;
    let mut values = Buffer::from_slice(queue, &Vec::from_iter((0..keys.len()).map(&value)))?;
    algo::sort_by_key(queue, &mut on_device, &mut values)?;
    order.sort_by_key(|&i| keys[i]);
    assert_same(&on_device.to_vec(queue)?, &Vec::from_iter(order.iter().map(|&i| keys[i])));
    assert_same(&values.to_vec(queue)?, &Vec::from_iter(order.into_iter().map(value)));
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C)]
struct Body {
    alive: u8,
    position: Float3,
}

#[test]
fn values_of_any_type_follow_their_keys_and_keep_their_order() -> Result<()> {
    on_each_path(|queue, rng| {
        // Many are equal, and each byte takes part.
        let keys = Vec::from_iter((0..long(queue)).map(|_| rng.u32(..) | 0x7EF3_E7F8));
        check_pairs(queue, &keys, |i| i as u32)?;
        let keys = &keys[..keys.len() / 4];
        check_pairs(queue, keys, |i| i as u8)?;
        check_pairs(queue, keys, |i| [i as u32, 1, !i as u32])?;
        check_pairs(queue, keys, |i| Body { alive: i as u8, position: Float3::splat(i as f32) })?;
        check_pairs(queue, &Vec::from_iter(keys.iter().map(|&key| i64::from(key) << 32)), |i| {
            i as f64
        })
    })
}

#[test]
fn argsort_gives_the_stable_order_and_leaves_the_keys() -> Result<()> {
    on_each_path(|queue, rng| {
        let host = Vec::from_iter((0..long(queue)).map(|_| rng.u32(..500)));
        let (keys, mut indices) =
            (Buffer::from_slice(queue, &host)?, Buffer::<u32>::zeroed(queue, host.len())?);
        algo::argsort(queue, &keys.slice(1..), &mut indices.slice_mut(1..))?;
        let mut expected = Vec::from_iter(0..host.len() as u32 - 1);
        expected.sort_by_key(|&i| host[1 + i as usize]);
        assert_same(&indices.slice(1..).to_vec(queue)?, &expected);
        assert_same(&keys.to_vec(queue)?, &host);
        algo::argsort(queue, &keys.slice(..0), &mut indices.slice_mut(..0))
    })
}

#[test]
fn slices_are_sorted_at_any_offset_and_their_neighbours_left_alone() -> Result<()> {
    on_each_path(|queue, rng| {
        let mut host = Vec::from_iter((0..long(queue)).map(|_| rng.u32(..)));
        let (mut both, n) = (Buffer::from_slice(queue, &host)?, host.len() / 2 - 2);
        let (mut keys, mut values) = both.split_at_mut(n + 1);
        let uneven = algo::sort_by_key(queue, &mut keys, &mut values);
        assert_refused(
            uneven,
            ErrorKind::InvalidInput,
            &["`algo::sort_by_key`", "but `values` of"],
        );
        algo::sort_by_key(queue, &mut keys.slice_mut(1..), &mut values.slice_mut(2..n + 2))?;

        let mut pairs = Vec::from_iter((0..n).map(|i| (host[1 + i], host[n + 3 + i])));
        pairs.sort_by_key(|pair| pair.0);
        (0..n).for_each(|i| (host[1 + i], host[n + 3 + i]) = pairs[i]);
        assert_same(&both.to_vec(queue)?, &host);
        Ok(())
    })
}

#[test]
fn scratch_is_one_copy_and_a_little_and_is_reused_and_released() -> Result<()> {
    on_each_path(|queue, _| {
        let n = long(queue);
        let (mut keys, mut values) =
            (Buffer::<u32>::zeroed(queue, n)?, Buffer::<u32>::zeroed(queue, n)?);
        algo::sort(queue, &mut keys)?;
        let kept = algo::scratch_bytes(queue);
        let allowed = |copy: usize| copy..=copy + (copy * 15 / 100).max(20 << 10);
        assert!(allowed(4 * n).contains(&kept), "{kept} bytes for {n} keys");
        algo::sort(queue, &mut keys.slice_mut(1..))?;
        assert_eq!(algo::scratch_bytes(queue), kept);
        algo::sort_by_key(queue, &mut keys, &mut values)?;
        assert!(allowed(8 * n).contains(&algo::scratch_bytes(queue)));
        algo::release_scratch(queue);
        assert_eq!(algo::scratch_bytes(queue), 0);
        Ok(())
    })
}

#[test]
fn threads_sort_and_sum_on_one_queue_and_on_their_own() -> Result<()> {
    let shared = Queue::best()?;
    let queues = [shared.clone(), Queue::builder(shared.context()).out_of_order().build()?, shared];
    std::thread::scope(|scope| {
        let threads = queues.each_ref().map(|queue| {
            scope.spawn(move || {
                (1..=20).try_for_each(|round| {
                    let n = 5000 * round;
                    let mut keys = Buffer::from_slice(queue, &Vec::from_iter((0..n).rev()))?;
                    algo::sort(queue, &mut keys)?;
                    assert_eq!(algo::sum(queue, &keys.slice(..100))?, 4950);
                    assert_same(&keys.to_vec(queue)?, &Vec::from_iter(0..n));
                    Ok(())
                })
            })
        });
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn a_profile_shows_the_line_that_called_a_primitive() -> Result<()> {
    let queue = &Queue::builder(Queue::best()?.context()).profiling().build()?;
    let mut keys = Buffer::from_slice(queue, &vec![1u32; long(queue)])?;
    algo::sort(queue, &mut keys)?;
    algo::max(queue, &keys)?;
    let profile = queue.take_profile()?;
    let files = Vec::from_iter(profile.commands().iter().map(|command| command.call_site.file()));
    assert_eq!(files, vec![file!(); files.len().max(4)]);
    Ok(())
}
