//! Each capability, in a context of its own. A wrong answer panics, and anything else is an `Err`.

use std::time::Duration;

use cl_runtime::ndarray::{array, s};
use cl_runtime::prelude::*;
use cl_runtime::{
    Array, Event, Gate, Image2d, ImageFormat, Memory, Program, Rect, Refused, Result, Sampler, algo,
};

pub use support::memory::kernels::bump;

pub type Part = (&'static str, fn(&Device) -> Result<()>);

macro_rules! parts {
    ($($part:ident),+) => { &[$((stringify!($part), $part)),+] };
}

pub const PARTS: &[Part] = parts![
    launches,
    checked_launches,
    transfers,
    maps,
    kinds_of_memory,
    host_memory,
    several_queues,
    passing_on,
    events,
    images,
    saved_programs,
    profiles,
    primitives,
    arrays,
    handles
];

fn queue(device: &Device) -> Result<Queue> {
    Queue::new(&Context::new(device)?)
}

#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C)]
struct Pair {
    small: u8,
    large: u32,
}

// SAFETY: there is one work-item, and one of each element.
#[cl_kernel(
    source = "kernel void add(global Pair *sum, Pair pair, global const uint *more, local uint *held) {
        *held = more ? more[get_global_id(0)] : 0;
        sum->large += pair.small + pair.large + *held + BONUS;
    }",
    requires(grid.end(0) == 1, sum.len() == 1, more.is_none() || more.len() == 1, held.len() == 1),
    unsafe(in_bounds)
)]
fn add(
    sum: &mut [Pair],
    pair: Pair,
    more: Option<&[u32]>,
    held: Local<u32>,
    #[cl(define)] BONUS: u8,
);

fn launches(device: &Device) -> Result<()> {
    let (queue, pair) = (queue(device)?, Pair { small: 1, large: 10 });
    let (mut sum, more) =
        (Buffer::from_slice(&queue, &[pair])?, Buffer::from_slice(&queue, &[100])?);
    launch!(queue, 1, add(&mut sum, pair, Some(&more), Local::new(1), 3))?;
    launch!(queue, 1, add(&mut sum, pair, None, Local::new(1), 3))?;
    assert_eq!(sum.get(&queue, 0)?, Pair { small: 1, large: 138 });
    Ok(())
}

#[cl_kernel(source = "kernel void put(global uint *x, uint at) {
#ifndef __NO_SUCH_VENDOR__
    x[at] = 1;
#endif
}")]
fn put(x: &mut [u32], at: u32);

fn checked_launches(device: &Device) -> Result<()> {
    let queue = queue(device)?;
    let mut x = Buffer::zeroed(&queue, 2)?;
    launch!(queue, 1, put(&mut x, 2))?;
    let error = x.to_vec(&queue).expect_err("a fault was lost");
    assert_eq!(error.fault().ok_or_else(|| error.clone())?.index(), Some(2));
    queue.context().clear_fault()?;
    launch!(queue, 1, put(&mut x, 1))?;
    assert_eq!(x.to_vec(&queue)?, [0, 1]);
    Ok(())
}

fn transfers(device: &Device) -> Result<()> {
    let queue = queue(device)?;
    let mut table = Buffer::zeroed(&queue, 4)?;
    table.write(&queue, &[1u32, 2, 3, 4])?;
    table.resize(&queue, 6, 5)?;
    table.write_rect(&queue, Rect::new([0, 0], [1, 2], [2, 3]), &[7, 8])?;
    let mut column = [0; 3];
    table.try_clone(&queue)?.read_rect(&queue, Rect::new([0, 0], [1, 3], [2, 3]), &mut column)?;
    assert_eq!(column, [7, 8, 5]);
    let mut odd = Buffer::zeroed(&queue, 2)?;
    odd.fill(&queue, [1u8, 2, 3])?;
    assert_eq!(odd.to_vec(&queue)?, [[1, 2, 3]; 2]);
    Ok(())
}

/// It is as good as before, unless its context has failed. The sweep does not get to see this error.
fn for_a_retry<T>(refused: Refused<Buffer<T>>) -> Buffer<T> {
    assert!(crate::names_the_cause(refused.error()), "{refused}");
    refused.into_inner()
}

fn maps(device: &Device) -> Result<()> {
    let queue = queue(device)?;
    let mut numbers = Buffer::zeroed(&queue, 2)?;
    numbers.map_uninit(&queue)?.write_copy_of_slice(&[1, 2]);
    launch!(queue, 2, bump(&mut numbers))?;
    let (one, other) = (numbers.map(&queue)?, numbers.map(&queue)?);
    assert_eq!([one[0], other[1]], [2, 3]);
    std::mem::forget(one);
    other.unmap()?;
    let mut mapped =
        numbers.into_mapped(&queue).or_else(|refused| for_a_retry(refused).into_mapped(&queue))?;
    mapped[0] += 5;
    assert_eq!(mapped.unmap()?.to_vec(&queue)?, [7, 3]);
    Ok(())
}

