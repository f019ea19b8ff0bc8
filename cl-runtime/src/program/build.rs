//! Has the driver build a program for one device. A context keeps those of declared kernels.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::cache::Slot;
use super::container::Entry;
use super::kernels::{self, KernelInfo};
use super::listing::{Listing, without_renumbering};
use super::report::Step;
use super::{log, pocl, workarounds};
use crate::driver::{self, DeviceId};
use crate::ordering::Rota;
use crate::sync::lock;
use crate::{Context, Device, Error, ErrorKind, Result};

/// With this option, a build also lists the kernels and their parameters.
pub(super) const DESCRIBE: &str = "-cl-kernel-arg-info";

/// What to build.
#[derive(Clone, Copy)]
pub(crate) struct Recipe<'a> {
    /// For messages only.
    pub name: &'a str,
    pub text: &'a str,
    pub options: &'a str,
}

pub(crate) struct Built {
    pub(super) raw: driver::Program,
    pub device: Device,
    pub kernels: Vec<KernelInfo>,
    /// Its place in the disk cache, while it is not there.
    pub(super) unsaved: Mutex<Option<Slot>>,
    /// The kernels that have been asked for.
    pub(super) used: Mutex<HashSet<String>>,
    /// The other forms of it that have been built, by their texts.
    pub(super) variants: Mutex<HashMap<String, Option<Arc<Built>>>>,
    /// Whether it is the [inlined](super::inlined) form of its source.
    pub is_inlined: bool,
}

/// A build that did not succeed.
#[derive(Clone)]
pub(crate) struct Rejection {
    pub error: Error,
    /// What the compiler said. Its line numbers are those of the text that it was given.
    pub log: String,
}

type Outcome = Result<Arc<Built>, Rejection>;

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self { error, log: String::new() }
    }
}

impl Rejection {
    /// Whether the text or the options are the cause, so that another try would end alike.
    pub fn is_final(&self) -> bool {
        self.error.kind() == ErrorKind::Build
    }

    /// The line of the text that the first error is in.
    pub fn first_line(&self) -> Option<usize> {
        log::first_error_line(&self.log)
    }

    /// The error for the user. `what` is its first line, and `text` was compiled.
    pub fn explain(self, kind: ErrorKind, what: &str, text: &str, listing: &Listing) -> Error {
        let log = log::explain(&self.log, text, listing);
        let kind = if self.is_final() { kind } else { self.error.kind() };
        let message = match log.is_empty() {
            true => format!("{what}: {}", self.error),
            false => format!("{what}:\n{log}"),
        };
        Error::new(kind, message).with_code(self.error.code())
    }
}

impl Built {
    /// Builds `raw`, whatever it was made from.
    pub(super) fn new(
        mut raw: driver::Program,
        device: &Device,
        options: &str,
    ) -> Result<Self, Rejection> {
        raw.build(device.id(), &workarounds::options(device, options))
            .map_err(|error| Rejection { error, log: raw.log(device.id()) })?;
        let kernels =
            if options.contains(DESCRIBE) { kernels::list(&raw, device)? } else { Vec::new() };
        let (unsaved, used, variants) = Default::default();
        Ok(Self {
            raw,
            device: device.clone(),
            kernels,
            unsaved,
            used,
            variants,
            is_inlined: false,
        })
    }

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
        // SAFETY: the caller's promise is the same.
        let raw = unsafe { driver::Program::from_binary(context.raw(), device.id(), &binary) }?;
        // Intel's driver does not describe the kernels of a binary.
        let built = Self::new(raw, device, options)?;
        let kernels = if entry.kernels.is_empty() { built.kernels } else { entry.kernels.clone() };
        Ok(Self { kernels, ..built })
    }

    /// It with its binary, as it is stored.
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

    /// A new object for one of its kernels.
    pub fn kernel(&self, name: &str) -> Result<driver::Kernel> {
        let kernel = kernels::create(&self.raw, name)?;
        lock(&self.used).insert(name.into());
        Ok(kernel)
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    device: DeviceId,
    options: String,
    text: String,
}

#[derive(Default)]
struct Programs {
    /// A cell is shared by the threads that want the same program, and one of them builds it.
    kept: Mutex<HashMap<Key, Arc<OnceLock<Outcome>>>>,
    builds: AtomicUsize,
    cache_hits: AtomicUsize,
}

