//! Works out a model's nodes for one launch, each when it is first needed.
//!
//! A node becomes a [`Linear`] sum of atoms. Sums, differences and multiples need no test for overflow,
//! because their sum equals the node's value *modulo* 2^bits whether or not they wrap. Only a node that is
//! compared, divided or widened needs an *exact* sum, and gets a new atom if it may have wrapped.

use super::linear::Linear;
use super::model::{Id, Kind, Model, ScopeId, Step};
use super::range::Range;
use super::solver::{self, Solver};

mod condition;
mod grid;
mod integer;
mod loops;

/// The most steps that one launch may take, which is some 20 ms at worst. What is left keeps its guards.
const BUDGET: u32 = 500_000;
/// A node that lies deeper in an expression is taken for unknown, which bounds the stack.
const DEPTH: u32 = 32;

/// What an evaluation works in. It is kept from one launch to the next, so that none allocates.
#[derive(Default)]
pub(super) struct Workspace {
    solver: Solver,
    /// For each node, 1 more than its latest index in `values`, or else 0.
    slots: Vec<u32>,
    values: Vec<Value>,
    /// Each sum that has been divided, with the divisor, the quotient and the remainder.
    divisions: Vec<(Linear, i64, [Linear; 2])>,
    /// The scopes that lead to the current one, each with the state before it.
    path: Vec<(ScopeId, Mark)>,
    /// The scopes that are about to be entered, innermost first.
    ahead: Vec<ScopeId>,
}

struct Value {
    node: Id,
    /// The node's slot before this value.
    hidden: u32,
    sum: Linear,
    is_exact: bool,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    solver: solver::Mark,
    values: usize,
    divisions: usize,
}

struct Evaluation<'e> {
    model: &'e Model,
    space: &'e mut Workspace,
    depth: u32,
    /// Whether no work-item can be in the last scope of the path.
    is_unreachable: bool,
}

/// Sets `kept[guard]` for each guard that may fail. `words` has the value of each input that is known.
pub(super) fn run(model: &Model, space: &mut Workspace, words: &[Option<u64>], kept: &mut [bool]) {
    space.slots.resize(model.nodes.len(), 0);
    space.solver.budget = BUDGET;
    let mut evaluation = Evaluation { model, space, depth: 0, is_unreachable: false };
    for (&(node, _), word) in model.inputs.iter().zip(words) {
        if let Some(word) = *word {
            evaluation.define(node, Linear::constant(model[node].ty.wrap(word.into())), true);
        }
    }
    for axis in model.axes.iter().flatten() {
        evaluation.define_axis(axis);
    }

    let mut last_failure = None;
    kept.fill(false);
    for (index, obligation) in model.obligations.iter().enumerate() {
        let holds = obligation.condition.is_some_and(|condition| {
            evaluation.space.solver.spend()
                && (!evaluation.move_to(obligation.scope) || evaluation.holds(condition, true))
        });
        // A guard that fails can make its loop long, so that loop has to notice.
        let may_fail_inside =
            obligation.inside.is_some_and(|first| last_failure.is_some_and(|last| last >= first));
        kept[obligation.guard] |= !holds || may_fail_inside;
        if !holds && model.guards[obligation.guard].finds_faults() {
            last_failure = Some(index);
        }
    }
    evaluation.undo(Mark::default());
    space.path.clear();
}

