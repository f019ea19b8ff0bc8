//! Inlines every include that some device could reach, and leaves the conditionals as they are.
//!
//! Only directives are looked at. A condition is true, false or unknown, and both sides of an
//! unknown one are followed. A macro that such a side changes is known until the side ends, and
//! unknown after it. An include that cannot be inlined, or that no device should reach, becomes
//! an `#error`, so a driver never opens a file and never silently misses one.
//!
//! Mistakes in directives are left in the text for the preprocessor to report.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::files::{Directive, File, Files};
use crate::preprocess::{Expander, Undecided, condition, is_switch};
use crate::source::include_notes;
use crate::token::{Symbol, Symbols, Token};
use crate::{Directory, Error, Input, Place, Settings, Source, encoding, lex, limits};

mod branches;
mod guard;
mod include;

use branches::Branches;
use guard::Once;

pub(crate) fn inline_includes(
    inputs: &[Input],
    settings: &Settings,
    symbols: &mut Symbols,
) -> Result<Source, Error> {
    let mut embedder = Embedder {
        settings,
        expander: Expander::new(settings, symbols)?,
        files: Files::default(),
        branches: Branches::default(),
        source: Source::default(),
        includes: 0,
        guards: HashMap::new(),
        wraps_has_include: false,
    };
    for input in inputs {
        let symbols = &mut *embedder.expander.symbols;
        let visit = match input {
            Input::File { path, name } => {
                Visit::of_file(embedder.files.open(path, name, symbols)?, path, name, Arc::new([]))
            }
            Input::Text { text, name, directory } => {
                let text = encoding::normalize(text)
                    .map_err(|why| Error::new(format!("cannot read `{name}`: {why}")))?;
                Visit {
                    file: embedder.files.scan(text, name, symbols)?,
                    name: name.as_str().into(),
                    directory: Directory { path: directory.clone(), name: String::new() },
                    included_from: Arc::new([]),
                }
            }
        };
        embedder.inline(&visit)?;
    }
    embedder.source.snapshot = embedder.files.snapshot;
    Ok(embedder.source)
}

/// One inclusion of a file.
struct Visit {
    file: Arc<File>,
    name: Arc<str>,
    directory: Directory,
    included_from: Arc<[Place]>,
}

impl Visit {
    fn of_file(file: Arc<File>, path: &Path, name: &str, included_from: Arc<[Place]>) -> Self {
        let parent = |path: &Path| path.parent().unwrap_or(path).to_owned();
        let directory =
            Directory { path: parent(path), name: parent(Path::new(name)).display().to_string() };
        Self { file, name: name.into(), directory, included_from }
    }

    fn place(&self, offset: usize) -> Place {
        Place { file: self.name.clone(), line: self.file.line(offset) }
    }

    fn error(&self, directive: &Directive, message: &str, notes: Vec<String>) -> Error {
        let offset = directive.span.start;
        Error::at(message, &self.place(offset), &self.file.text, offset)
            .with_notes(notes)
            .with_notes(include_notes(&self.included_from))
    }
}

struct Embedder<'a> {
    settings: &'a Settings,
    expander: Expander<'a>,
    files: Files,
    branches: Branches,
    source: Source,
    includes: usize,
    /// By file number, as a header may be included thousands of times.
    guards: HashMap<usize, (Option<Symbol>, Once)>,
    /// Some macro's body holds a `__has_include` whose operand comes from its caller.
    wraps_has_include: bool,
}

/// What takes the place of a directive.
enum Replacement {
    Line(String),
    /// The definition of the guard that stands in for `#pragma once`.
    Once,
    File(Visit),
    Refusal(Error),
}

fn once_name(file: &File) -> String {
    format!("__cl_once_{}", file.number)
}

