//! OpenCL forbids releasing anything but events while a command waits for a user event.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, thread};

use cl_runtime::prelude::*;
use cl_runtime::{Event, Gate, Image2d, ImageFormat, Memory, Program, Result};
use faulty_driver::Disguise;
use opencl3::event::{create_user_event, release_event, set_user_event_status};
use support::faulty::{driver, in_front};

use crate::workload::bump;

/// How many objects that `call` has made are live.
fn live(call: &str) -> usize {
    driver().live().iter().filter(|&&origin| origin == call).count()
}

/// Makes and drops an object of each kind. It adds 1 to the second half of `numbers`.
fn drop_one_of_each(queue: &Queue, numbers: &mut Buffer<u32>) -> Result<()> {
    let (context, half) = (queue.context(), numbers.len() / 2);
    for &kind in Memory::ALL.iter().filter(|&&kind| context.supports(kind)) {
        launch!(queue, 1, bump(&mut Buffer::zeroed_in(queue, 1, kind)?))?;
    }
    context.release_spares();
    launch!(queue, half, bump(&mut numbers.slice_mut(half..)))?;
    Image2d::zeroed(queue, [1, 1], ImageFormat::R_F32)?;
    Program::from_source(context, "kernel void idle(uint n) {}")?.kernel::<(u32,)>("idle")?;
    Queue::new(context)?;
    // SAFETY: it is live.
    unsafe { Context::from_handle(context.handle()) }.map(drop)
}

#[test]
fn nothing_of_a_context_is_released_until_all_its_gates_are_open() {
    in_front(Disguise::NONE, || {
        let queue = Queue::best()?;
        let half = queue.device().limits().slice_alignment / 4;
        let mut numbers = Buffer::zeroed(&queue, 2 * half)?;
        let gates = [Gate::new(queue.context())?, Gate::new(queue.context())?];
        gates.iter().try_for_each(|gate| queue.wait_for(gate.event()))?;
        drop_one_of_each(&queue, &mut numbers)?;

        let contexts = live("clCreateContext");
        Queue::best()?;
        assert_eq!(live("clCreateContext"), contexts, "another context is not held up");

        let [first, second] = gates;
        first.open()?;
        let images = live("clCreateImage");
        second.open()?;
        assert_eq!([images, live("clCreateImage")], [1, 0]);
        assert_eq!(numbers.to_vec(&queue)?, [vec![0; half], vec![1; half]].concat());
        Ok(())
    });
}

#[test]
fn nothing_is_released_until_an_adopted_user_event_is_set() {
    in_front(Disguise::NONE, || {
        let queue = Queue::best()?;
        let half = queue.device().limits().slice_alignment / 4;
        let mut numbers = Buffer::zeroed(&queue, 2 * half)?;
        let user = create_user_event(queue.context().handle()).unwrap();
        // SAFETY: it is live.
        queue.wait_for(&unsafe { Event::from_handle(user) }?)?;
        drop_one_of_each(&queue, &mut numbers)?;
        set_user_event_status(user, 0).unwrap();
        // SAFETY: that is the reference from its creation.
        unsafe { release_event(user) }.unwrap();

        let images = live("clCreateImage");
        assert_eq!(numbers.to_vec(&queue)?, [vec![0; half], vec![1; half]].concat());
        assert_eq!([images, live("clCreateImage")], [1, 0]);
        Ok(())
    });
}

#[test]
fn a_closed_gate_holds_nothing_back_until_a_command_may_wait_for_it() {
    in_front(Disguise::NONE, || {
        let queue = Queue::best()?;
        let mut gate = Gate::new(queue.context())?;
        for _ in 0..10 {
            queue.wait_for(gate.event())?;
            launch!(queue, 1, bump(&mut Buffer::zeroed(&queue, 1)?))?;
            queue.context().release_spares();
            assert_eq!(live("clCreateBuffer"), 1);
            mem::replace(&mut gate, Gate::new(queue.context())?).open()?;
            queue.finish()?;
            assert_eq!(live("clCreateBuffer"), 0);
        }
        // Other code can make a command wait for the handle.
        gate.event().handle();
        Buffer::<u8>::zeroed(&queue, 1)?;
        queue.context().release_spares();
        assert_eq!(live("clCreateBuffer"), 1);
        Ok(())
    });
}

