//! Images and samplers. An image has an allocation as a buffer does, and so is ordered in the same
//! way.
//!
//! `format` says what a pixel is made of, and `kind` has a type for each of OpenCL's six image
//! types. `pixels` enqueues the commands for an image of any kind. This file wraps those three in
//! `Image`, and `create` makes one. `sampler` needs none of the others.

use std::fmt;

use bytemuck::Pod;

use super::transfer::reserve;
use crate::{ClType, Context, Queue, Result};

mod create;
mod format;
pub mod kind;
mod pixels;
mod sampler;

pub use format::{ChannelOrder, ChannelType, ImageFormat};
pub(crate) use pixels::Pixels;
pub use sampler::Sampler;

use kind::ImageKind;
use kind::sealed::Axes;
use pixels::Description;

/// An `image1d_t`. Its size is its width.
pub type Image1d = Image<kind::Dim1>;
/// An `image1d_array_t`. Its size is `[width, layers]`.
pub type Image1dArray = Image<kind::Dim1Array>;
/// An `image1d_buffer_t`, over a borrowed buffer. Its size is its width.
pub type Image1dBuffer<'a> = Image<kind::Dim1Buffer<'a>>;
/// An `image2d_t`. Its size is `[width, height]`.
pub type Image2d = Image<kind::Dim2>;
/// An `image2d_array_t`. Its size is `[width, height, layers]`.
pub type Image2dArray = Image<kind::Dim2Array>;
/// An `image3d_t`. Its size is `[width, height, depth]`.
pub type Image3d = Image<kind::Dim3>;

/// Pixels in a device's memory, which kernels read through samplers. Name it by an alias, such as
/// [`Image2d`].
///
/// It is borrowed and ordered as a buffer is: `&Image2d` is a `read_only image2d_t`, and
/// `&mut Image2d` a `write_only` or `read_write` one. On the host, pixels lie one after the other
/// with x counting fastest. An element there is one channel, such as a `u8`, or a whole pixel, such
/// as a `[u8; 4]` or a `Uchar4`.
///
/// ```
/// use cl_runtime::{Image2d, ImageFormat, Sampler, prelude::*};
///
/// // SAFETY: the grid is within `to`, a sampler allows any coordinates, and the formats suit the functions.
/// #[cl_kernel(
///     source = "kernel void shift(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
///         int2 at = (int2)(get_global_id(0), get_global_id(1));
///         write_imagef(to, at, read_imagef(from, how, convert_float2(at) + (float2)(1.0f, 0.5f)));
///     }",
///     dims = 2,
///     requires(grid.end(0) <= to.width(), grid.end(1) <= to.height(), from.is_float(), to.is_float()),
///     unsafe(in_bounds)
/// )]
/// fn shift(from: &Image2d, how: Sampler, to: &mut Image2d);
///
/// let queue = Queue::best()?;
/// let from = Image2d::from_slice(&queue, [2, 1], ImageFormat::R_F32, &[2.0f32, 4.0])?;
/// let mut to = Image2d::zeroed(&queue, [2, 1], ImageFormat::R_F32)?;
/// launch!(queue, to.size(), shift(&from, Sampler::LINEAR, &mut to))?;
/// assert_eq!(to.to_vec::<f32>(&queue)?, [3.0, 4.0]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
pub struct Image<K> {
    kind: K,
    description: Description,
}

impl<K: ImageKind> Image<K> {
    /// The number of pixels along each axis.
    pub fn size(&self) -> K::Size {
        K::Size::cut(self.description.size)
    }

    /// The format of its pixels.
    pub fn format(&self) -> ImageFormat {
        self.description.format
    }

    /// The context that the image belongs to.
    pub fn context(&self) -> &Context {
        &self.pixels().allocation.context
    }

    /// Copies the pixels to the host, once the commands that write them have ended.
    ///
    /// # Errors
    ///
    /// If `P` does not fit the format, the queue is of another context, or a command has failed.
    #[track_caller]
    pub fn to_vec<P: ClType + Pod>(&self, queue: &Queue) -> Result<Vec<P>> {
        let len = self.pixels().elements::<P>(self.pixels().whole())?;
        let mut elements = reserve(len)?;
        elements.resize(len, P::zeroed());
        self.read(queue, &mut elements).map(|()| elements)
    }

    /// Copies the pixels into `out`.
    ///
    /// # Errors
    ///
    /// As for [`Image::to_vec`], and if `out` has another size.
    #[track_caller]
    pub fn read<P: ClType + Pod>(&self, queue: &Queue, out: &mut [P]) -> Result<()> {
        self.pixels().read(queue, self.pixels().whole(), out)
    }

    /// Copies the box of `size` pixels at `origin` into `out`.
    ///
    /// # Errors
    ///
    /// As for [`Image::read`], and if the box leaves the image.
    #[track_caller]
    pub fn read_rect<P: ClType + Pod>(
        &self,
        queue: &Queue,
        origin: K::Size,
        size: K::Size,
        out: &mut [P],
    ) -> Result<()> {
        self.pixels().read(queue, (origin.padded(0), size.padded(1)), out)
    }

    /// Copies `data` over the pixels.
    ///
    /// # Errors
    ///
    /// As for [`Image::read`].
    #[track_caller]
    pub fn write<P: ClType + Pod>(&mut self, queue: &Queue, data: &[P]) -> Result<()> {
        self.pixels().write(queue, self.pixels().whole(), data)
    }

    /// Copies `data` over the box of `size` pixels at `origin`.
    ///
    /// # Errors
    ///
    /// As for [`Image::read_rect`].
    #[track_caller]
    pub fn write_rect<P: ClType + Pod>(
        &mut self,
        queue: &Queue,
        origin: K::Size,
        size: K::Size,
        data: &[P],
    ) -> Result<()> {
        self.pixels().write(queue, (origin.padded(0), size.padded(1)), data)
    }

    /// Copies `source` over the pixels, on the device. It does not wait.
    ///
    /// # Errors
    ///
    /// If the sizes, formats or contexts differ, or a command has failed.
    #[track_caller]
    pub fn copy_from(&mut self, queue: &Queue, source: &Self) -> Result<()> {
        self.pixels().copy_from(queue, source.pixels())
    }

    pub(crate) fn pixels(&self) -> Pixels<'_> {
        let (allocation, raw) = self.kind.memory();
        Pixels { allocation, raw, description: &self.description }
    }
}

impl<K: ImageKind> fmt::Debug for Image<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}, {:?}, {})", K::C_NAME, self.size(), self.format())
    }
}
