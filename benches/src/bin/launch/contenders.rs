//! The same launches through each library, each in the fastest way that its documentation shows.

use std::ffi::c_void;
use std::ptr;

use cl_benches::{Result, same_device};
use cl_runtime::prelude::*;
use ocl::ffi::{clEnqueueNDRangeKernel, clSetKernelArg};
use opencl3::kernel::ExecuteKernel;
use opencl3::memory::{CL_MEM_COPY_HOST_PTR, ClMem};

use crate::work::{GROUP, Step, Work};

const SOURCE: &str = include_str!("../../../kernels/launch.cl");
const OPTIONS: &str = "-cl-std=CL1.2";

pub trait Contender {
    fn launch_all(&mut self) -> Result<()>;
    fn finish(&self) -> Result<()>;
    fn read(&self) -> Result<[Vec<u32>; 2]>;
}

pub type Constructor = fn(&Device, Work) -> Result<Box<dyn Contender>>;

const BARE: (&str, Constructor) =
    ("bare C calls", |device, work| Ok(Box::new(Opencl3::new(device, work, Opencl3::bare)?)));
const PROVED: (&str, Constructor) =
    ("cl-runtime, proved", |device, work| Ok(Box::new(Ours::new(device, work, true)?)));

/// The second bare contender shows how much of a difference is noise.
pub const CONTENDERS: [(&str, Constructor); 6] = [
    BARE,
    ("bare C calls, again", BARE.1),
    ("cl-runtime, vouched", |device, work| Ok(Box::new(Ours::new(device, work, false)?))),
    PROVED,
    ("ocl", |device, _| Ok(Box::new(Ocl::new(device)?))),
    ("opencl3 ExecuteKernel", |device, work| {
        Ok(Box::new(Opencl3::new(device, work, Opencl3::execute)?))
    }),
];
pub const NEW_LENGTHS: [(&str, Constructor); 2] = [BARE, PROVED];

// SAFETY: each work-item touches only element `i`, and only if `i < n`.
#[cl_kernel("kernels/launch.cl", requires(to.len() >= n, from.len() >= n), unsafe(in_bounds))]
fn mix_in(to: &mut [u32], from: &[u32], salt: u32, n: u32);

#[cl_module("kernels/launch.cl", checked, proved)]
mod proved {}

struct Ours {
    queue: Queue,
    buffers: [Buffer<u32>; 2],
    work: Work,
    is_proved: bool,
}

impl Ours {
    fn new(device: &Device, work: Work, is_proved: bool) -> Result<Self> {
        let queue = Queue::new(&Context::new(device)?)?;
        let ones = || Buffer::from_slice(&queue, &vec![1; work.len()]);
        Ok(Self { buffers: [ones()?, ones()?], queue, work, is_proved })
    }
}

impl Contender for Ours {
    fn launch_all(&mut self) -> Result<()> {
        for Step { to, salt, n, global } in self.work.steps() {
            let (queue, [to, from]) = (&self.queue, self.buffers.get_disjoint_mut([to, 1 - to])?);
            match self.work {
                _ if !self.is_proved => launch!(queue, GROUP, mix_in(to, from, salt, n)),
                Work::MixIn => launch!(queue, GROUP, proved::mix_in(to, from, salt, n)),
                Work::Saxpy => launch!(queue, (global[0], GROUP), proved::saxpy(to, from, salt, n)),
                Work::Stencil => {
                    launch!(queue, (global, [GROUP, 1]), proved::stencil(to, from, salt, n))
                }
            }?;
        }
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        Ok(self.queue.finish()?)
    }

    fn read(&self) -> Result<[Vec<u32>; 2]> {
        Ok([self.buffers[0].to_vec(&self.queue)?, self.buffers[1].to_vec(&self.queue)?])
    }
}

struct Ocl {
    queue: ocl::ProQue,
    kernel: ocl::Kernel,
    buffers: [ocl::Buffer<u32>; 2],
}

impl Ocl {
    fn new(device: &Device) -> Result<Self> {
        let (platform, device) = same_device(device)?;
        let mut program = ocl::Program::builder();
        program.src(SOURCE).cmplr_opt(OPTIONS);
        let queue = ocl::ProQue::builder()
            .platform(platform)
            .device(device)
            .prog_bldr(program)
            .dims(GROUP)
            .build()?;
        let buffer = || queue.buffer_builder().copy_host_slice(&[1; GROUP]).build();
        let buffers = [buffer()?, buffer()?];
        let kernel = queue
            .kernel_builder("mix_in")
            .arg(&buffers[0])
            .arg(&buffers[1])
            .arg(0u32)
            .arg(0u32)
            .build()?;
        Ok(Self { queue, kernel, buffers })
    }
}

