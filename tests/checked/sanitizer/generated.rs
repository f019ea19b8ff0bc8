//! Random kernels with barriers, whose races a model on the host lists by brute force.
//!
//! Each kernel is clean if `n` is 0. Any other `n` adds one access, or weakens or removes one barrier, which
//! may or may not make a race. `FUZZ_SEED` and `FUZZ_TIMES` vary and lengthen a run.

use std::collections::HashSet;

use cl_runtime::prelude::*;
use cl_runtime::{FaultKind, RaceCause};
use fastrand::Rng;

use super::{Subject, queue};
use crate::harness::{kernel, setting};

const GROUP: usize = 4;
const ITEMS: usize = 3 * GROUP;
/// The bytes that are used of each memory.
const ROOM: usize = 64;
const FENCES: [&str; 4] = [
    "0",
    "CLK_GLOBAL_MEM_FENCE",
    "CLK_LOCAL_MEM_FENCE",
    "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE",
];
/// The line of the first step.
const FIRST_LINE: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Read,
    /// It writes this times the work-item's id, plus 1.
    Write(usize),
    Atomic,
}

#[derive(Clone, Copy)]
enum Step {
    /// The work-items whose id is a multiple of `every` access the element `id * stride + shift`, wrapped around.
    Access {
        is_local: bool,
        kind: Kind,
        width: usize,
        every: usize,
        stride: usize,
        shift: usize,
        only_for: Option<i32>,
    },
    /// Its fences index [`FENCES`]. For one `n` it has others, or else is not there.
    Barrier { fences: usize, exception: (i32, Option<usize>) },
}

impl Step {
    fn access(rng: &mut Rng, only_for: Option<i32>) -> Self {
        let kind =
            [Kind::Read, Kind::Read, Kind::Write(0), Kind::Write(1), Kind::Atomic][rng.usize(..5)];
        let width = if kind == Kind::Atomic { 4 } else { 1 << rng.usize(..4) };
        let (every, stride) = ([1, 1, 2, 5, ITEMS][rng.usize(..5)], rng.usize(..3));
        Self::Access {
            is_local: rng.bool(),
            kind,
            width,
            every,
            stride,
            shift: rng.usize(..ROOM),
            only_for,
        }
    }

    fn code(self) -> String {
        match self {
            Self::Barrier { fences, exception: (n, None) } => {
                format!("if (n != {n}) barrier({});", FENCES[fences])
            }
            Self::Barrier { fences, exception: (n, Some(others)) } => {
                format!(
                    "if (n == {n}) barrier({}); else barrier({});",
                    FENCES[others], FENCES[fences]
                )
            }
            Self::Access { is_local, kind, width, every, stride, shift, only_for } => {
                let (space, memory, id) =
                    if is_local { ("local", "tile", "me") } else { ("global", "x", "i") };
                let ty = ["uchar", "ushort", "uint", "ulong"][width.ilog2() as usize];
                let place = format!(
                    "((volatile {space} {ty} *){memory})[({id} * {stride} + {shift}) % {}]",
                    ROOM / width
                );
                let access = match kind {
                    Kind::Read => format!("sum += {place};"),
                    Kind::Write(factor) => format!("{place} = {id} * {factor} + 1;"),
                    Kind::Atomic => format!("atomic_inc(&{place});"),
                };
                let when = only_for.map_or(String::new(), |n| format!("n == {n} && "));
                format!("if ({when}{id} % {every} == 0) {access}")
            }
        }
    }
}

/// One work-item's access to one byte.
struct Touch {
    line: usize,
    item: usize,
    kind: Kind,
    value: u8,
    /// How many barriers it has passed, and how many that had been after the last that fences this memory.
    barriers: usize,
    fenced: usize,
}

/// The line and the work-item of each side, and the cause.
type Race = ([(usize, usize); 2], RaceCause);

/// Each race that `n` leads to.
fn races(steps: &[Step], n: i32) -> HashSet<Race> {
    // Global memory, and then each group's local memory.
    let mut bytes = Vec::from_iter((0..ROOM * (1 + ITEMS / GROUP)).map(|_| Vec::<Touch>::new()));
    let (mut barriers, mut fenced, mut races) = (0, [0; 2], HashSet::new());
    for (line, &step) in (FIRST_LINE..).zip(steps) {
        match step {
            Step::Barrier { fences, exception } => {
                let Some(fences) = (if exception.0 == n { exception.1 } else { Some(fences) })
                else {
                    continue;
                };
                barriers += 1;
                (0..2)
                    .filter(|side| fences >> side & 1 == 1)
                    .for_each(|side| fenced[side] = barriers);
            }
            Step::Access { only_for: Some(other), .. } if other != n => {}
            Step::Access { is_local, kind, width, every, stride, shift, .. } => {
                for item in 0..ITEMS {
                    let (id, memory) =
                        if is_local { (item % GROUP, 1 + item / GROUP) } else { (item, 0) };
                    let start = memory * ROOM + (id * stride + shift) % (ROOM / width) * width;
                    let value = if let Kind::Write(factor) = kind { id * factor + 1 } else { 0 };
                    for (earlier, value) in bytes[start..]
                        .iter_mut()
                        .zip(value.to_le_bytes())
                        .take(width)
                        .filter(|_| id % every == 0)
                    {
                        let own = Touch {
                            line,
                            item,
                            kind,
                            value,
                            barriers,
                            fenced: fenced[usize::from(is_local)],
                        };
                        races.extend(earlier.iter().filter_map(|other| race(other, &own)));
                        earlier.push(own);
                    }
                }
            }
        }
    }
    races
}