impl Context {
    /// How many programs it has built from OpenCL C or found in the disk cache, failed builds included.
    ///
    /// Each distinct text of declared kernels counts once for each device that it ran on.
    pub fn builds(&self) -> usize {
        self.programs().builds.load(Ordering::Relaxed)
    }

    /// How many of its [builds](Self::builds) came from the disk cache.
    pub fn cache_hits(&self) -> usize {
        self.programs().cache_hits.load(Ordering::Relaxed)
    }

    fn programs(&self) -> &Programs {
        self.attachments().get()
    }

    /// As [`Context::build`], but once. The context keeps the outcome.
    pub(crate) fn program(&self, device: &Device, recipe: Recipe) -> Outcome {
        let kept = &self.programs().kept;
        let key = || Key {
            device: device.id(),
            options: recipe.options.into(),
            text: recipe.text.into(),
        };
        let cell = lock(kept).entry(key()).or_default().clone();
        let outcome = cell.get_or_init(|| self.build(device, recipe));
        if outcome.as_ref().is_err_and(|rejection| !rejection.is_final()) {
            lock(kept).remove(&key());
        }
        outcome.clone()
    }

    /// Loads the program from the disk cache, or else compiles it.
    pub(super) fn build(&self, device: &Device, recipe: Recipe) -> Outcome {
        let slot = Slot::find(device, recipe);
        let load = |entry: Entry| {
            // SAFETY: only this user can have written the entry, and its checksum holds.
            unsafe { Built::load(self, device, &entry, recipe.options) }.ok()
        };
        if let Some(built) = self.cached(device, recipe, slot.as_ref(), load) {
            return Ok(Arc::new(built));
        }
        Ok(Arc::new(Built { unsaved: Mutex::new(slot), ..self.compile(device, recipe)? }))
    }

    /// Whether a text compiles that is never run. The disk cache keeps only the answer.
    pub(crate) fn confirm(&self, device: &Device, recipe: Recipe) -> Result<(), Rejection> {
        let slot = Slot::find(device, recipe);
        if self.cached(device, recipe, slot.as_ref(), Some).is_none() {
            self.compile(device, recipe)?;
            slot.into_iter().for_each(|slot| slot.write(Entry::of(device)));
        }
        Ok(())
    }

    /// What the compiler has to say of a text that builds.
    pub(crate) fn log(&self, device: &Device, recipe: Recipe) -> Result<String> {
        let text = &workarounds::unseen(
            without_renumbering(recipe.text).as_deref().unwrap_or(recipe.text),
        );
        let compile = |options: &str| self.compile(device, Recipe { text, options, ..recipe });
        workarounds::warnings(device, recipe.options, compile)
    }

    fn cached<T>(
        &self,
        device: &Device,
        recipe: Recipe,
        slot: Option<&Slot>,
        load: impl FnOnce(Entry) -> Option<T>,
    ) -> Option<T> {
        self.programs().builds.fetch_add(1, Ordering::Relaxed);
        let step = Step::start(recipe.name, device);
        let loaded = load(slot?.read()?)?;
        self.programs().cache_hits.fetch_add(1, Ordering::Relaxed);
        step.end("cache hit");
        Some(loaded)
    }

    pub(super) fn compile(&self, device: &Device, recipe: Recipe) -> Result<Built, Rejection> {
        let step = Step::start(recipe.name, device);
        let plainly = |text: &str, options: &str| {
            Built::new(driver::Program::from_source(self.raw(), text)?, device, options)
        };
        let compile = |text: &str| workarounds::build(device, text, recipe.options, plainly);
        let mut outcome = compile(recipe.text);
        // Some drivers obey the user's `#line`, and then their numbers lead nowhere.
        if let Err(rejection) = &mut outcome
            && let Some(Err(plain)) = without_renumbering(recipe.text).map(|text| compile(&text))
        {
            rejection.log = plain.log;
        }
        step.end(if outcome.is_ok() { "build" } else { "failed build" });
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Buffer, Queue};

    #[test]
    fn a_program_is_freed_with_the_last_user_of_its_context() {
        let queue = Queue::best().unwrap();
        let buffer = Buffer::<u8>::zeroed(&queue, 1).unwrap();
        let recipe =
            Recipe { name: "idle", text: "kernel void idle() {}", options: "-cl-std=CL1.2" };
        let built = queue.context().program(queue.device(), recipe);
        let program = Arc::downgrade(&built.ok().unwrap());
        drop(queue);
        assert_eq!(program.strong_count(), 1);
        drop(buffer);
        assert_eq!(program.strong_count(), 0);
    }
}
