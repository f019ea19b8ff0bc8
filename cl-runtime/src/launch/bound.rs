//! A kernel object that is ready to launch, however it was declared.

use super::Grid;
use super::adapt::{Adapted, LoneImage};
use super::argument::{self, Argument};
use super::parameter::Parameters;
use super::pointer::{self, Part};
use crate::driver::Command;
use crate::error::fail;
use crate::ordering::{Rota, Turn};
use crate::profile::Label;
use crate::{Device, Queue, Result, driver};

/// What a built kernel needs and allows on one device, from [`Kernel::limits`](crate::Kernel::limits).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelLimits {
    /// The most work-items in a work-group that are sure to fit.
    ///
    /// NVIDIA's driver says 256 of kernels that run with more. There a launch may ask for up to
    /// the device's limit, and is refused if the kernel has too few registers for it.
    pub max_group_size: usize,
    /// The number that a work-group's size is best a multiple of.
    pub preferred_multiple: usize,
    /// Its `reqd_work_group_size`.
    pub required_group_size: Option<[usize; 3]>,
    /// The bytes of local memory that it takes besides its [`Local`](crate::Local) arguments.
    pub local_memory: usize,
    /// The bytes of private memory that each work-item takes.
    pub private_memory: usize,
}

/// What a parameter's declaration adds to the checks of its argument.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Qualifier {
    Constant,
    ReadWrite,
    Other,
}

pub(super) struct Bound {
    pub kernel: driver::Kernel,
    pub limits: KernelLimits,
    /// One for each parameter.
    pub qualifiers: Vec<Qualifier>,
    /// The parameters whose offset the next one carries, so that the whole allocation is passed.
    pub with_offset: &'static [usize],
    /// The sub-buffers and copies that must stay alive until the launch is enqueued.
    pub parts: Vec<Part>,
    is_on_pocl: bool,
    /// It has one where its launches have to take turns.
    rota: Option<Rota>,
    lone_image: LoneImage,
}

impl Bound {
    pub fn new(
        Adapted { kernel, name, lone_image }: Adapted,
        device: &Device,
        qualifiers: Vec<Qualifier>,
        with_offset: &'static [usize],
    ) -> Result<Self> {
        let bytes = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
        let limits = KernelLimits {
            max_group_size: kernel.max_group_size(device.id())?,
            // PoCL 7 says 0 of a kernel that requires a size.
            preferred_multiple: kernel.preferred_multiple(device.id())?.max(1),
            required_group_size: Some(kernel.required_group_size(device.id())?)
                .filter(|size| !size.contains(&0)),
            local_memory: bytes(kernel.local_memory(device.id())?),
            private_memory: bytes(kernel.private_memory(device.id())?),
        };
        let (needed, limit) = (limits.local_memory, device.limits().local_memory);
        if needed > limit {
            fail!(
                OutOfMemory,
                "its own variables take {needed} bytes of local memory, and {device} has {limit}"
            );
        }

        let requires_group_size = limits.required_group_size.is_some();
        Ok(Self {
            rota: device.quirks().miscounts_launches.then(|| Rota::of(&name, requires_group_size)),
            kernel,
            lone_image,
            limits,
            qualifiers,
            with_offset,
            parts: Vec::new(),
            is_on_pocl: device.quirks().compiles_at_launch,
        })
    }

    /// Sets the arguments, and enqueues a launch unless the grid is empty.
    ///
    /// # Safety
    ///
    /// Each argument has the form and the type of its parameter, in `parameters` and in the kernel.
    /// The grid has been checked, and on it the kernel has no undefined behaviour with them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn enqueue(
        &mut self,
        label: Label,
        queue: &Queue,
        grid: &Grid,
        parameters: &Parameters,
        arguments: &[Argument],
    ) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        let mut outcome =
            unsafe { argument::set_all(self, parameters, arguments, queue, !grid.is_empty()) };
        if outcome.is_ok() && !grid.is_empty() {
            let touched = arguments.iter().enumerate().filter_map(|(index, argument)| {
                Some(pointer::touch(&self.parts, index, argument.touch()?))
            });
            let launch = |grid: &Grid, command: Command| {
                // SAFETY: the arguments are set, and the caller vouches for the rest, with any work-groups if it has named none.
                unsafe { grid.launch(command, &self.kernel) }
                    .map_err(|error| grid.blame(error, &self.limits))
            };
            outcome = if self.is_on_pocl {
                let turn = self.rota.as_ref().map(|rota| Turn { rota, shape: grid.shape() });
                self.check_lone_image(arguments)
                    .and_then(|()| grid.for_pocl(&self.limits))
                    .and_then(|grid| {
                        queue
                            .timeline()
                            .submit_to_pocl(label, touched, turn, |command| launch(&grid, command))
                    })
            } else {
                queue.timeline().submit(label, touched, |command| launch(grid, command))
            };
            if outcome.is_ok() && !self.parts.is_empty() {
                outcome = self.write_back(queue, arguments);
            }
        }
        self.parts.clear();
        outcome
    }

    fn check_lone_image(&self, arguments: &[Argument]) -> Result<()> {
        let mut regions = arguments.iter().filter_map(Argument::region);
        if let LoneImage::Refused = self.lone_image
            && !regions.any(|region| region.allocation.object().is_some())
        {
            fail!(
                Unsupported,
                "the `image1d_buffer_t` is its only buffer or image, on which PoCL before version 7 crashes, \
                 and this kernel cannot be rebuilt to avoid that; pass the buffer itself, or a second one"
            );
        }
        Ok(())
    }

    fn write_back(&self, queue: &Queue, arguments: &[Argument]) -> Result<()> {
        for Part { index, span, proxy, .. } in &self.parts {
            if let (Some(proxy), Some(region)) = (proxy, arguments[*index].written()) {
                proxy.write_back(queue, region.allocation, *span)?;
            }
        }
        Ok(())
    }
}
