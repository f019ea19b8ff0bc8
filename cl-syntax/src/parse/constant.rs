//! Constant expressions, and the operators such as `sizeof` that ask about types.

use super::Parser;
use crate::error::{Fault, Result};
use crate::grammar::Grammar;
use crate::token::{Kind, Token};
use crate::tree::{ExprId, ExprKind, Tree};
use crate::typing::{field_path, open};
use crate::{Formula, Length, Number, Qualified, Scalar, Type, limits, literal};

impl Parser<'_> {
    /// Reads an expression up to the next of `stops`.
    ///
    /// Outside a body, one that cannot be read is skipped and gives `None`.
    pub(super) fn constant(&mut self, stops: &[u8]) -> Result<Option<ExprId>> {
        let is_at_stop = |parser: &Self| stops.iter().any(|&stop| parser.cursor.peek().is(stop));
        if is_at_stop(self) {
            return Ok(None);
        } else if self.frame.is_some() {
            return self.required_constant().map(Some);
        }
        let (start, depth) = (self.cursor.position, self.cursor.depth);
        match self.conditional().and_then(|id| self.typer.value(id)) {
            Ok(value) if is_at_stop(self) || self.is_at_attribute(0) => Ok(Some(value)),
            Err(fault) if self.cursor.depth > limits::NESTING => Err(fault),
            _ => {
                (self.cursor.position, self.cursor.depth) = (start, depth);
                self.cursor.skip_to(stops)?;
                Ok(None)
            }
        }
    }

    /// Reads an integer whose value is known, or will be once Rust has given its macros and types.
    pub(super) fn required_constant(&mut self) -> Result<ExprId> {
        let first = self.cursor.peek();
        let value = self.conditional().and_then(|id| self.typer.value(id))?;
        self.require_constant(first, value)
    }

    /// As [`Parser::required_constant`], or else made of the device's own integers, such as `CLK_RGBA`.
    pub(super) fn case_constant(&mut self) -> Result<ExprId> {
        let first = self.cursor.peek();
        let value = self.conditional().and_then(|id| self.typer.value(id))?;
        if is_devices(&self.typer.tree, value) {
            Ok(value)
        } else {
            self.require_constant(first, value)
        }
    }

    fn require_constant(&self, first: Token, value: ExprId) -> Result<ExprId> {
        match self.typer.tree[value].integer() {
            None if !(self.awaits_types() && self.typer.has_open) => {
                Fault::at(first, "this must be an integer constant")
            }
            _ => Ok(value),
        }
    }

    /// Reads a length, an alignment or a width, up to the next of `stops`.
    pub(super) fn length(&mut self, stops: &[u8]) -> Result<Length> {
        let start = self.cursor.position;
        let value = self.constant(stops)?.and_then(|id| self.typer.tree[id].integer());
        let tokens = &self.cursor.tokens[start..self.cursor.position];
        match value.map(u64::try_from) {
            Some(Ok(number)) => Ok(Length::Known(number)),
            Some(Err(_)) => Fault::at(tokens[0], "this is negative"),
            None if tokens.is_empty() => Ok(Length::Missing),
            None => {
                let words =
                    Vec::from_iter(tokens.iter().map(|&token| self.cursor.symbols.text(token)));
                Ok(Length::Unknown(words.join(" ").into()))
            }
        }
    }

    /// Reads the rest of the operator `word`, if it is one that asks about types.
    pub(super) fn inquiry(&mut self, at: Token, word: &str) -> Result<Option<ExprId>> {
        let (answer, ty) = match word {
            "sizeof" => return self.size_of(at).map(Some),
            "_Alignof" | "__alignof" | "__alignof__" => {
                // That of an expression also rests on where its object lies.
                let is_type = self.is_at_type(1) || self.bodies.is_some();
                (
                    self.operand_type()?.ty.layout().filter(|_| is_type).map(|layout| layout.align),
                    Scalar::Ulong,
                )
            }
            "vec_step" => {
                let number = self.operand_type()?.ty.number();
                (number.map(|number| number.lanes.next_power_of_two().into()), Scalar::Int)
            }
            "__builtin_offsetof" => (self.offset_of()?, Scalar::Ulong),
            "__builtin_types_compatible_p" => (self.are_compatible()?.map(u64::from), Scalar::Int),
            "__builtin_constant_p" => {
                let value = self.prefixed().and_then(|id| self.typer.value(id))?;
                let is_known = self.typer.tree[value].constant.is_some();
                ((is_known || self.bodies.is_some()).then_some(is_known.into()), Scalar::Int)
            }
            _ => return Ok(None),
        };
        self.answer(at, answer, None, ty).map(Some)
    }

    fn answer(
        &mut self,
        at: Token,
        answer: Option<u64>,
        formula: Option<Formula>,
        ty: Scalar,
    ) -> Result<ExprId> {
        match answer {
            Some(answer) => Ok(self.typer.integer(at, answer.into(), ty)),
            None if self.awaits_types() => self.typer.unknown(at, formula, Type::Scalar(ty)),
            None => Fault::at(at, "the layout of this type is not known"),
        }
    }

    fn size_of(&mut self, at: Token) -> Result<ExprId> {
        let ty = self.operand_type()?.ty;
        let is_unsized = matches!(ty.unaligned(), Type::Array(_, Length::Missing));
        let size = ty.layout().filter(|_| !is_unsized).map(|layout| layout.size);
        self.answer(at, size, (ty != open()).then_some(Formula::SizeOf(ty)), Scalar::Ulong)
    }

    /// Reads a type in parentheses, or an expression that is not evaluated, and returns the type.
    pub(super) fn operand_type(&mut self) -> Result<Qualified> {
        let (at, start) = (self.cursor.peek(), self.cursor.position);
        let operand = if at.is(b'(')
            && (self.is_at_type(1)
                || self.is_at_awaited(1) && self.cursor.ahead(2).is(b')')
                || self.is_at_undeclared_cast()
                || self.frame.is_some() && self.is_at_awaited(1) && self.cursor.ahead(2).is(b'['))
        {
            self.cursor.advance();
            let ty = self.awaited_type_name()?;
            self.cursor.expect(b')')?;
            if !self.cursor.peek().is(b'{') {
                return Ok(ty);
            }
            self.cast(at, ty)?
        } else {
            self.prefixed()?
        };
        // The types of `1.0` and `1LL` differ between devices.
        let varies = |token: &Token| {
            let word = self.cursor.symbols.text(*token).to_ascii_lowercase();
            token.kind == Kind::Number
                && (word.contains("ll")
                    || literal::split_float(&word).is_some_and(|(_, suffix)| suffix != "f"))
        };
        let is_open = self.bodies.is_none()
            && self.cursor.tokens[start..self.cursor.position].iter().any(varies);
        Ok(if is_open { open().into() } else { self.typer.tree[operand].ty.clone() })
    }

    /// Reads a type name. A lone name that is not declared may also be a variable of the driver's, so
    /// it is not reported as a type that Rust must give.
    fn awaited_type_name(&mut self) -> Result<Qualified> {
        if self.is_at_type(0) || self.frame.is_some() || self.cursor.word().contains(crate::OPEN) {
            return self.type_name();
        }
        self.cursor.advance();
        Ok(open().into())
    }

    /// `"(" type "," type ")"`
    fn are_compatible(&mut self) -> Result<Option<bool>> {
        self.cursor.expect(b'(')?;
        let a = self.type_name()?.ty;
        self.cursor.expect(b',')?;
        let b = self.type_name()?.ty;
        self.cursor.expect(b')')?;
        Ok((self.bodies.is_some() && !a.is_open() && !b.is_open()).then(|| a.is_same(&b)))
    }

    /// `"(" type "," name ("." name | "[" expression "]")* ")"`
    fn offset_of(&mut self) -> Result<Option<u64>> {
        self.cursor.expect(b'(')?;
        let mut ty = self.awaited_type_name()?.ty;
        self.cursor.expect(b',')?;
        let mut offset = self.field_offset(&mut ty)?;
        while !self.cursor.eat(b')') {
            let step = if self.cursor.eat(b'[') {
                let index = self.conditional().and_then(|id| self.typer.value(id))?;
                self.cursor.expect(b']')?;
                ty = if let Type::Array(element, _) = ty.unaligned() {
                    Type::clone(element)
                } else {
                    open()
                };
                let index =
                    self.typer.tree[index].integer().and_then(|index| u64::try_from(index).ok());
                index.zip(ty.layout()).and_then(|(index, one)| index.checked_mul(one.size))
            } else {
                self.cursor.expect(b'.')?;
                self.field_offset(&mut ty)?
            };
            offset = offset.zip(step).and_then(|(offset, step)| offset.checked_add(step));
        }
        Ok(offset)
    }

    /// Reads the name of a field of `ty`, makes `ty` that field's type, and returns its offset.
    fn field_offset(&mut self, ty: &mut Type) -> Result<Option<u64>> {
        let whole = std::mem::replace(ty, open());
        let path = match whole.unaligned() {
            Type::Record(record) => field_path(record, self.cursor.word()),
            _ => whole.is_open().then(Vec::new),
        };
        let Some(path) = path else { return self.cursor.expected("a field") };
        self.cursor.advance();
        let Some(&(record, index)) = path.last() else { return Ok(None) };
        *ty = record.fields[index].ty.clone();
        Ok(path.iter().map(|(record, index)| Some(record.layout.as_ref()?.1[*index])).sum())
    }
}

/// Whether the device's compiler can work out the value of the integer `id`.
fn is_devices(tree: &Tree, id: ExprId) -> bool {
    let is_integer = tree[id].ty.ty.number().is_some_and(Number::is_integer);
    is_integer
        && match tree[id].kind {
            ExprKind::Named(_) => true,
            ExprKind::Convert { operand, .. } | ExprKind::Unary(_, operand) => {
                is_devices(tree, operand)
            }
            ExprKind::Binary(_, operands) => operands.iter().all(|&one| is_devices(tree, one)),
            _ => tree[id].integer().is_some(),
        }
}
