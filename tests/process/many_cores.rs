//! Launches of one kernel that overlap, with different grids, on a driver that has 16 threads.
//!
//! Such launches can abort the process on PoCL before version 6, unless they take turns.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, thread};

use cl_runtime::prelude::*;
use cl_runtime::{Gate, Program, Result, algo};
use support::child;

const SOURCE: &str = "
    kernel __attribute__((reqd_work_group_size(8, 1, 1))) void churn(global uint *x, uint rounds) {
        volatile uint turns = 0;
        while (get_global_id(0) % 64 == 0 && turns < rounds) turns++;
        x[get_global_id(0)] += 1;
    }";

// SAFETY: each work-item touches only its own element, and ids end within the buffer.
#[cl_kernel(
    source = "kernel void churn(global uint *x, uint rounds) {
        volatile uint turns = 0;
        while (get_global_id(0) % 64 == 0 && turns < rounds) turns++;
        x[get_global_id(0)] += 1;
    }",
    offset,
    requires(grid.end(0) <= x.len()),
    unsafe(in_bounds)
)]
fn churn(x: &mut [u32], rounds: u32);

/// With this many, a launch lasts long enough for the next one to start meanwhile.
const ROUNDS: u32 = 300_000;

/// Runs `test` in a process of its own, where PoCL has 16 threads whatever the machine has.
fn with_16_threads(test: fn(&Device) -> Result<()>) -> Result<()> {
    const THREADS: [&str; 2] = ["POCL_MAX_PTHREAD_COUNT", "POCL_PTHREAD_MIN_THREADS"];
    let device = child::device()?;
    if env::var_os("MANY_CORES").is_some() {
        return test(&device);
    }
    let mut command = child::test(thread::current().name().unwrap());
    command.env("MANY_CORES", "1").envs(THREADS.map(|name| (name, "16")));
    child::outcome(command.spawn().unwrap()).unwrap_or_else(|output| panic!("{output}"));
    Ok(())
}

/// Launches over a new buffer that is longer for each `step`. It gives the buffer, which then holds ones.
fn widening(queue: &Queue, step: usize) -> Result<Buffer<u32>> {
    let mut x = Buffer::from_slice(queue, &vec![0; 64 + 8 * step])?;
    launch!(queue, (x.len(), 8), churn(&mut x, ROUNDS)).map(|()| x)
}

fn assert_ones(queue: &Queue, x: &Buffer<u32>) -> Result<()> {
    x.to_vec(queue).map(|x| assert_eq!(x, vec![1; x.len()]))
}

fn on_four_threads(work: impl Fn(usize) -> Result<()> + Sync) -> Result<()> {
    let work = &work;
    thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|id| scope.spawn(move || work(id)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn on_one_out_of_order_queue() -> Result<()> {
    with_16_threads(|device| {
        let queue = Queue::builder(&Context::new(device)?).out_of_order().build()?;
        let buffers: Result<Vec<_>> = (0..100).map(|step| widening(&queue, step)).collect();
        buffers?.iter().try_for_each(|x| assert_ones(&queue, x))
    })
}

#[test]
fn on_threads_with_a_context_each() -> Result<()> {
    with_16_threads(|device| {
        on_four_threads(|id| {
            let queue = Queue::new(&Context::new(device)?)?;
            (0..50).try_for_each(|turn| assert_ones(&queue, &widening(&queue, 4 * turn + id)?))
        })
    })
}

#[test]
fn in_the_librarys_own_sum() -> Result<()> {
    with_16_threads(|device| {
        let context = Context::new(device)?;
        on_four_threads(|id| {
            let queue = Queue::new(&context)?;
            let ones = Buffer::from_slice(&queue, &vec![1u32; 1 << 21])?;
            (1..=64).map(|turn| (turn << 15) - (id << 13)).try_for_each(|len| {
                algo::sum(&queue, &ones.slice(..len)).map(|sum| assert_eq!(sum as usize, len))
            })
        })
    })
}

#[test]
fn with_and_without_an_offset() -> Result<()> {
    with_16_threads(|device| {
        let context = Context::new(device)?;
        on_four_threads(|id| {
            let (queue, offset) = (Queue::new(&context)?, id % 2 * 64);
            let mut x = Buffer::zeroed(&queue, 128)?;
            for _ in 0..50 {
                launch!(queue, Grid::from((64, 8)).with_offset(offset), churn(&mut x, ROUNDS))?;
            }
            x.slice(offset..offset + 64).to_vec(&queue).map(|x| assert_eq!(x, [50; 64]))
        })
    })
}

#[test]
fn when_one_gate_lets_them_all_go_and_others_have_overtaken_them() -> Result<()> {
    with_16_threads(|device| {
        let (context, apart) = (Context::new(device)?, Queue::new(&Context::new(device)?)?);
        let free = Queue::builder(&context).out_of_order().build()?;
        // Some drivers wait for the whole device while they load a kernel.
        [&free, &apart].iter().try_for_each(|queue| assert_ones(queue, &widening(queue, 0)?))?;
        let (gate, mut held) = (Gate::new(&context)?, Vec::new());
        for step in 1..=8 {
            let queue = Queue::new(&context)?;
            queue.wait_for(gate.event())?;
            held.push((widening(&queue, 10 * step)?, widening(&queue, 10 * step + 1)?, queue));
        }
        for queue in [&free, &apart] {
            let x = widening(queue, 2)?;
            assert!(queue.mark()?.wait_timeout(Duration::from_secs(60))?);
            assert_ones(queue, &x)?;
        }
        gate.open()?;
        held.iter().try_for_each(|(x, y, queue)| assert_ones(queue, x).and(assert_ones(queue, y)))
    })
}

#[test]
fn while_another_context_saves_the_same_program() -> Result<()> {
    with_16_threads(|device| {
        let (queue, is_saved) = (Queue::new(&Context::new(device)?)?, AtomicBool::new(false));
        let program = Program::from_source(queue.context(), SOURCE)?;
        let churn = program.kernel::<(&mut [u32], u32)>("churn")?;
        let (mut x, mut launches) = (Buffer::zeroed(&queue, 8)?, 0);
        let mut launch = || {
            launches += 1;
            // SAFETY: there is one element for each work-item.
            unsafe { churn.launch(&queue, 8, (&mut x, 100 * ROUNDS)) }?;
            queue.finish()
        };
        launch()?;
        thread::scope(|scope| {
            let saver = scope.spawn(|| {
                let save = || Program::from_source(&Context::new(device)?, SOURCE)?.to_bytes();
                let saved = (0..3).try_for_each(|_| save().map(drop));
                is_saved.store(true, Ordering::Relaxed);
                saved
            });
            while !is_saved.load(Ordering::Relaxed) {
                launch()?;
            }
            saver.join().unwrap()
        })?;
        x.to_vec(&queue).map(|x| assert_eq!(x, [launches; 8]))
    })
}
