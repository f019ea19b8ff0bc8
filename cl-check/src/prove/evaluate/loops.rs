//! What holds at the start of each turn of a loop.
//!
//! An integer with a known stride is `first + stride * turn`, which ties it to the loop's others. That
//! needs a last turn: one in which the loop's test is sure to fail. Any other integer gets a range that
//! covers its first value, and that no turn can leave.

use super::Evaluation;
use crate::prove::linear::Linear;
use crate::prove::model::{Carried, Id, Kind, Loop};
use crate::prove::range::Range;
use crate::prove::solver::floor;

/// A loop with more turns keeps looking for faults. One that counts to an `int` from memory has more.
const MOST_TURNS: i128 = 1 << 30;

impl Evaluation<'_> {
    /// Defines the loop's integers for any one turn. Nothing inside the loop has a value yet.
    pub(super) fn enter(&mut self, one: &Loop) {
        // What is computed outside a supposition lasts.
        for carried in &one.carried {
            self.wrapping(carried.first);
        }
        let last = self.last_turn(one);
        self.define_turn(one, last.map(|high| Range { low: 0, high }));
        for carried in &one.carried {
            if self.space.slots[carried.current as usize] == 0 {
                let range = self.invariant(one, carried);
                let current = self.space.solver.fresh(range);
                self.define(carried.current, current, true);
            }
        }
    }

    /// Defines the turn if it has a range, and the integers that follow from that.
    fn define_turn(&mut self, one: &Loop, turns: Option<Range>) -> Option<Linear> {
        let solver = &mut self.space.solver;
        let turn = turns.map(|range| {
            if one.is_collective { solver.fresh_uniform(range) } else { solver.fresh(range) }
        });
        turn.inspect(|&turn| self.define(one.turn, turn, true));
        for &Carried { current, first, stride, .. } in &one.carried {
            let sum = match (stride.and_then(|stride| self.known(stride)), turn) {
                (Some(0), _) => Some(self.wrapping(first)),
                (Some(stride), Some(turn)) => self.wrapping(first).combined(1, &turn, stride),
                _ => None,
            };
            sum.inspect(|&sum| self.define(current, sum, false));
        }
        turn
    }

    /// A turn after which there is no other. Any guess will do, since it is checked.
    fn last_turn(&mut self, one: &Loop) -> Option<i128> {
        let test = one.test?;
        let guess = self.supposing(|own| {
            let turn = own.define_turn(one, Some(Range { low: 0, high: 1 }))?;
            own.guess(test, true, &turn)
        });
        guess.filter(|&last| {
            last < 1 << 63
                && self.supposing(|own| {
                    own.define_turn(one, Some(Range::of(last)));
                    !own.assume(test, true)
                })
        })
    }

    /// The turn by which the condition `id` seems to lose this truth.
    fn guess(&mut self, id: Id, truth: bool, turn: &Linear) -> Option<i128> {
        let (atom, _) = turn.terms().next()?;
        let excess = match self.model[id].kind {
            Kind::Not(opposite) => return self.nested(|own| own.guess(opposite, !truth, turn))?,
            Kind::And(both) if truth => {
                let guess = |one| self.nested(|own| own.guess(one, true, turn))?;
                return both.into_iter().filter_map(guess).min();
            }
            Kind::Less(operands) => self.excess(operands, truth)?,
            Kind::Equal(operands) if !truth => {
                let difference = self.difference(operands)?;
                difference.times(difference.factor(atom).signum())?.plus(1)
            }
            _ => return None,
        };
        let rate = Some(excess.factor(atom)).filter(|&rate| rate > 0)?;
        let least = self.space.solver.bounds(&excess.combined(1, turn, -rate)?).low;
        Some((floor(-least, rate) + 1).max(0))
    }

    /// A range that the integer starts in, and that no turn takes it out of.
    fn invariant(&mut self, one: &Loop, carried: &Carried) -> Range {
        let (first, all) = (self.bounds(carried.first), self.model[carried.current].ty.range());
        let mut guess = first;
        loop {
            let next = self.supposing(|own| {
                let current = own.space.solver.fresh(guess);
                own.define(carried.current, current, true);
                own.follow(one.start, one.again).then(|| own.bounds(carried.next))
            });
            let next = next.unwrap_or(Range::EMPTY);
            if guess.covers(next) {
                return first.hull(next);
            }
            // Each end moves at most twice.
            if next.low < guess.low {
                guess.low = if next.low >= 0 { 0 } else { all.low };
            }
            if next.high > guess.high {
                guess.high = all.high;
            }
        }
    }

    /// Whether the loop has few turns. The current scope is the one in which a further turn begins.
    pub(super) fn ends(&mut self, one: &Loop) -> bool {
        self.bounds(one.turn).high <= MOST_TURNS
            || one.carried.iter().any(|&Carried { current, first, next, .. }| {
                let Range { low, high } = self.bounds(current).hull(self.bounds(first));
                let (Some(step), solver) =
                    (self.difference([next, current]), &mut self.space.solver)
                else {
                    return false;
                };
                high - low <= MOST_TURNS
                    && (solver.is_at_most(&step, -1) || solver.is_at_least(&step, 1))
            })
    }
}
