//! One cache folder, and a device whose extensions differ between processes while its names do not.

use std::thread;

use cl_runtime::Result;
use cl_runtime::prelude::*;
use support::child;
use support::faulty::{self, driver};

// SAFETY: the one work-item writes the first element.
#[cl_kernel(
    source = "kernel void has_doubles(global uint *answer) {
    #ifdef cl_khr_fp64
        *answer = 1;
    #endif
    }",
    requires(grid.end(0) == 1, answer.len() > 0),
    unsafe(in_bounds)
)]
fn has_doubles(answer: &mut [u32]);

#[test]
fn a_kernel_that_was_built_for_other_extensions_is_not_taken_from_the_cache() -> Result<()> {
    if let Some(role) = faulty::role() {
        driver().disguise.lacks_doubles = role == "without";
        let queue = Queue::best()?;
        let mut answer = Buffer::zeroed(&queue, 1)?;
        launch!(queue, 1, has_doubles(&mut answer))?;
        assert_eq!(answer.get(&queue, 0)? == 1, queue.device().has_extension("cl_khr_fp64"));
        println!("hits: {}", queue.context().cache_hits());
        return Ok(());
    }
    let cache = tempfile::tempdir().unwrap();
    let is_hit = |role| {
        let mut test = child::test(thread::current().name().unwrap());
        faulty::put_in_front(&mut test, &faulty::library(), role, cache.path());
        child::outcome(test.spawn().unwrap())
            .unwrap_or_else(|why| panic!("{why}"))
            .contains("hits: 1")
    };
    let are_alike = !child::device()?.has_extension("cl_khr_fp64");
    assert_eq!(["with", "without", "with", "without"].map(is_hit), [false, are_alike, true, true]);
    Ok(())
}
