//! The guards on each axis of the `AT` and `NTH` macros of `<cl_runtime/array.h>`.
//!
//! An array's memory is guarded as any pointer's is. These guards also catch an index that is past the
//! end of one axis, and so lands in another row. They know the macros by the expressions that they expand to.

use cl_syntax::Type;
use cl_syntax::tree::{ExprId, ExprKind};

use super::types::field_name;
use super::{Check, Printer};
use crate::Result;
use crate::finding::{Object, Test};
use crate::shape::count;

impl Printer<'_> {
    /// Prints the index of the element `id`. If that fails a guard on an axis, it is out of all bounds.
    pub(super) fn subscript(&mut self, id: ExprId, index: ExprId) -> Result<String> {
        let outer = std::mem::take(&mut self.frame.axis_checks);
        let code = self.code(index)?;
        let checks = std::mem::replace(&mut self.frame.axis_checks, outer);
        if checks.is_empty() {
            return Ok(code);
        }
        let kept = self.temporary("ulong");
        self.out.line(&format!("{kept} = 1UL << 62;"));
        self.guarded(checks, self.is_written(id), &format!("{kept} = {code};"));
        Ok(kept)
    }

    /// Whether the place that is being assigned is the element `id`, or a part of it.
    fn is_written(&self, id: ExprId) -> bool {
        let outer = |&place: &ExprId| match self.tree[place].kind {
            ExprKind::Index([whole, _])
            | ExprKind::Member(whole, _)
            | ExprKind::Swizzle(whole, _) => Some(whole),
            _ => None,
        };
        std::iter::successors(self.frame.written, outer).any(|place| place == id)
    }

    /// If `id` is `(long)(i) * a_axes.strides[axis]`, prints `i` with a guard on that axis.
    pub(super) fn axis_index(&mut self, id: ExprId) -> Result<Option<String>> {
        let tree = self.tree;
        if let ExprKind::Binary(_, [index, stride]) = tree[id].kind
            && let ExprKind::Load(stride) = tree[stride].kind
            && let ExprKind::Index([strides, axis]) = tree[stride].kind
            && tree.macro_of(tree[id].span) == Some("ARRAY_STEP")
            && let Some(axis @ 0..) = tree[axis].integer()
        {
            return self.bounded(index, strides, Some(axis as u64));
        }
        Ok(None)
    }

    /// If `id` is `array_nth(a_axes.rank, …, n)` and `n` is at `position`, prints `n` with a guard.
    pub(super) fn flat_index(&mut self, id: ExprId, position: usize) -> Result<Option<String>> {
        let tree = self.tree;
        if let (ExprKind::Call(_, arguments), 3) = (&tree[id].kind, position)
            && let ExprKind::Load(rank) = tree[arguments[0]].kind
            && tree.macro_of(tree[id].span) == Some("NTH")
        {
            return self.bounded(arguments[3], rank, None);
        }
        Ok(None)
    }

    /// Prints `index`, which must be below the length of `axis`, or else below that of the whole array.
    ///
    /// `sibling` is some field of the struct that has those lengths.
    fn bounded(
        &mut self,
        index: ExprId,
        sibling: ExprId,
        axis: Option<u64>,
    ) -> Result<Option<String>> {
        let tree = self.tree;
        let ExprKind::Member(axes, _) = tree[sibling].kind else { return Ok(None) };
        let (ExprKind::Variable(variable), Type::Record(record)) =
            (&tree[axes].kind, &tree[axes].ty.ty)
        else {
            return Ok(None);
        };
        // A user's own macro can have the same name, and any struct.
        let field = record.fields.iter().position(|field| match (axis, &*field.name, &field.ty) {
            (Some(axis), "shape", Type::Array(_, room)) => axis < count(room),
            (axis, name, _) => axis.is_none() && name == "len",
        });
        let Some(field) = field else { return Ok(None) };
        let (element, test) = axis.map_or((String::new(), Test::Element), |axis| {
            (format!(".e[{axis}]"), Test::Axis(axis))
        });
        let length =
            format!("{}.{}{element}", self.variable(*variable)?, field_name(record, field));
        let value = self.value(index)?;
        let (kept, name) = (
            self.keep(index, value)?.code(),
            tree[*variable].name.trim_end_matches("_axes").into(),
        );
        let details = [
            self.tag(Object { name, unit: 1, is_part: false }).to_string(),
            kept.clone(),
            length.clone(),
        ];
        self.frame.axis_checks.push(Check {
            fails: format!("(ulong){kept} >= {length}"),
            span: tree[sibling].span,
            test,
            details,
        });
        Ok(Some(kept))
    }
}
