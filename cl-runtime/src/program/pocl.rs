//! What PoCL's kernel names and binaries need.

use std::borrow::Cow;
use std::env;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use crate::Result;
use crate::error::fail;

/// PoCL renames each built-in function with a macro, and with it a kernel called `step`.
pub(super) const PREFIX: &str = "_cl_";

const MAGIC: &[u8] = b"poclbin\0";
/// Where a binary names the folder that it is unpacked into, padded with NULs.
const FOLDER: Range<usize> = 36..77;

/// The binary in a form that is safe to load.
///
/// With `POCL_KERNEL_CACHE=0`, PoCL deletes the folder when a program is released, and any other
/// program from the same binary then aborts its process. So each gets a folder of its own.
pub(super) fn loadable(binary: &[u8]) -> Result<Cow<'_, [u8]>> {
    if env::var("POCL_KERNEL_CACHE").map_or(true, |value| value.starts_with('1')) {
        return Ok(binary.into());
    }
    let is_name = |name: &[u8]| name.get(2) == Some(&b'/') || name.starts_with(b"_UNCACHED_");
    if !binary.starts_with(MAGIC) || !binary.get(FOLDER).is_some_and(is_name) {
        fail!(Unsupported, "it cannot be loaded safely while POCL_KERNEL_CACHE is off");
    }
    let name = format!("_UNCACHED_{:016x}", RandomState::new().hash_one(()));
    let mut binary = binary.to_vec();
    binary[FOLDER].fill(0);
    binary[FOLDER][..name.len()].copy_from_slice(name.as_bytes());
    Ok(binary.into())
}
