//! The sanitizer: what it finds, what it must not, and how it is turned on.

mod barriers;
mod choosing;
mod generated;
mod races;
mod values;

use cl_runtime::prelude::*;
use cl_runtime::{Fault, FaultKind, Result, TypedKernel};

use crate::harness::{kernel, program};

/// A queue whose context sanitizes each kernel.
fn queue() -> Queue {
    let queue = Queue::best().unwrap();
    queue.context().sanitize().unwrap();
    queue
}

/// The fault that the launches so far have had, which is then cleared.
#[track_caller]
fn verdict(queue: &Queue) -> Option<Fault> {
    let outcome = queue.finish();
    queue.context().clear_fault().unwrap();
    outcome.err().map(|error| error.fault().unwrap_or_else(|| panic!("{error}")).clone())
}

/// `kernel void k(global int *x, global const int *y, int n)`, which nobody has checked.
struct Subject {
    text: String,
    queue: Queue,
    kernel: TypedKernel<(&'static mut [i32], &'static [i32], i32)>,
}

impl Subject {
    fn new(queue: &Queue, text: String) -> Self {
        let kernel = program(queue, &text).kernel("k");
        let kernel = kernel.unwrap_or_else(|error| panic!("{error}\n{text}"));
        Self { text, queue: queue.clone(), kernel }
    }

    /// Launches it with 64 zeros in `x`, and in `y` some edges of `int`.
    fn launch(&self, grid: impl Into<Grid>, n: i32) -> Result<()> {
        let mut x = Buffer::zeroed(&self.queue, 64)?;
        let y = Buffer::from_slice(&self.queue, &crate::subject::Y)?;
        // SAFETY: a sanitized kernel stays in its memory, and one that is not is given no index out of bounds.
        unsafe { self.kernel.launch(&self.queue, grid, (&mut x, &y, n)) }
    }

    #[track_caller]
    fn run(&self, grid: impl Into<Grid>, n: i32) -> Option<Fault> {
        self.launch(grid, n).unwrap_or_else(|error| panic!("{error}\n{}", self.text));
        verdict(&self.queue)
    }
}

/// The kind of a finding and some words of its message, or `None` for no finding.
type Expected = Option<(FaultKind, &'static str)>;

/// Runs each one-line body after `start`, on two groups of four. They share one kernel, since a build is slow.
#[track_caller]
fn cases(helpers: &str, start: &str, cases: &[(&str, Expected)]) {
    let numbered = || (0..).zip(cases);
    let lines = numbered().map(|(n, (body, _))| format!("if (n == {n}) {{ {body} }} // {n}\n"));
    let start = format!("int me = get_local_id(0), i = get_global_id(0);\n{start}\n");
    let subject = Subject::new(&queue(), kernel(helpers, &(start + &String::from_iter(lines))));
    for (n, &(body, expected)) in numbered() {
        match (subject.run((8, 4), n), expected) {
            (None, None) => {}
            (Some(fault), Some((kind, words))) => {
                let mut lines =
                    fault.rival().map(|rival| rival.line()).into_iter().chain([fault.line()]);
                let is_own =
                    |line: &str| line.ends_with(&format!("// {n}")) || helpers.contains(line);
                assert!(
                    lines.any(|line| is_own(subject.text.lines().nth(line - 1).unwrap())),
                    "{body}\n{fault}"
                );
                assert_eq!(fault.kind(), kind, "{body}\n{fault}");
                assert!(fault.to_string().contains(words), "{body}\n`{words}` is not in: {fault}");
            }
            (found, _) => {
                panic!("{body}\n{}", found.map_or("no finding".into(), |it| it.to_string()))
            }
        }
    }
}
