//! Pointers, which carry their bounds.

use cl_syntax::tree::{ExprId, ExprKind};
use cl_syntax::{Binary, Scalar, Space, Type};

use super::Printer;
use super::expression::Value;
use super::place::Subscript;
use super::types::{layout, qualifier};
use crate::pointers::keeps_outer_bounds;
use crate::{Result, refuse};

/// Code for each field of a `global_pointer` or one of its kin in `prelude.cl`.
///
/// Any `at` is harmless, since each access tests it. But `base` and `size` must always belong together.
#[derive(Clone)]
pub(super) struct Pointer {
    pub space: Option<Space>,
    pub base: String,
    pub at: String,
    pub size: String,
    pub tag: String,
}

impl Pointer {
    /// The pointer that the struct `lvalue` holds.
    pub fn held_by(lvalue: &str, space: Option<Space>) -> Self {
        let [base, at, size, tag] =
            ["base", "at", "size", "tag"].map(|field| format!("{lvalue}.{field}"));
        Self { space, base, at, size, tag }
    }

    pub fn null(space: Option<Space>) -> Self {
        Self {
            space,
            base: format!("(({}char *)0)", qualifier(space)),
            at: "0".into(),
            size: "0UL".into(),
            tag: "0".into(),
        }
    }

    /// Code for the whole struct.
    pub fn code(&self) -> String {
        let Self { space, base, at, size, tag } = self;
        format!(
            "({}_pointer){{ {base}, {at}, {size}, {tag} }}",
            space.map_or("plain", Space::keyword)
        )
    }

    pub fn is_present(&self) -> String {
        format!("({} % 2 != 0)", self.tag)
    }

    /// Code for its address as a `ulong`.
    pub fn address(&self) -> String {
        format!("(({} ? (ulong)(size_t){} : 0UL) + {})", self.is_present(), self.base, self.at)
    }

    pub fn moved_by(self, bytes: &str) -> Self {
        Self {
            at: if self.at == "0" { bytes.into() } else { format!("({} + {bytes})", self.at) },
            ..self
        }
    }
}

/// The most bytes that one step moves a pointer. Without a limit, a huge index would wrap around to a
/// valid one, and its fault would be missed.
pub(crate) const FARTHEST: u64 = 1 << 58;

/// Code for the bytes of `index` elements of this `size`, which is `least` or a few times that.
pub(super) fn bytes((index, ty): Subscript, size: &str, least: u64) -> String {
    let limit = FARTHEST / least.max(1);
    match index {
        "0" => "0".into(),
        _ if ty.size() == 8 => {
            format!("((ulong)clamp((long){index}, -{limit}L, {limit}L) * {size})")
        }
        _ => format!("((ulong){index} * {size})"),
    }
}

