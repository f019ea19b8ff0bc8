//! Sums of multiples of atoms, such as `3 * x - y + 7`.

/// The most atoms in one sum.
const TERMS: usize = 8;
/// With these limits, no sum of atoms of 64 bits overflows an `i128`.
const LARGEST_FACTOR: u64 = 1 << 48;
const LARGEST_CONSTANT: u128 = 1 << 112;

/// An integer that the [`Solver`](super::solver::Solver) has a range for.
pub(super) type Atom = u32;

/// A constant plus some multiples of atoms, over the true integers.
#[derive(Clone, Copy)]
pub(super) struct Linear {
    pub constant: i128,
    /// The first `len` are in use. Their atoms differ, and none of their factors is 0.
    factors: [i64; TERMS],
    atoms: [Atom; TERMS],
    len: usize,
}

impl Linear {
    pub fn constant(constant: i128) -> Self {
        Self { constant, factors: [0; TERMS], atoms: [0; TERMS], len: 0 }
    }

    pub fn atom(atom: Atom) -> Self {
        let mut sum = Self::constant(0);
        sum.push(atom, 1);
        sum
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn terms(&self) -> impl Iterator<Item = (Atom, i64)> {
        self.atoms[..self.len].iter().copied().zip(self.factors)
    }

    /// The factor of `atom`, which is 0 if the sum does not have it.
    pub fn factor(&self, atom: Atom) -> i64 {
        self.terms().find(|&(own, _)| own == atom).map_or(0, |(_, factor)| factor)
    }

    /// `offset` has at most 114 bits.
    pub fn plus(mut self, offset: i128) -> Self {
        self.constant += offset;
        self
    }

    pub fn negated(mut self) -> Self {
        self.constant = -self.constant;
        self.factors = self.factors.map(|factor| -factor);
        self
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.combined(1, other, -1)
    }

    pub fn times(&self, factor: i64) -> Option<Self> {
        self.combined(factor, &Self::constant(0), 0)
    }

    /// `a * self + b * other`, unless that has too many terms or too large a number.
    #[inline]
    pub fn combined(&self, a: i64, other: &Self, b: i64) -> Option<Self> {
        let mut sum = *self;
        if a != 1 {
            sum = Self::constant(scaled(self.constant, a)?);
            self.terms().try_for_each(|(atom, factor)| sum.add(atom, factor.checked_mul(a)?))?;
        }
        other.terms().try_for_each(|(atom, factor)| sum.add(atom, factor.checked_mul(b)?))?;
        sum.constant = sum.constant.checked_add(scaled(other.constant, b)?)?;
        (sum.constant.unsigned_abs() <= LARGEST_CONSTANT).then_some(sum)
    }

    /// Adds one term, unless it is one too many or its factor is too large.
    #[inline]
    fn add(&mut self, atom: Atom, factor: i64) -> Option<()> {
        let Some(at) = self.atoms[..self.len].iter().position(|&own| own == atom) else {
            let fits = self.len < TERMS && factor.unsigned_abs() <= LARGEST_FACTOR;
            return fits.then(|| self.push(atom, factor));
        };
        self.factors[at] = self.factors[at]
            .checked_add(factor)
            .filter(|sum| sum.unsigned_abs() <= LARGEST_FACTOR)?;
        if self.factors[at] == 0 {
            self.len -= 1;
            (self.atoms[at], self.factors[at]) = (self.atoms[self.len], self.factors[self.len]);
        }
        Some(())
    }

    /// The terms that `picks`, with each factor divided by `divisor`, and then all the rest.
    pub fn split(&self, divisor: i64, picks: impl Fn(Atom, i64) -> bool) -> [Self; 2] {
        let [mut picked, mut rest] = [0, self.constant].map(Self::constant);
        for (atom, factor) in self.terms() {
            match picks(atom, factor) {
                true => picked.push(atom, factor / divisor),
                false => rest.push(atom, factor),
            }
        }
        [picked, rest]
    }

    fn push(&mut self, atom: Atom, factor: i64) {
        if factor != 0 {
            (self.atoms[self.len], self.factors[self.len]) = (atom, factor);
            self.len += 1;
        }
    }
}

impl PartialEq for Linear {
    fn eq(&self, other: &Self) -> bool {
        (self.constant, self.len) == (other.constant, other.len)
            && self.terms().all(|(atom, factor)| other.factor(atom) == factor)
    }
}

/// `value * by`, unless that overflows. Testing a product of 128 bits is slow, and seldom needed.
#[inline]
fn scaled(value: i128, by: i64) -> Option<i128> {
    match i64::try_from(value) {
        Ok(small) => Some(i128::from(small) * i128::from(by)),
        Err(_) => value.checked_mul(by.into()),
    }
}

/// The greatest common divisor. That of 0 and `b` is the size of `b`.
pub(super) fn gcd(a: i64, b: i64) -> i64 {
    if a == 0 { b.abs() } else { gcd(b % a, a) }
}
