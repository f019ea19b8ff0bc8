//! The lock that a launch holds.
//!
//! Unlocking a `Mutex` is an atomic exchange, which has to wait for the stores that the driver
//! has just sent to the GPU: 80 ns, as much as all the rest that we add to a launch. This lock
//! is released with a plain store. So it wakes nobody, and the first of those who wait polls.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{hint, thread};

use crate::sync::lock;

#[derive(Default)]
pub(crate) struct Lock<T> {
    is_held: AtomicBool,
    /// Sends newcomers to the line, so that they do not keep overtaking the one who polls.
    is_wanted: AtomicBool,
    /// Held by the one who polls. The others sleep on it.
    line: Mutex<()>,
    value: UnsafeCell<T>,
}

// SAFETY: one thread at a time reaches the value, through a guard.
unsafe impl<T: Send> Sync for Lock<T> {}

// No code of the user's runs under it.
impl<T> std::panic::RefUnwindSafe for Lock<T> {}

pub(crate) struct Guard<'a, T> {
    lock: &'a Lock<T>,
    exclusive: PhantomData<&'a mut T>,
}

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self {
            is_held: false.into(),
            is_wanted: false.into(),
            line: Mutex::default(),
            value: value.into(),
        }
    }

    #[inline]
    pub fn lock(&self) -> Guard<'_, T> {
        if self.is_wanted.load(Ordering::Relaxed) || self.is_held.swap(true, Ordering::Acquire) {
            self.wait();
        }
        Guard { lock: self, exclusive: PhantomData }
    }

    #[cold]
    fn wait(&self) {
        let _first_in_line = lock(&self.line);
        self.is_wanted.store(true, Ordering::Relaxed);
        let mut polls = 0u64;
        while self.is_held.load(Ordering::Relaxed) || self.is_held.swap(true, Ordering::Acquire) {
            // A launch takes microseconds, unless the driver's queue is full.
            match polls {
                0..200 => hint::spin_loop(),
                200..300 => thread::yield_now(),
                _ => thread::sleep(Duration::from_micros(100)),
            }
            polls += 1;
        }
        self.is_wanted.store(false, Ordering::Relaxed);
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: a guard exists only from a swap that found the lock free until its own drop.
        unsafe { &*self.lock.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { &mut *self.lock.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.lock.is_held.store(false, Ordering::Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_update_is_lost_even_if_the_holder_sleeps() {
        let counter = Lock::<u32>::default();
        let count = || {
            for round in 0..2000 {
                let mut guard = counter.lock();
                let seen = *guard;
                thread::sleep(Duration::from_millis((round % 500 == 0).into()));
                *guard = seen + 1;
            }
        };
        thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(count))));
        assert_eq!(*counter.lock(), 16_000);
    }
}
