//! What the tests of `algo` share.

use cl_runtime::prelude::*;
use cl_runtime::{Result, algo};

/// Runs a test on the device's own kernels, and on the portable ones if those are others.
pub fn on_each_path(mut test: impl FnMut(&Queue, &mut fastrand::Rng) -> Result<()>) -> Result<()> {
    let (queue, mut rng) = (Queue::best()?, fastrand::Rng::with_seed(6));
    test(&queue, &mut rng)?;
    if queue.device().platform().name() == "NVIDIA CUDA" {
        println!("and now with the portable kernels");
        algo::force_portable(&queue, true);
        test(&queue, &mut rng)?;
    }
    Ok(())
}

/// Lengths around those of a warp, a tile and a span. Oclgrind interprets, and so gets short ones.
pub fn lengths(queue: &Queue) -> Vec<usize> {
    let long = [1920, 8191, 8192, 16_384, 16_385, 100_003, 3_000_001];
    let long = if is_interpreted(queue) { &[1921][..] } else { &long };
    [&[0, 1, 2, 3, 33], long].concat()
}

/// A length that takes several work-groups.
pub fn long(queue: &Queue) -> usize {
    if is_interpreted(queue) { 2001 } else { 300_007 }
}

fn is_interpreted(queue: &Queue) -> bool {
    queue.device().platform().name() == "Oclgrind"
}

/// As `assert_eq!`, but it shows only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len());
    if let Some(at) = found.iter().zip(expected).position(|(found, expected)| found != expected) {
        panic!("element {at} of {} is {:?}, not {:?}", found.len(), found[at], expected[at]);
    }
}
