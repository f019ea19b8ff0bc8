//! The disk cache: where a program belongs in it.
//!
//! Nothing here fails. Whatever goes wrong, the program is built from source.

use std::path::PathBuf;

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

use super::container::{Container, Entry, Target};
use super::recipe::Recipe;
use crate::Device;
use crate::setting::Setting;
use crate::source::has_includes;

mod folder;
mod key;
mod note;

use folder::Folder;
use key::Key;
pub(crate) use note::Note;

const VARIABLE: &str = "CL_RUNTIME_CACHE";

/// One program's place in the cache.
pub(super) struct Slot {
    folder: Folder,
    /// Whether the user has named the folder, and so has asked for the cache.
    pub is_named: bool,
    key: Key,
    /// The program's name, for the trace.
    pub name: String,
    /// An entry repeats the target, the options and the source, which tells apart two programs with one hash.
    target: Target,
    options: String,
    source: String,
}

impl Slot {
    /// There is none if the cache is off, or if the program rests on files that the key does not cover.
    pub fn find(device: &Device, recipe: Recipe) -> Option<Self> {
        let location =
            location().filter(|&(_, is_named)| is_named || !device.quirks().prefers_source)?;
        let is_covered = !recipe.options.contains(" -I") && !has_includes(recipe.text);
        is_covered.then(|| Self::in_folder(location, device, recipe))
    }

    fn in_folder(
        (path, is_named): (PathBuf, bool),
        device: &Device,
        recipe @ Recipe { name, text, options }: Recipe,
    ) -> Self {
        let target = Target::of(device);
        Self {
            folder: Folder::new(path),
            is_named,
            key: Key::of(device, &target, recipe),
            name: name.into(),
            target,
            options: options.into(),
            source: text.into(),
        }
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

    pub fn is_writable(&self) -> bool {
        self.folder.is_writable()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.key.hash == other.key.hash
    }
}

/// The cache's folder, and whether the user has named it. There is none if the cache is off.
fn location() -> Option<(PathBuf, bool)> {
    match Setting::of(VARIABLE) {
        Setting::Off => None,
        Setting::Value(path) => Some((std::path::absolute(path).ok()?, true)),
        Setting::Unset => {
            let folder = choose_native_strategy().ok()?.cache_dir().join("cl-runtime");
            folder.is_absolute().then_some((folder, false))
        }
    }
}
