//! A launch does not touch the heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use cl_runtime::Result;
use cl_runtime::prelude::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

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
    let queue = Queue::best()?;
    let (mut a, mut b) = (Buffer::zeroed(&queue, 4)?, Buffer::zeroed(&queue, 4)?);
    let mut allocations_in = |rounds: u32| -> Result<usize> {
        let before = ALLOCATIONS.get();
        for round in 0..rounds {
            launch!(queue, 4, add(&a, &mut b, Local::new(1), round, 2))?;
            launch!(queue, 4, add(&b, &mut a, Local::new(2), 1, 2))?;
        }
        Ok(ALLOCATIONS.get() - before)
    };
    assert!(allocations_in(1)? > 0, "the first launch builds the program");
    assert_eq!(allocations_in(1000)?, 0);
    assert_eq!(a.get(&queue, 3)?, 2 * (1001 + 999 * 1000 / 2));
    Ok(())
}
