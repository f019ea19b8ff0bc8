//! What guards cost: each kernel checked, and with all its guards, beside the same text unchecked. And what an awkward grid costs.
//!
//! Times are the device's own. The sides take turns, and their results are compared.

use cl_benches::{Result, median, paired};
use cl_runtime::prelude::*;
use cl_runtime::{CheckedKernel, DeviceKind, Program, TypedKernel};

const ROUNDS: usize = 31;

type Parameters = (&'static mut [f32], &'static [f32], &'static [f32], &'static [u32], i32);

struct Bench {
    queue: Queue,
    program: Program,
    a: Buffer<f32>,
    b: Buffer<f32>,
    index: Buffer<u32>,
}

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
    fn new(queue: Queue, len: usize) -> Result<Self> {
        let source = include_str!("../../kernels/guards.cl");
        let program = Program::builder(queue.context()).source("guards.cl", source).build()?;
        let scrambled = |salt: u32| {
            (0..len as u32).map(move |i| (i ^ salt).wrapping_mul(0x9e37_79b1).rotate_left(13))
        };
        let floats = |salt| {
            Buffer::from_slice(
                &queue,
                &Vec::from_iter(scrambled(salt).map(|bits| (bits % 16) as f32)),
            )
        };
        let index = Buffer::from_slice(
            &queue,
            &Vec::from_iter(scrambled(3).map(|bits| bits % len as u32)),
        )?;
        Ok(Self { a: floats(1)?, b: floats(2)?, index, program, queue })
    }

    fn sides(&self, name: &str) -> Result<[Side; 3]> {
        Ok([
            Side::Unchecked(self.program.kernel(name)?),
            Side::Checked(self.program.checked_kernel(name)?),
            Side::Checked(self.program.checked_kernel(name)?.with_all_guards()),
        ])
    }

    fn time<const N: usize>(&self, runs: [(&Side, Grid); N], n: usize) -> Result<[Timed; N]> {
        let (queue, mut out) = (&self.queue, Buffer::zeroed(&self.queue, self.a.len())?);
        let mut results = [(); N].map(|()| Timed::default());
        for round in 0..=ROUNDS {
            for ((side, grid), Timed { samples, written, guards }) in runs.iter().zip(&mut results)
            {
                out.fill(queue, 0.0)?;
                let arguments =
                    (&mut out as _, &self.a as _, &self.b as _, &self.index as _, n as i32);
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
        // A compiler may fuse other products on each side. The histogram's counts are not floats at all.
        let agree = |(a, b): (&f32, &f32)| {
            a.to_bits() == b.to_bits() || a.is_normal() && (a - b).abs() <= 1e-2 * a.abs().max(1.0)
        };
        if [&guarded, &checked]
            .iter()
            .any(|side| !side.written.iter().zip(&plain.written).all(agree))
            || plain.written.iter().all(|value| value.to_bits() == 0)
        {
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
            (self.time(runs, 0)?, self.a.to_vec(&self.queue)?, self.b.to_vec(&self.queue)?);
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
    let (side, matrix, bodies): (usize, usize, usize) =
        if is_gpu { (8192, 2048, 1 << 16) } else { (2048, 256, 1 << 12) };
    println!("{}: milliseconds, each the median of {ROUNDS}", queue.device());
    let (len, tile) = (side * side, [16, 16]);
    let bench = Bench::new(queue, len)?;

    println!(
        "{:16}{:>10}{:>10}{:>8}{:>12}{:>8}",
        "", "unchecked", "checked", "guards", "all guards", "guards"
    );
    let ratios = [
        bench.guards("saxpy", (len, 256), 0)?,
        bench.guards("stencil", ([side; 2], [64, 4]), side)?,
        bench.guards("blur", ([side / 4; 2], tile), side / 4)?,
        bench.guards("plain_product", ([matrix; 2], tile), matrix)?,
        bench.guards("tiled_product", ([matrix; 2], tile), matrix)?,
        bench.guards("transpose", ([side; 2], tile), side)?,
        bench.guards("n_body", (bodies, 256), bodies)?,
        bench.guards("gather", (len, 256), 0)?,
        bench.guards("sparse_product", (len / 16, 256), 16)?,
        bench.guards("histogram", (len / 4, 256), 256)?,
    ];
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
