//! Builds a program from OpenCL C that is known only at run time.

use std::path::{Path, PathBuf};

use cl_syntax::Define;

use super::define::DefineValue;
use super::handle::{END_OF_TYPEDEFS, Origin, Program};
use super::includes::{self, Joined};
use super::recipe::Recipe;
use super::{needs, options};
use crate::error::fail;
use crate::source::{Assembler, Typedefs, has_includes};
use crate::{ClType, Context, Error, ErrorKind, Layout, Result};

/// The parts of a [`Program`], from [`Program::builder`]. What is wrong with one is reported by `build`.
///
/// The driver gets the typedefs, then the macros, and then the sources, each in the order given.
#[derive(Clone, Debug)]
#[must_use = "call `build` to get the program"]
pub struct ProgramBuilder {
    context: Context,
    sources: Vec<(String, String)>,
    types: Vec<&'static Layout>,
    defines: Vec<(String, MacroBody)>,
    options: Vec<String>,
    include_dirs: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
enum MacroBody {
    Text(String),
    Type(&'static Layout),
}

impl Program {
    /// Builds OpenCL C for each device of the context. Errors in it are reported at `<source>:line`.
    ///
    /// # Errors
    ///
    /// As for [`ProgramBuilder::build`].
    pub fn from_source(context: &Context, text: impl AsRef<str>) -> Result<Self> {
        Self::builder(context).source("<source>", text).build()
    }

    /// Starts on a program with macros, typedefs, options or several sources.
    pub fn builder(context: &Context) -> ProgramBuilder {
        let (sources, types, defines, options, include_dirs) = Default::default();
        ProgramBuilder { context: context.clone(), sources, types, defines, options, include_dirs }
    }
}

impl ProgramBuilder {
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
        self.defines.push((name.into(), MacroBody::Text(value.text())));
        self
    }

    /// Defines a macro that stands for `T`. For a scalar or a vector it is one token that can be pasted.
    pub fn define_type<T: ClType>(mut self, name: impl Into<String>) -> Self {
        self.defines.push((name.into(), MacroBody::Type(T::LAYOUT)));
        self
    }

    /// Adds options for the driver, such as `-cl-mad-enable`. The default standard is `-cl-std=CL1.2`.
    pub fn options(mut self, options: &str) -> Self {
        self.options.extend(options.split_whitespace().map(String::from));
        self
    }

    /// Adds a folder in which to look for includes. The current folder is searched after all of these.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.include_dirs.push(folder.as_ref().into());
        self
    }

    /// Reads the headers that the sources include, and builds the program for each device of the context.
    ///
    /// # Errors
    ///
    /// If there is no source, a macro or an option is malformed, two types have one name, or a device
    /// does not compile it. That message shows the lines at fault, and so do its
    /// [diagnostics](Error::diagnostics).
    pub fn build(&self) -> Result<Program> {
        if self.sources.is_empty() {
            fail!(InvalidInput, "the program has no source; give it one with `source`");
        } else if let Some(folder) = self.include_dirs.iter().find(|folder| !folder.is_dir()) {
            fail!(InvalidInput, "there is no folder `{}` to include from", folder.display());
        }
        let (options, standard) = options::checked(&self.options)?;
        let (assembler, defines) = self.assembler(standard)?;
        let as_written = Joined::as_written(&self.sources)?;
        for device in self.context.devices() {
            device.check_standard(standard).map_err(|error| error.during("the program"))?;
        }
        let compile = |joined: &Joined, options: &str| self.compile(&assembler, joined, options);
        if !has_includes(as_written.user_text().text) {
            return compile(&as_written, &options);
        }

        // If the inlined text fails, `is_whole` says whether it had all its headers.
        let inlined = includes::inline(&self.sources, &self.include_dirs, defines, standard);
        let (failure, is_whole) = match &inlined {
            Ok(source) => match compile(&Joined::inlined(source), &options) {
                Err(error) if matches!(error.kind(), ErrorKind::Build | ErrorKind::Unsupported) => {
                    let mut places = error.diagnostics().iter();
                    let missing =
                        places.find_map(|at| source.missing_include(at.file()?, at.line()?));
                    missing.map_or((error, true), |why| (unreadable(why), false))
                }
                outcome => return outcome,
            },
            Err(why) => (unreadable(why), false),
        };
        // A driver can find a header that we cannot, such as one of its own, or one whose name
        // depends on the device's macros. So it gets to try the text as it was written.
        let Some(folders) = includes::driver_options(&self.include_dirs) else {
            return Err(failure);
        };
        compile(&as_written, &(options + &folders)).map_err(|drivers| {
            let lacks_header =
                drivers.diagnostics().iter().any(|one| one.message().ends_with("file not found"));
            if is_whole || lacks_header { failure } else { drivers }
        })
    }

    /// An assembler with Rust's types and macros, and those macros as the C front end takes them.
    fn assembler(&self, standard: u32) -> Result<(Assembler, Vec<Define>)> {
        let mut assembler = Assembler::new(Typedefs::new(&[], &[], true), standard);
        for layout in &self.types {
            let own_name = Typedefs::new(&[], &[], false).spell(layout).base;
            assembler.layouts.push(layout);
            if assembler.typedefs.spell(layout).base != own_name {
                fail!(
                    InvalidInput,
                    "two different types are called `{own_name}` in C; rename one with `#[cl(name = \"…\")]`"
                );
            }
        }
        let mut defines = Vec::new();
        for (head, body) in &self.defines {
            let body = match body {
                MacroBody::Text(text) => text,
                MacroBody::Type(layout) => &assembler.name_of(layout),
            };
            let define = Define::new(head, body)
                .map_err(|why| Error::new(ErrorKind::InvalidInput, why.to_string()))?;
            assembler.define(head, define.body());
            defines.push(define);
        }
        Ok((assembler, defines))
    }

    /// Builds `sources`, after what the assembler has, for each device.
    fn compile(&self, assembler: &Assembler, sources: &Joined, options: &str) -> Result<Program> {
        let text = assembler.assemble(END_OF_TYPEDEFS, "", sources.user_text());
        let name = self.sources.last().map_or("", |(name, _)| name);
        let mut builds = Vec::new();
        for device in self.context.devices() {
            match self.context.build(device, Recipe { name, text: text.text(), options }) {
                Ok(built) => self.context.cache(builds.push_mut(built)),
                Err(rejection) => {
                    let what = format!("the program does not build for {device}");
                    let error = rejection.explain(ErrorKind::Build, &what, &text);
                    return Err(needs::explain(error, device, text.text(), &assembler.layouts));
                }
            }
        }
        Ok(Program::new(
            &self.context,
            builds,
            options.into(),
            text.text().into(),
            Origin::Text(text),
        ))
    }
}

/// The error for a program whose includes cannot be inlined.
fn unreadable(why: &cl_syntax::Error) -> Error {
    Error::new(ErrorKind::Build, "the program does not build:")
        .with_diagnostics(vec![why.diagnostic().clone()])
}
