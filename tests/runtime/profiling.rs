//! Profiling queues.

use std::time::{Duration, Instant};

use cl_runtime::prelude::*;
use cl_runtime::{CommandKind, ErrorKind, Image2d, ImageFormat, Memory, Program, Rect, Result};
use support::assert_refused;

// SAFETY: each work-item touches only its own element.
#[cl_kernel(
    source = "kernel void churn(global uint *x, uint rounds) {
        for (uint i = 0; i < rounds; i++) x[get_global_id(0)] = x[get_global_id(0)] * 3 + i;
    }",
    requires(grid.end(0) <= x.len()),
    unsafe(in_bounds)
)]
fn churn(x: &mut [u32], rounds: u32);

fn profiling_queue() -> Result<Queue> {
    Queue::builder(&Context::new(&Device::best()?)?).profiling().build()
}

#[test]
fn every_command_is_reported_with_its_name_bytes_and_times() -> Result<()> {
    let (queue, start) = (profiling_queue()?, Instant::now());
    let mut x = Buffer::from_slice(&queue, &[1u32; 64])?;
    let mut y = Buffer::<u32>::zeroed(&queue, 32)?;
    launch!(queue, 64, churn(&mut x, 100))?;
    y.copy_from(&queue, &x.slice(32..))?;
    y.slice_mut(..2).write(&queue, &[1, 2])?;
    y.slice_mut(..3).map_mut(&queue)?[0] = 7;
    launch!(queue, 64, churn(&mut x, 1))?;
    y.get(&queue, 0)?;
    queue.mark()?;

    let profile = queue.take_profile()?;
    let listed =
        Vec::from_iter(profile.commands().iter().map(|command| (command.name(), command.bytes)));
    let expected = [
        ("create", 256),
        ("fill", 128),
        ("churn", 0),
        ("copy", 128),
        ("write", 8),
        ("map", 12),
        ("unmap", 12),
        ("churn", 0),
        ("read", 4),
        ("marker", 0),
    ];
    assert_eq!(listed, expected);
    for command in profile.commands() {
        assert!(
            [command.queued, command.submitted, command.start, command.end].is_sorted(),
            "{command:?}"
        );
    }
    let [kernel, copy] = [2, 3].map(|index| &profile.commands()[index]);
    assert!(
        kernel.kind == CommandKind::Kernel && kernel.start < kernel.end && kernel.end <= copy.start
    );
    assert!(
        kernel.duration() <= profile.span()
            && profile.span() <= start.elapsed() + Duration::from_millis(10),
        "{profile:?}"
    );
    let table = profile.to_string();
    assert!(table.lines().any(|row| row.split_whitespace().take(2).eq(["churn", "2"])), "{table}");
    assert!(queue.take_profile()?.commands().is_empty());
    Ok(())
}

#[test]
fn timed_reports_the_commands_of_its_closure_and_leaves_them_in_the_profile() -> Result<()> {
    let queue = profiling_queue()?;
    let mut x = Buffer::from_slice(&queue, &[1u32])?;
    let ((value, inner), outer) = queue.timed(|| {
        (0..100).try_for_each(|_| launch!(queue, 1, churn(&mut x, 0)))?;
        queue.timed(|| x.get(&queue, 0))
    })?;
    assert_eq!((value, inner.commands().len(), outer.commands().len()), (1, 1, 101));
    assert_eq!(inner.commands(), &outer.commands()[100..]);
    assert_eq!(outer.commands(), &queue.take_profile()?.commands()[1..]);

    let plain = Queue::new(queue.context())?;
    assert_refused(plain.timed(|| Ok(())), ErrorKind::InvalidInput, &["profiling()"]);
    assert_refused(plain.take_profile(), ErrorKind::InvalidInput, &["profiling()"]);
    Ok(())
}

#[test]
fn two_queues_have_one_clock() -> Result<()> {
    let first = profiling_queue()?;
    let second = Queue::builder(first.context()).out_of_order().profiling().build()?;
    let mut x = Buffer::from_slice(&first, &[1u32])?;
    for queue in [&first, &second, &first] {
        launch!(queue, 1, churn(&mut x, 1000))?;
    }
    let (first, second) = (first.take_profile()?, second.take_profile()?);
    let launches = [&first.commands()[1], &second.commands()[0], &first.commands()[2]];
    assert!(
        launches.iter().flat_map(|command| [command.start, command.end]).is_sorted(),
        "{launches:?}"
    );
    Ok(())
}

/// Asserts of each call that it enqueues something, and that all of that is put down to this file.
macro_rules! assert_call_sites {
    ($queue:ident: $($call:expr;)+) => {$(
        let ((), profile) = $queue.timed(|| $call.map(drop).map_err(Into::into))?;
        let is_here = |command: &cl_runtime::TimedCommand| command.call_site.file() == file!();
        assert!(!profile.commands().is_empty() && profile.commands().iter().all(is_here), "{}: {profile:?}", stringify!($call));
    )+};
}

#[test]
fn each_command_names_the_rust_code_that_asked_for_it() -> Result<()> {
    let (queue, data, mut out) = (&profiling_queue()?, [[1u8; 3]; 4], [[0; 3]; 4]);
    let (rect, q) = (Rect::new([0, 0], [2, 2], [2, 2]), queue);
    for memory in Memory::ALL.iter().copied().filter(|&memory| q.context().supports(memory)) {
        let new = || Buffer::from_slice_in(q, &data, memory);
        let (mut x, y) = (new()?, new()?);
        assert_call_sites! { queue:
            Buffer::<u8>::zeroed_in(q, 1, memory); x.try_clone(q); x.resize(q, 4, [0; 3]);
            x.to_vec(q); x.get(q, 0); x.read(q, &mut out); x.write(q, &data);
            x.fill(q, [2; 3]); x.copy_from(q, &y); x.map(q); x.map_mut(q); x.map_uninit(q);
            x.start_map(q); x.start_map_mut(q); x.start_map_uninit(q);
            x.start_read(q, out.to_vec()); x.start_write(q, data.to_vec());
            x.read_rect(q, rect, &mut out); x.write_rect(q, rect, &data); x.copy_rect_from(q, rect, &y, rect);
            new()?.into_mapped(q); new()?.start_into_mapped(q); new()?.into_vec(q);
            cl_runtime::scope(|scope| scope.write(q, &mut x, &data).and(scope.read(q, &y, &mut out)));
        }
    }
    let (format, mut pixel) = (ImageFormat::R_F32, [0f32]);
    let new = || Image2d::from_slice(q, [1, 1], format, &[1f32]);
    let (mut image, idle) =
        (new()?, Program::from_source(q.context(), "kernel void idle() {}")?.kernel::<()>("idle")?);
    // SAFETY: it does nothing.
    let launch_idle = || unsafe { idle.launch(q, 1, ()) };
    assert_call_sites! { queue:
        Image2d::zeroed(q, [1, 1], format); image.to_vec::<f32>(q); image.copy_from(q, &new()?);
        image.read_rect(q, [0, 0], [1, 1], &mut pixel); image.write_rect(q, [0, 0], [1, 1], &pixel);
        Buffer::from_vec(q, vec![1u8])?.into_vec(q); Buffer::<u8>::zeroed(q, 1);
        q.mark(); cl_runtime::verify_layout::<u8>(q); launch_idle();
    }

    let mut x = Buffer::from_slice(q, &[1])?;
    let (line, profile) = q.timed(|| launch!(q, 1, churn(&mut x, 1)).map(|()| line!()))?;
    assert_eq!(profile.commands()[0].call_site.line(), line);
    Ok(())
}
