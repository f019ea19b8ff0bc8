//! Impls of safe traits that lie, panic, or call back into the library.

use std::borrow::Borrow;
use std::cell::{Cell, RefCell};
use std::ops::{Bound, Deref, RangeBounds};
use std::panic::{AssertUnwindSafe, catch_unwind};

use cl_runtime::prelude::*;
use cl_runtime::{BufferOptions, ErrorKind, Memory, Result};
use support::assert_refused;
use support::child::device;

use crate::mark;

/// It is the first value when it is first looked at, and the second ever after.
struct Fickle<T>([T; 2], Cell<usize>);

impl<T> Fickle<T> {
    fn new(first: T, later: T) -> Self {
        Self([first, later], Cell::new(0))
    }
}

impl<T> Deref for Fickle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0[self.1.replace(1)]
    }
}

impl RangeBounds<usize> for Fickle<usize> {
    fn start_bound(&self) -> Bound<&usize> {
        Bound::Unbounded
    }

    fn end_bound(&self) -> Bound<&usize> {
        Bound::Excluded(self)
    }
}

impl Borrow<Device> for Fickle<Device> {
    fn borrow(&self) -> &Device {
        self
    }
}

/// Runs a closure when it is converted.
struct Sly<F>(F);

impl<F: FnOnce() -> usize> From<Sly<F>> for Grid {
    fn from(sly: Sly<F>) -> Self {
        sly.0().into()
    }
}

impl<F: FnOnce() -> Memory> From<Sly<F>> for BufferOptions {
    fn from(sly: Sly<F>) -> Self {
        sly.0().into()
    }
}

#[test]
fn what_changes_between_two_looks_is_looked_at_once() -> Result<()> {
    let queue = Queue::new(&Context::with_devices([Fickle::new(device()?, device()?)])?)?;
    let mut x = Buffer::from_slice(&queue, &[0; 4])?;
    assert_eq!(x.slice(Fickle::new(2, 1 << 40)).to_vec(&queue)?, [0, 0]);
    let data = Fickle::new([2; 4].to_vec(), vec![3; 1000]);
    x.write(&queue, &data)?;

    let foreign = Queue::new(&Context::new(&device()?)?)?;
    launch!(Fickle::new(queue.clone(), foreign.clone()), 1, mark(&mut x))?;
    assert_refused(
        launch!(Fickle::new(foreign, queue.clone()), 4, mark(&mut x)),
        ErrorKind::Context,
        &[],
    );
    assert_eq!(x.to_vec(&queue)?, [1, 2, 2, 2]);
    Ok(())
}

#[test]
fn a_conversion_can_launch_the_same_kernel_or_panic() -> Result<()> {
    let queue = Queue::new(&Context::new(&device()?)?)?;
    let (mut large, small) =
        (Buffer::from_slice(&queue, &[0; 4])?, RefCell::new(Buffer::from_slice(&queue, &[0; 2])?));
    // The inner launch sets the kernel's argument to a buffer that the outer grid would overrun.
    let grid = Sly(|| launch!(queue, 1, mark(&mut *small.borrow_mut())).map_or(0, |()| 3));
    launch!(queue, grid, mark(&mut large))?;

    let grid = Sly(|| -> usize { panic!("in `Into<Grid>`") });
    assert!(catch_unwind(AssertUnwindSafe(|| launch!(queue, grid, mark(&mut large)))).is_err());
    let pinned = Buffer::from_slice_in(
        &queue,
        &[5u32],
        Sly(|| queue.finish().map_or(Memory::Device, |()| Memory::Pinned)),
    )?;
    large.slice_mut(3..).copy_from(&queue, &pinned)?;
    assert_eq!(
        (large.to_vec(&queue)?, small.borrow().to_vec(&queue)?),
        (vec![1, 1, 1, 5], vec![1, 0])
    );
    Ok(())
}
