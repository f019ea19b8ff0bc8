//! Random kernels. `FUZZ_SEED` and `FUZZ_TIMES` vary and lengthen a run.
//!
//! Each kernel is clean if `n` is 0. Any other `n` sets off the one fault that is planted under
//! that number, so one build serves many launches.
//!
//! PoCL miscompiles some unchecked kernels with barriers, so the reference is a twin without any. If a
//! longer run fails, Oclgrind with `-cl-opt-disable` gives a second opinion on which side is wrong.

mod source;

use fastrand::Rng;

use crate::harness::setting;
use crate::subject::Subject;
use source::{BARRIER_FREE, Barriers, GROUP, INPUTS, ROOM, Source};

const GRID: (usize, usize) = (2 * GROUP, GROUP);

fn check(barriers: Barriers, kernels: u64) {
    let mut rng = Rng::with_seed(setting("FUZZ_SEED") * 3 + barriers as u64);
    for _ in 0..kernels * setting("FUZZ_TIMES") {
        let (text, planted) = Source::generate(rng.fork(), barriers);
        let reference = format!("{BARRIER_FREE}{text}");
        let mut subject = Subject::new(text, "").with_unchecked(&reference);
        let mut random = |len| Vec::from_iter((0..len).map(|_| rng.i32(..) >> rng.u32(..32)));
        for round in 0..4 {
            if round == 2 {
                // Each planted fault would need a build of its own, so only the first is left to the prover.
                subject.assert_faults(
                    subject.run(GRID, &random(GRID.0 * ROOM), &random(INPUTS), 1),
                    "// 1",
                    planted[0],
                );
                subject = subject.with_all_guards();
            }
            let (x, y, text) = (random(GRID.0 * ROOM), random(INPUTS), &subject.text);
            let checked =
                subject.run(GRID, &x, &y, 0).unwrap_or_else(|why| panic!("{why}\n{text}"));
            // SAFETY: with `n` as 0, a generated kernel stays in bounds and has no race or
            // overflow.
            let unchecked = unsafe { subject.unchecked(GRID, &x, &y, 0) };
            assert_eq!(checked, unchecked, "y = {y:?}\n{text}");
        }
        let (x, y) = (random(GRID.0 * ROOM), random(INPUTS));
        for (n, words) in (1..).zip(planted) {
            subject.assert_faults(subject.run(GRID, &x, &y, n), &format!("// {n}"), words);
        }
    }
}

#[test]
fn kernels_without_barriers_keep_their_results_and_fault_where_planted() {
    check(Barriers::None, 2);
}

#[test]
fn kernels_with_uniform_barriers_keep_their_results_and_fault_where_planted() {
    check(Barriers::Uniform, 1);
}

#[test]
fn kernels_that_vote_at_barriers_keep_their_results_and_fault_where_planted() {
    check(Barriers::FromData, 1);
}
