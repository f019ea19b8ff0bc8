//! Array expressions, reductions and random fills of `f32`, beside CuPy and PyTorch on NVIDIA, and else beside PyOpenCL.
//!
//! An argument gives the side of the square that the elements make.

use std::time::Instant;

use cl_benches::{Result, median};
use cl_runtime::array::{Array, Array1, Random};
use cl_runtime::ndarray::{self as nd, Axis};
use cl_runtime::prelude::*;
use cl_runtime::{DeviceKind, algo};

mod peers;
mod small;

const TURNS: usize = 5;

struct Data {
    x: Array1<f32>,
    y: Array1<f32>,
    side: usize,
    /// Each work leaves its result in one of these three.
    out: Array1<f32>,
    counts: Buffer<u32>,
    number: f64,
}

/// How to check a work's result.
#[derive(Clone, Copy)]
enum Checksum {
    Number,
    Total,
    Weighted,
    Counts,
}

type Run = fn(&mut Data) -> cl_runtime::Result<()>;

fn sum_axis(data: &mut Data, axis: usize) -> cl_runtime::Result<()> {
    data.x.to_shape((data.side, data.side))?.sum_axis(Axis(axis)).map(|sums| data.out = sums)
}

const WORKS: [(&str, Checksum, Run); 9] = [
    ("fused", Checksum::Total, |data| (2.0 * &data.x + data.y.sin()).eval().map(|z| data.out = z)),
    ("uniform", Checksum::Total, |data| Random::new(1).uniform(&mut data.out, 0.0..1.0)),
    ("normal", Checksum::Total, |data| Random::new(1).normal(&mut data.out, 0.5, 1.0)),
    ("sum", Checksum::Number, |data| data.x.sum().map(|sum| data.number = sum.into())),
    ("dot", Checksum::Number, |data| data.x.dot(&data.y).map(|dot| data.number = dot.into())),
    ("argmin", Checksum::Number, |data| data.x.argmin().map(|at| data.number = at as f64)),
    ("axis_0", Checksum::Weighted, |data| sum_axis(data, 0)),
    ("axis_1", Checksum::Weighted, |data| sum_axis(data, 1)),
    ("bins", Checksum::Counts, |data| {
        algo::histogram(data.x.queue(), &data.x, 0.0..=1.0, &mut data.counts)
    }),
];

/// Numbers from 0 to 1 that Python makes alike.
fn numbers(count: usize, factor: u32) -> nd::Array1<f32> {
    (1..=count as u32).map(|n| (n.wrapping_mul(factor) >> 8) as f32 / (1 << 24) as f32).collect()
}

fn weighted(values: impl IntoIterator<Item: Into<f64>>) -> f64 {
    (1..).zip(values).map(|(weight, value)| f64::from(weight) * value.into()).sum()
}

/// The checksum that a work must give, and how far off it may be, as a fraction.
fn expected(
    work: &str,
    x: &nd::Array1<f32>,
    y: &nd::Array1<f32>,
    side: usize,
) -> Result<(f64, f64)> {
    let pairs = x.iter().zip(y).map(|(&x, &y)| (f64::from(x), f64::from(y)));
    let along = |axis| {
        x.mapv(f64::from)
            .into_shape_with_order((side, side))
            .map(|all| weighted(all.sum_axis(Axis(axis))))
    };
    Ok(match work {
        "fused" => (pairs.map(|(x, y)| 2.0 * x + y.sin()).sum(), 1e-6),
        // Each library has a generator of its own, so only the mean is known.
        "uniform" | "normal" => (x.len() as f64 / 2.0, 10.0 / side as f64),
        "sum" => (pairs.map(|(x, _)| x).sum(), 1e-3),
        "dot" => (pairs.map(|(x, y)| x * y).sum(), 1e-3),
        "argmin" => (
            x.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1)).ok_or("no elements")?.0 as f64,
            0.0,
        ),
        "axis_0" => (along(0)?, 1e-6),
        "axis_1" => (along(1)?, 1e-6),
        _ => (pairs.map(|(x, _)| (x * 256.0).floor() + 1.0).sum(), 0.0),
    })
}

/// The median milliseconds, and the checksum.
fn time(data: &mut Data, checksum: Checksum, run: Run, passes: usize) -> Result<(f64, f64)> {
    let mut times = Vec::new();
    for _ in 0..=passes {
        let start = Instant::now();
        run(data)?;
        if !matches!(checksum, Checksum::Number) {
            data.x.queue().finish()?;
        }
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    let checksum = match checksum {
        Checksum::Number => data.number,
        Checksum::Total => data.out.to_ndarray()?.iter().map(|&value| f64::from(value)).sum(),
        Checksum::Weighted => weighted(data.out.to_ndarray()?),
        Checksum::Counts => weighted(data.counts.to_vec(data.x.queue())?),
    };
    Ok((median(&times[1..]), checksum))
}

fn main() -> Result<()> {
    let queue = Queue::best()?;
    let (device, is_cpu) = (queue.device(), queue.device().kind() == DeviceKind::Cpu);
    let (usual, passes) = if is_cpu { (4096, 5) } else { (8192, 41) };
    let side = std::env::args().nth(1).map_or(Ok(usual), |side| side.parse())?;
    let [x, y] = [2_654_435_761, 2_246_822_519].map(|factor| numbers(side * side, factor));
    let mut data = Data {
        x: Array::from_ndarray(&queue, &x)?,
        y: Array::from_ndarray(&queue, &y)?,
        side,
        out: Array::zeros(&queue, 0)?,
        counts: Buffer::zeroed(&queue, 256)?,
        number: 0.0,
    };
    let mut peers = peers::Peers::start(side, device.name())?;
    println!(
        "{device}, driver {}: milliseconds for {side} × {side} elements",
        device.driver_version()
    );
    for (work, checksum, run) in WORKS {
        let (libraries, (right, tolerance)) =
            (peers.libraries_with(work), expected(work, &x, &y, side)?);
        let mut samples = vec![Vec::new(); 1 + libraries.len()];
        for _ in 0..TURNS {
            for (index, samples) in samples.iter_mut().enumerate() {
                let library = index.checked_sub(1).map(|index| &*libraries[index]);
                let (time, found) = match library {
                    None => time(&mut data, checksum, run, passes)?,
                    Some(library) => peers.time(library, work, passes)?,
                };
                if (found - right).abs() > tolerance * right {
                    return Err(format!(
                        "{work} of {} gives {found}, not {right}",
                        library.unwrap_or("ours")
                    )
                    .into());
                }
                samples.push(time);
            }
        }
        let ours = median(&samples[0]);
        print!("{work:8} ours {ours:8.4}");
        for (library, theirs) in libraries.iter().zip(&samples[1..]) {
            print!(
                "   {library} {:8.4}, ours over that {:.2} ×",
                median(theirs),
                ours / median(theirs)
            );
        }
        println!();
    }
    small::run(&queue)
}
