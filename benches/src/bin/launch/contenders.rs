//! The same launches through each library, each in the fastest way that its documentation shows.

use std::ffi::c_void;
use std::ptr;

use cl_benches::{Result, same_device};
use cl_runtime::prelude::*;
use ocl::ffi::{clEnqueueNDRangeKernel, clSetKernelArg};
use opencl3::kernel::ExecuteKernel;
use opencl3::memory::{CL_MEM_COPY_HOST_PTR, ClMem};

use crate::{ITEMS, Step, steps};

const SOURCE: &str = include_str!("../../../kernels/launch.cl");
const OPTIONS: &str = "-cl-std=CL1.2";

pub trait Contender {
    fn launch_all(&mut self) -> Result<()>;
    fn finish(&self) -> Result<()>;
    fn read(&self) -> Result<[Vec<u32>; 2]>;
}

type Constructor = fn(&Device) -> Result<Box<dyn Contender>>;

/// The second bare contender shows how much of a difference is noise.
pub const CONTENDERS: [(&str, Constructor); 5] = [
    ("bare C calls", |device| Ok(Box::new(Opencl3::new(device, Opencl3::bare)?))),
    ("bare C calls, again", |device| Ok(Box::new(Opencl3::new(device, Opencl3::bare)?))),
    ("cl-runtime", |device| Ok(Box::new(Ours::new(device)?))),
    ("ocl", |device| Ok(Box::new(Ocl::new(device)?))),
    ("opencl3 ExecuteKernel", |device| Ok(Box::new(Opencl3::new(device, Opencl3::execute)?))),
];

// SAFETY: each work-item touches only element `i`, and only if `i < n`.
#[cl_kernel("kernels/launch.cl", requires(to.len() >= n, from.len() >= n), unsafe(in_bounds))]
fn mix_in(to: &mut [u32], from: &[u32], salt: u32, n: u32);

struct Ours {
    queue: Queue,
    buffers: [Buffer<u32>; 2],
}

impl Ours {
    fn new(device: &Device) -> Result<Self> {
        let queue = Queue::new(&Context::new(device)?)?;
        Ok(Self {
            buffers: [
                Buffer::from_slice(&queue, &[0; ITEMS])?,
                Buffer::from_slice(&queue, &[0; ITEMS])?,
            ],
            queue,
        })
    }
}

impl Contender for Ours {
    fn launch_all(&mut self) -> Result<()> {
        for Step { to, salt, n } in steps() {
            let [to, from] = self.buffers.get_disjoint_mut([to, 1 - to])?;
            launch!(self.queue, ITEMS, mix_in(to, from, salt, n))?;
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
            .dims(ITEMS)
            .build()?;
        let buffer = || queue.buffer_builder().copy_host_slice(&[0; ITEMS]).build();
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
        for Step { to, salt, n } in steps() {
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
        let mut results = [vec![0; ITEMS], vec![0; ITEMS]];
        for (buffer, result) in self.buffers.iter().zip(&mut results) {
            buffer.read(result).enq()?;
        }
        Ok(results)
    }
}

/// opencl3's objects, launched either through it or by the C functions that the linker binds.
struct Opencl3 {
    launch_all: fn(&Self) -> Result<()>,
    kernel: opencl3::kernel::Kernel,
    buffers: [opencl3::memory::Buffer<u32>; 2],
    queue: opencl3::command_queue::CommandQueue,
}

impl Opencl3 {
    fn new(device: &Device, launch_all: fn(&Self) -> Result<()>) -> Result<Self> {
        let id: *mut c_void = same_device(device)?.1.as_core().as_raw();
        let context = opencl3::context::Context::from_device(&opencl3::device::Device::new(id))?;
        let program =
            opencl3::program::Program::create_and_build_from_source(&context, SOURCE, OPTIONS)?;
        let mut zeros = [0u32; ITEMS];
        // SAFETY: the pointer is to that many elements, which are copied at once.
        let mut buffer = || unsafe {
            opencl3::memory::Buffer::create(
                &context,
                CL_MEM_COPY_HOST_PTR,
                ITEMS,
                zeros.as_mut_ptr().cast(),
            )
        };
        Ok(Self {
            launch_all,
            kernel: opencl3::kernel::Kernel::create(&program, "mix_in")?,
            buffers: [buffer()?, buffer()?],
            queue: opencl3::command_queue::CommandQueue::create_default(&context, 0)?,
        })
    }

    fn bare(&self) -> Result<()> {
        let (queue, kernel) = (self.queue.get(), self.kernel.get());
        let buffers = [self.buffers[0].get(), self.buffers[1].get()];
        let global = ITEMS;
        for Step { to, salt, n } in steps() {
            // SAFETY: these are the kernel's four parameters, and `n` is at most the length of both buffers.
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
                        1,
                        ptr::null(),
                        &global,
                        ptr::null(),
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
        for Step { to, salt, n } in steps() {
            // SAFETY: as in `bare`.
            unsafe {
                ExecuteKernel::new(&self.kernel)
                    .set_arg(&self.buffers[to])
                    .set_arg(&self.buffers[1 - to])
                    .set_arg(&salt)
                    .set_arg(&n)
                    .set_global_work_size(ITEMS)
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
        let mut results = [vec![0; ITEMS], vec![0; ITEMS]];
        for (buffer, result) in self.buffers.iter().zip(&mut results) {
            // SAFETY: the read blocks, and the lengths are equal.
            unsafe {
                self.queue.enqueue_read_buffer(buffer, opencl3::types::CL_BLOCKING, 0, result, &[])
            }?;
        }
        Ok(results)
    }
}