fn kinds_of_memory(device: &Device) -> Result<()> {
    let queue = queue(device)?;
    for &kind in Memory::ALL.iter().filter(|&&kind| device.supports(kind)) {
        let mut numbers = Buffer::from_slice_in(&queue, &[1, 2], kind)?;
        numbers.slice_mut(1..).fill(&queue, 4)?;
        numbers.map_mut(&queue)?[0] += 1;
        launch!(queue, 2, bump(&mut numbers))?;
        assert_eq!(numbers.to_vec(&queue)?, [3, 5], "{kind:?}");
    }
    Ok(())
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C, align(512))]
struct Page {
    first: u32,
}

fn host_memory(device: &Device) -> Result<()> {
    let queue = queue(device)?;
    let mut pages = Buffer::from_vec(&queue, vec![Page { first: 1 }]).map_err(|refused| {
        let error = refused.error().clone();
        assert!(matches!(refused.into_inner()[..], [Page { first: 1 }]));
        error
    })?;
    pages.copy_from(&queue, &Buffer::from_slice(&queue, &[Page { first: 2 }])?)?;
    let pages = pages.into_vec(&queue).or_else(|refused| for_a_retry(refused).into_vec(&queue))?;
    assert_eq!(pages[0].first, 2);
    Ok(())
}

fn several_queues(device: &Device) -> Result<()> {
    let first = queue(device)?;
    let half = device.limits().slice_alignment / 4;
    let mut numbers = Buffer::from_slice(&first, &vec![0; 2 * half])?;
    launch!(first, 2 * half, bump(&mut numbers))?;
    let second = Queue::builder(first.context()).out_of_order().build()?;
    let (mut low, mut high) = numbers.split_at_mut(half);
    launch!(second, half, bump(&mut high))?;
    low.fill(&first, 7)?;
    assert_eq!(high.get(&first, 0)?, 2);
    launch!(second, 2 * half, bump(&mut numbers))?;
    assert_eq!(numbers.to_vec(&first)?, [vec![8; half], vec![3; half]].concat());
    second.finish()
}

/// The last read conflicts with nothing of the first queue, and still depends on its launch.
fn passing_on(device: &Device) -> Result<()> {
    let first = queue(device)?;
    let second = Queue::new(first.context())?;
    let (mut numbers, mut copy) =
        (Buffer::from_slice(&first, &[1])?, Buffer::from_slice(&second, &[0])?);
    launch!(first, 1, bump(&mut numbers))?;
    copy.copy_from(&second, &numbers)?;
    assert_eq!(copy.get(&second, 0)?, 2);
    Ok(())
}

fn events(device: &Device) -> Result<()> {
    let queue = queue(device)?;
    let (mut numbers, mut back) = (Buffer::zeroed(&queue, 2)?, [0; 2]);
    let gate = Gate::new(queue.context())?;
    queue.wait_for(gate.event())?;
    drop(numbers.start_write(&queue, vec![1, 2])?);
    launch!(queue, 2, bump(&mut numbers))?;
    let (read, done) = (numbers.start_read(&queue, vec![0; 2])?, queue.mark()?);
    gate.open()?;
    let executor = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(executor.block_on(read)?, [2, 3]);
    assert!(done.wait_timeout(Duration::from_secs(60))?);
    cl_runtime::scope(|scope| {
        scope.write(&queue, &mut numbers, &[5, 6])?;
        scope.read(&queue, &numbers, &mut back)
    })?;
    assert_eq!(back, [5, 6]);
    Ok(())
}

// SAFETY: the one work-item writes the first pixel, and a sampler allows any coordinates.
#[cl_kernel(
    source = "kernel void blend(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
        write_imagef(to, (int2)(0, 0), read_imagef(from, how, (float2)(1.0f, 0.5f)));
    }",
    requires(grid.end(0) == 1, to.width() > 0, to.height() > 0, from.is_float(), to.is_float()),
    unsafe(in_bounds)
)]
fn blend(from: &Image2d, how: Sampler, to: &mut Image2d);

fn images(device: &Device) -> Result<()> {
    let queue = queue(device)?;
    let mut from = Image2d::from_slice(&queue, [2, 1], ImageFormat::R_F32, &[2.0f32, 4.0])?;
    let mut to = Image2d::zeroed(&queue, [2, 1], ImageFormat::R_F32)?;
    launch!(queue, 1, blend(&from, Sampler::LINEAR, &mut to))?;
    from.copy_from(&queue, &to)?;
    assert_eq!(from.to_vec::<f32>(&queue)?, [3.0, 0.0]);
    Ok(())
}

pub fn saved_programs(device: &Device) -> Result<()> {
    let queue = queue(device)?;
    let source = "typedef uint count; kernel void set(global count *x, uint to) { *x = to; }";
    let bytes = Program::from_source(queue.context(), source)?.to_bytes()?;
    // SAFETY: the bytes are from `to_bytes`.
    let set = unsafe { Program::from_bytes(queue.context(), &bytes) }?
        .kernel::<(&mut [u32], u32)>("set")?;
    let mut number = Buffer::zeroed(&queue, 1)?;
    // SAFETY: there is one work-item, and one element.
    unsafe { set.launch(&queue, 1, (&mut number, 9)) }?;
    assert_eq!(number.get(&queue, 0)?, 9);
    Ok(())
}