impl Evaluation<'_> {
    fn mark(&self) -> Mark {
        let Workspace { solver, values, divisions, .. } = &*self.space;
        Mark { solver: solver.mark(), values: values.len(), divisions: divisions.len() }
    }

    /// Forgets all facts since `mark`, and all values, since those can rest on the facts.
    fn undo(&mut self, mark: Mark) {
        let Workspace { solver, slots, values, divisions, .. } = &mut *self.space;
        solver.undo(mark.solver);
        values[mark.values..].iter().rev().for_each(|one| slots[one.node as usize] = one.hidden);
        values.truncate(mark.values);
        divisions.truncate(mark.divisions);
    }

    /// Runs `work`, and then forgets what it has assumed.
    fn supposing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.mark();
        let outcome = work(self);
        self.undo(mark);
        outcome
    }

    /// Runs `work` one level deeper, unless the budget or the depth has run out.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == DEPTH || !self.space.solver.spend() {
            return None;
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        Some(outcome)
    }

    /// Makes `scope` the current one, and says whether a work-item may get there.
    fn move_to(&mut self, mut scope: ScopeId) -> bool {
        let depth = |scope| self.model.scope(scope).depth as usize;
        while scope != 0 && self.space.path.get(depth(scope) - 1).is_none_or(|on| on.0 != scope) {
            self.space.ahead.push(scope);
            scope = self.model.scope(scope).outer;
        }
        if let Some(&(_, mark)) = self.space.path.get(depth(scope)) {
            self.space.path.truncate(depth(scope));
            self.undo(mark);
            self.is_unreachable = false;
        }
        while let Some(scope) = self.space.ahead.pop() {
            if !self.is_unreachable {
                self.space.path.push((scope, self.mark()));
                self.is_unreachable = !self.take(self.model.scope(scope).step);
            }
        }
        !self.is_unreachable
    }

    /// Assumes that the work-item has gone from `start` to `end`, and says whether it can have.
    fn follow(&mut self, start: ScopeId, end: ScopeId) -> bool {
        let scope = self.model.scope(end);
        let follow = |own: &mut Self| own.follow(start, scope.outer) && own.take(scope.step);
        end == start || self.nested(follow).unwrap_or(true)
    }

    fn take(&mut self, step: Step) -> bool {
        match step {
            Step::Holds(condition) => return self.assume(condition, true),
            Step::Enters(index) => self.enter(&self.model.loops[index]),
        }
        true
    }

    fn define(&mut self, node: Id, sum: Linear, is_exact: bool) {
        let Workspace { slots, values, .. } = &mut *self.space;
        let hidden = std::mem::replace(&mut slots[node as usize], values.len() as u32 + 1);
        values.push(Value { node, hidden, sum, is_exact });
    }

    #[inline]
    fn value(&mut self, id: Id) -> &Value {
        if self.space.slots[id as usize] == 0 {
            self.evaluate(id);
        }
        &self.space.values[self.space.slots[id as usize] as usize - 1]
    }

    fn evaluate(&mut self, id: Id) {
        let computed = match self.model[id].kind {
            Kind::Constant(value) => Some((Linear::constant(value), true)),
            _ => self.nested(|own| own.compute(id)).flatten(),
        };
        let (sum, is_exact) = computed.unwrap_or_else(|| (self.any(id), true));
        let is_exact = is_exact || self.model[id].ty.range().covers(self.space.solver.rough(&sum));
        self.define(id, sum, is_exact);
    }

    /// A new atom for a node of which nothing is known.
    fn any(&mut self, id: Id) -> Linear {
        let node = &self.model[id];
        self.space.solver.fresh(if node.is_condition {
            Range { low: 0, high: 1 }
        } else {
            node.ty.range()
        })
    }

    /// A sum that equals the node modulo 2^bits.
    #[inline]
    fn wrapping(&mut self, mut id: Id) -> Linear {
        // A conversion that does not widen changes nothing modulo 2^bits.
        while let (0, &Kind::Convert(from)) = (self.space.slots[id as usize], &self.model[id].kind)
            && self.model[from].ty.bits >= self.model[id].ty.bits
        {
            id = from;
        }
        match self.model[id].kind {
            Kind::Constant(value) => Linear::constant(value),
            _ => self.value(id).sum,
        }
    }

    /// A sum that equals the node.
    #[inline]
    fn exact(&mut self, id: Id) -> Linear {
        if let Kind::Constant(value) = self.model[id].kind {
            return Linear::constant(value);
        }
        match self.value(id) {
            Value { sum, is_exact: true, .. } => *sum,
            _ => self.unwrap(id),
        }
    }

    /// The exact sum of a node that may have wrapped.
    fn unwrap(&mut self, id: Id) -> Linear {
        let sum = self.wrapping(id);
        let (ty, solver) = (self.model[id].ty, &mut self.space.solver);
        let Range { low, high } = solver.rough(&sum);
        let moved = sum.plus(-ty.excess((low + high) >> 1));
        let exact = if ty.excess(low) == ty.excess(high) || solver.is_within(&moved, ty.range()) {
            moved
        } else if solver.is_within(&sum, ty.range()) {
            sum
        } else {
            self.any(id)
        };
        self.define(id, exact, true);
        exact
    }

    /// The node's bounds, which are inside its type.
    fn bounds(&mut self, id: Id) -> Range {
        let (sum, all) = (self.exact(id), self.model[id].ty.range());
        let Range { low, high } = self.space.solver.bounds(&sum);
        // Facts that contradict each other give empty bounds. No work-item is there, so any will do.
        let low = low.clamp(all.low, all.high);
        Range { low, high: high.clamp(low, all.high) }
    }

    /// The node as a signed number, if it has just one value.
    fn known(&mut self, id: Id) -> Option<i64> {
        if let Kind::Constant(value) = self.model[id].kind {
            return Some(self.model[id].ty.signed().wrap(value) as i64);
        }
        self.value(id);
        let Workspace { solver, slots, values, .. } = &*self.space;
        let value = solver.rough(&values[slots[id as usize] as usize - 1].sum).single()?;
        Some(self.model[id].ty.signed().wrap(value) as i64)
    }
}
