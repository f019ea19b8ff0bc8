//! Lists the functions that a kernel reaches, and what each of them declares, calls and changes.

use std::collections::{HashMap, HashSet};

use cl_syntax::tree::{
    Body, ExprId, ExprKind, Function, FunctionId, Node, Span, Stmt, StmtKind, Tree, VariableId,
};
use cl_syntax::{Effect, Space, Type};

use crate::{Result, refuse};

/// The most functions that may be inside one another's calls.
const CALL_DEPTH: usize = 256;

pub(crate) struct Survey<'t> {
    pub tree: &'t Tree,
    /// Each comes after all that it calls, so the kernel is the last.
    pub functions: Vec<Reached<'t>>,
    /// The variables to which a pointer is made.
    pub addressed: HashSet<VariableId>,
    /// The variables that are written by name, other than by their initializers.
    pub assigned: HashSet<VariableId>,
    /// For each function, its index in `functions`. It is `None` while its calls are being followed.
    ranks: HashMap<FunctionId, Option<usize>>,
}

/// A function that the kernel reaches.
pub(crate) struct Reached<'t> {
    pub id: FunctionId,
    pub body: &'t Body,
    /// The type that it returns.
    pub result: &'t Type,
    /// Its parameters, and then the variables that its body declares.
    pub variables: Vec<VariableId>,
    /// All its statements and all its expressions, however deep.
    pub statements: Vec<&'t Stmt>,
    pub exprs: Vec<ExprId>,
    /// Whether it, or a function that it calls, must be run by a whole group together.
    pub is_collective: bool,
    pub has_goto: bool,
}

impl<'t> Survey<'t> {
    /// It fails if there is something whose effects cannot be known.
    pub fn of(tree: &'t Tree, kernel: FunctionId) -> Result<Self> {
        let (functions, addressed, assigned, ranks) = Default::default();
        let mut survey = Self { tree, functions, addressed, assigned, ranks };
        survey.reach(kernel, tree[kernel].span, 0)?;
        Ok(survey)
    }

    pub fn kernel(&self) -> &Reached<'t> {
        &self.functions[self.functions.len() - 1]
    }

    /// The index of a reached function in [`Survey::functions`].
    pub fn rank(&self, id: FunctionId) -> usize {
        self.ranks[&id].expect("a finished survey has followed every call")
    }

    /// The expressions of all reached functions.
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> {
        self.functions.iter().flat_map(|function| function.exprs.iter().copied())
    }

    /// Whether some variable is in local memory, or points there.
    pub fn has_local_memory(&self) -> bool {
        let types =
            self.functions.iter().flat_map(|one| &one.variables).map(|&id| &self.tree[id].ty);
        types.map(|ty| ty.ty.pointee().unwrap_or(ty)).any(|ty| ty.space == Some(Space::Local))
    }

    /// Whether `id` itself is a call that a whole group must make together.
    pub fn is_collective(&self, id: ExprId) -> bool {
        match &self.tree[id].kind {
            ExprKind::Call(callee, _) => self.functions[self.rank(*callee)].is_collective,
            ExprKind::Builtin(builtin, _) => {
                matches!(builtin.effect, Effect::WorkGroup | Effect::SubGroup | Effect::Wait)
            }
            _ => false,
        }
    }

    /// Whether there is such a call anywhere under `node`.
    pub fn holds_collective(&self, node: Node<'t>) -> bool {
        self.tree.any(node, &mut |node| matches!(node, Node::Expr(id) if self.is_collective(id)))
    }

    /// Whether a branch, or a jump out of a loop's turn, can pass over a barrier. Early returns do not count.
    pub fn has_branch_around_barrier(&self) -> bool {
        let tree = self.tree;
        let branches = |node| match node {
            Node::Stmt(statement) => match statement.kind {
                StmtKind::Loop(_) => tree.any(node, &mut Node::is_jump),
                ref kind => matches!(kind, StmtKind::If(..) | StmtKind::Switch(..)),
            },
            Node::Expr(id) => match tree[id].kind {
                ExprKind::Binary(operator, _) => operator.is_logical(),
                ref kind => matches!(kind, ExprKind::Choice(_)),
            },
        };
        let collective = self.functions.iter().filter(|function| function.is_collective);
        let mut nodes = collective.flat_map(|function| {
            let statements = function.statements.iter().copied().map(Node::Stmt);
            statements.chain(function.exprs.iter().copied().map(Node::Expr))
        });
        nodes.any(|node| branches(node) && self.holds_collective(node))
    }

    fn reach(&mut self, id: FunctionId, call: Span, depth: usize) -> Result<()> {
        let (tree, name) = (self.tree, &self.tree[id].name);
        let body = match (self.ranks.get(&id), &tree[id].body) {
            (Some(Some(_)), _) => return Ok(()),
            (Some(None), _) => return refuse(call, format!("this call of `{name}` is recursive")),
            _ if depth > CALL_DEPTH => {
                return refuse(
                    call,
                    format!("the limit on the depth of calls ({CALL_DEPTH}) is exceeded"),
                );
            }
            (_, None) => {
                return refuse(
                    call,
                    format!("`{name}` has no body in the source, so its effects are unknown"),
                );
            }
            (_, Some(body)) => body.as_ref().map_err(Clone::clone)?,
        };
        self.ranks.insert(id, None);
        let (variables, statements, exprs) = (body.parameters.clone(), Vec::new(), Vec::new());
        let mut reached = Reached {
            id,
            body,
            result: &tree[id].signature.result,
            variables,
            statements,
            exprs,
            is_collective: false,
            has_goto: false,
        };
        for statement in &body.statements {
            tree.walk(Node::Stmt(statement), &mut |node| match node {
                Node::Stmt(statement) => reached.statements.push(statement),
                Node::Expr(id) => reached.exprs.push(id),
            });
        }
        for statement in &reached.statements {
            match statement.kind {
                StmtKind::Declare(variable) => reached.variables.push(variable),
                // A signature can name a struct by a typedef that is older than its definition.
                StmtKind::Return(Some(value)) if reached.result.is_open() => {
                    reached.result = &tree[value].ty.ty
                }
                StmtKind::Goto(_) => reached.has_goto = true,
                StmtKind::Assembly => {
                    return refuse(statement.span, "the effects of inline assembly are unknown");
                }
                _ => {}
            }
        }
        for &expr in &reached.exprs {
            match tree[expr].kind {
                ExprKind::Temporary(variable) => reached.variables.push(variable),
                ExprKind::Address(place) | ExprKind::Decay(place) => {
                    self.addressed.extend(tree.root(place))
                }
                ExprKind::Call(callee, ref arguments) => {
                    self.reach(callee, tree[expr].span, depth + 1)?;
                    agrees(tree, expr, callee, arguments)?;
                }
                _ => self.assigned.extend(tree[expr].written().and_then(|place| tree.root(place))),
            }
            reached.is_collective |= self.is_collective(expr);
        }
        self.ranks.insert(id, Some(self.functions.len()));
        self.functions.push(reached);
        Ok(())
    }
}

/// Refuses a call that was typed by a prototype such as `int f();`, which the definition
/// contradicts.
fn agrees(tree: &Tree, call: ExprId, callee: FunctionId, arguments: &[ExprId]) -> Result<()> {
    let (call, Function { name, signature, .. }) = (&tree[call], &tree[callee]);
    let is_open = call.ty.ty.is_open() || signature.result.is_open();
    if arguments.len() == signature.parameters.len()
        && (is_open || call.ty.ty.is_same(&signature.result))
    {
        return Ok(());
    }
    refuse(call.span, format!("this call of `{name}` does not fit its later definition"))
}
