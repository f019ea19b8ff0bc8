//! Finds the OpenCL library, and keeps its table of entry points.

use std::env;
use std::error::Error as _;
use std::sync::OnceLock;

use libloading::Library;

use super::entry_points::EntryPoints;
use crate::{Error, ErrorKind, Result};

pub(super) const HOW_TO_INSTALL: &str = if cfg!(target_os = "linux") {
    "install your GPU vendor's OpenCL driver, or PoCL to run on the CPU \
     (on Debian and Ubuntu: `sudo apt-get install ocl-icd-libopencl1 pocl-opencl-icd`)"
} else {
    "install your GPU or CPU vendor's OpenCL driver"
};

/// opencl3 reads it too, as paths between semicolons.
const VARIABLE: &str = "OPENCL_DYLIB_PATH";

static API: OnceLock<EntryPoints> = OnceLock::new();

#[inline]
pub(super) fn api() -> Result<&'static EntryPoints> {
    super::check_process()?;
    API.get().map_or_else(load, Ok)
}

pub(super) fn is_loaded() -> bool {
    API.get().is_some()
}

#[cold]
fn load() -> Result<&'static EntryPoints> {
    let named = env::var(VARIABLE).ok().filter(|paths| !paths.is_empty());
    let paths = named.clone().or_else(preloaded_oclgrind).unwrap_or_else(|| usual_name().into());
    let mut errors = Vec::new();
    for path in paths.split(';').filter(|path| !path.is_empty()) {
        // SAFETY: a library of that name is OpenCL's, or the user has said that it is.
        match unsafe { Library::new(path).map(|library| EntryPoints::of(library)) } {
            Ok(entry_points) => {
                return Ok(API.get_or_init(|| {
                    super::fork::watch();
                    entry_points
                }));
            }
            Err(error) => errors.push(error),
        }
    }
    // The system's reason is in the source of libloading's error, and not in its own text.
    let reasons = errors.iter().map(|error| error.source().unwrap_or(error).to_string());
    let why = Vec::from_iter(reasons).join("; ");
    let message = match named {
        Some(paths) => format!("{VARIABLE} is `{paths}`, which could not be loaded ({why})"),
        None => format!("the OpenCL library could not be loaded ({why}); {HOW_TO_INSTALL}"),
    };
    Err(errors.into_iter().fold(Error::new(ErrorKind::NoLibrary, message), Error::caused_by))
}

/// `oclgrind ./program` preloads its library, and the usual one beside that mixes up two drivers' objects.
fn preloaded_oclgrind() -> Option<String> {
    let preloaded = env::var("LD_PRELOAD").ok()?;
    preloaded.split([':', ' ']).find(|path| path.ends_with("liboclgrind-rt.so")).map(String::from)
}

fn usual_name() -> &'static str {
    match env::consts::OS {
        "windows" => "OpenCL.dll",
        "macos" => "/System/Library/Frameworks/OpenCL.framework/OpenCL",
        _ => "libOpenCL.so.1",
    }
}
