//! Turns a compiler's log into diagnostics about the user's files, alike for all drivers.
//!
//! PoCL writes `error: place: text` and shows no source. The others write `place: error: text`, as
//! clang does, and then an excerpt. A place is a line of the whole text that the driver was given,
//! and each driver has its own file name for that text.

use std::collections::HashSet;
use std::fs;

use cl_syntax::{Diagnostic, Severity};

use super::pocl;
use crate::source::{DriverText, has_includes};

/// The start and the end of each line that says nothing about the user's source.
const BOILERPLATE: &[(&str, &str)] = &[
    ("Compilation ", ""),
    ("Linking ", ""),
    ("Device build ", ""),
    ("Device ", "failed to build the program"),
    ("Done.", ""),
    ("Error executing LLVM compilation action.", ""),
    ("Failed to build device program", ""),
    ("In file included from ", ""),
    ("Kernel ", "vectorized"),
    ("Kernel ", ")"),
    ("Options used by backend compiler:", ""),
    ("remark: ", ""),
    ("", " generated."),
    ("", "so overriding noinline attribute. The function may be inlined when called."),
];

/// A place in the driver's terms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

/// A line of the log that has a place and a severity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Message<'a> {
    place: Place<'a>,
    severity: Severity,
    text: &'a str,
    /// Where the macro is defined whose text is at fault, if PoCL says.
    spelling: Option<Place<'a>>,
}

impl<'a> Place<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut parts = text.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some(Self { file: parts.next()?, line, column })
    }
}

impl<'a> Message<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        // A path can hold `: ` too, so each is tried.
        let splits =
            |text: &'a str| text.match_indices(": ").map(|(at, _)| (&text[..at], &text[at + 2..]));
        if let Some((severity, rest)) = split_severity(line) {
            return splits(rest).find_map(|(places, text)| {
                let (place, spelling) = places.split_once(" <Spelling=").unwrap_or((places, ""));
                let spelling = spelling.strip_suffix('>').and_then(Place::parse);
                Some(Self { place: Place::parse(place)?, severity, text, spelling })
            });
        }
        splits(line).find_map(|(place, rest)| {
            let (severity, text) = split_severity(rest)?;
            Some(Self { place: Place::parse(place)?, severity, text, spelling: None })
        })
    }
}

/// The severity that `text` starts with, and the rest of `text`.
fn split_severity(text: &str) -> Option<(Severity, &str)> {
    match text.split_once(": ")? {
        ("error" | "fatal error", rest) => Some((Severity::Error, rest)),
        ("warning", rest) => Some((Severity::Warning, rest)),
        ("note", rest) => Some((Severity::Note, rest)),
        _ => None,
    }
}

/// The line of the driver's text that the log's first message of this severity is about.
pub(super) fn first_line(log: &str, severity: Severity) -> Option<usize> {
    let mut messages = log.lines().filter_map(Message::parse);
    messages.find(|message| message.severity == severity).map(|message| message.place.line)
}

/// What the `log` of compiling `text` says, without the driver's boilerplate.
pub(super) fn diagnostics(log: &str, text: &DriverText) -> Vec<Diagnostic> {
    let mut translator = Translator {
        text,
        lines: text.text().lines().collect(),
        has_includes: has_includes(text.text()),
        diagnostics: Vec::new(),
    };
    let (lines, mut seen) = (Vec::from_iter(log.lines().map(str::trim_end)), HashSet::new());
    let mut rest = &lines[..];
    while let [line, tail @ ..] = rest {
        rest = tail;
        let is_boilerplate =
            |&(start, end): &(&str, &str)| line.starts_with(start) && line.ends_with(end);
        if let Some(message) = Message::parse(line) {
            rest = after_excerpt(rest);
            // PoCL repeats what its preprocessor has said.
            if message.severity == Severity::Note || seen.insert(message) {
                translator.add(message);
            }
        } else if !line.is_empty() && !BOILERPLATE.iter().any(is_boilerplate) {
            translator.diagnostics.push(Diagnostic::new(Severity::Unknown, *line));
        }
    }
    translator.diagnostics
}

/// The same as text, which is empty if the log says nothing.
pub(super) fn render(log: &str, text: &DriverText) -> String {
    Vec::from_iter(diagnostics(log, text).iter().map(Diagnostic::to_string)).join("\n")
}

/// Skips the source line, the caret and the suggestion that clang puts under a diagnostic.
fn after_excerpt<'a, 'b>(lines: &'a [&'b str]) -> &'a [&'b str] {
    let is_caret = |line: &str| line.contains('^') && line.chars().all(|c| " \t|~^".contains(c));
    let skipped = match lines {
        [_, caret, ..] if is_caret(caret) => 2,
        [caret, ..] if is_caret(caret) => 1,
        _ => 0,
    };
    let indented = lines[skipped..].iter().take_while(|line| line.starts_with([' ', '\t'])).count();
    &lines[skipped + indented..]
}

