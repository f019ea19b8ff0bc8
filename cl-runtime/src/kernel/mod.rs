//! Kernels: one description of a kernel's parameters, and the way from it to an object that is ready
//! to launch.
//!
//! A kernel is either [`declared`] with `#[cl_kernel]`, or found by name in a program at
//! [`run_time`]. Both ways have the device confirm the signature, and end in a list of
//! [`Parameter`]s. From there on they are alike: [`adapt`] rebuilds the kernel if its driver would
//! mishandle that list, and a [`KernelObject`] holds what each launch needs.
//!
//! A [`checked`] kernel is not adapted, and neither is a sanitized one, which runs as if it were checked. Its [`bodies`] are read for the device, and it has an object for each
//! set of guards that its launches have needed. [`grouping`] uses the body of any kernel to choose work-groups.

mod adapt;
mod bodies;
mod checked;
pub(crate) mod declared;
#[cfg(any(feature = "algo", feature = "array"))]
pub(crate) mod generated;
mod grouping;
mod launchable;
mod object;
mod parameter;
pub(crate) mod run_time;

pub(crate) use adapt::LoneImage;
pub(crate) use checked::{
    CheckedObject, CheckedSource, Choice, Guarding, Numbers, Recalled, Scrutiny, Variant, written,
};
pub(crate) use grouping::Grouping;
pub(crate) use launchable::Launchable;
pub use object::KernelLimits;
pub(crate) use object::KernelObject;
pub use parameter::{OPAQUE, Parameter};

use crate::Error;

/// Puts a kernel's name in front of an error.
#[cold]
pub(crate) fn blame(name: &str, error: Error) -> Error {
    error.during(format_args!("kernel `{name}`"))
}
