//! A launch does not touch the heap.

use cl_runtime::Result;
use cl_runtime::prelude::*;
use support::child;

#[cl_kernel(
    source = "kernel void add(global const uint *from, global uint *to, local uint *tile, uint amount, uint n) {
        if (get_global_id(0) < n) to[get_global_id(0)] = from[get_global_id(0)] + amount * SCALE;
    }",
    requires(from.len() >= n),
    unsafe(in_bounds)
)]
fn add(
    from: &[u32],
    to: &mut [u32],
    tile: Local<u32>,
    amount: u32,
    #[cl(value = to.len())] n: u32,
    #[cl(define)] scale: u8,
);

#[test]
fn a_launch_allocates_nothing() -> Result<()> {
    let queue = Queue::new(&Context::new(&child::device()?)?)?;
    let (mut a, mut b) = (Buffer::zeroed(&queue, 4)?, Buffer::zeroed(&queue, 4)?);
    let mut allocations_in = |rounds: u32| -> Result<usize> {
        let before = stress::heap::allocations();
        for round in 0..rounds {
            launch!(queue, 4, add(&a, &mut b, Local::new(1), round, 2))?;
            launch!(queue, 4, add(&b, &mut a, Local::new(2), 1, 2))?;
        }
        Ok(stress::heap::allocations() - before)
    };
    assert!(allocations_in(1)? > 0, "the first launch builds the program");
    assert_eq!(allocations_in(1000)?, 0);
    assert_eq!(a.get(&queue, 3)?, 2 * (1001 + 999 * 1000 / 2));
    Ok(())
}

#[cl_kernel(source = "kernel void count(global uint *x) { x[get_global_id(0)]++; }")]
fn count(x: &mut [u32]);

#[test]
fn a_checked_launch_allocates_nothing() -> Result<()> {
    let queue = Queue::new(&Context::new(&child::device()?)?)?;
    let mut x = Buffer::zeroed(&queue, 1000)?;
    let mut allocations_in = |rounds: usize| -> Result<usize> {
        let before = stress::heap::allocations();
        for start in 0..rounds {
            launch!(queue, 1000 - start, count(&mut x.slice_mut(start..)))?;
        }
        Ok(stress::heap::allocations() - before)
    };
    assert!(allocations_in(20)? > 0, "the first launches build the kernel, and are remembered");
    assert_eq!(allocations_in(200)?, 0);
    assert_eq!(x.get(&queue, 999)?, 220);
    Ok(())
}
