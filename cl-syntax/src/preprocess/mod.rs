//! C99's preprocessor, over a [`Source`] whose includes are already inlined.

use std::collections::HashMap;
use std::ops::Range;

use crate::error::{Fault, Result};
use crate::read::{PART_END, PART_START};
use crate::token::{Kind, Symbol, Token};
use crate::{Error, Source};

mod condition;
mod expand;
mod given;
mod history;
mod macros;
mod position;
mod pragma;
mod predefined;
mod substitute;

pub(crate) use condition::{Oracle, Undecided, condition};
pub(crate) use expand::{Expander, Expansions};
pub(crate) use given::Given;
pub(crate) use history::{History, Snapshot};
pub(crate) use macros::Macros;
pub(crate) use predefined::{DEVICE_VERSION, is_device_macro, is_switch};

/// The answers given so far to questions that only a device can settle.
#[derive(Clone, Default)]
pub(crate) struct Assumptions {
    pub answers: Vec<(String, bool)>,
    indices: HashMap<String, usize>,
    /// The questions asked since this was last emptied, as indices into `answers`.
    asked: Vec<usize>,
}

impl Assumptions {
    pub fn new(answers: Vec<(String, bool)>) -> Self {
        let indices = answers.iter().map(|(question, _)| question.clone()).zip(0..).collect();
        Self { answers, indices, asked: Vec::new() }
    }
}

impl Oracle for Assumptions {
    fn answer(&mut self, question: &str, typical: bool) -> Option<bool> {
        let index = *self.indices.entry(question.into()).or_insert_with(|| {
            self.answers.push((question.into(), typical));
            self.answers.len() - 1
        });
        self.asked.push(index);
        Some(self.answers[index].1)
    }
}

/// A conditional whose outcome was assumed.
#[derive(Default)]
pub(crate) struct Fork {
    /// Indices into [`Assumptions::answers`].
    pub questions: Vec<usize>,
    /// Its bytes in the source.
    pub span: Range<u32>,
    /// Some side of it holds a directive that outlasts it, such as `#define`.
    pub has_effects: bool,
    /// Some side of it holds C.
    pub has_text: bool,
}

/// One `#if` with its `#elif`s and `#else`.
struct Group {
    opening: Token,
    active: bool,
    exhausted: bool,
    had_else: bool,
    fork: Fork,
}

