//! Kernels: what the driver knows of one, its arguments, and its launch.

use std::ptr;

use cl_syntax::Passing;
use opencl_sys::*;

use super::{Command, DeviceId, Handle, Memory, Sampler, if_told, text};
use crate::Result;

/// What `clGetKernelArgInfo` tells of one parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ArgInfo {
    pub passing: Passing,
    /// As the source spells it, without qualifiers. Typedefs are not resolved.
    pub type_name: String,
    /// It is empty if the driver does not tell.
    pub name: String,
}

impl ArgInfo {
    /// A driver reports a sampler as a value, which only the name of its type sets apart.
    pub fn new(passing: Passing, type_name: String, name: String) -> Self {
        let is_sampler = passing == Passing::Value && type_name == "sampler_t";
        Self { passing: if is_sampler { Passing::Sampler } else { passing }, type_name, name }
    }
}

handle!(Kernel, clReleaseKernel);

impl Kernel {
    pub fn parameter_count(&self) -> Result<u32> {
        // SAFETY: it only fills the room that it is given.
        unsafe { info!(clGetKernelInfo(self.0, CL_KERNEL_NUM_ARGS)) }
    }

    /// A driver need only tell if the program was built from source, with `-cl-kernel-arg-info`.
    pub fn arg_info(&self, index: u32) -> Result<ArgInfo> {
        let text = |name| {
            // SAFETY: it checks the index, and only fills the room that it is given.
            unsafe { list!(clGetKernelArgInfo(self.0, index, name)) }.map(|bytes| text(&bytes))
        };
        let number = |name| self.of_parameter::<u32>(index, name);
        let qualifiers: u64 = self.of_parameter(index, CL_KERNEL_ARG_TYPE_QUALIFIER)?;
        let has = |qualifier| qualifiers & u64::from(qualifier) != 0;
        let access = number(CL_KERNEL_ARG_ACCESS_QUALIFIER)?;
        let passing = match (access, number(CL_KERNEL_ARG_ADDRESS_QUALIFIER)?) {
            _ if has(CL_KERNEL_ARG_TYPE_PIPE) => Passing::Pipe,
            (CL_KERNEL_ARG_ACCESS_READ_ONLY, _) => Passing::ReadOnly,
            (CL_KERNEL_ARG_ACCESS_WRITE_ONLY, _) => Passing::WriteOnly,
            (CL_KERNEL_ARG_ACCESS_READ_WRITE, _) => Passing::ReadWrite,
            (_, CL_KERNEL_ARG_ADDRESS_GLOBAL) if has(CL_KERNEL_ARG_TYPE_CONST) => {
                Passing::GlobalConst
            }
            (_, CL_KERNEL_ARG_ADDRESS_GLOBAL) => Passing::Global,
            (_, CL_KERNEL_ARG_ADDRESS_CONSTANT) => Passing::Constant,
            (_, CL_KERNEL_ARG_ADDRESS_LOCAL) => Passing::Local,
            _ => Passing::Value,
        };
        let name = if_told(text(CL_KERNEL_ARG_NAME))?.unwrap_or_default();
        Ok(ArgInfo::new(passing, text(CL_KERNEL_ARG_TYPE_NAME)?, name))
    }

    fn of_parameter<T: bytemuck::Pod>(&self, index: u32, name: u32) -> Result<T> {
        // SAFETY: it checks the index, and only fills the room that it is given.
        unsafe { info!(clGetKernelArgInfo(self.0, index, name)) }
    }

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
        // SAFETY: it only fills the room that it is given.
        unsafe { info!(clGetKernelWorkGroupInfo(self.0, device.0, name)) }
    }

    /// # Safety
    ///
    /// `value` is valid for reading `size` bytes. The parameter is passed by value and has that size,
    /// or else the bytes are a handle that suits the parameter.
    #[inline]
    pub unsafe fn set_value(&mut self, index: u32, value: *const u8, size: usize) -> Result<()> {
        // SAFETY: the caller vouches for the value, and `&mut` keeps other threads out.
        unsafe { run!(clSetKernelArg(self.0, index, size, value.cast())) }
    }

    /// # Safety
    ///
    /// The parameter is a `global` or `constant` pointer for a buffer, and of the image's type for an
    /// image. The kernel does not retain `memory`, so it lives until the launch is enqueued.
    #[inline]
    pub unsafe fn set_memory(&mut self, index: u32, memory: Option<&Memory>) -> Result<()> {
        let handle = memory.map_or(ptr::null_mut(), |memory| memory.0);
        // SAFETY: the caller vouches for the parameter, whose value is the handle.
        unsafe { self.set_value(index, (&raw const handle).cast(), size_of::<Handle>()) }
    }

    /// # Safety
    ///
    /// The parameter is a `sampler_t`, and `sampler` lives until the launch is enqueued.
    pub unsafe fn set_sampler(&mut self, index: u32, sampler: &Sampler) -> Result<()> {
        // SAFETY: the caller vouches for the parameter, whose value is the handle.
        unsafe { self.set_value(index, (&raw const sampler.0).cast(), size_of::<Handle>()) }
    }

    /// # Safety
    ///
    /// The parameter is a `local` pointer.
    #[inline]
    pub unsafe fn set_local(&mut self, index: u32, size: usize) -> Result<()> {
        // SAFETY: the caller vouches for the parameter, which takes only a size.
        unsafe { run!(clSetKernelArg(self.0, index, size, ptr::null())) }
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
        let (dims, global) = (dims as u32, global.as_ptr());
        // SAFETY: the caller vouches for the launch, and each extent has `dims` entries or more.
        unsafe { enqueue!(self, clEnqueueNDRangeKernel(kernel.0, dims, offset, global, local)) }
    }
}
