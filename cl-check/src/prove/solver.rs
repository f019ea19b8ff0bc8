//! Bounds a sum of atoms, from a range for each atom and some inequalities between them.

use super::linear::{Atom, Linear, gcd};
use super::range::Range;

/// How many facts one argument may add up: to prove a bound, and to find the best one.
const FACTS_IN_A_PROOF: u32 = 3;
const FACTS_IN_A_BOUND: u32 = 2;
/// A bound that nothing stays below, so that a search for the best one never stops early.
const NEVER: i128 = -(1 << 70);

/// What is known of one work-item at one place in a kernel.
#[derive(Default)]
pub(super) struct Solver {
    ranges: Vec<Range>,
    /// The atoms that have one value in a whole work-group.
    uniform: Vec<Atom>,
    /// Each is at most 0, and has several atoms.
    facts: Vec<Linear>,
    /// Each range that has been narrowed, as it was before.
    trail: Vec<(Atom, Range)>,
    /// How many more steps this launch may take.
    pub budget: u32,
}

/// A state that a solver can go back to.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark([usize; 4]);

impl Solver {
    pub fn mark(&self) -> Mark {
        Mark([self.ranges.len(), self.uniform.len(), self.facts.len(), self.trail.len()])
    }

    /// Forgets all atoms and facts since `mark`.
    pub fn undo(&mut self, Mark([ranges, uniform, facts, trail]): Mark) {
        for (atom, range) in self.trail.drain(trail..).rev() {
            self.ranges[atom as usize] = range;
        }
        self.ranges.truncate(ranges);
        self.uniform.truncate(uniform);
        self.facts.truncate(facts);
    }

    /// Takes one step of the budget, if there is one left.
    pub fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0
    }

    /// A new integer, of which only this range is known. It fits 64 bits, with a sign or without.
    pub fn fresh(&mut self, range: Range) -> Linear {
        if let Some(value) = range.single() {
            return Linear::constant(value);
        }
        self.ranges.push(range);
        Linear::atom(self.ranges.len() as Atom - 1)
    }

    /// As [`Solver::fresh`], for an integer that is the same in a whole work-group.
    pub fn fresh_uniform(&mut self, range: Range) -> Linear {
        let sum = self.fresh(range);
        self.uniform.extend(sum.terms().map(|(atom, _)| atom));
        sum
    }

    pub fn is_uniform(&self, atom: Atom) -> bool {
        self.uniform.contains(&atom)
    }

    /// The bounds that the atoms' ranges give, without any fact.
    pub fn rough(&self, sum: &Linear) -> Range {
        sum.terms().fold(Range::of(sum.constant), |all, (atom, factor)| {
            let Range { low, high } = self.ranges[atom as usize];
            let (low, high) = if factor > 0 { (low, high) } else { (high, low) };
            let factor = i128::from(factor);
            Range { low: all.low + factor * low, high: all.high + factor * high }
        })
    }

    /// The best bounds that can be found. They are empty if the facts contradict each other.
    pub fn bounds(&mut self, sum: &Linear) -> Range {
        if self.facts.is_empty() || sum.len() < 2 {
            return self.rough(sum);
        }
        let [high, low] =
            [*sum, sum.negated()].map(|one| self.upper(&one, NEVER, FACTS_IN_A_BOUND));
        Range { low: -low, high }
    }

    /// Whether `sum` is sure to be at most `limit`.
    pub fn is_at_most(&mut self, sum: &Linear, limit: i128) -> bool {
        self.upper(sum, limit, FACTS_IN_A_PROOF) <= limit
    }

    pub fn is_at_least(&mut self, sum: &Linear, limit: i128) -> bool {
        self.rough(sum).low >= limit || self.is_at_most(&sum.negated(), -limit)
    }

    pub fn is_within(&mut self, sum: &Linear, range: Range) -> bool {
        self.is_at_least(sum, range.low) && self.is_at_most(sum, range.high)
    }

    /// An upper bound of `sum` from up to `depth` facts. The search ends once the bound is `enough`.
    ///
    /// A fact is at most 0, so `scale * sum <= scale * sum - times * fact` for any `times >= 0`. The
    /// two numbers are chosen so that an atom drops out.
    fn upper(&mut self, sum: &Linear, enough: i128, depth: u32) -> i128 {
        let mut best = self.rough(sum).high;
        for index in (0..self.facts.len()).rev().take_while(|_| depth > 0 && sum.len() > 0) {
            for (atom, own) in sum.terms() {
                let theirs = self.facts[index].factor(atom);
                if best <= enough || !self.spend() {
                    return best;
                } else if theirs.signum() != own.signum() {
                    continue;
                }
                let common = gcd(own, theirs);
                let (scale, times) = (theirs.abs() / common, own.abs() / common);
                if let Some(rest) = sum.combined(scale, &self.facts[index], -times) {
                    let enough = (enough + 1).saturating_mul(scale.into()).clamp(NEVER, -NEVER) - 1;
                    best = best.min(floor(self.upper(&rest, enough, depth - 1), scale));
                }
            }
        }
        best
    }

    /// Takes `sum <= 0` for a fact. It is false if that cannot be, and then the caller has to undo.
    pub fn assume(&mut self, sum: &Linear) -> bool {
        if self.rough(sum).high <= 0 {
            return true;
        }
        let (narrowed, facts) = (self.trail.len(), self.facts.len());
        if !self.narrow(sum) || sum.len() > 1 && self.upper(&sum.negated(), -1, 1) < 0 {
            return false;
        }
        if sum.len() > 1 {
            self.facts.push(*sum);
        }
        // The narrower ranges can narrow others, through the earlier facts.
        (0..facts).rev().all(|index| {
            let fact = &self.facts[index];
            let is_touched = self.trail[narrowed..].iter().any(|&(atom, _)| fact.factor(atom) != 0);
            !is_touched || !self.spend() || self.narrow(&{ self.facts[index] })
        })
    }

    /// Narrows each atom of `fact` to the values with which the fact can hold, if it can at all.
    fn narrow(&mut self, fact: &Linear) -> bool {
        let slack = -self.rough(fact).low;
        for (atom, factor) in fact.terms().filter(|_| slack >= 0) {
            let (old, room) = (self.ranges[atom as usize], floor(slack, factor.abs()));
            if room < old.high - old.low {
                self.trail.push((atom, old));
                self.ranges[atom as usize] = match factor > 0 {
                    true => Range { high: old.low + room, ..old },
                    false => Range { low: old.high - room, ..old },
                };
            }
        }
        slack >= 0
    }
}

/// `value / divisor`, rounded down, for a positive divisor. Dividing 128 bits is slow.
pub(super) fn floor(value: i128, divisor: i64) -> i128 {
    match divisor.count_ones() {
        1 => value >> divisor.ilog2(),
        _ => value.div_euclid(divisor.into()),
    }
}
