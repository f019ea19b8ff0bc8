//! An image of any kind, and the commands that move its pixels.

use std::iter;
use std::sync::OnceLock;

use bytemuck::Pod;

use super::format::ImageFormat;
use crate::driver::{self, ImageType, Window};
use crate::error::fail;
use crate::memory::allocation::{Allocation, Usage};
use crate::memory::transfer::fits;
use crate::ordering::Access;
use crate::profile::{CommandKind, Label};
use crate::verdicts::Awaited;
use crate::{ClType, Queue, Result};

pub(crate) struct Description {
    /// In pixels, with 1 for each axis that the image lacks.
    pub size: [usize; 3],
    pub format: ImageFormat,
    pub(super) ty: ImageType,
    /// Whether kernels can write this format.
    pub(super) is_writable: bool,
    /// Whether a `read_write` parameter can have this format. The driver is asked only when a
    /// kernel with such a parameter gets the image, since only then is the device known to have the
    /// feature.
    pub(super) is_read_write: OnceLock<bool>,
    /// Whether the image lies over a buffer that is borrowed only for reading.
    pub(super) is_shared: bool,
}

impl Description {
    /// The size as the driver has it, which allows no empty image.
    pub(super) fn allocated(&self) -> [usize; 3] {
        self.size.map(|size| size.max(1))
    }

    fn bytes(&self) -> usize {
        self.allocated().iter().product::<usize>() * self.format.pixel_size()
    }
}

/// A borrowed image of any kind. Like a `Region` of a buffer, it does not know whether the borrow
/// is mutable.
#[derive(Clone, Copy)]
pub(crate) struct Pixels<'a> {
    pub allocation: &'a Allocation,
    pub raw: &'a driver::Memory,
    pub description: &'a Description,
}

impl Pixels<'_> {
    fn admit(self, queue: &Queue, usage: Usage) -> Result<()> {
        if usage.access() == Access::Write && self.description.is_shared {
            fail!(
                InvalidInput,
                "the image only shares its buffer; make it with `over_mut` to write it"
            );
        }
        self.allocation.admit(queue, usage)
    }

    /// Checks that a kernel on `queue` may use the image. `runs` says whether the launch has
    /// work-items.
    pub fn admit_to_kernel(self, queue: &Queue, access: Access, runs: bool) -> Result<()> {
        if runs && self.description.size.contains(&0) {
            fail!(
                InvalidInput,
                "the image is empty, and OpenCL would show the kernel a pixel; launch over an empty grid, or not at all"
            );
        }
        self.admit(queue, Usage::of_kernel(access))?;
        if access == Access::Write && !self.description.is_writable {
            let (device, format) = (queue.device(), self.description.format);
            fail!(
                Unsupported,
                "on {device}, a kernel can read this kind of image in the format {format}, but not write it"
            );
        }
        Ok(())
    }

    /// Checks that a `read_write` parameter of a kernel on `queue` may have the image's format.
    pub fn check_read_write(self, queue: &Queue) -> Result<()> {
        let Description { ty, format, ref is_read_write, .. } = *self.description;
        if is_read_write.get().is_none() {
            let formats = queue.context().raw().read_write_formats(ty)?;
            let _ = is_read_write.set(formats.contains(&format.to_driver()));
        }
        if is_read_write.get() == Some(&false) {
            fail!(
                Unsupported,
                "on {}, this kind of image cannot be `read_write` in the format {format}; read one image and write another",
                queue.device()
            );
        }
        Ok(())
    }

    pub(super) fn whole(self) -> Window {
        ([0; 3], self.description.size)
    }

    /// How many `P` the window holds, after checking that the window lies inside the image.
    pub(super) fn elements<P: ClType>(self, (origin, size): Window) -> Result<usize> {
        let Description { size: whole, format, .. } = *self.description;
        if !fits(origin, size, whole) {
            fail!(
                InvalidInput,
                "{size:?} pixels at {origin:?} do not fit in an image of {whole:?}"
            );
        }
        Ok(size.iter().product::<usize>() * format.elements_per_pixel(P::LAYOUT)?)
    }

    /// Checks a transfer of `len` elements, and says whether there is anything to move.
    fn prepare<P: ClType>(
        self,
        queue: &Queue,
        usage: Usage,
        window: Window,
        len: usize,
    ) -> Result<bool> {
        let needed = self.elements::<P>(window)?;
        if needed != len {
            let (size, element) = (window.1, P::LAYOUT);
            fail!(
                InvalidInput,
                "{size:?} pixels are {needed} `{element:?}`, but the slice has {len}"
            );
        }
        self.admit(queue, usage).map(|()| len > 0)
    }

    #[track_caller]
    pub(super) fn read<P: ClType + Pod>(
        self,
        queue: &Queue,
        window: Window,
        out: &mut [P],
    ) -> Result<()> {
        if !self.prepare::<P>(queue, Usage::HostRead, window, out.len())? {
            return Ok(());
        }
        let label = Label::new(CommandKind::Read, size_of_val(out));
        let start = queue.context().verdicts().start();
        queue.timeline().block_on(
            label,
            self.allocation.history.touch(Access::Read),
            |command| {
                // SAFETY: `prepare` has checked that the window lies in the image and that `out` has
                // its size. `block_on` waits for the command, and any bytes make a valid `P`.
                unsafe { command.read_image(self.raw, window, out.as_mut_ptr().cast()) }
            },
        )?;
        queue.context().judge(start, Awaited::Queue)
    }

    #[track_caller]
    pub(super) fn write<P: ClType + Pod>(
        self,
        queue: &Queue,
        window: Window,
        data: &[P],
    ) -> Result<()> {
        if !self.prepare::<P>(queue, Usage::HostWrite, window, data.len())? {
            return Ok(());
        }
        let label = Label::new(CommandKind::Write, size_of_val(data));
        queue.timeline().block_on(label, self.allocation.history.touch(Access::Write), |command| {
            // SAFETY: `prepare` has checked that the window lies in the image and that `data` has
            // its size. `block_on` waits for the command.
            unsafe { command.write_image(self.raw, window, data.as_ptr().cast()) }
        })
    }

    #[track_caller]
    pub(super) fn zero(self, queue: &Queue) -> Result<()> {
        let touched = iter::once(self.allocation.history.touch(Access::Write));
        let size = self.description.allocated();
        let label = Label::new(CommandKind::Fill, self.description.bytes());
        queue.timeline().submit(label, touched, |command| command.zero_image(self.raw, size))
    }

    #[track_caller]
    pub(super) fn copy_from(self, queue: &Queue, source: Pixels) -> Result<()> {
        let (to, from) = (self.description, source.description);
        if (to.size, to.format) != (from.size, from.format) {
            let ours = format!("{:?} pixels of {}", to.size, to.format);
            let theirs = format!("{:?} of {}", from.size, from.format);
            fail!(InvalidInput, "the image has {ours}, but the source has {theirs}");
        }
        self.admit(queue, Usage::CopyTo)?;
        source.admit(queue, Usage::CopyFrom)?;
        let read = source.allocation.history.touch(Access::Read);
        let touched = [read, self.allocation.history.touch(Access::Write)].into_iter();
        queue.timeline().submit(Label::new(CommandKind::Copy, to.bytes()), touched, |command| {
            command.copy_image(source.raw, self.raw, to.allocated())
        })
    }
}
