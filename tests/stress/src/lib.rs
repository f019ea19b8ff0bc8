//! What the tests of all the crates use to find panics, hangs and growing memory.

mod fuzz;
pub mod heap;

pub use fuzz::fuzz;
