//! Initializers, with designators and with inner braces left out.

use std::collections::BTreeMap;

use super::Parser;
use crate::error::{Fault, Result};
use crate::tree::{ExprId, ExprKind, Initializer};
use crate::typing::{field_path, open};
use crate::{Length, Scalar, Tag, Type, names};

/// The way from an aggregate down to one of its parts: each type on it, and the index to take there.
type Path = Vec<(Type, u64)>;

/// The type of the element or the field at `index`, if `ty` has one.
fn part(ty: &Type, index: u64) -> Option<Type> {
    match ty.unaligned() {
        Type::Array(_, Length::Known(length)) if index >= *length => None,
        Type::Array(element, _) => Some(Type::clone(element)),
        Type::Record(record) => Some(record.fields.get(index as usize)?.ty.clone()),
        ty => ty.is_open().then(open),
    }
}

fn is_aggregate(ty: &Type) -> bool {
    matches!(ty.unaligned(), Type::Array(..) | Type::Record(_))
}

fn is_union(ty: &Type) -> bool {
    matches!(ty.unaligned(), Type::Record(record) if record.kind == Tag::Union)
}

/// Moves `path` to the part that follows. It becomes empty after the last.
fn advance(path: &mut Path) {
    while let Some((ty, index)) = path.pop() {
        if !is_union(&ty) && part(&ty, index + 1).is_some() {
            return path.push((ty, index + 1));
        }
    }
}

impl Initializer {
    fn empty() -> Self {
        Self::Parts(BTreeMap::new())
    }

    fn set(&mut self, path: &[(Type, u64)], value: Self) {
        let [(ty, index), rest @ ..] = path else { return *self = value };
        match self {
            Self::Parts(parts) if !is_union(ty) || parts.keys().all(|other| other == index) => {
                parts.entry(*index).or_insert_with(Self::empty).set(rest, value);
            }
            _ => {
                *self = Self::empty();
                self.set(path, value);
            }
        }
    }
}

