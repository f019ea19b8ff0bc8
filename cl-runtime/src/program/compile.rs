//! Runs a driver's compiler, and gets past that compiler's faults.

use std::hash::{BuildHasher, RandomState};

use cl_syntax::Severity;

use super::built::Built;
use super::recipe::{DESCRIBE, Recipe, Rejection};
use super::report::Step;
use super::{kernels, log};
use crate::source::{DriverText, without_renumbering};
use crate::{Context, Device, Error, ErrorKind, Result, driver};

type Outcome = Result<Built, Rejection>;

impl Context {
    /// Compiles the recipe, without a look at the disk cache.
    pub(super) fn compile(&self, device: &Device, recipe: Recipe) -> Outcome {
        let step = Step::start(recipe.name, device);
        let plainly = |text: &str, options: &str| {
            Built::new(driver::Program::from_source(self.raw(), text)?, device, options)
        };
        let compile = |text: &str| heed_werror(device, text, recipe.options, plainly);
        let mut outcome = compile(recipe.text);
        // Some drivers obey the user's `#line`, and then the numbers in their log lead nowhere.
        if let Err(rejection) = &mut outcome
            && let Some(Err(plain)) = without_renumbering(recipe.text).map(|text| compile(&text))
        {
            rejection.log = plain.log;
        }
        step.end(if outcome.is_ok() { "build" } else { "failed build" });
        outcome
    }

    /// The compiler's warnings on a text that is known to build. `name` is for the trace.
    pub(crate) fn warnings(
        &self,
        device: &Device,
        name: &str,
        text: &DriverText,
        options: &str,
    ) -> Result<String> {
        let fresh = unseen(without_renumbering(text.text()).as_deref().unwrap_or(text.text()));
        // Where a build that succeeds has no log, the warnings are made errors and then renamed.
        let is_strict = device.quirks().hides_warnings;
        let options = &format!("{options}{}", if is_strict { " -Werror" } else { "" });
        let log = match self.compile(device, Recipe { name, text: &fresh, options }) {
            Ok(built) => built.raw.log(device.id()),
            Err(rejection) if is_strict && rejection.is_final() => as_warnings(&rejection.log),
            Err(rejection) => return Err(rejection.error),
        };
        Ok(log::render(&log, text))
    }
}

/// The same program with one more line, so that no driver finds it in the driver's own cache.
///
/// The log of a program from that cache is empty, or belongs to a similar text.
fn unseen(text: &str) -> String {
    format!("{text}\ntypedef int __cl_unseen_{:x};\n", RandomState::new().hash_one(()))
}

/// Builds `text` through `compile`. If the driver mishandles `-Werror`, the log is read for warnings.
fn heed_werror(
    device: &Device,
    text: &str,
    options: &str,
    compile: impl Fn(&str, &str) -> Outcome,
) -> Outcome {
    if !device.quirks().mishandles_werror {
        return compile(text, options);
    }
    let has = |option| options.split_whitespace().any(|word| word == option);
    if !has("-Werror") || has("-w") {
        return describe(text, options, compile);
    }
    let built = describe(&unseen(text), options, compile)?;
    let log = built.raw.log(device.id());
    if log::first_line(&log, Severity::Warning).is_some() {
        let error = Error::new(ErrorKind::Build, "`-Werror` refuses its warnings");
        return Err(Rejection { error, log: log.replace(": warning: ", ": error: ") });
    }
    Ok(built)
}

/// `log` with each error that `-Werror` has made of a warning written as that warning.
fn as_warnings(log: &str) -> String {
    let lines = log.lines().map(|line| match line.rsplit_once(" [-Werror") {
        Some((diagnostic, _)) => diagnostic.replacen(": error: ", ": warning: ", 1),
        None => line.into(),
    });
    Vec::from_iter(lines).join("\n")
}

/// Builds `text` through `compile`, and gets its kernels described even on NVIDIA.
///
/// Asked to describe a kernel that has no parameters, NVIDIA writes PTX that its assembler refuses.
/// The program is then built without descriptions. Those come from a second build, in which macros
/// give each such kernel a parameter.
fn describe(text: &str, options: &str, compile: impl Fn(&str, &str) -> Outcome) -> Outcome {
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
