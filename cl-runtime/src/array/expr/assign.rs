//! Evaluates an expression into an array.

use ndarray::Dimension;

use super::formula::Formula;
use super::node::{Action, View};
use super::source::{Evaluation, Packets, Target};
use super::walk::Walk;
use super::{AsExpr, Expr, IntoExpr};
use crate::array::copy::{self, Side};
use crate::array::{Array, ArrayBase, DataMut, Geometry};
use crate::kernel::generated::Template;
use crate::launch::generated::Call;
use crate::memory::sealed::Write;
use crate::{ClType, Grid, Memory, Queue, Result, Slice, group_size};

static ASSIGN: Template = Template {
    name: "assign",
    files: &[
        ("convert.h", include_str!("../convert.h")),
        ("operations.h", include_str!("operations.h")),
        ("assign.cl", include_str!("assign.cl")),
    ],
};

/// The elements of a CPU's tile, and its width if an operand runs along the second axis.
const TILE: usize = 1 << 14;
const CROSSED_WIDTH: usize = 32;
/// A GPU's grid is a multiple of this, so the driver finds good work-groups.
const GROUP: usize = 256;
/// The work-items of each compute unit, below which a work-item takes only one element.
const ITEMS_PER_UNIT: usize = 2048;
/// A GPU's work-item loads so many bytes at once, unless that is too many elements or too much code.
const BYTES_AT_ONCE: usize = 32;
const MOST_AT_ONCE: usize = 8;
const MOST_UNROLLED_STEPS: usize = 256;

impl<T: ClType, D: Dimension> Expr<'_, T, D> {
    /// A new array with its elements, on the queue of its first array. It is one launch, and does not wait.
    ///
    /// The axes lie in memory as those of its arrays do, if they agree, and else in C order.
    ///
    /// # Errors
    ///
    /// If the shapes do not fit, it has no array, its arrays are of different contexts or mapped for
    /// writing, the device has no room or lacks one of its types, or a command has failed.
    #[track_caller]
    pub fn eval(&self) -> Result<Array<T, D>> {
        let formula = Formula::of(&self.node)?;
        let (queue, geometry) =
            (formula.queue()?, Geometry::packed_along(formula.shape, &formula.order()));
        // SAFETY: the launch writes each element of `array` and reads none. If it fails, `array` is
        // dropped, so nothing can read an element that was not written. After a fault of a function,
        // the elements are whatever bytes the device has there, as those of any checked kernel are.
        let mut array = unsafe { Array::uninit(queue, geometry, Memory::Device) }?;
        launch(queue, &formula, (array.data.region_mut(), &geometry))?;
        Ok(array)
    }
}

impl<S: DataMut, D: Dimension> ArrayBase<S, D> {
    /// Overwrites it with an array or an expression, [broadcast](ArrayBase::broadcast) to its shape. The work goes to its own queue.
    ///
    /// # Errors
    ///
    /// If `other` cannot be broadcast or is of another context, and as for [`ArrayBase::fill`] and [`Expr::eval`].
    #[track_caller]
    pub fn assign<R: AsExpr<Elem = S::Elem> + ?Sized>(&mut self, other: &R) -> Result<()> {
        let expr = other.as_expr();
        if let Action::View(View { region: Some(region), geometry, .. }) = expr.node.action {
            let (queue, from, to) = self.meet(Side { elements: Slice::new(region), geometry })?;
            return copy::same(queue, from, to);
        }
        let Self { data, geometry, queue, .. } = self;
        launch(queue, &Formula::of(&expr.node)?, (data.elements_mut().region_mut(), geometry))
    }