// SAFETY: work-item `i` touches only element `i`, and the grid is within each argument.
#[cl_kernel(
    source = "kernel void bump_both(global uint *a, global uint *b) {
        a[get_global_id(0)]++;
        b[get_global_id(0)]++;
    }",
    requires(grid.end(0) <= a.len().min(b.len())),
    unsafe(in_bounds)
)]
fn bump_both(a: &mut [u32], b: &mut [u32]);

/// On one queue, and then behind a gate on two.
pub fn overlapping_slices(device: &Device) -> Result<()> {
    let (queue, step) = (queue(device)?, device.limits().slice_alignment / 4);
    let mut numbers = Buffer::zeroed(&queue, 4 * step)?;
    launch!(queue, 2 * step, bump(&mut numbers.slice_mut(step..3 * step)))?;
    launch!(queue, 2 * step, bump(&mut numbers.slice_mut(2 * step..)))?;
    let other = Queue::new(queue.context())?;
    let gate = Gate::new(queue.context())?;
    queue.wait_for(gate.event())?;
    launch!(queue, step, bump(&mut numbers.slice_mut(2 * step..3 * step)))?;
    launch!(other, 3 * step, bump(&mut numbers.slice_mut(step..)))?;
    // SAFETY: `bump_both` allows for one slice as both arguments, and there is no other thread.
    let [mut a, mut b] = [(); 2].map(|()| unsafe { numbers.alias_mut() });
    launch!(
        other,
        2 * step,
        bump_both(&mut a.slice_mut(2 * step..), &mut b.slice_mut(2 * step..))
    )?;
    gate.open()?;
    assert!(numbers.to_vec(&queue)? == [0, 2, 6, 4].map(|sum| vec![sum; step]).concat());
    Ok(())
}

/// Its programs are never in the disk cache, so each run is slow.
pub fn compiling(device: &Device) -> Result<()> {
    let queue = queue(device)?;
    assert_eq!(cl_runtime::verify_layout::<Pair>(&queue)?.offset("large"), Some(4));
    let program = Program::builder(queue.context())
        .include_dir(".")
        .source("idle.cl", "kernel void idle(uint n) {}")
        .build()?;
    assert_eq!(program.kernels()[0].to_string(), "idle(uint n)");
    Ok(())
}

fn profiles(device: &Device) -> Result<()> {
    let queue = Queue::builder(&Context::new(device)?).profiling().build()?;
    let mut numbers = Buffer::from_slice(&queue, &[1])?;
    let ((), profile) = queue.timed(|| launch!(queue, 1, bump(&mut numbers)))?;
    assert_eq!(Vec::from_iter(profile.commands().iter().map(|command| command.name())), ["bump"]);
    assert_eq!(numbers.get(&queue, 0)?, 2);
    Ok(())
}

fn primitives(device: &Device) -> Result<()> {
    let queue = queue(device)?;
    let (mut keys, mut picked) =
        (Buffer::from_slice(&queue, &[2u32, 0, 1])?, Buffer::zeroed(&queue, 3)?);
    let mut indices = Buffer::from_slice(&queue, &[0u32, 1, 2])?;
    algo::sort_by_key(&queue, &mut keys, &mut indices)?;
    algo::gather(&queue, &Buffer::from_slice(&queue, &[10u32, 20, 30])?, &indices, &mut picked)?;
    algo::exclusive_scan_in_place(&queue, &mut picked)?;
    assert_eq!(algo::sum(&queue, &picked)?, 20 + 50);
    Ok(())
}

fn arrays(device: &Device) -> Result<()> {
    let table = Array::from_ndarray(&queue(device)?, &array![[1i16, 2], [3, 4]])?;
    assert_eq!(
        table.t().slice(s![..;-1, ..]).cast::<f32>()?.to_ndarray()?,
        array![[2.0, 4.0], [1.0, 3.0]]
    );
    Ok(())
}

fn handles(device: &Device) -> Result<()> {
    let first = queue(device)?;
    let mut numbers = Buffer::from_slice(&first, &[1])?;
    launch!(first, 1, bump(&mut numbers))?;
    let done = first.mark()?;
    // SAFETY: both are live.
    let (second, done) =
        unsafe { (Queue::from_handle(first.handle())?, Event::from_handle(done.handle())?) };
    second.wait_for(&done)?;
    let lent = &mut numbers;
    second.lend(|loan| {
        // SAFETY: it is lent, and used only here and on the loan's queue.
        let mut adopted = unsafe { Buffer::from_handle(&second, loan.write(lent)?.handle) }?;
        launch!(second, 1, bump(&mut adopted))
    })?;
    assert_eq!(numbers.get(&first, 0)?, 3);
    Ok(())
}
