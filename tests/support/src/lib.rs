//! What the test binaries share. It is a crate so that it is compiled once for all of them.

pub mod child;
pub mod container;
pub mod doubles;
pub mod faulty;
pub mod memory;
pub mod model;
pub mod primitives;

use std::fmt::Debug;

use cl_runtime::{ErrorKind, Result};

/// Asserts that `result` is an error of this kind, whose message has each of `parts` in it.
#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let error = result.expect_err("it should be refused");
    assert_eq!(error.kind(), kind, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "`{part}` is not in: {error}");
    }
}
