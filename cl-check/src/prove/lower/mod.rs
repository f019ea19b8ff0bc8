//! Turns a kernel's body into a [`Model`], by running it once on nodes in place of numbers.
//!
//! Each file mirrors the printer's file of the same name: it evaluates operands in the same order, and makes
//! an obligation wherever the printer makes a guard.

use std::collections::{BTreeMap, HashSet};
use std::mem::take;

use cl_syntax::tree::{ExprId, FunctionId, Tree, VariableId};

use super::builder::Builder;
use super::model::{Id, Kind, Model, ScopeId, Step};
use super::range::Integer;
use super::{Guard, Input};
use crate::{Options, Report, uniform};

mod array;
mod builtin;
mod expression;
mod place;
mod pointer;
mod statement;
mod value;

use pointer::Pointer;
use value::Value;

/// The most expressions and variables that one kernel may have gone over, with all its calls inlined.
const EFFORT: usize = 400_000;
/// How deep its statements, expressions and calls may then nest.
const DEPTH: usize = 600;

/// The model of a kernel, unless it is too large or has a jump that is not followed.
pub(super) fn kernel(report: &Report, options: &Options) -> Option<Model> {
    let (tree, kernel) = (report.survey.tree, report.survey.kernel());
    let mut lowering = Lowering {
        tree,
        report,
        build: Builder::new(),
        state: State::default(),
        exits: Vec::new(),
        returns: Vec::new(),
        deciders: if report.may_split {
            uniform::deciders(&report.survey, &report.pointers)
        } else {
            HashSet::new()
        },
        axis_indices: Vec::new(),
        is_in_operand: false,
        effort: 0,
        depth: 0,
    };
    let parameters = kernel.body.parameters.iter().enumerate();
    let arguments = parameters.map(|(index, &id)| lowering.argument(index, id, options)).collect();
    lowering.call(kernel.id, arguments)?;
    let mut model = lowering.build.model;
    model.prune();
    Some(model)
}

struct Lowering<'r> {
    tree: &'r Tree,
    report: &'r Report<'r>,
    build: Builder,
    state: State,
    /// The loops and the `switch`es around the current statement.
    exits: Vec<statement::Exits>,
    /// Each `return` of the current call so far, with its value.
    returns: Vec<(State, Value)>,
    /// If these tests are the same for a whole group, the group reaches each barrier together.
    deciders: HashSet<ExprId>,
    axis_indices: Vec<array::AxisIndex<'r>>,
    /// Whether the current expression is in an operand of `?:`, `&&` or `||` that may be left out.
    is_in_operand: bool,
    effort: usize,
    depth: usize,
}

/// What is known at one place.
#[derive(Clone, Default)]
struct State {
    scope: ScopeId,
    /// The variables of the current call that only their own names can change.
    variables: BTreeMap<VariableId, Value>,
    /// Whether all ways here have jumped elsewhere.
    is_dead: bool,
}

