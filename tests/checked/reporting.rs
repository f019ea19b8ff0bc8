//! How a fault reaches the host, and what a context does afterwards.

use std::thread;
use std::time::Duration;

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, FaultKind, Gate, Program, Result};
use support::assert_refused;

use crate::harness::program;

#[cl_kernel(source = "kernel void fill(global int *out, uint w, int value) {
    uint x = get_global_id(0), y = get_global_id(1);
    out[y * w + x + (value < 0)] = value;
}")]
fn fill(out: &mut [i32], w: u32, value: i32);

#[test]
fn a_fault_shows_its_line_its_work_item_and_its_launch() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 4096)?;
    let (launched, line) = (launch!(queue, [64, 64], fill(&mut out, 64, -1)), line!());
    let error = launched.and_then(|()| queue.finish()).unwrap_err();
    let expected = format!(
        "kernel `fill`: <source>:3:5: it writes `out[4096]`, and `out` has 4096 elements
   3 |     out[y * w + x + (value < 0)] = value;
     |     ^
in work-item (63, 63) of the grid [64, 64], launched at {}:{line}",
        file!()
    );
    assert_eq!(error.to_string(), expected);
    let fault = error.fault().unwrap();
    assert_eq!(
        (fault.kind(), fault.kernel(), fault.file(), fault.line()),
        (FaultKind::Write, "fill", "<source>", 3)
    );
    assert_eq!(
        (fault.argument(), fault.index(), fault.length()),
        (Some("out"), Some(4096), Some(4096))
    );
    assert_eq!((fault.work_item(), fault.launched_at().line()), (&[63, 63][..], line));
    Ok(())
}

#[test]
fn each_kind_of_wait_is_the_first_to_report_a_fault() -> Result<()> {
    type Wait = fn(&Queue, &Buffer<i32>) -> Result<()>;
    let waits: [Wait; 8] = [
        |queue, _| queue.finish(),
        |queue, _| queue.mark()?.wait(),
        |queue, _| queue.mark()?.wait_timeout(Duration::from_secs(60)).map(drop),
        |queue, out| out.to_vec(queue).map(drop),
        |queue, out| out.get(queue, 0).map(drop),
        |queue, out| out.map(queue).map(drop),
        |queue, out| out.start_read(queue, vec![0])?.wait().map(drop),
        |queue, out| {
            let mut host = [0];
            cl_runtime::scope(|scope| scope.read(queue, out, &mut host))
        },
    ];
    let queue = Queue::best()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    for wait in waits {
        launch!(queue, [1, 1], fill(&mut out, 1, -1))?;
        assert_refused(wait(&queue, &out), ErrorKind::Fault, &["`out[1]`"]);
        waits
            .iter()
            .for_each(|later| assert_refused(later(&queue, &out), ErrorKind::Fault, &["`out[1]`"]));
        queue.context().clear_fault()?;
        launch!(queue, [1, 1], fill(&mut out, 1, 7))?;
        assert_eq!(wait(&queue, &out).and_then(|()| out.to_vec(&queue))?, [7]);
    }
    Ok(())
}

#[test]
fn the_first_fault_is_kept_even_after_its_queue_and_kernel_are_gone() -> Result<()> {
    let queue = Queue::best()?;
    let (mut out, other) = (Buffer::zeroed(&queue, 1)?, Queue::new(queue.context())?);
    let kernel = program(&queue, "kernel void first(global int *x) { x[5] = 1; }")
        .checked_kernel::<&mut [i32]>("first")?;
    kernel.launch(&other, 1, &mut out)?;
    drop((kernel, other));
    launch!(queue, [1, 1], fill(&mut out, 1, -1))?;
    assert_refused(
        out.to_vec(&queue),
        ErrorKind::Fault,
        &["kernel `first`: test.cl:1:36", "`x[5]`"],
    );
    Ok(())
}

#[test]
fn no_thread_takes_garbage_for_a_result() -> Result<()> {
    let context = Context::new(&Device::best()?)?;
    let work = |faulty_round: i32| -> Result<()> {
        let queue = Queue::new(&context)?;
        let mut out = Buffer::zeroed(&queue, 64)?;
        for round in 0.. {
            let value = if round == faulty_round { -1 } else { round };
            launch!(queue, [8, 8], fill(&mut out, 8, value))?;
            assert_eq!(out.to_vec(&queue)?, [round; 64]);
        }
        Ok(())
    };
    thread::scope(|scope| {
        for thread in [-1, -1, 20].map(|round| scope.spawn(move || work(round))) {
            assert_refused(thread.join().unwrap(), ErrorKind::Fault, &["`out[64]`"]);
        }
    });
    Ok(())
}

#[test]
fn a_wait_does_not_wait_for_a_later_launch_behind_a_gate() -> Result<()> {
    let queue = Queue::best()?;
    let (mut out, gate) = (Buffer::zeroed(&queue, 1)?, Gate::new(queue.context())?);
    launch!(queue, [1, 1], fill(&mut out, 1, 3))?;
    let first = queue.mark()?;
    queue.wait_for(gate.event())?;
    launch!(queue, [1, 1], fill(&mut out, 1, -1))?;
    queue.flush()?;
    first.wait()?;
    queue.context().clear_fault()?;
    gate.open()?;
    assert_refused(queue.finish(), ErrorKind::Fault, &["`out[1]`"]);
    Ok(())
}

#[test]
fn a_run_time_kernel_that_writes_a_shared_argument_is_refused() -> Result<()> {
    let queue = Queue::best()?;
    let text = "kernel void k(global const int *x) {\n*(global int *)x = 1; }";
    let refused = program(&queue, text).checked_kernel::<&[i32]>("k");
    assert_refused(
        refused,
        ErrorKind::Mismatch,
        &["argument `x`", "test.cl:2:1", "may write it here"],
    );
    Ok(())
}

#[test]
fn a_saved_program_still_gives_checked_kernels() -> Result<()> {
    let queue = Queue::best()?;
    let bytes = program(&queue, "kernel void k(global int *x) { x[1] = 1; }").to_bytes()?;
    // SAFETY: the bytes have just been made by this library.
    let kernel = unsafe { Program::from_bytes(queue.context(), &bytes) }?
        .checked_kernel::<&mut [i32]>("k")?;
    kernel.launch(&queue, 1, &mut Buffer::zeroed(&queue, 1)?)?;
    assert_refused(queue.finish(), ErrorKind::Fault, &["`x[1]`"]);
    Ok(())
}
