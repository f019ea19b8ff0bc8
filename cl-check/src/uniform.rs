//! Finds out whether all work-items of a group are sure to reach each barrier together, and which loops they run together.
//!
//! A value is *uniform* if it is the same for the whole group, and else it *varies*. A statement is
//! *divergent* if only some of the group may run it. What is read from memory that the kernel may
//! write varies, since a race or a fault can show each work-item another value.

use std::collections::HashSet;

use cl_syntax::tree::{ExprId, ExprKind, FunctionId, Node, Stmt, StmtKind, VariableId};
use cl_syntax::{Effect, Query};

use crate::pointers::Pointers;
use crate::survey::{Reached, Survey};
use crate::{Proof, loops};

/// After this many passes that have each found more to vary, barriers are taken to be divergent.
const PASSES: usize = 64;

/// With more tests that could split a group, no launch is asked about them.
const DECIDERS: usize = 24;

/// Some tests of `if`s and loops. If a launch makes these uniform, no barrier is divergent in it.
///
/// It is empty if there are no such tests.
pub(crate) fn deciders(survey: &Survey, pointers: &Pointers) -> HashSet<ExprId> {
    let matters = &mut |node: Node| match node {
        Node::Stmt(_) => node.is_jump(),
        Node::Expr(id) => survey.is_collective(id),
    };
    let collective = survey.functions.iter().filter(|function| function.is_collective);
    let tests = collective.flat_map(|function| &function.statements).filter_map(|statement| {
        let test = match &statement.kind {
            StmtKind::If(test, ..) => *test,
            StmtKind::Loop(one) => one.test?,
            _ => return None,
        };
        survey.tree.any(Node::Stmt(statement), matters).then_some(test)
    });
    let tests = Vec::from_iter(tests.take(DECIDERS + 1));
    let mut needed = HashSet::from_iter(tests.iter().copied());
    if tests.len() > DECIDERS || !reaches_barriers_together(survey, pointers, &needed) {
        return HashSet::new();
    }
    for test in tests {
        needed.remove(&test);
        if !reaches_barriers_together(survey, pointers, &needed) {
            needed.insert(test);
        }
    }
    needed
}

/// Whether no barrier, and no other function of a whole group, is divergent if the tests `trusted` are uniform.
pub(crate) fn reaches_barriers_together(
    survey: &Survey,
    pointers: &Pointers,
    trusted: &HashSet<ExprId>,
) -> bool {
    !survey.kernel().is_collective
        || Pass::settled(survey, pointers, trusted, &Proof::default())
            .is_some_and(|pass| !pass.splits)
}

/// Goes over all functions until nothing more is found to vary.
pub(crate) struct Pass<'s> {
    survey: &'s Survey<'s>,
    pointers: &'s Pointers,
    trusted: &'s HashSet<ExprId>,
    /// The loops that it bounds go without looking for faults.
    proof: &'s Proof,
    varying: HashSet<VariableId>,
    varying_results: HashSet<FunctionId>,
    /// The loops and the `switch`es that some work-items may leave or continue without the others.
    divergent: HashSet<*const Stmt>,
    /// The functions that only some of the group may call, and the loops that only some of a function's callers may run.
    called_apart: HashSet<FunctionId>,
    loops_apart: HashSet<*const Stmt>,
    function: &'s Reached<'s>,
    /// The loops and the `switch`es around the current statement.
    around: Vec<&'s Stmt>,
    /// Whether a barrier has been found to be divergent.
    splits: bool,
}

impl<'s> Pass<'s> {
    /// The pass that has found nothing new, unless that takes too many.
    pub fn settled(
        survey: &'s Survey<'s>,
        pointers: &'s Pointers,
        trusted: &'s HashSet<ExprId>,
        proof: &'s Proof,
    ) -> Option<Self> {
        let (varying, varying_results, divergent, called_apart, loops_apart) = Default::default();
        let mut pass = Self {
            survey,
            pointers,
            trusted,
            proof,
            varying,
            varying_results,
            divergent,
            called_apart,
            loops_apart,
            function: survey.kernel(),
            around: Vec::new(),
            splits: false,
        };
        let has_settled = (0..PASSES).any(|_| {
            let known = pass.known();
            survey.functions.iter().rev().for_each(|function| pass.function(function));
            pass.known() == known
        });
        has_settled.then_some(pass)
    }

    /// Whether only some of the group may take a turn of this loop of `function`.
    pub fn is_run_apart(&self, function: FunctionId, one: &Stmt) -> bool {
        self.called_apart.contains(&function) || self.loops_apart.contains(&std::ptr::from_ref(one))
    }

    fn known(&self) -> usize {
        self.varying.len()
            + self.varying_results.len()
            + self.divergent.len()
            + self.called_apart.len()
    }

    fn function(&mut self, function: &'s Reached<'s>) {
        self.function = function;
        self.block(&function.body.statements, function.has_goto);
    }

    /// Says whether some work-items may return inside, while others go on.
    fn block(&mut self, statements: &'s [Stmt], is_divergent: bool) -> bool {
        statements.iter().fold(false, |has_split, one| {
            has_split | self.statement(one, is_divergent || has_split)
        })
    }

