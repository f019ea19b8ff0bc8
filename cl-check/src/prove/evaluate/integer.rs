//! The sum for each kind of node.

use super::Evaluation;
use crate::print::FARTHEST;
use crate::prove::linear::Linear;
use crate::prove::model::{Id, Join, Kind};
use crate::prove::range::{Integer, Operator, Range};
use crate::prove::solver::floor;

impl Evaluation<'_> {
    /// The node's sum, and whether that is exact. It is `None` if nothing is known of the node.
    pub(super) fn compute(&mut self, id: Id) -> Option<(Linear, bool)> {
        let (model, ty) = (self.model, self.model[id].ty);
        Some(match model[id].kind {
            Kind::Constant(_) | Kind::Input(_) | Kind::Unknown => return None,
            Kind::Convert(from) if model[from].ty.bits >= ty.bits => (self.wrapping(from), false),
            Kind::Convert(from) => (self.exact(from), ty.is_signed || !model[from].ty.is_signed),
            Kind::Apply(operator, operands) => match self.linear(operator, operands, ty) {
                Some(sum) => (sum, false),
                None => (self.not_linear(operator, operands, ty), true),
            },
            Kind::Bytes(count, size) => {
                let (count, most) = (self.exact(count), i128::from(FARTHEST / size.max(1)));
                let is_near = self.space.solver.is_within(&count, Range { low: -most, high: most });
                (count.times(size.try_into().ok()?).filter(|_| is_near)?, true)
            }
            Kind::Provided([condition, value]) => {
                (self.holds(condition, true).then(|| self.wrapping(value))?, false)
            }
            Kind::Join(index) => (self.joined(&model.joins[index])?, true),
            _ => {
                let truth = [true, false].into_iter().find(|&truth| self.holds(id, truth))?;
                (Linear::constant(truth.into()), true)
            }
        })
    }

    /// The result modulo 2^bits, if it is a sum of multiples of the operands.
    fn linear(&mut self, operator: Operator, [a, b]: [Id; 2], ty: Integer) -> Option<Linear> {
        match operator {
            Operator::Add => self.wrapping(a).combined(1, &self.wrapping(b), 1),
            Operator::Subtract => self.wrapping(a).minus(&self.wrapping(b)),
            Operator::Multiply => match self.known(b) {
                Some(factor) => self.wrapping(a).times(factor),
                None => self.wrapping(b).times(self.known(a)?),
            },
            Operator::ShiftLeft => self.wrapping(a).times(1 << ty.shift(self.known(b)?.into())),
            _ => None,
        }
    }

    /// The exact result of any operator.
    fn not_linear(&mut self, operator: Operator, [a, b]: [Id; 2], ty: Integer) -> Linear {
        if let Some(result) = self.by_parts(operator, [a, b], ty) {
            return result;
        }
        let (x, y) = (self.exact(a), self.exact(b));
        let (left, right) = (self.bounds(a), self.bounds(b));
        let solver = &mut self.space.solver;
        let result = solver.fresh(left.apply(operator, right, ty));
        let mut order =
            |low: &Linear, high: &Linear| low.minus(high).map(|fact| solver.assume(&fact));
        match operator {
            Operator::Min => order(&result, &x).and(order(&result, &y)),
            Operator::Max => order(&x, &result).and(order(&y, &result)),
            Operator::Remainder if right.low > 0 => order(&result.plus(1), &y),
            Operator::Divide if left.low >= 0 && right.low > 0 => order(&result, &x),
            Operator::ShiftRight | Operator::BitAnd if left.low >= 0 => order(&result, &x),
            _ => None,
        };
        result
    }

    /// The exact result, if it is one of the operands, or a part of a division by a known number.
    fn by_parts(&mut self, operator: Operator, [a, b]: [Id; 2], ty: Integer) -> Option<Linear> {
        match operator {
            Operator::Min | Operator::Max => {
                let (x, y) = (self.exact(a), self.exact(b));
                let (difference, solver) = (x.minus(&y)?, &mut self.space.solver);
                let is_first_less = solver.is_at_most(&difference, 0);
                let is_ordered = is_first_less || solver.is_at_least(&difference, 0);
                is_ordered.then_some(if is_first_less == (operator == Operator::Min) {
                    x
                } else {
                    y
                })
            }
            Operator::Divide | Operator::Remainder => {
                // C rounds towards zero, which is down for these alone.
                let x = self.exact(a);
                let divisor = self.known(b).filter(|_| self.space.solver.is_at_least(&x, 0))?;
                Some(self.divided(a, divisor)?[usize::from(operator == Operator::Remainder)])
            }
            Operator::ShiftRight => {
                let count = ty.shift(self.known(b)?.into());
                Some(self.divided(a, 1 << count)?[0])
            }
            Operator::BitAnd => match self.known(b)? {
                mask if mask.wrapping_add(1).count_ones() == 1 => {
                    Some(self.divided(a, mask.checked_add(1)?)?[1])
                }
                mask if mask.wrapping_neg().count_ones() == 1 => {
                    self.divided(a, mask.checked_neg()?)?[0].times(-mask)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The quotient, rounded down, and the remainder of a node over a positive number.
    fn divided(&mut self, id: Id, divisor: i64) -> Option<[Linear; 2]> {
        let sum = (divisor > 0).then(|| self.exact(id))?;
        if sum.len() == 0 {
            let quotient = floor(sum.constant, divisor);
            return Some(
                [quotient, sum.constant - quotient * i128::from(divisor)].map(Linear::constant),
            );
        }
        let mut earlier = self.space.divisions.iter().rev().take(16);
        if let Some(&(.., parts)) = earlier.find(|one| (one.1, &one.0) == (divisor, &sum)) {
            return Some(parts);
        }
        // In `(256 * group + lane) / 256`, the first term is the quotient and the second the remainder.
        let [whole, rest] = sum.split(divisor, |_, factor| factor % divisor == 0);
        let quotients =
            |Range { low, high }| Range { low: floor(low, divisor), high: floor(high, divisor) };
        if let Some(quotient) = quotients(self.space.solver.rough(&rest)).single() {
            return Some([whole.plus(quotient), rest.plus(-quotient * i128::from(divisor))]);
        }
        let (range, solver) = (quotients(self.bounds(id)), &mut self.space.solver);
        let parts =
            [range, Range { low: 0, high: (divisor - 1).into() }].map(|one| solver.fresh(one));
        let zero = parts[0].combined(divisor, &parts[1], 1)?.minus(&sum)?;
        solver.assume(&zero);
        solver.assume(&zero.negated());
        self.space.divisions.push((sum, divisor, parts));
        Some(parts)
    }

    /// The exact value of a join: an atom that covers each way that a work-item can take.
    fn joined(&mut self, join: &Join) -> Option<Linear> {
        // All ways may need it, and each would compute it anew.
        join.before.map(|before| self.wrapping(before));
        let (mut hull, mut possible, mut last) = (Range::EMPTY, 0, None);
        for &(scope, value) in &join.ways {
            let bounds = |own: &mut Self| own.follow(join.start, scope).then(|| own.bounds(value));
            if let Some(bounds) = self.supposing(bounds) {
                (hull, possible, last) = (hull.hull(bounds), possible + 1, Some(value));
            }
        }
        if let (1, false) = (possible, join.leaves_loop) {
            let only = self.exact(last?);
            if hull.covers(self.space.solver.bounds(&only)) {
                return Some(only);
            }
        }
        last.map(|_| self.space.solver.fresh(hull))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{BUDGET, Workspace};
    use super::*;
    use crate::prove::builder::Builder;
    use crate::prove::range::tests::{OPERATORS, computed, ranges};

    /// Each operand is an atom, and is then pinned to each of its values in turn.
    #[test]
    fn each_operator_agrees_with_each_pair_of_values_on_all_ranges_of_four_bits() {
        for ty in [false, true].map(|is_signed| Integer { bits: 4, is_signed }) {
            let mut builder = Builder::new();
            let operands = [(); 2].map(|()| builder.unknown(ty, true));
            let results = OPERATORS.map(|operator| (operator, builder.apply(operator, operands)));
            let (model, mut space) = (&builder.model, Workspace::default());
            space.slots.resize(model.nodes.len(), 0);
            let mut own = Evaluation { model, space: &mut space, depth: 0, is_unreachable: false };
            // The relations are for a second operand that is known, so its wider ranges are few.
            let seconds = ranges(ty).filter(|one| matches!(one.high - one.low, 0 | 5));
            for (a, b) in ranges(ty).flat_map(|a| seconds.clone().map(move |b| (a, b))) {
                for (operator, node) in results {
                    own.supposing(|own| {
                        own.check(operator, [operands[0], operands[1], node], [a, b])
                    });
                }
            }
        }
    }

    impl Evaluation<'_> {
        fn check(&mut self, operator: Operator, nodes: [Id; 3], [a, b]: [Range; 2]) {
            self.space.solver.budget = BUDGET;
            for (node, range) in nodes.into_iter().zip([a, b]) {
                let atom = self.space.solver.fresh(range);
                self.define(node, atom, true);
            }
            let (sums, ty) = (nodes.map(|node| self.exact(node)), self.model[nodes[2]].ty);
            for pair in (a.low..=a.high).flat_map(|a| (b.low..=b.high).map(move |b| [a, b])) {
                let Range { low, high } =
                    computed(operator, pair, ty).map_or(ty.range(), Range::of);
                for result in [low, high] {
                    let is_possible = self.supposing(|own| {
                        sums.iter().zip([pair[0], pair[1], result]).all(|(sum, value)| {
                            let zero = sum.plus(-value);
                            own.space.solver.assume(&zero)
                                && own.space.solver.assume(&zero.negated())
                        })
                    });
                    assert!(
                        is_possible,
                        "{operator:?} of {pair:?} in {ty:?}, from {a:?} and {b:?}"
                    );
                }
            }
        }
    }
}
