//! The text that a driver compiles, and the user's file and line for each of its lines.
//!
//! `#line` would do this on some drivers, but NVIDIA's and Oclgrind ignore it.

#[derive(Clone, Default, PartialEq)]
pub(crate) struct DriverText {
    /// It is empty, or ends in a line feed.
    text: String,
    lines: usize,
    /// In the order of their lines. Each lasts until the next one starts.
    runs: Vec<Run>,
}

/// Consecutive lines that come from one place.
#[derive(Clone, PartialEq)]
struct Run {
    first_line: usize,
    /// The user's file and line for `first_line`, or `None` if the lines are generated.
    origin: Option<(String, usize)>,
}

impl DriverText {
    /// A text of which the user has written nothing.
    pub fn generated(text: &str) -> Self {
        Self::default().followed_by(text)
    }

    /// This text with generated lines at its end.
    pub fn followed_by(mut self, text: &str) -> Self {
        self.push(text, None);
        self
    }

    /// Appends `text` on lines of its own. `origin` is the user's file and line at which it starts.
    pub fn push(&mut self, text: &str, origin: Option<(&str, usize)>) {
        if text.is_empty() {
            return;
        }
        let origin = origin.map(|(file, line)| (file.into(), line));
        self.runs.push(Run { first_line: self.lines + 1, origin });
        self.lines += text.lines().count();
        self.text.push_str(text);
        if !text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    /// Appends another text, whose lines keep their origins.
    #[cfg(any(feature = "algo", feature = "array"))]
    pub fn append(&mut self, other: Self) {
        let moved = |run: Run| Run { first_line: run.first_line + self.lines, ..run };
        self.runs.extend(other.runs.into_iter().map(moved));
        self.lines += other.lines;
        self.text += &other.text;
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The user's file and line for the line with this number, unless that line is generated.
    pub fn origin(&self, line: usize) -> Option<(&str, usize)> {
        let started = &self.runs[..self.runs.partition_point(|run| run.first_line <= line)];
        let run = started.last().filter(|_| line <= self.lines)?;
        let (file, first) = run.origin.as_ref()?;
        Some((file, first + (line - run.first_line)))
    }
}
