//! Removes each barrier of the examples and of the portable primitives in turn.
//!
//! The grid's offset says which barrier to pass over, so that one build serves for all of a kernel's.

use cl_runtime::prelude::*;
use cl_runtime::{FaultKind, KernelSignature, Program, RaceCause, Result, TypedKernel};

use super::{queue, verdict};

const GROUP: usize = 4;
/// One group takes all these elements, in several tiles.
const LEN: u64 = 29;
/// The last barrier of `group_scan` keeps its next call from overwriting what this one still reads. It is
/// needless in a kernel that has another barrier between any two calls.
const AFTER_GROUP_SCAN: usize = 3;

macro_rules! of_algo {
    ($path:literal) => {
        include_str!(concat!("../../../cl-runtime/src/algo/", $path))
    };
}

/// A source with its headers inlined, in which barrier number `k` is passed over if the grid's offset is `k`.
fn switchable<'a>(source: &'a str) -> String {
    let headers = [
        ("group.h\"", of_algo!("include/group.h")),
        ("earlier.h\"", of_algo!("include/earlier.h")),
        ("operator.h\"", of_algo!("include/operator.h")),
        ("key.h\"", of_algo!("sort/key.h")),
    ];
    let inline = |line: &'a str| {
        headers
            .iter()
            .find(|(end, _)| line.ends_with(end))
            .map_or(line, |(_, text)| text)
            .split('\n')
    };
    let inlined = source.lines().flat_map(inline).flat_map(inline);
    let mut number = 0;
    String::from_iter(inlined.filter(|&line| line != "#pragma once").map(|line| {
        if !line.trim_start().starts_with("barrier(") {
            return format!("{line}\n");
        }
        number += 1;
        format!("if (get_global_offset(0) != {number}) {line}\n")
    }))
}

/// The numbers of the barriers without which `launch` has no race. It is given the kernel `name` and an offset.
fn not_missed<S: KernelSignature>(
    source: &str,
    name: &str,
    mut launch: impl FnMut(&Queue, &TypedKernel<S>, usize) -> Result<()>,
) -> Result<Vec<usize>> {
    let (queue, text) = (queue(), switchable(source));
    let defines = [
        "T=uint",
        "F=uint",
        "K=uint",
        "V=uint",
        "Element=uint",
        "Total=uint",
        "COMBINE=return a + b;",
        "IDENTITY=0",
        "LIFT=x",
        "COMMUTES=0",
        "IS_INCLUSIVE=1",
        "ORDER=0",
        "VALUE_BYTES=4",
        "SLOT=4",
        "GROUP=4",
        "RUN=3",
    ];
    let mut builder = Program::builder(queue.context());
    for (name, value) in defines.iter().filter_map(|define| define.split_once('=')) {
        // Some sources define these two themselves.
        let is_own = matches!(name, "T" | "Total")
            && text.contains(if name == "T" { " T;" } else { "#define Total" });
        if !is_own {
            builder = builder.define(name, value);
        }
    }
    let kernel = builder.source("switchable.cl", &text).build()?.kernel(name)?;
    let mut not_missed = Vec::new();
    for number in 0..=text.matches("get_global_offset").count() {
        launch(&queue, &kernel, number)?;
        match verdict(&queue) {
            Some(fault) => {
                let cause = fault.rival().map(|rival| rival.cause());
                assert!(number > 0, "{fault}");
                assert_eq!(
                    (fault.kind(), cause),
                    (FaultKind::Race, Some(RaceCause::MissingBarrier)),
                    "{number}: {fault}"
                );
            }
            None => not_missed.extend((number > 0).then_some(number)),
        }
    }
    Ok(not_missed)
}

fn one_group(offset: usize) -> Grid {
    Grid::from((GROUP, GROUP)).with_offset(offset)
}

/// Numbers below 4 with no pattern, and room for as many.
fn buffers(queue: &Queue) -> Result<[Buffer<u32>; 2]> {
    let mut rng = fastrand::Rng::with_seed(1);
    let numbers = Vec::from_iter((0..LEN).map(|_| rng.u32(..4)));
    Ok([Buffer::from_slice(queue, &numbers)?, Buffer::zeroed(queue, numbers.len())?])
}

type Words = &'static [u32];
type Room = &'static mut [u32];

