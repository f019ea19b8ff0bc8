//! A few bytes that the disk cache keeps about a device, such as the times of a tuning.

use twox_hash::XxHash64;

use super::Slot;
use crate::Device;
use crate::program::container::Entry;
use crate::program::recipe::Recipe;

/// No program has these options.
const OPTIONS: &str = "note";

/// It is stored as a program would be, with its bytes for the binary and a hash of its subject for the source.
pub(crate) struct Note {
    slot: Slot,
    entry: Entry,
}

impl Note {
    /// There is none if the cache is off.
    pub fn find(device: &Device, subject: &str) -> Option<Self> {
        let text = &format!("{:016x}", XxHash64::oneshot(0, subject.as_bytes()));
        let slot = Slot::in_folder(
            super::location()?,
            device,
            Recipe { name: OPTIONS, text, options: OPTIONS },
        );
        Some(Self { slot, entry: Entry::of(device) })
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        self.slot.read().map(|entry| entry.binary)
    }

    pub fn write(self, bytes: Vec<u8>) {
        self.slot.write(Entry { binary: bytes, ..self.entry });
    }
}
