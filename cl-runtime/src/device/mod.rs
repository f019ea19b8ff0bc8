//! Devices: finding them, and what they can do.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

use crate::Result;
use crate::driver::{Busy, DeviceId, UsmKind, check_process};
use crate::sync::lock;

mod discover;
mod filter;
mod limits;
mod platform;
mod quirks;
mod rank;
mod support;

pub use limits::{DeviceLimits, ImageLimits};
pub use platform::Platform;
use quirks::Quirks;

/// The variable whose filter [`Device::best`] obeys.
const DEVICE_VARIABLE: &str = "CL_RUNTIME_DEVICE";

/// A GPU, a CPU or an accelerator that runs kernels. Cheap to clone.
///
/// ```
/// use cl_runtime::Device;
///
/// for device in Device::all()? {
///     println!("{device}: {} bytes of local memory", device.limits().local_memory);
/// }
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Facts>);

#[derive(Clone)]
struct Facts {
    id: DeviceId,
    platform: Platform,
    name: String,
    vendor: String,
    version: String,
    driver_version: String,
    kind: DeviceKind,
    has_compiler: bool,
    shares_host_memory: bool,
    has_out_of_order_queues: bool,
    /// Coarse-grained and fine-grained.
    svm: [bool; 2],
    /// On the host, on the device, and shared.
    usm: [bool; 3],
    extensions: String,
    /// The versions of OpenCL C that it compiles, as 120 for 1.2.
    standards: Vec<u32>,
    /// Major and minor, lowest first.
    spirv_versions: Vec<(u8, u8)>,
    limits: DeviceLimits,
    quirks: Quirks,
}

/// What sort of hardware a [`Device`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// A dedicated accelerator, such as an FPGA.
    Accelerator,
    /// The host's own processor.
    Cpu,
    /// None of these.
    Other,
}

impl Device {
    /// Every available device of every platform, in the drivers' order.
    ///
    /// # Errors
    ///
    /// If the OpenCL library or every driver is missing. The message says what to install.
    pub fn all() -> Result<Vec<Self>> {
        // PoCL fails when two threads discover its devices at once.
        static DEVICES: Mutex<Vec<Device>> = Mutex::new(Vec::new());
        check_process()?;
        let mut devices = lock(&DEVICES);
        if devices.is_empty() {
            let _busy = Busy::start();
            *devices = discover::all()?;
        }
        Ok(devices.clone())
    }

    /// The device that `CL_RUNTIME_DEVICE` [selects](Self::select), or else the most capable one.
    ///
    /// The first of these rules that tells two devices apart decides:
    ///
    /// 1. One that has a compiler for OpenCL C 1.2 or later comes first.
    /// 2. Real hardware comes before a simulator, such as Oclgrind.
    /// 3. A GPU comes before an accelerator, and that before a CPU.
    /// 4. A vendor's own platform comes before one that is layered over another driver, such as Rusticl.
    /// 5. One with memory of its own wins, and then the one with more compute units.
    ///
    /// # Errors
    ///
    /// As for [`Device::select`].
    pub fn best() -> Result<Self> {
        let filter = std::env::var_os(DEVICE_VARIABLE).unwrap_or_default();
        let chosen = filter::select(&filter.to_string_lossy(), &Self::all()?);
        chosen
            .map_err(|error| if filter.is_empty() { error } else { error.during(DEVICE_VARIABLE) })
    }

    /// The device that a filter such as `"gpu"`, `"pocl"` or `"nvidia:gpu:1"` describes.
    ///
    /// A filter is a list of terms between colons, all of which must hold:
    ///
    /// - `gpu`, `cpu` or `accelerator`;
    /// - text in the name or vendor of the device or its platform, in any case;
    /// - last, a number under 100, which counts from 0 among the matches. Without one, the best
    ///   match is taken.
    ///
    /// # Errors
    ///
    /// As for [`Device::all`], and if no device matches. That message lists the devices.
    pub fn select(filter: &str) -> Result<Self> {
        filter::select(filter, &Self::all()?)
    }

    /// Its name, such as `NVIDIA H200`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Who makes it.
    pub fn vendor(&self) -> &str {
        &self.0.vendor
    }

    /// The version of OpenCL that it supports, as the driver words it.
    pub fn version(&self) -> &str {
        &self.0.version
    }

    /// The version of its driver.
    pub fn driver_version(&self) -> &str {
        &self.0.driver_version
    }

    /// Its driver.
    pub fn platform(&self) -> &Platform {
        &self.0.platform
    }

    /// Whether it is a GPU, a CPU or something else.
    pub fn kind(&self) -> DeviceKind {
        self.0.kind
    }

    /// The sizes that it can handle.
    pub fn limits(&self) -> &DeviceLimits {
        &self.0.limits
    }

    /// Whether it has an extension, such as `cl_khr_fp64` for `double`.
    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions().any(|extension| extension == name)
    }

    /// The names of its extensions.
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.0.extensions.split_ascii_whitespace()
    }

    /// The versions of OpenCL C that it compiles, as `-cl-std` takes them: `CL1.2`.
    pub fn standards(&self) -> impl Iterator<Item = String> {
        self.0.standards.iter().copied().map(standard_name)
    }

    /// The versions of SPIR-V that it takes, as major and minor. It takes none before OpenCL 2.1.
    pub fn spirv_versions(&self) -> &[(u8, u8)] {
        &self.0.spirv_versions
    }

    /// A filter that [selects](Self::select) it on this machine, such as `nvidia:gpu:0`.
    pub fn filter(&self) -> String {
        filter::of(self, &Self::all().unwrap_or_default())
    }

    pub(crate) fn id(&self) -> DeviceId {
        self.0.id
    }

    #[inline]
    pub(crate) fn quirks(&self) -> &Quirks {
        &self.0.quirks
    }

    /// Whether it has out-of-order queues that work.
    pub(crate) fn runs_out_of_order(&self) -> bool {
        self.0.has_out_of_order_queues && !self.quirks().hangs_out_of_order
    }

    pub(crate) fn has_svm(&self, is_fine: bool) -> bool {
        self.0.svm[usize::from(is_fine)]
    }

    pub(crate) fn has_usm(&self, kind: UsmKind) -> bool {
        self.0.usm[kind as usize]
    }

    /// Whether its memory lies across a bus from the host's.
    pub(crate) fn is_discrete(&self) -> bool {
        self.kind() != DeviceKind::Cpu && !self.0.shares_host_memory
    }
}

fn standard_name(standard: u32) -> String {
    format!("CL{}.{}", standard / 100, standard / 10 % 10)
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.0.id == other.0.id
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.id.hash(state);
    }
}

/// Shows the name, the kind and the platform.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {})", self.name(), filter::term(self.kind()), self.platform().name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
