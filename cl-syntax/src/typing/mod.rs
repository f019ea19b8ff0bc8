//! Builds the nodes of a [`Tree`] by C's rules for types, and folds constants as it goes.
//!
//! The parser calls one method for each construct, with the token that a mistake is shown at.
//!
//! A type is *open* if only Rust or the driver knows it. Nothing that has an open operand is a
//! mistake, and its own type is open too.

use std::collections::HashMap;
use std::sync::Arc;

use crate::error::{Fault, Result};
use crate::int::Int;
use crate::scope::Scopes;
use crate::token::{Symbols, Token};
use crate::tree::{Constant, Doubt, Expr, ExprId, ExprKind, Initializer, Node, Tree};
use crate::tree::{Variable, VariableId};
use crate::{Foreign, Formula, Qualified, Scalar, Type, limits};

mod call;
mod convert;
mod fold;
mod operators;
mod place;

pub(crate) use place::field_path;

pub(crate) struct Typer<'a> {
    pub tree: Tree,
    pub tags: Scopes<Type>,
    /// The doubts about the function that is being read.
    pub doubts: Vec<Doubt>,
    /// Whether some expression so far rests on an open macro or on one of Rust's types.
    pub has_open: bool,
    symbols: &'a Symbols,
    /// For a place inside one of Rust's types: the type, and the fields that lead to the place.
    paths: HashMap<ExprId, Vec<Arc<str>>>,
}

/// The type of an expression that has an open operand.
pub(crate) fn open() -> Type {
    Type::Unknown("a type that is not known yet".into())
}

impl<'a> Typer<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        let (tree, tags, paths) = (Tree::default(), Scopes::new(symbols), HashMap::new());
        Self { tree, tags, doubts: Vec::new(), has_open: false, symbols, paths }
    }

    pub fn ty(&self, id: ExprId) -> &Type {
        &self.tree[id].ty.ty
    }

    /// Adds a node as it is.
    pub fn add(&mut self, at: Token, kind: ExprKind, ty: impl Into<Qualified>) -> Result<ExprId> {
        let mut height = 0;
        self.tree.operands(&kind, &mut |node| height = height.max(self.height(node)));
        if usize::from(height) >= limits::CHAIN {
            return Fault::at(at, limits::exceeded("operators in a chain", limits::CHAIN));
        }
        let ty = ty.into();
        let constant = fold::constant(&self.tree, &kind, &ty.ty);
        self.tree.exprs.push(Expr { kind, ty, span: at.into(), constant, height: height + 1 });
        Ok(ExprId(self.tree.exprs.len() as u32 - 1))
    }

    fn height(&self, node: Node) -> u16 {
        let mut height = 0;
        match node {
            Node::Expr(id) => return self.tree[id].height,
            Node::Stmt(_) => {
                self.tree.children(node, &mut |one| height = height.max(self.height(one)))
            }
        }
        height + 1
    }

    /// Adds a literal.
    pub fn literal(&mut self, at: Token, kind: ExprKind, ty: Type, value: Constant) -> ExprId {
        let (ty, span, constant) = (ty.into(), at.into(), Some(value));
        self.tree.exprs.push(Expr { kind, ty, span, constant, height: 1 });
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    pub fn integer(&mut self, at: Token, value: i128, ty: Scalar) -> ExprId {
        self.literal(at, ExprKind::Integer, Type::Scalar(ty), Constant::Integer(value as u64))
    }

    pub fn int(&mut self, at: Token, int: Int) -> ExprId {
        self.integer(at, int.value, int.scalar().unwrap_or(Scalar::Long))
    }

    /// Adds a value that is not known yet.
    pub fn unknown(&mut self, at: Token, formula: Option<Formula>, ty: Type) -> Result<ExprId> {
        self.has_open = true;
        self.add(at, ExprKind::Open(formula.map(Box::new)), ty)
    }

    /// Adds a private variable that has no initializer so far.
    pub fn variable(&mut self, at: Token, name: Arc<str>, ty: Qualified) -> VariableId {
        let (span, initializer) = (at.into(), None);
        let variable =
            Variable { name, ty, aligned: 1, initializer, is_static: false, flaw: None, span };
        self.tree.variables.push(variable);
        VariableId(self.tree.variables.len() as u32 - 1)
    }

    pub fn variable_mut(&mut self, id: VariableId) -> &mut Variable {
        &mut self.tree.variables[id.0 as usize]
    }

    /// Adds a place without a name that holds `initializer`.
    pub fn temporary(
        &mut self,
        at: Token,
        ty: Qualified,
        initializer: Initializer,
    ) -> Result<ExprId> {
        let variable = self.variable(at, "".into(), ty.clone());
        self.variable_mut(variable).initializer = Some(initializer);
        self.add(at, ExprKind::Temporary(variable), ty)
    }

    /// The type that a tag has been given.
    pub fn tag(&self, name: &str) -> Option<&Type> {
        self.tags.get(self.symbols.find(name)?)
    }

    /// `ty` with the tag in it resolved, if that has been defined since it was named.
    pub fn complete(&self, ty: &Type) -> Type {
        match ty {
            Type::Foreign(Foreign { tag: Some(_), name }) => self.tag(name).unwrap_or(ty).clone(),
            Type::Array(element, length) => {
                Type::Array(self.complete(element).into(), length.clone())
            }
            Type::Aligned(inner, alignment) => {
                Type::Aligned(self.complete(inner).into(), alignment.clone())
            }
            Type::Pipe(packet) => Type::Pipe(self.complete(packet).into()),
            _ => ty.clone(),
        }
    }

    /// The type of a value that is read from a place of type `ty`.
    pub fn plain(&self, ty: &Type) -> Type {
        match (ty.unaligned(), ty.number()) {
            _ if ty.is_bool() => Type::BOOL,
            (_, Some(number)) => number.into(),
            (Type::Pointer(pointee), _) if matches!(pointee.ty.innermost(), Type::Foreign(_)) => {
                Type::Pointer(pointee.with(self.complete(&pointee.ty)).into())
            }
            (ty, _) => self.complete(ty),
        }
    }
}
