//! Inlines every include that some device could reach, and leaves the conditionals as they are.
//!
//! Only directives are looked at. A condition is true, false or unknown, and both sides of an
//! unknown one are followed. A macro that such a side changes is known until the side ends, and
//! unknown after it. An include that cannot be inlined, or that no device should reach, becomes
//! an `#error`, so a driver never opens a file and never silently misses one.
//!
//! Mistakes in directives are left in the text for the preprocessor to report.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::files::{Directive, File, Files};
use crate::preprocess::{Expander, Undecided, condition};
use crate::source::include_notes;
use crate::token::{Kind, Symbol, Symbols, Token};
use crate::{Directory, Error, Input, Place, Settings, Source, encoding, lex, limits};

mod branches;
mod guard;

use branches::Branches;

pub(crate) fn embed(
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
    };
    for input in inputs {
        let symbols = &mut *embedder.expander.symbols;
        let visit = match input {
            Input::File { path, name } => {
                Visit::of_file(embedder.files.open(path, name, symbols)?, path, name, Rc::new([]))
            }
            Input::Text { text, name, directory } => {
                let text = encoding::normalize(text)
                    .map_err(|why| Error::new(format!("cannot read `{name}`: {why}")))?;
                Visit {
                    file: embedder.files.scan(text, name, symbols)?,
                    name: name.as_str().into(),
                    directory: Directory { path: directory.clone(), name: String::new() },
                    included_from: Rc::new([]),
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
    file: Rc<File>,
    name: Rc<str>,
    directory: Directory,
    included_from: Rc<[Place]>,
}

impl Visit {
    fn of_file(file: Rc<File>, path: &Path, name: &str, included_from: Rc<[Place]>) -> Self {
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
}

/// What takes the place of a directive.
enum Replacement {
    Line(String),
    File(Visit),
    Refusal(Error),
}

impl Embedder<'_> {
    fn inline(&mut self, visit: &Visit) -> Result<(), Error> {
        let file = &*visit.file;
        let guard = guard::of_file(file, self.expander.symbols);
        if guard.is_some_and(|guard| self.expander.macros.is_surely_defined(guard)) {
            return Ok(());
        }
        // `#pragma once` means nothing once files are one text, so it becomes a guard.
        let once = guard::has_pragma_once(file, self.expander.symbols);
        if once {
            let name = format!("__cl_once_{}", file.number);
            let symbol = self.expander.symbols.intern(&name);
            self.claim(symbol);
            if self.expander.macros.is_surely_defined(symbol) {
                return Ok(());
            }
            self.branches.open(Some(symbol));
            self.write_and_follow(visit, 0, &format!("ifndef {name}"));
            self.write_and_follow(visit, 0, &format!("define {name}"));
        }

        let mut copied = 0;
        for (index, directive) in file.directives.iter().enumerate() {
            let guard = guard::opened_by(&file.directives[index..], self.expander.symbols);
            let Some(replacement) = self.directive(visit, directive, guard)? else {
                continue;
            };
            let start = directive.span.start;
            self.write(visit, copied, &file.text[copied..start]);
            copied = directive.span.end;
            copied += usize::from(file.text[copied..].starts_with('\n'));
            match replacement {
                Replacement::Line(line) => self.write(visit, start, &line),
                Replacement::File(header) => self.inline(&header)?,
                Replacement::Refusal(error) => {
                    self.source.refusals.push((self.source.text().len(), error));
                    self.write(visit, start, "#error this include could not be embedded");
                }
            }
        }
        self.write(visit, copied, &file.text[copied..]);
        if once {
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
            self.source.guards.push(guard);
        }
    }

    fn directive(
        &mut self,
        visit: &Visit,
        directive: &Directive,
        guard: Option<Symbol>,
    ) -> Result<Option<Replacement>, Error> {
        let Some(&keyword) = directive.tokens.first() else {
            return Ok(None);
        };
        match self.expander.symbols.text(keyword) {
            "include" | "include_next" | "import" => {
                return self.include(visit, directive).map(Some);
            }
            "pragma" if guard::is_pragma_once(directive, self.expander.symbols) => {
                return Ok(Some(Replacement::Line(String::new())));
            }
            "if" | "ifdef" | "ifndef" => {
                if let Some(guard) = guard
                    && self.expander.symbols.spelling(guard).starts_with('_')
                {
                    self.claim(guard);
                }
                self.branches.open(guard);
            }
            _ => {}
        }
        let resolved = self.resolve_has_include(visit, &directive.tokens);
        self.follow(resolved.as_ref().unwrap_or(&directive.tokens));
        Ok(resolved
            .map(|tokens| Replacement::Line(format!("#{}", self.expander.symbols.spell(&tokens)))))
    }

    /// Takes note of a directive that stays in the text. A conditional has been opened already.
    fn follow(&mut self, line: &[Token]) {
        let keyword = self.expander.symbols.spelling(line[0].symbol).clone();
        match &*keyword {
            "if" | "ifdef" | "ifndef" | "elif" | "else" => {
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

    /// Answers each `__has_include(…)` here, since the driver will have no files to look at.
    fn resolve_has_include(&mut self, visit: &Visit, line: &[Token]) -> Option<Vec<Token>> {
        let has_include = self.expander.symbols.intern("__has_include");
        let asks = |pair: &[Token]| pair[0].symbol == has_include && pair[1].is(b'(');
        let mut resolved: Option<Vec<Token>> = None;
        let mut rest = line;
        while let Some(start) = rest.windows(2).position(asks)
            && let Some(length) = rest[start..].iter().position(|token| token.is(b')'))
            && let Some(header) = self.header(&rest[start + 2..start + length])
        {
            let digit = if self.find(visit, &header).is_ok() { b'1' } else { b'0' };
            let tokens = resolved.get_or_insert_default();
            tokens.extend(&rest[..start]);
            tokens.push(Token {
                kind: Kind::Number,
                symbol: Symbol(digit.into()),
                spaced: true,
                ..rest[start]
            });
            rest = &rest[start + length + 1..];
        }
        resolved.map(|tokens| [&tokens, rest].concat())
    }

    fn include(&mut self, visit: &Visit, directive: &Directive) -> Result<Replacement, Error> {
        if !self.branches.is_reachable() {
            let line = "#error this include was not embedded: no device was expected to reach it";
            return Ok(Replacement::Line(line.into()));
        }
        self.includes += 1;
        for (what, count, limit) in [
            ("include depth", visit.included_from.len() + 1, limits::INCLUDE_DEPTH),
            ("includes", self.includes, limits::INCLUDES),
        ] {
            if count > limit {
                return Err(visit.error(directive, &limits::exceeded(what, limit), Vec::new()));
            }
        }
        let refuse =
            |message: &str, notes| Ok(Replacement::Refusal(visit.error(directive, message, notes)));
        let Some(header) = self.header(&directive.tokens[1..]) else {
            let message = "an include needs \"file\", <file>, or a macro that gives one of them \
                           and does not depend on the device or on a Rust value";
            return refuse(message, Vec::new());
        };
        let (path, name) = match self.find(visit, &header) {
            Ok(found) => found,
            Err(tried) => {
                let notes = tried.iter().map(|path| format!("tried {}", path.display()));
                return refuse(&format!("cannot find the header {header}"), notes.collect());
            }
        };
        let chain = visit.included_from.iter().cloned();
        let chain: Rc<[Place]> = chain.chain([visit.place(directive.span.start)]).collect();
        Ok(match self.files.open(&path, &name, self.expander.symbols) {
            Ok(file) => Replacement::File(Visit::of_file(file, &path, &name, chain)),
            Err(error) => Replacement::Refusal(error.with_notes(include_notes(&chain))),
        })
    }

    /// The header that `tokens` name, with its quotes or angle brackets.
    fn header(&mut self, tokens: &[Token]) -> Option<String> {
        let tokens = match tokens.first()? {
            first if first.is_identifier() => self.expander.expand_if_certain(tokens).ok()??,
            _ => tokens.to_vec(),
        };
        let length = match tokens.first()? {
            first if first.is(b'<') => tokens.iter().position(|token| token.is(b'>'))? + 1,
            first
                if self.expander.symbols.text(*first).starts_with('"')
                    && first.kind == Kind::String =>
            {
                1
            }
            _ => return None,
        };
        Some(self.expander.symbols.spell(&tokens[..length]))
    }

    fn find(&mut self, visit: &Visit, header: &str) -> Result<(PathBuf, String), Vec<PathBuf>> {
        // `<file>` is also looked for beside its includer, last: hosts commonly pass `-I.`.
        let own = &visit.directory;
        let first = header.starts_with('"').then_some(own);
        let directories = first.into_iter().chain(&self.settings.include_dirs).chain([own]);
        self.files.find(&header[1..header.len() - 1], directories)
    }
}
