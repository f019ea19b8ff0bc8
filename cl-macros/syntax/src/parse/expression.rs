//! Constant expressions in declarations: enum constants, casts and `sizeof`.

use std::rc::Rc;

use super::Parser;
use crate::constant::{self, Int, Scope, Value};
use crate::cursor::Cursor;
use crate::error::Fault;
use crate::token::{Symbol, Token};
use crate::{Integer, Length, Qualified, Scalar, Space, Type, limits};

impl<'a> Parser<'a> {
    /// The macro `name`, if `tokens`, which it expands to, are an integer.
    pub(super) fn integer(&mut self, name: Symbol, tokens: &'a [Token]) -> Option<Integer> {
        self.cursor = Cursor::new(tokens, self.cursor.symbols);
        let int = constant::evaluate(self).ok()?.filter(|_| self.cursor.is_at_end())?;
        let ty = Scalar::ALL.into_iter().find(|scalar| {
            (8 * scalar.size(), scalar.signed_integer()) == (int.bits.into(), Some(int.signed))
        })?;
        Some(Integer { name: self.cursor.symbols.spelling(name).clone(), ty, value: int.value })
    }

    /// Reads an expression up to the next of `stops`. One that cannot be evaluated is unknown.
    pub(super) fn constant(&mut self, stops: &[u8]) -> Result<Value, Fault> {
        let (start, depth) = (self.cursor.position, self.cursor.depth);
        let value = constant::evaluate(self);
        let is_done =
            stops.iter().any(|&stop| self.cursor.peek().is(stop)) || self.is_at_attribute(0);
        match value {
            Ok(value) if is_done => Ok(value),
            Err(fault) if self.cursor.depth > limits::NESTING => Err(fault),
            _ => {
                (self.cursor.position, self.cursor.depth) = (start, depth);
                self.cursor.skip_to(stops)?;
                Ok(None)
            }
        }
    }

    /// Reads a length, an alignment or a width, up to the next of `stops`.
    pub(super) fn length(&mut self, stops: &[u8]) -> Result<Length, Fault> {
        let start = self.cursor.position;
        let value = self.constant(stops)?;
        let tokens = &self.cursor.tokens[start..self.cursor.position];
        match value.map(|int| u64::try_from(int.value)) {
            Some(Ok(number)) => Ok(Length::Known(number)),
            Some(Err(_)) => Fault::at(tokens[0], "this is negative"),
            None if tokens.is_empty() => Ok(Length::Missing),
            None => {
                let words: Vec<&str> =
                    tokens.iter().map(|&token| self.cursor.symbols.text(token)).collect();
                Ok(Length::Unknown(words.join(" ").into()))
            }
        }
    }

    /// Reads what follows the `=` of the variable `name`.
    pub(super) fn initializer(&mut self, name: Rc<str>, ty: &Qualified) -> Result<(), Fault> {
        let value = self.constant(b";,")?;
        if ty.is_const || ty.space == Some(Space::Constant) {
            self.constants.insert(name, convert(value, &ty.ty));
        }
        Ok(())
    }

    /// Reads the operand of `sizeof` or its kin, and returns it if it is a type.
    fn type_operand(&mut self) -> Result<Option<Type>, Fault> {
        if !self.cursor.peek().is(b'(') || !self.is_at_type(1) {
            self.cursor.skip_tree()?;
            return Ok(None);
        }
        self.cursor.advance();
        let ty = self.type_name()?;
        self.cursor.expect(b')')?;
        Ok(Some(ty))
    }
}

/// `value` as the integer type `ty`, promoted again as C promotes every operand.
fn convert(value: Value, ty: &Type) -> Value {
    let (size, signed) = match ty.unaligned() {
        Type::Scalar(scalar) => (scalar.size(), scalar.signed_integer()?),
        Type::Enum(definition) => {
            (definition.underlying.size(), definition.underlying.signed_integer()?)
        }
        Type::Unportable("size_t", size) => (*size, false),
        _ => return None,
    };
    let narrow = Int::new(value?.value, 8 * size as u32, signed);
    Some(if size < 4 { Int::new(narrow.value, 32, true) } else { narrow })
}

impl<'a> Scope<'a> for Parser<'a> {
    const INT_BITS: u32 = 32;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    fn named(&mut self) -> Result<Value, Fault> {
        let word = self.cursor.word();
        self.cursor.advance();
        let size_t = |number: u64| Int::new(number.into(), 64, false);
        Ok(match word {
            "sizeof" => self.type_operand()?.and_then(|ty| Some(size_t(ty.layout()?.size))),
            "_Alignof" | "__alignof" | "__alignof__" => {
                self.type_operand()?.and_then(|ty| Some(size_t(ty.layout()?.align)))
            }
            "vec_step" => match self.type_operand()? {
                Some(Type::Vector(_, lanes)) => {
                    Some(Int::new(lanes.next_power_of_two().into(), 32, true))
                }
                Some(Type::Scalar(_)) => Some(Int::new(1, 32, true)),
                _ => None,
            },
            "true" | "false" => Some(constant::truth::<Self>(word == "true")),
            _ => self.constants.get(word).copied().flatten(),
        })
    }

    fn cast(&mut self, evaluated: bool) -> Result<Option<Value>, Fault> {
        if !self.cursor.peek().is(b'(') || !self.is_at_type(1) {
            return Ok(None);
        }
        let ty = self.type_operand()?;
        let value = constant::unary(self, evaluated)?;
        Ok(Some(ty.and_then(|ty| convert(value, &ty))))
    }
}
