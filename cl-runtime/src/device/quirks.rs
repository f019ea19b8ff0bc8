//! Which drivers need special treatment. `docs/drivers.md` lists the cases.

use std::fmt::Display;

use super::Device;
use crate::Result;
use crate::error::fail;

impl Device {
    /// Whether its kernels run in larger work-groups than the driver says that they do.
    pub(crate) fn understates_group_size(&self) -> bool {
        self.is_nvidia()
    }

    /// Whether sub-buffers are to be avoided wherever the buffer itself can stand in.
    ///
    /// NVIDIA's driver loses data, or crashes, if two overlap in part. But it lets commands use
    /// distinct bytes of one buffer at once.
    pub(crate) fn avoids_sub_buffers(&self) -> bool {
        self.is_nvidia()
    }

    /// Refuses a kernel whose only memory is an `image1d_buffer_t`, where that crashes the driver.
    ///
    /// `memory` has each parameter that is a buffer or an image, with the name of its type.
    pub(crate) fn check_lone_image<'a>(
        &self,
        memory: impl Iterator<Item = (impl Display, &'a str)>,
    ) -> Result<()> {
        // PoCL 3.1 has this fault, and 7 does not.
        if self.is_pocl_before(7)
            && let [(parameter, "image1d_buffer_t")] = &Vec::from_iter(memory)[..]
        {
            fail!(
                Unsupported,
                "{parameter} is its only buffer or image, on which PoCL before version 7 crashes; \
                 pass the buffer itself, or give the kernel a second one"
            );
        }
        Ok(())
    }

    /// Whether a fill works that ends this many patterns into its buffer.
    ///
    /// NVIDIA counts them in an `int`. Past that it hangs, faults, or fills another place.
    pub(crate) fn fills_as_far_as(&self, patterns: usize) -> bool {
        patterns <= 1 << 30 || !self.is_nvidia()
    }

    /// Whether a queue needs a `clFinish` before its release, though all its commands have ended.
    ///
    /// Otherwise a worker of Intel's CPU runtime can be the last to hold an out-of-order queue. It
    /// then waits for itself, and later commands of any context hang.
    pub(crate) fn must_finish_before_release(&self) -> bool {
        self.is_intel_cpu()
    }

    /// Whether it has out-of-order queues that work.
    ///
    /// Intel's CPU runtime has a waiting thread run the queue, where it can come to wait for itself.
    pub(crate) fn runs_out_of_order(&self) -> bool {
        self.0.has_out_of_order_queues && !self.is_intel_cpu()
    }

    /// Whether `clFinish` and blocking reads fail after a command has, so that commands need no events.
    ///
    /// OpenCL does not promise it, and on PoCL and AMD's driver only the command's event tells. So
    /// it is assumed only of the one driver where it has been tested.
    pub(crate) fn reports_failures_without_events(&self) -> bool {
        self.is_nvidia()
    }

    /// Whether asking for a program's binary compiles each of its kernels.
    pub(crate) fn compiles_for_a_binary(&self) -> bool {
        self.is_pocl()
    }

    /// Whether it aborts the process if launches of one kernel overlap. `ordering` has the details.
    pub(crate) fn miscounts_launches(&self) -> bool {
        self.is_pocl_before(6)
    }

    fn is_pocl_before(&self, version: u32) -> bool {
        let major = self.driver_version().split('.').next().and_then(|major| major.parse().ok());
        self.is_pocl() && major < Some(version)
    }

    pub(crate) fn is_pocl(&self) -> bool {
        self.platform().name() == "Portable Computing Language"
    }

    fn is_intel_cpu(&self) -> bool {
        self.platform().name() == "Intel(R) OpenCL"
    }

    pub(crate) fn is_oclgrind(&self) -> bool {
        self.platform().name() == "Oclgrind"
    }

    pub(crate) fn is_nvidia(&self) -> bool {
        self.platform().name() == "NVIDIA CUDA"
    }
}
