//! The work-groups of a grid that is given none: awkward sizes, and private arrays on PoCL's stack.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;

#[cl_module("tests/kernels/groups.cl")]
mod unchecked {}

#[cl_module("tests/kernels/groups.cl", checked)]
mod checked {}

/// What `number` writes on a grid of these sizes, with room for a few work-items too many.
fn numbered(sizes: &[usize]) -> Vec<u32> {
    let items = sizes.iter().product::<usize>() as u32;
    (0..items).map(|item| item + items).chain([0; 600]).collect()
}

#[test]
fn each_work_item_of_an_awkward_grid_runs_once_and_sees_the_true_size() -> Result<()> {
    let queue = Queue::best()?;
    for sizes in
        [&[1][..], &[7], &[257], &[10_007], &[4099, 3], &[3, 4099], &[67, 71], &[17, 19, 23]]
    {
        let expected = numbered(sizes);
        let [mut plain, mut guarded] =
            [(); 2].map(|()| Buffer::zeroed(&queue, expected.len()).unwrap());
        // SAFETY: there is an element for each work-item.
        unsafe { launch!(queue, sizes, unchecked::number(&mut plain)) }?;
        launch!(queue, sizes, checked::number(&mut guarded))?;
        assert!(plain.to_vec(&queue)? == expected, "unchecked, on {sizes:?}");
        assert!(guarded.to_vec(&queue)? == expected, "checked, on {sizes:?}");
    }
    Ok(())
}

#[test]
fn an_awkward_grid_keeps_its_offset() -> Result<()> {
    let (queue, grid) = (Queue::best()?, Grid::from(4099).with_offset(5));
    let [mut plain, mut guarded] = [(); 2].map(|()| Buffer::zeroed(&queue, 4700).unwrap());
    // SAFETY: there is an element for each work-item.
    unsafe { launch!(queue, grid, unchecked::shifted(&mut plain)) }?;
    launch!(queue, grid, checked::shifted(&mut guarded))?;
    let expected = Vec::from_iter((0..4700).map(|i| if (5..4104).contains(&i) { 5 } else { 0 }));
    assert!(plain.to_vec(&queue)? == expected && guarded.to_vec(&queue)? == expected);
    Ok(())
}

#[test]
fn a_dimension_that_the_body_does_not_ask_about_is_not_padded() -> Result<()> {
    let queue = Queue::best()?;
    let mut counts = Buffer::zeroed(&queue, 4099)?;
    // SAFETY: there is an element for each column, and it is changed atomically.
    unsafe { launch!(queue, [4099, 67], unchecked::count_columns(&mut counts)) }?;
    assert!(counts.to_vec(&queue)? == [67; 4099]);
    Ok(())
}

#[test]
fn any_number_of_awkward_sizes_cost_one_further_build() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 8192)?;
    // SAFETY: there is an element for each work-item.
    unsafe { launch!(queue, 8192, unchecked::number(&mut out)) }?;
    let before = queue.context().builds();
    for size in 5001..5040 {
        // SAFETY: as above.
        unsafe { launch!(queue, size, unchecked::number(&mut out)) }?;
    }
    queue.finish()?;
    assert_eq!(queue.context().builds(), before + 1);
    Ok(())
}

#[test]
fn a_body_that_can_tell_its_groups_gets_no_added_work_items() -> Result<()> {
    let queue = Queue::best()?;
    let [mut plain, mut guarded] = [(); 2].map(|()| Buffer::zeroed(&queue, 1).unwrap());
    // SAFETY: it touches only the one element, and atomically.
    unsafe { launch!(queue, 4099, unchecked::count_by_groups(&mut plain)) }?;
    launch!(queue, 4099, checked::count_by_groups(&mut guarded))?;
    assert_eq!([plain.get(&queue, 0)?, guarded.get(&queue, 0)?], [4099; 2]);
    Ok(())
}

#[test]
fn large_private_arrays_get_groups_that_fit_the_stack() -> Result<()> {
    let queue = Queue::best()?;
    let [mut plain, mut guarded] = [(); 2].map(|()| Buffer::zeroed(&queue, 1024).unwrap());
    let expected = Vec::from_iter((0..1024).map(|item| item * (item * 7 % 8192)));
    // SAFETY: there is an element for each work-item.
    unsafe { launch!(queue, 1024, unchecked::tabulate(&mut plain, 7)) }?;
    launch!(queue, 1024, checked::tabulate(&mut guarded, 7))?;
    assert!(plain.to_vec(&queue)? == expected && guarded.to_vec(&queue)? == expected);

    let large_groups = launch!(queue, (1024, 256), checked::tabulate(&mut guarded, 7));
    if queue.device().platform().name() == "Portable Computing Language" {
        assert_refused(
            large_groups,
            ErrorKind::Grid,
            &["take 32768 bytes for each work-item", "use at most"],
        );
    } else {
        assert!(large_groups.and_then(|()| guarded.to_vec(&queue))? == expected);
    }
    Ok(())
}
