//! The types that arithmetic works on.

use std::fmt;

use super::{Scalar, Type};

/// A scalar or a vector, without the name that a typedef or an enum has given it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    /// The type of each lane.
    pub scalar: Scalar,
    /// 1 for a scalar.
    pub lanes: u8,
}

impl From<Scalar> for Number {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }
}

impl From<Number> for Type {
    fn from(Number { scalar, lanes }: Number) -> Self {
        if lanes == 1 { Self::Scalar(scalar) } else { Self::Vector(scalar, lanes) }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Type::from(*self).fmt(f)
    }
}

impl Number {
    /// Whether its lanes are integers.
    pub fn is_integer(self) -> bool {
        self.scalar.signed_integer().is_some()
    }

    /// Whether its lanes are signed integers.
    pub fn is_signed(self) -> bool {
        self.scalar.signed_integer() == Some(true)
    }

    /// As many lanes of `scalar`.
    #[must_use]
    pub fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    /// As many integers, each of `size` bytes.
    #[must_use]
    pub fn integers(self, size: u64, is_signed: bool) -> Self {
        let [unsigned, signed] = match size {
            1 => [Scalar::Uchar, Scalar::Char],
            2 => [Scalar::Ushort, Scalar::Short],
            4 => [Scalar::Uint, Scalar::Int],
            _ => [Scalar::Ulong, Scalar::Long],
        };
        self.of(if is_signed { signed } else { unsigned })
    }

    /// The unsigned integers of the same size.
    #[must_use]
    pub fn unsigned(self) -> Self {
        self.integers(self.scalar.size(), false)
    }

    /// The type of a comparison of two of these.
    #[must_use]
    pub fn truth(self) -> Self {
        self.integers(if self.lanes == 1 { 4 } else { self.scalar.size() }, true)
    }

    /// Its size in bytes. A vector of three lanes takes the room of four.
    pub fn size(self) -> u64 {
        self.scalar.size() * u64::from(self.lanes.next_power_of_two())
    }

    /// The type after C's integer promotions, which leave vectors alone.
    pub(crate) fn promoted(self) -> Self {
        let is_small = self.lanes == 1 && self.is_integer() && self.scalar.size() < 4;
        if is_small { Scalar::Int.into() } else { self }
    }

    /// The type that C's usual arithmetic conversions give both operands, unless they are
    /// different vectors. A scalar beside a vector is spread over its lanes.
    pub(crate) fn common(self, other: Self) -> Option<Self> {
        match (self.lanes, other.lanes) {
            (1, 1) => Some(std::cmp::max_by_key(self.promoted(), other.promoted(), Self::rank)),
            (1, _) => Some(other),
            (_, 1) => Some(self),
            _ => (self == other).then_some(self),
        }
    }

    pub(crate) fn rank(&self) -> (bool, u64, bool) {
        (!self.is_integer(), self.scalar.size(), !self.is_signed())
    }
}

impl Type {
    /// `bool`.
    pub const BOOL: Self = Self::Unportable("bool", 1);

    /// Whether it is `bool`.
    pub fn is_bool(&self) -> bool {
        matches!(self.unaligned(), Self::Unportable("bool" | "_Bool", _))
    }

    /// What it is to arithmetic, on a 64-bit device. A `bool` counts as a `uchar`.
    pub fn number(&self) -> Option<Number> {
        let scalar = match *self {
            Self::Scalar(Scalar::SignedChar) => Scalar::Char,
            Self::Scalar(scalar) => scalar,
            Self::Vector(scalar, lanes) => return Some(Number { scalar, lanes }),
            Self::Aligned(ref inner, _) => return inner.number(),
            Self::Enum(ref definition) => definition.underlying,
            Self::Unportable(name, _) => match name {
                "bool" | "_Bool" => Scalar::Uchar,
                "size_t" | "uintptr_t" => Scalar::Ulong,
                "ptrdiff_t" | "intptr_t" => Scalar::Long,
                "cl_mem_fence_flags" | "memory_order" | "memory_scope" => Scalar::Uint,
                "_Float16" | "__fp16" => Scalar::Half,
                _ => return None,
            },
            _ => return None,
        };
        Some(scalar.into())
    }
}
