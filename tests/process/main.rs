//! What concerns a whole process: its end, its forks, and the state that a driver keeps for all of it.

#[forbid(unsafe_code)]
mod exit;
#[cfg(unix)]
mod fork;
mod many_cores;
