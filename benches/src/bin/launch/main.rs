//! The cost of one launch with four arguments, beside the bare C calls, `ocl` and opencl3.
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

use contenders::{CONTENDERS, Contender};

const ROUNDS: usize = 12;
/// Turns that each contender gets in a round.
const TURNS: usize = 25;
/// Launches in a turn. Few enough that no driver's queue fills up and holds the host back.
const LAUNCHES: u32 = 500;
/// Work-items in a launch, and elements in each of the two buffers.
const ITEMS: usize = 64;

/// The arguments of one launch. The buffers swap roles each time.
#[derive(Clone, Copy)]
struct Step {
    to: usize,
    salt: u32,
    n: u32,
}

fn steps() -> impl Iterator<Item = Step> {
    (0..LAUNCHES).map(|index| Step {
        to: index as usize % 2,
        salt: index,
        n: ITEMS as u32 - index % 3,
    })
}

fn expected(turns: usize) -> [Vec<u32>; 2] {
    let mut buffers = [vec![0u32; ITEMS], vec![0; ITEMS]];
    for Step { to, salt, n } in (0..turns).flat_map(|_| steps()) {
        let [to, from] = buffers.get_disjoint_mut([to, 1 - to]).unwrap();
        for (to, from) in to.iter_mut().zip(from).take(n as usize) {
            *to = from.wrapping_mul(31).wrapping_add(salt);
        }
    }
    buffers
}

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
    let count = CONTENDERS.len();
    let mut samples = CONTENDERS.map(|_| Samples::default());
    for round in 0..ROUNDS {
        let mut contenders = Vec::new();
        for index in (0..count).map(|position| (round + position) % count) {
            let mut contender = CONTENDERS[index].1(&device)?;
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
            assert!(
                contender.read()? == expected(TURNS + 1),
                "{} gives a wrong result",
                CONTENDERS[*index].0
            );
        }
    }

    println!(
        "µs a launch: the median of {} turns of {LAUNCHES} launches. All results are right.",
        ROUNDS * TURNS
    );
    println!(
        "{:24}{:>9}{:>7}{:>14}{:>10}{:>7}{:>13}",
        "", "enqueued", "ratio", "quartiles", "finished", "ratio", "allocations"
    );
    for ((name, _), Samples { enqueued, finished, allocations }) in CONTENDERS.iter().zip(&samples)
    {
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
