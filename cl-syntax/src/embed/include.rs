//! Works out which file an `#include` or a `__has_include` means.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Embedder, Replacement, Visit};
use crate::files::Directive;
use crate::source::include_notes;
use crate::token::{Kind, Symbol, Token};
use crate::{Error, OPEN, Place, limits};

impl Embedder<'_> {
    pub(super) fn include(
        &mut self,
        visit: &Visit,
        directive: &Directive,
    ) -> Result<Replacement, Error> {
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
        let Some(header) = self.header(visit, &directive.tokens[1..]) else {
            let message = "an include needs \"file\", <file>, or a macro that gives one of them \
                           and does not depend on the device or on a Rust value";
            return refuse(message, Vec::new());
        };
        let is_next = self.expander.symbols.text(directive.tokens[0]) == "include_next";
        let (path, name) = match self.find(visit, &header, is_next) {
            Ok(found) => found,
            Err(tried) => {
                let notes = tried.iter().map(|path| format!("tried {}", path.display()));
                let notes =
                    notes.chain(["name the folder that has it with `include_dir(\"…\")`".into()]);
                return refuse(&format!("cannot find the header {header}"), notes.collect());
            }
        };
        let chain = visit.included_from.iter().cloned();
        let chain: Arc<[Place]> = chain.chain([visit.place(directive.span.start)]).collect();
        Ok(match self.files.open(&path, &name, self.expander.symbols) {
            Ok(file) => Replacement::File(Visit::of_file(file, &path, &name, chain)),
            Err(error) => Replacement::Refusal(error.with_notes(include_notes(&chain))),
        })
    }

    /// `line` with each `__has_include(…)` answered, since the driver will have no files to look at.
    pub(super) fn without_has_include(
        &mut self,
        visit: &Visit,
        line: &[Token],
    ) -> Option<Vec<Token>> {
        let resolved = self.resolve_has_include(visit, line);
        let line = resolved.as_deref().unwrap_or(line);
        let symbols = &*self.expander.symbols;
        match symbols.text(line[0]) {
            "define" => {
                let mut body = line.iter().skip(2);
                self.wraps_has_include |= body.any(|token| token.symbol == Symbol::HAS_INCLUDE);
            }
            "if" | "elif" if self.wraps_has_include => {
                return self.resolve_in_expansion(visit, line).or(resolved);
            }
            _ => {}
        }
        resolved
    }

    fn resolve_in_expansion(&mut self, visit: &Visit, line: &[Token]) -> Option<Vec<Token>> {
        let expanded = self.expander.expand_condition(line).ok()??;
        let is_open =
            expanded.iter().any(|&token| self.expander.symbols.text(token).contains(OPEN));
        let resolved = self.resolve_has_include(visit, &expanded).filter(|_| !is_open)?;
        // Tokens from different macros must not run together when they are spelled.
        let spaced = |(token, index)| Token { spaced: index > 0, ..token };
        Some(resolved.into_iter().zip(0..).map(spaced).collect())
    }

    fn resolve_has_include(&mut self, visit: &Visit, line: &[Token]) -> Option<Vec<Token>> {
        let asks = |pair: &[Token]| pair[0].symbol == Symbol::HAS_INCLUDE && pair[1].is(b'(');
        let mut resolved: Option<Vec<Token>> = None;
        let mut rest = line;
        while let Some(start) = rest.windows(2).position(asks)
            && let Some(length) = rest[start..].iter().position(|token| token.is(b')'))
            && let Some(header) = self.header(visit, &rest[start + 2..start + length])
        {
            let digit = if self.find(visit, &header, false).is_ok() { b'1' } else { b'0' };
            let tokens = resolved.get_or_insert_default();
            tokens.extend(&rest[..start]);
            let symbol = Symbol(digit.into());
            tokens.push(Token { kind: Kind::Number, symbol, spaced: true, ..rest[start] });
            rest = &rest[start + length + 1..];
        }
        resolved.map(|tokens| [&tokens, rest].concat())
    }

    /// The header that `tokens` name, with its quotes or angle brackets.
    fn header(&mut self, visit: &Visit, tokens: &[Token]) -> Option<String> {
        let tokens = match tokens.first()? {
            first if self.expander.symbols.text(*first) == "__FILE__" => {
                return Some(format!("\"{}\"", Path::new(&*visit.name).file_name()?.display()));
            }
            first if first.is_identifier() => self.expander.expand_if_certain(tokens).ok()??,
            _ => tokens.to_vec(),
        };
        let first = *tokens.first()?;
        let length = match first.kind {
            _ if first.is(b'<') => tokens.iter().position(|token| token.is(b'>'))? + 1,
            Kind::String if self.expander.symbols.text(first).starts_with('"') => 1,
            _ => return None,
        };
        Some(self.expander.symbols.spell(&tokens[..length]))
    }

    fn find(
        &mut self,
        visit: &Visit,
        header: &str,
        is_next: bool,
    ) -> Result<(PathBuf, String), Vec<PathBuf>> {
        let (own, searched) = (&visit.directory, &self.settings.include_dirs);
        let path = &header[1..header.len() - 1];
        if is_next {
            let here = searched.iter().position(|directory| own.path.starts_with(&directory.path));
            return self.files.find(path, searched[here.map_or(0, |index| index + 1)..].iter());
        }
        // `<file>` is also looked for beside its includer, last: hosts commonly pass `-I.`.
        let first = header.starts_with('"').then_some(own);
        self.files.find(path, first.into_iter().chain(searched).chain([own]))
    }
}
