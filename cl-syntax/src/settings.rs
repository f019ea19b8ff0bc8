//! What a source is made of, and what it is read with.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::token::{Kind, Symbols};
use crate::{Error, encoding, lex, names};

/// Surrounds the name of an [open](Define::open) macro wherever it has been expanded.
///
/// With `REAL` open, pasting `3` to it gives the identifier `$REAL$3`.
pub const OPEN: char = '$';

/// A folder, and the name by which messages know it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Directory {
    /// Where it is.
    pub path: PathBuf,
    /// What the user calls it. Empty for the folder that their paths start from.
    pub name: String,
}

/// One of the parts that are concatenated into a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// A file.
    File {
        /// Where it is.
        path: PathBuf,
        /// What messages call it.
        name: String,
    },
    /// Text that is in no file.
    Text {
        /// The OpenCL C.
        text: String,
        /// What messages call it.
        name: String,
        /// The folder that its `#include "…"` lines start from.
        directory: PathBuf,
    },
}

impl Input {
    /// A file that messages call by its path.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let name = path.display().to_string();
        Self::File { path, name }
    }

    /// Text whose includes start from the current folder.
    pub fn text(name: &str, text: &str) -> Self {
        Self::Text { text: text.into(), name: name.into(), directory: PathBuf::new() }
    }
}

/// A macro that is defined before the source starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Define {
    head: String,
    body: String,
}

impl Define {
    /// A macro `NAME` or `NAME(a, b)` that stands for `body`, which may have comments and line breaks.
    ///
    /// # Errors
    ///
    /// If `head` has neither form, or the body could reach past the end of its own line.
    pub fn new(head: &str, body: &str) -> Result<Self, Error> {
        let (name, parameters) = head.split_at(head.find('(').unwrap_or(head.len()));
        let is_in_list = |c: char| c.is_ascii_alphanumeric() || "_, .".contains(c);
        let list = parameters.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let has_form =
            parameters.is_empty() || list.is_some_and(|list| list.chars().all(is_in_list));
        if !has_form || !names::is_identifier(name) || name == "defined" {
            let forms = "write `NAME` or `NAME(a, b)`";
            return Err(Error::new(format!("{head:?} cannot name a C macro; {forms}")));
        }
        match one_line(body) {
            Ok(body) => Ok(Self { head: head.into(), body }),
            Err(why) => Err(Error::new(format!("cannot define `{name}`: {why}"))),
        }
    }

    /// A macro that will stand for a type or a number that is not known yet.
    pub fn open(name: &str) -> Self {
        Self { head: name.into(), body: format!("{OPEN}{name}{OPEN}") }
    }

    /// The name, with the parameter list if there is one.
    pub fn head(&self) -> &str {
        &self.head
    }

    /// The replacement, on one line and without comments.
    pub fn body(&self) -> &str {
        &self.body
    }
}

/// The tokens of `text` on one line and without comments, or why they would not stay on it.
fn one_line(text: &str) -> Result<String, &'static str> {
    if text.contains('\0') {
        return Err("it has a NUL");
    }
    // A backslash at the very end would join the next line. With a token after it, it is refused
    // as any stray backslash is, unless it is in a comment.
    let text = text.replace("\r\n", "\n").replace("\\\n", "");
    let mut text = encoding::normalize(&text)?.trim_end().to_owned();
    if text.ends_with('\\') {
        text.push_str(" _");
    }
    let mut symbols = Symbols::new();
    let tokens = lex::synthesize(&text, &mut symbols).ok_or("it leaves a comment open")?;
    // Joining lines can put a new trigraph together, which the driver would then replace.
    let line = symbols.spell(&tokens);
    if line.contains("??/") || line.contains("??'") {
        return Err("it has a trigraph");
    } else if tokens.iter().any(|token| token.kind == Kind::Unclosed) {
        return Err("it leaves a quote open");
    } else if tokens.iter().any(|token| token.is(b'\\')) {
        return Err("it has a backslash, or the trigraph for one, outside quotes");
    }
    Ok(line)
}

/// The devices that a source is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Any device: a condition on an extension, a version or a vendor is tried both ways.
    AnyDevice,
    /// A device that defines only what the language requires. There is one reading.
    BareDevice,
}

/// Everything besides the text that decides what a source means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Searched in order, after the including file's own folder.
    pub include_dirs: Vec<Directory>,
    /// These override predefined macros.
    pub defines: Vec<Define>,
    /// Names of types that the driver knows and this crate does not.
    pub driver_types: Vec<String>,
    /// The value of `__OPENCL_C_VERSION__`.
    pub standard: u16,
    /// The devices to read for.
    pub target: Target,
    /// The name of a function that is to be read as if it were a kernel.
    ///
    /// Its [`Kernel`](crate::Kernel) has one more parameter, [`RESULT`](crate::RESULT), with the type that it returns.
    pub function: Option<String>,
}

impl Settings {
    /// Takes each `-I DIR`, `-D NAME=VALUE` and `-cl-std=CL2.0` from a command line, and gives the files in it.
    ///
    /// # Errors
    ///
    /// If there is another option, or a malformed one.
    pub fn take_arguments(
        &mut self,
        arguments: impl IntoIterator<Item = OsString>,
    ) -> Result<Vec<Input>, Error> {
        let (mut inputs, mut arguments) = (Vec::new(), arguments.into_iter());
        while let Some(argument) = arguments.next() {
            let Some(option) = argument.to_str().filter(|text| text.starts_with('-')) else {
                inputs.push(Input::file(argument));
                continue;
            };
            let usage = || {
                Error::new(format!(
                    "`{option}` is not understood; usage: [-I DIR]... [-D NAME=VALUE]... FILE"
                ))
            };
            let (flag, attached) = option.split_at_checked(2).ok_or_else(usage)?;
            let value = if attached.is_empty() {
                arguments.next().ok_or_else(usage)?
            } else {
                attached.into()
            };
            let text = value.to_string_lossy().into_owned();
            match (flag, option.strip_prefix("-cl-std=CL")) {
                ("-I", _) => self.include_dirs.push(Directory { path: value.into(), name: text }),
                ("-D", _) => {
                    let (name, body) = text.split_once('=').unwrap_or((&text, "1"));
                    self.defines.push(Define::new(name, body)?);
                }
                (_, Some(version)) => {
                    self.standard = (version.replace('.', "") + "0").parse().map_err(|_| usage())?
                }
                _ => return Err(usage()),
            }
        }
        Ok(inputs)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            include_dirs: Vec::new(),
            defines: Vec::new(),
            driver_types: Vec::new(),
            standard: 120,
            target: Target::AnyDevice,
            function: None,
        }
    }
}
