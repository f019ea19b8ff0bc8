//! Holds the prover against the guards: a launch that it has proved must not fault with every guard in.
//!
//! Each case of a random kernel reads `x` at indices less `w`. The prover is asked for the highest `w` and
//! the shortest `x` that it accepts, so each launch lies right at both bounds that the prover believes in.
//! `FUZZ_SEED` and `FUZZ_TIMES` vary and lengthen a run.

mod source;

use cl_check::{Input, Kept, Options, Prover};
use cl_runtime::prelude::*;
use cl_runtime::{CheckedKernel, Grid, Result};
use cl_syntax::{Dialect, Settings};
use fastrand::Rng;

use crate::harness::{program, setting};
use source::{DATA, Source};

/// The longest `x`, in bytes. A case whose indices are spread wider is left out.
const ROOM: i64 = 1 << 11;
/// A case gets this many launches over the length of its text, since a long one is far slower to prove.
const EFFORT: usize = 6_000;
/// Where the types end.
const EDGES: [i64; 8] = [1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 31, 1 << 31, 1 << 32, -(1 << 31)];

type Signature<'a> = (&'a mut [u8], &'a [u8], &'a [i32], i32, i64, i64, i64);

#[derive(Clone, Copy, Debug)]
struct Launch {
    grid: Grid,
    len: i64,
    case: i32,
    n: i64,
    m: i64,
    w: i64,
}

struct Subject {
    cases: Vec<String>,
    /// One for each case, since a search takes some 40 proofs.
    provers: Vec<Prover>,
    kernel: CheckedKernel<Signature<'static>>,
}

struct Memory {
    queue: Queue,
    out: Buffer<u8>,
    x: Buffer<u8>,
    y: Buffer<i32>,
}

fn prover(text: &str) -> Prover {
    let settings = Settings::default();
    let source = cl_syntax::embed(&[cl_syntax::Input::text("k.cl", text)], &settings).unwrap();
    let tree = cl_syntax::read(&source, &settings, &mut Dialect::default()).unwrap();
    let report = cl_check::examine(&tree, tree.kernel("k").unwrap());
    let report = report.unwrap_or_else(|flaw| panic!("{}\n{text}", tree.explain(&flaw)));
    report.prover(&Options::default())
}

impl Subject {
    fn new(queue: &Queue, cases: Vec<String>) -> Self {
        let provers = cases.iter().map(|case| prover(&source::kernel(case))).collect();
        let kernel = program(queue, &source::kernel(&cases.concat())).checked_kernel("k");
        Self { cases, provers, kernel: kernel.unwrap().with_all_guards() }
    }

    fn proves(&mut self, Launch { grid, len, case, n, m, w }: Launch) -> bool {
        let along = |sizes: &[usize], dim: usize, neutral| {
            sizes.get(dim).map_or(neutral, |&size| size as i64)
        };
        let answer = |input| match input {
            Input::Dimensions => 2,
            Input::GlobalSize(dim) => along(grid.global(), dim, 1),
            Input::GlobalOffset(dim) => along(grid.offset(), dim, 0),
            Input::GroupSize(dim) => grid.group_size().map_or(0, |sizes| along(sizes, dim, 1)),
            Input::Size(pointer) => [1, len, 4 * DATA as i64][pointer],
            Input::Offset(_) => 0,
            Input::Alignment(_) => 64,
            Input::IsPresent(_) => 1,
            Input::Integer { parameter, .. } => [case.into(), n, m, w][parameter - 3],
        };
        let (prover, mut kept) = (&mut self.provers[case as usize], Kept::default());
        let words = Vec::from_iter(prover.inputs().map(|one| Some(answer(one) as u64)));
        prover.prove(&words, &mut kept);
        prover.is_unguarded(&kept)
    }

    /// `launch` with the highest `w` and the shortest `x` that are proved, if there are such.
    fn tighten(&mut self, launch: Launch) -> Option<Launch> {
        let largest = launch.n.abs().max(launch.m.abs()).max(launch.grid.offset()[0] as i64);
        let reach = if largest > 100 { 1 << 35 } else { ROOM / 2 };
        let mut proves = |w, len| self.proves(Launch { w, len, ..launch });
        if proves(0, 0) {
            return Some(launch);
        }
        proves(-reach, 2 * reach).then_some(())?;
        // The searches go in steps of 4, which keeps a cast aligned, and only the last steps are of 1.
        let coarse = ROOM / 2;
        let start =
            coarse * last_true(-reach / coarse, reach / coarse, |w| proves(coarse * w, 2 * reach));
        proves(start, ROOM).then_some(())?;
        let w = start + 4 * last_true(0, coarse / 4 + 1, |w| proves(start + 4 * w, ROOM));
        let w = last_true(w, w + 4, |w| proves(w, ROOM));
        Some(Launch { w, len: last_true(ROOM, -1, |len| proves(w, len)), ..launch })
    }

