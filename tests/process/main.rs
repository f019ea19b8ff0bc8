//! What concerns a whole process: its end, its forks, the variables that it reads, and the state
//! that a driver keeps for all of it.
//!
//! This is a binary of its own because its tests start child processes that need every driver. So
//! outside a child, each test must get its device from `support::child::device`.

mod cache;
#[forbid(unsafe_code)]
mod exit;
#[cfg(unix)]
mod fork;
mod many_cores;
mod sanitizer;
mod trace;
mod tuning;
