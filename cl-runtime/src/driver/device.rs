//! Platforms, devices and contexts.

use std::ptr;
use std::sync::Arc;

use opencl_sys::*;

use super::{Gates, HOW_TO_INSTALL, entries, text};
use crate::Result;
use crate::error::fail;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PlatformId(pub(super) cl_platform_id);

/// It lives as long as the process: a root device does, and a sub-device is never released.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct DeviceId(pub(super) cl_device_id);

// SAFETY: an identifier that the driver accepts from any thread.
unsafe impl Send for DeviceId {}
// SAFETY: as above.
unsafe impl Sync for DeviceId {}

impl PlatformId {
    pub fn all() -> Result<Vec<Self>> {
        // SAFETY: `ids` is null, or has that much room.
        let get = |room, ids, count: &mut _| unsafe { run!(clGetPlatformIDs(room, ids, count)) };
        match entries(ptr::null_mut(), get) {
            Ok(ids) if !ids.is_empty() => Ok(ids.into_iter().map(Self).collect()),
            Err(error) if error.code() != Some(CL_PLATFORM_NOT_FOUND_KHR) => Err(error),
            _ => fail!(
                NoPlatform,
                "the OpenCL library found no platform, so no driver is installed; {HOW_TO_INSTALL}"
            ),
        }
    }

    /// Its name, its vendor and its version.
    pub fn describe(self) -> Result<[String; 3]> {
        // SAFETY: it only fills the room that it is given.
        let get =
            |name| unsafe { list!(clGetPlatformInfo(self.0, name)) }.map(|bytes| text(&bytes));
        Ok([get(CL_PLATFORM_NAME)?, get(CL_PLATFORM_VENDOR)?, get(CL_PLATFORM_VERSION)?])
    }

    pub fn devices(self) -> Result<Vec<DeviceId>> {
        match entries(ptr::null_mut(), |room, ids, count| {
            // SAFETY: `ids` is null, or has that much room.
            unsafe { run!(clGetDeviceIDs(self.0, CL_DEVICE_TYPE_ALL, room, ids, count)) }
        }) {
            Err(error) if error.code() == Some(CL_DEVICE_NOT_FOUND) => Ok(Vec::new()),
            ids => Ok(ids?.into_iter().map(DeviceId).collect()),
        }
    }
}

macro_rules! queries {
    ($($method:ident: $get:ident($name:ident) -> $type:ty;)+) => {$(
        pub fn $method(self) -> Result<$type> {
            self.$get($name)
        }
    )+};
}

impl DeviceId {
    queries! {
        name: text(CL_DEVICE_NAME) -> String;
        vendor: text(CL_DEVICE_VENDOR) -> String;
        version: text(CL_DEVICE_VERSION) -> String;
        driver_version: text(CL_DRIVER_VERSION) -> String;
        language_version: text(CL_DEVICE_OPENCL_C_VERSION) -> String;
        intermediate_languages: text(CL_DEVICE_IL_VERSION) -> String;
        extensions: text(CL_DEVICE_EXTENSIONS) -> String;
        compute_units: value(CL_DEVICE_MAX_COMPUTE_UNITS) -> u32;
        address_bits: value(CL_DEVICE_ADDRESS_BITS) -> u32;
        base_alignment_in_bits: value(CL_DEVICE_MEM_BASE_ADDR_ALIGN) -> u32;
        max_group_size: value(CL_DEVICE_MAX_WORK_GROUP_SIZE) -> usize;
        max_argument_bytes: value(CL_DEVICE_MAX_PARAMETER_SIZE) -> usize;
        global_memory: value(CL_DEVICE_GLOBAL_MEM_SIZE) -> u64;
        local_memory: value(CL_DEVICE_LOCAL_MEM_SIZE) -> u64;
        max_allocation: value(CL_DEVICE_MAX_MEM_ALLOC_SIZE) -> u64;
        max_constant_buffer: value(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) -> u64;
        max_image_width: value(CL_DEVICE_IMAGE2D_MAX_WIDTH) -> usize;
        max_image_height: value(CL_DEVICE_IMAGE2D_MAX_HEIGHT) -> usize;
        max_volume_width: value(CL_DEVICE_IMAGE3D_MAX_WIDTH) -> usize;
        max_volume_height: value(CL_DEVICE_IMAGE3D_MAX_HEIGHT) -> usize;
        max_volume_depth: value(CL_DEVICE_IMAGE3D_MAX_DEPTH) -> usize;
        max_image_layers: value(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE) -> usize;
        max_image_buffer: value(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE) -> usize;
        has_images: flag(CL_DEVICE_IMAGE_SUPPORT) -> bool;
        has_compiler: flag(CL_DEVICE_COMPILER_AVAILABLE) -> bool;
        is_available: flag(CL_DEVICE_AVAILABLE) -> bool;
        is_little_endian: flag(CL_DEVICE_ENDIAN_LITTLE) -> bool;
        shares_host_memory: flag(CL_DEVICE_HOST_UNIFIED_MEMORY) -> bool;
    }

