//! Structs, unions and enums.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::OnceLock;

use super::{Length, Type};
use crate::{Layout, Place, Scalar};

/// The keyword in front of a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is the keyword of that name")]
pub enum Tag {
    Struct,
    Union,
    Enum,
}

impl Tag {
    /// The keyword.
    pub fn keyword(self) -> &'static str {
        ["struct", "union", "enum"][self as usize]
    }
}

/// The name of a type that has no definition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Foreign {
    /// The keyword, if the name is a tag.
    pub tag: Option<Tag>,
    /// The name.
    pub name: Arc<str>,
}

/// The names of a struct, union or enum.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Names {
    pub tag: Option<Arc<str>>,
    /// The first typedef for it.
    pub typedef: OnceLock<Arc<str>>,
}

impl Names {
    fn name(&self) -> Option<&str> {
        self.typedef.get().or(self.tag.as_ref()).map(|name| &**name)
    }

    fn spelling(&self, kind: Tag) -> Option<String> {
        match (self.typedef.get(), &self.tag) {
            (None, Some(tag)) => Some(format!("{} {tag}", kind.keyword())),
            (typedef, _) => typedef.map(|name| name.to_string()),
        }
    }
}

/// A struct or a union.
#[derive(Debug, PartialEq)]
pub struct Record {
    /// Which of the two.
    pub kind: Tag,
    /// The members, in order.
    pub fields: Vec<Field>,
    /// The cap that `#pragma pack` puts on the alignment of each field.
    pub pack: Option<u64>,
    /// Its `aligned` attribute.
    pub aligned: Option<Length>,
    /// Where it is defined.
    pub place: Place,
    /// Its layout and each field's offset, unless one of them rests on something unknown.
    pub layout: Option<(Layout, Vec<u64>)>,
    pub(crate) names: Names,
    pub(crate) complexity: (usize, usize),
    pub(crate) holds_pointers: bool,
    /// The index of each field that has a name.
    pub(crate) indices: HashMap<Arc<str>, usize>,
}

impl Record {
    /// Its first typedef, or else its tag.
    pub fn name(&self) -> Option<&str> {
        self.names.name()
    }

    /// C text that names it.
    pub fn spelling(&self) -> Option<String> {
        self.names.spelling(self.kind)
    }
}

/// A member of a struct or union.
#[derive(Debug, PartialEq)]
pub struct Field {
    /// Empty for an anonymous struct or union, and for a bit-field that only pads.
    pub name: Arc<str>,
    /// The type.
    pub ty: Type,
    /// Whether it is `const`.
    pub is_const: bool,
    /// Whether it is `volatile`.
    pub is_volatile: bool,
    /// Whether it or its record is `packed`.
    pub packed: bool,
    /// Its `aligned` attribute.
    pub aligned: Option<Length>,
    /// Its width, if it is a bit-field.
    pub bits: Option<Length>,
    /// Where it is declared.
    pub place: Place,
}

/// An enum.
#[derive(Debug, PartialEq)]
pub struct Enum {
    /// The integer type that holds it.
    pub underlying: Scalar,
    /// Its constants, each with its value if that is known.
    pub constants: Vec<(Arc<str>, Option<i128>)>,
    /// For a packed enum, a constant whose value is needed for its size and is not known.
    pub(crate) unknown_size: Option<Length>,
    pub(crate) names: Names,
}

impl Enum {
    /// Its first typedef, or else its tag.
    pub fn name(&self) -> Option<&str> {
        self.names.name()
    }

    /// C text that names it.
    pub fn spelling(&self) -> Option<String> {
        self.names.spelling(Tag::Enum)
    }
}
