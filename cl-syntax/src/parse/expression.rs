//! Constant expressions in declarations: enum constants, casts and `sizeof`.

use super::Parser;
use super::operand::float;
use crate::constant::{self, Int, Scope, Value};
use crate::cursor::Cursor;
use crate::error::{Fault, Result};
use crate::formula::converted;
use crate::token::{Kind, Token};
use crate::{Definer, Formula, Layout, Length, Qualified, Space, Type, limits};

impl Parser<'_> {
    /// Reads an expression up to the next of `stops`. One that cannot be evaluated is unknown.
    pub(super) fn constant(&mut self, stops: &[u8]) -> Result<Value> {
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
    pub(super) fn length(&mut self, stops: &[u8]) -> Result<Length> {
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

    /// Reads the initializer of the variable that `token` names, if it has one.
    pub(super) fn variable(&mut self, token: Token, mut ty: Qualified) -> Result<()> {
        let name = self.name(token);
        ty.ty = self.complete(&ty.ty);
        if self.cursor.eat(b'=') {
            let start = self.cursor.position;
            let value = self.constant(b";,")?;
            if ty.is_const || ty.space == Some(Space::Constant) {
                self.constants.insert(name.clone(), convert(value, &ty.ty));
                if may_be_integer(&ty.ty) {
                    let formula = match convert(value, &ty.ty) {
                        Some(int) => Formula::known(int),
                        None => self.formula(start, value).and_then(|one| converted(one, &ty.ty)),
                    };
                    self.remember(name.clone(), formula.as_ref());
                    self.add_named(token, Definer::Variable, formula);
                }
            }
            if let Type::Array(_, Length::Missing) = ty.ty {
                self.initializers.insert(name.clone(), start);
            }
        }
        self.unit.variables.push(name.clone());
        self.variables.insert(name, ty);
        Ok(())
    }

    fn operand_layout(&mut self) -> Result<Option<Layout>> {
        let ty = self.operand()?.ty;
        Ok(ty.layout().filter(|_| !matches!(ty.unaligned(), Type::Array(_, Length::Missing))))
    }
}

fn may_be_integer(ty: &Type) -> bool {
    match ty.unaligned() {
        Type::Scalar(scalar) => scalar.signed_integer().is_some(),
        Type::Enum(_) | Type::Unportable(..) | Type::Foreign(_) | Type::Unknown(_) => true,
        _ => false,
    }
}

/// `value` as the integer type `ty`, promoted again as C promotes every operand.
fn convert(value: Value, ty: &Type) -> Value {
    let (size, signed) = match ty.unaligned() {
        Type::Scalar(scalar) => (scalar.size(), scalar.signed_integer()?),
        Type::Enum(definition) => {
            (definition.underlying.size(), definition.underlying.signed_integer()?)
        }
        Type::Unportable("size_t" | "uintptr_t", size) => (*size, false),
        Type::Unportable("ptrdiff_t" | "intptr_t", size) => (*size, true),
        Type::Unportable("bool" | "_Bool", _) => {
            return Some(constant::truth::<Parser>(value?.value != 0));
        }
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

    fn named(&mut self) -> Result<Value> {
        let word = self.cursor.word();
        self.cursor.advance();
        let size_t = |number: u64| Int::new(number.into(), 64, false);
        Ok(match word {
            "sizeof" => self.operand_layout()?.map(|layout| size_t(layout.size)),
            "_Alignof" | "__alignof" | "__alignof__" => {
                // That of an expression also rests on where its object lies.
                let Some(ty) = self.parenthesized_type()? else {
                    return self.cursor.skip_tree().map(|()| None);
                };
                ty.ty.layout().map(|layout| size_t(layout.align))
            }
            "__builtin_offsetof" => self.offset_of()?.map(size_t),
            "vec_step" => match self.operand()?.ty.unaligned() {
                Type::Vector(_, lanes) => {
                    Some(Int::new(lanes.next_power_of_two().into(), 32, true))
                }
                Type::Scalar(_) => Some(Int::new(1, 32, true)),
                _ => None,
            },
            "true" | "false" => Some(constant::truth::<Self>(word == "true")),
            _ => self.constants.get(word).copied().flatten(),
        })
    }

    fn cast(&mut self, evaluated: bool) -> Result<Option<Value>> {
        let Some(ty) = self.parenthesized_type()? else { return Ok(None) };
        let is_number = self.cursor.peek().kind == Kind::Number;
        let value = match float(self.cursor.word()).filter(|_| is_number) {
            Some(number) => {
                self.cursor.advance();
                // Out of range it is undefined, and a `bool` is not truncated.
                let whole = Int::new(number as i128, 128, true);
                let fits = |int: &Int| int.value == whole.value && matches!(ty.ty, Type::Scalar(_));
                convert(Some(whole), &ty.ty).filter(fits)
            }
            None => convert(constant::unary(self, evaluated)?, &ty.ty),
        };
        Ok(Some(value))
    }
}
