//! Makes images, after checking what the device allows.

use std::sync::OnceLock;

use bytemuck::Pod;

use super::format::ImageFormat;
use super::kind::sealed::Axes;
use super::kind::{Dim1Buffer, ImageKind, OwningKind};
use super::pixels::Description;
use super::{Image, Image1dBuffer};
use crate::driver::{self, ImageType};
use crate::error::fail;
use crate::memory::allocation::sealed::{Read, Write};
use crate::memory::allocation::{Allocation, Backing, Memory, Usage};
use crate::memory::buffer::Buffer;
use crate::{ClType, Queue, Result};

impl<K: OwningKind> Image<K> {
    /// An image with a copy of `data`, in the queue's context.
    ///
    /// # Errors
    ///
    /// As for [`Image::zeroed`] and [`Image::write`].
    #[track_caller]
    pub fn from_slice<P: ClType + Pod>(
        queue: &Queue,
        size: K::Size,
        format: ImageFormat,
        data: &[P],
    ) -> Result<Self> {
        let mut image = Self::undefined(queue, size, format)?;
        image.write(queue, data).map(|()| image)
    }

    /// An image whose channels are all 0, in the queue's context.
    ///
    /// # Errors
    ///
    /// If the device has no images or none so large, or lacks the format. That message lists the
    /// formats that it has.
    #[track_caller]
    pub fn zeroed(queue: &Queue, size: K::Size, format: ImageFormat) -> Result<Self> {
        let image = Self::undefined(queue, size, format)?;
        image.pixels().zero(queue).map(|()| image)
    }

    fn undefined(queue: &Queue, size: K::Size, format: ImageFormat) -> Result<Self> {
        let description = Self::describe(queue, size, format)?;
        let request = || format!("an `{}` of {size:?} pixels of {format}", K::C_NAME);
        let bytes =
            description.allocated().into_iter().try_fold(format.pixel_size(), usize::checked_mul);
        let allocation = Allocation::create(queue, Memory::Device.into(), bytes, request, |_| {
            Self::object(queue, &description, None).map(Backing::Object)
        })?;
        Ok(Self { kind: K::new(allocation), description })
    }
}

impl<'a> Image1dBuffer<'a> {
    /// An image whose pixels are the elements of `buffer`, without a copy. It cannot be written.
    ///
    /// # Errors
    ///
    /// As for [`Image::zeroed`], and if the elements do not make whole pixels of the format.
    pub fn over<P: ClType + Pod>(
        queue: &Queue,
        buffer: &'a Buffer<P>,
        format: ImageFormat,
    ) -> Result<Self> {
        let (allocation, len) = (buffer.region().allocation, buffer.len());
        allocation.admit(queue, Usage::CopyFrom)?;
        let Some(object) = allocation.object() else {
            fail!(Unsupported, "an image cannot lie over `Memory::{:?}`", buffer.memory());
        };
        let each = format.elements_per_pixel(P::LAYOUT)?;
        if len == 0 && each > 1 || !len.is_multiple_of(each) {
            let element = P::LAYOUT;
            fail!(
                InvalidInput,
                "a pixel of {format} is {each} `{element:?}`, and the buffer has {len}"
            );
        }
        let mut description =
            Description { is_shared: true, ..Self::describe(queue, len / each, format)? };
        description.is_writable &= allocation.options.allows(Usage::KernelWrite);
        allocation.is_exposed.store(true, std::sync::atomic::Ordering::Relaxed);
        let image = Self::object(queue, &description, Some(object))?.into();
        Ok(Self { kind: Dim1Buffer { buffer: allocation, image }, description })
    }

    /// As [`Image::over`], but it can be written.
    ///
    /// # Errors
    ///
    /// As for [`Image::over`].
    pub fn over_mut<P: ClType + Pod>(
        queue: &Queue,
        buffer: &'a mut Buffer<P>,
        format: ImageFormat,
    ) -> Result<Self> {
        // Borrowing the buffer exclusively undoes the maps of forgotten guards.
        buffer.region_mut();
        let mut image = Self::over(queue, buffer, format)?;
        image.description.is_shared = false;
        Ok(image)
    }
}

impl<K: ImageKind> Image<K> {
    /// The formats that this kind of image can have in the queue's context.
    ///
    /// # Errors
    ///
    /// If the device has no images.
    pub fn formats(queue: &Queue) -> Result<Vec<ImageFormat>> {
        queue.device().images()?;
        let listed = queue.context().raw().image_formats(K::TYPE, false)?;
        let mut formats: Vec<_> = listed.into_iter().filter_map(ImageFormat::from_driver).collect();
        formats.sort_unstable();
        formats.dedup();
        Ok(formats)
    }

    fn describe(queue: &Queue, size: K::Size, format: ImageFormat) -> Result<Description> {
        let (device, name) = (queue.device(), K::C_NAME);
        let (limits, formats) = (device.images()?, Self::formats(queue)?);
        if !formats.contains(&format) {
            let orders = formats.chunk_by(|a, b| a.order == b.order).map(|same| {
                let types: Vec<_> =
                    same.iter().map(|format| format!("{:?}", format.data)).collect();
                format!("\n  {:?}: {}", same[0].order, types.join(", "))
            });
            let list = String::from_iter(orders);
            fail!(Unsupported, "{device} has no `{name}` of the format {format}; it has:{list}");
        }
        let [width, height] = limits.max_2d;
        let most = match K::TYPE {
            ImageType::Dim1 | ImageType::Dim2 | ImageType::Dim2Array => {
                [width, height, limits.max_layers]
            }
            ImageType::Dim1Array => [width, limits.max_layers, 1],
            ImageType::Dim1Buffer => [limits.max_buffer, 1, 1],
            ImageType::Dim3 => limits.max_3d,
        };
        if size.padded(0).into_iter().zip(most).any(|(size, most)| size > most) {
            let most = K::Size::cut(most);
            fail!(
                Unsupported,
                "the largest `{name}` of {device} has {most:?} pixels, and this has {size:?}"
            );
        }
        let writable = queue.context().raw().image_formats(K::TYPE, true)?;
        let is_writable = writable.contains(&format.to_driver());
        let (size, ty, is_read_write) = (size.padded(1), K::TYPE, OnceLock::new());
        Ok(Description { size, format, ty, is_writable, is_read_write, is_shared: false })
    }

    fn object(
        queue: &Queue,
        description: &Description,
        buffer: Option<&driver::Memory>,
    ) -> Result<driver::Memory> {
        let (format, size) = (description.format.to_driver(), description.allocated());
        let context = queue.context().raw();
        driver::Memory::image(context, K::TYPE, format, size, description.is_writable, buffer)
    }
}
