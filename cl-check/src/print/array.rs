//! The guards on each axis of an `ARRAY`, which [`axes`](crate::axes) describes.

use cl_syntax::tree::{ExprId, ExprKind};

use super::types::field_name;
use super::{Check, Printer};
use crate::Result;
use crate::axes::AxisGuard;
use crate::finding::{Object, Test};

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

    /// Prints `operand` with a guard, if it is an index along an axis for the expression `owner`.
    pub(super) fn axis_index(&mut self, owner: ExprId, operand: ExprId) -> Result<Option<String>> {
        let guard = AxisGuard::of(self.tree, owner).filter(|guard| guard.index == operand);
        let Some((AxisGuard { index, axes, record, field, axis, span }, reason)) =
            guard.zip(self.reason(owner))
        else {
            return Ok(None);
        };
        let (element, test) = axis.map_or((String::new(), Test::Element), |axis| {
            (format!(".e[{axis}]"), Test::Axis(axis))
        });
        let length = format!("{}.{}{element}", self.variable(axes)?, field_name(record, field));
        let value = self.value(index)?;
        let (kept, name) = (
            self.keep(index, value)?.code(),
            self.tree[axes].name.trim_end_matches("_axes").into(),
        );
        let details = [
            self.tag(Object { name, unit: 1, is_part: false }).to_string(),
            kept.clone(),
            length.clone(),
        ];
        let fails = format!("(ulong){kept} >= {length}");
        self.frame.axis_checks.push(Check { fails, span, test, details, reason });
        Ok(Some(kept))
    }
}
