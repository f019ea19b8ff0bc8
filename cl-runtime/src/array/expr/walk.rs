//! The axes that a kernel steps through, reduced to as few as all its operands allow.

use crate::array::{Geometry, PerAxis};

/// The first axis is the kernel's innermost.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub lens: PerAxis<usize>,
    /// For each, the innermost of the shape's axes that it stands for, counted back from the shape's last.
    axes: PerAxis<usize>,
}

impl Walk {
    /// Takes the axes of `shape` in the given order, and merges neighbours that each geometry steps through as one.
    ///
    /// It has no axis if the shape has one element. Each geometry can be broadcast to the shape.
    pub fn new<'g>(
        shape: &[usize],
        innermost_first: impl Iterator<Item = usize>,
        geometries: impl Iterator<Item = &'g Geometry> + Clone,
    ) -> Self {
        let mut walk = Self { lens: PerAxis::default(), axes: PerAxis::default() };
        for axis in innermost_first.filter(|&axis| shape[axis] != 1) {
            let back = shape.len() - 1 - axis;
            let continues = |inner: usize| {
                let len = walk.lens[inner] as isize;
                let follows =
                    |one| walk.stride(one, inner).checked_mul(len) == Some(stride(one, back));
                geometries.clone().all(follows)
            };
            match walk.rank().checked_sub(1).filter(|&inner| continues(inner)) {
                Some(inner) => walk.lens.as_mut_slice()[inner] *= shape[axis],
                None => {
                    walk.lens.push(shape[axis]);
                    walk.axes.push(back);
                }
            }
        }
        walk
    }

    pub fn rank(&self) -> usize {
        self.lens.len()
    }

    /// The length of an axis, which is 1 past the last.
    pub fn len(&self, axis: usize) -> usize {
        self.lens.get(axis).map_or(1, |&len| len)
    }

    /// The product of the lengths from this axis on.
    pub fn count_from(&self, axis: usize) -> usize {
        self.lens.iter().skip(axis).product()
    }

    /// How far `geometry` moves with each step along an axis.
    pub fn stride(&self, geometry: &Geometry, axis: usize) -> isize {
        self.axes.get(axis).map_or(0, |&back| stride(geometry, back))
    }

    /// The axis along which `geometry` moves least, if it moves.
    pub fn innermost_of(&self, geometry: &Geometry) -> Option<usize> {
        let distance = |&axis: &usize| self.stride(geometry, axis).unsigned_abs();
        (0..self.rank()).filter(|axis| distance(axis) > 0).min_by_key(distance)
    }

    /// Moves an axis to an earlier place, and keeps the order of the others.
    pub fn move_axis(&mut self, from: usize, to: usize) {
        self.lens.as_mut_slice()[to..=from].rotate_right(1);
        self.axes.as_mut_slice()[to..=from].rotate_right(1);
    }

    /// Puts one more of the shape's axes first.
    pub fn prepend(&mut self, shape: &[usize], axis: usize) {
        self.lens.push(shape[axis]);
        self.axes.push(shape.len() - 1 - axis);
        self.move_axis(self.rank() - 1, 0);
    }
}

/// The stride of the axis that lies so far `back` from the last, once `geometry` is broadcast.
fn stride(geometry: &Geometry, back: usize) -> isize {
    let axis = geometry.shape.len().checked_sub(back + 1);
    axis.filter(|&axis| geometry.shape[axis] != 1).map_or(0, |axis| geometry.strides[axis])
}
