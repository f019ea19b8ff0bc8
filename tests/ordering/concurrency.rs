//! Many threads and many queues: one build, the right arguments, and the order that borrows imply.

use std::sync::Barrier;
use std::thread;

use cl_runtime::Result;
use cl_runtime::prelude::*;

// The loop makes it slow enough for a command that does not wait for it to overtake it.
#[cl_kernel(
    source = "kernel void churn(global const uint *from, global uint *to, uint add, uint rounds) {
        uint x = from[get_global_id(0)];
        for (uint i = 0; i < rounds; i++) x = (x ^ x >> 7) * 31 + 1;
        to[get_global_id(0)] = x + add;
    }",
    requires(grid.end(0) <= from.len().min(to.len())),
    unsafe(in_bounds)
)]
fn churn(from: &[u32], to: &mut [u32], add: u32, rounds: u32);

fn churned(x: u32, rounds: u32) -> u32 {
    (0..rounds).fold(x, |x, _| (x ^ x >> 7).wrapping_mul(31).wrapping_add(1))
}

#[test]
fn threads_launch_one_kernel_from_a_cold_start_with_one_build() -> Result<()> {
    const THREADS: u32 = 16;
    let shared = Queue::best()?;
    let start = Barrier::new(THREADS as usize);
    let work = |id: u32| -> Result<()> {
        let (mut a, mut b) = (Buffer::zeroed(&shared, 8)?, Buffer::zeroed(&shared, 8)?);
        start.wait();
        // Half of them share a queue, and the others bring a second queue in while that one is busy.
        let queue =
            if id.is_multiple_of(2) { shared.clone() } else { Queue::new(shared.context())? };
        for _ in 0..100 {
            launch!(queue, 8, churn(&a, &mut b, id, 0))?;
            launch!(shared, 8, churn(&b, &mut a, 1, 0))?;
        }
        assert_eq!(a.to_vec(&queue)?, [100 * (id + 1); 8]);
        Ok(())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS).map(|id| scope.spawn(move || work(id))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    assert_eq!(shared.context().builds(), 1);
    Ok(())
}

const SLOW: u32 = 2_000_000;

#[test]
fn a_new_queue_waits_for_what_the_only_queue_had_under_way() -> Result<()> {
    let first = Queue::best()?;
    let (from, mut to) = (Buffer::from_slice(&first, &[3])?, Buffer::zeroed(&first, 1)?);
    launch!(first, 1, churn(&from, &mut to, 0, 10 * SLOW))?;
    assert_eq!(to.get(&Queue::new(first.context())?, 0)?, churned(3, 10 * SLOW));
    Ok(())
}

#[test]
fn readers_wait_for_the_writer_and_a_writer_for_the_readers_on_any_queue() -> Result<()> {
    let context = Context::new(&Device::best()?)?;
    let queues = [
        Queue::new(&context)?,
        Queue::builder(&context).out_of_order().build()?,
        Queue::new(&context)?,
    ];
    for (a, b) in [(0, 1), (1, 1), (1, 2), (2, 0)].map(|(a, b)| (&queues[a], &queues[b])) {
        let (mut x, mut y, mut z) =
            (Buffer::from_slice(a, &[3])?, Buffer::zeroed(a, 1)?, Buffer::zeroed(a, 1)?);
        launch!(a, 1, churn(&x, &mut y, 0, SLOW))?;
        launch!(a, 1, churn(&y, &mut z, 0, SLOW))?;
        y.fill(b, 0)?;
        launch!(b, 1, churn(&z, &mut x, 5, 0))?;
        drop(z);
        assert_eq!((x.map(a)?[0], y.get(a, 0)?), (churned(3, 2 * SLOW) + 5, 0));
    }
    Ok(())
}
