//! The parameters of a kernel, as Rust declares them and as the source does.
//!
//! Their texts are packed into one string. With a struct for each parameter, compiling these lists
//! took most of the time that a declaration adds to `cargo check`.

use crate::types::layout::Kind;
use crate::{Error, Layout};

/// The parameters of one side.
pub struct Parameters<'a> {
    /// For each parameter in turn, its texts. Each ends in a NUL.
    pub texts: &'a str,
    /// For each parameter, the type of the value, or of the elements.
    pub layouts: &'a [&'static Layout],
}

/// The layout of an image or a sampler. The macro has compared those.
pub const OPAQUE: &Layout = &Layout::unknown("");

/// The layout of an image or a sampler whose type the source names through a typedef.
pub const ALIASED: &Layout = &Layout::unknown("typedef");

/// A parameter as Rust declares it.
#[derive(Clone, Copy)]
pub(crate) struct Parameter<'a> {
    /// For one that becomes a macro, the macro's.
    pub name: &'a str,
    /// Its type as written, for messages.
    pub text: &'a str,
    pub layout: &'static Layout,
}

/// A parameter as the source declares it.
pub(crate) struct CParameter<'a> {
    /// The declaration, for messages.
    pub text: &'a str,
    /// Its file and line.
    pub place: &'a str,
    /// The qualifiers that a prototype repeats.
    pub qualifiers: &'a str,
    /// C text for the innermost element type.
    pub spelling: &'a str,
    pub layout: &'static Layout,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    Value,
    /// As a `global` or `local` pointer.
    Pointer,
    /// As a `constant` pointer.
    Constant,
    /// It is an image or a sampler.
    Opaque,
}

impl<'a> Parameters<'a> {
    #[inline]
    pub(crate) const fn len(&self) -> usize {
        self.layouts.len()
    }

    pub(crate) const fn in_rust(&self, index: usize) -> Parameter<'a> {
        let [name, text] = self.row(index);
        Parameter { name, text, layout: self.layouts[index] }
    }

    pub(crate) const fn in_c(&self, index: usize) -> CParameter<'a> {
        let [text, place, qualifiers, spelling] = self.row(index);
        CParameter { text, place, qualifiers, spelling, layout: self.layouts[index] }
    }

    const fn row<const COLUMNS: usize>(&self, index: usize) -> [&'a str; COLUMNS] {
        let (mut row, mut rest, mut cell) = ([""; COLUMNS], self.texts, 0);
        while cell < (index + 1) * COLUMNS {
            let mut end = 0;
            while rest.as_bytes()[end] != 0 {
                end += 1;
            }
            (row[cell % COLUMNS], rest) = (rest.split_at(end).0, rest.split_at(end + 1).1);
            cell += 1;
        }
        row
    }

    /// Puts the name that Rust has for a parameter in front of an error.
    #[cold]
    pub(crate) fn blame(&self, index: usize, error: Error) -> Error {
        error.during(format_args!("argument `{}`", self.in_rust(index).name))
    }
}

impl CParameter<'_> {
    /// Whether its layout is [`ALIASED`].
    pub fn is_aliased(&self) -> bool {
        self.passing() == Passing::Opaque && matches!(self.layout.kind, Kind::Unknown("typedef"))
    }

    /// Whether it takes a buffer or an image.
    pub fn is_memory(&self) -> bool {
        !self.qualifiers.is_empty() && !self.qualifiers.starts_with("local")
    }

    pub const fn passing(&self) -> Passing {
        match (self.qualifiers.as_bytes(), self.spelling.as_bytes()) {
            ([b'c', ..], _) => Passing::Constant,
            ([b'g' | b'l', ..], _) => Passing::Pointer,
            ([_, ..], _) | (_, b"sampler_t") => Passing::Opaque,
            _ => Passing::Value,
        }
    }
}
