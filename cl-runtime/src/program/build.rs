//! Gets a program built once: from the context's own list, from the disk cache, or from the compiler.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::built::Built;
use super::cache::Slot;
use super::container::Entry;
use super::recipe::{Recipe, Rejection};
use super::report::Step;
use crate::driver::DeviceId;
use crate::sync::lock;
use crate::{Context, Device, Result};

type Outcome = Result<Arc<Built>, Rejection>;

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

    /// As [`Context::build`], but the context keeps the program, or the compiler's refusal of it.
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
    pub(crate) fn build(&self, device: &Device, recipe: Recipe) -> Outcome {
        let slot = Slot::find(device, recipe);
        let load = |entry: Entry| {
            // SAFETY: the cache gives only an entry whose checksum holds, that is for this device and
            // driver, and that no other user can have written.
            unsafe { Built::load(self, device, &entry, recipe.options) }.ok()
        };
        let source = Some((recipe.text.into(), recipe.options.into()));
        if let Some(built) = self.cached(device, recipe, slot.as_ref(), load) {
            return Ok(Arc::new(Built { source, ..built }));
        }
        Ok(Arc::new(Built { source, unsaved: Mutex::new(slot), ..self.compile(device, recipe)? }))
    }

    /// Finds out whether a text compiles, for one that is never run. The disk cache keeps only the answer.
    pub(crate) fn confirm(&self, device: &Device, recipe: Recipe) -> Result<(), Rejection> {
        let slot = Slot::find(device, recipe);
        if self.cached(device, recipe, slot.as_ref(), Some).is_none() {
            self.compile(device, recipe)?;
            slot.into_iter().for_each(|slot| slot.write(Entry::of(device)));
        }
        Ok(())
    }

    /// Builds a rewritten copy of `original`, which keeps it. It is `None` if the compiler refuses it.
    pub(crate) fn variant(&self, original: &Built, recipe: Recipe) -> Result<Option<Arc<Built>>> {
        let mut variants = lock(&original.variants);
        if let Some(known) = variants.get(recipe.text) {
            return Ok(known.clone());
        }
        let options = &format!("{} -w", recipe.options);
        let variant = match self.build(&original.device, Recipe { options, ..recipe }) {
            Err(rejection) if rejection.is_final() => None,
            outcome => Some(outcome.map_err(|rejection| rejection.error)?),
        };
        variants.insert(recipe.text.into(), variant.clone());
        Ok(variant)
    }

    /// Counts one build, and gives what `load` makes of the entry in `slot`, if there is one.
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
