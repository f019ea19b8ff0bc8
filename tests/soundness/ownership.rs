//! Forgetting, swapping, dropping and unwinding.

use std::any::Any;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Memory, Result};
use support::assert_refused;
use support::child::device;
use support::memory::kernels::bump;

fn queue() -> Result<Queue> {
    Queue::new(&Context::new(&device()?)?)
}

fn kinds(queue: &Queue) -> impl Iterator<Item = Memory> + Clone {
    Memory::ALL.iter().copied().filter(|&kind| queue.context().supports(kind))
}

#[test]
fn a_forgotten_guard_or_transfer_leaves_no_dangling_pointer() -> Result<()> {
    let queue = queue()?;
    for kind in kinds(&queue) {
        let mut x = Buffer::from_slice_in(&queue, &[1u32; 64], kind)?;
        mem::forget(x.start_write(&queue, vec![2; 64])?);
        mem::forget(x.start_read(&queue, vec![0; 64])?);
        mem::forget(x.start_map_mut(&queue)?);
        assert_refused(x.to_vec(&queue), ErrorKind::Mapped, &[]);
        x.resize(&queue, 65, 7)?;
        mem::forget(x.map(&queue)?);
        mem::forget(x.split_at_mut(1).1.into_map_mut(&queue)?);
        x.slice_mut(..1).fill(&queue, 0)?;
        assert_eq!(x.slice(63..).to_vec(&queue)?, [2, 7], "{kind:?}");
        mem::forget(x.map_uninit(&queue)?);
    }
    queue.finish()
}

#[test]
fn swapped_guards_slices_and_buffers_take_their_state_along() -> Result<()> {
    let (one, other) = (queue()?, queue()?);
    let (mut short, mut long) =
        (Buffer::from_slice(&one, &[1u32])?, Buffer::from_slice(&other, &[2; 500])?);
    let (mut a, mut b) = (short.map_mut(&one)?, long.map_mut(&other)?);
    mem::swap(&mut a, &mut b);
    (a[499], b[0]) = (3, 4);
    drop(a);
    mem::forget(b);

    mem::swap(&mut short, &mut long);
    assert_refused(long.get(&one, 0), ErrorKind::Mapped, &[]);
    let (mut a, mut b) = (short.slice_mut(499..), long.slice_mut(..));
    mem::swap(&mut a, &mut b);
    assert_refused(a.fill(&other, 0), ErrorKind::Context, &[]);
    assert_eq!((a.to_vec(&one)?, b.to_vec(&other)?), (vec![4], vec![3]));

    let (mut a, mut b) = (long.start_read(&one, vec![0])?, short.start_read(&other, vec![0; 500])?);
    mem::swap(&mut a, &mut b);
    drop(b);
    assert_eq!(a.wait()?[499], 3);
    Ok(())
}

#[test]
fn five_owners_are_dropped_in_every_order_with_work_in_flight() -> Result<()> {
    let device = device()?;
    for order in 0..120 {
        let context = Context::new(&device)?;
        let queue = Queue::new(&context)?;
        let kind = kinds(&queue).cycle().nth(order).unwrap();
        let mut x = Buffer::from_slice_in(&queue, &[1u32; 256], kind)?;
        let source = Buffer::from_slice_in(&queue, &[2; 256], Memory::Host)?.into_mapped(&queue)?;
        let write = x.start_write(&queue, source)?;
        let (kept, event) = (x.try_clone(&queue)?.start_into_mapped(&queue)?, queue.mark()?);
        let mut owners: Vec<Box<dyn Any>> =
            vec![Box::new(context), Box::new(queue), Box::new(x), Box::new(write), Box::new(event)];
        (1..=5).rev().fold(order, |rest, count| {
            owners.remove(rest % count);
            rest / count
        });
        assert_eq!(*kept.wait()?, [2; 256], "{kind:?}");
    }
    Ok(())
}

#[test]
fn a_panic_in_any_closure_leaves_the_queue_and_the_buffer_usable() -> Result<()> {
    let queue = Queue::builder(&Context::new(&device()?)?).profiling().build()?;
    let mut x = Buffer::from_slice(&queue, &[0u32; 64])?;
    type Attempt = fn(&Queue, &mut Buffer<u32>) -> Result<()>;
    let attempts: [Attempt; 4] = [
        |queue, x| queue.timed(|| launch!(queue, 1, bump(x)).map(|()| panic!())).map(drop),
        |queue, x| queue.lend(|loan| loan.write(x).map(|_| panic!())),
        |queue, x| {
            let mut map = x.map_mut(queue)?;
            map[0] += 1;
            panic!()
        },
        |queue, x| {
            let mut freed_by_the_panic = Box::new([0; 64]);
            cl_runtime::scope(|scope| {
                scope.read(queue, x, &mut *freed_by_the_panic).map(|()| panic!())
            })
        },
    ];
    for attempt in attempts {
        assert!(catch_unwind(AssertUnwindSafe(|| attempt(&queue, &mut x))).is_err());
    }
    launch!(queue, 1, bump(&mut x))?;
    assert_eq!(x.get(&queue, 0)?, 3);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C)]
struct Gaps {
    small: u8,
    wide: Float4,
    tail: u16,
}

#[test]
fn padding_is_moved_and_never_looked_at() -> Result<()> {
    let (queue, gaps) = (queue()?, Gaps { small: 1, wide: Float4::splat(2.0), tail: 3 });
    for kind in kinds(&queue) {
        let mut x = Buffer::from_slice_in(&queue, &[gaps; 3], kind)?;
        x.slice_mut(1..).fill(&queue, gaps)?;
        x.map_mut(&queue)?[0] = gaps;
        assert_eq!(x.try_clone(&queue)?.to_vec(&queue)?, [gaps; 3], "{kind:?}");
    }
    Ok(())
}
