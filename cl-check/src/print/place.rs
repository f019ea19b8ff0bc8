//! Places, and the guards that an access to one must pass.

use cl_syntax::tree::{Expr, ExprId, ExprKind, Span};
use cl_syntax::{Qualified, Scalar, Type};

use super::pointer::Pointer;
use super::sanitize::{Lanes, Origin};
use super::types::{field_name, from_memory, layout, qualifier};
use super::{Check, Printer};
use crate::finding::{Object, Test};
use crate::pointers::is_flexible;
use crate::shape::count;
use crate::{Result, refuse};

/// Memory that can be accessed once its checks have passed.
pub(super) struct Place {
    pub lvalue: String,
    pub checks: Vec<Check>,
    /// The type of what it holds, in the source.
    pub value_type: Type,
    /// It is there if the place is lanes of a vector, which have no other type in memory.
    pub lanes: Option<Lanes>,
    pub origin: Origin,
    /// A power of two that divides its address.
    pub align: u64,
    pub span: Span,
}

impl Place {
    fn whole(lvalue: String, ty: &Type, origin: Origin, span: Span) -> Self {
        let align = ty.layout().map_or(1, |layout| layout.align);
        Self {
            lvalue,
            checks: Vec::new(),
            value_type: ty.clone(),
            lanes: None,
            origin,
            align,
            span,
        }
    }

    /// The part of it that `expr` is. A multiple of `offset` bytes lies before that.
    fn inner(self, lvalue: String, expr: &Expr, offset: u64) -> Self {
        let align = 1 << (self.align | offset).trailing_zeros();
        Self { lvalue, value_type: expr.ty.ty.clone(), lanes: None, align, span: expr.span, ..self }
    }

    /// These lanes of it, which `expr` is.
    fn picked(self, lanes: &[u8], expr: &Expr) -> Self {
        let lvalue = format!(
            "{}.s{}",
            self.lvalue,
            String::from_iter(lanes.iter().map(|lane| format!("{lane:x}")))
        );
        let lanes = match self.lanes.clone() {
            Some(Lanes { vector, picked }) => {
                let picked =
                    lanes.iter().map(|&lane| picked[usize::from(lane).min(picked.len() - 1)]);
                Lanes { vector, picked: picked.collect() }
            }
            None => Lanes { vector: self.lvalue.clone(), picked: lanes.into() },
        };
        let size = expr.ty.ty.number().map_or(1, |ty| ty.scalar.size());
        Self { lanes: Some(lanes), ..self.inner(lvalue, expr, size) }
    }

    pub fn read(&self) -> String {
        match self.lanes {
            Some(_) => self.lvalue.clone(),
            None => from_memory(&self.lvalue, &self.value_type),
        }
    }
}

/// An index, as code and with its type.
pub(super) type Subscript<'c> = (&'c str, Scalar);

