//! Tells the loops that end by themselves whatever a fault has left in memory.

use cl_syntax::Binary;
use cl_syntax::tree::{ExprId, ExprKind, Initializer, Loop, Node, StmtKind, Tree, VariableId};

use crate::survey::Survey;

/// The farthest that the counter of a short loop goes.
const REACH: i128 = 1 << 16;

/// Whether a loop counts from one constant to another, and nothing else changes its counter.
///
/// Any other loop has to look now and then whether there has been a fault.
pub(crate) fn is_short(survey: &Survey, one: &Loop) -> bool {
    let tree = survey.tree;
    let Some(counter) = counter(tree, one) else { return false };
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
