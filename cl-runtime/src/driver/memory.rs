//! Buffers, and the commands that move their bytes. Every offset and size is in bytes.

use std::ptr;

use opencl3::memory::{
    CL_BUFFER_CREATE_TYPE_REGION, CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION,
    CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE,
};
use opencl3::types::{CL_BLOCKING, cl_buffer_region};

use super::{Command, Context};
use crate::Result;

handle!(Memory, clReleaseMemObject);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MapAccess {
    Read,
    ReadWrite,
    /// The old contents need not be brought to the host.
    Overwrite,
}

impl Memory {
    /// A buffer with undefined contents.
    pub fn new(context: &Context, size: usize) -> Result<Self> {
        create!(clCreateBuffer(context.0, CL_MEM_READ_WRITE, size, ptr::null_mut())).map(Self)
    }

    /// A buffer with a copy of `data`, which is made before this returns.
    pub fn with_copy_of<T: Copy>(context: &Context, data: &[T]) -> Result<Self> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        create!(clCreateBuffer(
            context.0,
            flags,
            size_of_val(data),
            data.as_ptr().cast_mut().cast()
        ))
        .map(Self)
    }

    /// A sub-buffer.
    pub fn part(&self, origin: usize, size: usize) -> Result<Self> {
        let region = cl_buffer_region { origin, size };
        create!(clCreateSubBuffer(
            self.0,
            0,
            CL_BUFFER_CREATE_TYPE_REGION,
            (&raw const region).cast()
        ))
        .map(Self)
    }
}

impl Command<'_> {
    /// Reads, and waits until that is done.
    ///
    /// # Safety
    ///
    /// `to` is valid for writing `size` bytes.
    pub unsafe fn read(
        self,
        memory: &Memory,
        offset: usize,
        to: *mut u8,
        size: usize,
    ) -> Result<()> {
        self.enqueue(|queue, count, after, event| {
            run!(clEnqueueReadBuffer(
                queue,
                memory.0,
                CL_BLOCKING,
                offset,
                size,
                to.cast(),
                count,
                after,
                event
            ))
        })
    }

    /// Writes, and waits until `data` is no longer needed.
    pub fn write<T: Copy>(self, memory: &Memory, offset: usize, data: &[T]) -> Result<()> {
        let (from, size) = (data.as_ptr().cast(), size_of_val(data));
        self.enqueue(|queue, count, after, event| {
            run!(clEnqueueWriteBuffer(
                queue,
                memory.0,
                CL_BLOCKING,
                offset,
                size,
                from,
                count,
                after,
                event
            ))
        })
    }

    /// Repeats `pattern`, whose size is a power of two up to 128 that divides `offset` and `size`.
    pub fn fill<T: Copy>(
        self,
        memory: &Memory,
        offset: usize,
        size: usize,
        pattern: &[T],
    ) -> Result<()> {
        let (pattern, period) = (pattern.as_ptr().cast(), size_of_val(pattern));
        self.enqueue(|queue, count, after, event| {
            run!(clEnqueueFillBuffer(
                queue, memory.0, pattern, period, offset, size, count, after, event
            ))
        })
    }

    /// Copies `size` bytes between two places, each a buffer and an offset.
    pub fn copy(self, from: (&Memory, usize), to: (&Memory, usize), size: usize) -> Result<()> {
        self.enqueue(|queue, count, after, event| {
            run!(clEnqueueCopyBuffer(
                queue, from.0.0, to.0.0, from.1, to.1, size, count, after, event
            ))
        })
    }

    /// Maps, and waits until that is done. The pointer may be misaligned.
    pub fn map(
        self,
        memory: &Memory,
        offset: usize,
        size: usize,
        access: MapAccess,
    ) -> Result<*mut u8> {
        let flags = match access {
            MapAccess::Read => CL_MAP_READ,
            MapAccess::ReadWrite => CL_MAP_READ | CL_MAP_WRITE,
            MapAccess::Overwrite => CL_MAP_WRITE_INVALIDATE_REGION,
        };
        self.enqueue(|queue, count, after, event| {
            create!(clEnqueueMapBuffer(
                queue,
                memory.0,
                CL_BLOCKING,
                flags,
                offset,
                size,
                count,
                after,
                event
            ))
        })
        .map(<*mut _>::cast)
    }

    /// # Safety
    ///
    /// `pointer` came from mapping `memory`, and is not used again.
    pub unsafe fn unmap(self, memory: &Memory, pointer: *mut u8) -> Result<()> {
        self.enqueue(|queue, count, after, event| {
            run!(clEnqueueUnmapMemObject(queue, memory.0, pointer.cast(), count, after, event))
        })
    }
}
