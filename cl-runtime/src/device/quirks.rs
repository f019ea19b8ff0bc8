//! Which drivers need special treatment. `docs/drivers.md` lists the cases.

use super::Device;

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

    /// Whether it crashes on a launch whose only memory is an `image1d_buffer_t`.
    pub(crate) fn crashes_on_a_lone_image(&self) -> bool {
        self.is_pocl_before(7)
    }

    /// Whether a struct by value can arrive as garbage if an attribute has changed its alignment.
    pub(crate) fn misplaces_aligned_values(&self) -> bool {
        self.is_pocl_before(7)
    }

    /// Whether a packed struct or a union by value can arrive as garbage.
    pub(crate) fn misreads_packed_values(&self) -> bool {
        self.is_rusticl()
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

    /// Whether its names and versions settle its extensions, and no variable that the cache's first
    /// key left out adds options to its builds.
    pub(crate) fn is_described_by_its_versions(&self) -> bool {
        self.is_pocl() || self.is_nvidia() || self.is_oclgrind() || self.is_intel_cpu()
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

    /// Whether an event keeps the events of its wait list alive after its command has ended.
    pub(crate) fn events_keep_wait_lists(&self) -> bool {
        self.is_rusticl()
    }

    pub(crate) fn is_pocl(&self) -> bool {
        self.platform().name() == "Portable Computing Language"
    }

    fn is_intel_cpu(&self) -> bool {
        self.platform().name() == "Intel(R) OpenCL"
    }

    pub(crate) fn is_rusticl(&self) -> bool {
        self.platform().name() == "rusticl"
    }

    pub(crate) fn is_oclgrind(&self) -> bool {
        self.platform().name() == "Oclgrind"
    }

    pub(crate) fn is_nvidia(&self) -> bool {
        self.platform().name() == "NVIDIA CUDA"
    }
}
