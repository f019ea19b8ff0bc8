//! Visits the nodes of a tree.

use super::{ExprId, ExprKind, Initializer, Stmt, StmtKind, Tree, VariableId};

/// A statement or an expression.
#[derive(Clone, Copy)]
pub enum Node<'t> {
    /// A statement.
    Stmt(&'t Stmt),
    /// An expression.
    Expr(ExprId),
}

impl Node<'_> {
    /// Whether it is a `break`, a `continue` or a `return`.
    pub fn is_jump(self) -> bool {
        use StmtKind::*;
        matches!(self, Self::Stmt(Stmt { kind: Break | Continue | Return(_), .. }))
    }
}

impl Tree {
    /// Visits `node` and then all nodes under it. It does not follow calls.
    pub fn walk<'t>(&'t self, node: Node<'t>, visit: &mut dyn FnMut(Node<'t>)) {
        visit(node);
        self.children(node, &mut |child| self.walk(child, visit));
    }

    /// Whether `test` holds for `node`, or for some node under it.
    pub fn any<'t>(&'t self, node: Node<'t>, test: &mut dyn FnMut(Node<'t>) -> bool) -> bool {
        let mut holds = test(node);
        self.children(node, &mut |child| holds = holds || self.any(child, test));
        holds
    }

    /// Visits the nodes directly under `node`, in the order of the source.
    pub fn children<'t>(&'t self, node: Node<'t>, visit: &mut dyn FnMut(Node<'t>)) {
        match node {
            Node::Expr(id) => self.operands(&self[id].kind, visit),
            Node::Stmt(stmt) => self.parts(&stmt.kind, visit),
        }
    }

    /// The variable that `place` is a part of, unless a pointer leads to the place.
    pub fn root(&self, place: ExprId) -> Option<VariableId> {
        match self[place].kind {
            ExprKind::Variable(variable) | ExprKind::Temporary(variable) => Some(variable),
            ExprKind::Index([whole, _])
            | ExprKind::Member(whole, _)
            | ExprKind::Swizzle(whole, _) => self.root(whole),
            _ => None,
        }
    }

    /// The text of the string literal that the value `id` points to, if it is written right there.
    pub fn string(&self, id: ExprId) -> Option<&[u8]> {
        let ExprKind::Decay(place) = self[id].kind else { return None };
        if let ExprKind::String(text) = &self[place].kind { Some(text) } else { None }
    }

    pub(crate) fn operands<'t>(&'t self, kind: &'t ExprKind, visit: &mut dyn FnMut(Node<'t>)) {
        use ExprKind::*;
        let operands: &[ExprId] = match kind {
            Variable(_) | String(_) | Integer | Float(_) | Named(_) | Null | Open(_) => &[],
            Temporary(variable) => return self.initializer(*variable, visit),
            Member(one, _) | Swizzle(one, _) | Load(one) | Address(one) | Decay(one) => &[*one],
            Convert { operand, .. } | Unary(_, operand) => &[*operand],
            Index(two) | Binary(_, two) | Comma(two) | Assign(two) => two,
            Choice(three) => three,
            Update(update) => &[update.place, update.operand],
            Vector(many) | Call(_, many) | Builtin(_, many) => many,
            Block(statements, value) => {
                statements.iter().map(Node::Stmt).for_each(&mut *visit);
                value.as_slice()
            }
        };
        for &operand in operands {
            visit(Node::Expr(operand));
        }
    }

    fn parts<'t>(&'t self, kind: &'t StmtKind, visit: &mut dyn FnMut(Node<'t>)) {
        use StmtKind::*;
        let all = |statements: &'t [Stmt]| statements.iter().map(Node::Stmt);
        match kind {
            Expr(one) | Case(Some(one)) | Return(Some(one)) => visit(Node::Expr(*one)),
            Declare(variable) => self.initializer(*variable, visit),
            If(test, then, otherwise) => {
                visit(Node::Expr(*test));
                all(then).chain(all(otherwise)).for_each(visit);
            }
            Loop(one) => {
                let clauses = one.test.into_iter().chain(one.step).map(Node::Expr);
                all(&one.start).chain(clauses).chain(all(&one.body)).for_each(visit);
            }
            Switch(value, body) => {
                [Node::Expr(*value)].into_iter().chain(all(body)).for_each(visit)
            }
            Contracting(_, body) => all(body).for_each(visit),
            Case(None) | Return(None) | Label(_) | Goto(_) | Break | Continue | Assembly => {}
        }
    }

    fn initializer<'t>(&'t self, variable: VariableId, visit: &mut dyn FnMut(Node<'t>)) {
        if let Some(initializer) = &self[variable].initializer {
            initializer.values(&mut Vec::new(), &mut |_, value| visit(Node::Expr(value)));
        }
    }
}

impl Initializer {
    /// Visits each value, with `path` extended by the indices that lead to the value's part.
    pub fn values(&self, path: &mut Vec<u64>, visit: &mut dyn FnMut(&[u64], ExprId)) {
        match self {
            Self::Value(value) => visit(path, *value),
            Self::Parts(parts) => {
                for (&index, part) in parts {
                    path.push(index);
                    part.values(path, visit);
                    path.pop();
                }
            }
        }
    }
}
