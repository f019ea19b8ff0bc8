//! Uploads, computes and downloads a buffer chunk by chunk, on one queue and then on three.
//!
//! There is no event in it. Each stage borrows its chunk, which orders it after the stage before,
//! and leaves the other chunks to the other queues. Run it with `--release` for the times.

#![forbid(unsafe_code)]

use std::time::Instant;

use cl_runtime::prelude::*;
use cl_runtime::{DeviceKind, Memory, Result};

const CHUNKS: usize = 16;
const RUNS: usize = 9;

#[cl_kernel("examples/pipeline/churn.cl")]
fn churn(numbers: &mut [u32], rounds: u32);

fn pipeline(
    [up, compute, down]: [&Queue; 3],
    input: &[u32],
    numbers: &mut Buffer<u32>,
    output: &mut [u32],
    rounds: u32,
) -> Result<()> {
    let len = input.len() / CHUNKS;
    cl_runtime::scope(|scope| {
        for ((mut chunk, from), to) in
            numbers.chunks_mut(len).zip(input.chunks(len)).zip(output.chunks_mut(len))
        {
            scope.write(up, &mut chunk, from)?;
            launch!(compute, len, churn(&mut chunk, rounds))?;
            scope.read(down, &chunk, to)?;
        }
        Ok(())
    })
}

fn milliseconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn median_of(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..RUNS).map(|_| milliseconds(&mut work)).collect::<Result<_>>().map(median)
}

/// `len` is a power of two.
fn compare(context: &Context, len: usize) -> Result<()> {
    let [up, compute, down] = &[Queue::new(context)?, Queue::new(context)?, Queue::new(context)?];
    // Only a transfer from or to pinned memory runs beside other work.
    let pinned = || Buffer::<u32>::zeroed_in(up, len, Memory::Pinned);
    let (mut input, mut output, mut numbers) =
        (pinned()?.into_mapped(up)?, pinned()?.into_mapped(up)?, Buffer::zeroed(up, len)?);
    input.iter_mut().zip(0..).for_each(|(number, index)| *number = index);

    let upload = median_of(|| numbers.write(up, &input))?;
    let download = median_of(|| numbers.read(down, &mut output))?;
    let mut computing = |rounds| {
        median_of(|| {
            launch!(compute, len, churn(&mut numbers, rounds)).and_then(|()| compute.finish())
        })
    };
    let mut rounds = 16;
    for _ in 0..4 {
        rounds = (f64::from(rounds) * upload / computing(rounds)?).ceil().min(1e4) as u32;
    }
    println!("{}: {} MiB in {CHUNKS} chunks; medians of {RUNS} runs", up.device(), len >> 18);
    println!(
        "upload {upload:.2} ms, compute {:.2} ms, download {download:.2} ms",
        computing(rounds)?
    );

    let in_rust = |x: u32| {
        (0..rounds).fold(x, |x, _| (x ^ x >> 15).wrapping_mul(2_654_435_761).wrapping_add(1))
    };
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        for (queues, times) in [[up; 3], [up, compute, down]].into_iter().zip(&mut times) {
            output.fill(0);
            times.push(milliseconds(|| {
                pipeline(queues, &input, &mut numbers, &mut output, rounds)
            })?);
            assert!(
                input
                    .iter()
                    .zip(&*output)
                    .step_by(len / 4096 + 1)
                    .all(|(&from, &to)| to == in_rust(from))
            );
        }
    }
    let [one, three] = times.map(median);
    println!("one queue {one:.2} ms, three queues {three:.2} ms: {:.2} times as fast", one / three);
    Ok(())
}

fn main() -> Result<()> {
    let device = Device::best()?;
    compare(
        &Context::new(&device)?,
        if device.kind() == DeviceKind::Gpu { 1 << 26 } else { 1 << 22 },
    )
}

#[test]
fn both_ways_agree_with_rust() -> Result<()> {
    compare(&Context::new(&Device::best()?)?, 1 << 12)
}
