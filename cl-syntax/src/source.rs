//! One text with every include inlined, and the way back from it to the user's files.

use std::path::Path;
use std::sync::Arc;

use crate::error::Fault;
use crate::files::Snapshot;
use crate::preprocess::Expansions;
use crate::token::{Symbols, Token};
use crate::{Error, Place};

/// Says where a run of lines in a [`Source`] came from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The run's first line in the source, counted from 1. It lasts until the next run.
    pub line: usize,
    /// The byte of the source at which that line starts.
    pub offset: usize,
    /// The same line in the user's file.
    pub place: Place,
    /// The `#include` lines that led there, outermost first.
    included_from: Arc<[Place]>,
}

/// The text that a driver is given: includes inlined, conditionals intact.
#[derive(Clone, Default)]
pub struct Source {
    text: String,
    line_ends: Vec<usize>,
    origins: Vec<Origin>,
    /// Each `#error` that stands in for an include, by offset, and the reason for it.
    pub(crate) refusals: Vec<(usize, Error)>,
    /// Reserved-looking names that are only include guards.
    pub(crate) guards: Vec<Arc<str>>,
    pub(crate) snapshot: Snapshot,
}

impl Source {
    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line map, in order.
    pub fn origins(&self) -> &[Origin] {
        &self.origins
    }

    /// Why the `#include` in this line of one of the user's files has become an `#error`, if it has.
    pub fn missing_include(&self, file: &str, line: usize) -> Option<&Error> {
        let place = Place { file: file.into(), line };
        let mut refusals = self.refusals.iter();
        refusals.find(|(offset, _)| self.place(*offset as u32) == place).map(|(_, why)| why)
    }

    /// The comment just above the declaration at byte `offset`, or nothing.
    pub fn comment(&self, offset: usize) -> String {
        crate::comment::above(&self.text, offset)
    }

    /// Every file that was read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.snapshot.read.iter().map(|(path, _)| path.as_path())
    }

    /// Whether reading the files again would give the same text.
    pub fn is_current(&self) -> bool {
        self.snapshot.is_current()
    }

    /// The same text with another line map, for a text whose includes were inlined earlier.
    ///
    /// `place_of` takes the number of a line of the text.
    #[must_use]
    pub fn relocated(mut self, place_of: impl Fn(usize) -> Place) -> Self {
        let starts = [0].into_iter().chain(self.line_ends.iter().map(|end| end + 1));
        let included_from = Arc::<[Place]>::from([]);
        self.origins.clear();
        for (line, offset) in (1..).zip(starts) {
            let place = place_of(line);
            let goes_on = |run: &Origin| {
                run.place.file == place.file && run.place.line + (line - run.line) == place.line
            };
            if !self.origins.last().is_some_and(goes_on) {
                self.origins.push(Origin {
                    line,
                    offset,
                    place,
                    included_from: included_from.clone(),
                });
            }
        }
        self
    }

    /// Adds `text`, which starts at `place`, on lines of its own.
    pub(crate) fn push(&mut self, text: &str, place: Place, included_from: &Arc<[Place]>) {
        if text.is_empty() {
            return;
        }
        let (line, start) = (self.line_ends.len() + 1, self.text.len());
        let included_from = included_from.clone();
        self.origins.push(Origin { line, offset: start, place, included_from });
        self.text.push_str(text);
        if text.ends_with("\\\n") || !text.ends_with('\n') {
            self.text.push('\n');
        }
        let ends = self.text[start..].match_indices('\n');
        self.line_ends.extend(ends.map(|(end, _)| start + end));
    }

    fn trace(&self, offset: u32) -> (Place, &[Place]) {
        let line = self.line_ends.partition_point(|&end| end < offset as usize) + 1;
        let origin = &self.origins[self.origins.partition_point(|origin| origin.line <= line) - 1];
        let line = origin.place.line + (line - origin.line);
        (Place { file: origin.place.file.clone(), line }, &origin.included_from)
    }

    pub(crate) fn place(&self, offset: u32) -> Place {
        self.trace(offset).0
    }

    /// A number that is the same throughout one inclusion of one file, and nowhere else.
    pub(crate) fn inclusion(&self, offset: u32) -> usize {
        self.trace(offset).1.as_ptr().addr()
    }

    /// Shows `message` at one byte of the text.
    pub(crate) fn point_at(&self, offset: u32, message: &str) -> Error {
        Error::at(message, &self.place(offset), &self.text, offset as usize)
    }

    /// Shows a fault where its token is spelled, with the macros and includes that led there.
    pub(crate) fn explain(
        &self,
        fault: &Fault,
        expansions: &Expansions,
        symbols: &Symbols,
    ) -> Error {
        let is_in_file = |token: &Token| token.offset != Token::NOWHERE;
        let calls = || expansions.calls(fault.token);
        let Some(shown) = [fault.token].into_iter().chain(calls()).find(is_in_file) else {
            return Error::new(&fault.message);
        };
        let macros = calls().filter(is_in_file).map(|call| {
            format!("in the macro `{}`, used at {}", symbols.text(call), self.place(call.offset))
        });
        let (_, included_from) = self.trace(expansions.site(fault.token));
        self.point_at(shown.offset, &fault.message)
            .with_notes(macros)
            .with_notes(include_notes(included_from))
    }
}

pub(crate) fn include_notes(included_from: &[Place]) -> impl Iterator<Item = String> {
    included_from.iter().rev().map(|place| format!("included from {place}"))
}
