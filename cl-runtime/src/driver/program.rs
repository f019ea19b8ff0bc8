//! Programs and kernels.

use std::ffi::{CString, c_void};
use std::ptr;

use opencl3::kernel::{
    CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE,
    CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, CL_KERNEL_PRIVATE_MEM_SIZE,
    CL_KERNEL_WORK_GROUP_SIZE,
};
use opencl3::program::CL_PROGRAM_BUILD_LOG;

use super::{Command, Context, DeviceId, Memory, Sampler, query, text};
use crate::Result;
use crate::error::fail;

handle!(Program, clReleaseProgram);

impl Program {
    pub fn from_source(context: &Context, source: &str) -> Result<Self> {
        // Some drivers ignore the length, and look for a NUL.
        let source = c_string(source)?;
        create!(clCreateProgramWithSource(context.0, 1, &source.as_ptr(), ptr::null())).map(Self)
    }

    pub fn build(&self, device: DeviceId, options: &str) -> Result<()> {
        let options = c_string(options)?;
        run!(clBuildProgram(self.0, 1, &device.0, options.as_ptr(), None, ptr::null_mut()))
    }

    /// The compiler's messages, or nothing if they cannot be had.
    pub fn log(&self, device: DeviceId) -> String {
        text(
            &cl3::program::get_program_build_data(self.0, device.0, CL_PROGRAM_BUILD_LOG)
                .unwrap_or_default(),
        )
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string(name)?;
        create!(clCreateKernel(self.0, name.as_ptr())).map(Kernel)
    }
}

fn c_string(text: &str) -> Result<CString> {
    match CString::new(text) {
        Ok(text) => Ok(text),
        Err(error) => {
            fail!(InvalidInput, "text for the driver holds a NUL at byte {}", error.nul_position())
        }
    }
}

handle!(Kernel, clReleaseKernel);

impl Kernel {
    pub fn max_group_size(&self, device: DeviceId) -> Result<usize> {
        self.value(device, CL_KERNEL_WORK_GROUP_SIZE)
    }

    pub fn preferred_multiple(&self, device: DeviceId) -> Result<usize> {
        self.value(device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
    }

    /// Its `reqd_work_group_size`, or zeros.
    pub fn required_group_size(&self, device: DeviceId) -> Result<[usize; 3]> {
        self.value(device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
    }

    /// This includes the local arguments that have been set.
    pub fn local_memory(&self, device: DeviceId) -> Result<u64> {
        self.value(device, CL_KERNEL_LOCAL_MEM_SIZE)
    }

    pub fn private_memory(&self, device: DeviceId) -> Result<u64> {
        self.value(device, CL_KERNEL_PRIVATE_MEM_SIZE)
    }

    fn value<T: bytemuck::Pod>(&self, device: DeviceId, name: u32) -> Result<T> {
        query(|size, value| {
            run!(clGetKernelWorkGroupInfo(self.0, device.0, name, size, value, ptr::null_mut()))
        })
    }

    /// # Safety
    ///
    /// `value` is valid for reading `size` bytes, and the parameter is passed by value and has that size.
    #[inline]
    pub unsafe fn set_value(&mut self, index: u32, value: *const u8, size: usize) -> Result<()> {
        run!(clSetKernelArg(self.0, index, size, value.cast()))
    }

    /// # Safety
    ///
    /// The parameter is a `global` or `constant` pointer for a buffer, and of the image's type for an
    /// image. The kernel does not retain `memory`, so it lives until the launch is enqueued.
    #[inline]
    pub unsafe fn set_memory(&mut self, index: u32, memory: Option<&Memory>) -> Result<()> {
        let handle = memory.map_or(ptr::null_mut(), |memory| memory.0);
        run!(clSetKernelArg(self.0, index, size_of::<*mut c_void>(), (&raw const handle).cast()))
    }

    /// # Safety
    ///
    /// The parameter is a `sampler_t`, and `sampler` lives until the launch is enqueued.
    pub unsafe fn set_sampler(&mut self, index: u32, sampler: &Sampler) -> Result<()> {
        run!(clSetKernelArg(self.0, index, size_of::<*mut c_void>(), (&raw const sampler.0).cast()))
    }

    /// # Safety
    ///
    /// The parameter is a `local` pointer.
    #[inline]
    pub unsafe fn set_local(&mut self, index: u32, size: usize) -> Result<()> {
        run!(clSetKernelArg(self.0, index, size, ptr::null()))
    }
}

impl Command<'_> {
    /// Launches over the first `dims` entries of each extent.
    ///
    /// # Safety
    ///
    /// Every argument has been set since the last launch, and on this grid the kernel has no
    /// undefined behaviour with them. `dims` is 1, 2 or 3.
    #[inline]
    pub unsafe fn launch(
        self,
        kernel: &Kernel,
        dims: usize,
        offset: Option<&[usize; 3]>,
        global: &[usize; 3],
        local: Option<&[usize; 3]>,
    ) -> Result<()> {
        let [offset, local] =
            [offset, local].map(|extent| extent.map_or(ptr::null(), |extent| extent.as_ptr()));
        self.enqueue(|queue, count, after, event| {
            run!(clEnqueueNDRangeKernel(
                queue,
                kernel.0,
                dims as u32,
                offset,
                global.as_ptr(),
                local,
                count,
                after,
                event
            ))
        })
    }
}
