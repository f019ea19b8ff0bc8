//! Integer expressions whose value rests on open macros, kept so that Rust can work them out later.

use std::rc::Rc;

use crate::constant::{self, Int, Scope, Value, precedence};
use crate::cursor::Cursor;
use crate::error::Result;
use crate::token::Symbols;
use crate::{OPEN, Scalar, Type, lex};

/// The most operands in one formula. Enum constants that build on each other could have very many.
const OPERANDS: usize = 128;

/// An integer constant expression of C. Unary and logical operators are written with the others.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    /// A value, and the type that C gives it.
    Known(i128, Scalar),
    /// The [open](crate::Define::open) macro of this name.
    Open(Rc<str>),
    /// The size of a type whose layout is not known.
    SizeOf(Type),
    /// A conversion to an integer type.
    Cast(Scalar, Rc<Formula>),
    /// An enum constant that has this value.
    Enumerator(Rc<Formula>),
    /// An operator as C spells it, and its operands.
    Binary(Rc<str>, Rc<[Formula; 2]>),
    /// The operands of `?:`.
    Choice(Rc<[Formula; 3]>),
}

impl Formula {
    /// The condition of one of [`Reading::assumptions`](crate::Reading::assumptions), unless a
    /// device's macro is in it.
    pub fn of_assumption(condition: &str) -> Option<Self> {
        let mut symbols = Symbols::new();
        let tokens = lex::synthesize(condition, &mut symbols)?;
        let mut scope = Assumption(Cursor::new(&tokens, &symbols));
        read(&mut scope).filter(|_| scope.0.is_at_end())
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

    pub(crate) fn binary(self, operator: &str, right: Self) -> Self {
        let truth = |value: Self| value.binary("!=", Self::int(0));
        match operator {
            "&&" => Self::Choice(Rc::new([self, truth(right), Self::int(0)])),
            "||" => Self::Choice(Rc::new([self, Self::int(1), truth(right)])),
            _ => Self::Binary(operator.into(), Rc::new([self, right])),
        }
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

/// A [`Scope`] in which some operands without a value have a formula.
pub(crate) trait Symbolic<'a>: Scope<'a> {
    /// Reads an operand that starts with an identifier.
    fn symbol(&mut self) -> Option<Formula>;

    /// Reads the parentheses of a cast, if one is next, and gives its type.
    fn cast_type(&mut self) -> Option<Type> {
        None
    }
}

/// Reads an expression. The cursor is left anywhere if it has no formula.
pub(crate) fn read<'a>(scope: &mut impl Symbolic<'a>) -> Option<Formula> {
    Reader { scope, left: OPERANDS }.conditional()
}

struct Reader<'s, S> {
    scope: &'s mut S,
    /// How many more operands may be read, which also bounds the recursion.
    left: usize,
}

impl<'a, S: Symbolic<'a>> Reader<'_, S> {
    fn conditional(&mut self) -> Option<Formula> {
        let test = self.binary(1)?;
        if !self.scope.cursor().eat(b'?') {
            return Some(test);
        }
        let then = self.conditional()?;
        self.scope.cursor().expect(b':').ok()?;
        Some(Formula::Choice(Rc::new([test, then, self.conditional()?])))
    }

    fn binary(&mut self, weakest: u8) -> Option<Formula> {
        let mut left = self.unary()?;
        loop {
            let operator = self.scope.cursor().word();
            if precedence(operator) < weakest {
                return Some(left);
            }
            self.scope.cursor().advance();
            left = left.binary(operator, self.binary(precedence(operator) + 1)?);
        }
    }

    fn unary(&mut self) -> Option<Formula> {
        self.left = self.left.checked_sub(1)?;
        let cursor = self.scope.cursor();
        let (start, token, word) = ((cursor.position, cursor.depth), cursor.peek(), cursor.word());
        if let Ok(Some(int)) = constant::unary(self.scope, true) {
            return Formula::known(int);
        }
        let cursor = self.scope.cursor();
        (cursor.position, cursor.depth) = start;
        if token.is_identifier() {
            let symbol = self.scope.symbol()?;
            self.left = self.left.checked_sub(symbol.operands() - 1)?;
            return Some(symbol);
        }
        if let Some(ty) = self.scope.cast_type() {
            return converted(self.unary()?, &ty);
        }
        self.scope.cursor().advance();
        match word {
            "(" => self.conditional().filter(|_| self.scope.cursor().eat(b')')),
            "+" => self.unary(),
            "-" => Some(Formula::int(0).binary("-", self.unary()?)),
            "~" => Some(self.unary()?.binary("^", Formula::int(-1))),
            "!" => Some(self.unary()?.binary("==", Formula::int(0))),
            _ => None,
        }
    }
}

/// `formula` as the type `ty`, if that is an integer. A `size_t` has 64 bits, as in known values.
pub(crate) fn converted(formula: Formula, ty: &Type) -> Option<Formula> {
    let scalar = match ty.unaligned() {
        Type::Scalar(scalar) if scalar.signed_integer().is_some() => *scalar,
        Type::Unportable("size_t", _) => Scalar::Ulong,
        _ => return None,
    };
    Some(Formula::Cast(scalar, formula.into()))
}

/// The condition of an `#if`, in which every integer has at least 64 bits.
struct Assumption<'a>(Cursor<'a>);

impl<'a> Scope<'a> for Assumption<'a> {
    const INT_BITS: u32 = 64;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.0
    }

    fn named(&mut self) -> Result<Value> {
        self.0.advance();
        Ok(None)
    }
}

impl<'a> Symbolic<'a> for Assumption<'a> {
    fn symbol(&mut self) -> Option<Formula> {
        let open = Formula::open(self.0.word())?;
        self.0.advance();
        Some(open.binary("+", Formula::Known(0, Scalar::Long)))
    }
}
