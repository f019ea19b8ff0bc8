//! Saving a program, and loading it again.

use std::sync::Arc;

use super::built::Built;
use super::container::{Container, Entry, Target};
use super::handle::{Origin, Program};
use super::recipe::DESCRIBE;
use super::report::Step;
use crate::error::fail;
use crate::source::DriverText;
use crate::{Context, Device, ErrorKind, Result};

impl Program {
    /// The program with a binary for each kind of device in its context, for [`Program::from_bytes`].
    ///
    /// The bytes name those devices and their drivers, and carry a checksum. They also hold the
    /// source, against which signatures are checked; [`Program::binaries`] leaves it out.
    ///
    /// ```
    /// use cl_runtime::{Program, prelude::*};
    ///
    /// let context = Context::new(&Device::best()?)?;
    /// let bytes = Program::from_source(&context, "kernel void idle() {}")?.to_bytes()?;
    /// // SAFETY: the bytes are from `to_bytes`.
    /// let loaded = unsafe { Program::from_bytes(&context, &bytes) }?;
    /// assert_eq!(loaded.kernels()[0].name(), "idle");
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a driver gives no binary.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut entries: Vec<Entry> = Vec::new();
        for built in self.builds() {
            if entries.iter().all(|entry| entry.target != Target::of(&built.device)) {
                entries.push(entry(built)?);
            }
        }
        Ok(Container {
            options: self.options().into(),
            source: self.source().unwrap_or_default().into(),
            entries,
        }
        .to_bytes())
    }

    /// Verifies what [`Program::to_bytes`] gave, and builds it for each device of the context.
    ///
    /// # Safety
    ///
    /// Nobody has forged the bytes. The checksum finds accidents, but the binary is code that the driver trusts.
    ///
    /// # Errors
    ///
    /// If the bytes are damaged or of a later format, if they hold no binary for some device and its
    /// driver, or if a driver rejects its binary. The message says which.
    pub unsafe fn from_bytes(context: &Context, bytes: &[u8]) -> Result<Self> {
        let Container { options, source, entries } = Container::from_bytes(bytes)?;
        let mut builds = Vec::new();
        for (index, device) in context.devices().iter().enumerate() {
            let target = Target::of(device);
            let Some(entry) = entries.iter().find(|entry| entry.target == target) else {
                let saved =
                    Vec::from_iter(entries.iter().map(|entry| entry.target.beside(&target)));
                let wanted = target.beside(entries.first().map_or(&target, |entry| &entry.target));
                fail!(
                    Unsupported,
                    "the saved program has no binary for device {index}, {wanted}, only for {}; build it from source again",
                    saved.join(" and ")
                );
            };
            // SAFETY: the checksum holds and the entry is for this device and driver. The caller
            // vouches that nobody has forged the bytes.
            builds.push(unsafe { load(context, index, device, entry, &options) }?);
        }
        Ok(Self::new(context, builds, options, source, Origin::Binaries))
    }

    /// The driver's own binary for each device of the context, in their order. NVIDIA's is PTX.
    ///
    /// # Errors
    ///
    /// If a driver gives none.
    pub fn binaries(&self) -> Result<Vec<Vec<u8>>> {
        self.builds().iter().map(|built| Ok(entry(built)?.binary)).collect()
    }

    /// Builds a driver's own binaries: one for each device of the context, in their order.
    ///
    /// # Safety
    ///
    /// Each is undamaged, and made for its device and driver. Nothing checks that, and some drivers crash.
    ///
    /// # Errors
    ///
    /// If their number is another, or a driver rejects one.
    pub unsafe fn from_binaries(context: &Context, binaries: &[impl AsRef<[u8]>]) -> Result<Self> {
        let (devices, mut builds) = (context.devices(), Vec::new());
        if binaries.len() != devices.len() {
            fail!(
                InvalidInput,
                "there are {} binaries for the context's {} devices; give one for each",
                binaries.len(),
                devices.len()
            );
        }
        for (index, (device, binary)) in devices.iter().zip(binaries).enumerate() {
            let entry = Entry { binary: binary.as_ref().into(), ..Entry::of(device) };
            // SAFETY: the caller vouches that this binary is whole, and made for this device.
            builds.push(unsafe { load(context, index, device, &entry, DESCRIBE) }?);
        }
        Ok(Self::new(context, builds, DESCRIBE.into(), String::new(), Origin::Binaries))
    }
}

fn entry(built: &Built) -> Result<Entry> {
    built
        .entry()
        .map_err(|error| error.during(format_args!("saving the program for {}", built.device)))
}

/// # Safety
///
/// As for [`Built::load`].
unsafe fn load(
    context: &Context,
    index: usize,
    device: &Device,
    entry: &Entry,
    options: &str,
) -> Result<Arc<Built>> {
    let step = Step::start("a binary", device);
    // SAFETY: the caller vouches for the entry's binary.
    let built = unsafe { Built::load(context, device, entry, options) }.map_err(|rejection| {
        let what = format!(
            "device {index}, {device} with driver {}, rejects its binary",
            device.driver_version()
        );
        rejection.explain(ErrorKind::Build, &what, &DriverText::default())
    })?;
    step.end("load");
    Ok(Arc::new(built))
}
