//! `struct`, `union` and `enum`.

use std::sync::Arc;

use super::specifiers::Context;
use super::{Attributes, Meaning, Parser};
use crate::error::{Fault, Result};
use crate::int::Int;
use crate::types::{Names, combined};
use crate::{
    Binary, Definer, Enum, Field, Foreign, Formula, Length, Record, Scalar, Tag, Type, layout,
};

impl Parser<'_> {
    /// Reads a definition, or a reference to one, from its keyword on.
    pub(super) fn tagged(&mut self, kind: Tag) -> Result<Type> {
        let keyword = self.cursor.advance();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let token = self.cursor.peek().is_identifier().then(|| self.cursor.advance());
        let tag = token.map(|token| self.name(token));
        if let Some(earlier) = tag.as_ref().and_then(|tag| self.tag_attributes.remove(tag)) {
            attributes.inherit(earlier);
        }

        let mut underlying = None;
        if kind == Tag::Enum && self.cursor.peek().is(b':') && self.is_at_type(1) {
            self.cursor.advance();
            if let Type::Scalar(scalar) = self.type_name()?.ty {
                underlying = Some(scalar);
            }
        }
        if !self.cursor.peek().is(b'{') {
            let Some(name) = tag else {
                return self.cursor.expected("a tag or `{`");
            };
            self.tag_attributes.insert(name.clone(), attributes);
            return Ok(match self.typer.tag(&name) {
                Some(ty) => ty.clone(),
                None => self.foreign(Foreign { tag: Some(kind), name }, keyword),
            });
        }

        self.cursor.descend()?;
        let names = Names { tag: tag.clone(), ..Names::default() };
        let ty = match kind {
            Tag::Enum => self.enumeration(names, underlying, attributes)?,
            _ => self.record(kind, names, attributes)?,
        };
        self.cursor.ascend();
        if let Some((token, name)) = token.zip(tag) {
            self.typer.tags.declare(token.symbol, ty.clone());
            self.define(Foreign { tag: Some(kind), name }, ty.clone(), keyword);
        }
        Ok(ty)
    }

    fn record(&mut self, kind: Tag, names: Names, mut attributes: Attributes) -> Result<Type> {
        let pack = self.packing.at(self.cursor.position);
        let opening = self.cursor.advance();
        let mut fields = Vec::new();
        while !self.cursor.eat(b'}') {
            if self.cursor.is_at_end() {
                return Fault::at(opening, "this bracket is never closed");
            }
            if !self.skip_non_declaration()? {
                self.fields(&mut fields)?;
            }
        }
        self.attributes(&mut attributes)?;
        for field in &mut fields {
            field.packed |= attributes.packed;
        }
        let mut record = Record {
            kind,
            complexity: combined(fields.iter().map(|field| &field.ty)),
            holds_pointers: fields.iter().any(|field| field.ty.holds_pointers()),
            indices: fields
                .iter()
                .map(|field| field.name.clone())
                .zip(0..)
                .filter(|(name, _)| !name.is_empty())
                .collect(),
            fields,
            pack,
            aligned: attributes.aligned,
            place: self.place(opening),
            layout: None,
            names,
        };
        record.layout = layout::lay_out(&record);
        self.within_limits(Type::Record(record.into()))
    }

    /// Reads one declaration inside a struct or union.
    fn fields(&mut self, fields: &mut Vec<Field>) -> Result<()> {
        let first = self.cursor.peek();
        let specifiers = self.specifiers(Context::File)?;
        loop {
            let mut declarator = self.declarator(&specifiers)?;
            let bits = self.cursor.eat(b':').then(|| self.length(b";,")).transpose()?;
            self.attributes(&mut declarator.attributes)?;
            let ty = self.typer.complete(&declarator.ty.ty);
            // Without a name, only a struct that has no name either is a member.
            let is_anonymous = matches!(&ty, Type::Record(record) if record.name().is_none());
            if declarator.name.is_some() || bits.is_some() || is_anonymous {
                fields.push(Field {
                    name: declarator.name.map(|name| self.name(name)).unwrap_or_default(),
                    ty,
                    is_const: declarator.ty.is_const,
                    is_volatile: declarator.ty.is_volatile,
                    packed: declarator.attributes.packed,
                    aligned: declarator.attributes.aligned,
                    bits,
                    place: self.place(declarator.name.unwrap_or(first)),
                });
            }
            // Compilers forgive a missing `;` after the last field.
            if self.cursor.peek().is(b'}') {
                return Ok(());
            }
            if !self.cursor.eat(b',') {
                return self.end_of(&specifiers, b';');
            }
        }
    }

    fn enumeration(
        &mut self,
        names: Names,
        fixed: Option<Scalar>,
        mut attributes: Attributes,
    ) -> Result<Type> {
        self.cursor.advance();
        let mut constants = Vec::new();
        let mut next = Some(0);
        // The last value that was written out, and how many constants have counted on from it.
        let (mut written, mut counted) = (None, 0);
        let mut formulas = Vec::new();
        while !self.cursor.eat(b'}') {
            if !self.cursor.peek().is_identifier() {
                return self.cursor.expected("the name of a constant");
            }
            let token = self.cursor.advance();
            self.attributes(&mut Attributes::default())?;
            if self.cursor.eat(b'=') {
                let (value, tree) = (self.constant(b"},")?, &self.typer.tree);
                next = value.and_then(|value| tree[value].integer());
                (written, counted) = (value.and_then(|value| Formula::of(tree, value)), 0);
            }
            let int = next.map(|value| Int::fitting(value, |_, _| true));
            let counted_on = |one: Formula| {
                Formula::Enumerator(one.binary(Binary::Add, Formula::int(counted)).into())
            };
            let formula = int.map_or_else(|| written.clone().map(counted_on), Formula::known);
            self.names.declare(token.symbol, Meaning::Constant(int, formula.clone()));
            formulas.push((token, formula));
            counted += 1;
            constants.push((self.name(token), next));
            next = next.map(|value| value + 1);
            if !self.cursor.peek().is(b'}') {
                self.cursor.expect(b',')?;
            }
        }
        self.attributes(&mut attributes)?;

        let values = || constants.iter().filter_map(|(_, value)| *value);
        let signed = values().any(|value| value < 0);
        let holds_all = |scalar: &Scalar| {
            scalar.signed_integer() == Some(signed)
                && (attributes.packed || scalar.size() >= 4)
                && values()
                    .all(|value| Int::new(value, 8 * scalar.size() as u32, signed).value == value)
        };
        let unknown = constants.iter().find(|(_, value)| value.is_none() && attributes.packed);
        let definition = Arc::new(Enum {
            underlying: fixed.or(Scalar::ALL.into_iter().find(holds_all)).unwrap_or(Scalar::Long),
            unknown_size: unknown.map(|(name, _)| Length::Unknown(name.clone())),
            constants,
            names,
        });
        // Once the enum is complete, a constant that is no `int` has the enum's own type.
        for ((_, value), (token, _)) in definition.constants.iter().zip(&formulas) {
            if let Some(value) = value.filter(|&value| i32::try_from(value).is_err()) {
                let bits = 8 * definition.underlying.size() as u32;
                let signed = definition.underlying.signed_integer() == Some(true);
                self.names.declare(
                    token.symbol,
                    Meaning::Constant(Some(Int::new(value, bits, signed)), None),
                );
            }
        }
        for (token, formula) in formulas {
            self.add_named(token, Definer::Enum(definition.clone()), formula);
        }
        self.unit.enums.push(definition.clone());
        Ok(match attributes.aligned {
            Some(alignment) => Type::Aligned(Type::Enum(definition).into(), alignment),
            None => Type::Enum(definition),
        })
    }
}
