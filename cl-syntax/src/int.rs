//! C's arithmetic on integers, for `#if` and for constant expressions alike.

use crate::{Binary, Scalar, Unary};

/// An integer with its C type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Int {
    /// For an unsigned type of 128 bits, its bits.
    pub value: i128,
    pub bits: u32,
    pub signed: bool,
}

impl Int {
    /// `value`, wrapped into the type.
    pub fn new(value: i128, bits: u32, signed: bool) -> Self {
        let spare = 128 - bits;
        let value = match signed {
            true => (value << spare) >> spare,
            false => ((value as u128) << spare >> spare) as i128,
        };
        Self { value, bits, signed }
    }

    /// `value` in the first of `int`, `uint`, `long` and `ulong` that holds it and is allowed.
    pub fn fitting(value: i128, allowed: impl Fn(u32, bool) -> bool) -> Self {
        [(32, true), (32, false), (64, true)]
            .into_iter()
            .filter(|&(bits, signed)| allowed(bits, signed))
            .map(|(bits, signed)| Self::new(value, bits, signed))
            .find(|int| int.value == value)
            .unwrap_or(Self::new(value, 64, false))
    }

    /// Its type.
    pub fn scalar(self) -> Option<Scalar> {
        let wanted = (self.bits.into(), Some(self.signed));
        let is_wanted = |scalar: &Scalar| (8 * scalar.size(), scalar.signed_integer()) == wanted;
        Scalar::ALL.into_iter().find(is_wanted)
    }

    fn with(self, value: i128) -> Self {
        Self::new(value, self.bits, self.signed)
    }

    /// Both operands after C's usual arithmetic conversions.
    pub fn balance(self, other: Self) -> (Self, Self) {
        let rank = |int: &Self| (int.bits, !int.signed);
        let wider = std::cmp::max_by_key(self, other, rank);
        (wider.with(self.value), wider.with(other.value))
    }

    /// 1 or 0, as an `int` of `int_bits`.
    pub fn truth(holds: bool, int_bits: u32) -> Self {
        Self::new(holds.into(), int_bits, true)
    }

    pub fn unary(self, operator: Unary, int_bits: u32) -> Self {
        match operator {
            Unary::Plus => self,
            Unary::Negate => self.with(self.value.wrapping_neg()),
            Unary::Complement => self.with(!self.value),
            Unary::Not => Self::truth(self.value == 0, int_bits),
        }
    }

    /// The result of an operator, unless it divides by zero.
    pub fn binary(self, operator: Binary, right: Self, int_bits: u32) -> Option<Self> {
        // OpenCL C, unlike C, takes a shift count modulo the width.
        let count = right.value as u32 % self.bits;
        let (common, right) = self.balance(right);
        let (a, b) = (common.value, right.value);
        let (unsigned_a, unsigned_b) = (a as u128, b as u128);
        let order = if common.signed { a.cmp(&b) } else { unsigned_a.cmp(&unsigned_b) };
        let truth = |holds| Self::truth(holds, int_bits);
        Some(match operator {
            Binary::Or => truth(a != 0 || b != 0),
            Binary::And => truth(a != 0 && b != 0),
            Binary::ShiftLeft => self.with(self.value << count),
            Binary::ShiftRight if self.signed => self.with(self.value >> count),
            Binary::ShiftRight => self.with((self.value as u128 >> count) as i128),
            Binary::Equal => truth(order.is_eq()),
            Binary::Unequal => truth(order.is_ne()),
            Binary::Less => truth(order.is_lt()),
            Binary::Greater => truth(order.is_gt()),
            Binary::AtMost => truth(order.is_le()),
            Binary::AtLeast => truth(order.is_ge()),
            Binary::BitOr => common.with(a | b),
            Binary::BitXor => common.with(a ^ b),
            Binary::BitAnd => common.with(a & b),
            Binary::Add => common.with(a.wrapping_add(b)),
            Binary::Subtract => common.with(a.wrapping_sub(b)),
            Binary::Multiply => common.with(a.wrapping_mul(b)),
            Binary::Divide | Binary::Remainder if b == 0 => return None,
            Binary::Divide if common.signed => common.with(a.wrapping_div(b)),
            Binary::Divide => common.with((unsigned_a / unsigned_b) as i128),
            Binary::Remainder if common.signed => common.with(a.wrapping_rem(b)),
            Binary::Remainder => common.with((unsigned_a % unsigned_b) as i128),
        })
    }
}
