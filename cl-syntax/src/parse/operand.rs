//! The types of the expressions that `sizeof`, `__typeof__` and `offsetof` are usually given.
//!
//! Those are names, literals and casts, with `*`, `[]`, `.` and `->` on them. Anything else is a
//! fault, which the caller turns into an unknown.

use super::Parser;
use crate::constant::{self, Int};
use crate::cursor::Cursor;
use crate::error::{Fault, Result};
use crate::token::Kind;
use crate::{Length, Qualified, Record, Scalar, Type, builtin};

impl Parser<'_> {
    /// Reads a type in parentheses or an expression, and returns the type.
    pub(super) fn operand(&mut self) -> Result<Qualified> {
        match self.parenthesized_type()? {
            Some(ty) => Ok(ty),
            None => self.expression_type(),
        }
    }

    /// Reads `(type)`, if that is next.
    pub(super) fn parenthesized_type(&mut self) -> Result<Option<Qualified>> {
        if !self.cursor.peek().is(b'(') || !self.is_at_type(1) {
            return Ok(None);
        }
        self.cursor.advance();
        let ty = self.type_name()?;
        self.cursor.expect(b')')?;
        Ok(Some(ty))
    }

    fn expression_type(&mut self) -> Result<Qualified> {
        self.cursor.descend()?;
        let ty = if self.cursor.eat(b'*') {
            let pointer = self.expression_type()?;
            self.element_of(pointer)?
        } else if let Some(cast) = self.parenthesized_type()? {
            self.expression_type()?;
            cast
        } else if self.cursor.eat(b'(') {
            let inner = self.expression_type()?;
            self.cursor.expect(b')')?;
            self.selectors(inner)?
        } else {
            let primary = self.primary_type()?;
            self.selectors(primary)?
        };
        self.cursor.ascend();
        Ok(ty)
    }

    fn primary_type(&mut self) -> Result<Qualified> {
        let (token, word) = (self.cursor.peek(), self.cursor.word());
        if let Some(length) = self.string_length() {
            return Ok(Type::Array(Type::Scalar(Scalar::Char).into(), Length::Known(length)).into());
        }
        self.cursor.advance();
        if let Some(parameter) = self.parameters.get(word) {
            return Ok(parameter.clone());
        }
        if let Some(variable) = self.variables.get(word).cloned() {
            return Ok(self.with_length(word, variable));
        }
        let scalar = match token.kind {
            Kind::Identifier => self.constants.get(word).copied().flatten().and_then(Int::scalar),
            Kind::Character => Some(Scalar::Int),
            Kind::Number if !word.to_ascii_lowercase().contains("ll") => match float(word) {
                // Without a suffix, the type depends on whether the device has doubles.
                Some(_) => word.ends_with(['f', 'F']).then_some(Scalar::Float),
                None => constant::number(word, 32).and_then(Int::scalar),
            },
            _ => None,
        };
        match scalar {
            Some(scalar) => Ok(Type::Scalar(scalar).into()),
            None => Fault::at(token, "the type of this is not known"),
        }
    }

    /// Reads the strings that are next, and returns their bytes with the terminator.
    fn string_length(&mut self) -> Option<u64> {
        let mut length = None;
        while self.cursor.peek().kind == Kind::String {
            let inside = self.cursor.word().strip_prefix('"')?.strip_suffix('"')?;
            *length.get_or_insert(1) += constant::unescape(inside)?.len() as u64;
            self.cursor.advance();
        }
        length
    }

    /// Applies each `[…]`, `.name` and `->name` that is next.
    fn selectors(&mut self, mut ty: Qualified) -> Result<Qualified> {
        loop {
            if self.cursor.peek().is(b'[') {
                self.cursor.skip_tree()?;
                ty = self.element_of(ty)?;
            } else if self.cursor.eat(b'.') {
                ty.ty = self.member(&ty.ty)?.0;
            } else if self.cursor.word() == "->" {
                self.cursor.advance();
                ty = self.element_of(ty)?;
                ty.ty = self.member(&ty.ty)?.0;
            } else {
                return Ok(ty);
            }
        }
    }

    fn element_of(&self, ty: Qualified) -> Result<Qualified> {
        match ty.ty.unaligned() {
            Type::Array(element, _) => Ok(Qualified { ty: self.complete(element), ..ty }),
            Type::Pointer(pointee) => Ok(Qualified { ty: self.complete(&pointee.ty), ..**pointee }),
            _ => self.cursor.expected("an array or a pointer before this"),
        }
    }

    /// Reads the name of a field of `ty`, and returns its type and offset.
    fn member(&mut self, ty: &Type) -> Result<(Type, Option<u64>)> {
        if let Type::Record(record) = ty.unaligned()
            && let Some(found) = field(record, self.cursor.word())
        {
            self.cursor.advance();
            return Ok(found);
        }
        self.cursor.expected("a field")
    }

    /// Reads the parenthesized operands of `__builtin_offsetof`.
    pub(super) fn offset_of(&mut self) -> Result<Option<u64>> {
        self.cursor.expect(b'(')?;
        if !self.is_at_type(0) {
            return self.cursor.expected("a type");
        }
        let record = self.type_name()?.ty;
        self.cursor.expect(b',')?;
        let (mut ty, mut offset) = self.member(&record)?;
        while !self.cursor.eat(b')') {
            let step;
            if self.cursor.eat(b'[') {
                self.cursor.descend()?;
                let index = constant::evaluate(self)?.and_then(|int| u64::try_from(int.value).ok());
                self.cursor.ascend();
                self.cursor.expect(b']')?;
                ty = self.element_of(ty.into())?.ty;
                step = index.zip(ty.layout()).and_then(|(index, one)| index.checked_mul(one.size));
            } else {
                self.cursor.expect(b'.')?;
                (ty, step) = self.member(&ty)?;
            }
            offset = offset.zip(step).and_then(|(offset, step)| offset.checked_add(step));
        }
        Ok(offset)
    }

    /// `ty`, with the length that the initializer of the variable `name` gives it.
    fn with_length(&mut self, name: &str, mut ty: Qualified) -> Qualified {
        if let Type::Array(element, length) = &mut ty.ty
            && let Some((name, start)) = self.initializers.remove_entry(name)
        {
            let initializer = Cursor::new(&self.tokens[start..], self.cursor.symbols);
            let cursor = std::mem::replace(&mut self.cursor, initializer);
            *length = self.initialized_length(element).map_or(Length::Missing, Length::Known);
            self.cursor = cursor;
            self.variables.insert(name, ty.clone());
        }
        ty
    }

    /// The length that the initializer at the cursor gives an array of `element`, if that is plain.
    fn initialized_length(&mut self, element: &Type) -> Option<u64> {
        if let Type::Scalar(Scalar::Char | Scalar::SignedChar | Scalar::Uchar) = element {
            let start = self.cursor.position;
            self.cursor.eat(b'{');
            if self.cursor.peek().kind == Kind::String {
                return self.string_length();
            }
            self.cursor.position = start;
        }
        self.cursor.expect(b'{').ok()?;
        let is_scalar = matches!(element, Type::Scalar(_) | Type::Enum(_));
        let mut length = 0;
        while !self.cursor.peek().is(b'}') {
            // A designator moves the count, and an aggregate without braces takes several items.
            let first = self.cursor.peek();
            let is_literal =
                matches!(element, Type::Vector(..)) && first.is(b'(') && self.is_vector_literal();
            if !(first.is(b'{') || is_literal || is_scalar && !first.is(b'[')) {
                return None;
            }
            self.cursor.skip_to(b",}").ok()?;
            self.cursor.eat(b',');
            length += 1;
        }
        Some(length)
    }

    fn is_vector_literal(&self) -> bool {
        let name = self.cursor.symbols.text(self.cursor.ahead(1));
        matches!(builtin::named(name), Some(Type::Vector(..)))
    }
}

/// The value of a decimal floating-point literal.
pub(super) fn float(text: &str) -> Option<f64> {
    if !text.contains(['.', 'e', 'E']) {
        return None;
    }
    match text.strip_suffix(['f', 'F']) {
        Some(digits) => digits.parse::<f32>().ok().map(f64::from),
        None => text.parse().ok(),
    }
}

/// The type and offset of the field `name`, which may be inside an anonymous member.
fn field(record: &Record, name: &str) -> Option<(Type, Option<u64>)> {
    record.fields.iter().enumerate().find_map(|(index, one)| {
        let offset = record.layout.as_ref().map(|(_, offsets)| offsets[index]);
        match &one.ty {
            Type::Record(inner) if one.name.is_empty() => {
                let (ty, inside) = field(inner, name)?;
                Some((ty, offset.zip(inside).map(|(offset, inside)| offset + inside)))
            }
            ty => (*one.name == *name).then(|| (ty.clone(), offset)),
        }
    })
}
