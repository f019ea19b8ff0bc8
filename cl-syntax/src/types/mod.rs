//! OpenCL C's types, with every typedef resolved.

use std::fmt;
use std::sync::Arc;

use crate::{OPEN, Parameter};

mod number;
mod qualified;
mod scalar;
mod tagged;

pub use number::Number;
pub use qualified::{Access, Qualified, Space};
pub use scalar::Scalar;
pub(crate) use tagged::Names;
pub use tagged::{Enum, Field, Foreign, Record, Tag};

/// A type, without its outermost qualifiers.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// `void`.
    Void,
    /// A number.
    Scalar(Scalar),
    /// A vector, and its number of lanes.
    Vector(Scalar, u8),
    /// An atomic type: its name, and what it holds.
    Atomic(Arc<str>, Scalar),
    /// An enum.
    Enum(Arc<Enum>),
    /// A struct or a union.
    Record(Arc<Record>),
    /// An array.
    Array(Arc<Type>, Length),
    /// A type whose typedef sets its alignment.
    Aligned(Arc<Type>, Length),
    /// A pointer.
    Pointer(Arc<Qualified>),
    /// A function.
    Function(Arc<Signature>),
    /// An image, by the name of its type.
    Image(&'static str),
    /// `sampler_t`.
    Sampler,
    /// A pipe of packets of this type.
    Pipe(Arc<Type>),
    /// A type that host and device cannot share: its name, and its size on a 64-bit device.
    Unportable(&'static str, u64),
    /// A type that the source uses and does not define.
    Foreign(Foreign),
    /// A name that only the driver can resolve: one of its own, or one with an [`OPEN`] macro in it.
    Unknown(Arc<str>),
}

/// The type of a function.
#[derive(Debug, PartialEq)]
pub struct Signature {
    /// What it returns.
    pub result: Type,
    /// What it takes.
    pub parameters: Arc<[Parameter]>,
}

impl Type {
    /// `event_t`.
    pub const EVENT: Self = Self::Unportable("event_t", 8);

    /// What an attribute or a `__typeof__` that this crate cannot follow makes.
    pub(crate) const UNMODELLED: Self = Self::Unportable("a compiler's own type", 0);

    /// What is left under every array and alignment.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Array(inner, _) | Self::Aligned(inner, _) => inner.innermost(),
            _ => self,
        }
    }

    /// The type without the alignment that a typedef gave it.
    pub fn unaligned(&self) -> &Self {
        match self {
            Self::Aligned(inner, _) => inner.unaligned(),
            _ => self,
        }
    }

    /// What it points to, if it is a pointer.
    pub fn pointee(&self) -> Option<&Qualified> {
        match self.unaligned() {
            Self::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// Whether a value of this type is a pointer, or has one among its fields or elements.
    pub fn holds_pointers(&self) -> bool {
        match self.innermost() {
            Self::Pointer(_) => true,
            Self::Record(record) => record.holds_pointers,
            _ => false,
        }
    }

    /// Whether only Rust or the driver knows what it is.
    pub fn is_open(&self) -> bool {
        matches!(self.unaligned(), Self::Foreign(_) | Self::Unknown(_))
    }

    /// Whether the two are one type to C, whatever typedefs name them.
    ///
    /// A struct that was still undefined where one of the types was written is known by its tag.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self.unaligned(), other.unaligned()) {
            (Self::Record(a), Self::Record(b)) => Arc::ptr_eq(a, b),
            (Self::Enum(a), Self::Enum(b)) => Arc::ptr_eq(a, b),
            (Self::Record(record), Self::Foreign(foreign))
            | (Self::Foreign(foreign), Self::Record(record)) => {
                foreign.tag.is_some() && record.names.tag.as_ref() == Some(&foreign.name)
            }
            (Self::Array(a, m), Self::Array(b, n)) => m == n && a.is_same(b),
            (Self::Pointer(a), Self::Pointer(b)) => a.space == b.space && a.ty.is_same(&b.ty),
            (Self::Function(_), _) => false,
            (a, b) if a.number().is_some() => {
                a.number() == b.number() && a.is_bool() == b.is_bool()
            }
            (a, b) => a == b,
        }
    }

    /// The lengths of the arrays around [`Type::innermost`], outermost first.
    pub fn dimensions(&self) -> Vec<&Length> {
        let mut lengths = Vec::new();
        let mut rest = self.unaligned();
        while let Self::Array(element, length) = rest {
            lengths.push(length);
            rest = element.unaligned();
        }
        lengths
    }

    /// C text that names [`Type::innermost`] at the end of the source, if any does.
    pub fn spelling(&self) -> Option<String> {
        match self.innermost() {
            Self::Scalar(Scalar::SignedChar) => Some("signed char".into()),
            Self::Record(record) => record.spelling(),
            Self::Enum(definition) => {
                definition.spelling().or(Some(definition.underlying.name().into()))
            }
            Self::Unknown(name) => Some(name.to_string()),
            Self::Pointer(_) | Self::Function(_) | Self::Pipe(_) => None,
            other => Some(other.to_string()),
        }
    }

    /// Whether `test` holds for this type or for one inside it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array(inner, _) | Self::Aligned(inner, _) => inner.any(test),
                Self::Pointer(pointee) => pointee.ty.any(test),
                Self::Record(record) => record.fields.iter().any(|field| field.ty.any(test)),
                _ => false,
            }
    }

    /// The lengths and alignments written on this type itself, and on its fields.
    pub fn numbers(&self) -> Vec<&Length> {
        match self {
            Self::Array(_, number) | Self::Aligned(_, number) => vec![number],
            Self::Record(record) => {
                let of_fields = record.fields.iter().flat_map(|field| &field.aligned);
                of_fields.chain(&record.aligned).collect()
            }
            Self::Enum(definition) => definition.unknown_size.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// How deep it nests, and how many fields it has in all. Both have limits.
    pub(crate) fn complexity(&self) -> (usize, usize) {
        let (depth, fields) = match self {
            Self::Array(inner, _) | Self::Aligned(inner, _) | Self::Pipe(inner) => {
                inner.complexity()
            }
            Self::Pointer(pointee) => pointee.ty.complexity(),
            Self::Record(record) => record.complexity,
            Self::Function(signature) => {
                let parameters = signature.parameters.iter().map(|parameter| &parameter.ty.ty);
                combined(parameters.chain([&signature.result]))
            }
            _ => (0, 0),
        };
        (depth + 1, fields)
    }
}

/// The [`Type::complexity`] of several types side by side.
pub(crate) fn combined<'a>(types: impl Iterator<Item = &'a Type>) -> (usize, usize) {
    types.map(Type::complexity).fold((0, 0), |all, one| (all.0.max(one.0), all.1 + one.1 + 1))
}

