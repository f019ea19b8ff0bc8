//! Reductions and scans, beside loops on the host.

use std::fmt::Debug;

use cl_runtime::algo::{self, Number, Operator};
use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;
use support::doubles::needs_doubles;
use support::primitives::{assert_same, lengths, long, on_each_path};

/// The exclusive scan, and then the total.
fn prefixes<T: Copy>(x: &[T], identity: T, combine: impl Fn(T, T) -> T) -> Vec<T> {
    let mut prefixes = vec![identity];
    x.iter().for_each(|&x| prefixes.push(combine(prefixes[prefixes.len() - 1], x)));
    prefixes
}

#[test]
fn the_published_scan() -> Result<()> {
    on_each_path(|queue, _| {
        let x = Buffer::from_slice(
            queue,
            &[17u32, 6, 24, 28, 18, 22, 2, 1, 25, 17, 7, 17, 3, 19, 8, 23],
        )?;
        let mut y = Buffer::zeroed(queue, 16)?;
        algo::exclusive_scan(queue, &x, &mut y)?;
        assert_eq!(
            y.to_vec(queue)?,
            [0, 17, 23, 47, 75, 93, 115, 117, 118, 143, 160, 167, 184, 187, 206, 214]
        );
        Ok(())
    })
}

fn check_sums<T: Number + Default + PartialEq + Debug>(
    queue: &Queue,
    host: &[T],
    add: impl Fn(T, T) -> T,
) -> Result<()> {
    let (n, expected) = (host.len(), prefixes(host, T::default(), add));
    let (mut x, mut y) = (Buffer::from_slice(queue, host)?, Buffer::zeroed(queue, n)?);
    assert_eq!(algo::sum(queue, &x)?, expected[n], "of {n}");
    algo::exclusive_scan(queue, &x, &mut y)?;
    assert_same(&y.to_vec(queue)?, &expected[..n]);
    algo::inclusive_scan_in_place(queue, &mut x)?;
    assert_same(&x.to_vec(queue)?, &expected[1..]);
    Ok(())
}

#[test]
fn sums_of_any_length_wrap() -> Result<()> {
    on_each_path(|queue, rng| {
        lengths(queue).into_iter().try_for_each(|n| {
            check_sums(queue, &Vec::from_iter((0..n).map(|_| rng.i32(..))), i32::wrapping_add)
        })
    })
}

#[test]
fn a_work_group_carries_its_sum_from_tile_to_tile() -> Result<()> {
    on_each_path(|queue, rng| {
        // This is more than one tile for each span, on any device.
        let n = 25_000 * queue.device().limits().compute_units;
        check_sums(queue, &Vec::from_iter((0..n).map(|_| rng.u32(..))), u32::wrapping_add)
    })
}

#[test]
fn numbers_of_each_size_and_vectors_are_summed() -> Result<()> {
    on_each_path(|queue, rng| {
        let n = 0..long(queue);
        check_sums(queue, &Vec::from_iter(n.clone().map(|_| rng.i8(..))), i8::wrapping_add)?;
        check_sums(queue, &Vec::from_iter(n.clone().map(|_| rng.u64(..))), u64::wrapping_add)?;
        // Sums of small whole numbers are exact in any order.
        let mut small = || f32::from(rng.i8(-9..10));
        let points = Vec::from_iter(n.map(|_| Float3::new(small(), small(), small())));
        check_sums(queue, &points, |a, b| a + b)?;
        let wide = Vec::from_iter(points.iter().map(|point| point.map(|lane| lane as i64)));
        check_sums(queue, &wide, |a, b| a + b)
    })
}

#[test]
fn a_long_scan_of_floats_stays_close_to_the_exact_sums() -> Result<()> {
    on_each_path(|queue, _| {
        let n = 10 * long(queue);
        let mut x = Buffer::from_slice(queue, &vec![0.1f32; n])?;
        algo::inclusive_scan_in_place(queue, &mut x)?;
        for (count, &sum) in (1..).zip(x.map(queue)?.iter()) {
            let exact = f64::from(count) * f64::from(0.1f32);
            assert!((f64::from(sum) / exact - 1.0).abs() < 1e-4, "{sum} for {exact}");
        }
        Ok(())
    })
}

