//! Elements, fields, lanes and addresses.

use std::sync::Arc;

use super::{Typer, open};
use crate::error::{Fault, Result};
use crate::token::Token;
use crate::tree::{Doubt, ExprId, ExprKind, Flaw, Initializer};
use crate::{Number, OPEN, Qualified, Record, Space, Type, names};

/// Fields that lie deeper than this inside one of Rust's types are left to the device's compiler.
const LONGEST_PATH: usize = 16;

impl Typer<'_> {
    /// `id` if it is a place, or else a place that holds its value.
    fn place(&mut self, id: ExprId) -> Result<ExprId> {
        match &self.tree[id] {
            expr if expr.is_place() => Ok(id),
            expr => self.temporary(expr.span.token(), expr.ty.clone(), Initializer::Value(id)),
        }
    }

    /// `whole[index]`.
    pub fn index(&mut self, at: Token, [mut whole, mut index]: [ExprId; 2]) -> Result<ExprId> {
        if matches!(self.ty(index).unaligned(), Type::Pointer(_) | Type::Array(..)) {
            (whole, index) = (index, whole);
        }
        let index = self.whole_number(index, "an index")?;
        let outer = &self.tree[whole].ty;
        let ty = match outer.ty.unaligned() {
            Type::Array(element, _) => outer.with(self.complete(element)),
            &Type::Vector(scalar, _) => outer.with(Type::Scalar(scalar)),
            Type::Pointer(pointee) if pointee.ty != Type::Void => {
                pointee.with(self.complete(&pointee.ty))
            }
            ty if ty.is_open() => outer.with(open()),
            ty => return Fault::at(at, format!("a `{ty}` has no elements")),
        };
        whole = if outer.ty.pointee().is_some() { self.value(whole)? } else { self.place(whole)? };
        let element = self.add(at, ExprKind::Index([whole, index]), ty)?;
        if let Some(path) = self.paths.remove(&whole) {
            self.paths.insert(element, path);
        }
        Ok(element)
    }

    /// `*pointer`.
    pub fn dereference(&mut self, at: Token, pointer: ExprId) -> Result<ExprId> {
        let ty = self.ty(pointer).unaligned();
        if !matches!(ty, Type::Pointer(_) | Type::Array(..)) && !ty.is_open() {
            return Fault::at(at, format!("this needs a pointer, and has a `{ty}`"));
        }
        let zero = self.zero(at);
        self.index(at, [pointer, zero])
    }

    /// `&place`.
    pub fn address(&mut self, at: Token, place: ExprId) -> Result<ExprId> {
        let expr = &self.tree[place];
        match expr.kind {
            ExprKind::Swizzle(..) => Fault::at(at, "the lanes of a vector have no address"),
            ExprKind::Index([whole, _]) if self.ty(whole).number().is_some() => {
                Fault::at(at, "the lanes of a vector have no address")
            }
            _ if expr.is_place() => {
                self.add(at, ExprKind::Address(place), Type::Pointer(expr.ty.clone().into()))
            }
            _ if expr.ty.ty.is_open() => Ok(place),
            _ => Fault::at(at, "this is a value, which has no address"),
        }
    }

    /// `whole.name`, where `name` is the text of the token `label`.
    pub fn member(&mut self, label: Token, whole: ExprId) -> Result<ExprId> {
        let (name, at) = (self.symbols.spelling(label.symbol), self.tree[whole].span.token());
        let mut place = self.place(whole)?;
        match self.ty(place).unaligned().clone() {
            // The name is pasted together from an open macro.
            _ if name.contains(OPEN) => self.unknown_part(place),
            Type::Record(record) => {
                let Some(path) = field_path(&record, name) else {
                    let hint = names::hint(name, field_names(&record));
                    return Fault::at(
                        label,
                        format!("`{}` has no field `{name}`{hint}", self.ty(place)),
                    );
                };
                for (index, field) in
                    path.into_iter().map(|(record, index)| (index, &record.fields[index]))
                {
                    let outer = &self.tree[place].ty;
                    let ty = Qualified {
                        is_const: outer.is_const || field.is_const,
                        is_volatile: outer.is_volatile || field.is_volatile,
                        ..outer.with(field.ty.clone())
                    };
                    place = self.add(at, ExprKind::Member(place, index), ty)?;
                }
                Ok(place)
            }
            Type::Vector(scalar, lanes) => self.swizzle(label, place, Number { scalar, lanes }),
            ty if ty.is_open() => self.open_member(label, place),
            Type::Pointer(_) => Fault::at(label, format!("this is a pointer, so write `->{name}`")),
            ty => Fault::at(label, format!("a `{ty}` has no fields")),
        }
    }

    /// Some part of `whole`, as a place of an open type.
    fn unknown_part(&mut self, whole: ExprId) -> Result<ExprId> {
        let (at, ty) = (self.tree[whole].span.token(), self.tree[whole].ty.with(open()));
        let zero = self.zero(at);
        self.add(at, ExprKind::Index([whole, zero]), ty)
    }

    /// A field of a type that is not known yet.
    fn open_member(&mut self, label: Token, whole: ExprId) -> Result<ExprId> {
        let (name, expr) = (self.symbols.spelling(label.symbol), &self.tree[whole]);
        let path = match expr.ty.ty.unaligned() {
            Type::Foreign(foreign) => Some(vec![foreign.name.clone()]),
            _ => self.paths.remove(&whole),
        };
        let place =
            self.add(expr.span.token(), ExprKind::Member(whole, 0), expr.ty.with(open()))?;
        if let Some(mut path) = path.filter(|path| path.len() <= LONGEST_PATH) {
            let message = format!("`{}` has no field `{name}`", path.join("."));
            path.push(name.clone());
            self.doubt(label, path.clone(), message);
            self.paths.insert(place, path);
        }
        Ok(place)
    }

    /// Notes a name that is a mistake unless one of Rust's types defines it.
    pub fn doubt(&mut self, at: Token, path: Vec<Arc<str>>, message: String) {
        self.doubts.push(Doubt { path, flaw: Flaw { span: at.into(), message } });
    }

    fn swizzle(&mut self, label: Token, mut whole: ExprId, vector: Number) -> Result<ExprId> {
        let name = self.symbols.text(label);
        let Some(mut lanes) = lanes(name, vector.lanes) else {
            return Fault::at(label, format!("a `{vector}` has no lanes `{name}`"));
        };
        let expr = &self.tree[whole];
        let (at, ty) = (expr.span.token(), Number { lanes: lanes.len() as u8, ..vector });
        let ty = expr.ty.with(ty.into());
        if let ExprKind::Swizzle(inner, outer) = &expr.kind {
            // The upper half of three lanes has a fourth, whose value is undefined.
            lanes
                .iter_mut()
                .for_each(|lane| *lane = outer[usize::from(*lane).min(outer.len() - 1)]);
            whole = *inner;
        }
        self.add(at, ExprKind::Swizzle(whole, lanes.into()), ty)
    }

    /// The place that an assignment writes, unless it cannot be written.
    pub(super) fn writable(&mut self, at: Token, place: ExprId) -> Result<ExprId> {
        let expr = &self.tree[place];
        let why = match &expr.kind {
            // A name that is pasted together may be a variable's. Any other is doubted already.
            ExprKind::Open(_) if expr.ty.ty.is_open() => return self.place(place),
            _ if !expr.is_place() => "it is a value, not a place in memory",
            _ if expr.ty.space == Some(Space::Constant) => "it is in `constant` memory",
            _ if expr.ty.is_const => "it is `const`",
            _ if matches!(expr.ty.ty.unaligned(), Type::Array(..)) => "it is an array",
            _ if matches!(expr.ty.ty.unaligned(), Type::Image(_)) => "it is an image",
            ExprKind::Swizzle(_, lanes)
                if (1..lanes.len()).any(|i| lanes[..i].contains(&lanes[i])) =>
            {
                "it names a lane twice"
            }
            _ => return Ok(place),
        };
        let at = if expr.is_place() { expr.span.token() } else { at };
        Fault::at(at, format!("this cannot be written: {why}"))
    }
}

