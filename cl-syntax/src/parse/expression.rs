//! Expressions, from the comma down to the postfix operators. [`Grammar`] has the levels between.

use super::Parser;
use crate::cursor::Cursor;
use crate::error::Result;
use crate::grammar::Grammar;
use crate::token::{Kind, Token};
use crate::tree::ExprId;
use crate::{Binary, Qualified, Scalar, Type, Unary};

impl<'a> Grammar<'a> for Parser<'a> {
    type Value = ExprId;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    /// `expression = assignment ("," assignment)*`
    fn expression(&mut self) -> Result<ExprId> {
        let mut left = self.assignment()?;
        while self.cursor.peek().is(b',') {
            let (at, right) = (self.cursor.advance(), self.assignment()?);
            left = self.typer.comma(at, [left, right])?;
        }
        Ok(left)
    }

    /// `operand = ("*" | "&" | "++" | "--") prefixed | "(" type ")" cast | primary postfix*`
    fn operand(&mut self) -> Result<ExprId> {
        let (at, word) = (self.cursor.peek(), self.cursor.word());
        if let "*" | "&" | "++" | "--" | "__extension__" = word {
            self.cursor.advance();
            let operand = self.prefixed()?;
            return match word {
                "*" => self.typer.dereference(at, operand),
                "&" => self.typer.address(at, operand),
                "__extension__" => Ok(operand),
                _ => self.step(at, operand, false),
            };
        }
        match self.parenthesized_type()? {
            Some(ty) => self.cast(at, ty),
            None => self.primary().and_then(|primary| self.postfixes(primary)),
        }
    }

    fn unary(&mut self, at: Token, operator: Unary, operand: ExprId) -> Result<ExprId> {
        self.typer.unary(at, operator, operand)
    }

    fn binary(&mut self, at: Token, operator: Binary, operands: [ExprId; 2]) -> Result<ExprId> {
        self.typer.binary(at, operator, operands)
    }

    fn choice(&mut self, at: Token, operands: [ExprId; 3]) -> Result<ExprId> {
        self.typer.choice(at, operands)
    }
}

impl Parser<'_> {
    /// Reads an expression, and gives its value even if it is a place.
    pub(super) fn full_expression(&mut self) -> Result<ExprId> {
        let id = self.expression()?;
        self.typer.value(id)
    }

    /// `assignment = conditional (("=" | "+=" | …) assignment)?`
    pub(super) fn assignment(&mut self) -> Result<ExprId> {
        let place = self.conditional()?;
        let at = self.cursor.peek();
        let Some(operator) =
            self.cursor.word().strip_suffix('=').filter(|_| at.kind == Kind::Punctuator)
        else {
            return Ok(place);
        };
        self.cursor.advance();
        self.cursor.descend()?;
        let value = self.assignment()?;
        self.cursor.ascend();
        match Binary::spelled(operator) {
            Some(operator) => self.typer.update(at, operator, [place, value], false),
            None => self.typer.assign(at, [place, value]),
        }
    }

    /// `arguments = "(" assignment,* ")"`
    pub(super) fn arguments(&mut self) -> Result<Vec<ExprId>> {
        self.cursor.expect(b'(')?;
        let mut arguments = Vec::new();
        while !self.cursor.eat(b')') {
            if !arguments.is_empty() && !self.cursor.eat(b',') {
                return self.cursor.expected("`,` or `)`");
            }
            arguments.push(self.assignment()?);
        }
        Ok(arguments)
    }

    fn is_at_cast(&self) -> bool {
        self.cursor.peek().is(b'(')
            && (self.is_at_type(1)
                || self.is_at_undeclared_cast() && !self.is_at_parenthesized_function())
    }

    /// Reads `(type)`, if that is next.
    pub(super) fn parenthesized_type(&mut self) -> Result<Option<Qualified>> {
        if !self.is_at_cast() {
            return Ok(None);
        }
        self.cursor.advance();
        let ty = self.type_name()?;
        self.cursor.expect(b')')?;
        Ok(Some(ty))
    }

    /// `cast = initializer postfix* | arguments postfix* | prefixed`
    ///
    /// The first is a compound literal, and the second is a vector.
    pub(super) fn cast(&mut self, at: Token, mut ty: Qualified) -> Result<ExprId> {
        let next = self.cursor.peek();
        let is_vector = matches!(ty.ty.unaligned(), Type::Vector(..)) || ty.ty.is_open();
        if next.is(b'{') {
            let initializer = self.initializer(&mut ty.ty)?;
            let literal = self.typer.temporary(at, ty, initializer)?;
            return self.postfixes(literal);
        } else if !(is_vector && self.is_at_list()) {
            let operand = self.prefixed()?;
            return self.typer.cast(at, operand, &ty.ty);
        }
        let mut parts = self.arguments()?;
        if let [only] = &mut parts[..]
            && !self.is_spread(*only, &ty.ty)
        {
            *only = self.postfixes(*only)?;
        }
        let literal = self.typer.vector(at, &ty.ty, parts)?;
        self.postfixes(literal)
    }

    /// Whether parentheses are next that hold neither a type, a block nor a function's name.
    fn is_at_list(&self) -> bool {
        self.cursor.peek().is(b'(')
            && !self.cursor.ahead(1).is(b'{')
            && !(self.is_at_cast() || self.is_at_parenthesized_function())
    }

    /// Whether `(ty)(operand)` becomes a vector before a postfix applies, as in `(int2)(1).x`.
    fn is_spread(&self, operand: ExprId, ty: &Type) -> bool {
        let is_number = self.typer.ty(operand).number().is_some();
        let is_scalar =
            is_number && !matches!(self.typer.ty(operand).unaligned(), Type::Vector(..));
        match ty.is_open() {
            true => is_scalar && self.cursor.peek().is(b'.'),
            false => is_number,
        }
    }

    /// `postfix = "[" expression "]" | "." name | "->" name | "++" | "--"`
    fn postfixes(&mut self, mut id: ExprId) -> Result<ExprId> {
        while let word @ ("[" | "." | "->" | "++" | "--") = self.cursor.word() {
            let (start, at) = (self.typer.tree[id].span.token(), self.cursor.advance());
            id = match word {
                "[" => {
                    let index = self.expression()?;
                    self.cursor.expect(b']')?;
                    self.typer.index(start, [id, index])?
                }
                "++" | "--" => self.step(at, id, true)?,
                _ if !self.cursor.peek().is_identifier() => {
                    return self.cursor.expected("the name of a field");
                }
                "." => self.typer.member(self.cursor.advance(), id)?,
                _ => {
                    let whole = self.typer.dereference(start, id)?;
                    self.typer.member(self.cursor.advance(), whole)?
                }
            };
        }
        Ok(id)
    }

    /// Applies the `++` or the `--` that `at` is.
    fn step(&mut self, at: Token, place: ExprId, is_postfix: bool) -> Result<ExprId> {
        let operator =
            if self.cursor.symbols.text(at) == "++" { Binary::Add } else { Binary::Subtract };
        let one = self.typer.integer(at, 1, Scalar::Int);
        self.typer.update(at, operator, [place, one], is_postfix)
    }
}
