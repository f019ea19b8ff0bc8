//! Which drivers need special treatment. `docs/drivers.md` lists the cases.

use super::Device;

impl Device {
    /// Whether its kernels run in larger work-groups than the driver says that they do.
    pub(crate) fn understates_group_size(&self) -> bool {
        self.is_nvidia()
    }

    /// Whether sub-buffers are to be avoided wherever the buffer itself can stand in.
    ///
    /// NVIDIA's driver loses data, or crashes, once one is released that starts at byte 0 or that
    /// a transfer went through. But it lets commands use distinct bytes of one buffer at once.
    pub(crate) fn avoids_sub_buffers(&self) -> bool {
        self.is_nvidia()
    }

    /// Whether it crashes on a kernel whose only buffer or image is an `image1d_buffer_t`.
    pub(crate) fn needs_memory_beside_a_buffer_image(&self) -> bool {
        // PoCL 3.1 has this fault, and 7 does not.
        let major = self.driver_version().split('.').next().and_then(|major| major.parse().ok());
        self.is_pocl() && major < Some(7u32)
    }

    /// Whether a fill works that ends this many patterns into its buffer.
    ///
    /// NVIDIA counts them in an `int`. Past that it hangs, faults, or fills another place.
    pub(crate) fn fills_as_far_as(&self, patterns: usize) -> bool {
        patterns <= 1 << 30 || !self.is_nvidia()
    }

    /// Whether asking for a program's binary compiles each of its kernels.
    pub(crate) fn compiles_for_a_binary(&self) -> bool {
        self.is_pocl()
    }

    pub(crate) fn is_pocl(&self) -> bool {
        self.platform().name() == "Portable Computing Language"
    }

    pub(crate) fn is_oclgrind(&self) -> bool {
        self.platform().name() == "Oclgrind"
    }

    pub(crate) fn is_nvidia(&self) -> bool {
        self.platform().name() == "NVIDIA CUDA"
    }
}
