//! Macro definitions, and the table of those in force.

use std::collections::HashMap;
use std::rc::Rc;

use crate::cursor::Cursor;
use crate::error::{Fault, Result};
use crate::token::{Symbol, Symbols, Token};

/// One item of a replacement list.
#[derive(Clone, Copy)]
pub(super) enum Piece {
    Token(Token),
    /// A parameter, by index.
    Parameter(Token, usize),
    /// `#` and a parameter.
    Stringified(Token, usize),
    /// `##`.
    Paste,
    /// `__VA_OPT__`, and how many of the next pieces are inside it.
    Optional(usize),
}

pub(super) enum Macro {
    Object(Vec<Piece>),
    Function { parameters: usize, variadic: bool, body: Vec<Piece> },
    Line,
    File,
    Counter,
}

impl Macro {
    /// Parses what follows the name in a `#define`.
    pub fn parse(tokens: &[Token], symbols: &Symbols) -> Result<Self> {
        let mut cursor = Cursor::new(tokens, symbols);
        if cursor.peek().spaced || !cursor.eat(b'(') {
            return Ok(Self::Object(pieces(cursor, None, false)?));
        }
        let mut names = HashMap::new();
        let mut variadic = false;
        while !cursor.eat(b')') {
            if !names.is_empty() {
                cursor.expect(if variadic { b')' } else { b',' })?;
            }
            let name = cursor.peek().is_identifier().then(|| cursor.advance().symbol);
            variadic = cursor.peek().symbol == Symbol::ELLIPSIS;
            if variadic {
                cursor.advance();
            } else if name.is_none() {
                return cursor.expected("the name of a parameter");
            }
            if names.insert(name.unwrap_or(Symbol::VA_ARGS), names.len()).is_some() {
                return Fault::at(tokens[cursor.position - 1], "two parameters have this name");
            }
        }
        let body = pieces(cursor, Some(&names), variadic)?;
        Ok(Self::Function { parameters: names.len(), variadic, body })
    }
}

fn pieces(
    mut cursor: Cursor,
    parameters: Option<&HashMap<Symbol, usize>>,
    variadic: bool,
) -> Result<Vec<Piece>> {
    let index =
        |token: Token| parameters.filter(|_| token.is_identifier())?.get(&token.symbol).copied();
    let mut body = Vec::new();
    while !cursor.is_at_end() {
        let token = cursor.advance();
        if variadic && token.symbol == Symbol::VA_OPT {
            cursor.expect(b'(')?;
            let inside = Cursor::new(parenthesized(&mut cursor)?, cursor.symbols);
            let inside = pieces(inside, parameters, false)?;
            body.push(Piece::Optional(inside.len()));
            body.extend(inside);
            continue;
        }
        body.push(if token.symbol == Symbol::PASTE {
            if body.is_empty() || cursor.is_at_end() {
                return Fault::at(token, "`##` needs a token on each side");
            }
            Piece::Paste
        } else if token.is(b'#') && parameters.is_some() {
            match index(cursor.advance()) {
                Some(index) => Piece::Stringified(token, index),
                None => return Fault::at(token, "`#` must be followed by a parameter"),
            }
        } else {
            index(token).map_or(Piece::Token(token), |index| Piece::Parameter(token, index))
        });
    }
    Ok(body)
}

/// Reads past the `)` of an open parenthesis, and returns what came before it.
fn parenthesized<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [Token]> {
    let (start, mut depth) = (cursor.position, 1);
    while depth > 0 {
        if cursor.is_at_end() {
            cursor.expect(b')')?;
        }
        let token = cursor.advance();
        depth = depth + usize::from(token.is(b'(')) - usize::from(token.is(b')'));
    }
    Ok(&cursor.tokens[start..cursor.position - 1])
}

/// What is known about one name.
#[derive(Clone, Default)]
pub(super) struct Entry {
    pub definition: Option<Rc<Macro>>,
    pub predefined: bool,
    /// It is being expanded, and so does not expand again.
    pub active: bool,
    /// The source has decided about it, so no device does.
    pub claimed: bool,
    /// Its definition depends on a branch that a device decides.
    pub unknown_body: bool,
    /// So does whether it has one.
    pub unknown_presence: bool,
}

#[derive(Default)]
pub(crate) struct Macros {
    /// Indexed by symbol.
    pub(super) entries: Vec<Entry>,
    /// What `#pragma push_macro` has set aside.
    saved: HashMap<Symbol, Vec<Entry>>,
    /// The entries as they were at the start of the current [part](crate::part_bounds).
    outside: Option<Vec<Entry>>,
}

impl Macros {
    pub(super) fn entry(&mut self, name: Symbol) -> &mut Entry {
        let index = name.0 as usize;
        if index >= self.entries.len() {
            self.entries.resize(index + 1, Entry::default());
        }
        &mut self.entries[index]
    }

    pub(super) fn set(&mut self, name: Symbol, definition: Option<Macro>) {
        let definition = definition.map(Rc::new);
        *self.entry(name) = Entry { definition, claimed: true, ..Entry::default() };
    }

    pub(super) fn save(&mut self, name: Symbol) {
        let entry = Entry { active: false, ..self.entry(name).clone() };
        self.saved.entry(name).or_default().push(entry);
    }

    pub(super) fn restore(&mut self, name: Symbol) {
        if let Some(entry) = self.saved.get_mut(&name).and_then(Vec::pop) {
            *self.entry(name) = entry;
        }
    }

    /// Starts a [part](crate::part_bounds), or ends one.
    pub(super) fn bound_part(&mut self, is_start: bool) {
        if let Some(outside) = self.outside.take() {
            self.entries = outside;
        }
        self.outside = is_start.then(|| self.entries.clone());
    }

    /// Says that no device defines `name`, and returns whether that is news.
    pub fn claim(&mut self, name: Symbol) -> bool {
        !std::mem::replace(&mut self.entry(name).claimed, true)
    }

    /// Makes `name` unknown, apart from its being defined if `stays_defined`.
    pub fn doubt(&mut self, name: Symbol, stays_defined: bool) {
        let entry = self.entry(name);
        entry.unknown_body = true;
        entry.unknown_presence |= !stays_defined || entry.definition.is_none();
    }

    /// The macros that the source or its settings define.
    pub fn own(&self) -> impl Iterator<Item = Symbol> {
        let entries = (0..).map(Symbol).zip(&self.entries);
        let own = entries.filter(|(_, entry)| entry.definition.is_some() && !entry.predefined);
        own.map(|(name, _)| name)
    }

    pub fn is_surely_defined(&mut self, name: Symbol) -> bool {
        let entry = self.entry(name);
        entry.definition.is_some() && !entry.unknown_presence
    }
}
