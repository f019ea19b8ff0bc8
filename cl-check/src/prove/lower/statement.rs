//! Statements.

use std::collections::BTreeSet;

use cl_syntax::Type;
use cl_syntax::tree::{ExprId, Initializer, Loop, Node, Stmt, StmtKind, VariableId};

use super::value::{Value, lane_type};
use super::{Lowering, State};
use crate::loops;
use crate::prove::Guard;
use crate::prove::model::{self, Carried, Id, Kind, Step};
use crate::prove::range::{Integer, Operator};

/// The states at each `break` and each `continue` of one loop or `switch`.
pub(super) struct Exits {
    done: Vec<State>,
    /// It is `None` for a `switch`.
    next: Option<Vec<State>>,
}

impl Lowering<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) -> Option<()> {
        statements.iter().try_for_each(|one| self.nested(|own| own.statement(one)))
    }

    fn statement(&mut self, statement: &Stmt) -> Option<()> {
        match &statement.kind {
            StmtKind::Expr(id) => drop(self.value(*id)?),
            StmtKind::Declare(variable) => self.initialize(*variable)?,
            StmtKind::If(test, then, otherwise) => {
                let condition = self.test(*test)?;
                self.branch(condition, |own, is_first| {
                    own.block(if is_first { then } else { otherwise }).map(|()| Value::Opaque)
                })?;
            }
            StmtKind::Loop(one) => self.repeat(statement, one)?,
            StmtKind::Switch(value, body) => self.switch(*value, body)?,
            StmtKind::Break | StmtKind::Continue => {
                let (state, mut exits) = (self.fork(), self.exits.iter_mut().rev());
                match statement.kind {
                    StmtKind::Break => exits.next()?.done.push(state),
                    _ => exits.find_map(|exits| exits.next.as_mut())?.push(state),
                }
                self.die();
            }
            StmtKind::Return(value) => {
                let value = value.map_or(Some(Value::Opaque), |value| self.value(value))?;
                self.give_back(value);
            }
            StmtKind::Contracting(_, body) => self.block(body)?,
            // Only a `goto` makes a label matter.
            StmtKind::Label(_) => {}
            StmtKind::Goto(_) | StmtKind::Case(_) | StmtKind::Assembly => return None,
        }
        Some(())
    }

    pub(super) fn initialize(&mut self, id: VariableId) -> Option<()> {
        let variable = &self.tree[id];
        self.state.variables.remove(&id);
        let value = match (&variable.initializer, lane_type(&variable.ty.ty)) {
            _ if variable.is_static || variable.ty.space.is_some() => return Some(()),
            (Some(initializer), _) => {
                // One field's initializer can change another field, which has been set by then.
                let mut is_disturbed = false;
                initializer.values(&mut Vec::new(), &mut |_, value| {
                    is_disturbed |= self.written(Node::Expr(value)).contains(&id)
                });
                let value = self.fill(&variable.ty.ty, initializer)?;
                if is_disturbed { Value::Opaque } else { value }
            }
            (None, Some(lane)) if variable.ty.ty.number()?.lanes == 1 => {
                Value::Integer(self.build.constant(0, lane))
            }
            (None, _) => self.concrete(Value::Opaque, &variable.ty.ty),
        };
        self.bind(id, value);
        Some(())
    }

    fn fill(&mut self, ty: &Type, initializer: &Initializer) -> Option<Value> {
        let parts = match initializer {
            Initializer::Value(value) => return self.value(*value),
            Initializer::Parts(parts) => parts,
        };
        let mut whole = self.concrete(Value::Opaque, ty);
        for (&index, part) in parts {
            whole = match ty.unaligned() {
                Type::Record(record) => whole
                    .with(&[index as usize], self.fill(&record.fields[index as usize].ty, part)?),
                Type::Array(element, _) => self.fill(element, part).map(|_| Value::Opaque)?,
                _ => return None,
            };
        }
        Some(whole)
    }

    fn switch(&mut self, value: ExprId, body: &[Stmt]) -> Option<()> {
        let value = self.value(value)?.integer()?;
        let before = self.fork();
        self.exits.push(Exits { done: Vec::new(), next: None });
        self.die();
        for statement in body {
            let StmtKind::Case(label) = statement.kind else {
                self.block(std::slice::from_ref(statement))?;
                continue;
            };
            let fallen = std::mem::replace(&mut self.state, before.clone());
            if let Some(label) = label {
                let label =
                    self.build.constant(self.tree[label].integer()?, self.build.model[value].ty);
                let matches = self.build.condition(Kind::Equal([value, label]));
                self.assume(matches);
            }
            let jumped = self.fork();
            self.merge(&before, vec![fallen, jumped]);
        }
        let mut done = self.exits.pop()?.done;
        done.push(self.fork());
        if !body.iter().any(|one| matches!(one.kind, StmtKind::Case(None))) {
            done.push(before.clone());
        }
        self.merge(&before, done);
        Some(())
    }

    fn repeat(&mut self, statement: &Stmt, one: &Loop) -> Option<()> {
        self.block(&one.start)?;
        let (before, survey) = (self.fork(), &self.report.survey);
        let (index, inside) = (self.build.model.loops.len(), self.build.model.obligations.len());
        self.build.model.loops.push(model::Loop::default());
        self.build.level += 1;
        self.state.scope = self.build.scope(before.scope, Step::Enters(index));
        let (turn, mut written) =
            (self.build.unknown(Integer::ULONG, false), self.written(Node::Stmt(statement)));
        written.retain(|id| before.variables.contains_key(id));
        for id in &written {
            let current = self.changing(&before.variables[id]);
            self.state.variables.insert(*id, current);
        }

        // After a fault, a loop can end at the start of any turn.
        let start = self.fork();
        let mut done = vec![start.clone()];
        let first_test = self.leave_unless(one.test.filter(|_| !one.tests_last), &mut done)?;
        self.exits.push(Exits { done, next: Some(Vec::new()) });
        self.block(&one.body)?;
        let Exits { mut done, next: Some(mut next) } = self.exits.pop()? else { return None };
        next.push(self.fork());
        self.merge(&start, next);
        one.step.map_or(Some(Value::Opaque), |step| self.value(step))?;
        let test =
            self.leave_unless(one.test.filter(|_| one.tests_last), &mut done)?.or(first_test);

        let mut carried = Vec::new();
        for id in &written {
            let (current, mut firsts) = (&start.variables[id], Vec::new());
            current.pair(&before.variables[id], &mut |_, first| firsts.extend(first));
            let mut firsts = firsts.into_iter();
            current.pair(
                &self.state.variables.get(id).cloned().unwrap_or(Value::Opaque),
                &mut |current, next| {
                    if let (Some(first), Some(next)) = (firsts.next(), next) {
                        carried.push(Carried {
                            current,
                            first,
                            next,
                            stride: self.stride(current, next),
                        });
                    }
                },
            );
        }
        let (again, is_collective) =
            (self.state.scope, survey.holds_collective(Node::Stmt(statement)));
        self.build.model.loops[index] =
            model::Loop { turn, start: start.scope, again, test, carried, is_collective };
        if !loops::is_short(survey, one) {
            let ends = self.build.condition(Kind::Ends(index));
            self.build.oblige(Guard::Loop(statement.span), again, ends).inside = Some(inside);
        }
        self.build.level -= 1;
        self.merge(&before, done);
        Some(())
    }

    /// The variables that are written under `whole`.
    fn written(&mut self, whole: Node) -> BTreeSet<VariableId> {
        let (tree, mut written) = (self.tree, BTreeSet::new());
        tree.walk(whole, &mut |node| {
            self.effort += 1;
            if let Node::Expr(id) = node {
                written.extend(tree[id].written().and_then(|place| tree.root(place)));
            }
        });
        written
    }

    /// Goes over a loop's test, adds the way out to `done`, and gives the condition.
    fn leave_unless(&mut self, test: Option<ExprId>, done: &mut Vec<State>) -> Option<Option<Id>> {
        let Some(test) = test else { return Some(None) };
        let condition = self.test(test)?;
        done.push(self.fork());
        self.assume(condition);
        Some(Some(condition))
    }

    /// What has been added to `current` to make `next`, modulo 2^bits, if the current loop does not change that.
    fn stride(&mut self, current: Id, mut next: Id) -> Option<Id> {
        let ty = self.build.model[current].ty;
        let mut stride = self.build.constant(0, ty);
        while next != current {
            let (model, level) = (&self.build.model, self.build.level);
            let (operator, rest, step) = match model[next].kind {
                _ if model[next].ty.bits < ty.bits => return None,
                Kind::Convert(rest) => (Operator::Add, rest, self.build.constant(0, ty)),
                Kind::Apply(operator @ (Operator::Add | Operator::Subtract), [rest, step])
                    if model[step].level < level =>
                {
                    (operator, rest, step)
                }
                Kind::Apply(Operator::Add, [step, rest]) if model[step].level < level => {
                    (Operator::Add, rest, step)
                }
                _ => return None,
            };
            (stride, next) = (self.build.apply(operator, [stride, step]), rest);
        }
        Some(stride)
    }
}
