//! What a launch does with its proof: which guards it runs with, how many builds it takes, and what it reports.

use cl_runtime::array::Array2;
use cl_runtime::ndarray::s;
use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Grid, GuardReason, Result};
use support::assert_refused;

use crate::harness::program;

fn profiling() -> Result<Queue> {
    Queue::builder(&Context::new(&Device::best()?)?).profiling().build()
}

/// How many guards the last launch of `work` has run with.
fn guards(queue: &Queue, work: impl FnOnce() -> Result<()>) -> Result<usize> {
    Ok(queue.timed(work)?.1.commands().last().unwrap().guards())
}

#[cl_kernel(source = "kernel void shift(global const int *from, global int *to, int by, int n) {
    int i = get_global_id(0);
    if (i < n) to[i] = from[i + by];
}")]
fn shift(from: &[i32], to: &mut [i32], by: i32, n: i32);

#[test]
fn each_launch_has_the_guards_that_its_own_numbers_need() -> Result<()> {
    let queue = profiling()?;
    let (from, mut to) =
        (Buffer::from_slice(&queue, &[1, 2, 3, 4, 5])?, Buffer::zeroed(&queue, 4)?);
    // The second round finds each launch among the recent ones.
    for _ in 0..2 {
        for by in [0, 1] {
            assert_eq!(guards(&queue, || launch!(queue, 8, shift(&from, &mut to, by, 4)))?, 0);
            assert_eq!(to.to_vec(&queue)?, [1, 2, 3, 4].map(|value| value + by));
        }
        for (from, by, n, name) in
            [(0..5, 2, 4, "from"), (0..5, -1, 4, "from"), (1..5, 1, 4, "from"), (0..5, 0, 5, "to")]
                .map(|(range, by, n, name)| (from.slice(range), by, n, name))
        {
            launch!(queue, 8, shift(&from, &mut to, by, n))?;
            assert_eq!(queue.finish().unwrap_err().fault().unwrap().argument(), Some(name));
            queue.context().clear_fault()?;
        }
    }
    Ok(())
}

#[cl_kernel(
    source = "kernel void pick(global const uint *index, global const int *from, global int *to) {
    size_t i = get_global_id(0);
    uint at = index[i];
    to[i] = from[at];
}"
)]
fn pick(index: &[u32], from: &[i32], to: &mut [i32]);

#[test]
fn a_profile_has_the_line_of_each_guard_and_the_reason() -> Result<()> {
    let queue = profiling()?;
    let (index, from) =
        (Buffer::from_slice(&queue, &[1, 0])?, Buffer::from_slice(&queue, &[5, 6])?);
    let mut to = Buffer::zeroed(&queue, 2)?;
    let ((), profile) = queue.timed(|| launch!(queue, 2, pick(&index, &from, &mut to)))?;
    let [guard] = profile.commands()[0].kept_guards() else { panic!("{profile}") };
    assert_eq!((guard.file(), guard.line(), guard.reason()), ("<source>", 4, GuardReason::Data));
    let ending = "pick has run with up to 1 guard, in 1 of 1 launches:\n  <source>:4: the index comes from data";
    assert!(profile.to_string().ends_with(ending), "{profile}");
    assert_eq!(to.to_vec(&queue)?, [6, 5]);
    Ok(())
}

#[test]
fn an_early_build_is_the_one_that_a_launch_of_an_odd_size_takes() -> Result<()> {
    let (queue, len) = (Queue::best()?, 1001);
    let (index, from) = (Buffer::zeroed(&queue, len)?, Buffer::from_slice(&queue, &[5, 6])?);
    let mut to = Buffer::zeroed(&queue, len)?;
    [kernel!(pick), kernel!(shift)].iter().try_for_each(|kernel| kernel.build(&queue))?;
    assert_eq!(queue.context().builds(), 2);
    launch!(queue, len, pick(&index, &from, &mut to))?;
    launch!(queue, len, shift(&from, &mut to, 1, 1))?;
    assert_eq!((queue.context().builds(), to.slice(..2).to_vec(&queue)?), (2, vec![6, 5]));
    Ok(())
}

#[cl_module(
    source = "kernel void clear(global int *x, int n) {
    if (get_global_id(0) < n) x[get_global_id(0)] = 0;
}",
    checked,
    proved
)]
mod strict {}

#[test]
fn a_proved_kernel_refuses_a_launch_that_needs_a_guard() -> Result<()> {
    let queue = Queue::best()?;
    let mut x = Buffer::from_slice(&queue, &[1, 2, 3])?;
    kernel!(strict::clear).build(&queue)?;
    let words = ["kernel `clear`", "`proved`", "<source>:2:", "not shown to stay in bounds"];
    assert_refused(launch!(queue, 4, strict::clear(&mut x, 4)), ErrorKind::Contract, &words);
    launch!(queue, 0, strict::clear(&mut x, 4))?;
    assert_eq!(x.to_vec(&queue)?, [1, 2, 3]);
    launch!(queue, 4, strict::clear(&mut x, 2))?;
    assert_eq!(x.to_vec(&queue)?, [0, 0, 3]);
    Ok(())
}

