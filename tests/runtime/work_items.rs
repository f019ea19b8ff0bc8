//! Each work-item runs its own loops and keeps its own values. PoCL's compiler gets both wrong by default.

use cl_runtime::Result;
use cl_runtime::prelude::*;

#[cl_module("tests/kernels/work_items.cl")]
mod unchecked {}

#[cl_module("tests/kernels/work_items.cl", checked)]
mod checked {}

/// What the first eight of sixteen zeros have become after `launch`.
fn results(launch: impl FnOnce(&Queue, &mut Buffer<i32>) -> Result<()>) -> Result<Vec<i32>> {
    let queue = Queue::best()?;
    let mut x = Buffer::zeroed(&queue, 16)?;
    launch(&queue, &mut x)?;
    x.slice(..8).to_vec(&queue)
}

macro_rules! assert_both_give {
    ($kernel:ident, $expected:expr) => {
        let plain = results(|queue, x| {
            // SAFETY: the eight work-items stay within the sixteen elements, and do not race.
            unsafe { launch!(queue, (8, 8), unchecked::$kernel(x, 5)) }
        })?;
        let guarded = results(|queue, x| launch!(queue, (8, 8), checked::$kernel(x, 5)))?;
        assert_eq!([plain, guarded], [$expected; 2]);
    };
}

#[test]
fn a_loop_runs_in_just_the_work_items_that_come_to_it() -> Result<()> {
    assert_both_give!(under_either, [50, 50, 50, 0, 0, 0, 0, 0]);
    assert_both_give!(in_uneven_loop, [50, 100, 150, 200, 250, 300, 350, 400]);
    let beside_barrier = results(|queue, x| launch!(queue, (8, 8), checked::before_barrier(x, 5)))?;
    assert_eq!(beside_barrier, [100, 150, 200, 200, 250, 300, 350, 400]);
    Ok(())
}

#[test]
fn a_value_stays_as_it_was_read_though_its_memory_changes() -> Result<()> {
    assert_both_give!(rotate_in_place, [1, 2, 3, 4, 5, 6, 7, 0]);
    assert_both_give!(add_first_value, [3; 8]);
    Ok(())
}

#[test]
fn the_work_items_that_round_up_a_grid_run_no_loop() -> Result<()> {
    let queue = Queue::best()?;
    let [mut plain, mut guarded] = [(); 2].map(|()| Buffer::zeroed(&queue, 5000).unwrap());
    // SAFETY: there is an element for each work-item.
    unsafe { launch!(queue, 4099, unchecked::everywhere(&mut plain)) }?;
    launch!(queue, 4099, checked::everywhere(&mut guarded))?;
    let expected = Vec::from_iter((0..5000).map(|id| if id < 4099 { 50 } else { 0 }));
    assert!(plain.to_vec(&queue)? == expected, "unchecked");
    assert!(guarded.to_vec(&queue)? == expected, "checked");
    Ok(())
}
