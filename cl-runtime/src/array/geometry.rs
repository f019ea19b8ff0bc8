//! Where an array's elements lie. It knows nothing of their type, or of a device.

use std::cmp::Reverse;
use std::ops::Range;

use ndarray::{Order, SliceInfoElem};

use super::PerAxis;
use crate::Result;
use crate::error::fail;

/// The product of its lengths that are not 0 fits an `isize`, and so does each element's position.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Geometry {
    pub shape: PerAxis<usize>,
    pub strides: PerAxis<isize>,
    /// The position of the element whose indices are all 0.
    pub offset: usize,
}

/// The number of elements of a shape, unless it is too large for an array.
pub(super) fn count(shape: &[usize]) -> Result<usize> {
    let product = shape.iter().try_fold(1usize, |product, &len| product.checked_mul(len.max(1)));
    if product.is_none_or(|product| product > isize::MAX as usize) {
        fail!(
            InvalidInput,
            "the shape {shape:?} overflows: it has more than `isize::MAX` elements"
        );
    }
    Ok(shape.iter().product())
}

impl Geometry {
    /// Elements one after the other.
    pub fn packed(shape: PerAxis<usize>, order: Order) -> Result<Self> {
        count(&shape)?;
        let rank = shape.len();
        let axes = (0..rank).map(|axis| if order.is_row_major() { axis } else { rank - 1 - axis });
        Ok(Self::packed_along(shape, &PerAxis::of(axes)))
    }

    /// The same shape with elements one after the other, and with its axes in the same order in memory.
    ///
    /// A broadcast has no such order, and gets C's.
    pub fn repacked(&self) -> Self {
        let is_broadcast = self.axes().any(|(len, stride)| len > 1 && stride == 0);
        let order =
            if is_broadcast { PerAxis::of(0..self.shape.len()) } else { self.outermost_first() };
        Self::packed_along(self.shape, &order)
    }

    /// One axis of elements, one after the other.
    pub fn line(len: usize) -> Self {
        Self::packed_along(PerAxis::of([len]), &[0])
    }

    /// Elements one after the other, with the axes in this order in memory. An axis that it lacks has the stride 0.
    pub fn packed_along(shape: PerAxis<usize>, outermost_first: &[usize]) -> Self {
        let (mut strides, mut stride) = (PerAxis::of(shape.iter().map(|_| 0)), 1);
        for &axis in outermost_first.iter().rev() {
            strides.as_mut_slice()[axis] = stride;
            stride *= shape[axis].max(1) as isize;
        }
        Self { shape, strides, offset: 0 }
    }