#[test]
fn a_run_time_kernel_can_demand_proofs_or_go_without() -> Result<()> {
    let queue = profiling()?;
    let program = program(&queue, "kernel void k(global int *x) { x[get_global_id(0)]++; }");
    let (kernel, mut x) = (program.checked_kernel::<&mut [i32]>("k")?, Buffer::zeroed(&queue, 2)?);
    assert_eq!(guards(&queue, || kernel.launch(&queue, 2, &mut x))?, 0);
    let kernel = kernel.with_all_guards();
    assert_eq!(guards(&queue, || kernel.launch(&queue, 2, &mut x))?, 1);
    let kernel = kernel.proved();
    assert_refused(kernel.launch(&queue, 3, &mut x), ErrorKind::Contract, &["test.cl:1:"]);
    assert_eq!(guards(&queue, || kernel.launch(&queue, 1, &mut x))?, 0);
    assert_eq!(x.to_vec(&queue)?, [3, 2]);
    Ok(())
}

#[test]
fn an_empty_grid_costs_no_build_of_its_own() -> Result<()> {
    let queue = profiling()?;
    let (index, from) = (Buffer::zeroed(&queue, 512)?, Buffer::from_slice(&queue, &[7])?);
    let mut to = Buffer::zeroed(&queue, 512)?;
    for groups in [0, 8, 0] {
        launch!(queue, Grid::of_groups(groups, 64), pick(&index, &from, &mut to))?;
    }
    assert_eq!((to.to_vec(&queue)?, queue.context().builds()), (vec![7; 512], 1));
    Ok(())
}

#[cl_kernel(source = "kernel void four(global int *x, int4 at) {
    if (x[0] == 0) return;
    x[at.x] = x[at.y] + x[at.z] + x[at.w];
}")]
fn four(x: &mut [i32], at: Int4);

#[test]
fn launches_that_need_sixteen_sets_of_guards_take_eight_builds_at_most() -> Result<()> {
    let queue = profiling()?;
    let mut x = Buffer::zeroed(&queue, 4)?;
    // The launch without guards comes last, and must still have none.
    for set in (0..16u32).rev() {
        let at = Int4::from([0, 1, 2, 3].map(|lane| if set >> lane & 1 == 1 { 4 } else { 3 }));
        let kept = guards(&queue, || launch!(queue, 1, four(&mut x, at)))?;
        assert!(kept >= set.count_ones() as usize && (set > 0 || kept == 0), "{kept} for {set:b}");
    }
    assert_eq!(queue.context().builds(), 8);
    Ok(())
}

#[cl_kernel(source = "#include <cl_runtime/array.h>
kernel void blend(ARRAY(const int, 2, from), ARRAY(int, 2, to)) {
    size_t i = get_global_id(0), j = get_global_id(1);
    if (j + 1 < SHAPE_OF(from, 1)) AT2(to, i, j) = AT2(from, i, j) + AT2(from, i, j + 1);
}")]
fn blend(from: &Array2<i32>, to: &mut Array2<i32>);

#[test]
fn strided_arrays_are_proved_on_each_axis() -> Result<()> {
    let queue = profiling()?;
    let host = cl_runtime::ndarray::Array2::from_shape_fn([6, 8], |(i, j)| (10 * i + j) as i32);
    let (from, mut to) = (Array2::from_ndarray(&queue, &host)?, Array2::zeros(&queue, [3, 3])?);
    let part = s![1..;2, 1..;-2];
    assert_eq!(
        guards(&queue, || launch!(
            queue,
            [3, 4],
            blend(&from.slice(part), &mut to.view_mut().reversed_axes())
        ))?,
        0
    );
    let view = host.slice(part);
    assert_eq!(to.to_ndarray()?.t(), &view.slice(s![.., ..3]) + &view.slice(s![.., 1..]));
    launch!(queue, [4, 4], blend(&from.slice(part), &mut to.view_mut()))?;
    assert_refused(queue.finish(), ErrorKind::Fault, &["axis 0"]);
    Ok(())
}

#[cl_kernel(source = "kernel void reverse(global int *x, local int *tile, int n) {
    int i = get_global_id(0), lane = get_local_id(0);
    if (i >= n) return;
    tile[lane] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[i] = tile[get_local_size(0) - 1 - lane];
}")]
fn reverse(x: &mut [i32], tile: Local<i32>, n: i32);

#[test]
fn an_early_return_needs_no_vote_if_it_splits_no_group() -> Result<()> {
    let (queue, grid) = (profiling()?, Grid::of_groups(3, 2));
    let mut x = Buffer::from_slice(&queue, &[1, 2, 3, 4])?;
    assert_eq!(guards(&queue, || launch!(queue, grid, reverse(&mut x, Local::new(2), 4)))?, 0);
    assert_eq!(x.to_vec(&queue)?, [2, 1, 4, 3]);
    launch!(queue, grid, reverse(&mut x, Local::new(2), 3))?;
    assert_refused(queue.finish(), ErrorKind::Fault, &["only a part of its group"]);
    Ok(())
}
