//! Folds an expression, whole or along an axis.
//!
//! A [`Pass`] folds one axis. If that has to be divided to keep the device busy, or if other axes are left, the pass
//! writes partial totals, which a further pass folds in turn.

use std::sync::Arc;

use ndarray::{Axis, Dimension, Order};

use super::formula::Formula;
use super::node::{Action, Node, View};
use super::pass::{Fold, Pass};
use super::walk::Walk;
use crate::array::geometry::count;
use crate::array::{Array, ArrayBase, Geometry, PerAxis};
use crate::memory::sealed::{Read, Write};
use crate::{Buffer, ClType, Memory, Result};

/// Folds the elements of `node`, which are of the type `Total`. With an axis, `D` has one less than the node.
#[track_caller]
pub(super) fn reduce<Total: ClType, T: ClType, D: Dimension>(
    node: &Arc<Node>,
    axis: Option<Axis>,
    fold: &Fold,
) -> Result<Array<T, D>> {
    let formula = Formula::of(node)?;
    let (queue, (walk, geometry)) = (formula.queue()?, arrange(&formula, axis)?);
    let pass = Pass::new(queue.device(), &formula, walk);
    if pass.parts * pass.outputs == geometry.len() {
        // SAFETY: the launch writes each element of `results` and reads none. If it fails, they are dropped.
        let mut results = unsafe { Buffer::uninit_in(queue, geometry.len(), Memory::Device) }?;
        pass.launch(queue, &formula, fold, (results.region_mut(), T::LAYOUT), true)?;
        return Ok(ArrayBase::new(queue, results, geometry));
    }
    let shape = PerAxis::of([pass.parts, pass.outputs]);
    // SAFETY: as above, for `totals`.
    let mut totals = unsafe { Buffer::<Total>::uninit_in(queue, count(&shape)?, Memory::Device) }?;
    pass.launch(queue, &formula, fold, (totals.region_mut(), Total::LAYOUT), false)?;
    let (region, queue) = (Some(totals.region()), Some(queue.clone()));
    let view = View { region, geometry: Geometry::packed(shape, Order::C)?, queue };
    let node = Node::new(Total::LAYOUT, Action::View(view));
    Ok(reduce::<Total, T, D>(&node, axis.map(|_| Axis(0)), fold)?.with(geometry))
}

/// The walk, whose first axis is the one to fold, and the geometry of the result.
#[track_caller]
fn arrange(formula: &Formula, axis: Option<Axis>) -> Result<(Walk, Geometry)> {
    let (shape, order) = (formula.shape, formula.order());
    let operands = formula.views().map(|(_, view)| &view.geometry);
    let Some(Axis(axis)) = axis else {
        if shape.contains(&0) {
            return Ok((Walk::new(&[0], 0..1, operands), Geometry::default()));
        }
        // Along the longest axis, the fewest partial totals are left.
        let mut walk = Walk::new(&shape, order.iter().rev().copied(), operands);
        let longest = (0..walk.rank()).rev().max_by_key(|&axis| walk.len(axis));
        longest.inspect(|&axis| walk.move_axis(axis, 0));
        return Ok((walk, Geometry::default()));
    };
    let kept = order.iter().copied().filter(|&other| other != axis);
    let mut walk = Walk::new(&shape, kept.clone().rev(), operands);
    walk.prepend(&shape, axis);
    let lens =
        PerAxis::of((0..shape.len()).filter(|&other| other != axis).map(|other| shape[other]));
    let order = PerAxis::of(kept.map(|other| other - usize::from(other > axis)));
    Ok((walk, Geometry::packed_along(lens, &order)))
}
