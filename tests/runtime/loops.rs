//! A loop runs in just the work-items that come to it. PoCL would otherwise have one decide for its group.

use cl_runtime::Result;
use cl_runtime::prelude::*;

#[cl_module("tests/kernels/loops.cl")]
mod unchecked {}

#[cl_module("tests/kernels/loops.cl", checked)]
mod checked {}

/// What the first eight of sixteen zeros have become after `launch`.
fn counts(launch: impl FnOnce(&Queue, &mut Buffer<i32>) -> Result<()>) -> Result<Vec<i32>> {
    let queue = Queue::best()?;
    let mut x = Buffer::zeroed(&queue, 16)?;
    launch(&queue, &mut x)?;
    x.slice(..8).to_vec(&queue)
}

macro_rules! assert_counts {
    ($kernel:ident, $expected:expr) => {
        // SAFETY: each of the eight work-items touches two of the sixteen elements.
        let plain = counts(|queue, x| unsafe { launch!(queue, (8, 8), unchecked::$kernel(x, 5)) })?;
        let guarded = counts(|queue, x| launch!(queue, (8, 8), checked::$kernel(x, 5)))?;
        assert_eq!([plain, guarded], [$expected; 2]);
    };
}

#[test]
fn a_loop_under_a_uniform_and_a_varying_condition_runs_where_one_holds() -> Result<()> {
    assert_counts!(under_either, [50, 50, 50, 0, 0, 0, 0, 0]);
    assert_counts!(in_helper, [50, 50, 50, 0, 0, 0, 0, 0]);
    Ok(())
}

#[test]
fn an_inner_loop_runs_once_for_each_turn_of_its_own_work_item() -> Result<()> {
    assert_counts!(in_uneven_loop, [50, 100, 150, 200, 250, 300, 350, 400]);
    Ok(())
}

#[test]
fn a_loop_behind_a_test_of_the_id_costs_no_second_build() -> Result<()> {
    let plain = counts(|queue, x| {
        // SAFETY: each of the eight work-items touches one of the sixteen elements.
        unsafe { launch!(queue, (8, 8), unchecked::after_bounds_test(x, 5)) }?;
        assert_eq!(queue.context().builds(), 1);
        Ok(())
    })?;
    assert_eq!(plain, [50, 50, 50, 50, 50, 0, 0, 0]);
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