impl Embedder<'_> {
    fn inline(&mut self, visit: &Visit) -> Result<(), Error> {
        let file = &*visit.file;
        let symbols = &*self.expander.symbols;
        let recognize = || (guard::of_file(file, symbols), guard::once(file, symbols));
        let (guard, once) = *self.guards.entry(file.number).or_insert_with(recognize);
        if guard.is_some_and(|guard| self.expander.macros.is_surely_defined(guard)) {
            return Ok(());
        }
        // `#pragma once` means nothing once files are one text, so it becomes a guard.
        if once != Once::Nowhere {
            let name = once_name(file);
            let symbol = self.expander.symbols.intern(&name);
            self.claim(symbol);
            if self.expander.macros.is_surely_defined(symbol) {
                return Ok(());
            }
            self.branches.open(Some(symbol).filter(|_| once == Once::Always));
            self.write_and_follow(visit, 0, &format!("ifndef {name}"));
        }

        let mut copied = 0;
        for (index, directive) in file.directives.iter().enumerate() {
            let guard = guard::opened_by(&file.directives[index..], self.expander.symbols);
            let Some(replacement) = self.directive(visit, directive, guard)? else { continue };
            let start = directive.span.start;
            self.write(visit, copied, &file.text[copied..start]);
            copied = directive.span.end;
            copied += usize::from(file.text[copied..].starts_with('\n'));
            match replacement {
                Replacement::Line(line) => self.write(visit, start, &line),
                Replacement::Once => {
                    self.write_and_follow(visit, start, &format!("define {}", once_name(file)));
                }
                Replacement::File(header) => self.inline(&header)?,
                Replacement::Refusal(error) => {
                    self.source.refusals.push((self.source.text().len(), error));
                    self.write(visit, start, "#error this include could not be embedded");
                }
            }
        }
        self.write(visit, copied, &file.text[copied..]);
        if once != Once::Nowhere {
            self.write_and_follow(visit, file.text.len(), "endif");
        }
        if self.source.text().len() > limits::SOURCE_SIZE {
            let message = limits::exceeded("source size in bytes", limits::SOURCE_SIZE);
            return Err(Error::new(format!("{}: {message}", visit.name)));
        }
        Ok(())
    }

    fn write(&mut self, visit: &Visit, offset: usize, text: &str) {
        self.source.push(text, visit.place(offset), &visit.included_from);
    }

    fn write_and_follow(&mut self, visit: &Visit, offset: usize, directive: &str) {
        self.write(visit, offset, &format!("#{directive}"));
        let tokens = lex::synthesize(directive, self.expander.symbols).unwrap_or_default();
        self.follow(&tokens);
    }

    fn claim(&mut self, guard: Symbol) {
        if self.expander.macros.claim(guard) {
            self.source.guards.push(self.expander.symbols.spelling(guard).clone());
        }
    }

    fn directive(
        &mut self,
        visit: &Visit,
        directive: &Directive,
        guard: Option<Symbol>,
    ) -> Result<Option<Replacement>, Error> {
        let Some(&keyword) = directive.tokens.first() else { return Ok(None) };
        match self.expander.symbols.text(keyword) {
            "include" | "include_next" | "import" => {
                return self.include(visit, directive).map(Some);
            }
            "pragma" if guard::is_pragma_once(directive, self.expander.symbols) => {
                return Ok(Some(Replacement::Once));
            }
            "if" | "ifdef" | "ifndef" => {
                if let Some(guard) = guard
                    && let name = self.expander.symbols.spelling(guard)
                    && name.starts_with('_')
                    && !is_switch(name)
                {
                    self.claim(guard);
                }
                self.branches.open(guard);
            }
            _ => {}
        }
        let resolved = self.without_has_include(visit, &directive.tokens);
        self.follow(resolved.as_ref().unwrap_or(&directive.tokens));
        Ok(resolved
            .map(|tokens| Replacement::Line(format!("#{}", self.expander.symbols.spell(&tokens)))))
    }

    /// Takes note of a directive that stays in the text. A conditional has been opened already.
    fn follow(&mut self, line: &[Token]) {
        let keyword = self.expander.symbols.spelling(line[0].symbol).clone();
        match &*keyword {
            "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" => {
                let mut holds = Some(false);
                if self.branches.leave_side(&mut self.expander.macros) {
                    holds = condition(line, &mut self.expander, &mut Undecided).unwrap_or(None);
                }
                self.branches.enter_side(holds);
            }
            "endif" => self.branches.close(&mut self.expander.macros),
            "define" | "undef" | "pragma" if self.branches.is_reachable() => {
                if let Ok(Some(name)) = self.expander.change_macros(line) {
                    self.branches.changed(name);
                }
            }
            _ => {}
        }
    }
}