impl Lowering<'_> {
    /// Runs `work` one level deeper. Like all that return an `Option` here, it gives up with `None`.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        (self.effort, self.depth) = (self.effort + 1, self.depth + 1);
        let outcome = (self.effort < EFFORT && self.depth < DEPTH).then(|| work(self))?;
        self.depth -= 1;
        outcome
    }

    /// The value of the kernel's parameter with this index.
    fn argument(&mut self, index: usize, id: VariableId, options: &Options) -> Value {
        let ty = &self.tree[id].ty.ty;
        if ty.pointee().is_none() {
            return self.concrete(Value::Argument { parameter: index, offset: 0 }, ty);
        }
        let [size, offset, alignment, is_present] =
            [Input::Size, Input::Offset, Input::Alignment, Input::IsPresent]
                .map(|input| self.build.input(input(index)));
        let start = if options.offset_parameters.contains(&index) {
            self.build.negate(offset)
        } else {
            self.build.size(0)
        };
        let at = self.build.convert(start, Integer::LONG);
        let (is_present, memory) = (self.build.truth(is_present), self.build.size(index as u64));
        Pointer { at, size, alignment, is_present, memory }.into()
    }

    /// Inlines one call.
    fn call(&mut self, callee: FunctionId, arguments: Vec<Value>) -> Option<Value> {
        let survey = &self.report.survey;
        let function = &survey.functions[survey.rank(callee)];
        let variables = take(&mut self.state.variables);
        let caller = State { variables, ..self.state.clone() };
        let outer = (take(&mut self.exits), take(&mut self.returns), take(&mut self.axis_indices));
        for (&parameter, argument) in function.body.parameters.iter().zip(arguments) {
            self.bind(parameter, argument);
        }
        self.block(&function.body.statements)?;
        self.give_back(Value::Opaque);
        let ways = self.returns.iter().filter(|(state, _)| !state.is_dead);
        let ways = Vec::from_iter(ways.map(|(state, value)| (state.scope, value.clone())));
        let result = self.joined(caller.scope, &ways, None);
        (self.state, (self.exits, self.returns, self.axis_indices)) = (caller, outer);
        Some(self.concrete(result, function.result))
    }

    fn give_back(&mut self, value: Value) {
        let state = State { variables: BTreeMap::new(), ..self.state };
        self.returns.push((state, value));
        self.die();
    }

    /// Gives a variable a value, unless a pointer or another work-item can change it.
    fn bind(&mut self, id: VariableId, value: Value) {
        let variable = &self.tree[id];
        if variable.ty.space.is_none()
            && !variable.is_static
            && !self.report.survey.addressed.contains(&id)
        {
            self.state.variables.insert(id, value);
        }
    }

    fn fork(&mut self) -> State {
        self.effort += self.state.variables.len();
        self.state.clone()
    }

    fn assume(&mut self, condition: Id) {
        self.state.scope = self.build.scope(self.state.scope, Step::Holds(condition));
    }

    /// After a jump. What follows is still gone over, in a scope that no work-item is in.
    fn die(&mut self) {
        let never = self.build.constant(0, Integer::INT);
        self.assume(never);
        self.state.is_dead = true;
    }

    fn oblige(&mut self, access: ExprId, condition: Id) {
        self.build.oblige(Guard::Access(access), self.state.scope, condition);
    }

    /// The condition of an `if` or a loop.
    fn test(&mut self, id: ExprId) -> Option<Id> {
        let condition = self.truth(id)?;
        if self.deciders.contains(&id) {
            let is_uniform = self.build.condition(Kind::IsUniform(condition));
            self.build.oblige(Guard::Barriers, self.state.scope, is_uniform);
        }
        Some(condition)
    }

    /// Goes over both sides of a condition, and joins their states and their values.
    fn branch(
        &mut self,
        condition: Id,
        mut side: impl FnMut(&mut Self, bool) -> Option<Value>,
    ) -> Option<Value> {
        let (before, mut states, mut ways) = (self.fork(), Vec::new(), Vec::new());
        for (is_first, holds) in [(true, condition), (false, self.build.not(condition))] {
            self.state = before.clone();
            self.assume(holds);
            let value = side(self, is_first)?;
            ways.extend((!self.state.is_dead).then_some((self.state.scope, value)));
            states.push(take(&mut self.state));
        }
        self.merge(&before, states);
        Some(self.joined(self.state.scope, &ways, None))
    }

    /// Goes on from wherever one of `states` has got to. All have come from `before`.
    fn merge(&mut self, before: &State, mut states: Vec<State>) {
        states.retain(|state| !state.is_dead);
        let first = states.first().unwrap_or(before).scope;
        let scope = states.iter().fold(first, |scope, state| self.build.around(scope, state.scope));
        self.state = State { scope, variables: BTreeMap::new(), is_dead: false };
        let Some(first) = states.first() else { return self.die() };
        self.effort += states.len() * first.variables.len();
        for &id in first.variables.keys() {
            let ways =
                states.iter().map(|state| Some((state.scope, state.variables.get(&id)?.clone())));
            if let Some(ways) = ways.collect::<Option<Vec<_>>>() {
                let value = self.joined(scope, &ways, before.variables.get(&id));
                self.state.variables.insert(id, value);
            }
        }
    }

    /// The value of whichever way has led from `start` to here.
    fn joined(
        &mut self,
        start: ScopeId,
        ways: &[(ScopeId, Value)],
        before: Option<&Value>,
    ) -> Value {
        let Some((_, first)) = ways.first() else { return Value::Opaque };
        let is_same = ways.iter().all(|(_, value)| value == first);
        let joined = match first {
            // A node from inside a loop means the current turn, and there is none here.
            &Value::Integer(id) if is_same && self.build.model[id].level <= self.build.level => {
                Some(first.clone())
            }
            Value::Integer(_) => {
                let ways = ways.iter().map(|(scope, value)| Some((*scope, value.integer()?)));
                let (ways, before) = (ways.collect::<Option<_>>(), before.and_then(Value::integer));
                ways.map(|ways| Value::Integer(self.build.join(start, ways, before)))
            }
            Value::Parts(parts) => {
                let each = (0..parts.len()).map(|index| {
                    let ways = ways
                        .iter()
                        .map(|(scope, value)| Some((*scope, value.part(index)?.clone())));
                    let ways = ways.collect::<Option<Vec<_>>>()?;
                    Some(self.joined(start, &ways, before.and_then(|before| before.part(index))))
                });
                each.collect::<Option<_>>().map(Value::Parts)
            }
            _ => is_same.then(|| first.clone()),
        };
        joined.unwrap_or(Value::Opaque)
    }
}
