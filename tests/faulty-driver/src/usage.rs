//! Counts the bytes that the real driver holds for buffers.
//!
//! The driver keeps a released buffer until its commands have ended, so its bytes count until then.

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::forward::P;

/// It needs no lock, because the real driver reports a buffer's end on any thread and in any call.
pub struct Usage {
    now: AtomicUsize,
    peak: AtomicUsize,
}

pub static USAGE: Usage = Usage { now: AtomicUsize::new(0), peak: AtomicUsize::new(0) };

impl Usage {
    pub fn add(&self, bytes: usize) {
        self.peak.fetch_max(self.now.fetch_add(bytes, SeqCst) + bytes, SeqCst);
    }

    pub fn remove(&self, bytes: usize) {
        self.now.fetch_sub(bytes, SeqCst);
    }

    pub fn peak(&self) -> usize {
        self.peak.load(SeqCst)
    }

    pub fn reset_peak(&self) {
        self.peak.store(self.now.load(SeqCst), SeqCst);
    }
}

/// Takes `bytes` off the count when the real driver destroys `buffer`.
pub fn remove_with(buffer: P, bytes: usize) {
    extern "system" fn destroyed(_: P, bytes: P) {
        USAGE.remove(bytes.addr());
    }
    let bytes = ptr::without_provenance_mut(bytes);
    real!(clSetMemObjectDestructorCallback(buffer => P, destroyed => extern "system" fn(P, P), bytes => P) -> i32);
}
