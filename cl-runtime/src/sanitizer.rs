//! Which kernels of a context run with the sanitizer.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::fail;
use crate::setting::Setting;
use crate::{Context, Result, driver};

const VARIABLE: &str = "CL_RUNTIME_SANITIZE";

/// Each name that the variable chooses, and whether some context has made a kernel of that name.
static ASKED_FOR: OnceLock<Vec<(String, AtomicBool)>> = OnceLock::new();

/// It is settled when the context first needs it, so that no kernel is built under another.
#[derive(Default)]
struct Choice(OnceLock<Result<Option<Selection>>>);

#[derive(PartialEq)]
struct Selection {
    /// If it is empty, all kernels are meant.
    chosen: Vec<String>,
    left_out: Vec<String>,
}

impl Selection {
    const ALL: Self = Self { chosen: Vec::new(), left_out: Vec::new() };

    fn parse(list: &str) -> Result<Self> {
        let mut selection = Self::ALL;
        for word in list.split(',').map(str::trim) {
            let (names, name) = match word.strip_prefix('-') {
                Some(name) => (&mut selection.left_out, name),
                None if ["1", "on", "true", "yes"]
                    .iter()
                    .any(|all| word.eq_ignore_ascii_case(all)) =>
                {
                    continue;
                }
                None => (&mut selection.chosen, word),
            };
            if !cl_syntax::names::is_identifier(name) {
                fail!(
                    InvalidInput,
                    "{word:?} is not a kernel's name; give `1` for all kernels, or names between commas, with `-` before one to leave out"
                );
            }
            names.push(name.into());
        }
        Ok(selection)
    }

    fn of_environment() -> Result<Option<Self>> {
        let Setting::Value(list) = Setting::of(VARIABLE) else { return Ok(None) };
        let selection = Self::parse(&list.to_string_lossy())
            .map_err(|error| error.during(format_args!("`{VARIABLE}`")))?;
        ASKED_FOR.get_or_init(|| {
            driver::atexit(warn_of_unmet_names);
            Vec::from_iter(selection.chosen.iter().map(|name| (name.clone(), false.into())))
        });
        Ok(Some(selection))
    }
}

/// Without this, a run with a misspelt name would look like one that has found nothing.
extern "C" fn warn_of_unmet_names() {
    for (name, is_met) in ASKED_FOR.get().into_iter().flatten() {
        if !is_met.load(Relaxed) && !driver::is_forked() {
            let _ = writeln!(
                io::stderr(),
                "warning: `{VARIABLE}` names `{name}`, but this process has run no kernel of that name"
            );
        }
    }
}

impl Context {
    /// Runs all kernels of this context with the sanitizer, as `CL_RUNTIME_SANITIZE=1` does for each context.
    ///
    /// It finds races, reads of memory that was never written, signed overflow, division by zero and writes
    /// to what is passed by `&`. A finding is a [`Fault`](crate::Fault), as those of a checked kernel are.
    ///
    /// ```
    /// use cl_runtime::{FaultKind, prelude::*};
    ///
    /// #[cl_kernel(source = "kernel void count(global int *total) { *total += 1; }")]
    /// fn count(total: &mut [i32]);
    ///
    /// let queue = Queue::best()?;
    /// queue.context().sanitize()?;
    /// let mut total = Buffer::zeroed(&queue, 1)?;
    /// launch!(queue, 2, count(&mut total))?;
    /// assert_eq!(queue.finish().unwrap_err().fault().unwrap().kind(), FaultKind::Race);
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the context has already made a kernel under another choice.
    pub fn sanitize(&self) -> Result<()> {
        self.choose(Selection::ALL)
    }

    /// As [`Context::sanitize`], for some kernels: `"blur,sum"` is those two, and `"-blur"` is all others.
    ///
    /// A name is a kernel's in Rust or in C.
    ///
    /// # Errors
    ///
    /// As for [`Context::sanitize`], or if `list` has something that is no name.
    pub fn sanitize_kernels(&self, list: &str) -> Result<()> {
        self.choose(Selection::parse(list)?)
    }

    /// Whether the sanitizer is on for any kernels. That cannot change once it has been asked.
    pub fn is_sanitizing(&self) -> bool {
        !matches!(self.selection(), Ok(None))
    }

    /// Whether the kernel with these names is sanitized. It fails if the variable cannot be read.
    pub(crate) fn sanitizes(&self, names: [&str; 2]) -> Result<bool> {
        let has = |list: &[String]| list.iter().any(|name| names.contains(&&**name));
        let selection = self.selection().as_ref().map_err(Clone::clone)?.as_ref();
        for (name, is_met) in ASKED_FOR.get().into_iter().flatten() {
            is_met.fetch_or(names.contains(&&**name), Relaxed);
        }
        Ok(selection
            .is_some_and(|it| !has(&it.left_out) && (it.chosen.is_empty() || has(&it.chosen))))
    }

    fn selection(&self) -> &Result<Option<Selection>> {
        self.attachments().get::<Choice>().0.get_or_init(Selection::of_environment)
    }

    fn choose(&self, selection: Selection) -> Result<()> {
        match (self.attachments().get::<Choice>().0.set(Ok(Some(selection))), self.selection()) {
            (Ok(()), _) => Ok(()),
            (Err(Ok(wanted)), Ok(settled)) if wanted == *settled => Ok(()),
            _ => fail!(
                InvalidInput,
                "the context has already settled which kernels to sanitize; choose them before its first kernel"
            ),
        }
    }
}

/// Whether the variable asks for the sanitizer, whose run then shows the compiler's warnings.
pub(crate) fn shows_warnings() -> bool {
    matches!(Setting::of(VARIABLE), Setting::Value(_))
}

/// The start of the error for a kernel that cannot be instrumented.
pub(crate) fn refusal(name: &str) -> String {
    format!(
        "it cannot be sanitized; `{VARIABLE}=-{name}` or `sanitize_kernels(\"-{name}\")` leaves it out"
    )
}
