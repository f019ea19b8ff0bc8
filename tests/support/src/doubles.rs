//! For tests that use `double`, which a device may lack. There they assert the refusal.

use cl_runtime::{ErrorKind, Queue, Result};

/// Takes the outcome of work on an argument or an element that holds a `double`.
///
/// On a device with doubles, that outcome is passed on. On any other, this asserts that the library
/// has refused the work and said why, and gives `None`.
#[track_caller]
pub fn needs_doubles<T>(queue: &Queue, outcome: Result<T>) -> Result<Option<T>> {
    refused_without_doubles(queue, outcome, ErrorKind::Unsupported)
}

/// The same where only the kernel's source holds a `double`, so that the device's compiler refuses it.
#[track_caller]
pub fn source_needs_doubles<T>(queue: &Queue, outcome: Result<T>) -> Result<Option<T>> {
    refused_without_doubles(queue, outcome, ErrorKind::Build)
}

#[track_caller]
fn refused_without_doubles<T>(
    queue: &Queue,
    outcome: Result<T>,
    kind: ErrorKind,
) -> Result<Option<T>> {
    if queue.device().has_extension("cl_khr_fp64") {
        return outcome.map(Some);
    }
    let error = outcome.err().expect("a device without doubles should refuse it");
    let message = error.to_string();
    assert_eq!(error.kind(), kind, "{message}");
    assert!(message.contains(queue.device().name()), "{message}");
    assert!(message.contains("cl_khr_fp64") || message.contains("has no `f64`"), "{message}");
    Ok(None)
}
