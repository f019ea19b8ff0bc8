//! Objects that opencl3 has made, and ours in its hands.

use std::ffi::c_void;
use std::ptr;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Event, Gate, Memory};
use opencl3::command_queue::{
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE, CommandQueue,
    enqueue_copy_buffer,
};
use opencl3::event::{CL_COMPLETE, create_user_event, set_user_event_status};
use opencl3::memory::{self as flags, ClMem};
use support::assert_refused;
use support::memory::kernels::*;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A project that is written with opencl3.
struct Theirs {
    queue: CommandQueue,
    context: opencl3::context::Context,
}

impl Theirs {
    fn new(properties: u64) -> Result<Self> {
        let context = opencl3::context::Context::from_device(&Device::best()?.handle().into())?;
        Ok(Self { queue: CommandQueue::create_default(&context, properties)?, context })
    }

    fn buffer(&self, flags: u64, data: &[u32]) -> Result<flags::Buffer<u32>> {
        let (flags, first) = (flags | flags::CL_MEM_COPY_HOST_PTR, data.as_ptr().cast_mut().cast());
        // SAFETY: the data is copied at once.
        Ok(unsafe { flags::Buffer::create(&self.context, flags, data.len(), first) }?)
    }

    fn adopted(&self) -> Result<Queue> {
        // SAFETY: the queue is live.
        Ok(unsafe { Queue::from_opencl3(&self.queue) }?)
    }

    fn user_event(&self) -> Result<(opencl3::event::Event, Event)> {
        let theirs = opencl3::event::Event::new(create_user_event(self.context.get()).unwrap());
        // SAFETY: the event is live, and has no queue.
        let ours = unsafe { Event::from_opencl3(&theirs) }?;
        Ok((theirs, ours))
    }
}

fn adopt<T: ClType>(queue: &Queue, theirs: &impl ClMem) -> cl_runtime::Result<Buffer<T>> {
    // SAFETY: each test uses its object by one side at a time, and on one queue until it is adopted.
    unsafe { Buffer::from_handle(queue, theirs.get()) }
}

/// Has other code copy `from` over `to`.
fn foreign_copy(
    queue: &Queue,
    from: &dyn cl_runtime::Readable<u32>,
    to: &mut dyn cl_runtime::Writable<u32>,
    then: impl FnOnce(),
) -> cl_runtime::Result<()> {
    queue.lend(|loan| {
        let (from, to) = (loan.read(from)?, loan.write(to)?);
        assert_eq!(from.len, to.len);
        let [source, target, size] = [from.offset, to.offset, to.len].map(|elements| 4 * elements);
        // SAFETY: both are lent for this, on this queue.
        let event = unsafe {
            enqueue_copy_buffer(
                queue.handle(),
                from.handle,
                to.handle,
                source,
                target,
                size,
                0,
                ptr::null(),
            )
        };
        drop(opencl3::event::Event::new(
            event
                .map_err(|status| cl_runtime::Error::from_status("clEnqueueCopyBuffer", status))?,
        ));
        then();
        Ok(())
    })
}

#[test]
fn one_kernel_of_an_opencl3_project_moves_over() -> Result {
    let theirs = Theirs::new(CL_QUEUE_PROFILING_ENABLE)?;
    let mut their_numbers = theirs.buffer(0, &[0; 3])?;
    let queue = theirs.adopted()?;
    // SAFETY: all commands on it go to this one queue.
    let mut numbers = unsafe { Buffer::from_opencl3(&queue, &their_numbers) }?;
    let mut back = [0; 3];
    // SAFETY: the buffer has three elements.
    unsafe { theirs.queue.enqueue_fill_buffer(&mut their_numbers, &[5], 4, 8, &[]) }?;
    let ((), profile) = queue.timed(|| launch!(queue, 3, bump(&mut numbers)))?;
    assert_eq!(profile.commands()[0].name(), "bump");
    drop((numbers, queue));
    // SAFETY: the read blocks.
    unsafe { theirs.queue.enqueue_read_buffer(&their_numbers, 1, 0, &mut back, &[]) }?;
    assert_eq!(back, [1, 6, 6]);
    Ok(())
}