    /// Checks a caller's numbers against a buffer of `room` elements.
    pub fn within(
        room: usize,
        shape: PerAxis<usize>,
        strides: &[isize],
        offset: usize,
    ) -> Result<Self> {
        let rank = shape.len();
        if strides.len() != rank {
            fail!(InvalidInput, "the shape {shape:?} needs {rank} strides, not {strides:?}");
        }
        let (geometry, is_empty) =
            (Self { shape, strides: PerAxis::new(strides)?, offset }, count(&shape)? == 0);
        // No sum overflows: the lengths less one add up to less than their product.
        let reaches =
            || geometry.axes().map(|(len, stride)| len.saturating_sub(1) as i128 * stride as i128);
        let low = offset as i128 + reaches().filter(|&reach| reach < 0).sum::<i128>();
        let high = offset as i128 + reaches().filter(|&reach| reach > 0).sum::<i128>();
        if offset > room || !is_empty && (low < 0 || high >= room as i128) {
            fail!(
                InvalidInput,
                "the shape {shape:?} with the strides {strides:?} at offset {offset} reaches the elements {low} to {high}, and the buffer has {room}"
            );
        }
        // Strides that reach no element could be anything, and overflow in a view.
        let strides = geometry.axes().map(|(len, stride)| {
            if (is_empty || len == 1) && stride.unsigned_abs() > room { 0 } else { stride }
        });
        Ok(Self { strides: PerAxis::of(strides), ..geometry })
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Each axis's length and stride.
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> {
        self.shape.iter().copied().zip(self.strides.iter().copied())
    }

    #[track_caller]
    pub fn push(&mut self, (len, stride): (usize, isize)) {
        self.shape.push(len);
        self.strides.push(stride);
    }

    #[track_caller]
    pub fn with_axes(&self, axes: impl Iterator<Item = (usize, isize)>) -> Self {
        let mut geometry = Self { offset: self.offset, ..Self::default() };
        for axis in axes {
            geometry.push(axis);
        }
        geometry
    }

    /// From its lowest element to its highest.
    pub fn span(&self) -> Range<usize> {
        if self.len() == 0 {
            return 0..0;
        }
        self.axes().fold(self.offset..self.offset + 1, |span, (len, stride)| {
            let reach = (len - 1) * stride.unsigned_abs();
            if stride < 0 { span.start - reach..span.end } else { span.start..span.end + reach }
        })
    }

    /// The axes from the longest stride to the shortest.
    pub fn outermost_first(&self) -> PerAxis<usize> {
        let mut axes = PerAxis::of(0..self.shape.len());
        if !self.is_standard() {
            axes.as_mut_slice().sort_by_key(|&axis| Reverse(self.strides[axis].unsigned_abs()));
        }
        axes
    }

    pub fn is_standard(&self) -> bool {
        let mut long = self.axes().rev().filter(|&(len, _)| len > 1);
        let step = |next, (len, stride)| (stride == next).then(|| next * len as isize);
        self.len() == 0 || long.try_fold(1, step).is_some()
    }

    /// False if each stride steps over all that the shorter ones reach, which is `ndarray`'s test too.
    pub fn may_overlap(&self) -> bool {
        let order = self.outermost_first();
        let mut long = order.iter().rev().filter(|&&axis| self.shape[axis] > 1);
        let step = |reach: usize, &axis: &usize| {
            let stride = self.strides[axis].unsigned_abs();
            (stride > reach).then(|| reach + (self.shape[axis] - 1) * stride)
        };
        self.len() > 0 && long.try_fold(0, step).is_none()
    }

    /// Whether it has each element of its span once, in whatever order.
    pub fn is_dense(&self) -> bool {
        self.span().len() == self.len() && !self.may_overlap()
    }

    /// `order` is a permutation of the axes.
    pub fn permuted(&self, order: impl IntoIterator<Item = usize>) -> Self {
        self.with_axes(order.into_iter().map(|axis| (self.shape[axis], self.strides[axis])))
    }

    pub fn reversed(&self) -> Self {
        self.with_axes(self.axes().rev())
    }

    /// It panics unless there is an entry for each axis, and each is in range.
    #[track_caller]
    pub fn sliced(&self, entries: &[SliceInfoElem]) -> Self {
        let (rank, taken) =
            (self.shape.len(), entries.iter().filter(|entry| !entry.is_new_axis()).count());
        assert!(taken == rank, "the slice is for {taken} axes, and the array has {rank}");
        let (mut sliced, mut axis) = (self.with_axes([].into_iter()), 0);
        for &entry in entries {
            if entry.is_new_axis() {
                sliced.push((1, 0));
                continue;
            }
            let (len, stride) = (self.shape[axis] as isize, self.strides[axis]);
            let from_start = |index: isize| if index < 0 { index + len } else { index };
            let (first, is_in_range) = match entry {
                SliceInfoElem::Slice { start, end, step } => {
                    assert!(step != 0, "the step of a slice cannot be 0");
                    let (start, end) = (from_start(start), end.map_or(len, from_start));
                    let count =
                        (end.saturating_sub(start).max(0) as usize).div_ceil(step.unsigned_abs());
                    sliced.push((count, if count > 1 { stride.wrapping_mul(step) } else { 0 }));
                    let first = if step < 0 { end.saturating_sub(1) } else { start };
                    let is_in_range = (0..=len).contains(&start) && (0..=len).contains(&end);
                    (if count > 0 { first } else { 0 }, is_in_range)
                }
                SliceInfoElem::Index(index) => {
                    (from_start(index), (0..len).contains(&from_start(index)))
                }
                SliceInfoElem::NewAxis => unreachable!("it takes no axis"),
            };
            let shape = &self.shape;
            assert!(
                is_in_range,
                "`{entry}` is out of range for axis {axis} of the shape {shape:?}"
            );
            if self.len() > 0 {
                sliced.offset = sliced.offset.wrapping_add_signed(first * stride);
            }
            axis += 1;
        }
        sliced
    }

    /// Repeats it along new leading axes, and along those of length 1.
    pub fn broadcast(&self, shape: PerAxis<usize>) -> Result<Self> {
        count(&shape)?;
        let added = shape.len().checked_sub(self.shape.len());
        let fits = |&added: &usize| {
            self.shape.iter().zip(&shape[added..]).all(|(&own, &len)| own == len || own == 1)
        };
        let Some(added) = added.filter(fits) else {
            fail!(InvalidInput, "the shape {:?} cannot be broadcast to {shape:?}", self.shape);
        };
        let pairs = self.axes().zip(&shape[added..]);
        let kept = pairs.map(|((own, stride), &len)| if own == len { stride } else { 0 });
        Ok(Self { shape, strides: PerAxis::of((0..added).map(|_| 0).chain(kept)), ..*self })
    }

    /// The position of an element.
    pub fn position(&self, index: &[usize]) -> Result<usize> {
        let shape = &*self.shape;
        if index.len() != shape.len() || index.iter().zip(shape).any(|(index, len)| index >= len) {
            fail!(InvalidInput, "the index {index:?} is out of range for the shape {shape:?}");
        }
        let steps =
            index.iter().zip(&*self.strides).map(|(&index, stride)| index as isize * stride);
        Ok(steps.fold(self.offset, usize::wrapping_add_signed))
    }
}
