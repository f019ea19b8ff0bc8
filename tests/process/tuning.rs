//! What the disk cache keeps of a tuning. The second test starts processes that run the first.

use std::{env, fs};

use cl_runtime::Result;
use cl_runtime::prelude::*;
use support::child;

#[cl_kernel(source = "kernel void idle(global T *x) {}")]
unsafe fn idle<T>(x: &mut [T]);

#[test]
fn a_process_tunes() -> Result<()> {
    let queue = Queue::new(&Context::new(&child::device()?)?)?;
    let change = env::var("TEST_CHANGE").unwrap_or_default();
    let kernel = if change == "source" { kernel!(idle::<u8>) } else { kernel!(idle::<i8>) };
    let (key, last) =
        (if change == "key" { "b" } else { "a" }, if change == "candidates" { 5 } else { 4 });
    let (mut x, mut has_run) = (Buffer::<u8>::zeroed(&queue, 4)?, false);
    let tuning = queue.tune([kernel], key, [1, 9, last], |queue, &len| {
        has_run = true;
        x.write(queue, &vec![0; len])
    });
    if change == "candidates" {
        println!("<{has_run}>");
        assert!(tuning.is_err());
        return Ok(());
    }
    let tuning = tuning?;
    assert_eq!((*tuning.best(), tuning.is_from_cache()), (4, !has_run));
    println!("<{has_run}>");
    Ok(())
}

#[test]
fn the_next_process_measures_only_if_something_has_changed_or_is_damaged() {
    let folder = tempfile::tempdir().unwrap();
    let measures = |change: &str| {
        let mut command = child::test("tuning::a_process_tunes");
        command.env("CL_RUNTIME_CACHE", folder.path()).env("TEST_CHANGE", change);
        child::outcome(command.spawn().unwrap())
            .unwrap_or_else(|why| panic!("{why}"))
            .contains("<true>")
    };
    assert_eq!(
        ["", "", "key", "source", "candidates", "key"].map(measures),
        [true, false, true, true, true, false]
    );
    for entry in fs::read_dir(&folder).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = fs::read(&path).unwrap();
        let last_time = bytes.len() - 16;
        bytes[last_time] ^= 1;
        fs::write(path, bytes).unwrap();
    }
    assert_eq!(["", ""].map(measures), [true, false]);
}
