//! Picks out the pragmas that the parser heeds, and spells each as one symbol.

use super::Preprocessor;
use crate::error::{Fault, Result};
use crate::lex;
use crate::token::{Kind, Symbol, Token};

impl Preprocessor<'_> {
    /// Takes the tokens after `#pragma`.
    pub(super) fn pragma(&mut self, tokens: &[Token]) -> Result<Option<Symbol>> {
        let symbols = &*self.expander.symbols;
        let words = Vec::from_iter(tokens.iter().map(|&token| symbols.text(token)));
        let text = match words[..] {
            ["pack", ..] => format!("pack{}", self.expanded(&tokens[1..])?),
            // Apple's `#pragma options align=…` amounts to a `#pragma pack`.
            [.., "align", "=", "packed"] => "pack(push, 1)".into(),
            [.., "align", "=", "natural" | "native" | "power"] => "pack(push, 0)".into(),
            [.., "align", "=", "reset"] => "pack(pop)".into(),
            _ if !self.reads_bodies => return Ok(None),
            ["unroll", ..] => format!("unroll {}", self.expanded(&tokens[1..])?),
            ["nounroll"] => "unroll 1".into(),
            ["OPENCL" | "STDC", ..] => words[1..].join(" "),
            _ => return Ok(None),
        };
        Ok(Some(self.expander.symbols.intern(&text)))
    }

    /// Takes a `_Pragma`, and the index in the output at which its operand starts.
    pub(super) fn pragma_operator(&mut self, at: Token, operand: usize) -> Result<Option<Symbol>> {
        match self.output[operand..] {
            [open, text, close, ..]
                if open.is(b'(') && text.kind == Kind::String && close.is(b')') =>
            {
                let text = lex::unquote(self.expander.symbols.text(text));
                let tokens = lex::synthesize(&text, self.expander.symbols);
                self.pragma(&tokens.unwrap_or_default())
            }
            _ => Fault::at(at, "`_Pragma` takes one string in parentheses"),
        }
    }

    fn expanded(&mut self, tokens: &[Token]) -> Result<String> {
        let mut expanded = Vec::new();
        self.expander.expand(tokens, &mut expanded)?;
        Ok(self.expander.symbols.spell(&expanded))
    }
}
