//! Errors that show where in the C they are.

use std::fmt::{self, Write};
use std::rc::Rc;

use crate::token::Token;

/// A line of a file, under the name that the user gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's name.
    pub file: Rc<str>,
    /// The line, counted from 1.
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Why a source could not be read, with the line, a caret, and the includes and macros behind it.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

/// Characters shown on each side of the caret. Generated code has lines of megabytes.
const CONTEXT: usize = 100;
/// Notes shown before the rest are only counted.
const NOTES: usize = 12;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// An error at byte `offset` of `text`, which is on the line `place`.
    pub(crate) fn at(message: &str, place: &Place, text: &str, offset: usize) -> Self {
        let (before, after) = text.split_at(offset);
        let on_line = |c: &char| *c != '\n';
        let before = before.chars().rev().take_while(on_line).take(CONTEXT);
        let mut line: Vec<char> = before.map(printable).collect();
        let indent = " ".repeat(line.len());
        line.reverse();
        line.extend(after.chars().take_while(on_line).take(CONTEXT).map(printable));
        let line = String::from_iter(line);
        let message: String = message.chars().map(printable).collect();
        Self(format!("{place}: {message}\n  | {line}\n  | {indent}^"))
    }

    pub(crate) fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        let mut notes = notes.into_iter();
        for note in notes.by_ref().take(NOTES) {
            let _ = write!(self.0, "\n  = {note}");
        }
        if let rest @ 1.. = notes.count() {
            let _ = write!(self.0, "\n  = and {rest} more");
        }
        self
    }
}

/// Keeps the caret under its column, and a file's escape codes from the terminal.
fn printable(c: char) -> char {
    match c {
        '\t' | '\x0b' | '\x0c' => ' ',
        '\0'..' ' => char::from_u32(0x2400 + c as u32).unwrap_or(c),
        _ => c,
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// An error at a token, before it is traced back to a file and a line.
#[derive(Debug)]
pub(crate) struct Fault {
    pub token: Token,
    pub message: String,
}

impl Fault {
    pub fn at<T>(token: Token, message: impl Into<String>) -> Result<T, Self> {
        let message = message.into();
        Err(Self { token, message })
    }
}