#[test]
fn a_queue_that_is_dropped_behind_a_gate_is_released_once_its_work_has_ended() {
    in_front(Disguise::NONE, || {
        let queue = Queue::best()?;
        let (mut number, gate) = (Buffer::zeroed(&queue, 1)?, Gate::new(queue.context())?);
        let other = Queue::new(queue.context())?;
        other.wait_for(gate.event())?;
        launch!(other, 1, bump(&mut number))?;
        drop(other);
        assert_eq!(live("clCreateCommandQueue"), 2);
        gate.open()?;
        assert_eq!(number.get(&queue, 0)?, 1);
        queue.finish()?;
        assert_eq!(live("clCreateCommandQueue"), 1);
        Ok(())
    });
}

#[test]
fn no_release_slips_between_the_gates_of_another_thread() {
    in_front(Disguise::NONE, || {
        let (queue, is_over) = (Queue::best()?, AtomicBool::new(false));
        let churn = || {
            let mut turns = (0..20_000).take_while(|_| !is_over.load(Ordering::Relaxed));
            turns.try_for_each(|turn| Buffer::from_slice(&queue, &[turn]).map(drop))
        };
        let pass_a_gate = |_| {
            let gate = Gate::new(queue.context())?;
            queue.wait_for(gate.event())?;
            gate.open().and_then(|()| queue.finish())
        };
        thread::scope(|scope| {
            let droppers = [scope.spawn(churn), scope.spawn(churn)];
            let outcome = (0..500).try_for_each(pass_a_gate);
            is_over.store(true, Ordering::Relaxed);
            droppers.into_iter().try_for_each(|thread| thread.join().unwrap()).and(outcome)
        })
    });
}

#[test]
fn a_transfer_that_is_dropped_behind_a_gate_does_not_keep_its_context() {
    in_front(Disguise::NONE, || {
        let queue = Queue::best()?;
        let mut numbers = Buffer::<u8>::zeroed(&queue, 1 << 20)?;
        let mapped = Buffer::zeroed_in(&queue, 1 << 20, Memory::Pinned)?.into_mapped(&queue)?;
        let gate = Gate::new(queue.context())?;
        queue.wait_for(gate.event())?;
        drop((numbers.start_write(&queue, mapped)?, numbers, queue, gate));
        assert_eq!(live("clCreateContext"), 0);
        Ok(())
    });
}

#[cl_kernel(source = "kernel void raise(global uint *x) { x[get_global_id(0)] += 1; }")]
fn raise(x: &mut [u32]);

#[test]
fn on_nvidia_a_checked_kernel_holds_up_only_the_commands_on_its_own_slice() {
    in_front(crate::NVIDIA, || {
        let held = Queue::best()?;
        let free = Queue::new(held.context())?;
        let mut numbers = Buffer::from_slice(&held, &[1u32, 2, 3, 4])?;
        let (mut front, mut back) = numbers.split_at_mut(3);
        launch!(held, 1, raise(&mut back))?;
        held.finish()?;

        let gate = Gate::new(held.context())?;
        held.wait_for(gate.event())?;
        launch!(held, 1, raise(&mut back))?;
        front.fill(&free, 9)?;
        assert!(free.mark()?.wait_timeout(std::time::Duration::from_secs(20))?);
        back.fill(&free, 7)?;
        assert!(!free.mark()?.wait_timeout(std::time::Duration::from_millis(50))?);
        drop(gate);
        assert_eq!(numbers.to_vec(&free)?, [9, 9, 9, 7]);
        Ok(())
    });
}
