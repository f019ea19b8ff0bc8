//! Knows the macros of `<cl_runtime/array.h>` by the expressions that they expand to.
//!
//! An array's memory is guarded as any pointer's is. A guard on an axis also catches an index that is
//! past the end of that axis, and so lands in another row.

use cl_syntax::tree::{ExprId, ExprKind, Span, Tree, VariableId};
use cl_syntax::{Record, Type};

use crate::shape::count;

/// An index that must be below the length of one axis, or else below that of the whole array.
#[derive(Clone, Copy)]
pub(crate) struct AxisGuard<'t> {
    pub index: ExprId,
    /// The struct with the lengths, its type, and the field that has this length.
    pub axes: VariableId,
    pub record: &'t Record,
    pub field: usize,
    pub axis: Option<u64>,
    pub span: Span,
}

impl<'t> AxisGuard<'t> {
    /// The guard of `id`, if that is `(long)(i) * a_axes.strides[axis]` or `array_nth(a_axes.rank, …, n)`.
    pub fn of(tree: &'t Tree, id: ExprId) -> Option<Self> {
        let loaded =
            |id: ExprId| if let ExprKind::Load(place) = tree[id].kind { Some(place) } else { None };
        let is_from = |name| tree.macro_of(tree[id].span) == Some(name);
        let (index, sibling, axis) = match &tree[id].kind {
            &ExprKind::Binary(_, [index, stride]) => {
                let ExprKind::Index([strides, axis]) = tree[loaded(stride)?].kind else {
                    return None;
                };
                let axis =
                    u64::try_from(tree[axis].integer()?).ok().filter(|_| is_from("ARRAY_STEP"))?;
                (index, strides, Some(axis))
            }
            ExprKind::Call(_, arguments) => {
                (*arguments.get(3).filter(|_| is_from("NTH"))?, loaded(arguments[0])?, None)
            }
            _ => return None,
        };
        let ExprKind::Member(axes, _) = tree[sibling].kind else { return None };
        let (&ExprKind::Variable(variable), Type::Record(record)) =
            (&tree[axes].kind, &tree[axes].ty.ty)
        else {
            return None;
        };
        // A user's own macro can have the same name, and any struct.
        let field =
            record.fields.iter().position(|field| match (axis, &*field.name, &field.ty) {
                (Some(axis), "shape", Type::Array(_, room)) => axis < count(room),
                (axis, name, _) => axis.is_none() && name == "len",
            })?;
        Some(Self { index, axes: variable, record, field, axis, span: tree[sibling].span })
    }
}