impl Printer<'_> {
    pub(super) fn pointer(&mut self, id: ExprId) -> Result<Pointer> {
        match self.value(id)? {
            Value::Pointer(pointer) if pointer.at.len() > 400 => {
                let kept = self.keep(id, Value::Pointer(pointer.clone()))?;
                Ok(if let Value::Pointer(kept) = kept { kept } else { pointer })
            }
            Value::Pointer(pointer) => Ok(pointer),
            _ => refuse(
                self.tree[id].span,
                format!("this is a `{}`, which is not known as a pointer", self.ty(id)),
            ),
        }
    }

    /// Code for the bytes of as many `ty`s as the integer `count` says, whose own code is `code`.
    fn bytes_of(&mut self, ty: &Type, count: ExprId, code: &str) -> Result<String> {
        let span = self.tree[count].span;
        let (size, least) =
            (self.types.size(ty, span)?, ty.layout().map_or(1, |layout| layout.size));
        Ok(bytes((code, self.number_of(count)?.scalar), &size, least))
    }

    /// `pointer` plus or minus the integer `count`. The expression `typed` has the pointer's type.
    pub(super) fn moved(
        &mut self,
        pointer: Pointer,
        typed: ExprId,
        operator: Binary,
        count: ExprId,
        code: &str,
    ) -> Result<Pointer> {
        let pointee = self.tree[typed].ty.ty.pointee().map_or(&Type::Void, |pointee| &pointee.ty);
        let bytes = self.bytes_of(pointee, count, code)?;
        Ok(pointer.moved_by(&if operator == Binary::Subtract {
            format!("(0UL - {bytes})")
        } else {
            bytes
        }))
    }

    pub(super) fn pointer_operation(
        &mut self,
        operator: Binary,
        [a, b]: [ExprId; 2],
    ) -> Result<Value> {
        let left = self.pointer(a)?;
        let Some(pointee) = self.tree[b].ty.ty.pointee() else {
            let count = self.code(b)?;
            let count = self.step(operator, b, count);
            return self.moved(left, a, operator, b, &count).map(Value::Pointer);
        };
        let (right, sign) = (self.pointer(b)?, operator.spelling());
        let is_null = |id: ExprId| matches!(self.tree[id].kind, ExprKind::Null);
        Ok(Value::Code(match operator {
            Binary::Subtract => {
                let size = self.types.size(&pointee.ty, self.tree[b].span)?;
                let distance = format!("((long)({} - {}))", left.address(), right.address());
                let known = pointee.ty.layout().map(|layout| layout.size.into());
                self.binary(
                    Binary::Divide,
                    [&distance, &format!("((long){size})")],
                    Scalar::Long.into(),
                    known,
                )
            }
            // In local and in private memory, 0 can be the address of a variable.
            Binary::Equal | Binary::Unequal if is_null(a) || is_null(b) => {
                format!("({} {sign} {})", left.is_present(), right.is_present())
            }
            _ => format!("({} {sign} {})", left.address(), right.address()),
        }))
    }

    /// Converts to a generic pointer, or from one. That gives null if the memory is in another space.
    pub(super) fn in_space(
        &mut self,
        id: ExprId,
        pointer: Pointer,
        space: Option<Space>,
    ) -> Result<Pointer> {
        match space {
            _ if space == pointer.space => Ok(pointer),
            None => Ok(Pointer { space, base: format!("((char *){})", pointer.base), ..pointer }),
            Some(_) => self.narrow_space(id, pointer, space),
        }
    }

    pub(super) fn narrow_space(
        &mut self,
        id: ExprId,
        pointer: Pointer,
        space: Option<Space>,
    ) -> Result<Pointer> {
        let (kept, keyword) = (self.zeroed_for(id)?, space.map_or("private", Space::keyword));
        let narrowed = Pointer {
            space,
            base: format!("({keyword} char *)to_{keyword}({})", pointer.base),
            ..pointer
        };
        self.out.line(&format!("if ({} != 0) {kept} = {};", narrowed.base, narrowed.code()));
        self.after_copy(self.ty(id));
        Ok(Pointer::held_by(&kept, space))
    }

    /// `&place`. It keeps the bounds of the array or the argument that the place is in.
    pub(super) fn address(&mut self, place: ExprId) -> Result<Pointer> {
        let (tree, span) = (self.tree, self.tree[place].span);
        match tree[place].kind {
            ExprKind::Index([whole, index]) => {
                let start = match tree[whole].is_place() {
                    false => self.pointer(whole)?,
                    true if keeps_outer_bounds(tree, whole) => self.address(whole)?,
                    true => self.narrowed(whole)?,
                };
                let code = self.subscript(place, index)?;
                Ok(start.moved_by(&self.bytes_of(&tree[place].ty.ty, index, &code)?))
            }
            ExprKind::Member(whole, index) if !tree[whole].ty.ty.holds_pointers() => {
                layout(&tree[whole].ty.ty, span)?;
                let Type::Record(record) = tree[whole].ty.ty.unaligned() else {
                    unreachable!("only a record has a layout and fields")
                };
                let offset = record.layout.as_ref().map_or(0, |(_, offsets)| offsets[index]);
                Ok(self.address(whole)?.moved_by(&format!("{offset}UL")))
            }
            _ => self.narrowed(place),
        }
    }

    /// A pointer that reaches `place` and nothing else. If the place is out of bounds, it reaches nothing.
    pub(super) fn narrowed(&mut self, id: ExprId) -> Result<Pointer> {
        let (expr, place) = (&self.tree[id], self.place(id)?);
        let (space, tag) = (expr.ty.space, self.tag_of(id).to_string());
        let base = format!("(({}char *)&{})", qualifier(space), place.lvalue);
        let pointer = Pointer {
            space,
            base,
            at: "0".into(),
            size: self.types.size(&expr.ty.ty, expr.span)?,
            tag,
        };
        if place.checks.is_empty() {
            return Ok(pointer);
        }
        self.tests_bounds = true;
        let kept = self.temporary(&format!("{}_pointer", space.map_or("plain", Space::keyword)));
        let fails = Vec::from_iter(place.checks.iter().map(|check| format!("({})", check.fails)))
            .join(" || ");
        self.out.line(&format!(
            "if (RARELY({fails})) {kept} = {};",
            Pointer { tag: pointer.tag.clone(), ..Pointer::null(space) }.code()
        ));
        self.out.line(&format!("else {kept} = {};", pointer.code()));
        self.end_block();
        Ok(Pointer { at: "0".into(), ..Pointer::held_by(&kept, space) })
    }
}
