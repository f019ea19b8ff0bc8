//! C's nested scopes, for one of its name spaces.

use crate::token::{Symbol, Symbols};

/// What each name stands for at the parser's position.
pub(crate) struct Scopes<T> {
    /// By the number of the name's symbol, each with how many scopes were open at its declaration.
    meanings: Vec<Option<(T, usize)>>,
    /// Each name that an open scope has declared, with the meaning that the declaration hides.
    hidden: Vec<(Symbol, Option<(T, usize)>)>,
    /// For each open scope, the length that `hidden` had when it was entered.
    starts: Vec<usize>,
}

impl<T> Scopes<T> {
    pub fn new(symbols: &Symbols) -> Self {
        let meanings = std::iter::repeat_with(|| None).take(symbols.len()).collect();
        Self { meanings, hidden: Vec::new(), starts: Vec::new() }
    }

    pub fn get(&self, name: Symbol) -> Option<&T> {
        self.meanings[name.0 as usize].as_ref().map(|(meaning, _)| meaning)
    }

    /// Whether the innermost scope has declared `name`.
    pub fn is_innermost(&self, name: Symbol) -> bool {
        matches!(self.meanings[name.0 as usize], Some((_, depth)) if depth == self.starts.len())
    }

    pub fn declare(&mut self, name: Symbol, meaning: T) {
        let earlier = self.meanings[name.0 as usize].replace((meaning, self.starts.len()));
        if !self.starts.is_empty() {
            self.hidden.push((name, earlier));
        }
    }

    /// Every name that has a meaning.
    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &T)> {
        (0..).zip(&self.meanings).filter_map(|(name, one)| Some((Symbol(name), &one.as_ref()?.0)))
    }

    /// Opens a scope, and returns how many were open before.
    pub fn enter(&mut self) -> usize {
        self.starts.push(self.hidden.len());
        self.starts.len() - 1
    }

    /// Closes all scopes but the outermost `open`.
    pub fn leave(&mut self, open: usize) {
        let Some(&start) = self.starts.get(open) else { return };
        self.starts.truncate(open);
        for (name, earlier) in self.hidden.drain(start..).rev() {
            self.meanings[name.0 as usize] = earlier;
        }
    }
}