pub(crate) struct Preprocessor<'a> {
    pub expander: Expander<'a>,
    pub assumptions: Assumptions,
    pub given: Given<'a>,
    pub history: History,
    pub forks: Vec<Fork>,
    /// Each pragma that the parser heeds, after the index of the output token that follows it.
    pub pragmas: Vec<(usize, Symbol)>,
    /// Whether the pragmas that only bodies heed are wanted too.
    pub reads_bodies: bool,
    source: &'a Source,
    groups: Vec<Group>,
    /// Text that has been let through, and is expanded before the macros next change.
    unexpanded: Vec<Token>,
    output: Vec<Token>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(
        source: &'a Source,
        mut expander: Expander<'a>,
        assumptions: Assumptions,
        given: Given<'a>,
    ) -> Self {
        for guard in &source.guards {
            expander.macros.claim(expander.symbols.intern(guard));
        }
        expander.source = Some(source);
        Self {
            expander,
            assumptions,
            given,
            history: History::default(),
            forks: Vec::new(),
            pragmas: Vec::new(),
            reads_bodies: false,
            source,
            groups: Vec::new(),
            unexpanded: Vec::new(),
            output: Vec::new(),
        }
    }

    /// Preprocesses the source's tokens.
    pub fn run(&mut self, tokens: &[Token]) -> Result<Vec<Token>, Error> {
        let result = self.lines(tokens);
        // After an error, the conditionals around it are the ones worth trying another way.
        while let Some(mut group) = self.groups.pop() {
            group.fork.has_effects = true;
            self.forks.push(group.fork);
        }
        result.map_err(|fault| {
            let is_here = |(offset, _): &&(usize, _)| *offset == fault.token.offset as usize;
            match self.source.refusals.iter().find(is_here) {
                Some((_, error)) => error.clone(),
                None => self.explain(&fault),
            }
        })
    }

    pub fn explain(&self, fault: &Fault) -> Error {
        self.source.explain(fault, &self.expander.expansions, self.expander.symbols)
    }

    fn lines(&mut self, tokens: &[Token]) -> Result<Vec<Token>> {
        let mut start = 0;
        while start < tokens.len() {
            let is_directive = tokens[start].is(b'#');
            let mut end = start + 1;
            while end < tokens.len()
                && !(tokens[end].starts_line && (is_directive || tokens[end].is(b'#')))
            {
                end += 1;
            }
            if is_directive {
                self.directive(tokens[start], &tokens[start + 1..end])?;
            } else {
                if self.is_active() {
                    self.unexpanded.extend_from_slice(&tokens[start..end]);
                }
                if let Some(group) = self.groups.last_mut() {
                    group.fork.has_text = true;
                }
            }
            start = end;
        }
        if let Some(group) = self.groups.last() {
            return Fault::at(group.opening, "this conditional has no `#endif`");
        }
        self.flush()?;
        // Whatever is left is a call that is never closed, and this reports it.
        self.expander.expand(&self.unexpanded, &mut self.output)?;
        Ok(std::mem::take(&mut self.output))
    }

    fn is_active(&self) -> bool {
        self.groups.last().is_none_or(|group| group.active)
    }

    fn directive(&mut self, hash: Token, line: &[Token]) -> Result<()> {
        let Some(&first) = line.first() else { return Ok(()) };
        let keyword = self.expander.symbols.spelling(first.symbol).clone();
        let pragma = line.get(1).filter(|_| &*keyword == "pragma");
        let pragma = pragma.map(|token| self.expander.symbols.spelling(token.symbol).clone());
        match (&*keyword, pragma.as_deref()) {
            ("if" | "ifdef" | "ifndef", _) => {
                let (span, exhausted) = (hash.offset..u32::MAX, !self.is_active());
                let fork = Fork { span, ..Fork::default() };
                let group =
                    Group { opening: hash, active: false, exhausted, had_else: false, fork };
                self.groups.push(group);
                self.next_side(line, false)
            }
            ("elif" | "elifdef" | "elifndef" | "else", _) => {
                self.next_side(line, &*keyword == "else")
            }
            ("endif", _) => self.close(first),
            ("define" | "undef", _) | (_, Some("push_macro" | "pop_macro")) => {
                if self.takes_effect() {
                    self.flush()?;
                    if pragma.is_none() && !self.reads_bodies {
                        self.history.note(line, hash.offset, &mut self.expander);
                    }
                    self.expander.change_macros(line)?;
                    if pragma.is_none() {
                        self.given.note(line, self.expander.symbols);
                    }
                }
                Ok(())
            }
            // A function's own source is first read without bodies, and so cannot end its part.
            (_, Some(PART_START | PART_END)) if !self.reads_bodies => {
                Fault::at(line[1], "this pragma is reserved")
            }
            (_, Some(name @ (PART_START | PART_END))) if self.is_active() => {
                self.flush()?;
                self.expander.macros.bound_part(name == PART_START);
                self.pragmas.push((self.output.len(), line[1].symbol));
                Ok(())
            }
            (_, Some(name)) => {
                let is_packing = matches!(name, "pack" | "options" | "align");
                if if is_packing { self.takes_effect() } else { self.is_active() }
                    && let Some(symbol) = self.pragma(&line[1..])?
                {
                    self.unexpanded.push(Token { kind: Kind::Pragma, symbol, ..first });
                }
                Ok(())
            }
            ("pragma" | "warning" | "ident" | "sccs", _) => Ok(()),
            _ if !self.is_active() => Ok(()),
            _ if first.kind == Kind::Number || &*keyword == "line" => {
                self.flush()?;
                self.expander.renumber(hash, &line[usize::from(first.is_identifier())..])
            }
            ("error", _) => Fault::at(hash, format!("#{}", self.expander.symbols.spell(line))),
            _ => Fault::at(first, format!("`#{keyword}` is not a directive")),
        }
    }

    /// Notes a directive that outlasts its conditional, and says whether it is reached.
    fn takes_effect(&mut self) -> bool {
        if let Some(group) = self.groups.last_mut() {
            group.fork.has_effects = true;
        }
        self.is_active()
    }

    fn next_side(&mut self, line: &[Token], is_else: bool) -> Result<()> {
        let Some(group) = self.groups.last_mut() else {
            return Fault::at(line[0], "there is no `#if` for this");
        };
        if group.had_else {
            return Fault::at(line[0], "this conditional has had its `#else`");
        }
        group.had_else = is_else;
        group.active = false;
        if !group.exhausted {
            let holds = condition(line, &mut self.expander, &mut self.assumptions);
            group.fork.questions.append(&mut self.assumptions.asked);
            group.active = holds? == Some(true);
            group.exhausted = group.active;
        }
        Ok(())
    }

    fn close(&mut self, endif: Token) -> Result<()> {
        let Some(Group { mut fork, .. }) = self.groups.pop() else {
            return Fault::at(endif, "there is no `#if` for this");
        };
        fork.span.end = endif.offset;
        if let Some(outer) = self.groups.last_mut() {
            outer.fork.has_effects |= fork.has_effects;
            outer.fork.has_text |= fork.has_text;
        }
        if !fork.questions.is_empty() {
            self.forks.push(fork);
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let mut next = self.output.len();
        self.unexpanded = self.expander.expand_part(&self.unexpanded, &mut self.output)?;

        // Pragmas are taken out, so that the parser meets none in the middle of a declaration.
        let mut kept = next;
        while next < self.output.len() {
            let mut token = self.output[next];
            next += 1;
            if token.symbol.0 == Symbol::PRAGMA.0 {
                let pragma = self.pragma_operator(token, next)?;
                next += 3;
                let Some(symbol) = pragma else { continue };
                token = Token { kind: Kind::Pragma, symbol, ..token };
            }
            if let Kind::Pragma = token.kind {
                self.pragmas.push((kept, token.symbol));
            } else {
                self.output[kept] = token;
                kept += 1;
            }
        }
        self.output.truncate(kept);
        Ok(())
    }
}
