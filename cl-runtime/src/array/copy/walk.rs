//! The axes of a copy, reduced to as few as describe it.

use crate::ClStruct;
use crate::array::{Geometry, MAX_RANK};

/// An array's axes, and one more for the words of an element.
pub(super) const ROOM: usize = MAX_RANK + 1;

/// Each step along it is one of so many elements in the source and in the target.
#[derive(Clone, Copy, Default, ClStruct)]
#[repr(C)]
pub(super) struct Axis {
    pub len: u64,
    pub from: i64,
    pub to: i64,
}

/// The target is walked upwards through memory. The first axis is its innermost.
#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
pub(super) struct Walk {
    /// Where the first element lies.
    pub from: i64,
    pub to: i64,
    pub rank: u64,
    pub axes: [Axis; ROOM],
}

impl Walk {
    /// The copy between two geometries of one shape that is not empty, where an element has so many `words`.
    ///
    /// It has at least one axis.
    pub fn new(from: &Geometry, to: &Geometry, words: usize) -> Self {
        let scaled = |elements: isize| elements as i64 * words as i64;
        let [first_from, first_to] = [from, to].map(|side| scaled(side.offset as isize));
        let mut walk = Self { from: first_from, to: first_to, rank: 1, axes: Default::default() };
        walk.axes[0] = Axis { len: words as u64, from: 1, to: 1 };
        for &axis in to.outermost_first().iter().rev().filter(|&&axis| to.shape[axis] > 1) {
            let len = to.shape[axis] as u64;
            walk.push(Axis { len, from: scaled(from.strides[axis]), to: scaled(to.strides[axis]) });
        }
        walk
    }

    fn push(&mut self, mut axis: Axis) {
        if axis.to < 0 {
            self.from += (axis.len - 1) as i64 * axis.from;
            self.to += (axis.len - 1) as i64 * axis.to;
            (axis.from, axis.to) = (-axis.from, -axis.to);
        }
        let inner = &mut self.axes[self.rank as usize - 1];
        let len = inner.len as i64;
        if len == 1 {
            *inner = axis;
        } else if (inner.from * len, inner.to * len) == (axis.from, axis.to) {
            inner.len *= axis.len;
        } else {
            self.axes[self.rank as usize] = axis;
            self.rank += 1;
        }
    }

    pub fn axes(&self) -> &[Axis] {
        &self.axes[..self.rank as usize]
    }

    pub fn len(&self) -> usize {
        self.axes().iter().map(|axis| axis.len as usize).product()
    }

    /// How many squares of the first two axes cover the walk.
    pub fn squares(&self, side: usize) -> usize {
        let lens = self.axes().iter().map(|axis| axis.len as usize).enumerate();
        lens.map(|(axis, len)| if axis < 2 { len.div_ceil(side) } else { len }).product()
    }

    /// Whether both sides are one run of elements, in the same direction.
    pub fn is_run(&self) -> bool {
        matches!(self.axes(), [Axis { from: 1, to: 1, .. }])
    }

    /// The walk with the source's innermost axis second, if that is not the first and both have `least` elements.
    pub fn crossed(mut self, least: u64) -> Option<Self> {
        let moving = self.axes().iter().enumerate().filter(|(_, axis)| axis.from != 0);
        let (index, _) =
            moving.min_by_key(|(_, axis)| axis.from.abs()).filter(|&(index, _)| index > 0)?;
        self.axes.swap(1, index);
        (self.axes[0].from != 0 && self.axes[..2].iter().all(|axis| axis.len >= least))
            .then_some(self)
    }
}
