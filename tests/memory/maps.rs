//! Map guards, also when they are forgotten.

use std::mem;

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Mapped, Result};
use support::assert_refused;

#[cl_kernel(
    source = "kernel void add(global const int *from, global int *to) { to[get_global_id(0)] += from[get_global_id(0)]; }",
    requires(grid.end(0) <= from.len().min(to.len())),
    unsafe(in_bounds)
)]
fn add(from: &[i32], to: &mut [i32]);

#[test]
fn what_the_host_writes_through_a_map_reaches_the_kernel_and_back() -> Result<()> {
    let queue = Queue::best()?;
    let (mut from, mut to) =
        (Buffer::zeroed(&queue, 3)?, Buffer::from_slice(&queue, &[10, 20, 30])?);
    from.map_uninit(&queue)?.write_copy_of_slice(&[1, 2, 3]);
    to.slice_mut(1..).map_mut(&queue)?[1] *= 10;
    launch!(queue, 3, add(&from, &mut to))?;
    assert_eq!(*to.map(&queue)?, [11, 22, 303]);
    Ok(())
}

#[test]
fn read_maps_overlap_each_other_and_a_kernel_that_reads() -> Result<()> {
    let queue = Queue::best()?;
    let (from, mut to) = (Buffer::from_slice(&queue, &[1, 2, 3])?, Buffer::zeroed(&queue, 3)?);
    let (whole, again, tail) = (from.map(&queue)?, from.map(&queue)?, from.slice(1..).map(&queue)?);
    launch!(queue, 3, add(&from, &mut to))?;
    whole.unmap()?;
    assert_eq!((&*again, &*tail, &*to.map(&queue)?), (&[1, 2, 3][..], &[2, 3][..], &[1, 2, 3][..]));
    Ok(())
}

#[test]
fn an_owned_map_sits_in_a_struct_and_moves_between_threads() -> Result<()> {
    struct Stage {
        numbers: Mapped<i32>,
    }
    let queue = Queue::best()?;
    let mut stage = Stage { numbers: Buffer::from_slice(&queue, &[1, 2])?.into_mapped(&queue)? };
    let worker = std::thread::spawn(move || {
        stage.numbers.reverse();
        stage.numbers.unmap()
    });
    assert_eq!(worker.join().unwrap()?.to_vec(&queue)?, [2, 1]);
    Ok(())
}

#[test]
fn a_forgotten_write_map_stops_commands_until_the_buffer_is_borrowed_mutably() -> Result<()> {
    let queue = Queue::best()?;
    let (mut from, mut to) = (Buffer::zeroed(&queue, 2)?, Buffer::zeroed(&queue, 2)?);
    let mut guard = from.map_mut(&queue)?;
    guard[0] = 5;
    mem::forget(guard);
    assert_refused(
        launch!(queue, 2, add(&from, &mut to)),
        ErrorKind::Mapped,
        &["`add`", "`from`", "still mapped"],
    );
    assert_refused(from.to_vec(&queue), ErrorKind::Mapped, &["`&mut`"]);
    from.slice_mut(1..).fill(&queue, 6)?;
    assert_eq!(from.to_vec(&queue)?, [5, 6]);
    Ok(())
}

#[test]
fn a_slice_cannot_write_past_a_map_that_it_forgot() -> Result<()> {
    let queue = Queue::best()?;
    let mut buffer = Buffer::from_slice(&queue, &[1, 2])?;
    let mut slice = buffer.slice_mut(..);
    mem::forget(slice.slice(..1).map(&queue)?);
    assert_eq!(slice.to_vec(&queue)?, [1, 2]);
    assert_refused(slice.slice_mut(1..).fill(&queue, 0), ErrorKind::Mapped, &["still mapped"]);
    Ok(())
}

#[test]
fn a_guard_and_its_buffer_outlive_the_queue() -> Result<()> {
    let queue = Queue::best()?;
    let context = queue.context().clone();
    let mut buffer = Buffer::from_slice(&queue, &[1])?;
    let mut guard = buffer.map_mut(&queue)?;
    drop(queue);
    guard[0] = 2;
    drop(guard);
    assert_eq!(buffer.to_vec(&Queue::new(&context)?)?, [2]);
    Ok(())
}

#[test]
fn a_map_is_aligned_even_where_the_drivers_pointer_is_not() -> Result<()> {
    #[derive(Clone, Copy, ClStruct)]
    #[repr(C, align(65536))]
    struct Page(u32);

    let queue = Queue::best()?;
    for round in 0..4 {
        let mut pages = Buffer::<Page>::zeroed(&queue, 2 + round)?;
        let mut guard = pages.map_mut(&queue)?;
        assert!(guard.as_ptr().is_aligned());
        guard[1].0 = 7;
        drop(guard);
        assert_eq!(pages.map(&queue)?[1].0, 7);
    }
    Ok(())
}
