//! Copies and casts of a square `f32` array, beside a plain copy of its buffer.
//!
//! An argument gives the length of a side.

use std::time::Instant;

use cl_benches::{Result, median, paired};
use cl_runtime::array::{Array, Array2};
use cl_runtime::half::f16;
use cl_runtime::ndarray::{self as nd, Order, s};
use cl_runtime::prelude::*;

const PASSES: usize = 51;

struct Arrays {
    source: Array2<f32>,
    plain: Buffer<f32>,
    same: Array2<f32>,
    whole: Array2<i32>,
    narrow: Array2<f16>,
    wide: Array2<f64>,
}

/// A name, the bytes that it reads and writes for an element, the work, and whether its result is right.
type Case = (&'static str, usize, fn(&mut Arrays) -> cl_runtime::Result<()>, Check);
type Check = fn(&Arrays, &nd::Array2<f32>) -> cl_runtime::Result<bool>;

const IS_COPIED: Check = |a, host| Ok(a.same.to_ndarray()? == host);
const IS_TRANSPOSED: Check = |a, host| Ok(a.same.to_ndarray()? == host.t());
const IS_CUT: Check = |a, host| Ok(a.whole.to_ndarray()? == host.mapv(|x| x as i32));

const CASES: [Case; 10] = [
    (
        "a plain buffer copy",
        8,
        |a| a.plain.copy_from(a.source.queue(), &a.source),
        |a, host| Ok(host.iter().eq(&a.plain.to_vec(a.source.queue())?)),
    ),
    ("assign", 8, |a| a.same.assign(&a.source), IS_COPIED),
    ("assign of t()", 8, |a| a.same.assign(&a.source.t()), IS_TRANSPOSED),
    (
        "assign of reversed rows",
        8,
        |a| a.same.assign(&a.source.slice(s![.., ..;-1])),
        |a, host| Ok(a.same.to_ndarray()? == host.slice(s![.., ..;-1])),
    ),
    ("assign_cast to i32", 8, |a| a.whole.assign_cast(&a.source), IS_CUT),
    (
        "assign_cast to f16",
        6,
        |a| a.narrow.assign_cast(&a.source),
        |a, host| Ok(a.narrow.to_ndarray()? == host.mapv(f16::from_f32)),
    ),
    (
        "assign_cast to f64",
        12,
        |a| a.wide.assign_cast(&a.source),
        |a, host| Ok(a.wide.to_ndarray()? == host.mapv(f64::from)),
    ),
    // These make a new array, and drop the one before it.
    ("cast to i32", 8, |a| a.source.cast().map(|new| a.whole = new), IS_CUT),
    (
        "cast to i32, allocating",
        8,
        |a| {
            a.whole = a.source.cast()?;
            a.source.queue().context().release_spares();
            Ok(())
        },
        IS_CUT,
    ),
    (
        "t().to_order(C)",
        8,
        |a| a.source.t().to_order(Order::C).map(|new| a.same = new),
        IS_TRANSPOSED,
    ),
];

fn main() -> Result<()> {
    let side: usize = std::env::args().nth(1).map_or(Ok(8192), |side| side.parse())?;
    let (queue, shape) = (&Queue::best()?, (side, side));
    let host = nd::Array::from_shape_fn(shape, |(i, j)| {
        ((i * 7919 + j * 31) % 100_003) as f32 / 4.0 - 9000.0
    });
    let mut arrays = Arrays {
        source: Array::from_ndarray(queue, &host)?,
        plain: Buffer::zeroed(queue, host.len())?,
        same: Array::zeros(queue, shape)?,
        whole: Array::zeros(queue, shape)?,
        narrow: Array::zeros(queue, shape)?,
        wide: Array::zeros(queue, shape)?,
    };
    for (name, _, work, is_right) in CASES {
        arrays
            .same
            .fill(0.0)
            .and_then(|()| arrays.whole.fill(0))
            .and_then(|()| work(&mut arrays))?;
        if !is_right(&arrays, &host)? {
            return Err(format!("{name} is wrong").into());
        }
    }

    let mut speeds = CASES.map(|_| Vec::new());
    for _ in 0..PASSES {
        for ((_, bytes, work, _), speeds) in CASES.into_iter().zip(&mut speeds) {
            // The first run takes whatever the case before it has left to do.
            let mut seconds = || {
                let start = Instant::now();
                work(&mut arrays)
                    .and_then(|()| queue.finish())
                    .map(|()| start.elapsed().as_secs_f64())
            };
            speeds.push((bytes * host.len()) as f64 / seconds().and_then(|_| seconds())? / 1e9);
        }
    }
    println!(
        "{side} × {side} on {}: the median of {PASSES} runs. All results are right.",
        queue.device()
    );
    for ((name, ..), own) in CASES.into_iter().zip(&speeds) {
        println!(
            "{name:24}{:8.0} GB/s{:6.0}%",
            median(own),
            100.0 * median(&paired(own, &speeds[0]))
        );
    }
    Ok(())
}