    /// Runs `launch` at the bounds that are proved, and then just outside one of them.
    fn try_at_bounds(
        &mut self,
        launch: Launch,
        memory: &mut Memory,
        rng: &mut Rng,
        tally: &mut Tally,
    ) {
        let Some(launch @ Launch { len, w, case, .. }) = self.tighten(launch) else { return };
        let data = Vec::from_iter((0..DATA).map(|_| number(rng) as i32));
        memory.y.write(&memory.queue, &data).unwrap();
        if let Err(fault) = self.run(memory, launch) {
            panic!(
                "this was proved: {launch:?}, y = {data:?}\n{fault}\n{}",
                self.cases[case as usize]
            );
        }
        tally.proved += 1;
        if len > 0 {
            let (len, w) = if rng.bool() { (len - 1, w) } else { (len, w + 1) };
            tally.bounded += 1;
            tally.tight += usize::from(self.run(memory, Launch { len, w, ..launch }).is_err());
        }
    }

    fn run(&self, memory: &mut Memory, Launch { grid, len, case, n, m, w }: Launch) -> Result<()> {
        let Memory { queue, out, x, y } = memory;
        self.kernel.launch(queue, grid, (out, &x.slice(..len as usize), y, case, n, m, w)).unwrap();
        queue.finish().inspect_err(|_| queue.context().clear_fault().unwrap())
    }
}

/// A number for which `holds` is true, and for whose neighbour towards `bad` it is false. It is true for `good`.
fn last_true(mut good: i64, mut bad: i64, mut holds: impl FnMut(i64) -> bool) -> i64 {
    while good.abs_diff(bad) > 1 {
        let middle = good.midpoint(bad);
        *(if holds(middle) { &mut good } else { &mut bad }) = middle;
    }
    good
}

fn number(rng: &mut Rng) -> i64 {
    match rng.u8(..4) {
        0 => EDGES[rng.usize(..EDGES.len())] + rng.i64(-12..=12),
        1 => rng.i64(-3..=3),
        _ => rng.i64(1..=24),
    }
}

/// A launch of `case`, with no `w` and no length yet.
fn random_launch(rng: &mut Rng, case: usize, group: [usize; 2], is_given: bool) -> Launch {
    let grid = match is_given {
        true => Grid::of_groups([rng.usize(1..4), rng.usize(1..3)], group),
        false => group.into(),
    };
    let start = [0, 0, rng.usize(..9), (1 << 31) - rng.usize(..40)][rng.usize(..4)];
    let n = number(rng);
    let m = if rng.bool() { n + rng.i64(-9..=9) } else { number(rng) };
    Launch { grid: grid.with_offset([start, 1]), len: 0, case: case as i32, n, m, w: 0 }
}

#[derive(Debug, Default)]
struct Tally {
    /// The launches that were proved, and then ran without a fault.
    proved: usize,
    /// Those of them that need some of `x`, and those that then fault one element further.
    bounded: usize,
    tight: usize,
}

fn check(has_barriers: bool, kernels: u64) -> Tally {
    let mut rng = Rng::with_seed(setting("FUZZ_SEED") * 2 + u64::from(has_barriers));
    let queue = Queue::best().unwrap();
    let [out, x] = [1, ROOM as usize + 1].map(|len| Buffer::zeroed(&queue, len).unwrap());
    let mut memory = Memory { y: Buffer::zeroed(&queue, DATA).unwrap(), queue, out, x };
    let mut tally = Tally::default();
    // A build takes as long as thousands of launches, so a long run also has more of those for each kernel.
    let effort = EFFORT * setting("FUZZ_TIMES").min(8) as usize;
    for _ in 0..kernels * setting("FUZZ_TIMES") {
        let mut subject = Subject::new(&memory.queue, Source::cases(rng.fork(), has_barriers));
        // PoCL compiles a kernel again for each size of group.
        let (group, is_given) =
            ([[4, 2], [3, 1], [8, 1]][rng.usize(..3)], has_barriers || rng.u8(..8) > 0);
        for case in 0..subject.cases.len() {
            for _ in 0..effort.div_ceil(subject.cases[case].len()) {
                let launch = random_launch(&mut rng, case, group, is_given);
                subject.try_at_bounds(launch, &mut memory, &mut rng, &mut tally);
            }
        }
    }
    println!("{tally:?}");
    tally
}

#[test]
fn a_proved_launch_does_not_fault_and_many_do_one_element_further() {
    let tally = check(false, 2);
    assert!(tally.bounded >= 300 && tally.tight > tally.bounded / 4, "{tally:?}");
}

#[test]
fn a_proved_launch_splits_no_group_at_a_barrier() {
    let tally = check(true, 1);
    assert!(tally.bounded >= 50 && tally.tight > 0, "{tally:?}");
}
