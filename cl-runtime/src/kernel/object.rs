//! A kernel that is ready to launch on one device.

use super::adapt::{Adapted, LoneImage, Original};
use super::grouping::Grouping;
use super::parameter::Parameter;
use crate::error::fail;
use crate::ordering::Rota;
use crate::{Context, Device, Result, driver};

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

/// The driver's kernel object, with all that a launch has to know of it.
///
/// The driver keeps a launch's arguments in the object, so only one thread at a time may use it.
pub(crate) struct KernelObject {
    pub raw: driver::Kernel,
    pub parameters: Vec<Parameter>,
    pub limits: KernelLimits,
    /// It has one if launches of this kernel have to take turns on its driver.
    pub rota: Option<Rota>,
    pub lone_image: LoneImage,
    pub grouping: Grouping,
}

impl KernelObject {
    /// `original` is a kernel whose device has confirmed its parameters.
    pub(super) fn new(context: &Context, original: Original) -> Result<Self> {
        let (device, parameters) = (&original.program.device, original.parameters.to_vec());
        parameters.iter().try_for_each(|parameter| parameter.check_alias(device))?;
        let c_name = original.name;
        let Adapted { kernel, name, lone_image, program } = original.adapt(context)?;
        let mut grouping = Grouping::of_unchecked(context, &program, c_name);
        // A twin would lack what the rewrite has added to this kernel.
        if name != c_name || !matches!(lone_image, LoneImage::Harmless) {
            grouping.paddable = 0;
        }
        Ok(Self { lone_image, grouping, ..Self::around(kernel, &name, device, parameters)? })
    }

    /// The object for the driver's `kernel`, which is called `name` there. Its body is not known.
    pub(super) fn around(
        kernel: driver::Kernel,
        name: &str,
        device: &Device,
        parameters: Vec<Parameter>,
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
        let rota = device.quirks().miscounts_launches.then(|| Rota::of(name, requires_group_size));
        let (lone_image, grouping) = (LoneImage::Harmless, Grouping::UNKNOWN);
        Ok(Self { raw: kernel, parameters, limits, rota, lone_image, grouping })
    }
}
