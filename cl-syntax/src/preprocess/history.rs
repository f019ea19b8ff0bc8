//! What each macro has stood for, and between which offsets.

use std::collections::HashMap;
use std::ops::Range;

use super::Expander;
use crate::limits;
use crate::token::{Kind, Symbol, Token};

/// A macro may be a bomb that the source never sets off, so each has only so many tokens to spend.
const EACH: usize = 10_000;
/// What each can still spend once all together have spent a tenth of the limit.
const AT_LEAST: usize = 100;

/// What one definition of a macro expands to on its own.
pub(crate) struct Snapshot {
    pub name: Symbol,
    pub tokens: Vec<Token>,
    /// The offset of its `#define`, unless it was given.
    pub site: Option<u32>,
    /// The offsets at which it is in force.
    pub scope: Range<u32>,
    /// The offset before which a macro in its expansion had another definition.
    pub settled: u32,
}

/// The latest `#define` of a name.
#[derive(Default)]
struct Latest {
    site: Option<u32>,
    text: Vec<Symbol>,
    /// The offset at which the name was last given a text unlike its earlier one.
    changed: u32,
}

#[derive(Default)]
pub(crate) struct History {
    latest: HashMap<Symbol, Latest>,
    snapshots: Vec<Snapshot>,
    /// The tokens and the bytes that the snapshots have cost, which the source is not charged for.
    spent: usize,
    spelled: usize,
}

impl History {
    /// Takes a `define` or `undef` line at `offset`, from its keyword on, before it is carried out.
    pub(super) fn note(&mut self, line: &[Token], offset: u32, expander: &mut Expander) {
        let &[keyword, Token { symbol: name, .. }, ref rest @ ..] = line else { return };
        let is_defined = expander.macros.is_surely_defined(name);
        if is_defined {
            self.take(name, offset, expander);
            self.latest.entry(name).or_default();
        }
        if expander.symbols.text(keyword) == "define" {
            let text = Vec::from_iter(rest.iter().map(|token| token.symbol));
            let earlier = self.latest.get(&name);
            let changed = earlier
                .map_or(0, |earlier| if earlier.text == text { earlier.changed } else { offset });
            self.latest.insert(name, Latest { site: Some(offset), text, changed });
        }
    }

    /// Each definition whose expansion is short and the same anywhere. Those that last come last.
    pub fn finish(mut self, expander: &mut Expander) -> Vec<Snapshot> {
        for name in Vec::from_iter(expander.macros.own()) {
            self.take(name, u32::MAX, expander);
        }
        self.snapshots
    }

    /// Keeps the expansion of `name`, whose definition is in force up to `end`.
    fn take(&mut self, name: Symbol, end: u32, expander: &mut Expander) {
        let (source, spent) = (expander.source.take(), expander.spent);
        let left = (limits::EXPANDED_TOKENS / 10).saturating_sub(self.spent);
        let start = limits::EXPANDED_TOKENS - left.clamp(AT_LEAST, EACH);
        expander.spent = start;
        std::mem::swap(&mut self.spelled, &mut expander.spelled);
        let earlier_calls = expander.expansions.len();
        let call = Token { kind: Kind::Identifier, symbol: name, ..Token::END };
        if let Ok(Some(tokens)) = expander.expand_if_certain(&[call]) {
            let inner = expander.expansions.macros_from(earlier_calls).filter(|&one| one != name);
            let settled = inner.filter_map(|one| Some(self.latest.get(&one)?.changed)).max();
            let site = self.latest.get(&name).and_then(|latest| latest.site);
            let (scope, settled) = (site.unwrap_or(0)..end, settled.unwrap_or(0));
            self.snapshots.push(Snapshot { name, tokens, site, scope, settled });
        }
        std::mem::swap(&mut self.spelled, &mut expander.spelled);
        self.spent += expander.spent - start;
        (expander.source, expander.spent) = (source, spent);
    }
}