    /// Says whether some work-items may return inside, while others go on.
    fn statement(&mut self, statement: &'s Stmt, is_divergent: bool) -> bool {
        let is_divergent = is_divergent || self.divergent.contains(&std::ptr::from_ref(statement));
        match &statement.kind {
            StmtKind::If(test, then, otherwise) => {
                let is_divergent = self.splits_on(*test, is_divergent) || is_divergent;
                self.block(then, is_divergent) | self.block(otherwise, is_divergent)
            }
            StmtKind::Loop(one) => {
                // After a fault, each work-item leaves a long loop when it notices, unless the loop has a barrier.
                let is_left_alone = !loops::ends_soon(self.survey, self.proof, statement, one)
                    && !self.survey.holds_collective(Node::Stmt(statement));
                if is_divergent {
                    self.loops_apart.insert(statement);
                }
                self.block(&one.start, is_divergent);
                let test_varies = one.test.is_some_and(|test| self.splits_on(test, is_divergent));
                one.step.map(|step| self.varies(step, is_divergent));
                self.enclosed(statement, &one.body, is_divergent, test_varies || is_left_alone)
            }
            StmtKind::Switch(value, body) => {
                let varies = self.varies(*value, is_divergent);
                self.enclosed(statement, body, is_divergent, varies)
            }
            StmtKind::Contracting(_, body) => self.block(body, is_divergent),
            StmtKind::Break | StmtKind::Continue if is_divergent => {
                let is_target = |one: &&Stmt| {
                    matches!(statement.kind, StmtKind::Break)
                        || matches!(one.kind, StmtKind::Loop(_))
                };
                let target = self.around.iter().rposition(is_target).unwrap_or(0);
                self.divergent
                    .extend(self.around[target..].iter().map(|&one| std::ptr::from_ref(one)));
                false
            }
            StmtKind::Return(value) => {
                if value.is_some_and(|value| self.varies(value, is_divergent)) || is_divergent {
                    self.varying_results.insert(self.function.id);
                }
                is_divergent
            }
            StmtKind::Declare(variable) => {
                if self.any_varies(Node::Stmt(statement), is_divergent) || is_divergent {
                    self.varying.insert(*variable);
                }
                false
            }
            _ => {
                self.any_varies(Node::Stmt(statement), is_divergent);
                false
            }
        }
    }

    fn splits_on(&mut self, test: ExprId, is_divergent: bool) -> bool {
        self.varies(test, is_divergent) && !self.trusted.contains(&test)
    }

    /// Goes over the body of a loop or a `switch`. The next pass sees what makes all of it divergent.
    fn enclosed(
        &mut self,
        statement: &'s Stmt,
        body: &'s [Stmt],
        is_divergent: bool,
        splits: bool,
    ) -> bool {
        self.around.push(statement);
        let returns = self.block(body, is_divergent);
        self.around.pop();
        if splits || returns {
            self.divergent.insert(statement);
        }
        returns
    }

    fn any_varies(&mut self, node: Node<'s>, is_divergent: bool) -> bool {
        let mut varies = false;
        self.survey.tree.children(node, &mut |child| match child {
            Node::Expr(id) => varies |= self.varies(id, is_divergent),
            // A jump out of an expression is not followed.
            Node::Stmt(statement) => {
                self.splits |= self.survey.tree.any(child, &mut Node::is_jump);
                self.statement(statement, is_divergent);
            }
        });
        varies
    }

    /// Whether the value of an expression varies. It also notes what the expression makes vary.
    fn varies(&mut self, id: ExprId, is_divergent: bool) -> bool {
        let (survey, tree) = (self.survey, self.survey.tree);
        self.splits |= is_divergent && survey.is_collective(id);
        let mut lazily = |test: ExprId, rest: &[ExprId]| {
            let varies = self.varies(test, is_divergent);
            rest.iter().fold(varies, |any, &one| self.varies(one, is_divergent || varies) | any)
        };
        match &tree[id].kind {
            ExprKind::Choice([test, rest @ ..]) => lazily(*test, rest),
            ExprKind::Binary(operator, [test, rest @ ..]) if operator.is_logical() => {
                lazily(*test, rest)
            }
            ExprKind::Variable(variable) => {
                let is_shared =
                    tree[*variable].ty.space.is_some() || survey.addressed.contains(variable);
                !tree[*variable].is_static && (is_shared || self.varying.contains(variable))
            }
            ExprKind::Call(callee, arguments) => {
                for (&parameter, &argument) in
                    survey.functions[survey.rank(*callee)].body.parameters.iter().zip(arguments)
                {
                    if self.varies(argument, is_divergent) {
                        self.varying.insert(parameter);
                    }
                }
                if is_divergent || self.called_apart.contains(&self.function.id) {
                    self.called_apart.insert(*callee);
                }
                self.varying_results.contains(callee)
            }
            kind => {
                let varies = self.any_varies(Node::Expr(id), is_divergent)
                    || makes_variety(kind)
                    || matches!(kind, ExprKind::Index([whole, _]) if self.pointers.changeable.contains(whole));
                if varies || is_divergent {
                    self.varying.extend(tree[id].written().and_then(|place| tree.root(place)));
                }
                varies
            }
        }
    }
}

/// Whether an expression can vary though its operands do not.
fn makes_variety(kind: &ExprKind) -> bool {
    use Query::{GlobalOffset, GlobalSize, GroupId, LocalSize, NumGroups, WorkDim};
    match kind {
        ExprKind::Builtin(builtin, _) => !matches!(
            builtin.effect,
            Effect::Pure
                | Effect::ImageQuery
                | Effect::Query(
                    WorkDim | GlobalSize | GlobalOffset | LocalSize | GroupId | NumGroups
                )
        ),
        // Each work-item's variables can have addresses of their own.
        _ => matches!(kind, ExprKind::Address(_) | ExprKind::Decay(_)),
    }
}
