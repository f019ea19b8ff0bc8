//! A step that makes its output anew, beside one that refills a buffer which it has kept.
//!
//! A step is zeros, or a slice from the host, and then a kernel. Each turn has several steps, and ends when the queue has finished.

use std::time::Instant;

use cl_benches::{Result, median, paired};
use cl_runtime::prelude::*;

const PASSES: usize = 31;
/// The lengths of a turn's steps, in sixteenths of the longest.
const STEADY: [usize; 8] = [16; 8];
const VARYING: [usize; 8] = [16, 9, 13, 5, 15, 7, 11, 14];

#[cl_kernel(
    source = "kernel void count(global uint *x, ulong n) { if (get_global_id(0) < n) x[get_global_id(0)] += 1; }"
)]
fn count(x: &mut [u32], #[cl(value = x.len())] n: u64);

/// Microseconds a step with a new buffer and with a kept one, and their ratio. Without `data`, a step starts from zeros.
fn compare(queue: &Queue, lens: [usize; 8], data: Option<&[u32]>) -> Result<[f64; 3]> {
    let (mut kept, mut new) = (Buffer::zeroed(queue, lens[0])?, Buffer::zeroed(queue, 1)?);
    let mut times = [Vec::new(), Vec::new()];
    for pass in 0..2 * (PASSES + 1) {
        let (is_kept, start) = (pass % 2 == 1, Instant::now());
        for len in lens {
            let mut output = if is_kept {
                let mut part = kept.slice_mut(..len);
                match data {
                    Some(data) => part.write(queue, &data[..len])?,
                    None => part.fill(queue, 0)?,
                }
                part
            } else {
                drop(new);
                new = match data {
                    Some(data) => Buffer::from_slice(queue, &data[..len])?,
                    None => Buffer::zeroed(queue, len)?,
                };
                new.slice_mut(..)
            };
            launch!(queue, Grid::covering(len, 256), count(&mut output))?;
        }
        queue.finish()?;
        times[usize::from(is_kept)].push(start.elapsed().as_secs_f64() * 1e6 / lens.len() as f64);
    }
    for output in [new.to_vec(queue)?, kept.slice(..new.len()).to_vec(queue)?] {
        let expected = (0..).map(|at| data.map_or(0, |data| data[at]) + 1);
        if !output.into_iter().eq(expected.take(new.len())) {
            return Err("a result is wrong".into());
        }
    }
    let [new, kept] = times.each_ref().map(|times| &times[1..]);
    Ok([median(new), median(kept), median(&paired(new, kept))])
}

fn main() -> Result<()> {
    let queue = &Queue::best()?;
    println!(
        "{}: µs a step, new, kept and their ratio. Each is the median of {PASSES} turns.",
        queue.device()
    );
    println!("{:>10}{:>28}{:>28}{:>28}", "KiB", "zeroed", "zeroed, varying", "from_slice");
    for bytes in (12..=28).step_by(4).map(|power| 1usize << power) {
        let (lens, data) = (
            |parts: [usize; 8]| parts.map(|part| bytes / 64 * part),
            Vec::from_iter(0..bytes as u32 / 4),
        );
        print!("{:10}", bytes >> 10);
        for (parts, data) in [(STEADY, None), (VARYING, None), (STEADY, Some(&data[..]))] {
            if data.is_none() || bytes <= 1 << 24 {
                let [new, kept, ratio] = compare(queue, lens(parts), data)?;
                print!("{new:11.1}{kept:10.1}{ratio:7.2}");
            }
            queue.context().release_spares();
        }
        println!();
    }
    Ok(())
}
