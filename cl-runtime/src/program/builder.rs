//! Puts together a program from OpenCL C that is known only at run time.

use std::path::{Path, PathBuf};

use super::build::{DESCRIBE, Recipe};
use super::define::{self, DefineValue};
use super::listing::Listing;
use super::{Origin, Program, log};
use crate::error::fail;
use crate::types::typedef::{Typedefs, extensions};
use crate::{ClType, Context, ErrorKind, Layout, Result};

pub(super) const END_OF_TYPEDEFS: &str = "// Rust's types end here.\n";

/// The parts of a [`Program`], from [`Program::builder`]. What is wrong with one is reported by `build`.
///
/// The driver gets the typedefs, then the macros, and then the sources, each in the order given.
#[derive(Clone, Debug)]
#[must_use = "call `build` to get the program"]
pub struct ProgramBuilder {
    context: Context,
    sources: Vec<(String, String)>,
    types: Vec<&'static Layout>,
    defines: Vec<(String, Define)>,
    options: Vec<String>,
    include_dirs: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
enum Define {
    Text(String),
    Type(&'static Layout),
}

impl ProgramBuilder {
    pub(super) fn new(context: &Context) -> Self {
        Self {
            context: context.clone(),
            sources: Vec::new(),
            types: Vec::new(),
            defines: Vec::new(),
            options: Vec::new(),
            include_dirs: Vec::new(),
        }
    }

    /// Appends OpenCL C. Errors in it are reported at `name:line`.
    pub fn source(mut self, name: impl Into<String>, text: impl AsRef<str>) -> Self {
        // A byte order mark is allowed only at the very start, and a lone CR ends a line.
        let text =
            text.as_ref().trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        self.sources.push((name.into(), text));
        self
    }

    /// Defines `T` under its C name, after the types that it rests on, with assertions on its layout.
    pub fn typedef<T: ClType>(mut self) -> Self {
        self.types.push(T::LAYOUT);
        self
    }

    /// Defines the macro `NAME` or `NAME(a, b)`. Text may have several lines and comments, and stays within the macro.
    ///
    /// A `u64` is a `ulong` and an `i64` is a `long`. Any other integer is an `int` if it fits one.
    pub fn define(mut self, name: impl Into<String>, value: impl DefineValue) -> Self {
        self.defines.push((name.into(), Define::Text(value.text())));
        self
    }

    /// Defines a macro that stands for `T`. For a scalar or a vector it is one token that can be pasted.
    pub fn define_type<T: ClType>(mut self, name: impl Into<String>) -> Self {
        self.defines.push((name.into(), Define::Type(T::LAYOUT)));
        self
    }

    /// Adds options for the driver, such as `-cl-mad-enable`. The default standard is `-cl-std=CL1.2`.
    pub fn options(mut self, options: &str) -> Self {
        self.options.extend(options.split_whitespace().map(String::from));
        self
    }

    /// Has the driver look for includes in `folder`. A program with an include is not put in the disk cache.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.include_dirs.push(folder.as_ref().into());
        self
    }

    /// Builds it for each device of the context.
    ///
    /// # Errors
    ///
    /// If there is no source, a macro or an option is malformed, two types have one name, or a device
    /// does not compile it. That message shows the lines at fault.
    pub fn build(&self) -> Result<Program> {
        let Some((name, _)) = self.sources.last() else {
            fail!(InvalidInput, "the program has no source; give it one with `source`");
        };
        let (options, standard) = self.option_text()?;
        let listing = self.listing(standard)?;
        let (text, mut builds) = (listing.text(), Vec::new());
        for device in self.context.devices() {
            device.check_standard(standard).map_err(|error| error.during("the program"))?;
            let recipe = Recipe { name, text, options: &options };
            let built = self
                .context
                .build(device, recipe)
                .and_then(|built| built.settle(&self.context, recipe))
                .map_err(|rejection| {
                    let what = format!("the program does not build for {device}");
                    rejection.explain(ErrorKind::Build, &what, text, &listing)
                })?;
            self.context.cache(&built);
            builds.push(built);
        }
        Ok(Program::new(&self.context, builds, options, text.into(), Origin::Source(self.clone())))
    }

