//! What the driver can pretend to be.

use crate::Platform;

/// What the driver pretends. Devices are discovered once, so set it before that.
#[derive(Clone, Copy)]
pub struct Disguise {
    /// It is a GPU with memory of its own.
    pub is_gpu: bool,
    /// It has OpenCL 1.2, and knows no later query.
    pub is_old: bool,
    /// It claims OpenCL 2.1 with SVM and SPIR-V, and Intel's USM without any of its entry points.
    pub boasts: bool,
    /// It has no `double`, and neither has its compiler.
    pub lacks_doubles: bool,
    /// No image format can be `read_write`.
    pub lacks_read_write_formats: bool,
    /// It has only in-order queues, as clvk and Apple's driver do.
    pub lacks_out_of_order_queues: bool,
    /// It builds no source with inline PTX, even if the real driver is NVIDIA's.
    pub lacks_ptx: bool,
    /// It gives out binaries, and takes none.
    pub rejects_binaries: bool,
    /// It takes no null buffer as a kernel's argument, as clvk does not.
    pub rejects_null_buffers: bool,
    /// It is NVIDIA's, where the sub-buffers of a buffer must not overlap.
    pub is_nvidia: bool,
    /// It has the name of AMD's platform. [`Fault::OnlyInEvent`](crate::Fault) is how that one fails.
    pub is_amd: bool,
    /// It has the name of Rusticl's platform, and so passes for an old version of that.
    pub is_rusticl: bool,
    /// The most work-items in a work-group that the device reports and runs.
    pub group_limit: usize,
    /// The same for the kernel of a given name, which only `CL_KERNEL_WORK_GROUP_SIZE` reports.
    pub kernel_group_limit: fn(&str) -> usize,
    /// The bytes that its buffers can take in all. The device's queries do not tell of this limit.
    pub memory: usize,
    /// The bytes that it reports as `CL_DEVICE_GLOBAL_MEM_SIZE`. Only `memory` refuses a buffer.
    pub reported_memory: Option<u64>,
    /// A new context is an old one that was released. NVIDIA's driver is slow to make thousands.
    pub recycles_contexts: bool,
    /// The platforms that it shows in place of the real ones, unless there are none.
    pub platforms: &'static [Platform],
}

impl Disguise {
    /// It is what it is.
    pub const NONE: Self = Self {
        is_gpu: false,
        is_old: false,
        boasts: false,
        lacks_doubles: false,
        lacks_read_write_formats: false,
        lacks_out_of_order_queues: false,
        lacks_ptx: false,
        rejects_binaries: false,
        rejects_null_buffers: false,
        is_nvidia: false,
        is_amd: false,
        is_rusticl: false,
        group_limit: usize::MAX,
        kernel_group_limit: |_| usize::MAX,
        memory: usize::MAX,
        reported_memory: None,
        recycles_contexts: false,
        platforms: &[],
    };

    /// The name that its platform has in place of the real one.
    pub(crate) fn platform_name(self) -> Option<&'static str> {
        let amd = self.is_amd.then_some("AMD Accelerated Parallel Processing");
        self.is_nvidia.then_some("NVIDIA CUDA").or(amd).or(self.is_rusticl.then_some("rusticl"))
    }

    /// What the real driver gets in place of `source`.
    pub(crate) fn rewrite(self, source: &str) -> String {
        let prologue = match self.lacks_doubles {
            true => {
                "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n#define double no_doubles\n#define double2 no_doubles\n#line 1\n"
            }
            false => "",
        };
        match self.is_nvidia {
            // NVIDIA gets lines with an empty `asm` statement, on which Rusticl's compiler crashes.
            true => format!("{prologue}{}", source.replace("__asm__ volatile(\"\"", "//")),
            false => format!("{prologue}{source}"),
        }
    }

    pub(crate) fn hides(self, extension: &str) -> bool {
        self.lacks_doubles && extension == "cl_khr_fp64"
            || self.is_old && extension.starts_with("cl_intel")
    }
}
