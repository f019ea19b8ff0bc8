//! A program that a driver has built for one device.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::cache::Slot;
use super::container::Entry;
use super::kernels::{self, KernelInfo};
use super::pocl;
use super::recipe::{DESCRIBE, Rejection};
use crate::ordering::Rota;
use crate::sync::lock;
use crate::{Context, Device, Result, driver};

pub(crate) struct Built {
    pub(super) raw: driver::Program,
    pub device: Device,
    /// It is empty unless the program was built with [`DESCRIBE`].
    pub kernels: Vec<KernelInfo>,
    /// The text and the options that it was built with, unless it is from a saved program or a binary.
    pub source: Option<(String, String)>,
    /// The program's place in the disk cache, until the program has been put there.
    pub(super) unsaved: Mutex<Option<Slot>>,
    /// The names of the kernels that have been asked for.
    pub(super) used: Mutex<HashSet<String>>,
    /// The rewritten copies of this program by their texts, with `None` for one that does not build.
    pub(super) variants: Mutex<HashMap<String, Option<Arc<Built>>>>,
}

impl Built {
    /// Builds `raw`, whatever it was made from.
    pub(super) fn new(
        mut raw: driver::Program,
        device: &Device,
        options: &str,
    ) -> Result<Self, Rejection> {
        raw.build(device.id(), &driver_options(device, options))
            .map_err(|error| Rejection { error, log: raw.log(device.id()) })?;
        let kernels =
            if options.contains(DESCRIBE) { kernels::list(&raw, device)? } else { Vec::new() };
        let (unsaved, used, variants) = Default::default();
        Ok(Self { raw, device: device.clone(), kernels, source: None, unsaved, used, variants })
    }

    /// Builds the binary of a stored entry.
    ///
    /// # Safety
    ///
    /// As for [`driver::Program::from_binary`].
    pub(super) unsafe fn load(
        context: &Context,
        device: &Device,
        entry: &Entry,
        options: &str,
    ) -> Result<Self, Rejection> {
        let binary = if device.quirks().binaries_name_a_folder {
            pocl::loadable(&entry.binary)?
        } else {
            (&entry.binary).into()
        };
        // SAFETY: the caller vouches for the entry's binary, and `loadable` changes only the name of a folder in it.
        let raw = unsafe { driver::Program::from_binary(context.raw(), device.id(), &binary) }?;
        // Intel's driver does not describe the kernels of a binary.
        let built = Self::new(raw, device, options)?;
        let kernels = if entry.kernels.is_empty() { built.kernels } else { entry.kernels.clone() };
        Ok(Self { kernels, ..built })
    }

    /// The program with its binary, as a saved program or the disk cache stores it.
    pub(super) fn entry(&self) -> Result<Entry> {
        let binary = || self.raw.binary(self.device.id());
        let binary = match &self.kernels_disturbed_by_saving()?[..] {
            [] => binary(),
            names => Rota::between_launches(names, binary),
        }?;
        Ok(Entry { kernels: self.kernels.clone(), binary, ..Entry::of(&self.device) })
    }

    /// The kernels that must not be running while the driver is asked for the binary.
    fn kernels_disturbed_by_saving(&self) -> Result<Vec<String>> {
        if !self.device.quirks().miscounts_launches {
            return Ok(Vec::new());
        }
        let mut disturbed = Vec::new();
        for name in self.raw.kernel_names()? {
            if let Some(kernel) = driver::if_told(self.raw.kernel(&name))?
                && !kernel.required_group_size(self.device.id())?.contains(&0)
            {
                disturbed.push(name.trim_start_matches(pocl::PREFIX).into());
            }
        }
        Ok(disturbed)
    }

    pub fn kernel_names(&self) -> Result<Vec<String>> {
        self.raw.kernel_names()
    }

    /// A new object for one of its kernels.
    pub fn kernel(&self, name: &str) -> Result<driver::Kernel> {
        let kernel = kernels::create(&self.raw, &self.device, name)?;
        lock(&self.used).insert(name.into());
        Ok(kernel)
    }
}

/// The user's options, with those added or left out that the driver's quirks call for.
fn driver_options(device: &Device, options: &str) -> String {
    let quirks = device.quirks();
    let lacks_macro = quirks.hides_image_functions
        && device.limits().images.is_some()
        && options.starts_with("-cl-std=CL1.");
    let images = if lacks_macro { " -D__opencl_c_images=1" } else { "" };
    let inlining = if quirks.breaks_on_inlining { " -fno-inline" } else { "" };
    let is_harmful = |word: &&str| match *word {
        "-w" | "-Werror" => quirks.mishandles_werror,
        "-cl-opt-disable" | "-cl-nv-opt-level=0" | "-nv-debug-info" => {
            quirks.breaks_after_unoptimized_build
        }
        _ => false,
    };
    let options = Vec::from_iter(options.split(' ').filter(|word| !is_harmful(word))).join(" ");
    format!("{options}{images}{inlining}")
}