/// Shows a type as a programmer would name it. An array is `T[4]`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Scalar(scalar) => f.write_str(scalar.name()),
            Self::Vector(scalar, lanes) => write!(f, "{}{lanes}", scalar.name()),
            Self::Atomic(name, _) => f.write_str(name),
            Self::Enum(definition) => f.write_str(definition.name().unwrap_or("enum")),
            Self::Record(record) => f.write_str(record.name().unwrap_or(record.kind.keyword())),
            Self::Array(..) => {
                write!(f, "{}", self.innermost())?;
                self.dimensions().iter().try_for_each(|length| write!(f, "[{length}]"))
            }
            Self::Aligned(inner, _) => inner.fmt(f),
            Self::Pointer(pointee) => write!(f, "{pointee}*"),
            Self::Function(_) => f.write_str("function"),
            Self::Image(name) | Self::Unportable(name, _) => f.write_str(name),
            Self::Sampler => f.write_str("sampler_t"),
            Self::Pipe(packet) => write!(f, "pipe {packet}"),
            Self::Foreign(Foreign { tag: Some(tag), name }) => {
                write!(f, "{} {name}", tag.keyword())
            }
            Self::Foreign(Foreign { tag: None, name }) => f.write_str(name),
            Self::Unknown(name) => f.write_str(&name.replace(OPEN, "")),
        }
    }
}

/// An array's length, an alignment or the width of a bit-field.
#[derive(Clone, Debug, PartialEq)]
pub enum Length {
    /// A number.
    Known(u64),
    /// An expression, after preprocessing, whose value cannot be had from the source alone.
    Unknown(Arc<str>),
    /// The `[]` of an array.
    Missing,
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(number) => write!(f, "{number}"),
            Self::Unknown(text) => f.write_str(&text.replace(OPEN, "")),
            Self::Missing => Ok(()),
        }
    }
}
