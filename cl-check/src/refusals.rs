//! The types and statements that a checked kernel cannot have.
//!
//! [`Survey`] refuses what has unknown effects, and [`pointers`](crate::pointers) what could forge a pointer.

use std::collections::HashSet;
use std::sync::Arc;

use cl_syntax::tree::{ExprId, ExprKind, Node, Span, StmtKind, Tree, Variable};
use cl_syntax::{Record, Space, Tag, Type};

use crate::survey::Survey;
use crate::{Result, refuse};

pub(crate) fn check(survey: &Survey) -> Result<()> {
    let tree = survey.tree;
    let mut types = Types::default();
    for function in &survey.functions {
        types.check(function.result, tree[function.id].span)?;
        function.variables.iter().try_for_each(|&id| variable(&tree[id], &mut types))?;
    }
    for parameter in survey.kernel().body.parameters.iter().map(|&id| &tree[id]) {
        if parameter.ty.ty.pointee().unwrap_or(&parameter.ty).ty.holds_pointers() {
            return refuse(
                parameter.span,
                format!(
                    "the parameter `{}` has pointers in memory that the host gives",
                    parameter.name
                ),
            );
        }
    }
    survey.exprs().try_for_each(|id| expression(survey, id, &mut types))
}

fn variable(variable: &Variable, types: &mut Types) -> Result<()> {
    let Variable { name, ty, span, .. } = variable;
    if let Some(flaw) = &variable.flaw {
        return Err(flaw.clone());
    }
    if ty.ty.holds_pointers() && (ty.space.is_some() || variable.is_static) {
        let space = ty.space.unwrap_or(Space::Global).keyword();
        return refuse(*span, format!("`{name}` keeps a pointer in {space} memory"));
    }
    let is_fixed = ty.is_const || ty.space == Some(Space::Constant) || ty.ty == Type::Sampler;
    if variable.is_static && !is_fixed || !variable.is_static && ty.space == Some(Space::Global) {
        return refuse(*span, format!("`{name}` outlasts a launch, and is not `constant`"));
    }
    types.check(&ty.ty, *span)
}

fn expression(survey: &Survey, id: ExprId, types: &mut Types) -> Result<()> {
    let (tree, expr) = (survey.tree, &survey.tree[id]);
    match &expr.kind {
        ExprKind::Variable(id) if tree[*id].is_static => variable(&tree[*id], types),
        ExprKind::Index(_) => types.check(&expr.ty.ty, expr.span),
        ExprKind::Convert { operand, .. }
            if expr.ty.ty.pointee().is_some() && tree[*operand].ty.ty.number().is_some() =>
        {
            refuse(expr.span, "this makes a pointer from an integer")
        }
        ExprKind::Address(place) | ExprKind::Decay(place) => {
            match tree.root(*place).map(|root| &tree[root]) {
                Some(root) if root.is_static && root.ty.space != Some(Space::Constant) => refuse(
                    expr.span,
                    format!(
                        "this points to `{}`, which outlasts a launch and is not `constant`",
                        root.name
                    ),
                ),
                _ if is_handle(&tree[*place].ty.ty) => {
                    refuse(expr.span, "this points to an image or a sampler")
                }
                _ => Ok(()),
            }
        }
        ExprKind::Assign(_) | ExprKind::Choice(_) if is_handle(&expr.ty.ty) => {
            refuse(expr.span, "this chooses an image or a sampler while the kernel runs")
        }
        ExprKind::Block(..) => entrances(tree, Node::Expr(id), false),
        _ => Ok(()),
    }
}

pub(crate) fn is_handle(ty: &Type) -> bool {
    matches!(ty.unaligned(), Type::Image(_) | Type::Sampler)
}

/// Refuses a way to jump into the middle of an expression, past the guards of its first part.
fn entrances(tree: &Tree, node: Node, mut has_switch: bool) -> Result<()> {
    if let Node::Stmt(statement) = node {
        has_switch |= matches!(statement.kind, StmtKind::Switch(..));
        if matches!(statement.kind, StmtKind::Label(_))
            || matches!(statement.kind, StmtKind::Case(_)) && !has_switch
        {
            return refuse(statement.span, "this label is inside an expression");
        }
    }
    let mut outcome = Ok(());
    tree.children(node, &mut |child| {
        // An inner expression of statements has its own turn.
        if outcome.is_ok() && matches!(child, Node::Stmt(_)) {
            outcome = entrances(tree, child, has_switch);
        }
    });
    outcome
}

/// Checks types, and each struct only once.
#[derive(Default)]
struct Types(HashSet<*const Record>);

impl Types {
    fn check(&mut self, ty: &Type, span: Span) -> Result<()> {
        match ty.innermost() {
            Type::Record(record) if self.0.insert(Arc::as_ptr(record)) => {
                if record.kind == Tag::Union && ty.holds_pointers() {
                    return refuse(
                        span,
                        format!(
                            "the union `{ty}` has a pointer, which its other members could overwrite"
                        ),
                    );
                }
                record.fields.iter().try_for_each(|field| match field.bits {
                    Some(_) => refuse(span, format!("`{ty}` has a bit-field")),
                    None => self.check(&field.ty, span),
                })
            }
            inner @ (Type::Unportable(..) | Type::Pipe(_) | Type::Function(_))
                if inner.number().is_none() && *inner != Type::EVENT =>
            {
                refuse(span, format!("the type `{inner}` is not supported"))
            }
            _ => Ok(()),
        }
    }
}
