//! A process that ends while the driver is at work.

use std::sync::mpsc;
use std::time::Duration;
use std::{env, process, thread};

use cl_runtime::prelude::*;
use cl_runtime::{Gate, Result};
use support::child;
use support::memory::kernels::bump;

/// It is set in the process that is to end, to the milliseconds from the start of the work to the exit.
const DELAY: &str = "EXIT_DELAY";

/// Runs `ending` in a new process for each delay. With nothing in its cache, PoCL is still compiling then.
fn after_each(delays: &[u64], ending: fn(Device, Duration) -> Result<()>) -> Result<()> {
    let device = child::device()?;
    if let Ok(delay) = env::var(DELAY) {
        return ending(device, Duration::from_millis(delay.parse().unwrap()));
    }
    for delay in delays {
        let (mut test, cache) =
            (child::test(thread::current().name().unwrap()), tempfile::tempdir().unwrap());
        test.env(DELAY, delay.to_string()).env("POCL_CACHE_DIR", cache.path());
        let outcome = child::outcome(test.spawn().unwrap());
        assert_eq!(outcome.map(|printed| printed.contains("at work")), Ok(true), "{delay} ms");
    }
    Ok(())
}

/// Starts a thread that launches a kernel, and reads its result. It returns once that thread is about
/// to build the kernel, or else once it has launched.
fn start_worker(device: Device, returns_early: bool) {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || -> Result<()> {
        let queue = Queue::new(&Context::new(&device)?)?;
        let mut x = Buffer::zeroed(&queue, 1 << 12)?;
        if returns_early {
            let _ = sender.send(());
        }
        launch!(queue, x.len(), bump(&mut x))?;
        let _ = sender.send(());
        x.to_vec(&queue).map(drop)
    });
    receiver.recv().unwrap();
    println!("at work");
}

#[test]
fn a_thread_can_exit_with_its_own_work_in_flight() -> Result<()> {
    after_each(&[0, 3, 10, 30], |device, delay| {
        let queue = Queue::new(&Context::new(&device)?)?;
        let mut x = Buffer::zeroed(&queue, 1 << 12)?;
        launch!(queue, x.len(), bump(&mut x))?;
        println!("at work");
        thread::sleep(delay);
        process::exit(0)
    })
}

/// The test harness's main thread has never called this library.
#[test]
fn main_can_return_while_another_thread_has_work_in_flight() -> Result<()> {
    after_each(&[0, 3, 10, 30], |device, delay| {
        start_worker(device, false);
        thread::sleep(delay);
        Ok(())
    })
}

#[test]
fn main_can_return_while_another_thread_builds() -> Result<()> {
    after_each(&[10, 100], |device, delay| {
        start_worker(device, true);
        thread::sleep(delay);
        Ok(())
    })
}

#[test]
fn exit_does_not_wait_for_work_behind_a_gate() -> Result<()> {
    after_each(&[0], |device, _| {
        let queue = Queue::new(&Context::new(&device)?)?;
        let mut x = Buffer::zeroed(&queue, 1 << 12)?;
        let gate = Gate::new(queue.context())?;
        queue.wait_for(gate.event())?;
        launch!(queue, x.len(), bump(&mut x))?;
        println!("at work");
        process::exit(0)
    })
}
