//! The guards on the axes of an `ARRAY`.

use cl_syntax::tree::ExprId;
use cl_syntax::{Scalar, Type};

use super::Lowering;
use super::value::Value;
use crate::axes::AxisGuard;
use crate::prove::model::{Id, Kind, ScopeId};
use crate::prove::range::Integer;

/// A guard on an axis, inside the subscript that is being gone over.
pub(super) struct AxisIndex<'t> {
    owner: ExprId,
    guard: AxisGuard<'t>,
    index: Id,
    scope: ScopeId,
}

impl Lowering<'_> {
    /// The value of a pointer's subscript. If that fails a guard on an axis, it is out of all bounds.
    pub(super) fn subscript(&mut self, id: ExprId) -> Option<Id> {
        let outer = std::mem::take(&mut self.axis_indices);
        let mut value = self.value(id)?.integer()?;
        for AxisIndex { owner, guard, index, scope } in
            std::mem::replace(&mut self.axis_indices, outer)
        {
            // The guard is tested here, and so even if a condition has left its index out.
            let length = (scope == self.state.scope).then(|| self.length(guard))??;
            let index = self.build.convert(index, Integer::ULONG);
            let is_inside = self.build.condition(Kind::Less([index, length]));
            self.oblige(owner, is_inside);
            value = self.build.provided(is_inside, value);
        }
        Some(value)
    }

    /// Notes the guard of the expression `owner`, if it has one. `operands` have the given `values`.
    pub(super) fn note_axis(
        &mut self,
        owner: ExprId,
        operands: &[ExprId],
        values: &[Value],
    ) -> Option<()> {
        if let Some(guard) = AxisGuard::of(self.tree, owner) {
            let index = values[operands.iter().position(|&one| one == guard.index)?].integer()?;
            self.axis_indices.push(AxisIndex { owner, guard, index, scope: self.state.scope });
        }
        Some(())
    }

    fn length(&mut self, AxisGuard { axes, record, field, axis, .. }: AxisGuard) -> Option<Id> {
        let whole = self.state.variables.get(&axes).unwrap_or(&Value::Opaque);
        let (mut ty, mut length) =
            (&record.fields[field].ty, whole.select(&self.tree[axes].ty.ty, field));
        if let (Some(axis), Type::Array(element, _)) = (axis, ty) {
            (length, ty) = (length.select(ty, axis as usize), element);
        }
        self.concrete(length, ty).integer().filter(|_| ty.number() == Some(Scalar::Ulong.into()))
    }
}