#[test]
fn adopted_objects_outlive_their_makers() -> Result {
    let theirs = Theirs::new(0)?;
    let queue = theirs.adopted()?;
    let mut numbers = adopt::<u32>(&queue, &theirs.buffer(0, &[1, 2])?)?;
    drop(theirs);
    launch!(queue, 2, bump(&mut numbers))?;
    assert_eq!(numbers.to_vec(&queue)?, [2, 3]);
    Ok(())
}

#[test]
fn opencl3s_context_and_device_are_those_of_its_adopted_queue() -> Result {
    let theirs = Theirs::new(0)?;
    let queue = theirs.adopted()?;
    // SAFETY: both are live.
    unsafe {
        assert_eq!(&Context::from_opencl3(&theirs.context)?, queue.context());
        assert_eq!(&Device::from_opencl3(&theirs.context.default_device().into())?, queue.device());
    }
    Ok(())
}

#[test]
fn a_handle_leads_back_to_the_same_context_and_device() -> Result {
    let queue = Queue::best()?;
    // SAFETY: all three are live.
    unsafe {
        assert_eq!(&Device::from_handle(queue.device().handle())?, queue.device());
        assert_eq!(&Context::from_handle(queue.context().handle())?, queue.context());
        assert_eq!(Queue::from_handle(queue.handle())?.context(), queue.context());
        assert_refused(
            Queue::from_handle(ptr::null_mut()),
            ErrorKind::InvalidInput,
            &["`cl_command_queue` is null"],
        );
    }
    Ok(())
}

#[test]
fn an_adopted_buffer_keeps_its_flags_and_a_misfit_is_refused() -> Result {
    let theirs = Theirs::new(0)?;
    let queue = theirs.adopted()?;
    let mut table = adopt::<u32>(
        &queue,
        &theirs.buffer(flags::CL_MEM_READ_ONLY | flags::CL_MEM_HOST_NO_ACCESS, &[1])?,
    )?;
    assert_refused(
        launch!(queue, 1, bump(&mut table)),
        ErrorKind::Access,
        &["KernelAccess::ReadOnly"],
    );
    assert_refused(table.to_vec(&queue), ErrorKind::Access, &["HostAccess::NoAccess"]);
    let three = theirs.buffer(flags::CL_MEM_ALLOC_HOST_PTR, &[1, 2, 3])?;
    assert_eq!(
        adopt::<u8>(&queue, &three).map(|bytes| (bytes.len(), bytes.memory()))?,
        (12, Memory::Pinned)
    );
    assert_refused(
        adopt::<u64>(&queue, &three),
        ErrorKind::InvalidInput,
        &["12 bytes", "the 8 of a `u64`"],
    );
    assert_refused(adopt::<u32>(&Queue::best()?, &three), ErrorKind::Context, &["another context"]);
    // SAFETY: the element is inside the buffer.
    let part = unsafe { three.create_sub_buffer(0, 0, 1) }?;
    assert_refused(adopt::<u32>(&queue, &part), ErrorKind::Unsupported, &["adopt its parent"]);
    Ok(())
}

#[test]
fn a_command_on_an_adopted_buffer_follows_the_work_of_its_queue() -> Result {
    let theirs = Theirs::new(0)?;
    let (first, mut their_numbers) = (theirs.adopted()?, theirs.buffer(0, &[1, 1])?);
    let (second, gate) = (Queue::new(first.context())?, Gate::new(first.context())?);
    // SAFETY: the buffer has two elements.
    unsafe {
        theirs.queue.enqueue_fill_buffer(&mut their_numbers, &[7], 0, 8, &[gate.event().handle()])
    }?;
    let numbers = adopt::<u32>(&first, &their_numbers)?;
    let read = numbers.start_read(&second, vec![0; 2])?;
    assert!(!read.event().unwrap().wait_timeout(Duration::from_millis(50))?);
    gate.open()?;
    assert_eq!(read.wait()?, [7, 7]);
    Ok(())
}

