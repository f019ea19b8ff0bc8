//! Puts a compiler's log in terms of the user's files, in one form for all drivers.
//!
//! PoCL writes `error: place: text` and shows no source. The others write `place: error: text`, as
//! clang does, and then the line of the whole program. Each has its own name for that program.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;

use super::listing::{Listing, has_includes};
use super::pocl;

const SEVERITIES: [&str; 4] = ["error", "fatal error", "warning", "note"];
/// How many characters of a long line are shown on each side of the caret.
const REACH: usize = 100;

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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Diagnostic<'a> {
    place: Place<'a>,
    severity: &'a str,
    message: &'a str,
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

impl<'a> Diagnostic<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        // A path can hold `: ` too, so each is tried.
        let splits =
            |text: &'a str| text.match_indices(": ").map(|(at, _)| (&text[..at], &text[at + 2..]));
        let graded =
            |text: &'a str| text.split_once(": ").filter(|(word, _)| SEVERITIES.contains(word));
        if let Some((severity, rest)) = graded(line) {
            return splits(rest).find_map(|(places, message)| {
                let (place, spelling) = places.split_once(" <Spelling=").unwrap_or((places, ""));
                let spelling = spelling.strip_suffix('>').and_then(Place::parse);
                Some(Self { place: Place::parse(place)?, severity, message, spelling })
            });
        }
        splits(line).find_map(|(place, rest)| {
            let (severity, message) = graded(rest)?;
            Some(Self { place: Place::parse(place)?, severity, message, spelling: None })
        })
    }
}

pub(super) fn has_warnings(log: &str) -> bool {
    log.lines().filter_map(Diagnostic::parse).any(|found| found.severity == "warning")
}

pub(super) fn first_error_line(log: &str) -> Option<usize> {
    let mut diagnostics = log.lines().filter_map(Diagnostic::parse);
    diagnostics.find(|found| found.severity.ends_with("error")).map(|error| error.place.line)
}

/// The log of compiling `text`, which starts with the text of `listing`. It is empty if nothing is left.
pub(crate) fn explain(log: &str, text: &str, listing: &Listing) -> String {
    let mut writer = Writer {
        listing,
        source: text.lines().collect(),
        has_includes: has_includes(text),
        out: String::new(),
    };
    let (lines, mut seen) = (Vec::from_iter(log.lines().map(str::trim_end)), HashSet::new());
    let mut rest = &lines[..];
    while let [line, tail @ ..] = rest {
        rest = tail;
        if let Some(diagnostic) = Diagnostic::parse(line) {
            rest = after_excerpt(rest);
            // PoCL repeats what its preprocessor has said.
            if diagnostic.severity == "note" || seen.insert(diagnostic) {
                writer.diagnostic(diagnostic);
            }
        } else if !line.is_empty()
            && !BOILERPLATE
                .iter()
                .any(|(start, end)| line.starts_with(start) && line.ends_with(end))
        {
            let _ = writeln!(writer.out, "{line}");
        }
    }
    writer.out.trim_end().into()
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

struct Writer<'a> {
    listing: &'a Listing<'a>,
    source: Vec<&'a str>,
    has_includes: bool,
    out: String,
}

impl Writer<'_> {
    fn diagnostic(&mut self, Diagnostic { place, severity, message, spelling }: Diagnostic) {
        let Place { file, line, column } = place;
        let is_program = self.is_program(file);
        // The driver's own header has dozens of candidates for each built-in function.
        if severity == "note" && !is_program && (!self.has_includes || file.contains("opencl-c")) {
            return;
        }
        let header = if is_program { None } else { read_header(file) };
        let index = line.wrapping_sub(1);
        let ((file, line), text) = match is_program {
            true => (
                self.listing.origin(line).unwrap_or(("(generated)", line)),
                self.source.get(index).copied(),
            ),
            false => ((file, line), header.as_ref().and_then(|header| header.lines().nth(index))),
        };
        let renamed = message.replace(&format!("'{}", pocl::PREFIX), "'");
        let _ = writeln!(self.out, "{file}:{line}:{column}: {severity}: {renamed}");
        if let Some(text) = text {
            excerpt(&mut self.out, line, text, column);
        }
        if let Some(place) = spelling.filter(|spelling| !spelling.file.starts_with("<scratch")) {
            self.diagnostic(Diagnostic {
                place,
                severity: "note",
                message: "expanded from this macro",
                spelling: None,
            });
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

/// `column` counts bytes, from 1.
fn excerpt(out: &mut String, number: usize, line: &str, column: usize) {
    let (before, after) = line.split_at(line.floor_char_boundary(column.saturating_sub(1)));
    let before = match before.char_indices().nth_back(REACH) {
        Some((at, _)) => format!("…{}", &before[at..]),
        None => before.into(),
    };
    let after = match after.char_indices().nth(REACH) {
        Some((at, _)) => format!("{}…", &after[..at]),
        None => after.trim_end().into(),
    };
    let indent = String::from_iter(before.chars().map(|c| if c == '\t' { c } else { ' ' }));
    let width = number.to_string().len().max(4);
    let _ = writeln!(out, "{number:width$} | {before}{after}\n{:width$} | {indent}^", "");
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explained(log: &str) -> String {
        let mut listing = Listing::default();
        listing.generate("#define N nope\n");
        listing.push("\tint é = N;", Some(("a.cl", 7)));
        explain(log, listing.text(), &listing)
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
            (has_warnings(&log) || first_error_line(&log).is_some()) && text.contains("a.cl:7")
        });
        assert!(placed > 100, "{placed}");
    }
}
