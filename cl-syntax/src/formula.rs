//! Integer expressions whose value rests on open macros, kept so that Rust can work them out later.

use std::sync::Arc;

use crate::cursor::Cursor;
use crate::error::Result;
use crate::grammar::Grammar;
use crate::int::Int;
use crate::token::{Kind, Symbols, Token};
use crate::tree::{ExprId, ExprKind, Tree};
use crate::{Binary, OPEN, Scalar, Type, Unary, lex, literal};

/// The most operands in one formula. Enum constants that build on each other could have very many.
const OPERANDS: usize = 128;

/// An integer constant expression of C. Unary and logical operators are written with the others.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    /// A value, and the type that C gives it.
    Known(i128, Scalar),
    /// The [open](crate::Define::open) macro of this name.
    Open(Arc<str>),
    /// The size of a type whose layout is not known.
    SizeOf(Type),
    /// A conversion to an integer type.
    Cast(Scalar, Arc<Formula>),
    /// An enum constant that has this value.
    Enumerator(Arc<Formula>),
    /// An operator as C spells it, and its operands.
    Binary(Arc<str>, Arc<[Formula; 2]>),
    /// The operands of `?:`.
    Choice(Arc<[Formula; 3]>),
}

impl Formula {
    /// The condition of one of [`Reading::assumptions`](crate::Reading::assumptions), unless a
    /// device's macro is in it.
    pub fn of_assumption(condition: &str) -> Option<Self> {
        let mut symbols = Symbols::new();
        let tokens = lex::synthesize(condition, &mut symbols)?;
        let mut reader = Assumption { cursor: Cursor::new(&tokens, &symbols), left: OPERANDS };
        reader.conditional().ok().filter(|_| reader.cursor.is_at_end())
    }

    /// The formula of an expression, unless it rests on something else than open macros.
    pub(crate) fn of(tree: &Tree, expr: ExprId) -> Option<Self> {
        let mut left = OPERANDS;
        Self::within(tree, expr, &mut left)
    }

    /// `left` is how many more operands the formula may have, which also bounds the recursion.
    fn within(tree: &Tree, id: ExprId, left: &mut usize) -> Option<Self> {
        let expr = &tree[id];
        *left = left.checked_sub(1)?;
        if let Some(int) = expr.int() {
            return Self::known(int);
        }
        let mut of = |operand| Self::within(tree, operand, left);
        match expr.kind {
            ExprKind::Open(Some(ref formula)) => {
                *left = left.checked_sub(formula.operands() - 1)?;
                Some(Self::clone(formula))
            }
            // Whoever works a formula out applies C's own conversions.
            ExprKind::Convert { operand, is_cast: false } => of(operand),
            ExprKind::Convert { operand, .. } => of(operand)?.converted(&expr.ty.ty),
            ExprKind::Unary(operator, operand) => Some(of(operand)?.unary(operator)),
            ExprKind::Binary(operator, [a, b]) => Some(of(a)?.binary(operator, of(b)?)),
            ExprKind::Choice([a, b, c]) => Some(Self::Choice(Arc::new([of(a)?, of(b)?, of(c)?]))),
            _ => None,
        }
    }

    pub(crate) fn known(int: Int) -> Option<Self> {
        Some(Self::Known(int.value, int.scalar()?))
    }

    pub(crate) fn int(value: i128) -> Self {
        Self::Known(value, Scalar::Int)
    }

    /// The open macro that `word` is, if it is nothing but one.
    pub(crate) fn open(word: &str) -> Option<Self> {
        let name = word.strip_prefix(OPEN)?.strip_suffix(OPEN)?;
        (!name.contains(OPEN)).then(|| Self::Open(name.into()))
    }

    fn unary(self, operator: Unary) -> Self {
        match operator {
            Unary::Plus => self,
            Unary::Negate => Self::int(0).binary(Binary::Subtract, self),
            Unary::Complement => self.binary(Binary::BitXor, Self::int(-1)),
            Unary::Not => self.binary(Binary::Equal, Self::int(0)),
        }
    }

    pub(crate) fn binary(self, operator: Binary, right: Self) -> Self {
        let truth = |value: Self| value.binary(Binary::Unequal, Self::int(0));
        match operator {
            Binary::And => Self::Choice(Arc::new([self, truth(right), Self::int(0)])),
            Binary::Or => Self::Choice(Arc::new([self, Self::int(1), truth(right)])),
            _ => Self::Binary(operator.spelling().into(), Arc::new([self, right])),
        }
    }

    /// The formula as the type `ty`, if that is an integer. A `size_t` has 64 bits, as in known values.
    pub(crate) fn converted(self, ty: &Type) -> Option<Self> {
        let number = ty.number().filter(|number| number.is_integer() && number.lanes == 1)?;
        (!ty.is_bool()).then(|| Self::Cast(number.scalar, self.into()))
    }

    fn operands(&self) -> usize {
        match self {
            Self::Known(..) | Self::Open(_) | Self::SizeOf(_) => 1,
            Self::Cast(_, inner) | Self::Enumerator(inner) => 1 + inner.operands(),
            Self::Binary(_, parts) => parts.iter().map(Self::operands).sum(),
            Self::Choice(parts) => parts.iter().map(Self::operands).sum(),
        }
    }
}

/// Reads the condition of an `#if`, in which every integer has at least 64 bits.
struct Assumption<'a> {
    cursor: Cursor<'a>,
    /// How many more operands may be read.
    left: usize,
}

impl<'a> Grammar<'a> for Assumption<'a> {
    type Value = Formula;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    fn operand(&mut self) -> Result<Formula> {
        let (word, token) = (self.cursor.word(), self.cursor.advance());
        let Some(left) = self.left.checked_sub(1) else { return self.cursor.too_deep() };
        self.left = left;
        let formula = match token.kind {
            Kind::Number | Kind::Character => Formula::known(literal::integer(token, word, 64)?),
            _ if token.is(b'(') => Some(self.conditional()?).filter(|_| self.cursor.eat(b')')),
            _ => Formula::open(word)
                .map(|open| open.binary(Binary::Add, Formula::Known(0, Scalar::Long))),
        };
        formula.map_or_else(|| self.cursor.expected("a number or an open macro"), Ok)
    }

    fn unary(&mut self, _: Token, operator: Unary, operand: Formula) -> Result<Formula> {
        Ok(operand.unary(operator))
    }

    fn binary(&mut self, _: Token, operator: Binary, [a, b]: [Formula; 2]) -> Result<Formula> {
        Ok(a.binary(operator, b))
    }

    fn choice(&mut self, _: Token, operands: [Formula; 3]) -> Result<Formula> {
        Ok(Formula::Choice(operands.into()))
    }
}