#[test]
fn the_matrix_product_needs_both_barriers() -> Result<()> {
    let source =
        format!("#define TILE 2\n{}", include_str!("../../../examples/matrix_product/product.cl"));
    let not_missed = not_missed::<(&[f32], &[f32], &mut [f32], u32, u32, u32)>(
        &source,
        "product",
        |queue, kernel, offset| {
            let (a, mut c) = (Buffer::zeroed(queue, 16)?, Buffer::zeroed(queue, 16)?);
            // SAFETY: the kernel is sanitized, so it stays in its memory.
            unsafe {
                kernel.launch(
                    queue,
                    Grid::from([4, 4]).with_offset([offset, 0]),
                    (&a, &a, &mut c, 4, 4, 4),
                )
            }
        },
    )?;
    assert_eq!(not_missed, []);
    Ok(())
}

#[test]
fn a_reduction_needs_each_barrier() -> Result<()> {
    let not_missed = not_missed::<(Words, u64, u64, u64, Words, Room)>(
        of_algo!("reduce/portable.cl"),
        "reduce",
        |queue, kernel, offset| {
            let [x, mut totals] = buffers(queue)?;
            // SAFETY: the kernel is sanitized, so it stays in its memory.
            unsafe { kernel.launch(queue, one_group(offset), (&x, 0, LEN, LEN, &x, &mut totals)) }
        },
    )?;
    assert_eq!(not_missed, []);
    Ok(())
}

#[test]
fn a_scan_needs_all_barriers_but_one() -> Result<()> {
    let not_missed = not_missed::<(Words, u64, Room, u64, u32, u64, u64, Words, Words)>(
        of_algo!("scan/portable.cl"),
        "scan",
        |queue, kernel, offset| {
            let [x, mut y] = buffers(queue)?;
            // SAFETY: the kernel is sanitized, so it stays in its memory.
            unsafe {
                kernel.launch(queue, one_group(offset), (&x, 0, &mut y, 0, 0, LEN, LEN, &x, &x))
            }
        },
    )?;
    assert_eq!(not_missed, [AFTER_GROUP_SCAN]);
    Ok(())
}

#[test]
fn a_compaction_needs_all_barriers_but_one() -> Result<()> {
    let not_missed = not_missed::<(Words, u64, Words, u64, Room, u64, u64, u64, &[u64])>(
        of_algo!("compact.cl"),
        "keep_flagged",
        |queue, kernel, offset| {
            let ([x, mut out], totals) = (buffers(queue)?, Buffer::zeroed(queue, 1)?);
            // SAFETY: the kernel is sanitized, so it stays in its memory.
            unsafe {
                kernel.launch(
                    queue,
                    one_group(offset),
                    (&x, 0, &x, 0, &mut out, 0, LEN, LEN, &totals),
                )
            }
        },
    )?;
    assert_eq!(not_missed, [AFTER_GROUP_SCAN]);
    Ok(())
}

#[test]
fn a_sort_needs_all_barriers_but_one() -> Result<()> {
    let source = of_algo!("sort/portable.cl");
    let of_counting = not_missed::<(Words, u64, u64, u32, &mut [u64])>(
        source,
        "count_digits",
        |queue, kernel, offset| {
            let ([keys, _], mut counts) = (buffers(queue)?, Buffer::zeroed(queue, 256)?);
            // SAFETY: the kernel is sanitized, so it stays in its memory.
            unsafe { kernel.launch(queue, one_group(offset), (&keys, LEN, LEN, 0, &mut counts)) }
        },
    )?;
    type Parameters = (Words, u64, Room, u64, Words, u64, Room, u64, u64, u64, u32, &'static [u64]);
    let of_moving = not_missed::<Parameters>(source, "distribute", |queue, kernel, offset| {
        let ([keys, mut sorted], [_, mut values]) = (buffers(queue)?, buffers(queue)?);
        let digits = keys.to_vec(queue)?;
        let below = |bin| digits.iter().filter(|&&digit| digit < bin).count() as u64;
        let places = Buffer::from_slice(queue, &Vec::from_iter((0..256).map(below)))?;
        let arguments = (
            &keys as _,
            0,
            &mut sorted as _,
            0,
            &keys as _,
            0,
            &mut values as _,
            0,
            LEN,
            LEN,
            0,
            &places as _,
        );
        // SAFETY: the kernel is sanitized, so it stays in its memory.
        unsafe { kernel.launch(queue, one_group(offset), arguments) }
    })?;
    assert_eq!(
        Vec::from_iter(of_counting.into_iter().filter(|number| of_moving.contains(number))),
        [AFTER_GROUP_SCAN]
    );
    Ok(())
}
