//! When the kernels for NVIDIA's GPUs run, and when the portable ones take over.
//!
//! The tuned kernels take null buffers for what they do not need, which NVIDIA's driver allows.
//! The portable kernels take none, since clvk refuses them and Rusticl can crash on them.

use std::any::TypeId;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, ErrorKind, Queue, Result};

/// `CL_INVALID_WORK_GROUP_SIZE`.
const INVALID_GROUP_SIZE: i32 = -54;

/// Makes the primitives on this queue use their portable kernels, even where there are tuned ones.
///
/// Those are plain OpenCL C 1.2, and their sums of floats are the same in each run.
pub fn force_portable(queue: &Queue, is_forced: bool) {
    queue.attached::<Tuning>().is_forced_off.store(is_forced, Ordering::Relaxed);
}

/// An attempt with the tuned kernel `K`, unless the portable kernels are to do the work at once.
///
/// `K` includes the kernel's type arguments, and `variant` is a text that tells its builds apart.
/// The caller launches the kernel itself, because a closure would hide its own caller from profiles.
pub(super) fn attempt<'a, K: 'static>(queue: &'a Queue, variant: &'a str) -> Option<Attempt<'a>> {
    // The sanitizer cannot see into their assembly.
    if !queue.device().quirks().takes_ptx || queue.context().is_sanitizing() {
        return None;
    }
    queue.attached::<Tuning>().attempt(TypeId::of::<K>(), variant)
}

/// What one queue knows of its tuned kernels.
#[derive(Default)]
struct Tuning {
    is_forced_off: AtomicBool,
    /// The kernels and variants that the device has refused. One operator that a tuned kernel
    /// cannot take must not slow down the others.
    refused: Mutex<Vec<(TypeId, String)>>,
}

impl Tuning {
    fn attempt<'a>(&'a self, kernel: TypeId, variant: &'a str) -> Option<Attempt<'a>> {
        let is_off = self.is_forced_off.load(Ordering::Relaxed)
            || self.refused().iter().any(|(id, text)| *id == kernel && text == variant);
        (!is_off).then_some(Attempt { tuning: self, kernel, variant })
    }

    fn refused(&self) -> MutexGuard<'_, Vec<(TypeId, String)>> {
        self.refused.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A tuned kernel that the device has not refused so far.
pub(super) struct Attempt<'a> {
    tuning: &'a Tuning,
    kernel: TypeId,
    variant: &'a str,
}

impl Attempt<'_> {
    /// Whether the launch with this outcome does the work. If not, the portable kernels have to,
    /// now and in each later call on this queue.
    pub fn has_launched(self, outcome: Result<()>) -> Result<bool> {
        match outcome {
            Err(error) if is_of_the_kernel(&error) => {
                self.tuning.refused().push((self.kernel, self.variant.into()));
                Ok(false)
            }
            outcome => outcome.map(|()| true),
        }
    }
}

/// Whether the kernel does not build or cannot have its work-groups, so that each try would end alike.
///
/// A shortage, a lost device and a wrong argument are not the kernel's fault.
fn is_of_the_kernel(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Build | ErrorKind::Mismatch | ErrorKind::Grid)
        || error.code() == Some(INVALID_GROUP_SIZE)
}

#[cfg(test)]
mod tests {
    use opencl_sys::{
        CL_BUILD_PROGRAM_FAILURE, CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_HOST_MEMORY,
        CL_OUT_OF_RESOURCES,
    };

    use super::*;

    #[test]
    fn a_refused_kernel_is_tried_once_and_a_shortage_is_not_held_against_it() {
        let (kernel, other) = (TypeId::of::<u8>(), TypeId::of::<u16>());
        for refusal in [CL_BUILD_PROGRAM_FAILURE, CL_INVALID_WORK_GROUP_SIZE] {
            let tuning = Tuning::default();
            let fail = |status| {
                tuning
                    .attempt(kernel, "a")
                    .unwrap()
                    .has_launched(Err(Error::from_status("", status)))
            };
            assert!(fail(CL_OUT_OF_RESOURCES).is_err() && fail(CL_OUT_OF_HOST_MEMORY).is_err());
            assert!(!fail(refusal).unwrap());
            let runs = |kernel, variant| tuning.attempt(kernel, variant).is_some();
            assert_eq!(
                [runs(kernel, "a"), runs(kernel, "b"), runs(other, "a")],
                [false, true, true]
            );
        }
    }
}
