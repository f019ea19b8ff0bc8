//! Preprocessing tokens, and the table that holds their spellings.

use std::collections::HashMap;
use std::sync::Arc;

/// An interned spelling. Those of one ASCII character are numbered by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Symbol(pub u32);

/// Spellings that the hot loops look for, interned in this order after ASCII.
const KNOWN: [&str; 7] =
    ["##", "...", "defined", "_Pragma", "__VA_ARGS__", "__VA_OPT__", "__has_include"];

impl Symbol {
    pub const PASTE: Self = Self(128);
    pub const ELLIPSIS: Self = Self(129);
    pub const DEFINED: Self = Self(130);
    pub const PRAGMA: Self = Self(131);
    pub const VA_ARGS: Self = Self(132);
    pub const VA_OPT: Self = Self(133);
    pub const HAS_INCLUDE: Self = Self(134);
}

pub(crate) struct Symbols {
    spellings: Vec<Arc<str>>,
    numbers: HashMap<Arc<str>, Symbol>,
    /// The length of the longest spelling.
    pub longest: usize,
}

impl Default for Symbols {
    fn default() -> Self {
        Self::new()
    }
}

impl Symbols {
    pub fn new() -> Self {
        let ascii = (0..128).map(|byte| char::from(byte).to_string().into());
        let mut symbols = Self { spellings: ascii.collect(), numbers: HashMap::new(), longest: 1 };
        for spelling in KNOWN {
            symbols.intern(spelling);
        }
        symbols
    }

    pub fn intern(&mut self, spelling: &str) -> Symbol {
        if let [byte] = spelling.as_bytes() {
            return Symbol(*byte as u32);
        }
        if let Some(&symbol) = self.numbers.get(spelling) {
            return symbol;
        }
        let symbol = Symbol(self.spellings.len() as u32);
        self.longest = self.longest.max(spelling.len());
        let spelling: Arc<str> = spelling.into();
        self.spellings.push(spelling.clone());
        self.numbers.insert(spelling, symbol);
        symbol
    }

    /// The symbol of a spelling, if it has been met.
    pub fn find(&self, spelling: &str) -> Option<Symbol> {
        match spelling.as_bytes() {
            &[byte] => Some(Symbol(byte.into())),
            _ => self.numbers.get(spelling).copied(),
        }
    }

    pub fn len(&self) -> usize {
        self.spellings.len()
    }

    pub fn spelling(&self, symbol: Symbol) -> &Arc<str> {
        &self.spellings[symbol.0 as usize]
    }

    pub fn text(&self, token: Token) -> &str {
        self.spelling(token.symbol)
    }

    /// The distinct identifiers among `tokens`.
    pub fn identifiers(&self, tokens: &[Token]) -> Vec<Arc<str>> {
        let mut seen = vec![false; self.len()];
        let is_new = |token: &&Token| {
            token.is_identifier() && !std::mem::replace(&mut seen[token.symbol.0 as usize], true)
        };
        tokens.iter().filter(is_new).map(|token| self.spelling(token.symbol).clone()).collect()
    }

    /// The tokens on one line, with a space wherever the source had white space.
    pub fn spell(&self, tokens: &[Token]) -> String {
        let mut line = String::new();
        for &token in tokens {
            if token.spaced && !line.is_empty() {
                line.push(' ');
            }
            line.push_str(self.text(token));
        }
        line
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Identifier,
    Number,
    Character,
    String,
    Punctuator,
    /// A quote that is never closed, with the rest of its line. Harmless where it is skipped.
    Unclosed,
    /// A whole pragma, on its way through macro expansion.
    Pragma,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub symbol: Symbol,
    /// The byte at which it is spelled, or [`Token::NOWHERE`].
    pub offset: u32,
    /// The macro expansion that produced it, counted from 1; 0 for none.
    pub expansion: u32,
    pub spaced: bool,
    pub starts_line: bool,
    /// It named a macro during that macro's own expansion, and so is never expanded.
    pub painted: bool,
}

impl Token {
    /// The offset of a token that is in no file, such as one from a predefined macro.
    pub const NOWHERE: u32 = u32::MAX;

    pub const END: Self = Self {
        kind: Kind::End,
        symbol: Symbol(0),
        offset: Self::NOWHERE,
        expansion: 0,
        spaced: false,
        starts_line: true,
        painted: false,
    };

    #[inline(always)] // Proc macros are built unoptimized, and this is in every loop.
    pub fn is(self, punctuator: u8) -> bool {
        self.symbol.0 == punctuator as u32
    }

    #[inline(always)]
    pub fn is_identifier(self) -> bool {
        matches!(self.kind, Kind::Identifier)
    }
}