/// The writer is held up, so the others would overtake it if they could.
fn loan_between_two_launches(
    lender: impl Fn(&Context) -> cl_runtime::Result<Queue>,
    panics: bool,
) -> Result {
    let before = Queue::best()?;
    let (lender, after) = (lender(before.context())?, Queue::new(before.context())?);
    let (mut from, mut to) =
        (Buffer::from_slice(&before, &[1, 2, 3])?, Buffer::from_slice(&before, &[0; 4])?);
    let gate = Gate::new(before.context())?;
    before.wait_for(gate.event())?;
    launch!(before, 3, bump(&mut from))?;
    let copy = || {
        foreign_copy(&lender, &from.slice(1..), &mut to.slice_mut(2..), || assert!(!panics))
            .unwrap()
    };
    assert_eq!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(copy)).is_err(), panics);
    from.fill(&after, 0)?;
    launch!(after, 4, bump(&mut to))?;
    assert!(!after.mark()?.wait_timeout(Duration::from_millis(50))?);
    gate.open()?;
    assert_eq!(to.to_vec(&after)?, [1, 1, 4, 5]);
    Ok(())
}

#[test]
fn foreign_commands_on_lent_buffers_are_ordered_among_three_queues() -> Result {
    loan_between_two_launches(Queue::new, false)?;
    loan_between_two_launches(Queue::new, true)
}

#[test]
fn foreign_commands_are_ordered_on_an_out_of_order_queue() -> Result {
    loan_between_two_launches(|context| Queue::builder(context).out_of_order().build(), false)
}

/// First one buffer is held up, then the other, and then the foreign command itself.
#[test]
fn foreign_commands_on_an_out_of_order_queue_wait_for_each_buffer_and_are_waited_for() -> Result {
    let lender = Theirs::new(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)?.adopted()?;
    let context = lender.context();
    let after = Queue::new(context)?;
    let writers = [Queue::new(context)?, Queue::new(context)?];
    for held in 0..3 {
        let [mut from, mut to] = [Buffer::zeroed(&after, 1)?, Buffer::zeroed(&after, 1)?];
        let mut gates = vec![Gate::new(context)?, Gate::new(context)?, Gate::new(context)?];
        for (index, buffer) in [&mut from, &mut to].into_iter().enumerate() {
            writers[index].wait_for(gates[index].event())?;
            buffer.fill(&writers[index], 5 + index as u32)?;
        }
        let copy = lender.lend(|loan| {
            let (from, to) = (loan.read(&from)?.handle, loan.write(&mut to)?.handle);
            let gate = gates[2].event().handle();
            // SAFETY: both are lent for this, on this queue.
            let event =
                unsafe { enqueue_copy_buffer(lender.handle(), from, to, 0, 0, 4, 1, &gate) };
            Ok(opencl3::event::Event::new(event.unwrap()))
        })?;
        let read = to.start_read(&after, vec![0])?;
        let last = gates.remove(held);
        drop(gates);
        assert!(!read.event().unwrap().wait_timeout(Duration::from_millis(50))?, "{held}");
        assert_ne!(copy.command_execution_status()?.0, CL_COMPLETE, "{held}");
        last.open()?;
        assert_eq!(read.wait()?, [5]);
    }
    Ok(())
}

