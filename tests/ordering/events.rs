//! Events, gates, and commands that do not wait.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Poll, Wake};
use std::thread::{self, Thread};
use std::time::Duration;
use std::{mem, panic, task};

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Gate, Memory, Result};
use support::assert_refused;
use support::memory::kernels::*;

const PATIENCE: Duration = Duration::from_secs(60);

/// The smallest executor. It polls again only when it is woken.
fn block_on<T>(future: impl IntoFuture<Output = T>) -> T {
    struct Unpark(Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let (waker, mut future) =
        (Arc::new(Unpark(thread::current())).into(), pin!(future.into_future()));
    loop {
        match future.as_mut().poll(&mut task::Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => thread::park(),
        }
    }
}

fn closed_gate(queue: &Queue) -> Result<Gate> {
    let gate = Gate::new(queue.context())?;
    queue.wait_for(gate.event()).map(|()| gate)
}

#[test]
fn transfers_and_maps_are_started_now_and_awaited_later() -> Result<()> {
    let queue = Queue::best()?;
    for &kind in Memory::ALL.iter().filter(|&&kind| queue.context().supports(kind)) {
        let mut numbers = Buffer::zeroed_in(&queue, 2, kind)?;
        let upload = numbers.start_write(&queue, Arc::from([1, 2]))?;
        launch!(queue, 2, bump(&mut numbers))?;
        block_on(numbers.start_map_mut(&queue)?)?[0] *= 10;
        block_on(numbers.slice_mut(1..).start_map_uninit(&queue)?)?[0].write(4);
        let (first, second) = (numbers.start_map(&queue)?, numbers.slice(1..).start_map(&queue)?);
        assert_eq!(
            (second.wait()?[0], block_on(first)?[0], &*upload.wait()?),
            (4, 20, &[1, 2][..])
        );

        let pinned =
            Buffer::zeroed_in(&queue, 2, Memory::Pinned)?.start_into_mapped(&queue)?.wait()?;
        let pinned = block_on(numbers.start_read(&queue, pinned)?)?;
        assert_eq!(pinned.unmap()?.to_vec(&queue)?, [20, 4]);
    }
    block_on(queue.mark()?)
}

#[test]
fn a_gate_holds_back_a_queue_until_it_opens() -> Result<()> {
    let queue = Queue::best()?;
    let mut numbers = Buffer::zeroed(&queue, 1)?;
    let gate = closed_gate(&queue)?;
    launch!(queue, 1, bump(&mut numbers))?;
    let done = queue.mark()?;
    assert!(!done.wait_timeout(Duration::from_millis(50))? && !gate.event().is_complete()?);
    thread::scope(|scope| {
        let waiter = scope.spawn(|| block_on(&done));
        thread::sleep(Duration::from_millis(20));
        gate.open().and(waiter.join().unwrap())
    })?;
    assert_eq!((done.is_complete()?, numbers.get(&queue, 0)?), (true, 1));
    Ok(())
}

#[test]
fn a_later_gate_does_not_lift_an_earlier_one_from_an_out_of_order_queue() -> Result<()> {
    let first = Queue::best()?;
    let queue = Queue::builder(first.context()).out_of_order().build()?;
    let mut number = Buffer::zeroed(&first, 1)?;
    let [earlier, later] = [closed_gate(&queue)?, closed_gate(&queue)?];
    number.fill(&queue, 7u32)?;
    let read = number.start_read(&first, vec![0])?;
    later.open()?;
    let has_overtaken = read.event().unwrap().wait_timeout(Duration::from_millis(50))?;
    earlier.open()?;
    assert_eq!((has_overtaken, read.wait()?), (false, vec![7]));
    Ok(())
}

#[test]
fn an_event_of_another_context_is_refused() -> Result<()> {
    assert_refused(
        Queue::best()?.wait_for(&Queue::best()?.mark()?),
        ErrorKind::Context,
        &["another context"],
    );
    Ok(())
}

#[test]
fn other_buffers_and_other_chunks_overtake_work_behind_a_gate() -> Result<()> {
    let held = Queue::best()?;
    let free = Queue::new(held.context())?;
    let (mut numbers, mut other) =
        (Buffer::from_slice(&held, &[0; 512])?, Buffer::from_slice(&held, &[0])?);
    // Some drivers wait for the whole device while they load a kernel, or first place a buffer.
    launch!(free, 256, bump(&mut numbers))?;
    launch!(free, 1, bump(&mut other))?;
    free.finish()?;

    let (mut low, mut high) = numbers.split_at_mut(256);
    let gate = closed_gate(&held)?;
    launch!(held, 256, bump(&mut low))?;
    launch!(free, 256, bump(&mut high))?;
    launch!(free, 1, bump(&mut other))?;
    assert!(free.mark()?.wait_timeout(PATIENCE)?);
    assert_eq!((high.get(&free, 7)?, other.get(&free, 0)?), (1, 2));

    let whole = numbers.start_read(&free, vec![0; 512])?;
    assert!(!whole.event().unwrap().wait_timeout(Duration::from_millis(50))?);
    drop(gate);
    assert_eq!(whole.wait()?, [[2; 256], [1; 256]].concat());
    Ok(())
}

#[test]
fn what_is_dropped_or_forgotten_behind_a_gate_neither_blocks_nor_is_freed() -> Result<()> {
    let queue = Queue::best()?;
    for &kind in Memory::ALL.iter().filter(|&&kind| queue.context().supports(kind)) {
        const LEN: usize = 1 << 18;
        let (mut source, mut target) =
            (Buffer::zeroed_in(&queue, LEN, kind)?, Buffer::zeroed(&queue, LEN)?);
        launch!(queue, LEN, stir(&mut target, &source, 0))?;
        queue.finish()?;

        let gate = closed_gate(&queue)?;
        drop(source.start_write(&queue, vec![7; LEN])?);
        mem::forget(source.start_read(&queue, vec![0; LEN])?);
        launch!(queue, LEN, stir(&mut target, &source, 0))?;
        mem::forget(source.start_map_mut(&queue)?);
        drop(source);
        // These would get the memory that was freed.
        let _others = (vec![9u32; LEN], Buffer::from_slice_in(&queue, &vec![9u32; LEN], kind)?);
        gate.open()?;
        assert!(target.map(&queue)?.iter().all(|&number| number == 7), "{kind:?}");
    }
    Ok(())
}

#[test]
fn a_scope_waits_for_its_transfers_even_if_it_panics() -> Result<()> {
    let queue = Queue::best()?;
    let (numbers, mut out) = (Buffer::from_slice(&queue, &vec![3u8; 1 << 20])?, vec![0; 1 << 20]);
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| {
        cl_runtime::scope(|scope| -> Result<()> {
            scope.read(&queue, &numbers, &mut out)?;
            panic::resume_unwind(Box::new("on purpose"))
        })
    }));
    assert!(outcome.is_err() && out.iter().rev().all(|&number| number == 3));
    Ok(())
}

