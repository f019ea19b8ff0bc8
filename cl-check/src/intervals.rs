//! Finds the reads of local memory that cannot race, since nothing writes such memory between the same barriers.
//!
//! An *interval* runs from the start of the kernel, or from a barrier that surely fences local memory, to the next
//! such barrier. All work-items of a group are in the same interval, or else they have a fault. The pass
//! follows which intervals a work-item can be in, as a set of bits. Any bit too many only loses precision.

use std::collections::{HashMap, HashSet};

use cl_syntax::tree::{ExprId, ExprKind, FunctionId, Node, Stmt, StmtKind, Tree};
use cl_syntax::{Binary, Effect, Space};

use crate::survey::Survey;

/// After so many passes that have each found more, no read is taken for quiet.
const PASSES: usize = 64;

/// A set of intervals. Those past the 64th share their bits with earlier ones.
type Intervals = u64;

/// The loads and the calls of `vload` that no write of local memory shares an interval with.
pub(crate) fn quiet_reads(survey: &Survey) -> HashSet<ExprId> {
    let tree = survey.tree;
    // A jump is not followed, and an asynchronous copy can go on past a barrier.
    let is_copy = |id: ExprId| matches!(&tree[id].kind, ExprKind::Builtin(builtin, _) if builtin.effect == Effect::Copy);
    if survey.functions.iter().any(|one| one.has_goto) || survey.exprs().any(is_copy) {
        return HashSet::new();
    }
    let mut pass = Pass {
        survey,
        tree,
        known: HashMap::new(),
        barriers: HashMap::new(),
        has_grown: false,
        jumps: 0,
        cases: 0,
    };
    pass.add(Point::Entry(survey.kernel().id), 1);
    for _ in 0..PASSES {
        for function in survey.functions.iter().rev() {
            let entry = pass.add(Point::Entry(function.id), 0);
            pass.jumps = 0;
            let end = pass.block(&function.body.statements, entry);
            pass.add(Point::Exit(function.id), end | pass.jumps);
        }
        if !std::mem::take(&mut pass.has_grown) {
            let at = |id| pass.known.get(&Point::Expr(id)).copied().unwrap_or(0);
            let written = survey
                .exprs()
                .filter(|&id| may_write_local(tree, id))
                .fold(0, |all, id| all | at(id));
            return survey.exprs().filter(|&id| at(id) & written == 0).collect();
        }
    }
    HashSet::new()
}

fn may_write_local(tree: &Tree, id: ExprId) -> bool {
    let may_be_local = |space: Option<Space>| {
        space == Some(Space::Local) || space.is_none() && tree.has_generic_pointers
    };
    match &tree[id].kind {
        ExprKind::Builtin(builtin, arguments) => {
            arguments.iter().enumerate().any(|(index, &argument)| {
                builtin.effect.writes_through(index, arguments.len())
                    && tree[argument]
                        .ty
                        .ty
                        .pointee()
                        .is_some_and(|pointee| may_be_local(pointee.space))
            })
        }
        _ => tree[id].written().is_some_and(|place| match tree.root(place) {
            Some(variable) => tree[variable].ty.space == Some(Space::Local),
            None => may_be_local(tree[place].ty.space),
        }),
    }
}

fn has_local_fence(tree: &Tree, flags: ExprId) -> bool {
    match tree[flags].kind {
        ExprKind::Named(name) => name == "CLK_LOCAL_MEM_FENCE",
        ExprKind::Convert { operand, is_cast: false } => has_local_fence(tree, operand),
        ExprKind::Binary(Binary::BitOr, both) => both.iter().any(|&one| has_local_fence(tree, one)),
        _ => false,
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Point {
    Entry(FunctionId),
    Exit(FunctionId),
    /// The start of a loop's turn.
    Turn(*const Stmt),
    /// Anywhere from the start of an expression to its end.
    Expr(ExprId),
}

struct Pass<'t> {
    survey: &'t Survey<'t>,
    tree: &'t Tree,
    known: HashMap<Point, Intervals>,
    /// The interval that each barrier starts.
    barriers: HashMap<ExprId, Intervals>,
    has_grown: bool,
    /// The intervals at each `break`, `continue` and `return` so far.
    jumps: Intervals,
    /// The intervals at the start of each `switch` around the current statement.
    cases: Intervals,
}

impl Pass<'_> {
    /// Adds to what is known of a point, and gives all of that.
    fn add(&mut self, point: Point, more: Intervals) -> Intervals {
        let known = self.known.entry(point).or_default();
        self.has_grown |= more & !*known != 0;
        *known |= more;
        *known
    }

    /// This and the next two functions take the intervals before some code, and give those after it.
    fn block(&mut self, statements: &[Stmt], now: Intervals) -> Intervals {
        statements.iter().fold(now, |now, statement| self.statement(statement, now))
    }

    fn statement(&mut self, statement: &Stmt, now: Intervals) -> Intervals {
        match &statement.kind {
            StmtKind::Expr(id) => self.expression(*id, now),
            StmtKind::If(test, then, otherwise) => {
                let now = self.expression(*test, now);
                self.block(then, now) | self.block(otherwise, now)
            }
            StmtKind::Loop(one) => {
                let (start, outer) = (self.block(&one.start, now), std::mem::take(&mut self.jumps));
                let turn = self.add(Point::Turn(statement), start);
                // The test and the step are taken to run anywhere between two turns, or not at all.
                let clauses = one.test.into_iter().chain(one.step);
                let turn = clauses.fold(turn, |now, clause| now | self.expression(clause, now));
                let end = self.block(&one.body, turn) | self.jumps;
                self.jumps |= outer;
                self.add(Point::Turn(statement), turn | end)
            }
            StmtKind::Switch(value, body) => {
                let (now, outer) =
                    (self.expression(*value, now), (self.cases, std::mem::take(&mut self.jumps)));
                self.cases |= now;
                let end = now | self.block(body, now) | self.jumps;
                (self.cases, self.jumps) = (outer.0, outer.1 | self.jumps);
                end
            }
            StmtKind::Case(_) => now | self.cases,
            StmtKind::Contracting(_, body) => self.block(body, now),
            _ => {
                let now = self.unordered(Node::Stmt(statement), now);
                self.jumps |= if Node::Stmt(statement).is_jump() { now } else { 0 };
                now
            }
        }
    }

    fn expression(&mut self, id: ExprId, now: Intervals) -> Intervals {
        let now = self.add(Point::Expr(id), now);
        let now = self.unordered(Node::Expr(id), now);
        self.add(Point::Expr(id), now);
        match &self.tree[id].kind {
            ExprKind::Call(callee, _) => {
                self.add(Point::Entry(*callee), now);
                if self.survey.is_collective(id) { self.add(Point::Exit(*callee), 0) } else { now }
            }
            ExprKind::Builtin(builtin, arguments)
                if builtin.effect == Effect::WorkGroup
                    && builtin.name.ends_with("barrier")
                    && has_local_fence(self.tree, arguments[0]) =>
            {
                let next = 1 << ((self.barriers.len() + 1) % 64);
                *self.barriers.entry(id).or_insert(next)
            }
            _ => now,
        }
    }

    /// The parts of `node`, which may run in any order or be skipped. A later pass shows each what the others lead to.
    fn unordered(&mut self, node: Node, mut now: Intervals) -> Intervals {
        let tree = self.tree;
        tree.children(node, &mut |child| {
            now |= match child {
                Node::Expr(id) => self.expression(id, now),
                Node::Stmt(statement) => self.statement(statement, now),
            }
        });
        now
    }
}
