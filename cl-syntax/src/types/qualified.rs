//! Address spaces and the other qualifiers.

use std::fmt;

use super::Type;

/// An address space other than the private one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is the qualifier of that name")]
pub enum Space {
    Global,
    Constant,
    Local,
}

impl Space {
    /// The qualifier.
    pub fn keyword(self) -> &'static str {
        ["global", "constant", "local"][self as usize]
    }
}

/// What a kernel may do with an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the qualifier of that name")]
pub enum Access {
    #[default]
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    /// The qualifier.
    pub fn keyword(self) -> &'static str {
        ["read_only", "write_only", "read_write"][self as usize]
    }
}

/// A type with its qualifiers. Those of an array are those of its elements.
#[derive(Clone, Debug, PartialEq)]
pub struct Qualified {
    /// The type.
    pub ty: Type,
    /// The address space.
    pub space: Option<Space>,
    /// The access qualifier.
    pub access: Option<Access>,
    /// Whether it is `const`.
    pub is_const: bool,
    /// Whether it is `volatile`.
    pub is_volatile: bool,
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Self {
        Self { ty, space: None, access: None, is_const: false, is_volatile: false }
    }
}

impl Qualified {
    /// The same qualifiers on another type.
    #[must_use]
    pub fn with(&self, ty: Type) -> Self {
        Self { ty, ..*self }
    }

    /// The qualifiers that say where it is and whether it can be written, each with a space after it.
    pub fn prefix(&self) -> String {
        match (self.ty.unaligned(), self.space) {
            (Type::Image(_) | Type::Pipe(_), _) => {
                format!("{} ", self.access.unwrap_or_default().keyword())
            }
            (_, Some(space @ (Space::Global | Space::Local))) if self.is_const => {
                format!("{} const ", space.keyword())
            }
            (_, Some(space)) => format!("{} ", space.keyword()),
            (_, None) => String::new(),
        }
    }
}

impl fmt::Display for Qualified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.prefix(), self.ty)
    }
}