    /// Those of the `program` that it has built.
    pub(super) fn warnings(&self, program: &Program) -> Result<String> {
        let listing = self.listing(self.option_text()?.1)?;
        let (text, options, mut warnings) = (listing.text(), program.options(), Vec::new());
        for device in self.context.devices() {
            let log = self.context.log(device, Recipe { name: "a program", text, options })?;
            warnings.push(log::explain(&log, text, &listing));
        }
        warnings.dedup();
        Ok(warnings.join("\n").trim().into())
    }

    fn listing(&self, standard: u32) -> Result<Listing<'_>> {
        let mut typedefs = Typedefs::new(&[], &[], true);
        for layout in &self.types {
            let own_name = Typedefs::new(&[], &[], false).spell(layout).base;
            if typedefs.spell(layout).base != own_name {
                fail!(
                    InvalidInput,
                    "two different types are called `{own_name}` in C; rename one with `#[cl(name = \"…\")]`"
                );
            }
        }
        let (mut macros, mut layouts) = (String::new(), self.types.clone());
        for (head, define) in &self.defines {
            macros += &match define {
                Define::Text(text) => define::directive(head, text)?,
                Define::Type(layout) => {
                    define::directive(head, &typedefs.token(layouts.push_mut(layout)))?
                }
            };
        }
        let mut listing = Listing::default();
        listing.generate(&(extensions(layouts.into_iter(), standard) + &typedefs.early));
        listing.generate(&(String::from(END_OF_TYPEDEFS) + &macros));
        for (name, text) in &self.sources {
            for (number, line) in (1..).zip(text.split_inclusive('\n')) {
                if line.contains('\0') {
                    fail!(InvalidInput, "{name}:{number} has a NUL; was the file saved as UTF-16?");
                }
                listing.push(line, Some((name, number)));
            }
            // A backslash at its end, or `??/`, must not join it to the next.
            if text.trim_end().ends_with(['\\', '/']) {
                listing.generate("\n");
            }
        }
        Ok(listing)
    }

    /// The options, and the standard among them, as 120 for 1.2.
    fn option_text(&self) -> Result<(String, u32)> {
        let (mut standard, mut others) = (("CL1.2", 120), String::new());
        for word in &self.options {
            let starts_with =
                |prefixes: &[&str]| prefixes.iter().any(|prefix| word.starts_with(prefix));
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=.,+".contains(c);
            match word.strip_prefix("-cl-std=").map(|name| (name, name.as_bytes())) {
                Some((name, [b'C', b'L', major @ b'1'..=b'9', b'.', minor @ b'0'..=b'9'])) => {
                    standard = (name, 100 * u32::from(major - b'0') + 10 * u32::from(minor - b'0'));
                }
                Some(_) => fail!(
                    InvalidInput,
                    "the option `{word}` names no standard; write it as `-cl-std=CL3.0`"
                ),
                _ if starts_with(&["-D", "-U"]) => {
                    fail!(InvalidInput, "the option `{word}` is refused; use `define`")
                }
                // The disk cache would not know of the files that these read.
                _ if starts_with(&["-I", "-i", "--", "-X", "-Wp,"]) => {
                    fail!(
                        InvalidInput,
                        "the option `{word}` is refused; for files, use `include_dir` or `source`"
                    )
                }
                _ if !word.starts_with('-') || !word.chars().all(is_plain) => {
                    fail!(
                        InvalidInput,
                        "the option `{word}` is not of the form `-name` or `-name=value`"
                    )
                }
                _ => others.extend([" ", word]),
            }
        }
        for folder in &self.include_dirs {
            // Drivers do not agree on how to quote a path.
            let is_plain =
                |path: &&str| !path.contains(|c: char| c.is_whitespace() || "\"'\0".contains(c));
            match folder.to_str().filter(is_plain) {
                Some(path) if folder.is_dir() => others.extend([" -I", path]),
                Some(path) => fail!(InvalidInput, "there is no folder `{path}` to include from"),
                None => fail!(
                    InvalidInput,
                    "a driver cannot include from {folder:?}, which has a space or a quote in it or is not UTF-8; give a relative path, or read the files and pass them to `source`"
                ),
            }
        }
        Ok((format!("-cl-std={} {DESCRIBE}{others}", standard.0), standard.1))
    }
}
