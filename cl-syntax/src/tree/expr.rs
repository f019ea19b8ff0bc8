//! Expressions.

use std::sync::Arc;

use super::{ExprId, FunctionId, Span, Stmt, VariableId};
use crate::int::Int;
use crate::{Binary, Builtin, Formula, Qualified, Type, Unary};

/// An expression. It is either a *place*, which is memory that can be read or written, or a value.
#[derive(Debug)]
pub struct Expr {
    /// What it does.
    pub kind: ExprKind,
    /// Its type. Only a place has qualifiers, or a type that is an array, an enum or an alias.
    pub ty: Qualified,
    /// Where it starts, or where its operator is.
    pub span: Span,
    pub(crate) constant: Option<Constant>,
    /// The most nodes on a path down from it.
    pub(crate) height: u16,
}

/// The value of a scalar that is known without running anything.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Constant {
    /// Its low 64 bits.
    Integer(u64),
    Float(f64),
}

/// What an [`Expr`] does. The first six are the places.
#[derive(Debug)]
pub enum ExprKind {
    /// A variable.
    Variable(VariableId),
    /// A variable without a name, which gets its initializer each time this is evaluated. It holds
    /// a compound literal, or a value of which a part is taken.
    Temporary(VariableId),
    /// A string, without its terminator.
    String(Arc<[u8]>),
    /// `a[i]`, where `a` is a pointer, or a place that is an array or a vector. `*p` is `p[0]`.
    Index([ExprId; 2]),
    /// The field with this index, of a place that is a struct or a union.
    Member(ExprId, usize),
    /// These lanes of a place that is a vector.
    Swizzle(ExprId, Box<[u8]>),

    /// An integer whose value [`Expr::integer`] has.
    Integer,
    /// A floating-point literal, without its suffix.
    Float(Arc<str>),
    /// One of the language's constants whose value is up to the device, such as `M_PI`.
    Named(&'static str),
    /// A null pointer.
    Null,
    /// What a place holds.
    Load(ExprId),
    /// `&place`.
    Address(ExprId),
    /// The pointer to the first element of a place that is an array.
    Decay(ExprId),
    /// A value converted to this expression's type. A scalar becomes a vector only of its own type.
    Convert {
        /// The value.
        operand: ExprId,
        /// Whether the source has written the conversion.
        is_cast: bool,
    },
    /// An operator on one number, or `!` on a `bool`.
    Unary(Unary, ExprId),
    /// An operator on two operands of one type. Only a shift, or a pointer with an integer on its
    /// right, has two types.
    Binary(Binary, [ExprId; 2]),
    /// `a ? b : c`. If `a` is a vector, it chooses for each lane.
    Choice([ExprId; 3]),
    /// `a, b`.
    Comma([ExprId; 2]),
    /// `place = value`.
    Assign([ExprId; 2]),
    /// `place += value`, `place++` and their kin.
    Update(Box<Update>),
    /// A vector from scalars and shorter vectors.
    Vector(Box<[ExprId]>),
    /// A call of one of the source's functions.
    Call(FunctionId, Box<[ExprId]>),
    /// A call of one of the language's functions.
    Builtin(Box<Builtin>, Box<[ExprId]>),
    /// `({ statements; value; })`.
    Block(Box<[Stmt]>, Option<ExprId>),
    /// A value that rests on an open macro or on one of Rust's types, with its formula if it has one.
    Open(Option<Box<Formula>>),
}

/// Reads a place, applies an operator, and writes the result back.
#[derive(Debug)]
pub struct Update {
    /// The place.
    pub place: ExprId,
    /// The operator.
    pub operator: Binary,
    /// The right operand.
    pub operand: ExprId,
    /// The type that the place's value is converted to for the operator.
    pub computed: Type,
    /// Whether the expression's value is the old one.
    pub is_postfix: bool,
}

impl Expr {
    /// Whether it is a place.
    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(
            self.kind,
            Variable(_) | Temporary(_) | String(_) | Index(_) | Member(..) | Swizzle(..)
        )
    }

    /// The place that it writes, if it is an assignment of any kind.
    pub fn written(&self) -> Option<ExprId> {
        match &self.kind {
            ExprKind::Assign([place, _]) => Some(*place),
            ExprKind::Update(update) => Some(update.place),
            _ => None,
        }
    }

    /// Its value, if it is an integer constant. Evaluating such an expression has no effects.
    pub fn integer(&self) -> Option<i128> {
        self.int().map(|int| int.value)
    }

    /// As [`Expr::integer`], with the type that it has after C's promotions.
    pub(crate) fn int(&self) -> Option<Int> {
        let Some(Constant::Integer(bits)) = self.constant else { return None };
        let number = self.ty.ty.number()?;
        let exact = Int::new(bits.into(), 8 * number.scalar.size() as u32, number.is_signed());
        Some(if exact.bits < 32 { Int::new(exact.value, 32, true) } else { exact })
    }
}
