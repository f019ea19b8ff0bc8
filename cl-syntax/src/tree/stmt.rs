//! Statements.

use std::sync::Arc;

use super::{ExprId, Span, VariableId};

/// A statement. Names are resolved, so a block is only the statements in it.
#[derive(Debug)]
pub struct Stmt {
    /// What it does.
    pub kind: StmtKind,
    /// Where it starts.
    pub span: Span,
}

/// What a [`Stmt`] does.
#[derive(Debug)]
pub enum StmtKind {
    /// Evaluates a value for its effects.
    Expr(ExprId),
    /// Declares a variable, and gives it its initializer.
    Declare(VariableId),
    /// `if`, and the statements of its two sides.
    If(ExprId, Vec<Stmt>, Vec<Stmt>),
    /// `for`, `while` or `do`.
    Loop(Box<Loop>),
    /// `switch`.
    Switch(ExprId, Vec<Stmt>),
    /// `case value:`, or else `default:`.
    Case(Option<ExprId>),
    /// `name:`.
    Label(Arc<str>),
    /// `goto name;`.
    Goto(Arc<str>),
    /// `break;`.
    Break,
    /// `continue;`.
    Continue,
    /// `return`.
    Return(Option<ExprId>),
    /// Statements under `#pragma OPENCL FP_CONTRACT`, and whether that is `ON`.
    Contracting(bool, Vec<Stmt>),
    /// Inline assembly.
    Assembly,
}

/// A loop of any of the three kinds.
#[derive(Debug, Default)]
pub struct Loop {
    /// The first clause of a `for`.
    pub start: Vec<Stmt>,
    /// The condition.
    pub test: Option<ExprId>,
    /// The third clause of a `for`.
    pub step: Option<ExprId>,
    /// The body.
    pub body: Vec<Stmt>,
    /// Whether it is a `do`.
    pub tests_last: bool,
    /// How many times the compiler is asked to unroll it, with 0 for as far as it can.
    pub unroll: Option<u32>,
}