#[test]
fn slices_are_folded_at_any_offset_and_their_neighbours_left_alone() -> Result<()> {
    on_each_path(|queue, rng| {
        let host = Vec::from_iter((0..long(queue)).map(|_| rng.u32(..)));
        let x = Buffer::from_slice(queue, &host)?;
        for (from, to, n) in [(1, 0, 2), (3, 2, host.len() - 5), (4, 1, host.len() - 4)] {
            let (mut y, mut expected) = (x.try_clone(queue)?, host.clone());
            let sums = prefixes(&host[from..][..n], 0, u32::wrapping_add);
            assert_eq!(algo::sum(queue, &x.slice(from..from + n))?, sums[n]);
            algo::inclusive_scan(queue, &x.slice(from..from + n), &mut y.slice_mut(to..to + n))?;
            expected[to..][..n].copy_from_slice(&sums[1..]);
            assert_same(&y.to_vec(queue)?, &expected);
        }

        let mut halves = Buffer::from_slice(queue, &[1u32, 2, 3, 0, 0, 0])?;
        let (first, mut second) = halves.split_at_mut(3);
        algo::exclusive_scan(queue, &first, &mut second)?;
        algo::exclusive_scan_in_place(queue, &mut second)?;
        assert_eq!(halves.to_vec(queue)?, [1, 2, 3, 0, 0, 1]);
        let uneven = algo::exclusive_scan(queue, &x, &mut halves);
        assert_refused(uneven, ErrorKind::InvalidInput, &["`algo::exclusive_scan`", "`y` of 6"]);
        Ok(())
    })
}

#[test]
fn extremes_are_found_lane_by_lane_and_ignore_nan() -> Result<()> {
    on_each_path(|queue, rng| {
        let shorts = Vec::from_iter((0..long(queue)).map(|_| rng.i16(-30_000..-5)));
        let x = Buffer::from_slice(queue, &shorts)?;
        assert_eq!(algo::min(queue, &x.slice(1..))?, shorts[1..].iter().copied().min());
        assert_eq!(algo::max(queue, &x)?, shorts.iter().copied().max());
        assert_eq!(
            (algo::min(queue, &x.slice(..0))?, algo::bounds(queue, &x.slice(..0))?),
            (None, None)
        );
        assert_eq!(algo::bounds(queue, &x.slice(1..2))?, Some((shorts[1], shorts[1])));

        let mut points = Vec::from_iter(
            shorts.iter().map(|_| Float3::new(rng.f32(), 2.0 + rng.f32(), -rng.f32())),
        );
        (points[0].x, points[7].y, points[900].z) = (f32::NAN, f32::INFINITY, f32::NAN);
        let corner = |pick: fn(f32, f32) -> f32| {
            Float3::from(
                [0, 1, 2].map(|lane| points.iter().map(|point| point[lane]).fold(f32::NAN, pick)),
            )
        };
        let found = algo::bounds(queue, &Buffer::from_slice(queue, &points)?)?;
        assert_eq!(found, Some((corner(f32::min), corner(f32::max))));
        let of_nan = algo::max(queue, &Buffer::from_slice(queue, &[f64::NAN])?);
        if let Some(max) = needs_doubles(queue, of_nan)? {
            assert!(max.is_some_and(f64::is_nan));
        }
        Ok(())
    })
}

fn check_operator<T: ClType + PartialEq + Debug>(
    queue: &Queue,
    host: &[T],
    operator: &Operator<T>,
    expected: &[T],
) -> Result<()> {
    let n = host.len();
    let (mut x, mut y) = (Buffer::from_slice(queue, host)?, Buffer::zeroed(queue, n)?);
    assert_eq!(operator.reduce(queue, &x)?, expected[n]);
    assert_eq!(operator.reduce(queue, &x.slice(..0))?, expected[0]);
    operator.inclusive_scan(queue, &x, &mut y)?;
    assert_same(&y.to_vec(queue)?, &expected[1..]);
    operator.exclusive_scan_in_place(queue, &mut x)?;
    assert_same(&x.to_vec(queue)?, &expected[..n]);
    Ok(())
}

