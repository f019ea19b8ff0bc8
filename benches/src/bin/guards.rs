//! What guards cost: each kernel checked, and with all its guards, beside the same text unchecked. And what an awkward grid costs.
//!
//! Times are the device's own. The sides take turns, and their results are compared.

use cl_benches::everyday::{Everyday, Parameters, Sizes, agree};
use cl_benches::{Result, median, paired};
use cl_runtime::prelude::*;
use cl_runtime::{CheckedKernel, DeviceKind, TypedKernel};

const ROUNDS: usize = 31;

struct Bench(Everyday);

enum Side {
    Unchecked(TypedKernel<Parameters>),
    Checked(CheckedKernel<Parameters>),
}

/// One run: the milliseconds of each round, what it has written, and how many guards it has had.
#[derive(Default)]
struct Timed {
    samples: Vec<f64>,
    written: Vec<f32>,
    guards: usize,
}

impl Bench {
    fn sides(&self, name: &str) -> Result<[Side; 3]> {
        Ok([
            Side::Unchecked(self.0.program.kernel(name)?),
            Side::Checked(self.0.program.checked_kernel(name)?),
            Side::Checked(self.0.program.checked_kernel(name)?.with_all_guards()),
        ])
    }

    fn time<const N: usize>(&self, runs: [(&Side, Grid); N], n: usize) -> Result<[Timed; N]> {
        let (queue, mut out) = (&self.0.queue, Buffer::zeroed(&self.0.queue, self.0.a.len())?);
        let mut results = [(); N].map(|()| Timed::default());
        for round in 0..=ROUNDS {
            for ((side, grid), Timed { samples, written, guards }) in runs.iter().zip(&mut results)
            {
                out.fill(queue, 0.0)?;
                let arguments =
                    (&mut out as _, &self.0.a as _, &self.0.b as _, &self.0.index as _, n as i32);
                let ((), profile) = queue.timed(|| match side {
                    // SAFETY: the checked side runs the same launch, and would fault if it left its memory.
                    Side::Unchecked(kernel) => unsafe { kernel.launch(queue, *grid, arguments) },
                    Side::Checked(kernel) => kernel.launch(queue, *grid, arguments),
                })?;
                match round {
                    0 => (*written, *guards) = (out.to_vec(queue)?, profile.commands()[0].guards()),
                    _ => samples.push(profile.span().as_secs_f64() * 1e3),
                }
            }
        }
        Ok(results)
    }

    /// Prints one row, and gives the time with all guards over the unchecked.
    fn guards(&self, name: &str, grid: impl Into<Grid>, n: usize) -> Result<f64> {
        let ([unchecked, checked, guarded], grid) = (self.sides(name)?, grid.into());
        let [guarded, checked, plain] =
            self.time([(&guarded, grid), (&checked, grid), (&unchecked, grid)], n)?;
        if [&guarded, &checked].iter().any(|side| !agree(&side.written, &plain.written)) {
            return Err(format!("{name}: the results differ, or are empty").into());
        }
        let [proved, all] =
            [&checked, &guarded].map(|side| median(&paired(&side.samples, &plain.samples)));
        let (time, left, every) = (median(&plain.samples), checked.guards, guarded.guards);
        println!("{name:16}{time:10.3}{proved:8.3} ×{left:8}{all:10.2} ×{every:8}");
        Ok(all)
    }

    /// Prints the time of each work-item of an `awkward` grid, over that of a `round` one.
    fn grids(
        &self,
        name: &str,
        round: Grid,
        awkward: Grid,
        expected: impl Fn(f32, f32) -> f32,
    ) -> Result<()> {
        let [unchecked, checked, _] = self.sides(name)?;
        let runs =
            [(&unchecked, round), (&unchecked, awkward), (&checked, round), (&checked, awkward)];
        let (results, a, b) =
            (self.time(runs, 0)?, self.0.a.to_vec(&self.0.queue)?, self.0.b.to_vec(&self.0.queue)?);
        let items = |grid: &Grid| grid.global().iter().product::<usize>();
        for ((_, grid), Timed { written, .. }) in runs.iter().zip(&results) {
            let is_right = |(i, value): (usize, &f32)| {
                *value == if i < items(grid) { expected(a[i], b[i]) } else { 0.0 }
            };
            if !written.iter().enumerate().all(is_right) {
                return Err(format!("{name} is wrong on {grid:?}").into());
            }
        }
        let scale = items(&round) as f64 / items(&awkward) as f64;
        let [plain, guarded] = [0, 2].map(|first| {
            scale * median(&paired(&results[first + 1].samples, &results[first].samples))
        });
        println!(
            "{name:12}{:24}{:10.3}{plain:10.2} ×{guarded:8.2} ×",
            format!("{:?}", awkward.global()),
            median(&results[0].samples)
        );
        Ok(())
    }
}

fn main() -> Result<()> {
    let queue = Queue::builder(&Context::new(&Device::best()?)?).profiling().build()?;
    let is_gpu = queue.device().kind() == DeviceKind::Gpu;
    let sizes = Sizes::of(queue.device());
    println!("{}: milliseconds, each the median of {ROUNDS}", queue.device());
    let (side, len) = (sizes.side, sizes.elements());
    let bench = Bench(Everyday::new(queue, len)?);

    println!(
        "{:16}{:>10}{:>10}{:>8}{:>12}{:>8}",
        "", "unchecked", "checked", "guards", "all guards", "guards"
    );
    let ratios = sizes.launches().into_iter().map(|(name, grid, n)| bench.guards(name, grid, n));
    let ratios = ratios.collect::<Result<Vec<_>>>()?;
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    println!("{:44}{mean:10.2} ×", "geometric mean");
    bench.guards("tree_sum", (len, 256), 0)?;

    println!(
        "\nA grid without a work-group size, for each work-item, over a round grid of about its size"
    );
    println!("{:36}{:>10}{:>12}{:>10}", "", "round", "unchecked", "checked");
    // Each awkward size is a prime.
    let (line, [across, down]) =
        if is_gpu { (16_777_259, [4099, 4093]) } else { (1_048_583, [1031, 1021]) };
    bench.grids("saxpy", (len / 4).into(), line.into(), |a, b| 2.0 * a + b)?;
    bench.grids("scale_rows", [side / 2; 2].into(), [across, down].into(), |a, _| 2.0 * a)
}
