//! Names that nothing declares: mistakes with the nearest name, or doubts for Rust to settle.

use std::collections::HashMap;

use super::{Meaning, Parser};
use crate::error::{Fault, Result};
use crate::token::{Symbol, Token};
use crate::{library, names};

/// How many names may be looked at for all the hints of one source. Later messages have no hint.
const HINT_BUDGET: usize = 1 << 19;

const COMMON_TYPES: &str = "bool char uchar short ushort int uint long ulong size_t float double \
    int2 int3 int4 uint2 uint3 uint4 float2 float3 float4";

/// What a name must be where it stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sought {
    Variable,
    Function,
    Type,
}

/// What keeps the work on missing names in proportion to the source.
#[derive(Default)]
pub(super) struct Missing {
    /// The part of [`HINT_BUDGET`] that is used up.
    spent: usize,
    /// The message of each doubted name, and where the last body that doubts the name starts.
    doubted: HashMap<(Sought, Symbol), (String, usize)>,
}

impl Parser<'_> {
    /// Refuses the name that `token` is, unless Rust may give it. Then each function doubts it once.
    pub(super) fn missing(&mut self, sought: Sought, token: Token) -> Result<()> {
        let (name, key) = (self.name(token), (sought, token.symbol));
        if !self.awaits_types() {
            return Fault::at(token, self.no_such(sought, &name));
        }
        let body = self.frame.as_ref().map_or(0, |frame| frame.start);
        let message = match self.missing.doubted.get(&key) {
            Some(&(_, last)) if last == body => return Ok(()),
            Some((message, _)) => message.clone(),
            None => self.no_such(sought, &name),
        };
        self.missing.doubted.insert(key, (message.clone(), body));
        self.typer.doubt(token, vec![name], message);
        Ok(())
    }

    /// Says that `name` is not declared, and offers the nearest name of the kind that is sought.
    pub(super) fn no_such(&mut self, sought: Sought, name: &str) -> String {
        let (noun, mut candidates) = match sought {
            Sought::Variable => ("variable", Vec::from_iter(library::constant_names())),
            Sought::Function => ("function", Vec::from_iter(library::function_names())),
            Sought::Type => ("type", Vec::from_iter(COMMON_TYPES.split(' '))),
        };
        if self.missing.spent > HINT_BUDGET {
            return format!("there is no {noun} `{name}`");
        }
        self.missing.spent += self.cursor.symbols.len() + candidates.len();
        let own = self.names.iter().filter(|(_, meaning)| match meaning {
            Meaning::Variable(_) | Meaning::Constant(..) => sought == Sought::Variable,
            Meaning::Functions(_) => sought == Sought::Function,
            Meaning::Type(_) => sought == Sought::Type,
        });
        candidates.extend(own.map(|(name, _)| &**self.cursor.symbols.spelling(name)));
        format!("there is no {noun} `{name}`{}", names::hint(name, candidates))
    }
}