/// Each record on the way to the field `name`, with the index of the field to take in it.
///
/// There are several if the field is inside an anonymous member.
pub(crate) fn field_path<'r>(record: &'r Record, name: &str) -> Option<Vec<(&'r Record, usize)>> {
    if let Some(&index) = record.indices.get(name) {
        return Some(vec![(record, index)]);
    }
    record.fields.iter().enumerate().find_map(|(index, field)| match &field.ty {
        Type::Record(inner) if field.name.is_empty() => {
            Some([vec![(record, index)], field_path(inner, name)?].concat())
        }
        _ => None,
    })
}

fn field_names(record: &Record) -> Vec<&str> {
    let names = record.fields.iter().flat_map(|field| match &field.ty {
        Type::Record(inner) if field.name.is_empty() => field_names(inner),
        _ => vec![&*field.name],
    });
    names.collect()
}

/// The lanes that `name` selects from a vector of `count`.
fn lanes(name: &str, count: u8) -> Option<Vec<u8>> {
    let room = count.next_power_of_two();
    let lettered = |letters: &str| -> Option<Vec<u8>> {
        name.chars().map(|letter| letters.find(letter).map(|lane| lane as u8)).collect()
    };
    let lanes: Vec<u8> = match (name, name.strip_prefix(['s', 'S'])) {
        ("lo", _) => return Some((0..room / 2).collect()),
        ("hi", _) => return Some((room / 2..room).collect()),
        ("even", _) => return Some((0..room).step_by(2).collect()),
        ("odd", _) => return Some((1..room).step_by(2).collect()),
        (_, Some(digits)) => {
            digits.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?
        }
        _ => lettered("xyzw").or_else(|| lettered("rgba"))?,
    };
    let is_vector = matches!(lanes.len(), 1..=4 | 8 | 16);
    (is_vector && lanes.iter().all(|&lane| lane < count)).then_some(lanes)
}
