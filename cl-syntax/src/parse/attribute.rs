//! The attributes that change a layout, or that a printed program keeps. All others are skipped.

use super::Parser;
use crate::error::{Fault, Result};
use crate::{Length, Scalar, Space, Type};

/// What a bare `aligned` means to clang.
const DEFAULT_ALIGNMENT: u64 = 16;

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub packed: bool,
    pub aligned: Option<Length>,
    /// From `opencl_global` and its kin.
    pub space: Option<Space>,
    pub is_overloadable: bool,
    pub is_noinline: bool,
    /// From `reqd_work_group_size`.
    pub group_size: Option<[u64; 3]>,
    /// From `intel_reqd_sub_group_size`.
    pub sub_group_size: Option<u64>,
    /// From `opencl_unroll_hint`, with 0 for as far as possible.
    pub unroll: Option<u32>,
    /// From `ext_vector_type`.
    lanes: Option<Length>,
    /// Some attribute makes a type that is not modelled.
    exotic: bool,
}

impl Attributes {
    fn align_to(&mut self, alignment: Length) {
        self.aligned = Some(match (self.aligned.take(), alignment) {
            (None, only) => only,
            (Some(Length::Known(a)), Length::Known(b)) => Length::Known(a.max(b)),
            (Some(Length::Unknown(a)), b) | (Some(b), Length::Unknown(a)) => {
                Length::Unknown(format!("max({a}, {b})").into())
            }
            (_, other) => other,
        });
    }

    pub fn inherit(&mut self, earlier: Self) {
        self.packed |= earlier.packed;
        earlier.aligned.into_iter().for_each(|alignment| self.align_to(alignment));
    }

    /// The type that these attributes turn `ty` into.
    pub fn retype(&self, ty: Type) -> Type {
        match (ty, &self.lanes) {
            (ty, None) if !self.exotic => ty,
            (Type::Scalar(scalar), &Some(Length::Known(lanes @ (2 | 3 | 4 | 8 | 16))))
                if !self.exotic && scalar != Scalar::SignedChar =>
            {
                Type::Vector(scalar, lanes as u8)
            }
            _ => Type::UNMODELLED,
        }
    }
}

impl Parser<'_> {
    pub(super) fn is_at_attribute(&self, distance: usize) -> bool {
        let word = self.cursor.symbols.text(self.cursor.ahead(distance));
        matches!(word, "__attribute__" | "__attribute" | "__declspec" | "_Alignas")
    }

    /// Reads any attributes that are next.
    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Result<()> {
        while self.is_at_attribute(0) {
            let keyword = self.cursor.word();
            self.cursor.advance();
            match keyword {
                "__declspec" => self.cursor.skip_tree()?,
                // Unlike the attribute, it takes 0 for no change.
                "_Alignas" if self.cursor.ahead(1).is(b'0') && self.cursor.ahead(2).is(b')') => {
                    self.cursor.skip_tree()?
                }
                "_Alignas" => found.align_to(self.alignment()?),
                _ => self.attribute_list(found)?,
            }
        }
        Ok(())
    }

    /// Skips any attributes that are next, without reading the expressions in them.
    pub(super) fn skip_attributes(&mut self) -> Result<()> {
        while self.is_at_attribute(0) {
            self.cursor.advance();
            if !self.cursor.peek().is(b'(') {
                return self.cursor.expect(b'(');
            }
            self.cursor.skip_tree()?;
        }
        Ok(())
    }

    fn attribute_list(&mut self, found: &mut Attributes) -> Result<()> {
        self.cursor.expect(b'(')?;
        self.cursor.expect(b'(')?;
        while !self.cursor.eat(b')') {
            if self.cursor.eat(b',') {
                continue;
            }
            if !self.cursor.peek().is_identifier() {
                return self.cursor.expected("an attribute");
            }
            let name = self.cursor.word().trim_matches('_');
            self.cursor.advance();
            let has_arguments = self.cursor.peek().is(b'(');
            match name {
                "packed" => found.packed = true,
                "opencl_global" => found.space = Some(Space::Global),
                "opencl_constant" => found.space = Some(Space::Constant),
                "opencl_local" => found.space = Some(Space::Local),
                "aligned" if has_arguments => found.align_to(self.alignment()?),
                "aligned" => found.align_to(Length::Known(DEFAULT_ALIGNMENT)),
                "ext_vector_type" => {
                    self.cursor.expect(b'(')?;
                    found.lanes = Some(self.length(b")")?);
                    self.cursor.expect(b')')?;
                }
                "overloadable" => found.is_overloadable = true,
                "noinline" => found.is_noinline = true,
                "reqd_work_group_size" if self.bodies.is_some() => {
                    found.group_size = self.numbers()?
                }
                "intel_reqd_sub_group_size" if self.bodies.is_some() => {
                    found.sub_group_size = self.numbers()?.map(|[size]| size);
                }
                "opencl_unroll_hint" if has_arguments && self.bodies.is_some() => {
                    found.unroll = self.numbers()?.map(|[count]| count as u32);
                }
                "opencl_unroll_hint" if !has_arguments => found.unroll = Some(0),
                _ if has_arguments => self.cursor.skip_tree()?,
                _ => {}
            }
            found.exotic |= matches!(
                name,
                "vector_size" | "mode" | "address_space" | "matrix_type" | "cleanup"
            );
        }
        self.cursor.expect(b')')
    }

    /// Reads `N` constants in parentheses. It gives `None` if the value of one is still open.
    fn numbers<const N: usize>(&mut self) -> Result<Option<[u64; N]>> {
        let mut numbers = Vec::new();
        for index in 0..N {
            self.cursor.expect(if index == 0 { b'(' } else { b',' })?;
            let value = self.required_constant()?;
            numbers.extend(self.typer.tree[value].integer().map(|value| value as u64));
        }
        self.cursor.expect(b')').map(|()| numbers.try_into().ok())
    }

    fn alignment(&mut self) -> Result<Length> {
        self.cursor.expect(b'(')?;
        let token = self.cursor.peek();
        let alignment = match self.is_at_type(0) {
            true => {
                let ty = self.type_name()?.ty;
                let unknown = || Length::Unknown(format!("_Alignof({ty})").into());
                ty.layout().map_or_else(unknown, |layout| Length::Known(layout.align))
            }
            false => self.length(b")")?,
        };
        self.cursor.expect(b')')?;
        match alignment {
            Length::Known(bytes) if !bytes.is_power_of_two() => {
                Fault::at(token, "an alignment must be a power of two")
            }
            Length::Missing => Ok(Length::Known(DEFAULT_ALIGNMENT)),
            _ => Ok(alignment),
        }
    }
}