#[test]
fn a_read_map_can_end_while_another_at_its_address_is_behind_a_gate() -> Result<()> {
    let held = Queue::best()?;
    let numbers = Buffer::from_slice(&held, &[1, 2])?;
    let gate = closed_gate(&held)?;
    let (later, free) = (numbers.start_map(&held)?, Queue::new(held.context())?);
    assert_eq!(*numbers.map(&free)?, [1, 2]);
    free.finish()?;
    gate.open()?;
    assert_eq!(*later.wait()?, [1, 2]);
    Ok(())
}

#[test]
fn a_queue_can_be_dropped_before_the_gate_that_it_waits_for() -> Result<()> {
    let reader = Queue::best()?;
    let mut number = Buffer::zeroed(&reader, 1)?;
    let gate = {
        let queue = Queue::new(reader.context())?;
        let gate = closed_gate(&queue)?;
        launch!(queue, 1, bump(&mut number)).map(|()| gate)?
    };
    let read = number.start_read(&reader, vec![0])?;
    assert!(!read.event().unwrap().wait_timeout(Duration::from_millis(50))?);
    gate.open()?;
    assert_eq!(read.wait()?, [1]);
    Ok(())
}

#[test]
fn an_error_is_returned_though_the_gate_is_the_last_to_be_dropped() {
    let fail = || {
        let context = Context::new(&Device::best()?)?;
        let gate = Gate::new(&context)?;
        let queue = Queue::new(&context)?;
        queue.wait_for(gate.event())?;
        let mut numbers = Buffer::zeroed_in(&queue, 10, Memory::Host)?;
        launch!(queue, 10, bump(&mut numbers))?;
        launch!(queue, (10, 3), bump(&mut numbers))?;
        gate.open()
    };
    assert_refused(fail(), ErrorKind::Grid, &["does not divide"]);
}

#[test]
fn an_unmap_is_waited_for_though_its_queue_is_gone() -> Result<()> {
    let reader = Queue::best()?;
    for &kind in Memory::ALL.iter().filter(|&&kind| reader.context().supports(kind)) {
        let queue = Queue::new(reader.context())?;
        let mut mapped = Buffer::zeroed_in(&queue, 1 << 20, kind)?.into_mapped(&queue)?;
        drop(queue);
        mapped.fill(7u32);
        let mut numbers = mapped.unmap()?;
        launch!(reader, 1 << 20, bump(&mut numbers))?;
        assert!(numbers.to_vec(&reader)?.iter().all(|&number| number == 8), "{kind:?}");
    }
    Ok(())
}

#[test]
fn a_launch_overtakes_gated_work_on_its_own_out_of_order_queue() -> Result<()> {
    let held = Queue::best()?;
    let (context, mut x, mut y) =
        (held.context(), Buffer::zeroed(&held, 1)?, Buffer::zeroed(&held, 2)?);
    let (both, reader) = (Queue::builder(context).out_of_order().build()?, Queue::new(context)?);
    // Some drivers wait for the whole device while they load a kernel, or first place a buffer.
    launch!(both, 1, bump(&mut x))?;
    launch!(both, 2, bump(&mut y))?;
    both.finish()?;

    let gate = closed_gate(&held)?;
    x.fill(&held, 6)?;
    launch!(both, 1, bump(&mut x))?;
    launch!(both, 2, bump(&mut y))?;
    let read = y.start_read(&reader, vec![0; 2])?;
    // Only PoCL is known to let a command overtake another of its queue.
    if held.device().platform().name() == "Portable Computing Language" {
        assert!(read.event().unwrap().wait_timeout(PATIENCE)?);
    }
    gate.open()?;
    assert_eq!((read.wait()?, x.get(&reader, 0)?), (vec![2, 2], 7));
    Ok(())
}
