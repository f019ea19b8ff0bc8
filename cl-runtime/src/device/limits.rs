//! The sizes that a device can handle.

use crate::Result;
use crate::driver::DeviceId;

/// The sizes that a [`Device`](crate::Device) can handle. Memory is in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceLimits {
    /// Cores or multiprocessors.
    pub compute_units: usize,
    /// Work-items in one work-group. A kernel's own limit can be lower.
    pub max_group_size: usize,
    /// Work-items along each dimension of one work-group.
    pub max_group_extent: [usize; 3],
    /// The highest value of the device's `size_t`, and so of a global id.
    pub max_global_id: usize,
    /// All of its memory.
    pub global_memory: u64,
    /// One buffer.
    pub max_allocation: usize,
    /// Local memory for one work-group.
    pub local_memory: usize,
    /// One buffer behind a `constant` pointer.
    pub max_constant_buffer: usize,
    /// All arguments of one kernel together.
    pub max_argument_bytes: usize,
    /// What the offset of a slice must be a multiple of, for a plain pointer parameter.
    pub slice_alignment: usize,
    /// Its images, unless it has none.
    pub images: Option<ImageLimits>,
}

/// The largest images of a [`Device`](crate::Device), in pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageLimits {
    /// The width and height of a 2D image. The width also holds for a 1D one.
    pub max_2d: [usize; 2],
    /// The width, height and depth of a 3D image.
    pub max_3d: [usize; 3],
    /// The layers of an array.
    pub max_layers: usize,
    /// The width of an image over a buffer.
    pub max_buffer: usize,
}

impl ImageLimits {
    fn of(device: DeviceId) -> Result<Self> {
        Ok(Self {
            max_2d: [device.max_image_width()?, device.max_image_height()?],
            max_3d: [
                device.max_volume_width()?,
                device.max_volume_height()?,
                device.max_volume_depth()?,
            ],
            max_layers: device.max_image_layers()?,
            max_buffer: device.max_image_buffer()?,
        })
    }
}

impl DeviceLimits {
    pub(super) fn of(device: DeviceId) -> Result<Self> {
        let clamp = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
        Ok(Self {
            compute_units: clamp(device.compute_units()?.into()),
            max_group_size: device.max_group_size()?,
            max_group_extent: device.max_group_extent()?,
            max_global_id: clamp(u64::MAX >> (64 - device.address_bits()?.clamp(1, 64))),
            global_memory: device.global_memory()?,
            max_allocation: clamp(device.max_allocation()?).min(isize::MAX as usize),
            local_memory: clamp(device.local_memory()?),
            max_constant_buffer: clamp(device.max_constant_buffer()?),
            max_argument_bytes: device.max_argument_bytes()?,
            slice_alignment: clamp((device.base_alignment_in_bits()? / 8).max(1).into()),
            images: device.has_images()?.then(|| ImageLimits::of(device)).transpose()?,
        })
    }
}
