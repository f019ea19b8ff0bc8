//! Images and samplers. An origin or a size is in pixels, with an array's layers as its last axis.

use std::ptr;

use opencl_sys::*;

use super::{Command, Context, Memory, entries};
use crate::Result;

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum ImageType {
    Dim1 = CL_MEM_OBJECT_IMAGE1D,
    Dim1Array = CL_MEM_OBJECT_IMAGE1D_ARRAY,
    Dim1Buffer = CL_MEM_OBJECT_IMAGE1D_BUFFER,
    Dim2 = CL_MEM_OBJECT_IMAGE2D,
    Dim2Array = CL_MEM_OBJECT_IMAGE2D_ARRAY,
    Dim3 = CL_MEM_OBJECT_IMAGE3D,
}

/// OpenCL's numbers for a channel order and a channel type.
pub(crate) type Format = [u32; 2];

/// The origin and the size of a box of pixels.
pub(crate) type Window = ([usize; 3], [usize; 3]);

fn flags(writable: bool) -> u64 {
    if writable { CL_MEM_READ_WRITE } else { CL_MEM_READ_ONLY }
}

impl Context {
    /// The formats that kernels can read, and also write if `writable`.
    pub fn image_formats(&self, ty: ImageType, writable: bool) -> Result<Vec<Format>> {
        self.formats_for(ty, flags(writable))
    }

    /// The formats that one kernel can read and write through the same parameter. Needs OpenCL 2.0.
    pub fn read_write_formats(&self, ty: ImageType) -> Result<Vec<Format>> {
        self.formats_for(ty, CL_MEM_KERNEL_READ_AND_WRITE)
    }

    fn formats_for(&self, ty: ImageType, flags: u64) -> Result<Vec<Format>> {
        entries([0; 2], |room, formats, count| {
            let (ty, formats) = (ty as u32, formats.cast());
            // SAFETY: `formats` is null or has that much room, and a `Format` is laid out as C's.
            unsafe { run!(clGetSupportedImageFormats(self.0, flags, ty, room, formats, count)) }
        })
    }
}

impl Memory {
    /// An image with undefined contents, or one whose pixels are the bytes of `buffer`.
    pub fn image(
        context: &Context,
        ty: ImageType,
        [order, data]: Format,
        [width, height, depth]: [usize; 3],
        writable: bool,
        buffer: Option<&Self>,
    ) -> Result<Self> {
        let format = cl_image_format { image_channel_order: order, image_channel_data_type: data };
        // `cl_image_desc` has the same layout, but a feature of opencl-sys renames its last field.
        let description = _cl_image_desc {
            image_type: ty as u32,
            image_width: width,
            image_height: if ty == ImageType::Dim1Array { 1 } else { height },
            image_depth: if ty == ImageType::Dim3 { depth } else { 1 },
            image_array_size: match ty {
                ImageType::Dim1Array => height,
                ImageType::Dim2Array => depth,
                _ => 0,
            },
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: buffer.map_or(ptr::null_mut(), |buffer| buffer.0),
        };
        let (flags, description) = (flags(writable), (&raw const description).cast());
        // SAFETY: both structs outlive the call, and there is no host memory.
        unsafe { create!(clCreateImage(context.0, flags, &format, description, ptr::null_mut())) }
            .map(|handle| Self(handle, context.1.clone()))
    }
}

impl Command<'_> {
    /// # Safety
    ///
    /// `to` is valid for writing the window's pixels in a row, until the command has ended.
    pub unsafe fn read_image(
        self,
        image: &Memory,
        (origin, size): Window,
        to: *mut u8,
    ) -> Result<()> {
        let blocks = self.blocks.into();
        let (origin, size, to) = (origin.as_ptr(), size.as_ptr(), to.cast());
        // SAFETY: the caller vouches for `to`, and the driver checks the window.
        unsafe { enqueue!(self, clEnqueueReadImage(image.0, blocks, origin, size, 0, 0, to)) }
    }

    /// # Safety
    ///
    /// `from` is valid for reading the window's pixels in a row, until the command has ended.
    pub unsafe fn write_image(
        self,
        image: &Memory,
        (origin, size): Window,
        from: *const u8,
    ) -> Result<()> {
        let blocks = self.blocks.into();
        let (origin, size, from) = (origin.as_ptr(), size.as_ptr(), from.cast());
        // SAFETY: the caller vouches for `from`, and the driver checks the window.
        unsafe { enqueue!(self, clEnqueueWriteImage(image.0, blocks, origin, size, 0, 0, from)) }
    }

    pub fn zero_image(self, image: &Memory, size: [usize; 3]) -> Result<()> {
        // These bits are 0 as floats too.
        let (color, origin) = ([0u32; 4], [0; 3]);
        let (color, origin, size) = (color.as_ptr().cast(), origin.as_ptr(), size.as_ptr());
        // SAFETY: the color has four channels, the others three numbers, and the size is checked.
        unsafe { enqueue!(self, clEnqueueFillImage(image.0, color, origin, size)) }
    }

    pub fn copy_image(self, from: &Memory, to: &Memory, size: [usize; 3]) -> Result<()> {
        let origin = [0; 3];
        let (origin, size) = (origin.as_ptr(), size.as_ptr());
        // SAFETY: the call reads three numbers from each pointer, and checks the size.
        unsafe { enqueue!(self, clEnqueueCopyImage(from.0, to.0, origin, origin, size)) }
    }
}

/// What a [`Sampler`](crate::Sampler) reads outside the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum Addressing {
    /// The nearest pixel at the edge.
    ClampToEdge = CL_ADDRESS_CLAMP_TO_EDGE,
    /// Black, which is transparent if the format has alpha.
    Border = CL_ADDRESS_CLAMP,
    /// The image again. It needs normalized coordinates.
    Repeat = CL_ADDRESS_REPEAT,
    /// The image again, flipped every other time. It needs normalized coordinates.
    MirroredRepeat = CL_ADDRESS_MIRRORED_REPEAT,
}

handle!(Sampler, clReleaseSampler);

impl Sampler {
    pub fn new(
        context: &Context,
        normalized: bool,
        outside: Addressing,
        linear: bool,
    ) -> Result<Self> {
        let filter = if linear { CL_FILTER_LINEAR } else { CL_FILTER_NEAREST };
        // SAFETY: it takes only the handle and numbers.
        unsafe { create!(clCreateSampler(context.0, normalized.into(), outside as u32, filter)) }
            .map(|handle| Self(handle, context.1.clone()))
    }
}
