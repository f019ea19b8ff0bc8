//! A position in a run of tokens.

use crate::error::{Fault, Result};
use crate::limits;
use crate::token::{Kind, Symbols, Token};

pub(crate) struct Cursor<'a> {
    pub tokens: &'a [Token],
    pub symbols: &'a Symbols,
    pub position: usize,
    /// How deep the parser has recursed.
    pub depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token], symbols: &'a Symbols) -> Self {
        Self { tokens, symbols, position: 0, depth: 0 }
    }

    /// The token `distance` ahead. Past the end, an end token in the last one's place.
    pub fn ahead(&self, distance: usize) -> Token {
        match (self.tokens.get(self.position + distance), self.tokens.last()) {
            (Some(&token), _) => token,
            (None, Some(last)) => {
                Token { offset: last.offset, expansion: last.expansion, ..Token::END }
            }
            (None, None) => Token::END,
        }
    }

    pub fn peek(&self) -> Token {
        self.ahead(0)
    }

    /// The spelling of the next token.
    pub fn word(&self) -> &'a str {
        self.symbols.text(self.peek())
    }

    pub fn is_at_end(&self) -> bool {
        self.position >= self.tokens.len()
    }

    pub fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    pub fn eat(&mut self, punctuator: u8) -> bool {
        let found = self.peek().is(punctuator);
        self.position += usize::from(found);
        found
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word() == word;
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, punctuator: u8) -> Result<()> {
        match self.eat(punctuator) {
            true => Ok(()),
            false => self.expected(&format!("`{}`", punctuator as char)),
        }
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let message = match self.is_at_end() {
            true => format!("expected {what} after this"),
            false => format!("expected {what}, found `{}`", self.word()),
        };
        Fault::at(self.peek(), message)
    }

    /// Counts one level of recursion, which [`Cursor::ascend`] ends.
    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        match self.depth > limits::NESTING {
            true => self.too_deep(),
            false => Ok(()),
        }
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn too_deep<T>(&self) -> Result<T> {
        Fault::at(self.peek(), limits::exceeded("nesting", limits::NESTING))
    }

    /// Skips one token, or everything up to its partner if it opens a bracket.
    pub fn skip_tree(&mut self) -> Result<()> {
        let mut open: Vec<Token> = Vec::new();
        let tokens = self.tokens;
        while self.position < tokens.len() {
            let token = tokens[self.position];
            match (token.kind, token.symbol.0 as u8 as char) {
                (Kind::Unclosed, _) => return Fault::at(token, "this quote is never closed"),
                _ if token.symbol.0 > 127 => {}
                (_, '(' | '[' | '{') if open.len() == limits::NESTING => return self.too_deep(),
                (_, '(' | '[' | '{') => open.push(token),
                (_, ')' | ']' | '}') => match open.pop().map(partner) {
                    Some(closing) if token.is(closing) => {}
                    Some(closing) => return self.expect(closing),
                    None => return Fault::at(token, "this bracket closes nothing"),
                },
                _ => {}
            }
            self.position += 1;
            if open.is_empty() {
                return Ok(());
            }
        }
        match open.last() {
            Some(&token) => Fault::at(token, "this bracket is never closed"),
            None => self.expected("more"),
        }
    }

    /// Skips to the next of `stops` that is outside brackets, and returns what was skipped.
    pub fn skip_to(&mut self, stops: &[u8]) -> Result<&'a [Token]> {
        let start = self.position;
        while !stops.iter().any(|&stop| self.peek().is(stop)) {
            if self.is_at_end() {
                self.expect(stops[0])?;
            }
            self.skip_tree()?;
        }
        Ok(&self.tokens[start..self.position])
    }
}

fn partner(opening: Token) -> u8 {
    match opening.symbol.0 as u8 {
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    }
}
