//! Gathering, scattering, compacting and finding keys, beside loops on the host.

use cl_runtime::prelude::*;
use cl_runtime::{Bool, ErrorKind, Result, algo};
use support::assert_refused;
use support::primitives::{assert_same, lengths, long, on_each_path};

#[test]
fn scatter_undoes_gather_on_slices() -> Result<()> {
    on_each_path(|queue, rng| {
        for n in lengths(queue) {
            let mut order = Vec::from_iter(0..n as u32);
            rng.shuffle(&mut order);
            let host = Vec::from_iter((0..=n as u32).map(|i| [i, !i, 7]));
            let (values, indices) =
                (Buffer::from_slice(queue, &host)?, Buffer::from_slice(queue, &order)?);
            let (mut out, mut back) =
                (values.try_clone(queue)?, Buffer::from_slice(queue, &vec![host[0]; n + 1])?);
            algo::gather(queue, &values.slice(1..), &indices, &mut out.slice_mut(1..))?;
            let picked = order.iter().map(|&i| host[1 + i as usize]);
            assert_same(&out.to_vec(queue)?, &Vec::from_iter([host[0]].into_iter().chain(picked)));
            algo::scatter(queue, &out.slice(1..), &indices, &mut back.slice_mut(1..))?;
            assert_same(&back.to_vec(queue)?, &host);
        }
        Ok(())
    })
}

#[test]
fn a_repeated_index_gets_one_of_its_values_whole() -> Result<()> {
    on_each_path(|queue, _| {
        let n = long(queue) as u32;
        let indices = Buffer::from_slice(queue, &Vec::from_iter((0..n).map(|i| u64::from(i % 3))))?;
        let (mut words, mut rows) = (Buffer::zeroed(queue, 3)?, Buffer::zeroed(queue, 3)?);
        algo::scatter(
            queue,
            &Buffer::from_slice(queue, &Vec::from_iter(0..n))?,
            &indices,
            &mut words,
        )?;
        let values = Buffer::from_slice(queue, &Vec::from_iter((0..n).map(|i| [i; 9])))?;
        algo::scatter(queue, &values, &indices, &mut rows)?;
        assert_eq!(Vec::from_iter(words.to_vec(queue)?.iter().map(|word| word % 3)), [0, 1, 2]);
        for (index, row) in (0..).zip(rows.to_vec(queue)?) {
            assert_eq!((row[0] % 3, row), (index, [row[0]; 9]));
        }
        Ok(())
    })
}

#[test]
fn an_index_out_of_range_is_an_error_and_nothing_is_written() -> Result<()> {
    on_each_path(|queue, _| {
        let (values, mut out) =
            (Buffer::from_slice(queue, &[1, 2, 3, 4])?, Buffer::zeroed(queue, 4)?);
        let (values, invalid) = (values.slice(..3), ErrorKind::InvalidInput);
        for wrong in [3, 1 << 32, u64::MAX] {
            let (indices, part) =
                (Buffer::from_slice(queue, &[0, wrong, 1])?, format!("index {wrong} "));
            let gathered = algo::gather(queue, &values, &indices, &mut out.slice_mut(..3));
            assert_refused(gathered, invalid, &[&part, "`values` has 3"]);
            let scattered = algo::scatter(queue, &values, &indices, &mut out.slice_mut(..3));
            assert_refused(scattered, invalid, &[&part, "`out` has 3"]);
            assert_refused(
                algo::gather(queue, &values, &indices, &mut out),
                invalid,
                &["`out` of 4"],
            );
        }
        assert_eq!(out.to_vec(queue)?, [0; 4]);
        Ok(())
    })
}

#[test]
fn flagged_values_are_kept_in_their_order() -> Result<()> {
    on_each_path(|queue, rng| {
        let several_tiles = 11_000 * queue.device().limits().compute_units;
        for n in lengths(queue).into_iter().chain([several_tiles]) {
            let flags = Vec::from_iter((0..=n).map(|_| rng.i32(-1..2) << 20));
            let values = Buffer::from_slice(queue, &Vec::from_iter(0..n as u64))?;
            let mut out = Buffer::from_slice(queue, &vec![u64::MAX; n + 1])?;
            let count = algo::compact(
                queue,
                &values,
                &Buffer::from_slice(queue, &flags)?.slice(1..),
                &mut out.slice_mut(1..),
            )?;
            let kept = (0..n as u64).filter(|&i| flags[1 + i as usize] != 0);
            let mut expected = Vec::from_iter([u64::MAX].into_iter().chain(kept));
            assert_eq!(count, expected.len() - 1);
            expected.resize(n + 1, u64::MAX);
            assert_same(&out.to_vec(queue)?, &expected);
        }
        Ok(())
    })
}

#[test]
fn too_little_room_for_the_flagged_is_an_error_with_their_number() -> Result<()> {
    on_each_path(|queue, _| {
        let flags = Buffer::from_slice(queue, &[true, false, true].map(Bool::new))?;
        let (values, mut out) = (Buffer::from_slice(queue, b"abc")?, Buffer::zeroed(queue, 2)?);
        let refused = algo::compact(queue, &values, &flags, &mut out.slice_mut(..1));
        assert_refused(refused, ErrorKind::InvalidInput, &["2 values are flagged", "room for 1"]);
        assert_eq!(out.to_vec(queue)?, [0, 0]);
        assert_eq!(
            (algo::compact(queue, &values, &flags, &mut out)?, out.to_vec(queue)?),
            (2, b"ac".into())
        );
        Ok(())
    })
}

#[test]
fn the_published_offsets_and_those_of_random_keys() -> Result<()> {
    on_each_path(|queue, rng| {
        let keys = Buffer::from_slice(queue, &[[1u32; 7].as_slice(), &[3; 6]].concat())?;
        let mut offsets = Buffer::<u32>::zeroed(queue, 7)?;
        algo::key_offsets(queue, &keys, &mut offsets)?;
        assert_eq!(offsets.to_vec(queue)?, [0, 0, 7, 7, 13, 13, 13]);
        algo::key_offsets(queue, &keys.slice(..0), &mut offsets.slice_mut(3..))?;
        assert_eq!(offsets.to_vec(queue)?, [0, 0, 7, 0, 0, 0, 0]);

        let mut host = Vec::from_iter((0..long(queue)).map(|_| rng.u64(..900)));
        host.sort();
        let mut offsets = Buffer::<u64>::zeroed(queue, 1000)?;
        algo::key_offsets(queue, &Buffer::from_slice(queue, &host)?.slice(1..), &mut offsets)?;
        let expected = (0..1000).map(|key| host[1..].partition_point(|&other| other < key) as u64);
        assert_same(&offsets.to_vec(queue)?, &Vec::from_iter(expected));
        Ok(())
    })
}

#[test]
fn halves_are_moved_by_a_device_that_cannot_compute_with_them() -> Result<()> {
    on_each_path(|queue, _| {
        let [one, two] = [1.0, 2.0].map(cl_runtime::half::f16::from_f32);
        let (mut values, mut out) =
            (Buffer::from_slice(queue, &[one, two])?, Buffer::zeroed(queue, 2)?);
        let mut swap = Buffer::from_slice(queue, &[1u32, 0])?;
        algo::gather(queue, &values, &swap, &mut out)?;
        algo::scatter(queue, &out, &swap, &mut values)?;
        algo::sort_by_key(queue, &mut swap, &mut values)?;
        algo::compact(queue, &values, &swap, &mut out)?;
        assert_eq!([values.to_vec(queue)?, out.to_vec(queue)?], [[two, one], [one, one]]);
        Ok(())
    })
}
