//! Notices when a source redefines a macro that it was given.
//!
//! C compilers only warn of that, and go on with the source's definition.

use crate::error::Fault;
use crate::token::{Symbols, Token};
use crate::{Define, OPEN};

pub(crate) struct Given<'a> {
    /// The macros that the source may not change.
    defines: Vec<&'a Define>,
    /// The first `#define` that changes one.
    pub redefinition: Option<Fault>,
}

impl<'a> Given<'a> {
    pub fn new(defines: &'a [Define]) -> Self {
        Self { defines: defines.iter().collect(), redefinition: None }
    }

    /// Takes a well-formed `define` or `undef` line, from its keyword on.
    pub fn note(&mut self, line: &[Token], symbols: &Symbols) {
        let name = symbols.text(line[1]);
        let is_it = |define: &&Define| define.head().split('(').next() == Some(name);
        let Some(index) = self.defines.iter().position(is_it) else { return };
        let define = self.defines[index];
        if symbols.text(line[0]) == "undef" {
            // The caller goes on using the value of an open macro, so that one stays protected.
            if !define.body().contains(OPEN) {
                self.defines.remove(index);
            }
            return;
        }
        let has_parameters = line.get(2).is_some_and(|next| next.is(b'(') && !next.spaced);
        let is_same = has_parameters == define.head().contains('(')
            && symbols.spell(&line[1..]).replace(' ', "")
                == [define.head(), define.body()].concat().replace(' ', "");
        if !is_same {
            let message = format!(
                "this overrides the `{name}` that Rust gives the source; \
                 put it under `#ifndef {name}` to make it a default"
            );
            self.redefinition.get_or_insert(Fault { token: line[1], message });
        }
    }
}
