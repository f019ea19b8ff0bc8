//! Checked kernels: what they compute, what they fault on, and what they refuse.

mod barriers;
mod bounds;
mod declared;
mod escapes;
mod faults;
mod generated;
mod harness;
mod meaning;
mod proofs;
mod reporting;
mod sanitizer;
mod subject;
mod traps;
