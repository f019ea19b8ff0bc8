//! Ranges of integers, and what each operator of a guarded text makes of two ranges.

/// The integers from `low` to `high`. It is empty if `low` is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub low: i128,
    pub high: i128,
}

/// One of C's integer types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Integer {
    pub bits: u8,
    pub is_signed: bool,
}

/// An operator on two integers of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Min,
    Max,
}

impl Integer {
    pub const INT: Self = Self { bits: 32, is_signed: true };
    pub const LONG: Self = Self { bits: 64, is_signed: true };
    pub const ULONG: Self = Self { bits: 64, is_signed: false };

    /// All its values.
    pub fn range(self) -> Range {
        let high = i128::from(u64::MAX >> (64 - self.bits + u8::from(self.is_signed)));
        Range { low: if self.is_signed { -high - 1 } else { 0 }, high }
    }

    /// What wrapping into this type takes away from `value`: a multiple of 2^`bits`.
    pub fn excess(self, value: i128) -> i128 {
        (value - self.range().low) >> self.bits << self.bits
    }

    pub fn wrap(self, value: i128) -> i128 {
        let (spare, top) = (64 - self.bits, (value as u64) << (64 - self.bits));
        if self.is_signed { (top as i64 >> spare).into() } else { (top >> spare).into() }
    }

    /// The signed type of this width.
    pub fn signed(self) -> Self {
        Self { is_signed: true, ..self }
    }

    /// The count by which a shift moves, since OpenCL C takes a count modulo the width.
    pub fn shift(self, count: i128) -> u32 {
        count as u32 % u32::from(self.bits)
    }

    /// Where the values of `range` lie once they have wrapped into this type.
    fn fit(self, range: Range) -> Range {
        match [range.low, range.high].map(|end| self.excess(end)) {
            [low, high] if low == high => Range { low: range.low - low, high: range.high - high },
            _ => self.range(),
        }
    }
}

impl Range {
    pub const EMPTY: Self = Self { low: i128::MAX, high: i128::MIN };

    pub fn of(value: i128) -> Self {
        Self { low: value, high: value }
    }

    /// Its value, if it has just one.
    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The smallest range that covers both.
    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Covers each result of `operator` on values of `self` and `other`, which are inside `ty`.
    pub fn apply(self, operator: Operator, other: Self, ty: Integer) -> Self {
        self.unwrapped(operator, other, ty).map_or(ty.range(), |range| ty.fit(range))
    }