impl Contender for Ocl {
    fn launch_all(&mut self) -> Result<()> {
        for Step { to, salt, n, .. } in Work::MixIn.steps() {
            self.kernel.set_arg(0, &self.buffers[to])?;
            self.kernel.set_arg(1, &self.buffers[1 - to])?;
            self.kernel.set_arg(2, salt)?;
            self.kernel.set_arg(3, n)?;
            // SAFETY: `n` is at most the length of both buffers.
            unsafe { self.kernel.enq() }?;
        }
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        Ok(self.queue.finish()?)
    }

    fn read(&self) -> Result<[Vec<u32>; 2]> {
        let mut results = [vec![0; GROUP], vec![0; GROUP]];
        for (buffer, result) in self.buffers.iter().zip(&mut results) {
            buffer.read(result).enq()?;
        }
        Ok(results)
    }
}

/// opencl3's objects, launched either through it or by the C functions that the linker binds.
struct Opencl3 {
    work: Work,
    launch_all: fn(&Self) -> Result<()>,
    kernel: opencl3::kernel::Kernel,
    buffers: [opencl3::memory::Buffer<u32>; 2],
    queue: opencl3::command_queue::CommandQueue,
}

impl Opencl3 {
    fn new(device: &Device, work: Work, launch_all: fn(&Self) -> Result<()>) -> Result<Self> {
        let id: *mut c_void = same_device(device)?.1.as_core().as_raw();
        let context = opencl3::context::Context::from_device(&opencl3::device::Device::new(id))?;
        let program =
            opencl3::program::Program::create_and_build_from_source(&context, SOURCE, OPTIONS)?;
        let mut ones = vec![1u32; work.len()];
        // SAFETY: the pointer is to that many elements, which are copied at once.
        let mut buffer = || unsafe {
            opencl3::memory::Buffer::create(
                &context,
                CL_MEM_COPY_HOST_PTR,
                ones.len(),
                ones.as_mut_ptr().cast(),
            )
        };
        Ok(Self {
            work,
            launch_all,
            kernel: opencl3::kernel::Kernel::create(&program, work.kernel())?,
            buffers: [buffer()?, buffer()?],
            queue: opencl3::command_queue::CommandQueue::create_default(&context, 0)?,
        })
    }

    fn bare(&self) -> Result<()> {
        let (queue, kernel) = (self.queue.get(), self.kernel.get());
        let buffers = [self.buffers[0].get(), self.buffers[1].get()];
        let (dims, group) = (if self.work == Work::Stencil { 2 } else { 1 }, [GROUP, 1]);
        let local = if self.work == Work::MixIn { ptr::null() } else { group.as_ptr() };
        for Step { to, salt, n, global } in self.work.steps() {
            // SAFETY: these are the kernel's four parameters, and both buffers have room for `n` elements in each row.
            let status = unsafe {
                clSetKernelArg(kernel, 0, size_of::<*mut c_void>(), (&raw const buffers[to]).cast())
                    | clSetKernelArg(
                        kernel,
                        1,
                        size_of::<*mut c_void>(),
                        (&raw const buffers[1 - to]).cast(),
                    )
                    | clSetKernelArg(kernel, 2, 4, (&raw const salt).cast())
                    | clSetKernelArg(kernel, 3, 4, (&raw const n).cast())
                    | clEnqueueNDRangeKernel(
                        queue,
                        kernel,
                        dims,
                        ptr::null(),
                        global.as_ptr(),
                        local,
                        0,
                        ptr::null(),
                        ptr::null_mut(),
                    )
            };
            assert_eq!(status, 0);
        }
        Ok(())
    }

    fn execute(&self) -> Result<()> {
        for Step { to, salt, n, .. } in self.work.steps() {
            // SAFETY: as in `bare`.
            unsafe {
                ExecuteKernel::new(&self.kernel)
                    .set_arg(&self.buffers[to])
                    .set_arg(&self.buffers[1 - to])
                    .set_arg(&salt)
                    .set_arg(&n)
                    .set_global_work_size(GROUP)
                    .enqueue_nd_range(&self.queue)
            }?;
        }
        Ok(())
    }
}

impl Contender for Opencl3 {
    fn launch_all(&mut self) -> Result<()> {
        (self.launch_all)(self)
    }

    fn finish(&self) -> Result<()> {
        Ok(self.queue.finish()?)
    }

    fn read(&self) -> Result<[Vec<u32>; 2]> {
        let mut results = [(); 2].map(|()| vec![0; self.work.len()]);
        for (buffer, result) in self.buffers.iter().zip(&mut results) {
            // SAFETY: the read blocks, and the lengths are equal.
            unsafe {
                self.queue.enqueue_read_buffer(buffer, opencl3::types::CL_BLOCKING, 0, result, &[])
            }?;
        }
        Ok(results)
    }
}