#[test]
fn every_kind_of_memory_is_lent_but_usm() -> Result {
    let queue = Queue::best()?;
    let from = Buffer::from_slice(&queue, &[4, 5])?;
    for &kind in Memory::ALL.iter().filter(|&&kind| queue.context().supports(kind)) {
        let mut to = Buffer::zeroed_in(&queue, 2, kind)?;
        let outcome = foreign_copy(&queue, &from, &mut to, || {}).and_then(|()| to.to_vec(&queue));
        match kind {
            Memory::UsmDevice | Memory::UsmHost | Memory::UsmShared => {
                assert_refused(outcome, ErrorKind::Unsupported, &["no `cl_mem`"])
            }
            _ => assert_eq!(outcome?, [4, 5], "{kind:?}"),
        }
    }
    Ok(())
}

#[test]
fn events_pass_both_ways() -> Result {
    let theirs = Theirs::new(0)?;
    let (user, adopted) = theirs.user_event()?;
    let queue = Queue::new(theirs.adopted()?.context())?;
    queue.wait_for(&adopted)?;
    let ours = queue.mark()?;
    // SAFETY: both events are live, and so is the queue.
    let last = unsafe {
        let marker = theirs.queue.enqueue_marker_with_wait_list(&[ours.handle()])?;
        Event::from_handle(marker.get())?
    };
    assert!(!last.wait_timeout(Duration::from_millis(50))?);
    set_user_event_status(user.get(), 0).unwrap();
    last.wait()?;
    assert!(ours.is_complete()?);
    Ok(())
}

#[test]
fn a_foreign_event_that_fails_is_reported_by_the_next_read() -> Result {
    let theirs = Theirs::new(0)?;
    let queue = theirs.adopted()?;
    let (mut numbers, earlier) = (Buffer::from_slice(&queue, &[1u32])?, queue.mark()?);
    let (user, adopted) = theirs.user_event()?;
    // The later barriers fail with the first.
    [&adopted, &earlier].into_iter().try_for_each(|event| queue.wait_for(event))?;
    queue.lend(|loan| loan.write(&mut numbers))?;
    set_user_event_status(user.get(), -5).unwrap();
    assert_refused(numbers.to_vec(&queue), ErrorKind::Driver, &["a command failed"]);
    assert_refused(
        queue.wait_for(&adopted),
        ErrorKind::Driver,
        &["the event to wait for has failed"],
    );
    Ok(())
}

#[test]
fn dropping_a_context_does_not_wait_for_an_adopted_user_event() -> Result {
    let theirs = Theirs::new(0)?;
    let (user, adopted) = theirs.user_event()?;
    let (dropped, has_dropped) = mpsc::channel();
    thread::spawn(move || {
        drop(adopted);
        dropped.send(())
    });
    let outcome = has_dropped.recv_timeout(Duration::from_secs(10));
    set_user_event_status(user.get(), 0).unwrap();
    Ok(outcome?)
}

#[test]
fn a_destructor_callback_can_drop_a_buffer_when_a_gate_opens() -> Result {
    extern "C" fn destroyed(_: *mut c_void, data: *mut c_void) {
        // SAFETY: it is called once, with the box from below.
        let (buffer, done) =
            *unsafe { Box::from_raw(data.cast::<(Buffer<u32>, mpsc::Sender<()>)>()) };
        drop(buffer);
        done.send(()).unwrap();
    }
    let theirs = Theirs::new(0)?;
    let (queue, object, (done, is_done)) =
        (theirs.adopted()?, theirs.buffer(0, &[1])?, mpsc::channel::<()>());
    let data = Box::into_raw(Box::new((Buffer::from_slice(&queue, &[2u32])?, done)));
    // SAFETY: the object is live, and the callback takes the box.
    unsafe { flags::set_mem_object_destructor_callback(object.get(), destroyed, data.cast()) }
        .unwrap();
    let adopted = adopt::<u32>(&queue, &object)?;
    drop(object);
    queue.finish()?;

    let gate = Gate::new(queue.context())?;
    queue.wait_for(gate.event())?;
    drop(adopted);
    assert!(is_done.try_recv().is_err());
    let opener = thread::spawn(|| gate.open());
    is_done.recv_timeout(Duration::from_secs(60))?;
    Ok(opener.join().unwrap()?)
}
