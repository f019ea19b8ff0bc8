//! Proves conditions, and learns from them.

use super::Evaluation;
use crate::prove::linear::{Linear, gcd};
use crate::prove::model::{Id, Join, Kind};
use crate::prove::range::{Operator, Range};
use crate::prove::solver::floor;

impl Evaluation<'_> {
    /// Whether the condition `id` is sure to be `truth`.
    pub(super) fn holds(&mut self, id: Id, truth: bool) -> bool {
        self.nested(|own| own.decide(id, truth)).flatten() == Some(true)
    }

    fn decide(&mut self, id: Id, truth: bool) -> Option<bool> {
        Some(match (self.model[id].kind, truth) {
            (Kind::Not(opposite), _) => self.holds(opposite, !truth),
            (Kind::Convert(same), _) => self.holds(same, truth),
            (Kind::And([a, b]), true) => self.holds(a, true) && self.holds(b, true),
            (Kind::And([a, b]), false) => self.holds(a, false) || self.holds(b, false),
            (Kind::Less(operands), _) => {
                let excess = self.excess(operands, truth)?;
                self.space.solver.is_at_most(&excess, 0)
            }
            (Kind::Equal(operands), _) => {
                let (difference, solver) = (self.difference(operands)?, &mut self.space.solver);
                match truth {
                    true => solver.is_within(&difference, Range::of(0)),
                    false => {
                        solver.is_at_most(&difference, -1) || solver.is_at_least(&difference, 1)
                    }
                }
            }
            (Kind::IsIndex([index, length]), true) => {
                let (index, length) = (self.exact(index), self.exact(length));
                let solver = &mut self.space.solver;
                let (Range { low, high }, least) =
                    (solver.rough(&index), solver.rough(&length).low);
                (low >= 0 || solver.is_at_least(&index, 0))
                    && (high < least || solver.is_at_most(&index.minus(&length)?, -1))
            }
            (Kind::Within([offset, width, size]), true) => {
                let (start, room) = (self.exact(offset), self.difference([size, width])?);
                let solver = &mut self.space.solver;
                solver.is_at_least(&start, 0) && solver.is_at_most(&start.minus(&room)?, 0)
            }
            (Kind::IsMultiple(value, divisor), true) => {
                let (sum, divisor) = (self.exact(value), i64::try_from(divisor).ok()?);
                let [_, rest] = sum.split(divisor, |_, factor| factor % divisor == 0);
                self.space.solver.rough(&rest).single()? % i128::from(divisor) == 0
            }
            (Kind::Fits(operator, [a, b]), true) => {
                let (x, y, all) = (self.exact(a), self.exact(b), self.model[a].ty.range());
                let result = match operator {
                    Operator::Add => x.combined(1, &y, 1),
                    Operator::Subtract => x.minus(&y),
                    _ => self
                        .known(b)
                        .map_or_else(|| y.times(self.known(a)?), |factor| x.times(factor)),
                };
                self.space.solver.is_within(&result?, all)
            }
            (Kind::IsUniform(condition), true) => self.is_uniform(condition)?,
            (Kind::Ends(index), true) => self.ends(&self.model.loops[index]),
            (Kind::Constant(_) | Kind::Join(_), _) => self.known(id)? == truth.into(),
            _ => false,
        })
    }

    /// Takes it for a fact that the work-item has found the condition `id` to be `truth`.
    ///
    /// It is false if no work-item can have, and then the caller has to undo.
    pub(super) fn assume(&mut self, id: Id, truth: bool) -> bool {
        self.nested(|own| own.learn(id, truth)).flatten() != Some(false)
    }

    fn learn(&mut self, id: Id, truth: bool) -> Option<bool> {
        Some(match (self.model[id].kind, truth) {
            (Kind::Not(opposite), _) => self.assume(opposite, !truth),
            (Kind::Convert(same), _) => self.assume(same, truth),
            (Kind::And([a, b]), true) => self.assume(a, true) && self.assume(b, true),
            (Kind::And([a, b]), false) if self.holds(a, true) => self.assume(b, false),
            (Kind::And([a, b]), false) if self.holds(b, true) => self.assume(a, false),
            (Kind::Less([a, b]), _) => {
                let [lesser, greater] = if truth { [a, b] } else { [b, a] };
                (self.model[a].ty.is_signed || self.rule_out_wrapping(lesser, greater)) && {
                    let excess = self.excess([a, b], truth)?;
                    self.space.solver.assume(&excess)
                }
            }
            (Kind::Equal(operands), _) => {
                let (difference, solver) = (self.difference(operands)?, &mut self.space.solver);
                match solver.bounds(&difference) {
                    _ if truth => {
                        solver.assume(&difference) && solver.assume(&difference.negated())
                    }
                    Range { high: 0, .. } => solver.assume(&difference.plus(1)),
                    Range { low: 0, .. } => solver.assume(&difference.negated().plus(1)),
                    _ => true,
                }
            }
            (Kind::Join(index), _) => self.learn_way(&self.model.joins[index], truth),
            (Kind::Constant(value), _) => value == truth.into(),
            _ => true,
        })
    }

    /// If only one way gives a joined condition this truth, the work-item has come that way.
    fn learn_way(&mut self, join: &Join, truth: bool) -> bool {
        let take = |own: &mut Self, (scope, value)| {
            own.follow(join.start, scope) && own.assume(value, truth)
        };
        let mut possible = join.ways.iter().filter(|&&way| self.supposing(|own| take(own, way)));
        match (possible.next(), possible.next()) {
            (Some(&only), None) if !join.leaves_loop => take(self, only),
            (first, _) => first.is_some(),
        }
    }

    /// From `(uint)x < n`, learns that `x` is not negative, since it would have wrapped to more than `n`.
    fn rule_out_wrapping(&mut self, lesser: Id, greater: Id) -> bool {
        let (sum, all) = (self.wrapping(lesser), self.model[lesser].ty.range());
        let lowest = self.space.solver.rough(&sum).low;
        let wraps_past =
            all.low == 0 && lowest < 0 && lowest + all.high >= self.bounds(greater).high;
        !wraps_past || self.space.solver.assume(&sum.negated())
    }

    pub(super) fn difference(&mut self, [a, b]: [Id; 2]) -> Option<Linear> {
        self.exact(a).minus(&self.exact(b))
    }

    /// A sum that is at most 0 just if `a < b` has this truth.
    pub(super) fn excess(&mut self, operands: [Id; 2], truth: bool) -> Option<Linear> {
        let difference = self.difference(operands)?;
        Some(if truth { difference.plus(1) } else { difference.negated() })
    }

    /// Whether all work-items of a group, if they are here together, agree on a condition.
    fn is_uniform(&mut self, id: Id) -> Option<bool> {
        Some(match self.model[id].kind {
            _ if self.holds(id, true) || self.holds(id, false) => true,
            Kind::Not(one) | Kind::Convert(one) => self.nested(|own| own.is_uniform(one))??,
            Kind::And([a, b]) => {
                self.nested(|own| Some(own.is_uniform(a)? && own.is_uniform(b)?))??
            }
            // `256 * group + lane < 1024` is uniform: the lanes never reach the next multiple of 256.
            Kind::Less(operands) => {
                let (difference, solver) = (self.difference(operands)?, &mut self.space.solver);
                let [shared, own] = difference.split(1, |atom, _| solver.is_uniform(atom));
                let step = shared.terms().fold(0, |step, (_, factor)| gcd(step, factor));
                let Range { low, high } = solver.rough(&own);
                step > 0 && floor(low, step) == floor(high, step)
            }
            _ => false,
        })
    }
}
