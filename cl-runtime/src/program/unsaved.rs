//! Decides when a new program is written to the disk cache.
//!
//! Most drivers have the binary at hand, and a thread writes it at once. PoCL compiles each kernel
//! again to make a binary, so there the programs wait until their context is dropped.

use std::mem;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::built::Built;
use super::cache::Slot;
use super::container::Entry;
use super::report::Step;
use crate::sync::lock;
use crate::{Context, driver};

/// Where saving compiles each kernel, a program with more kernels than this is saved only if the
/// user has named a folder for the cache.
const FEW_KERNELS: usize = 4;
/// How many programs can wait to be saved. Any further program is left out of the cache.
const WAITING: usize = 256;

/// A context's programs that are not on the disk yet.
#[derive(Default)]
struct Unsaved {
    waiting: Mutex<Vec<(Slot, Arc<Built>)>>,
    /// These threads make no call to a driver, so the process can safely end while they run.
    writers: Mutex<Vec<JoinHandle<()>>>,
}

impl Context {
    /// Writes its new programs to the disk cache, and returns when they are there.
    ///
    /// That happens anyway when its last clone, queue and buffer is dropped. Call this if that is
    /// never: before `process::exit`, or for a context in a `static`. On PoCL it compiles each
    /// kernel once more, which is why it does not happen earlier.
    pub fn save_programs(&self) {
        self.attachments().get::<Unsaved>().save();
    }

    /// Puts a program that is going to be run in the disk cache, without holding up its launch.
    pub(crate) fn cache(&self, built: &Arc<Built>) {
        let Some(slot) = lock(&built.unsaved).take() else { return };
        let unsaved: &Unsaved = self.attachments().get();
        if built.device.quirks().compiles_for_a_binary {
            let mut waiting = lock(&unsaved.waiting);
            // Nobody can ask for another kernel of a program that only this list holds.
            waiting.retain(|(other, built)| {
                !other.is_same(&slot)
                    && (Arc::strong_count(built) > 1 || is_worth_saving(other, built))
            });
            if waiting.len() < WAITING {
                waiting.push((slot, built.clone()));
            }
        } else if let Some(entry) = entry(&slot, built) {
            let writer =
                thread::Builder::new().name("cl-runtime cache".into()).spawn(|| slot.write(entry));
            let mut writers = lock(&unsaved.writers);
            writers.retain(|writer| !writer.is_finished());
            writers.extend(writer);
        }
    }
}

impl Unsaved {
    fn save(&self) {
        let waiting = mem::take(&mut *lock(&self.waiting));
        for (slot, built) in waiting {
            // The binary is slow to get, and of no use if it cannot be stored.
            if is_worth_saving(&slot, &built)
                && slot.is_writable()
                && let Some(entry) = entry(&slot, &built)
            {
                slot.write(entry);
            }
        }
        let writers = mem::take(&mut *lock(&self.writers));
        writers.into_iter().for_each(|writer| drop(writer.join()));
    }
}

impl Drop for Unsaved {
    fn drop(&mut self) {
        if !thread::panicking() && !driver::is_forked() {
            self.save();
        }
    }
}

/// Whether to compile each kernel of `built` for the cache. An unused kernel may not even compile.
fn is_worth_saving(slot: &Slot, built: &Built) -> bool {
    let used = lock(&built.used).len();
    slot.is_named
        || used <= FEW_KERNELS && built.raw.kernel_names().is_ok_and(|all| all.len() == used)
}

/// Asks the driver for the binary, and reports the time that it takes.
fn entry(slot: &Slot, built: &Built) -> Option<Entry> {
    let step = Step::start(&slot.name, &built.device);
    built.entry().ok().inspect(|_| step.end("cache save"))
}
