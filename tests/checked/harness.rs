//! Runs a kernel from a text, in which a comment marks the line that must fault.

use cl_runtime::prelude::*;
use cl_runtime::{Error, ErrorKind, Fault, Program, Result};

/// Elements on each side of a slice, which no kernel may change.
const MARGIN: usize = 37;
const UNTOUCHED: i32 = 0x5a5a_5a5a;

/// The queue of the current test. A new context takes a GPU longer than most of these tests do.
pub fn queue() -> Queue {
    thread_local!(static QUEUE: Queue = Queue::best().unwrap());
    QUEUE.with(Queue::clone)
}

/// The number in the variable `FUZZ_SEED` or `FUZZ_TIMES`, or 1 if that is not set.
pub fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(1, |value| value.parse().expect(name))
}

pub fn program(queue: &Queue, text: &str) -> Program {
    Program::builder(queue.context()).source("test.cl", text).build().unwrap()
}

/// Launches `kernel void k(global int *x, global const int *y, int n)` on slices that hold `x` and `y`.
///
/// It gives what `x` holds afterwards, and asserts that the memory around `x` is as it was.
#[track_caller]
pub fn run(text: &str, grid: impl Into<Grid>, x: &[i32], y: &[i32], n: i32) -> Result<Vec<i32>> {
    let queue = queue();
    let kernel = program(&queue, text).checked_kernel::<(&mut [i32], &[i32], i32)>("k")?;
    let framed = |inner: &[i32]| [&[UNTOUCHED; MARGIN], inner, &[UNTOUCHED; MARGIN]].concat();
    let mut all_x = Buffer::from_slice(&queue, &framed(x)).unwrap();
    let all_y = Buffer::from_slice(&queue, &framed(y)).unwrap();
    let (inside_x, inside_y) = (MARGIN..MARGIN + x.len(), MARGIN..MARGIN + y.len());
    kernel.launch(
        &queue,
        grid,
        (&mut all_x.slice_mut(inside_x.clone()), &all_y.slice(inside_y), n),
    )?;
    let outcome = queue.finish();
    queue.context().clear_fault().unwrap();
    let after = all_x.to_vec(&queue).unwrap();
    assert_eq!(after, framed(&after[inside_x.clone()]), "it wrote outside its slice:\n{text}");
    assert_eq!(all_y.to_vec(&queue).unwrap(), framed(y), "it wrote its input:\n{text}");
    outcome.map(|()| after[inside_x].to_vec())
}

/// The text of a kernel for [`run`] that has this `body`, after these `helpers`.
pub fn kernel(helpers: &str, body: &str) -> String {
    format!("{helpers}\nkernel void k(global int *x, global const int *y, int n) {{\n{body}\n}}\n")
}

/// Asserts that `outcome` is a fault in the line of `text` that has `// FAULT`, with `words` in its message.
#[track_caller]
pub fn assert_faults<T: std::fmt::Debug>(outcome: Result<T>, text: &str, words: &str) -> Fault {
    let error: Error = outcome.expect_err(text);
    assert_eq!(error.kind(), ErrorKind::Fault, "{error}");
    let (fault, line) =
        (error.fault().unwrap(), text.lines().position(|line| line.contains("// FAULT")));
    assert_eq!(Some(fault.line() - 1), line, "{error}");
    assert!(error.to_string().contains(words), "`{words}` is not in: {error}");
    fault.clone()
}