    /// Overwrites it with an expression of its own elements, which `change` is given.
    ///
    /// ```
    /// use cl_runtime::array::Array;
    /// use cl_runtime::ndarray::array;
    ///
    /// let queue = cl_runtime::Queue::best()?;
    /// let (x, mut y) = (Array::from_ndarray(&queue, &array![1, 2])?, Array::from_elem(&queue, 2, 10)?);
    /// y.update(|y| y + 3 * &x)?;
    /// assert_eq!(y.to_ndarray()?, array![13, 16]);
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`ArrayBase::assign`].
    #[track_caller]
    pub fn update<'a, R: IntoExpr<'a, Elem = S::Elem>>(
        &'a mut self,
        change: impl FnOnce(Expr<'a, S::Elem, D>) -> R,
    ) -> Result<()> {
        // An expression cannot be sliced or transposed, so each element is read only by the work-item that writes it.
        let Self { data, geometry, queue, .. } = self;
        let region = data.elements_mut().region_mut();
        let own = View { region: Some(region), geometry: *geometry, queue: Some(queue.clone()) };
        let changed = change(Expr::new(Action::View(own))).into_expr();
        launch(queue, &Formula::of(&changed.node)?, (region, geometry))
    }
}

/// How many elements a work-item of a GPU has under way at once.
fn elements_at_once(formula: &Formula) -> usize {
    let bytes: usize = formula.views().map(|(step, _)| formula.steps[step].layout.size).sum();
    let most = (MOST_UNROLLED_STEPS / formula.steps.len()).min(MOST_AT_ONCE);
    1 << (BYTES_AT_ONCE / bytes.max(1)).min(most).max(1).ilog2()
}

#[track_caller]
fn launch<'e>(queue: &'e Queue, formula: &Formula<'e>, target: Target<'e>) -> Result<()> {
    let (device, geometry @ Geometry { shape, .. }) = (queue.device(), target.1);
    if formula.shape != *shape {
        Geometry::packed_along(formula.shape, &[]).broadcast(*shape)?;
    }
    if geometry.len() == 0 {
        return Ok(());
    }
    let operands = formula.views().map(|(_, view)| &view.geometry);
    let order = geometry.outermost_first();
    let mut walk = Walk::new(shape, order.iter().rev().copied(), operands.chain([geometry]));
    // The innermost axis of an operand that is transposed against the target becomes the walk's second.
    let crossing = formula.arrays().find_map(|(_, view)| {
        let is_moving = walk.stride(&view.geometry, 0) != 0;
        walk.innermost_of(&view.geometry).filter(|&axis| is_moving && axis > 0)
    });
    crossing.inspect(|&axis| walk.move_axis(axis, 1));

    let mut call = Call::new(&ASSIGN);
    let evaluation = Evaluation::new(formula, &walk, Some(target), Packets::NONE, &mut call);
    let (is_serial, each) = (group_size::is_serial(device), elements_at_once(formula));
    let ([width, height], others) = ([walk.len(0), walk.len(1)], walk.count_from(2));
    let (columns, rows, grid);
    if is_serial {
        let wide = width.min(if crossing.is_some() { CROSSED_WIDTH } else { TILE });
        (columns, rows) = (width.div_ceil(wide), height.div_ceil(TILE / wide));
        call.count("wide", wide);
        call.count("high", TILE / wide);
        grid = Grid::of_groups(columns * rows * others, 1);
    } else {
        let busy = (device.limits().compute_units * ITEMS_PER_UNIT).div_ceil(height * others);
        (columns, rows) = match crossing {
            Some(_) => (width, height.div_ceil(each)),
            None => (width.div_ceil(each).max(busy).next_multiple_of(32).min(width), height),
        };
        if walk.rank() > 1 {
            call.count("all_items", columns * rows * others);
        }
        grid = (columns * rows * others).next_multiple_of(GROUP).into();
    }
    call.count("columns", columns);
    if walk.rank() > 1 {
        call.count("rows", rows);
    }
    call.define("IS_SERIAL", is_serial.into());
    call.define("IS_CROSSED", crossing.is_some().into());
    call.define("EACH", each);
    call.prepare(queue, |generator| evaluation.define(generator))?.launch(grid)
}
