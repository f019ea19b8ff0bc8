//! Checked kernels: what they compute, what they fault on, and what they refuse.

mod barriers;
mod declared;
mod faults;
mod harness;
mod reporting;
