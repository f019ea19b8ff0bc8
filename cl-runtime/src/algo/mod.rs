//! Parallel primitives: reductions, scans, sorts, histograms, and moving elements by index.
//!
//! Each takes buffers or slices of any length and at any offset. One that returns a value or
//! checks indices waits for that. The others only enqueue, and are ordered by their borrows as any
//! launch is. A buffer that is sorted or scanned in place must be open to kernels both ways.
//!
//! ```
//! use cl_runtime::{algo, prelude::*};
//!
//! let queue = Queue::best()?;
//! let mut numbers = Buffer::from_slice(&queue, &[3, -1, 2])?;
//! algo::sort(&queue, &mut numbers)?;
//! algo::inclusive_scan_in_place(&queue, &mut numbers)?;
//! assert_eq!(numbers.to_vec(&queue)?, [-1, 1, 4]);
//! assert_eq!(algo::sum(&queue, &numbers)?, 4);
//! # Ok::<(), cl_runtime::Error>(())
//! ```
//!
//! NVIDIA's GPUs run kernels that are tuned for them, and all other devices
//! [portable ones](force_portable). A queue keeps its [scratch memory](release_scratch) between calls.

mod as_u16;
mod compact;
mod elements;
mod histogram;
mod indices;
mod operator;
mod permute;
mod reduce;
mod scan;
mod scratch;
mod segments;
mod sort;
mod spans;
mod tuned;

pub use compact::compact;
pub use elements::{Flag, Index, Number, Scalar, SortKey};
pub use histogram::histogram;
pub use indices::{Side, key_offsets, searchsorted};
pub use operator::Operator;
pub use permute::{gather, scatter};
pub use reduce::{bounds, max, min, sum};
pub use scan::{exclusive_scan, exclusive_scan_in_place, inclusive_scan, inclusive_scan_in_place};
pub use scratch::{release_scratch, scratch_bytes};
pub use segments::{exclusive_scan_by_key, inclusive_scan_by_key, reduce_by_key, unique};
pub use sort::{argsort, sort, sort_by_key};
pub use tuned::force_portable;

use crate::error::fail;
use crate::{Error, Result};

/// Puts the public function's name before an error.
fn within(function: &str) -> impl Fn(Error) -> Error {
    move |error| error.during(format_args!("`algo::{function}`"))
}

/// Refuses two arguments unless they are equally long.
fn same_length((a, of_a): (&str, usize), (b, of_b): (&str, usize)) -> Result<()> {
    if of_a != of_b {
        fail!(
            InvalidInput,
            "`{a}` has a length of {of_a}, but `{b}` of {of_b}; slice the longer one"
        );
    }
    Ok(())
}
