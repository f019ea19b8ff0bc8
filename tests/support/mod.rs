//! What the tests of errors share.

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
