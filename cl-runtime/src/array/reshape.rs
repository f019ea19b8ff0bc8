//! The same elements in another shape.

use ndarray::{Dimension, Order, ShapeArg};

use super::geometry::count;
use super::{ArrayBase, Cow, CowArray, Data, Geometry, PerAxis};
use crate::error::fail;
use crate::{ClType, Refused, Result};

/// In a new shape, the length that makes the number of elements come out right.
pub const INFER: usize = usize::MAX;

impl<S: Data, D: Dimension> ArrayBase<S, D> {
    /// Its elements in another shape: a view where there can be one, and else a copy.
    ///
    /// They are counted in C order, or for `(shape, Order::F)` in Fortran order. One length may be [`INFER`].
    ///
    /// ```
    /// use cl_runtime::array::{Array, INFER};
    ///
    /// let a = Array::<u8, _>::zeros(&cl_runtime::Queue::best()?, (4, 6))?;
    /// assert_eq!(a.to_shape((2, INFER, 3))?.shape(), [2, 4, 3]);
    /// assert!(a.to_shape(24)?.is_view() && a.t().to_shape(24)?.is_owned());
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the shape has another number of elements, and as for [`ArrayBase::to_order`].
    #[track_caller]
    pub fn to_shape<E: ShapeArg>(&self, shape: E) -> Result<CowArray<'_, S::Elem, E::Dim>> {
        let (shape, order) = self.resolve(shape)?;
        let (data, geometry) = match reshaped(&self.geometry, shape, order)? {
            Some(geometry) => (Cow::Borrowed(self.view().data), geometry),
            None => (Cow::Owned(self.to_order(order)?.data), Geometry::packed(shape, order)?),
        };
        Ok(ArrayBase::new(&self.queue, data, geometry))
    }

    /// As [`ArrayBase::to_shape`], but it keeps its storage and never copies.
    ///
    /// # Errors
    ///
    /// If the shape has another number of elements, or it would take a copy.
    pub fn into_shape_with_order<E: ShapeArg>(
        self,
        shape: E,
    ) -> Result<ArrayBase<S, E::Dim>, Refused<Self>> {
        let geometry = self.resolve(shape).and_then(|(shape, order)| {
            match reshaped(&self.geometry, shape, order)? {
                Some(geometry) => Ok(geometry),
                None => fail!(
                    InvalidInput,
                    "the shape {:?} with the strides {:?} cannot become {shape:?} without a copy; use `to_shape`",
                    self.shape(),
                    self.strides()
                ),
            }
        });
        match geometry {
            Ok(geometry) => Ok(self.with(geometry)),
            Err(error) => Err(Refused::new(error, self)),
        }
    }

    fn resolve(&self, shape: impl ShapeArg) -> Result<(PerAxis<usize>, Order)> {
        let (shape, order) = shape.into_shape_and_order();
        let (mut shape, len) = (PerAxis::from_dimension(&shape)?, self.len());
        let known = PerAxis::of(shape.iter().copied().filter(|&len| len != INFER));
        match (shape.len() - known.len(), count(&known)?) {
            (0, product) if product == len => {}
            (0, product) => fail!(
                InvalidInput,
                "the shape {shape:?} has {product} elements, and {:?} has {len}",
                self.shape()
            ),
            (1, product @ 1..) if len.is_multiple_of(product) => {
                let inferred = |&given| if given == INFER { len / product } else { given };
                shape = PerAxis::of(shape.iter().map(inferred));
            }
            (1, _) => fail!(
                InvalidInput,
                "no single length beside {known:?} makes the {len} elements of {:?}",
                self.shape()
            ),
            _ => fail!(InvalidInput, "only one length of a shape can be `INFER`"),
        }
        Ok((shape, order.unwrap_or(Order::C)))
    }
}

impl<T: ClType, D> CowArray<'_, T, D> {
    /// Whether it shares the elements of the array that it is from.
    pub fn is_view(&self) -> bool {
        matches!(self.data, Cow::Borrowed(_))
    }

    /// Whether they were copied.
    pub fn is_owned(&self) -> bool {
        !self.is_view()
    }
}

/// The strides that give `old` a `shape` with as many elements, if there are any.
fn reshaped(old: &Geometry, shape: PerAxis<usize>, order: Order) -> Result<Option<Geometry>> {
    if old.len() == 0 {
        return Geometry::packed(shape, order).map(Some);
    } else if order.is_column_major() {
        let mirrored =
            reshaped(&old.reversed(), PerAxis::of(shape.iter().copied().rev()), Order::C)?;
        return Ok(mirrored.map(|geometry| geometry.reversed()));
    }
    // From the innermost on, the new axes divide up runs of evenly spaced elements.
    let (mut axes, mut new) =
        (old.axes().rev().filter(|&(len, _)| len > 1), old.with_axes([].into_iter()));
    let (mut left, mut stride) = (1usize, 1isize);
    for &len in shape.iter().rev() {
        while !left.is_multiple_of(len) {
            match axes.next() {
                Some(axis) if left == 1 => (left, stride) = axis,
                Some((more, outer)) if stride.checked_mul(left as isize) == Some(outer) => {
                    left *= more
                }
                _ => return Ok(None),
            }
        }
        new.push((len, stride));
        (left, stride) = (left / len, stride.wrapping_mul(len as isize));
    }
    Ok(Some(new.reversed()))
}
