//! The typed syntax tree of one reading of a source, bodies included.
//!
//! Expressions, variables and functions lie in three lists, and refer to each other by their
//! indices. Every name has been resolved, and every conversion is a node of its own. So the tree has
//! no scopes, and a pass over it needs none of C's rules for types.

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::Arc;

use crate::error::Fault;
use crate::preprocess::Expansions;
use crate::token::{Symbols, Token};
use crate::{Error, Place, Qualified, Signature, Source};

mod expr;
mod stmt;
mod walk;

pub(crate) use expr::Constant;
pub use expr::{Expr, ExprKind, Update};
pub use stmt::{Loop, Stmt, StmtKind};
pub use walk::Node;

/// The index of an [`Expr`] in its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(pub u32);

/// The index of a [`Variable`] in its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub u32);

/// The index of a [`Function`] in its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub u32);

/// Where a node is in the source: the token that a caret should point at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    offset: u32,
    expansion: u32,
}

impl From<Token> for Span {
    fn from(Token { offset, expansion, .. }: Token) -> Self {
        Self { offset, expansion }
    }
}

impl Span {
    pub(crate) fn token(self) -> Token {
        Token { offset: self.offset, expansion: self.expansion, ..Token::END }
    }
}

/// A mistake in the C, or a construct that is not modelled. [`Tree::explain`] shows it.
#[derive(Clone, Debug)]
pub struct Flaw {
    /// Where it is.
    pub span: Span,
    /// What is wrong.
    pub message: String,
}

impl From<Fault> for Flaw {
    fn from(Fault { token, message }: Fault) -> Self {
        Self { span: token.into(), message }
    }
}

/// A variable, a parameter, or the storage of a value that has no name.
#[derive(Debug)]
pub struct Variable {
    /// Empty if it has none.
    pub name: Arc<str>,
    /// Its type. The address space is `None` for private memory.
    pub ty: Qualified,
    /// What its `aligned` attribute asks for, or else 1.
    pub aligned: u64,
    /// What it starts as.
    pub initializer: Option<Initializer>,
    /// Whether it is at the top level or `static`, and so outlasts a launch.
    pub is_static: bool,
    /// Why its initializer could not be read, for one at the top level.
    pub flaw: Option<Flaw>,
    /// Where it is declared.
    pub span: Span,
}

/// What a variable starts as.
#[derive(Debug)]
pub enum Initializer {
    /// A value of the variable's type.
    Value(ExprId),
    /// Some of its elements or fields, by their indices. The others are zero.
    Parts(BTreeMap<u64, Initializer>),
}

/// A function that the source declares.
#[derive(Debug)]
pub struct Function {
    /// Its name.
    pub name: Arc<str>,
    /// Its type.
    pub signature: Arc<Signature>,
    /// Whether it is a kernel.
    pub is_kernel: bool,
    /// Its `reqd_work_group_size`.
    pub group_size: Option<[u64; 3]>,
    /// Its `intel_reqd_sub_group_size`.
    pub sub_group_size: Option<u64>,
    /// Whether it has the attribute `noinline`.
    pub is_noinline: bool,
    /// Whether it has the attribute `overloadable`.
    pub is_overloadable: bool,
    /// Its body, or why that could not be read. It is `None` if there is only a prototype.
    pub body: Option<Result<Body, Flaw>>,
    /// Where its name is.
    pub span: Span,
}

/// The definition of a function.
#[derive(Debug)]
pub struct Body {
    /// Its parameters.
    pub parameters: Vec<VariableId>,
    /// Where its `{` is.
    pub opening: Span,
    /// Its statements.
    pub statements: Vec<Stmt>,
    /// The names in it that only Rust's types can resolve.
    pub doubts: Vec<Doubt>,
}

/// A name that is a mistake unless one of the types that Rust gives the source defines it.
#[derive(Clone, Debug)]
pub struct Doubt {
    /// A type or an enum constant. Or else a type, and then the fields that lead to the name.
    pub path: Vec<Arc<str>>,
    /// What to say if it is a mistake.
    pub flaw: Flaw,
}

/// All functions and variables of one reading of a source.
#[derive(Default)]
pub struct Tree {
    pub(crate) exprs: Vec<Expr>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) functions: Vec<Function>,
    /// The extensions that the source enables with a pragma.
    pub extensions: Vec<Arc<str>>,
    /// Whether a pointer without an address space is generic, and not private.
    pub has_generic_pointers: bool,
    pub(crate) source: Source,
    pub(crate) expansions: Expansions,
    pub(crate) symbols: Symbols,
}

impl Tree {
    /// The kernels that have a body, in order.
    pub fn kernels(&self) -> impl Iterator<Item = FunctionId> {
        self.functions().filter(|&id| self[id].is_kernel && self[id].body.is_some())
    }

    /// The kernel called `name`, if it has a body.
    pub fn kernel(&self, name: &str) -> Option<FunctionId> {
        self.kernels().find(|&id| *self[id].name == *name)
    }

    /// All functions, in the order of their first declarations.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// Shows a flaw where its token is spelled, with the macros and includes that led there.
    pub fn explain(&self, Flaw { span, message }: &Flaw) -> Error {
        let fault = Fault { token: span.token(), message: message.clone() };
        self.source.explain(&fault, &self.expansions, &self.symbols)
    }

    /// Shows `message` where the user has written `span`, or has called the macro that it is from.
    pub fn point_at(&self, span: Span, message: &str) -> Error {
        self.source.point_at(self.written_at(span), message)
    }

    /// The line that [`Tree::point_at`] shows.
    pub fn place(&self, span: Span) -> Place {
        self.source.place(self.written_at(span))
    }

    /// The macro whose own text `span` is in, if it is in one.
    pub fn macro_of(&self, span: Span) -> Option<&str> {
        let call = self.expansions.calls(span.token()).next()?;
        Some(self.symbols.text(call))
    }

    /// The source's text up to and including the `{` of a function's body, and the rest.
    ///
    /// If a macro has that brace, the text is split inside the macro.
    pub fn split_at_body(&self, function: FunctionId) -> Option<(&str, &str)> {
        let offset = self[function].body.as_ref()?.as_ref().ok()?.opening.offset;
        self.source
            .text()
            .split_at_checked((offset as usize).checked_add(1)?)
            .filter(|(before, _)| before.ends_with('{'))
    }

    fn written_at(&self, span: Span) -> u32 {
        // A macro's arguments come after its name, and its own text before.
        let call = self.expansions.site(span.token());
        if span.offset == Token::NOWHERE { call } else { call.max(span.offset) }
    }
}

impl Index<ExprId> for Tree {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl Index<VariableId> for Tree {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.0 as usize]
    }
}

impl Index<FunctionId> for Tree {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }
}
