//! An expression as a list of steps, each of which uses only earlier ones.

use std::ops::Range;
use std::sync::Arc;

use super::node::{Action, Node, Operation, View};
use crate::array::{Geometry, PerAxis};
use crate::error::fail;
use crate::launch::generated::Value;
use crate::memory::Region;
use crate::{Layout, Queue, Result};

/// A driver's compiler would take minutes for more.
const MAX_STEPS: usize = 8192;

#[derive(Default)]
pub(super) struct Formula<'e> {
    /// The last one gives the result.
    pub steps: Vec<Step<'e>>,
    /// The steps that the operations take as operands.
    pub operands: Vec<usize>,
    /// The shape that all views are broadcast to.
    pub shape: PerAxis<usize>,
    queue: Option<&'e Queue>,
    /// The steps that wait for the other operands of their operation.
    pending: Vec<usize>,
    /// Each node that may be met again, with its step.
    shared: Vec<(*const Node<'e>, usize)>,
}

pub(super) struct Step<'e> {
    pub layout: &'static Layout,
    pub source: Source<'e>,
}

pub(super) enum Source<'e> {
    View(&'e View<'e>),
    Value(&'e dyn Value),
    /// With its part of [`Formula::operands`].
    Apply(Operation, Range<usize>),
}

impl<'e> Formula<'e> {
    pub fn of(root: &'e Arc<Node<'e>>) -> Result<Self> {
        let mut formula = Self { steps: Vec::with_capacity(16), ..Self::default() };
        formula.add(root).map(|_| formula)
    }

    /// The type of its value.
    pub fn layout(&self) -> &'static Layout {
        self.steps[self.steps.len() - 1].layout
    }

    /// Each view, after the index of its step.
    pub fn views(&self) -> impl Iterator<Item = (usize, &'e View<'e>)> + Clone {
        self.steps.iter().enumerate().filter_map(|(index, step)| match step.source {
            Source::View(view) => Some((index, view)),
            _ => None,
        })
    }

    /// The views that read memory.
    pub fn arrays(&self) -> impl Iterator<Item = (usize, &'e View<'e>)> {
        self.views().filter(|(_, view)| view.region.is_some())
    }

    /// The queue of its first array.
    pub fn queue(&self) -> Result<&'e Queue> {
        let Some(queue) = self.queue else {
            fail!(
                InvalidInput,
                "the expression has no array, and so no queue; use `as_array(&queue)` on one of its buffers, or assign it to an array"
            );
        };
        Ok(queue)
    }

    /// The axes from the outermost in memory to the innermost, if all arrays that are not repeated agree on that. Otherwise C's order.
    pub fn order(&self) -> PerAxis<usize> {
        let is_whole = |Geometry { shape, strides, .. }: &Geometry| {
            *shape == self.shape
                && shape.iter().zip(&**strides).all(|(&len, &by)| len == 1 || by != 0)
        };
        let arrays = self.arrays().filter(|(_, view)| is_whole(&view.geometry));
        let mut orders = arrays.map(|(_, view)| view.geometry.outermost_first());
        let agreed = orders.next().filter(|first| orders.all(|other| other == *first));
        agreed.unwrap_or_else(|| PerAxis::of(0..self.shape.len()))
    }

    /// Adds the steps for `node` that are not there yet, and gives the one with its value.
    fn add(&mut self, node: &'e Arc<Node<'e>>) -> Result<usize> {
        let (address, is_shared) = (Arc::as_ptr(node), Arc::strong_count(node) > 1);
        if is_shared && let Some(&(_, step)) = self.shared.iter().find(|known| known.0 == address) {
            return Ok(step);
        }
        let source = match &node.action {
            Action::View(view) => match self.meet(view, node.layout)? {
                Some(same) => return Ok(same),
                None => Source::View(view),
            },
            Action::Value(value) => Source::Value(&**value),
            Action::Apply(operation, operands) => {
                for operand in operands {
                    let step = self.add(operand)?;
                    self.pending.push(step);
                }
                let start = self.operands.len();
                self.operands.extend(self.pending.drain(self.pending.len() - operands.len()..));
                Source::Apply(*operation, start..self.operands.len())
            }
            Action::Fail(error) => return Err(error.clone()),
        };
        self.shared.extend(is_shared.then_some((address, self.steps.len())));
        self.push(Step { layout: node.layout, source })
    }

    fn push(&mut self, step: Step<'e>) -> Result<usize> {
        if self.steps.len() == MAX_STEPS {
            fail!(
                InvalidInput,
                "an expression can have {MAX_STEPS} operands and operations; evaluate a part of it first"
            );
        }
        self.steps.push(step);
        Ok(self.steps.len() - 1)
    }

    /// Widens the shape for `view`, and gives the step that already has its elements, if there is one.
    fn meet(&mut self, view: &'e View, layout: &Layout) -> Result<Option<usize>> {
        self.queue = self.queue.or(view.queue.as_ref());
        if view.geometry.shape != self.shape {
            self.shape = broadcast(&self.shape, &view.geometry.shape)?;
        }
        let is_same = |&(step, other): &(usize, &View)| {
            view.region.map(Region::identity) == other.region.map(Region::identity)
                && self.steps[step].layout.fingerprint == layout.fingerprint
                && view.geometry == other.geometry
        };
        Ok(self.views().find(is_same).map(|(step, _)| step))
    }
}

/// The shape that both are broadcast to.
fn broadcast(a: &[usize], b: &[usize]) -> Result<PerAxis<usize>> {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let mut shape = PerAxis::of(long.iter().copied());
    for (len, &other) in shape.as_mut_slice().iter_mut().rev().zip(short.iter().rev()) {
        match (*len, other) {
            (1, _) => *len = other,
            (own, _) if other == 1 || other == own => {}
            _ => fail!(InvalidInput, "the shapes {a:?} and {b:?} cannot be broadcast together"),
        }
    }
    crate::array::geometry::count(&shape).map(|_| shape)
}
