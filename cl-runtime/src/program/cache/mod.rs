//! The disk cache: where a program belongs in it, and when it is written.
//!
//! Nothing here fails. Whatever goes wrong, the program is built from source.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::{env, mem};

use super::build::{Built, Recipe};
use super::container::{Container, Entry, Target};
use super::listing::has_includes;
use super::report::Step;
use crate::setting::Setting;
use crate::sync::lock;
use crate::{Context, Device, driver};

mod folder;
mod key;

use folder::Folder;
use key::Key;

const VARIABLE: &str = "CL_RUNTIME_CACHE";
/// Where saving compiles each kernel, a program with more is saved only if a folder is named.
const FEW_KERNELS: usize = 4;
/// How many programs can wait to be saved. Those after them are not.
const WAITING: usize = 256;

/// One program's place in the cache.
pub(super) struct Slot {
    folder: Folder,
    /// Whether the user has asked for the cache.
    is_named: bool,
    key: Key,
    name: String,
    /// An entry holds these three, so two programs with one hash are told apart.
    target: Target,
    options: String,
    source: String,
}

impl Slot {
    /// There is none if the cache is off, or if the program rests on files that the key does not cover.
    pub fn find(device: &Device, recipe @ Recipe { name, text, options }: Recipe) -> Option<Self> {
        let (path, is_named) = match Setting::of(VARIABLE) {
            Setting::Off => return None,
            Setting::Path(path) => (std::path::absolute(path).ok()?, true),
            Setting::Unset if device.quirks().prefers_source => return None,
            Setting::Unset => (users_cache_folder()?.join("cl-runtime"), false),
        };
        if options.contains(" -I") || has_includes(text) {
            return None;
        }
        let target = Target::of(device);
        Some(Self {
            folder: Folder::new(path),
            is_named,
            key: Key::of(device, &target, recipe),
            name: name.into(),
            target,
            options: options.into(),
            source: text.into(),
        })
    }

    pub fn read(&self) -> Option<Entry> {
        let read = |hash| self.folder.read(hash);
        let bytes = read(self.key.hash).or_else(|| read(self.key.first_release?))?;
        let Container { options, source, mut entries } = Container::from_bytes(&bytes).ok()?;
        entries.pop().filter(|entry| {
            (&entry.target, &options, &source) == (&self.target, &self.options, &self.source)
        })
    }

    pub fn write(self, entry: Entry) {
        let container =
            Container { options: self.options, source: self.source, entries: vec![entry] };
        let _ = self.folder.write(self.key.hash, &container.to_bytes());
    }

    /// Whether to compile each kernel for it. One that nobody has used may not even compile.
    fn is_worth_saving(&self, built: &Built) -> bool {
        let used = lock(&built.used).len();
        self.is_named
            || used <= FEW_KERNELS && built.raw.kernel_names().is_ok_and(|all| all.len() == used)
    }

    fn binary_of(&self, built: &Built) -> Option<Entry> {
        let step = Step::start(&self.name, &built.device);
        built.entry().ok().inspect(|_| step.end("cache save"))
    }
}

fn users_cache_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let home = || env::home_dir().filter(|path| path.is_absolute());
    match env::consts::OS {
        "windows" => variable("LOCALAPPDATA"),
        "macos" => Some(home()?.join("Library/Caches")),
        _ => variable("XDG_CACHE_HOME").or_else(|| Some(home()?.join(".cache"))),
    }
}

/// A context's programs that are not on the disk yet.
#[derive(Default)]
struct Unsaved {
    waiting: Mutex<Vec<(Slot, Arc<Built>)>>,
    /// These make no call to a driver, so the process can end under them.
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
                other.key.hash != slot.key.hash
                    && (Arc::strong_count(built) > 1 || other.is_worth_saving(built))
            });
            if waiting.len() < WAITING {
                waiting.push((slot, built.clone()));
            }
        } else if let Some(entry) = slot.binary_of(built) {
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
            if slot.is_worth_saving(&built)
                && slot.folder.is_writable()
                && let Some(entry) = slot.binary_of(&built)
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