impl Parser<'_> {
    /// `initializer = assignment | "{" (designator* "="? initializer),* "}"`
    ///
    /// An array without a length gets one.
    pub(super) fn initializer(&mut self, ty: &mut Type) -> Result<Initializer> {
        let initializer = match self.cursor.peek().is(b'{') {
            true => self.braced(ty)?,
            false => self.assignment().and_then(|value| self.whole(ty, value))?,
        };
        if let (Type::Array(element, length @ Length::Missing), Initializer::Parts(parts)) =
            (ty, &initializer)
        {
            let count = parts.keys().last().map_or(0, |last| last + 1);
            // An element whose own size is open takes an unknown share of the values.
            let is_open = element.innermost().is_open()
                || is_aggregate(element) && element.layout().is_none();
            *length = if is_open { Length::Unknown("…".into()) } else { Length::Known(count) };
        }
        Ok(initializer)
    }

    /// The bytes of `value`, if it is a string that `ty` is an array for.
    fn text(&self, ty: &Type, value: ExprId) -> Option<Vec<u8>> {
        let (Type::Array(element, _), ExprKind::String(text)) =
            (ty.unaligned(), &self.typer.tree[value].kind)
        else {
            return None;
        };
        element.number().is_some_and(|number| number.size() == 1).then(|| [text, &[0][..]].concat())
    }

    /// Gives all of a `ty` one value.
    fn whole(&mut self, ty: &Type, value: ExprId) -> Result<Initializer> {
        let Some(text) = self.text(ty, value) else {
            return self.typer.convert(value, ty).map(Initializer::Value);
        };
        let (at, mut parts) = (self.typer.tree[value].span.token(), BTreeMap::new());
        for (index, byte) in (0..).zip(text) {
            let Some(element) = part(ty, index) else { break };
            let byte = self.typer.integer(at, byte.into(), Scalar::Int);
            parts.insert(index, Initializer::Value(self.typer.convert(byte, &element)?));
        }
        Ok(Initializer::Parts(parts))
    }

    fn braced(&mut self, ty: &Type) -> Result<Initializer> {
        self.cursor.descend()?;
        let initializer =
            if is_aggregate(ty) || ty.is_open() { self.parts(ty) } else { self.lanes(ty) }?;
        self.cursor.ascend();
        Ok(initializer)
    }

    /// Reads the `,` after an item, unless the list ends there.
    fn after_item(&mut self) -> Result<()> {
        if self.cursor.peek().is(b'}') || self.cursor.eat(b',') {
            Ok(())
        } else {
            self.cursor.expected("`,` or `}`")
        }
    }

    /// Reads a scalar or a vector in braces.
    fn lanes(&mut self, ty: &Type) -> Result<Initializer> {
        let (at, mut values) = (self.cursor.advance(), Vec::new());
        while !self.cursor.eat(b'}') {
            if self.cursor.peek().is(b'{') && values.is_empty() {
                let inner = self.braced(ty)?;
                return self.after_item().and_then(|()| self.cursor.expect(b'}')).map(|()| inner);
            }
            values.push(self.assignment()?);
            self.after_item()?;
        }
        let lanes = |ty: &Type| ty.number().map_or(1, |number| usize::from(number.lanes));
        let given: usize = values.iter().map(|&value| lanes(self.typer.ty(value))).sum();
        if !values.iter().any(|&value| self.typer.ty(value).is_open()) {
            values.extend((given..lanes(ty)).map(|_| self.typer.zero(at)));
        }
        match ty.unaligned() {
            Type::Vector(..) => self.typer.vector(at, ty, values),
            _ => self.typer.convert(values[0], ty),
        }
        .map(Initializer::Value)
    }

    /// Reads an array, a struct or a union in braces.
    fn parts(&mut self, ty: &Type) -> Result<Initializer> {
        self.cursor.advance();
        let mut all = Initializer::empty();
        let mut path = Vec::from_iter(part(ty, 0).map(|_| (ty.clone(), 0)));
        // Whether the part that an item is for rests on an open type or an open length.
        let mut is_unsure = false;
        while !self.cursor.eat(b'}') {
            if let "." | "[" = self.cursor.word() {
                (path, is_unsure) = (self.designators(ty)?, false);
            }
            // Compilers only warn of items past the end.
            let mut wanted =
                path.last().and_then(|(outer, index)| part(outer, *index)).unwrap_or_else(open);
            let at = self.cursor.peek();
            let item = if at.is(b'{') && is_unsure && !wanted.is_open() {
                self.braced(&open())?;
                Initializer::Value(self.typer.unknown(at, None, wanted)?)
            } else if at.is(b'{') {
                self.braced(&wanted)?
            } else {
                let value = self.assignment()?;
                if path.len() == 1 && self.text(ty, value).is_some() {
                    all = self.whole(ty, value)?;
                    path.clear();
                    wanted = open();
                }
                let may_be_whole = is_aggregate(&wanted) && self.typer.ty(value).is_open();
                while is_aggregate(&wanted)
                    && !(self.text(&wanted, value).is_some()
                        || self.typer.ty(value).is_same(&wanted))
                    && let Some(first) = part(&wanted, 0)
                {
                    path.push((std::mem::replace(&mut wanted, first), 0));
                }
                let item = match self.whole(&wanted, value) {
                    Err(_) if is_unsure => {
                        Initializer::Value(self.typer.unknown(at, None, wanted.clone())?)
                    }
                    item => item?,
                };
                let has_open_length = |(ty, _): &(Type, u64)| {
                    matches!(ty.unaligned(), Type::Array(_, Length::Unknown(_)))
                };
                is_unsure |= self.awaits_types()
                    && (may_be_whole
                        || wanted.is_open()
                        || path.iter().skip(1).any(has_open_length));
                item
            };
            if !path.is_empty() {
                all.set(&path, item);
            }
            advance(&mut path);
            self.after_item()?;
        }
        Ok(all)
    }

    /// `designator = "." name | "[" constant "]"`
    fn designators(&mut self, ty: &Type) -> Result<Path> {
        let (mut path, mut ty) = (Path::new(), ty.clone());
        while let word @ ("." | "[") = self.cursor.word() {
            let at = self.cursor.advance();
            match (word, ty.unaligned()) {
                ("[", Type::Array(..) | Type::Foreign(_) | Type::Unknown(_)) => {
                    let index = self.required_constant()?;
                    self.cursor.expect(b']')?;
                    let index = self.typer.tree[index].integer().unwrap_or(0);
                    path.push((ty.clone(), u64::try_from(index).unwrap_or(u64::MAX).min(1 << 62)));
                }
                (".", Type::Record(record)) => {
                    let (name, label) = (self.cursor.word(), self.cursor.advance());
                    let Some(steps) = field_path(record, name) else {
                        let hint =
                            names::hint(name, record.fields.iter().map(|field| &*field.name));
                        return Fault::at(label, format!("`{ty}` has no field `{name}`{hint}"));
                    };
                    let mut outer = ty.clone();
                    for (record, index) in steps {
                        path.push((
                            std::mem::replace(&mut outer, record.fields[index].ty.clone()),
                            index as u64,
                        ));
                    }
                }
                (".", ty) if ty.is_open() => {
                    self.cursor.advance();
                    path.push((open(), path.len() as u64));
                }
                _ => return Fault::at(at, format!("a `{ty}` has no such part")),
            }
            let inner = path.last().and_then(|(outer, index)| part(outer, *index));
            ty = inner.ok_or_else(|| Fault {
                token: at,
                message: format!("this is past the end of a `{ty}`"),
            })?;
        }
        self.cursor.eat(b'=');
        Ok(path)
    }
}