/// The function `scale * x + shift`, with padding.
#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C)]
struct Line {
    scale: u8,
    shift: u32,
}

#[test]
fn an_operator_that_does_not_commute_sees_its_structs_in_order() -> Result<()> {
    let identity = Line { scale: 1, shift: 0 };
    let then = |a: Line, b: Line| Line {
        scale: a.scale.wrapping_mul(b.scale),
        shift: (a.shift * u32::from(b.scale) + b.shift) % 256,
    };
    // SAFETY: it computes with unsigned integers and small ones.
    let operator = unsafe {
        Operator::new(
            identity,
            "(T){ a.scale * b.scale, (a.shift * b.scale + b.shift) % 256 } // a, then b",
        )
    };
    on_each_path(|queue, rng| {
        let lines = (0..long(queue)).map(|_| Line { scale: rng.u8(..) | 1, shift: rng.u32(..256) });
        let lines = Vec::from_iter(lines);
        check_operator(queue, &lines, &operator, &prefixes(&lines, identity, then))
    })
}

/// Some of its bytes are data in one member and padding in the other.
#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
union Overlay {
    line: Line,
    #[cl(name = "T")]
    bytes: [u8; 8],
}

#[test]
fn an_operator_keeps_each_byte_of_a_union() -> Result<()> {
    // SAFETY: it only picks one of the two.
    let last = unsafe { Operator::new(Overlay { bytes: [0; 8] }, "b.T[0] ? b : a") };
    on_each_path(|queue, _| {
        let host = [[1, 2, 3, 4, 5, 6, 7, 8], [0; 8]].map(|bytes| Overlay { bytes });
        let mut x = Buffer::from_slice(queue, &host)?;
        let total = last.reduce(queue, &x)?;
        let (keys, mut by_key) = (Buffer::<u8>::zeroed(queue, 2)?, Buffer::zeroed(queue, 2)?);
        last.inclusive_scan_by_key(queue, &keys, &x, &mut by_key)?;
        last.inclusive_scan_in_place(queue, &mut x)?;
        for found in [total, x.get(queue, 1)?, by_key.get(queue, 1)?] {
            // SAFETY: a device has written all the bytes.
            assert_eq!(unsafe { found.bytes }, [1, 2, 3, 4, 5, 6, 7, 8]);
        }
        Ok(())
    })
}

#[test]
fn an_operator_of_statements_takes_large_arrays() -> Result<()> {
    const N: usize = 300;
    let text = "for (uint i = 0; i < sizeof(T) / 4; i++) {
        // The later one, unless it is 0.
        if (b.value[i]) a.value[i] = b.value[i];
    }
    return a;";
    // SAFETY: it stays within the arrays.
    let operator = unsafe { Operator::from_statements([0u32; N], text) };
    let later =
        |a: [u32; N], b: [u32; N]| std::array::from_fn(|i| if b[i] == 0 { a[i] } else { b[i] });
    on_each_path(|queue, rng| {
        let rows = Vec::from_iter((0..9).map(|_| [(); N].map(|()| rng.u32(..3))));
        check_operator(queue, &rows, &operator, &prefixes(&rows, [0; N], later))
    })
}

#[test]
fn an_operator_that_does_not_build_shows_its_text() -> Result<()> {
    on_each_path(|queue, _| {
        let x = Buffer::from_slice(queue, &[1u32, 2])?;
        // SAFETY: neither text is ever run.
        let [unknown, open] = ["a + c", "a /* b"].map(|text| unsafe { Operator::new(0, text) });
        assert_refused(
            unknown.reduce(queue, &x),
            ErrorKind::Build,
            &["identifier 'c'", "`algo::Operator::reduce`", "(a + c"],
        );
        assert_refused(open.reduce(queue, &x), ErrorKind::InvalidInput, &["comment open"]);
        // SAFETY: as above.
        let partial = unsafe { Operator::from_statements(0, "if (a < b) return b;") };
        assert_refused(partial.reduce(queue, &x), ErrorKind::Build, &["non-void function"]);
        Ok(())
    })
}
