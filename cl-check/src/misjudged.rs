//! Finds the loops that have to be hidden from PoCL's compiler.
//!
//! If PoCL takes a whole work-group to run a loop together, it adds barriers to that loop, so as to
//! vectorize across the work-items. It takes that of any code that a uniform branch leads to, even if a
//! varying one leads there too:
//!
//! ```c
//! if (n > 9 || id < 3) for (…) …
//! do { for (…) … } while (turn++ < id);
//! ```
//!
//! Then one work-item decides for all whether they run the inner loop, and the others can leave their
//! memory. A loop is *hidden* if the only way to it is through a varying branch, such as one on [`ALWAYS`].

use std::collections::HashSet;

use cl_syntax::tree::{ExprId, ExprKind, Loop, Node, Stmt, StmtKind, Tree};
use cl_syntax::{Binary, Unary};

use crate::uniform::Pass;
use crate::{Options, Report, loops};

/// A condition in C that holds for each work-item, though no compiler can tell.
pub const ALWAYS: &str = "get_local_id(0) + get_local_id(1) + get_local_id(2) != ~get_group_id(0)";

/// The kernels in which a compiler can have a whole group run a loop that only some work-items have come to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MisjudgedLoops {
    /// No kernel.
    #[default]
    None,
    /// Those that have a barrier.
    BesideBarriers,
    /// Any kernel.
    Anywhere,
}

/// The loops that a guarded text hides: all that have no barrier, unless a whole group is sure to run them together.
pub(crate) fn hidden_loops(report: &Report, options: &Options) -> HashSet<*const Stmt> {
    let (survey, trusted) = (&report.survey, HashSet::new());
    match options.misjudged_loops {
        MisjudgedLoops::Anywhere => {}
        MisjudgedLoops::BesideBarriers if survey.kernel().is_collective => {}
        _ => return HashSet::new(),
    }
    let ends_soon =
        |statement: &Stmt, one: &Loop| loops::ends_soon(survey, &options.proof, statement, one);
    let pass = Pass::settled(survey, &report.pointers, &trusted, &ends_soon);
    let is_apart = |function, one| {
        pass.as_ref()
            .is_none_or(|pass| pass.is_entered_apart(function, one) || pass.is_left_apart(one))
    };
    let all = survey.functions.iter().flat_map(|it| it.statements.iter().map(|&one| (it.id, one)));
    all.filter(|&(function, one)| is_loop(one) && is_apart(function, one))
        .filter(|&(_, one)| !survey.holds_collective(Node::Stmt(one)))
        .map(|(_, one)| std::ptr::from_ref(one))
        .collect()
}

/// Whether only some of a group may come to a loop, which the kernel's own tests do not hide.
///
/// Most kernels start with a test such as `if (id >= n) return;`, which hides all that follows.
pub(crate) fn has_exposed_loop(report: &Report) -> bool {
    let (survey, tree, trusted) = (&report.survey, report.survey.tree, HashSet::new());
    if survey.kernel().is_collective {
        return false;
    }
    let Some(mut pass) = Pass::settled(survey, &report.pointers, &trusted, &|_, _| true) else {
        return true;
    };
    // For each function in turn, callees first: whether it has such a loop, or calls a function that has.
    let mut is_risky: Vec<bool> = Vec::new();
    let holds_risk = |pass: &Pass, is_risky: &[bool], function, statements: &[Stmt]| {
        let is_risk = &mut |node| match node {
            Node::Stmt(one) => is_loop(one) && pass.is_entered_apart(function, one),
            Node::Expr(id) => {
                matches!(tree[id].kind, ExprKind::Call(callee, _) if is_risky[survey.rank(callee)])
            }
        };
        statements.iter().any(|one| tree.any(Node::Stmt(one), is_risk))
    };
    for function in &survey.functions {
        is_risky.push(holds_risk(&pass, &is_risky, function.id, &function.body.statements));
    }
    let kernel = survey.kernel();
    for statement in &kernel.body.statements {
        let StmtKind::If(test, then, otherwise) = &statement.kind else {
            if holds_risk(&pass, &is_risky, kernel.id, std::slice::from_ref(statement)) {
                return true;
            }
            continue;
        };
        let [hides_then, hides_otherwise] =
            [true, false].map(|truth| hides(tree, &mut pass, *test, truth));
        let holds_risk = |statements| holds_risk(&pass, &is_risky, kernel.id, statements);
        if !hides_then && holds_risk(then) || !hides_otherwise && holds_risk(otherwise) {
            return true;
        } else if hides_otherwise
            && matches!(then.last(), Some(Stmt { kind: StmtKind::Return(_), .. }))
        {
            return false;
        }
    }
    false
}

/// Whether each way by which `test` comes out as `truth` has a varying branch.
fn hides(tree: &Tree, pass: &mut Pass, test: ExprId, truth: bool) -> bool {
    match tree[test].kind {
        ExprKind::Convert { operand, .. } => hides(tree, pass, operand, truth),
        ExprKind::Unary(Unary::Not, opposite) => hides(tree, pass, opposite, !truth),
        ExprKind::Binary(operator, both) if operator.is_logical() => {
            let [first, second] = both.map(|one| hides(tree, pass, one, truth));
            if (operator == Binary::And) == truth { first || second } else { first && second }
        }
        ExprKind::Binary(operator, _) => operator.is_comparison() && pass.varies(test, false),
        _ => false,
    }
}

fn is_loop(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Loop(_))
}
