//! The cost of one launch with four arguments, beside the bare C calls, `ocl` and opencl3. And that of a
//! checked launch whose length is new, so that it has to be proved.
//!
//! All four arguments change from each launch to the next. The contenders take turns in a
//! rotating order, each on a context of its own that is made anew for every round, since two
//! contexts of one driver can differ by a few percent. A shared host drifts by far more, so a
//! ratio is the median of the ratios to the bare calls' turn in the same pass. Each result is
//! checked against Rust.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use cl_benches::{Result, median, paired, quantile};
use cl_runtime::Device;

mod contenders;
mod work;

use contenders::{CONTENDERS, Constructor, Contender, NEW_LENGTHS};
use work::{LAUNCHES, Work};

const ROUNDS: usize = 12;
/// Turns that each contender gets in a round.
const TURNS: usize = 25;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // Only one thread allocates from Rust, so the count needs no locked instruction.
        ALLOCATIONS.store(ALLOCATIONS.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// One contender's turns, in microseconds a launch.
#[derive(Default)]
struct Samples {
    enqueued: Vec<f64>,
    finished: Vec<f64>,
    allocations: usize,
}

fn take_turn(contender: &mut dyn Contender, samples: &mut Samples) -> Result<()> {
    let (allocations, start) = (ALLOCATIONS.load(Ordering::Relaxed), Instant::now());
    contender.launch_all()?;
    let enqueued = start.elapsed();
    samples.allocations += ALLOCATIONS.load(Ordering::Relaxed) - allocations;
    contender.finish()?;
    let finished = start.elapsed();
    samples.enqueued.push(enqueued.as_secs_f64() * 1e6 / f64::from(LAUNCHES));
    samples.finished.push(finished.as_secs_f64() * 1e6 / f64::from(LAUNCHES));
    Ok(())
}

fn main() -> Result<()> {
    let device = Device::best()?;
    println!("{device}, driver {}", device.driver_version());
    println!("µs a launch: the median of {} turns of {LAUNCHES} launches", ROUNDS * TURNS);
    compare(&device, Work::MixIn, &CONTENDERS)?;
    compare(&device, Work::Saxpy, &NEW_LENGTHS)?;
    compare(&device, Work::Stencil, &NEW_LENGTHS)
}

/// Prints one table. The first contender is the one that the others are compared with.
fn compare(device: &Device, work: Work, all: &[(&str, Constructor)]) -> Result<()> {
    let (count, expected) = (all.len(), work.expected(TURNS + 1));
    let mut samples = Vec::from_iter(all.iter().map(|_| Samples::default()));
    for round in 0..ROUNDS {
        let mut contenders = Vec::new();
        for index in (0..count).map(|position| (round + position) % count) {
            let mut contender = all[index].1(device, work)?;
            take_turn(&mut *contender, &mut Samples::default())?;
            contenders.push((index, contender));
        }
        for _ in 0..TURNS {
            for (index, contender) in &mut contenders {
                take_turn(&mut **contender, &mut samples[*index])?;
            }
            contenders.rotate_left(1);
        }
        for (index, contender) in &contenders {
            assert!(contender.read()? == expected, "{} gives a wrong result", all[*index].0);
        }
    }

    println!(
        "\n{:24}{:>9}{:>7}{:>14}{:>10}{:>7}{:>13}",
        work.kernel(),
        "enqueued",
        "ratio",
        "quartiles",
        "finished",
        "ratio",
        "allocations"
    );
    for ((name, _), Samples { enqueued, finished, allocations }) in all.iter().zip(&samples) {
        let ratios = paired(enqueued, &samples[0].enqueued);
        let quartiles = format!("{:.3}-{:.3}", quantile(&ratios, 0.25), quantile(&ratios, 0.75));
        let allocations = *allocations as f64 / enqueued.len() as f64 / f64::from(LAUNCHES);
        println!(
            "{name:24}{:9.3}{:7.3}{quartiles:>14}{:10.3}{:7.3}{allocations:13}",
            median(enqueued),
            median(&ratios),
            median(finished),
            median(&paired(finished, &samples[0].finished)),
        );
    }
    Ok(())
}
