//! A message about one place in OpenCL C, and the one way in which such messages are shown.

use std::fmt;

/// How many characters of a line are kept on each side of the caret. Generated code can have lines
/// of megabytes.
const REACH: usize = 100;
/// How many notes are shown. The rest are only counted.
const NOTES: usize = 12;

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The source is refused.
    Error,
    /// The source is accepted, but may not mean what its author does.
    Warning,
    /// More about the diagnostic before it.
    Note,
    /// A line of a driver's log that has no known form, such as a message from its linker.
    Unknown,
}

/// One message about OpenCL C, from a driver's compiler or from this library.
///
/// It prints with its line and a caret:
///
/// ```text
/// forces.h:4:18: error: no member named 'y' in 'struct Point'
///    4 |     return point.y;
///      |                  ^
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    location: Option<Location>,
    notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Location {
    file: String,
    line: usize,
    column: usize,
    /// The text of the line before the column, and from the column on.
    excerpt: Option<[String; 2]>,
}

impl Diagnostic {
    /// A message that belongs to no line. Only `cl-runtime` may call this and `at`.
    #[doc(hidden)]
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), location: None, notes: Vec::new() }
    }

    /// Places the message. `text` is the text of that line, if it is known.
    #[doc(hidden)]
    #[must_use]
    pub fn at(self, file: &str, line: usize, column: usize, text: Option<&str>) -> Self {
        let excerpt = text.map(|text| excerpt(text, column));
        Self { location: Some(Location { file: file.into(), line, column, excerpt }), ..self }
    }

    /// Adds remarks that are shown under the message.
    pub(crate) fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        let mut notes = notes.into_iter();
        self.notes.extend(notes.by_ref().take(NOTES));
        if let rest @ 1.. = notes.count() {
            self.notes.push(format!("and {rest} more"));
        }
        self
    }

    /// The remarks under the message, such as the macros that have led there.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Whether it is an error, a warning or a note.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong, without the place and the excerpt.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file, under the name that the user gave it. Text that Rust has added is in `(generated)`.
    pub fn file(&self) -> Option<&str> {
        Some(&self.location.as_ref()?.file)
    }

    /// The line in that file, counted from 1.
    pub fn line(&self) -> Option<usize> {
        Some(self.location.as_ref()?.line)
    }

    /// The byte in that line, counted from 1.
    pub fn column(&self) -> Option<usize> {
        Some(self.location.as_ref()?.column)
    }

    /// Writes the diagnostic with `label` between its place and its message.
    pub(crate) fn render(&self, f: &mut fmt::Formatter<'_>, label: &str) -> fmt::Result {
        if let Some(Location { file, line, column, .. }) = &self.location {
            write!(f, "{file}:{line}:{column}: ")?;
        }
        write!(f, "{label}{}", printable(&self.message))?;
        let width = self.line().unwrap_or(0).to_string().len().max(4);
        if let Some(Location { line, excerpt: Some([before, after]), .. }) = &self.location {
            // A tab stays a tab, so that the caret is under its column at any tab width.
            let indent = String::from_iter(before.chars().map(|c| if c == '\t' { c } else { ' ' }));
            write!(f, "\n{line:width$} | {before}{after}\n{:width$} | {indent}^", "")?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n{:width$} = {note}", ""))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.severity {
            Severity::Error => "error: ",
            Severity::Warning => "warning: ",
            Severity::Note => "note: ",
            Severity::Unknown => "",
        };
        self.render(f, label)
    }
}

/// Splits `line` at `column`, and cuts each side down to [`REACH`] characters.
fn excerpt(line: &str, column: usize) -> [String; 2] {
    let (before, after) = line.split_at(line.floor_char_boundary(column.saturating_sub(1)));
    let before = match before.char_indices().nth_back(REACH - 1) {
        Some((start @ 1.., _)) => format!("…{}", &before[start..]),
        _ => before.into(),
    };
    let after = match after.char_indices().nth(REACH) {
        Some((end, _)) => format!("{}…", &after[..end]),
        None => after.trim_end().into(),
    };
    [printable(&before), printable(&after)]
}

/// Shows control characters as their symbols, so that a file's escape codes do not reach a terminal.
fn printable(text: &str) -> String {
    let symbol = |c: char| match c {
        '\t' => c,
        '\x0b' | '\x0c' => ' ',
        '\0'..' ' => char::from_u32(0x2400 + c as u32).unwrap_or(c),
        _ => c,
    };
    text.chars().map(symbol).collect()
}