    /// The results before they wrap, unless nothing is known of them.
    fn unwrapped(self, operator: Operator, other: Self, ty: Integer) -> Option<Self> {
        let (a, b) = (self, other);
        // The extremes of a function that is monotonic in each operand lie at the corners.
        let corners = |b: Self, function: fn(i128, i128) -> Option<i128>| {
            let pairs = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
            pairs.into_iter().try_fold(Self::EMPTY, |all, (a, b)| {
                function(a, b).filter(|one| one.abs() < 1 << 120).map(|one| all.hull(Self::of(one)))
            })
        };
        let counts = || match b.single() {
            Some(count) => Self::of(ty.shift(count).into()),
            None if b.low >= 0 && b.high < ty.bits.into() => b,
            None => Self { low: 0, high: i128::from(ty.bits) - 1 },
        };
        let ones = |value: i128| (value as u128 + 1).next_power_of_two() as i128 - 1;
        match (operator, a.single().zip(b.single())) {
            (Operator::Add, _) => corners(b, i128::checked_add),
            (Operator::Subtract, _) => corners(b, i128::checked_sub),
            (Operator::Multiply, _) => corners(b, i128::checked_mul),
            (Operator::Min, _) => corners(b, |a, b| Some(a.min(b))),
            (Operator::Max, _) => corners(b, |a, b| Some(a.max(b))),
            (Operator::ShiftLeft, _) => corners(counts(), |a, count| a.checked_mul(1 << count)),
            (Operator::ShiftRight, _) => corners(counts(), |a, count| Some(a >> count)),
            // Division by zero gives some value, and so does the lowest integer over -1.
            (Operator::Divide | Operator::Remainder, _) if b.low <= 0 && b.high >= -1 => None,
            (Operator::Divide, _) => corners(b, i128::checked_div),
            (Operator::Remainder, Some((a, b))) => Some(Self::of(a % b)),
            (Operator::Remainder, None) => {
                let most = b.low.abs().max(b.high.abs()) - 1;
                Some(Self { low: a.low.clamp(-most, 0), high: a.high.clamp(0, most) })
            }
            (Operator::BitAnd, Some((a, b))) => Some(Self::of(a & b)),
            (Operator::BitOr, Some((a, b))) => Some(Self::of(a | b)),
            (Operator::BitXor, Some((a, b))) => Some(Self::of(a ^ b)),
            (Operator::BitAnd, None) => {
                let positive = [a, b].into_iter().filter(|one| one.low >= 0);
                positive.map(|one| one.high).min().map(|high| Self { low: 0, high })
            }
            (Operator::BitOr | Operator::BitXor, None) => {
                let low = if operator == Operator::BitOr { a.low.max(b.low) } else { 0 };
                (a.low >= 0 && b.low >= 0)
                    .then(|| Self { low, high: ones(a.high | b.high).min(a.high + b.high) })
            }
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::Operator::*;
    use super::*;

    pub const OPERATORS: [Operator; 12] = [
        Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor,
        Min, Max,
    ];

    /// What a guarded text computes, or `None` where that may be any value.
    pub fn computed(operator: Operator, [a, b]: [i128; 2], ty: Integer) -> Option<i128> {
        let (count, modulus) = (b.rem_euclid(ty.bits.into()), 1 << ty.bits);
        let unwrapped = match operator {
            Divide | Remainder if b == 0 || b == -1 && a == -modulus / 2 => return None,
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Divide => a / b,
            Remainder => a % b,
            ShiftLeft => a << count,
            ShiftRight => a >> count,
            BitAnd => a & b,
            BitOr => a | b,
            BitXor => a ^ b,
            Min => a.min(b),
            Max => a.max(b),
        };
        let bits = unwrapped.rem_euclid(modulus);
        Some(if ty.is_signed && bits >= modulus / 2 { bits - modulus } else { bits })
    }

    pub fn ranges(ty: Integer) -> impl Iterator<Item = Range> + Clone {
        let Range { low, high: last } = ty.range();
        (low..=last).flat_map(move |low| (low..=last).map(move |high| Range { low, high }))
    }

    #[test]
    fn each_operator_covers_all_its_results_on_all_ranges_of_four_bits() {
        for ty in [false, true].map(|is_signed| Integer { bits: 4, is_signed }) {
            for (a, b) in ranges(ty).flat_map(|a| ranges(ty).map(move |b| (a, b))) {
                for operator in OPERATORS {
                    let claimed = a.apply(operator, b, ty);
                    let pairs =
                        (a.low..=a.high).flat_map(|a| (b.low..=b.high).map(move |b| [a, b]));
                    let real = pairs.map(|pair| computed(operator, pair, ty));
                    let real = real
                        .fold(Range::EMPTY, |all, one| all.hull(one.map_or(ty.range(), Range::of)));
                    assert!(
                        claimed.covers(real) && ty.range().covers(claimed),
                        "{a:?} {operator:?} {b:?} in {ty:?} is {real:?}, and not {claimed:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn the_widest_ranges_overflow_nothing() {
        for ty in [Integer::LONG, Integer::ULONG] {
            let Range { low, high } = ty.range();
            let ends = [ty.range(), Range::of(low), Range::of(high)];
            for (a, b) in ends.into_iter().flat_map(|a| ends.map(|b| (a, b))) {
                assert!(OPERATORS.iter().all(|&one| ty.range().covers(a.apply(one, b, ty))));
            }
        }
    }
}