/// Puts messages in terms of the user's files.
struct Translator<'a> {
    text: &'a DriverText,
    lines: Vec<&'a str>,
    /// Whether the driver has opened headers itself, so that a place can be in one of those.
    has_includes: bool,
    diagnostics: Vec<Diagnostic>,
}

impl Translator<'_> {
    fn add(&mut self, Message { place, severity, text, spelling }: Message) {
        let Place { file, line, column } = place;
        let is_program = self.is_program(file);
        // The driver's own header has dozens of candidates for each built-in function.
        let is_in_builtins = !is_program && (!self.has_includes || file.contains("opencl-c"));
        if severity == Severity::Note && is_in_builtins {
            return;
        }
        let header = if is_program { None } else { read_header(file) };
        let index = line.wrapping_sub(1);
        let ((file, line), excerpt) = match is_program {
            true => (
                self.text.origin(line).unwrap_or(("(generated)", line)),
                self.lines.get(index).copied(),
            ),
            false => ((file, line), header.as_ref().and_then(|header| header.lines().nth(index))),
        };
        let text = text.replace(&format!("'{}", pocl::PREFIX), "'");
        self.diagnostics.push(Diagnostic::new(severity, text).at(file, line, column, excerpt));
        if let Some(place) = spelling.filter(|spelling| !spelling.file.starts_with("<scratch")) {
            let text = "expanded from this macro";
            self.add(Message { place, severity: Severity::Note, text, spelling: None });
        }
    }

    /// Whether `file` is the driver's name for the program, and not a header.
    fn is_program(&self, file: &str) -> bool {
        let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
        let is_known = matches!(file, "<kernel>" | "input.cl")
            || name.starts_with("tempfile")
            || file.parse::<u64>().is_ok();
        let is_drivers = name.ends_with(".h")
            || matches!(file, "<built-in>" | "<command line>" | "<scratch space>");
        is_known || !self.has_includes && !is_drivers
    }
}

fn read_header(path: &str) -> Option<String> {
    fs::metadata(path).ok().filter(|facts| facts.is_file() && facts.len() < 16 << 20)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explained(log: &str) -> String {
        let mut text = DriverText::generated("#define N nope\n");
        text.push("\tint é = N;", Some(("a.cl", 7)));
        render(log, &text)
    }

    #[test]
    fn each_drivers_log_comes_to_the_same_text() {
        let expected = "a.cl:7:11: error: what: this\n   7 | \tint é = N;\n     | \t        ^";
        for log in [
            "error: /a: b/tempfile_x.cl:2:11: what: this\nDevice cpu failed to build the program\n",
            "<kernel>:2:11: error: what: this\n        int é = N;\n                ^\n                fix\n",
            "input.cl:2:11: error: what: this\n int é = N;\n ^~\n/usr/opencl-c.h:9:1: note: candidate\nhalf sin();\n^\n",
            "input.cl:2:11: error: what: this\nError executing LLVM compilation action.\n",
            "Compilation started\n1:2:11: error: what: this\n    2 | int é = N;\n      | ^\nCompilation failed",
        ] {
            assert_eq!(explained(log), expected, "{log}");
        }
    }

    #[test]
    fn a_macros_definition_is_shown_too() {
        let text = explained("error: tempfile.cl:2:11 <Spelling=tempfile.cl:1:11>: what");
        let note = "(generated):1:11: note: expanded from this macro\n   1 | #define N nope\n     |           ^";
        assert!(text.starts_with("a.cl:7:11: error: what\n") && text.ends_with(note), "{text}");
    }

    #[test]
    fn a_line_that_is_not_understood_is_kept_and_a_wild_place_does_no_harm() {
        let log = "ptxas fatal : Unresolved extern function 'f'\n<kernel>:0:0: error: a\n<kernel>:99:99: error: b";
        assert_eq!(explained(log), log.replace("<kernel>", "(generated)"));
        assert!(
            explained("<kernel>:2:7: error: inside a letter\n1:2:999: error: past the end")
                .contains("past")
        );
    }

    #[test]
    fn mutated_logs_are_explained() {
        let samples: [&[u8]; 3] = [
            b"error: /a/tempfile_x.cl:2:11 <Spelling=tempfile.cl:1:11>: use of '_cl_step'\nDevice cpu failed to build the program\n",
            b"<kernel>:2:6: warning: what\n        int x = N;\n              ^~\n<kernel>:1:1: note: here\n1 warning generated.",
            b"Compilation started\nIn file included from 1:1:\nabsent.h:2:11: fatal error: this\n    2 | int x;\n      | ^\n",
        ];
        let words = ": ^ | \t error warning note <Spelling= > <kernel> input.cl";
        let placed = stress::fuzz(20_000, &samples, words, |bytes| {
            let log = String::from_utf8_lossy(bytes);
            let text = explained(&log);
            assert!(text.len() <= 100 * (log.len() + 1));
            let has = |severity| first_line(&log, severity).is_some();
            (has(Severity::Warning) || has(Severity::Error)) && text.contains("a.cl:7")
        });
        assert!(placed > 100, "{placed}");
    }
}
