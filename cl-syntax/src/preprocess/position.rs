//! `__LINE__`, `__FILE__` and `__COUNTER__`, and the `#line` that changes the first two.

use std::collections::HashMap;

use super::Expander;
use super::macros::Macro;
use crate::error::Result;
use crate::token::{Kind, Symbol, Token};

#[derive(Default)]
pub(super) struct Position {
    counter: usize,
    /// For each inclusion of a file, what `#line` has added to its lines and the name it gave.
    renumbered: HashMap<usize, (i64, Option<Symbol>)>,
}

impl Expander<'_> {
    pub(super) fn dynamic(&mut self, which: &Macro, call: Token) -> Token {
        let Some(source) = self.source else {
            self.met_unknown = true;
            return Token { kind: Kind::Number, symbol: Symbol(b'0'.into()), ..call };
        };
        let site = self.expansions.site(call);
        let place = source.place(site);
        let renumbered = self.position.renumbered.get(&source.inclusion(site));
        let (kind, text) = match (which, renumbered.copied().unwrap_or_default()) {
            (Macro::File, (_, Some(name))) => {
                (Kind::String, self.symbols.spelling(name).to_string())
            }
            (Macro::File, _) => (Kind::String, format!("{:?}", place.file)),
            (Macro::Line, (shift, _)) => (Kind::Number, (place.line as i64 + shift).to_string()),
            _ => {
                self.position.counter += 1;
                (Kind::Number, (self.position.counter - 1).to_string())
            }
        };
        Token { kind, symbol: self.symbols.intern(&text), ..call }
    }

    /// Carries out a `#line`. Messages ignore it, as they show the file that the user can open.
    pub(super) fn renumber(&mut self, hash: Token, operands: &[Token]) -> Result<()> {
        let mut tokens = Vec::new();
        self.expand(operands, &mut tokens)?;
        let number = tokens.first().and_then(|&token| self.symbols.text(token).parse::<u32>().ok());
        if let Some((number, source)) = number.zip(self.source) {
            let next_line = source.place(hash.offset).line as i64 + 1;
            let (shift, name) =
                self.position.renumbered.entry(source.inclusion(hash.offset)).or_default();
            *shift = i64::from(number) - next_line;
            *name = tokens.get(1).map(|token| token.symbol).or(*name);
        }
        Ok(())
    }
}