impl Printer<'_> {
    pub(super) fn place(&mut self, id: ExprId) -> Result<Place> {
        self.place_of(id, self.tree[id].ty.is_volatile)
    }

    fn place_of(&mut self, id: ExprId, is_volatile: bool) -> Result<Place> {
        let (tree, expr) = (self.tree, &self.tree[id]);
        let whole = |lvalue, origin| Place::whole(lvalue, &expr.ty.ty, origin, expr.span);
        Ok(match &expr.kind {
            ExprKind::Variable(variable) => {
                whole(self.variable(*variable)?, Origin::Variable(*variable))
            }
            ExprKind::Temporary(variable) => {
                self.initialize(*variable)?;
                whole(self.variable(*variable)?, Origin::Variable(*variable))
            }
            ExprKind::String(text) => whole(self.string(id, text)?, Origin::String),
            ExprKind::Member(whole, index) => {
                let Type::Record(record) = tree[*whole].ty.ty.unaligned() else {
                    return refuse(
                        expr.span,
                        format!("the type `{}` is not defined", tree[*whole].ty.ty),
                    );
                };
                let outer = self.place_of(*whole, is_volatile)?;
                let lvalue = format!("{}.{}", outer.lvalue, field_name(record, *index));
                outer.inner(
                    lvalue,
                    expr,
                    record.layout.as_ref().map_or(0, |(_, offsets)| offsets[*index]),
                )
            }
            ExprKind::Swizzle(whole, lanes) => {
                self.place_of(*whole, is_volatile)?.picked(lanes, expr)
            }
            ExprKind::Index([pointer, index])
                if !tree[*pointer].is_place() || is_flexible(tree, *pointer) =>
            {
                let start = match tree[*pointer].is_place() {
                    true => self.address(*pointer)?,
                    false => self.pointer(*pointer)?,
                };
                let code = self.subscript(id, *index)?;
                let pointee = Qualified { is_volatile, ..expr.ty.clone() };
                self.element(
                    &start,
                    *pointer,
                    (&code, self.number_of(*index)?.scalar),
                    &pointee,
                    id,
                )?
            }
            ExprKind::Index([whole, index]) => self.part(id, *whole, *index, is_volatile)?,
            _ => return refuse(expr.span, "this is not a place in memory"),
        })
    }

    /// An element of an array, or a lane of a vector.
    fn part(
        &mut self,
        id: ExprId,
        whole: ExprId,
        index: ExprId,
        is_volatile: bool,
    ) -> Result<Place> {
        let (tree, span) = (self.tree, self.tree[id].span);
        let (vector, lanes) = match &tree[whole].kind {
            ExprKind::Swizzle(vector, lanes) => (*vector, Some(lanes)),
            _ => (whole, None),
        };
        let mut outer = self.place_of(vector, is_volatile)?;
        let (length, is_array) = match *tree[whole].ty.ty.unaligned() {
            Type::Array(_, ref length) => (count(length), true),
            _ => (self.number_of(whole)?.lanes.into(), false),
        };
        let known = tree[index].integer().filter(|known| (0..length.into()).contains(known));
        let code = if let Some(known) = known {
            known.to_string()
        } else {
            let (code, ty) = (self.code(index)?, self.number_of(index)?);
            let ty = if length > i32::MAX as u64 { ty.integers(8, true) } else { ty };
            let kept = self.temporary(&ty.to_string());
            self.out.line(&format!("{kept} = {code};"));
            let reason = self.reason(id);
            let clamped =
                reason.and_then(|_| self.clamped(&kept, &format!("{length}UL"), ty.size() == 8));
            if let (Some(reason), None) = (reason, &clamped) {
                let details = [self.tag_of(whole).to_string(), kept.clone(), length.to_string()];
                let fails = format!("({}){kept} >= {length}u", ty.unsigned());
                outer.checks.push(Check { fails, span, test: Test::Element, details, reason });
            }
            clamped.unwrap_or(kept)
        };
        let lvalue = match (known, lanes) {
            _ if is_array && length > 0 => format!("{}.e[{code}]", outer.lvalue),
            (Some(known), _) => {
                let lane = lanes.map_or(known as u8, |lanes| lanes[known as usize]);
                return Ok(outer.picked(&[lane], &tree[id]));
            }
            // An array of length 0 is printed without elements, and so comes here too.
            (None, _) => {
                // Four bits for each lane of the swizzle.
                let table = lanes.map(|lanes| {
                    lanes.iter().rev().fold(0, |table, &lane| table << 4 | u64::from(lane))
                });
                let lane =
                    table.map_or(code.clone(), |table| format!("({table}UL >> 4 * {code}) & 15"));
                let (space, ty) =
                    (qualifier(self.space_of(id)), self.types.aliasing(&tree[id].ty.ty, span)?);
                format!("(({space}{ty} *)&{})[{lane}]", outer.lvalue)
            }
        };
        Ok(outer.inner(lvalue, &tree[id], tree[id].ty.ty.layout().map_or(1, |layout| layout.size)))
    }

    /// The element at `index` from `start`, which is the value of the expression `pointer`.
    ///
    /// Its guards are those of the expression `access`.
    pub(super) fn element(
        &mut self,
        start: &Pointer,
        pointer: ExprId,
        (index, index_type): Subscript,
        pointee: &Qualified,
        access: ExprId,
    ) -> Result<Place> {
        let span = self.tree[access].span;
        let (ty, size) = (&pointee.ty, self.types.size(&pointee.ty, span)?);
        let volatile = if pointee.is_volatile && !ty.holds_pointers() { "volatile " } else { "" };
        let (space, own) = (qualifier(start.space), layout(ty, span)?);
        let whole = |lvalue| Place::whole(lvalue, ty, Origin::Pointer(pointer, start.space), span);
        if own.size == 0 {
            return refuse(span, format!("the type `{ty}` has no size"));
        }
        if self.report.pointers.irregular.contains(&pointer) || !own.size.is_multiple_of(own.align)
        {
            let moved = start.clone().moved_by(&super::pointer::bytes(
                (index, index_type),
                &size,
                own.size,
            ));
            let (address, checks) = self.run(&moved, own.size, own.align, access);
            let lvalue =
                format!("(*({volatile}{space}{} *){address})", self.types.aliasing(ty, span)?);
            return Ok(Place { checks, ..whole(lvalue) });
        }
        let (Pointer { base, at, tag, .. }, length) = (start, format!("{} / {size}", start.size));
        // With 32 bits, a comparison is one instruction on a GPU.
        let is_narrow = at == "0"
            && (index_type == Scalar::Int
                || self.is_quick() && self.reason(access).is_some() && index_type == Scalar::Uint);
        let kept = self.temporary(if is_narrow { "int" } else { "ulong" });
        self.out.line(&match &**at {
            "0" => format!("{kept} = {index};"),
            _ if own.size.is_power_of_two() && !ty.holds_pointers() => {
                format!("{kept} = (ulong)((long){at} >> {}) + (ulong){index};", own.size.ilog2())
            }
            _ => format!("{kept} = (ulong)((long){at} / (long){size}) + (ulong){index};"),
        });
        let elements = format!("(({volatile}{space}{} *){base})", self.types.in_memory(ty, span)?);
        let unguarded = |index| Ok(whole(format!("{elements}[{index}]")));
        let Some(reason) = self.reason(access) else { return unguarded(kept) };
        if let Some(index) = self.clamped(&kept, &length, !is_narrow) {
            return unguarded(index);
        }
        let (fails, lvalue) = match is_narrow {
            true => (
                format!(
                    "(uint){kept} >= (uint)({length} < 0x80000000UL ? {length} : 0x80000000UL)"
                ),
                format!("{elements}[(uint){kept}]"),
            ),
            false => (format!("{kept} >= {length}"), format!("{elements}[{kept}]")),
        };
        let check = Check {
            fails,
            span,
            test: Test::Element,
            details: [tag.clone(), kept, length],
            reason,
        };
        Ok(Place { checks: vec![check], ..whole(lvalue) })
    }

    /// The address of `width` bytes at `start`, and the checks that they are inside and aligned.
    pub(super) fn run(
        &mut self,
        start: &Pointer,
        width: u64,
        align: u64,
        access: ExprId,
    ) -> (String, Vec<Check>) {
        let (Pointer { base, at, size, tag, .. }, kept) = (start, self.temporary("ulong"));
        self.out.line(&format!("{kept} = {at};"));
        let address = format!("({base} + {kept})");
        let Some(reason) = self.reason(access) else { return (address, Vec::new()) };
        let check = |fails, test, length: &str| Check {
            fails,
            span: self.tree[access].span,
            reason,
            test,
            details: [tag.clone(), kept.clone(), length.into()],
        };
        let mut checks = vec![check(
            format!("{size} < {width} || {kept} > {size} - {width}"),
            Test::Bytes,
            size,
        )];
        if align > 1 {
            checks.push(check(
                format!("((uint)(size_t){base} + (uint){kept}) % {align}u"),
                Test::Alignment,
                &align.to_string(),
            ));
        }
        (address, checks)
    }

    /// The tag for the memory of `place`.
    pub(super) fn tag_of(&mut self, place: ExprId) -> usize {
        let ty = match self.tree[place].ty.ty.unaligned() {
            Type::Array(element, _) => element,
            other => other,
        };
        let (name, unit) = (self.name_of(place), ty.layout().map_or(1, |layout| layout.size));
        let is_empty = self.ty(place).layout().is_some_and(|layout| layout.size == 0);
        let is_part = !is_empty && !matches!(self.tree[place].kind, ExprKind::Variable(_));
        self.tag(Object { name, unit, is_part })
    }

    /// What a message calls a place, or the pointer that leads to one.
    pub(super) fn name_of(&self, id: ExprId) -> String {
        let tree = self.tree;
        match &tree[id].kind {
            ExprKind::Variable(variable) => tree[*variable].name.to_string(),
            ExprKind::Index([whole, _]) => format!("{}[…]", self.name_of(*whole)),
            ExprKind::Member(whole, index) => match tree[*whole].ty.ty.unaligned() {
                Type::Record(record) if !record.fields[*index].name.is_empty() => {
                    format!("{}.{}", self.name_of(*whole), record.fields[*index].name)
                }
                _ => self.name_of(*whole),
            },
            ExprKind::Load(inner) | ExprKind::Decay(inner) | ExprKind::Swizzle(inner, _) => {
                self.name_of(*inner)
            }
            ExprKind::String(_) => "\"…\"".into(),
            _ => "(…)".into(),
        }
    }
}
