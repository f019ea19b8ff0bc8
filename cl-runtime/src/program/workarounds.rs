//! Gets past the faults of drivers' compilers.

use std::hash::{BuildHasher, RandomState};

use super::build::{Built, DESCRIBE, Rejection};
use super::{kernels, log};
use crate::{Device, Error, ErrorKind};

/// The same program, as a text that no driver has in its own cache. For one that is, the log is
/// empty or that of a similar text.
pub(super) fn unseen(text: &str) -> String {
    format!("{text}\ntypedef int __cl_unseen_{:x};\n", RandomState::new().hash_one(()))
}

/// The options that the driver is given for the user's.
pub(super) fn options(device: &Device, options: &str) -> String {
    let quirks = device.quirks();
    let lacks_macro = quirks.hides_image_functions
        && device.limits().images.is_some()
        && options.starts_with("-cl-std=CL1.");
    let images = if lacks_macro { " -D__opencl_c_images=1" } else { "" };
    let inlining = if quirks.breaks_on_inlining { " -fno-inline" } else { "" };
    let others = options.split_whitespace().filter(|word| !matches!(*word, "-w" | "-Werror"));
    let options =
        if quirks.mishandles_werror { &Vec::from_iter(others).join(" ") } else { options };
    format!("{options}{images}{inlining}")
}

/// Builds `text` as `compile` would with `options`, if the compiler were right.
///
/// Where `-Werror` is not passed on, the log is read instead.
pub(super) fn build(
    device: &Device,
    text: &str,
    options: &str,
    compile: impl Fn(&str, &str) -> Result<Built, Rejection>,
) -> Result<Built, Rejection> {
    if !device.quirks().mishandles_werror {
        return compile(text, options);
    }
    let has = |option| options.split_whitespace().any(|word| word == option);
    if !has("-Werror") || has("-w") {
        return describe(text, options, compile);
    }
    let built = describe(&unseen(text), options, compile)?;
    let log = built.raw.log(device.id());
    if log::has_warnings(&log) {
        let error = Error::new(ErrorKind::Build, "`-Werror` refuses its warnings");
        return Err(Rejection { error, log: log.replace(": warning: ", ": error: ") });
    }
    Ok(built)
}

/// The log of a text that builds with `options`. `compile` builds that text with any options.
///
/// Rusticl gives no log for a build that succeeds. There the warnings are made errors, and then
/// written as warnings again.
pub(super) fn warnings(
    device: &Device,
    options: &str,
    compile: impl Fn(&str) -> Result<Built, Rejection>,
) -> Result<String, Error> {
    let is_strict = device.quirks().hides_warnings;
    match compile(&format!("{options}{}", if is_strict { " -Werror" } else { "" })) {
        Ok(built) => Ok(built.raw.log(device.id())),
        Err(rejection) if is_strict && rejection.is_final() => Ok(as_warnings(&rejection.log)),
        Err(rejection) => Err(rejection.error),
    }
}

/// `log` with each error that `-Werror` has made of a warning written as that warning.
fn as_warnings(log: &str) -> String {
    let lines = log.lines().map(|line| match line.rsplit_once(" [-Werror") {
        Some((diagnostic, _)) => diagnostic.replacen(": error: ", ": warning: ", 1),
        None => line.into(),
    });
    Vec::from_iter(lines).join("\n")
}

/// Asked to describe a kernel that has no parameters, NVIDIA writes PTX that its assembler refuses.
///
/// Then the descriptions are from a second build, in which macros give those kernels a parameter.
fn describe(
    text: &str,
    options: &str,
    compile: impl Fn(&str, &str) -> Result<Built, Rejection>,
) -> Result<Built, Rejection> {
    let mut built = match compile(text, options) {
        Err(Rejection { log, .. })
            if options.contains(DESCRIBE) && log.contains("Parsing error near '}'") =>
        {
            compile(text, &options.replace(DESCRIBE, ""))?
        }
        outcome => return outcome,
    };
    built.kernels = kernels::list(&built.raw, &built.device)?;
    let (bare, others): (Vec<_>, Vec<_>) =
        built.kernels.iter_mut().partition(|kernel| kernel.parameter_count == 0);
    let macros =
        bare.iter().map(|kernel| format!("#define {0}(none) {0}(int __cl_none)\n", kernel.name));
    if !others.is_empty()
        && let Ok(twin) = compile(&(String::from_iter(macros) + text), options)
    {
        for kernel in others {
            if let Some(described) = twin.kernels.iter().find(|twin| twin.name == kernel.name) {
                kernel.clone_from(described);
            }
        }
    }
    Ok(built)
}