    /// Whether it is a GPU, a CPU and an accelerator. A simulator may claim all three.
    pub fn kinds(self) -> Result<[bool; 3]> {
        let bits: u64 = self.value(CL_DEVICE_TYPE)?;
        Ok([CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ACCELERATOR]
            .map(|kind| bits & kind != 0))
    }

    /// Whether it takes `-cl-fp32-correctly-rounded-divide-sqrt`.
    #[cfg(any(feature = "algo", feature = "array"))]
    pub fn can_divide_exactly(self) -> Result<bool> {
        let features: u64 = self.value(CL_DEVICE_SINGLE_FP_CONFIG)?;
        Ok(features & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0)
    }

    pub fn has_out_of_order_queues(self) -> Result<bool> {
        let properties: u64 = self.value(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES)?;
        Ok(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0)
    }

    pub fn max_group_extent(self) -> Result<[usize; 3]> {
        let mut extent = [1; 3];
        let sizes = self.list(CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
        extent.iter_mut().zip(sizes).for_each(|(limit, size)| *limit = size);
        Ok(extent)
    }

    /// Each version of OpenCL C that it compiles, as major and minor. Needs OpenCL 3.0.
    pub fn all_language_versions(self) -> Result<Vec<(u32, u32)>> {
        // A `cl_name_version` is a packed version and 64 bytes of name.
        let versions: Vec<[u32; 17]> = self.list(CL_DEVICE_OPENCL_C_ALL_VERSIONS)?;
        Ok(versions.iter().map(|[version, ..]| (version >> 22, version >> 12 & 0x3FF)).collect())
    }

    /// Whether it has coarse-grained and fine-grained SVM buffers. Needs OpenCL 2.0.
    pub fn svm(self) -> Result<[bool; 2]> {
        let bits: u64 = self.value(CL_DEVICE_SVM_CAPABILITIES)?;
        Ok([CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, CL_DEVICE_SVM_FINE_GRAIN_BUFFER]
            .map(|grain| bits & grain != 0))
    }

    /// Whether it has host, device and shared USM. Needs Intel's extension.
    pub fn usm(self) -> [bool; 3] {
        // `CL_DEVICE_…_MEM_CAPABILITIES_INTEL`, whose lowest bit allows access.
        [0x4190, 0x4191, 0x4192].map(|name| self.value::<u64>(name).is_ok_and(|bits| bits & 1 != 0))
    }

    pub fn platform(self) -> Result<PlatformId> {
        self.value(CL_DEVICE_PLATFORM).map(ptr::with_exposed_provenance_mut).map(PlatformId)
    }

    fn text(self, name: u32) -> Result<String> {
        Ok(text(&self.list(name)?))
    }

    fn list<T: bytemuck::Pod>(self, name: u32) -> Result<Vec<T>> {
        // SAFETY: it only fills the room that it is given.
        unsafe { list!(clGetDeviceInfo(self.0, name)) }
    }

    fn value<T: bytemuck::Pod>(self, name: u32) -> Result<T> {
        // SAFETY: it only fills the room that it is given.
        unsafe { info!(clGetDeviceInfo(self.0, name)) }
    }

    fn flag(self, name: u32) -> Result<bool> {
        Ok(self.value::<u32>(name)? != 0)
    }
}

handle!(Context, clReleaseContext);

impl Context {
    pub(super) fn try_clone(&self) -> Result<Self> {
        // SAFETY: it takes only the handle.
        unsafe { run!(clRetainContext(self.0)) }.map(|()| Self(self.0, self.1.clone()))
    }

    pub fn gates(&self) -> &Arc<Gates> {
        &self.1
    }

    /// `devices` are of one platform, and there is at least one.
    pub fn new(devices: &[DeviceId]) -> Result<Self> {
        let properties = [CL_CONTEXT_PLATFORM, devices[0].platform()?.0 as isize, 0];
        let ids: Vec<cl_device_id> = devices.iter().map(|device| device.0).collect();
        let (properties, count, ids) = (properties.as_ptr(), ids.len() as u32, ids.as_ptr());
        // SAFETY: the properties end in 0, and `ids` has the length that is given.
        unsafe { create!(clCreateContext(properties, count, ids, None, ptr::null_mut())) }
            .map(|handle| Self(handle, Arc::default()))
    }
}
