//! `Queue::tune`. `tests/process` has its use of the disk cache.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;

#[cl_kernel(source = "kernel void mark(global int *x, uint at) { x[at] = 1; }")]
fn mark(x: &mut [i32], at: u32);

/// No earlier run has left times under it.
fn new_key() -> String {
    fastrand::u64(..).to_string()
}

#[test]
fn each_candidate_has_a_time_or_a_refusal_and_the_best_has_the_least_time() -> Result<()> {
    let queue = Queue::best()?;
    let (mut x, mut runs) = (Buffer::zeroed(&queue, 1)?, [0; 3]);
    let groups = [1, 1 << 30, 1];
    let tuning = queue.tune([kernel!(mark)], &new_key(), 0..3, |queue, &index| {
        runs[index] += 1;
        launch!(queue, Grid::of_groups(1, groups[index]), mark(&mut x, 0))
    })?;
    let [first, refused, last] = tuning.trials() else { panic!("{tuning}") };
    assert_eq!(
        (refused.time, refused.refusal.as_ref().map(|why| why.kind())),
        (None, Some(ErrorKind::Grid))
    );
    assert_eq!(*tuning.best(), if first.time.unwrap() <= last.time.unwrap() { 0 } else { 2 });
    assert!(matches!(runs, [3..=8, 1, 3..=8]) && runs.contains(&8), "{runs:?}");
    assert!(tuning.to_string().contains("\n1  refused: kernel `mark`"), "{tuning}");
    assert_eq!((tuning.is_from_cache(), x.get(&queue, 0)?), (false, 1));
    Ok(())
}

#[test]
fn a_tuning_that_can_tell_nothing_is_an_error() -> Result<()> {
    let queue = Queue::best()?;
    let mut x = Buffer::zeroed(&queue, 1)?;
    let mut tune = |sizes: &[usize], at, is_misdirected| {
        queue.tune([], &new_key(), sizes.to_vec(), |given, &size| {
            let used = if is_misdirected { &queue } else { given };
            launch!(used, (1, size), mark(&mut x, at))
        })
    };
    assert_refused(tune(&[], 0, false), ErrorKind::InvalidInput, &["no candidate"]);
    assert_refused(
        tune(&[2, 3], 0, false),
        ErrorKind::Grid,
        &["every candidate is refused, first 2"],
    );
    assert_refused(tune(&[1], 0, true), ErrorKind::InvalidInput, &["enqueued nothing"]);
    assert_refused(tune(&[1], 1, false), ErrorKind::Fault, &["x[1]"]);
    Ok(())
}
