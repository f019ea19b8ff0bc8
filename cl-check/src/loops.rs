//! Tells the loops that end by themselves whatever a fault has left in memory.

use std::collections::BTreeSet;

use cl_syntax::Binary;
use cl_syntax::tree::{
    ExprId, ExprKind, Initializer, Loop, Node, Stmt, StmtKind, Tree, VariableId,
};

use crate::Proof;
use crate::prove::Guard;
use crate::survey::Survey;

/// The farthest that the counter of a short loop goes.
const REACH: i128 = 1 << 16;

/// Whether a loop counts from one constant to another, and nothing else changes its counter.
pub(crate) fn is_short(survey: &Survey, one: &Loop) -> bool {
    counter(survey.tree, one).is_some_and(|counter| only_steps(survey, one, counter))
}

/// Whether a loop is short, or `proof` bounds it. Any other has to look now and then whether there has been a fault.
pub(crate) fn ends_soon(survey: &Survey, proof: &Proof, statement: &Stmt, one: &Loop) -> bool {
    proof.removed.contains(&Guard::Loop(statement.span)) || is_short(survey, one)
}

/// A loop `for (…; i < n; i += c)` in which only the step changes `i`, and nothing changes `n`.
pub(crate) struct Counted {
    /// The two sides of the test.
    pub counter: ExprId,
    pub limit: ExprId,
    /// With a higher limit, the counter could wrap around.
    pub highest: i128,
}

/// How a loop counts, if it does. `written` has the variables that it changes, and it writes nothing else.
pub(crate) fn counted(
    survey: &Survey,
    one: &Loop,
    written: &BTreeSet<VariableId>,
) -> Option<Counted> {
    let tree = survey.tree;
    let ExprKind::Binary(Binary::Less | Binary::AtMost, [counter, limit]) =
        tree[unconverted(tree, one.test?)].kind
    else {
        return None;
    };
    let ExprKind::Load(place) = tree[unconverted(tree, counter)].kind else { return None };
    let ExprKind::Update(step) = &tree[one.step?].kind else { return None };
    let variable =
        named(tree, place).filter(|&variable| named(tree, step.place) == Some(variable))?;
    let by = tree[step.operand]
        .integer()
        .filter(|by| step.operator == Binary::Add && (1..=REACH).contains(by))?;
    let ty = tree[place].ty.ty.number().filter(|ty| ty.is_integer() && ty.size() >= 4)?;
    let changes = &mut |node| match node {
        Node::Expr(id) => match tree[id].kind {
            ExprKind::Variable(one) => {
                written.contains(&one) || tree[one].ty.space.is_some() && !tree[one].is_static
            }
            ExprKind::Index(_) => true,
            _ => false,
        },
        Node::Stmt(_) => true,
    };
    let is_counted = tree[limit].ty.ty.number()?.is_integer()
        && only_steps(survey, one, variable)
        && !tree.any(Node::Expr(limit), changes);
    is_counted.then_some(Counted { counter, limit, highest: (1 << (8 * ty.size() - 1)) - 1 - by })
}

/// Whether nothing but the loop's step changes its counter, and nothing jumps into the loop.
fn only_steps(survey: &Survey, one: &Loop, counter: VariableId) -> bool {
    let tree = survey.tree;
    let disturbs = &mut |node: Node| match node {
        Node::Expr(id) => tree[id].written().and_then(|place| tree.root(place)) == Some(counter),
        Node::Stmt(statement) => matches!(statement.kind, StmtKind::Label(_)),
    };
    let is_plain = !survey.addressed.contains(&counter) && tree[counter].ty.space.is_none();
    let mut body = one.body.iter().map(Node::Stmt);
    is_plain && !body.any(|node| tree.any(node, disturbs) || has_outer_case(tree, node))
}

/// Whether `node` has a `case` of a `switch` around it, which can jump past the start of a loop.
fn has_outer_case(tree: &Tree, node: Node) -> bool {
    let Node::Stmt(statement) = node else { return false };
    let mut has_one = matches!(statement.kind, StmtKind::Case(_));
    if !matches!(statement.kind, StmtKind::Switch(..)) {
        tree.children(node, &mut |child| has_one = has_one || has_outer_case(tree, child));
    }
    has_one
}

/// The variable of `for (i = a; i < b; i += c)` or one of its kin, if those constants make it end soon.
fn counter(tree: &Tree, one: &Loop) -> Option<VariableId> {
    let ExprKind::Binary(comparison, [left, limit]) = tree[unconverted(tree, one.test?)].kind
    else {
        return None;
    };
    let ExprKind::Load(place) = tree[unconverted(tree, left)].kind else { return None };
    let ExprKind::Update(step) = &tree[one.step?].kind else { return None };
    let counter = named(tree, place).filter(|&counter| named(tree, step.place) == Some(counter))?;
    let start = match one.start.last()?.kind {
        StmtKind::Declare(declared) if declared == counter => match tree[counter].initializer {
            Some(Initializer::Value(start)) => start,
            _ => return None,
        },
        StmtKind::Expr(id) => match tree[id].kind {
            ExprKind::Assign([place, start]) if named(tree, place) == Some(counter) => start,
            _ => return None,
        },
        _ => return None,
    };
    let (start, limit, by) =
        (tree[start].integer()?, tree[limit].integer()?, tree[step.operand].integer()?);
    let ty = tree[counter].ty.ty.number().filter(|ty| ty.size() >= 4)?;
    let is_compared_signed = tree[left].ty.ty.number()?.is_signed();
    let lowest = if ty.is_signed() && is_compared_signed { -REACH } else { 0 };
    let is_near = [start, limit].iter().all(|value| (lowest..=REACH).contains(value))
        && (1..=REACH).contains(&by);
    // The last value that passes the test, if the counter falls.
    let least = limit + i128::from(comparison == Binary::Greater);
    let ends = match (comparison, step.operator) {
        (Binary::Less | Binary::AtMost, Binary::Add) => true,
        (Binary::Less | Binary::AtMost, Binary::Multiply) => start > 0 && (2..=16).contains(&by),
        (Binary::Less | Binary::AtMost, Binary::ShiftLeft) => start > 0 && by <= 4,
        (Binary::Greater | Binary::AtLeast, Binary::Subtract) => lowest < 0 || least >= by,
        (Binary::Greater | Binary::AtLeast, Binary::Divide) => least > 0 && by > 1,
        (Binary::Greater | Binary::AtLeast, Binary::ShiftRight) => least > 0 && by < 32,
        _ => false,
    };
    (is_near && ends).then_some(counter)
}

/// `id` without the conversions that C has put around it.
pub(crate) fn unconverted(tree: &Tree, id: ExprId) -> ExprId {
    match tree[id].kind {
        ExprKind::Convert { operand, is_cast: false } => unconverted(tree, operand),
        _ => id,
    }
}

fn named(tree: &Tree, place: ExprId) -> Option<VariableId> {
    if let ExprKind::Variable(variable) = tree[place].kind { Some(variable) } else { None }
}