fn race(earlier: &Touch, later: &Touch) -> Option<Race> {
    let is_harmless = match (earlier.kind, later.kind) {
        (Kind::Write(_), Kind::Write(_)) => earlier.value == later.value,
        (one, other) => one == other,
    };
    let cause = match () {
        _ if is_harmless || earlier.item == later.item => return None,
        _ if earlier.item / GROUP != later.item / GROUP => RaceCause::OtherGroup,
        _ if earlier.barriers < later.fenced => return None,
        _ if earlier.barriers < later.barriers => RaceCause::WrongFence,
        _ => RaceCause::MissingBarrier,
    };
    Some(([earlier, later].map(|one| (one.line, one.item)), cause))
}

/// A kernel's steps, its text, and how many values `n` has.
fn generate(rng: &mut Rng) -> (Vec<Step>, String, i32) {
    let (mut steps, mut count) = (Vec::new(), 1);
    while steps.len() < 24 {
        let step = match rng.usize(..24) {
            0 => Step::Barrier {
                fences: rng.usize(1..4),
                exception: (count, rng.bool().then(|| rng.usize(1..3))),
            },
            1 | 2 => Step::access(rng, Some(count)),
            _ => Step::access(rng, None),
        };
        steps.push(step);
        count += i32::from(!matches!(step, Step::Access { only_for: None, .. }));
        if !races(&steps, 0).is_empty() {
            steps.pop();
        }
    }
    let start =
        "local ulong tile[8]; ulong sum = 0; uint me = get_local_id(0), i = get_global_id(0);
        tile[me] = tile[4 + me] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);\n";
    let lines = String::from_iter(steps.iter().map(|step| step.code() + "\n"));
    (steps, kernel("", &format!("{start}{lines}x[32 + i] = sum;")), count)
}

/// Has `judge` launch each kernel with each `n`, given the model's races. Both verdicts have to occur.
fn for_each_launch(queue: &Queue, kernels: u64, judge: impl Fn(&Subject, i32, &HashSet<Race>)) {
    let (mut rng, mut counts) = (Rng::with_seed(setting("FUZZ_SEED")), [0; 2]);
    for _ in 0..kernels * setting("FUZZ_TIMES") {
        let (steps, text, count) = generate(&mut rng);
        let subject = Subject::new(queue, text);
        for n in 0..count {
            let races = races(&steps, n);
            judge(&subject, n, &races);
            counts[usize::from(!races.is_empty())] += 1;
        }
    }
    println!("{} launches without a race, and {} with one", counts[0], counts[1]);
    assert!(counts.iter().all(|&count| count > kernels), "{counts:?}");
}

#[test]
fn each_finding_is_one_of_the_races_of_the_model_and_none_is_missed() {
    for_each_launch(&queue(), 2, |subject, n, races| {
        let (fault, text) = (subject.run((ITEMS, GROUP), n), &subject.text);
        assert_eq!(fault.is_some(), !races.is_empty(), "n = {n}: {fault:?} {races:?}\n{text}");
        let Some(fault) = fault else { return };
        assert_eq!(fault.kind(), FaultKind::Race, "n = {n}: {fault}\n{text}");
        let rival = fault.rival().unwrap();
        let (own, other) =
            ((fault.line(), fault.work_item()[0]), (rival.line(), rival.work_item()[0]));
        let is_listed =
            [[own, other], [other, own]].iter().any(|&both| races.contains(&(both, rival.cause())));
        assert!(is_listed, "n = {n}: {fault}\n{races:?}\n{text}");
    });
}

#[test]
#[ignore = "`./dev test-drivers` runs it under Oclgrind, with a file in `OCLGRIND_LOG`"]
fn oclgrind_agrees_with_the_model() {
    let log = std::env::var("OCLGRIND_LOG").unwrap();
    let reports = || std::fs::read_to_string(&log).unwrap().matches("data race").count();
    for_each_launch(&Queue::best().unwrap(), 10, |subject, n, races| {
        let before = reports();
        assert!(subject.run((ITEMS, GROUP), n).is_none());
        // Oclgrind keeps only a work-item's first write of a byte, and so can miss that a later one differs.
        let is_write = |&(line, _): &(usize, usize)| {
            subject.text.lines().nth(line - 1).unwrap().contains("] = ")
        };
        if reports() == before
            && !races.is_empty()
            && races.iter().all(|(both, _)| both.iter().all(is_write))
        {
            return println!("Oclgrind has missed a race of two writes");
        }
        assert_eq!(reports() > before, !races.is_empty(), "n = {n}: {races:?}\n{}", subject.text);
    });
}
