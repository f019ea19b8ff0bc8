//! Pointers, as the integers that their guards compare.

use cl_syntax::tree::{ExprId, ExprKind};
use cl_syntax::{Binary, Type};

use super::Lowering;
use super::value::Value;
use crate::pointers::keeps_outer_bounds;
use crate::print::ARRAY_ALIGNMENT;
use crate::prove::builder::Builder;
use crate::prove::model::{Id, Kind};
use crate::prove::range::{Integer, Operator};

#[derive(Clone, Copy)]
pub(super) struct Pointer {
    /// It points `at` bytes, a `long`, into memory of `size` bytes.
    pub at: Id,
    pub size: Id,
    /// A number that divides the address of that memory.
    pub alignment: Id,
    pub is_present: Id,
    /// If two pointers have the same number here, they have the same memory.
    pub memory: Id,
}

impl From<Pointer> for Value {
    fn from(Pointer { at, size, alignment, is_present, memory }: Pointer) -> Self {
        Self::of_lanes(&[at, size, alignment, is_present, memory])
    }
}

impl Pointer {
    pub fn of(value: &Value) -> Option<Self> {
        let [at, size, alignment, is_present, memory] = value.lanes()?.try_into().ok()?;
        Some(Self { at, size, alignment, is_present, memory })
    }

    pub fn unknown(build: &mut Builder) -> Self {
        let [at, size, is_present, memory] =
            [Integer::LONG, Integer::ULONG, Integer::INT, Integer::ULONG]
                .map(|ty| build.unknown(ty, true));
        Self { at, size, alignment: build.size(1), is_present, memory }
    }

    pub fn null(build: &mut Builder) -> Self {
        let [at, size, is_present] =
            [Integer::LONG, Integer::ULONG, Integer::INT].map(|ty| build.constant(0, ty));
        Self { at, size, is_present, ..Self::unknown(build) }
    }

    /// After a step over `count` elements of this size.
    pub fn moved_by(self, build: &mut Builder, count: Id, size: u64) -> Self {
        let bytes = build.bytes(count, size);
        Self { at: build.apply(Operator::Add, [self.at, bytes]), ..self }
    }
}

/// In the guarded text a type that has pointers is larger. Both sizes count the same elements, and nothing
/// is known of a pointer that is cast to such a type or from one.
fn size_of(ty: &Type) -> u64 {
    ty.layout().map_or(1, |layout| layout.size)
}

impl Lowering<'_> {
    pub(super) fn pointer(&mut self, id: ExprId) -> Option<Pointer> {
        Pointer::of(&self.value(id)?)
    }

    /// `pointer` plus or minus `count` elements of type `ty`.
    pub(super) fn moved(
        &mut self,
        pointer: Pointer,
        operator: Binary,
        count: Id,
        ty: &Type,
    ) -> Pointer {
        let operator =
            if operator == Binary::Subtract { Operator::Subtract } else { Operator::Add };
        let bytes = self.build.bytes(count, size_of(ty));
        Pointer { at: self.build.apply(operator, [pointer.at, bytes]), ..pointer }
    }

    /// `ty` is that of the result. It is `None` if nothing is known of that.
    pub(super) fn pointer_operation(
        &mut self,
        operator: Binary,
        ids: [ExprId; 2],
        [a, b]: [&Value; 2],
        ty: &Type,
    ) -> Option<Value> {
        let (tree, a) = (self.tree, Pointer::of(a)?);
        let pointee = &tree[ids[0]].ty.ty.pointee()?.ty;
        if let Some(count) = b.integer() {
            return Some(self.moved(a, operator, count, pointee).into());
        }
        let (b, build) = (Pointer::of(b)?, &mut self.build);
        let is_null = ids.iter().any(|&id| matches!(tree[id].kind, ExprKind::Null));
        let operands = if is_null && matches!(operator, Binary::Equal | Binary::Unequal) {
            [a, b].map(|one| build.truth(one.is_present))
        } else {
            // Addresses are ordered as offsets are, if both are in one memory or at its end.
            let (mut are_alike, nothing) =
                (build.condition(Kind::Equal([a.memory, b.memory])), build.size(0));
            for one in [a, b] {
                let is_inside = build.condition(Kind::Within([one.at, nothing, one.size]));
                are_alike = build.logical(true, [are_alike, is_inside]);
            }
            [a, b].map(|one| build.provided(are_alike, one.at))
        };
        let [a, b] = operands.map(Value::Integer);
        let result = self.binary(operator, [&a, &b], ty).filter(|_| !pointee.holds_pointers())?;
        if operator != Binary::Subtract {
            return Some(result);
        }
        let size = self.build.size(size_of(pointee));
        Some(Value::Integer(self.build.apply(Operator::Divide, [result.integer()?, size])))
    }

    pub(super) fn address(&mut self, place: ExprId) -> Option<Pointer> {
        let tree = self.tree;
        match tree[place].kind {
            ExprKind::Index([whole, index]) => {
                let start = self.nested(|own| match tree[whole].is_place() {
                    false => own.pointer(whole),
                    true if keeps_outer_bounds(tree, whole) => own.address(whole),
                    true => own.narrowed(whole),
                })?;
                let index = self.subscript(index)?;
                Some(start.moved_by(&mut self.build, index, size_of(&tree[place].ty.ty)))
            }
            ExprKind::Member(whole, index) if !tree[whole].ty.ty.holds_pointers() => {
                let Type::Record(record) = tree[whole].ty.ty.unaligned() else { return None };
                let offset = self.build.size(record.layout.as_ref()?.1[index]);
                Some(self.nested(|own| own.address(whole))?.moved_by(&mut self.build, offset, 1))
            }
            _ => self.narrowed(place),
        }
    }

    /// A pointer that reaches `place`, or nothing if that is out of bounds.
    pub(super) fn narrowed(&mut self, id: ExprId) -> Option<Pointer> {
        let (ty, place, build) = (&self.tree[id].ty.ty, self.place(id)?, &mut self.build);
        let alignment = match (&self.tree[id].kind, ty.unaligned()) {
            (ExprKind::Variable(_), Type::Array(..)) => ty.layout()?.align.max(ARRAY_ALIGNMENT),
            (ExprKind::Variable(_), _) => ty.layout()?.align,
            _ => 1,
        };
        let size = build.size(ty.layout().map_or(0, |layout| layout.size));
        Some(Pointer {
            at: build.constant(0, Integer::LONG),
            size: build.provided(place.is_inside, size),
            alignment: build.size(alignment),
            is_present: build.constant(1, Integer::INT),
            memory: match self.tree[id].kind {
                // A parameter's memory has the parameter's index.
                ExprKind::Variable(variable) => build.size(1 << 32 | u64::from(variable.0)),
                _ => build.unknown(Integer::ULONG, false),
            },
        })
    }
}
