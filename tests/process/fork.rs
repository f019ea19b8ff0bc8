//! A fork has none of the driver's threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{env, thread};

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Gate, Program, Result};
use support::memory::kernels::bump;
use support::{assert_refused, child};

// SAFETY: POSIX gives them these signatures.
unsafe extern "C" {
    fn fork() -> i32;
    fn waitpid(process: i32, status: &mut i32, options: i32) -> i32;
    safe fn alarm(seconds: u32) -> u32;
    safe fn _exit(status: i32) -> !;
}

/// Runs the current test again in a process with no other test, and says whether this is that one.
fn is_alone() -> bool {
    const ALONE: &str = "FORK_ALONE";
    let is_alone = env::var_os(ALONE).is_some();
    if !is_alone {
        let mut test = child::test(thread::current().name().unwrap());
        child::outcome(test.env(ALONE, "1").spawn().unwrap()).unwrap();
    }
    is_alone
}

/// Runs `work` in a fork, where it must succeed within a minute.
fn in_fork(work: impl FnOnce() -> Result<()>) {
    // SAFETY: the other threads of this process are the driver's and the harness's, which waits.
    let (process, mut status) = (unsafe { fork() }, -1);
    if process == 0 {
        alarm(60);
        _exit(catch_unwind(AssertUnwindSafe(|| work().unwrap())).is_err().into());
    }
    // SAFETY: it only writes the status.
    assert_eq!((unsafe { waitpid(process, &mut status, 0) }, status), (process, 0));
}

fn bumped(queue: &Queue, number: &mut Buffer<u32>) -> Result<u32> {
    launch!(queue, 1, bump(number))?;
    number.get(queue, 0)
}

#[test]
fn in_a_fork_every_call_is_an_error_that_names_it() -> Result<()> {
    if !is_alone() {
        return Ok(());
    }
    let queue = Queue::best()?;
    let mut number = Buffer::from_slice(&queue, &[0])?;
    assert_eq!(bumped(&queue, &mut number)?, 1);
    let mut both = Some((queue, number));
    in_fork(|| {
        let (queue, mut number) = both.take().unwrap();
        let outcomes = [
            launch!(queue, 1, bump(&mut number)),
            number.to_vec(&queue).map(drop),
            number.map(&queue).map(drop),
            number.fill(&queue, 3),
            queue.finish(),
            queue.mark().map(drop),
            Buffer::<u8>::zeroed(&queue, 1).map(drop),
            Gate::new(queue.context()).map(drop),
            Program::from_source(queue.context(), "kernel void idle() {}").map(drop),
            Queue::best().map(drop),
        ];
        for outcome in outcomes {
            assert_refused(outcome, ErrorKind::Forked, &["was forked"]);
        }
        // The queue, the buffer and their context are dropped here, which must not hang.
        Ok(())
    });
    let (queue, mut number) = both.unwrap();
    assert_eq!(bumped(&queue, &mut number)?, 2);
    Ok(())
}

#[test]
fn a_fork_from_before_the_first_call_works() {
    if is_alone() {
        in_fork(|| {
            let queue = Queue::best()?;
            assert_eq!(bumped(&queue, &mut Buffer::from_slice(&queue, &[6])?)?, 7);
            Ok(())
        });
    }
}
