//! Works out, for a contract, a macro of the source that rests on a macro from Rust.
//!
//! A contract's own arithmetic is exact. A formula follows C's rules for types and wrapping instead,
//! so that the contract sees the value that the kernel sees.

use super::arithmetic::{NoValue, Operator, Outcome};
use crate::Layout;
use crate::types::layout::Scalar;
use crate::types::number::Number;

/// A constant expression of OpenCL C. An `L` names a number that only the launch knows.
pub enum Formula<L: 'static> {
    /// An integer of this type.
    Known(i128, Scalar),
    /// The value of a macro from Rust, and the `Width::reach` of its type.
    Given(L, L),
    /// A conversion to an integer type.
    Cast(Scalar, &'static Self),
    /// An enum constant that has this value.
    Enumerator(&'static Self),
    /// An operator and its operands.
    Binary(Operator, &'static [Self; 2]),
    /// The operands of `?:`.
    Choice(&'static [Self; 3]),
    /// The condition of an `#if`, and the value on each of its sides.
    Branch(&'static [Self; 3]),
}

/// What C's `sizeof` gives for a type.
pub const fn size_in_c(layout: &Layout) -> usize {
    layout.size
}

/// The type of an integer in an expression. Two operands are converted to the later of their types.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Int,
    Uint,
    Long,
    Ulong,
}

impl<L: Copy> Formula<L> {
    /// `read` gives the number that an `L` names.
    pub(super) fn evaluate(&self, read: &dyn Fn(L) -> Outcome) -> Outcome {
        self.typed(read).map(|(number, _)| number)
    }

    /// The value, and its type if it is an integer.
    fn typed(&self, read: &dyn Fn(L) -> Outcome) -> Result<(Number, Rank), NoValue> {
        Ok(match *self {
            Self::Known(value, scalar) => (Number::Integer(value), Rank::of(scalar)),
            Self::Given(value, reach) => {
                let (value, reach) = (read(value)?, read(reach)?);
                (value, Rank::of_digits(value).max(Rank::of_digits(reach)))
            }
            Self::Cast(scalar, inner) => {
                let value = match inner.evaluate(read)? {
                    Number::Integer(value) => value,
                    float => float.float() as i128,
                };
                let is_signed =
                    matches!(scalar, Scalar::Char | Scalar::Short | Scalar::Int | Scalar::Long);
                let bits = 8 * scalar.facts().3 as u32;
                (Number::Integer(wrap(value, bits, is_signed)), Rank::of(scalar))
            }
            Self::Enumerator(inner) => {
                let value = inner.evaluate(read)?;
                (value, Rank::of_digits(value))
            }
            Self::Binary(operator, [left, right]) => {
                apply(operator, left.typed(read)?, right.typed(read)?)?
            }
            Self::Choice([test, then, otherwise]) | Self::Branch([test, then, otherwise]) => {
                let holds = test.evaluate(read)?.float() != 0.0;
                let (taken, other) = if holds { (then, otherwise) } else { (otherwise, then) };
                let taken = taken.typed(read)?;
                match (self, taken) {
                    // The side that is not taken still has a say in the type.
                    (Self::Choice(_), (Number::Integer(value), rank)) => {
                        let rank = other.typed(read).map_or(rank, |(_, other)| rank.max(other));
                        (Number::Integer(rank.wrap(value)), rank)
                    }
                    _ => taken,
                }
            }
        })
    }
}

fn apply(
    operator: Operator,
    left: (Number, Rank),
    right: (Number, Rank),
) -> Result<(Number, Rank), NoValue> {
    use Operator::{Eq, Ge, Gt, Le, Lt, Mul, Ne, Shl, Shr};
    let (Number::Integer(a), Number::Integer(b)) = (left.0, right.0) else {
        return Ok((left.0.apply(operator, right.0)?, Rank::Int));
    };
    let rank = if let Shl | Shr = operator { left.1 } else { left.1.max(right.1) };
    let (a, b) = (rank.wrap(a), rank.wrap(b));
    // OpenCL C, unlike C, takes a shift count modulo the width.
    let count = b as u32 % rank.bits();
    let exact = match operator {
        Shl => rank.wrap(a << count),
        Shr => a >> count,
        Mul => a.wrapping_mul(b),
        Operator::Add => a + b,
        Operator::Sub => a - b,
        _ => {
            let number = Number::Integer(a).apply(operator, Number::Integer(b))?;
            match (operator, number) {
                (Eq | Ne | Lt | Le | Gt | Ge, _) => return Ok((number, Rank::Int)),
                (_, Number::Integer(value)) => value,
                _ => return Err(NoValue::NotAnInteger),
            }
        }
    };
    match rank.wrap(exact) {
        wrapped if wrapped != exact && rank.is_signed() => Err(NoValue::SignedOverflow),
        wrapped => Ok((Number::Integer(wrapped), rank)),
    }
}

impl Rank {
    /// A type that is narrower than `int` is promoted to it.
    fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Uint => Self::Uint,
            Scalar::Long => Self::Long,
            Scalar::Ulong => Self::Ulong,
            _ => Self::Int,
        }
    }

    /// The type of a number that is written in decimal digits without a suffix.
    fn of_digits(number: Number) -> Self {
        match number {
            Number::Integer(value) if value > i64::MAX.into() => Self::Ulong,
            Number::Integer(value) if value.abs() > i32::MAX.into() => Self::Long,
            _ => Self::Int,
        }
    }

    fn bits(self) -> u32 {
        if self < Self::Long { 32 } else { 64 }
    }

    fn is_signed(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }

    fn wrap(self, value: i128) -> i128 {
        wrap(value, self.bits(), self.is_signed())
    }
}

fn wrap(value: i128, bits: u32, is_signed: bool) -> i128 {
    let spare = 128 - bits;
    if is_signed { value << spare >> spare } else { value & ((1 << bits) - 1) }
}
