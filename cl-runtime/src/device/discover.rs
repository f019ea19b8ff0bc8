//! Asks the drivers for their devices, and for what each can do.

use std::sync::Arc;

use super::{Device, DeviceKind, DeviceLimits, Facts, Platform, Quirks};
use crate::Result;
use crate::driver::{DeviceId, PlatformId};
use crate::error::fail;

impl Device {
    /// The device that has this identifier. It may be a sub-device.
    pub(crate) fn with_id(id: DeviceId) -> Result<Self> {
        let known = Self::all()?;
        if let Some(device) = known.iter().find(|device| device.id() == id) {
            return Ok(device.clone());
        }
        let platform = id.platform()?;
        if let Some(sibling) =
            known.iter().find(|device| device.id().platform().ok() == Some(platform))
            && let Some(device) = Self::describe(id, sibling.platform())?
        {
            return Ok(device);
        }
        fail!(NoDevice, "the device is not available, or has another byte order than the host")
    }

    fn describe(id: DeviceId, platform: &Platform) -> Result<Option<Self>> {
        // With the other byte order, no number would mean the same on both sides.
        if !id.is_available()? || id.is_little_endian()? != cfg!(target_endian = "little") {
            return Ok(None);
        }
        let version = id.version()?;
        let opencl = version_number(&version);
        let standards = if opencl >= 300 {
            let versions = id.all_language_versions()?;
            versions.into_iter().map(|(major, minor)| 100 * major + 10 * minor).collect()
        } else {
            let latest = version_number(&id.language_version()?);
            [100, 110, 120, 200].into_iter().filter(|&standard| standard <= latest).collect()
        };
        let svm = if opencl >= 200 { id.svm().unwrap_or_default() } else { [false; 2] };
        let extensions = id.extensions()?;
        let has_usm = extensions.contains("cl_intel_unified_shared_memory");
        let usm = if has_usm { id.usm() } else { [false; 3] };
        let languages = match opencl {
            210.. => id.intermediate_languages().unwrap_or_default(),
            _ => String::new(),
        };
        let spirv =
            languages.split_ascii_whitespace().filter_map(|name| name.strip_prefix("SPIR-V_"));
        let major_and_minor = |number| ((number / 100) as u8, (number / 10 % 10) as u8);
        let mut spirv_versions = Vec::from_iter(spirv.map(version_number).map(major_and_minor));
        spirv_versions.sort_unstable();
        let (name, driver_version) = (id.name()?, id.driver_version()?);
        let kind = match id.kinds()? {
            [true, _, _] => DeviceKind::Gpu,
            [_, true, _] => DeviceKind::Cpu,
            [_, _, true] => DeviceKind::Accelerator,
            _ => DeviceKind::Other,
        };
        let quirks = Quirks::of(platform, &name, kind, &driver_version);
        #[cfg(unix)]
        crate::driver::set_defaults(quirks.needed_settings);
        Ok(Some(Self(Arc::new(Facts {
            id,
            spirv_versions,
            svm,
            usm,
            platform: platform.clone(),
            quirks,
            name,
            vendor: id.vendor()?,
            version,
            driver_version,
            kind,
            has_compiler: id.has_compiler()?,
            // OpenCL 2.0 deprecated this query.
            shares_host_memory: id.shares_host_memory().unwrap_or(false),
            has_out_of_order_queues: id.has_out_of_order_queues()?,
            extensions,
            standards,
            limits: DeviceLimits::of(id)?,
        }))))
    }
}

/// 120 for `OpenCL 1.2 …` or `OpenCL C 1.2 …`.
fn version_number(text: &str) -> u32 {
    match text.trim_start_matches(|c: char| !c.is_ascii_digit()).as_bytes() {
        [major, b'.', minor @ b'0'..=b'9', ..] => {
            100 * u32::from(major - b'0') + 10 * u32::from(minor - b'0')
        }
        _ => 0,
    }
}

/// One broken driver does not hide the others. Its error counts only if nothing else is left.
pub(super) fn all() -> Result<Vec<Device>> {
    let mut devices = Vec::new();
    let mut failure = None;
    let mut names = Vec::new();
    for (index, id) in PlatformId::all()?.into_iter().enumerate() {
        let found = id.describe().and_then(|[name, vendor, version]| {
            names.push(name.clone());
            let platform = Platform { index, name, vendor, version };
            id.devices()?.into_iter().try_for_each(|id| {
                devices.extend(Device::describe(id, &platform)?);
                Ok(())
            })
        });
        failure = failure.or(found.err());
    }
    match failure {
        _ if !devices.is_empty() => Ok(devices),
        Some(error) => Err(error.during("looking for OpenCL devices")),
        None => fail!(
            NoDevice,
            "no OpenCL platform has a usable device (looked at: {}); install a driver for your hardware, or PoCL for the CPU",
            names.join(", ")
        ),
    }
}
