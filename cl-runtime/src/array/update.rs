//! Writing arrays and copying them, on the device. Nothing here waits.

use ndarray::{Dimension, Order};

use super::copy::{ReadSide, Side, WriteSide};
use super::{Array, Array0, ArrayBase, Cast, Data, DataMut, Geometry, cast};
use crate::error::fail;
use crate::{Buffer, ClType, Error, ErrorKind, Memory, Queue, Readable, Refused, Result};

type Assignment<'a, T, U> = (&'a Queue, ReadSide<'a, T>, WriteSide<'a, U>);

impl<S: DataMut, D: Dimension> ArrayBase<S, D> {
    /// Sets each element to `value`.
    ///
    /// # Errors
    ///
    /// If its buffer is mapped or its access flags forbid it, or a command has failed.
    #[track_caller]
    pub fn fill(&mut self, value: S::Elem) -> Result<()> {
        let Self { data, geometry, queue, .. } = self;
        if geometry.is_dense() {
            return data.elements_mut().slice_mut(geometry.span()).fill(queue, value);
        }
        let one = Array::new(queue, Buffer::from_slice(queue, &[value])?, Geometry::default());
        self.assign::<Array0<_>>(&one)
    }

    /// As [`ArrayBase::assign`], with each element converted as by `as`.
    ///
    /// # Errors
    ///
    /// As for [`ArrayBase::assign`], and if either type is `f64` and the device has none.
    #[track_caller]
    pub fn assign_cast<R: Data<Elem: Cast<S::Elem>>, E: Dimension>(
        &mut self,
        other: &ArrayBase<R, E>,
    ) -> Result<()> {
        if !cast::has_kernels::<R::Elem, S::Elem>() {
            return self.assign(&other.expr().cast());
        }
        let elements = other.data.elements().slice(..);
        let (queue, from, to) = self.meet(Side { elements, geometry: other.geometry })?;
        cast::convert(queue, from, to)
    }

    /// The queue and the two sides of an assignment from `other`.
    pub(super) fn meet<'a, T: ClType>(
        &'a mut self,
        other: ReadSide<'a, T>,
    ) -> Result<Assignment<'a, T, S::Elem>> {
        if self.queue.context() != other.elements.context() {
            let (ours, theirs) = (self.queue.device(), &other.elements.context().devices()[0]);
            fail!(
                Context,
                "the arrays are of different contexts: the target is on {ours}, and the source on {theirs}; move one with `to_queue`"
            );
        }
        let from = Side { geometry: other.geometry.broadcast(self.shape())?, ..other };
        let to = Side { elements: self.data.elements_mut().slice_mut(..), geometry: self.geometry };
        Ok((&self.queue, from, to))
    }
}

impl<S: Data, D: Dimension> ArrayBase<S, D> {
    /// A copy without gaps, whose axes lie in memory in the same order. Its strides are positive,
    /// and that of a broadcast is in C order.
    ///
    /// # Errors
    ///
    /// If the device has no room, its buffer is mapped for writing or hidden from kernels, or a command has failed.
    #[track_caller]
    pub fn to_owned(&self) -> Result<Array<S::Elem, D>> {
        self.copy(&self.queue, self.geometry.repacked(), self.memory())
    }

    /// A copy in `Order::C` or in `Order::F`.
    ///
    /// # Errors
    ///
    /// As for [`ArrayBase::to_owned`].
    #[track_caller]
    pub fn to_order(&self, order: Order) -> Result<Array<S::Elem, D>> {
        self.copy(&self.queue, Geometry::packed(self.shape(), order)?, self.memory())
    }

    #[track_caller]
    fn copy(&self, queue: &Queue, packed: Geometry, memory: Memory) -> Result<Array<S::Elem, D>> {
        // SAFETY: `assign` writes each element of `copy` and reads none. If it fails, `copy` is
        // dropped, so nothing can read an element that was not written.
        let mut copy = unsafe { Array::uninit(queue, packed, memory) }?;
        copy.assign(self).map(|()| copy)
    }

    /// As [`ArrayBase::to_owned`], with each element converted as by `as`. [`Cast`] has the details.
    ///
    /// # Errors
    ///
    /// As for [`ArrayBase::to_owned`], and if either type is `f64` and the device has none.
    #[track_caller]
    pub fn cast<U: ClType>(&self) -> Result<Array<U, D>>
    where
        S::Elem: Cast<U>,
    {
        // SAFETY: `assign_cast` writes each element of `copy` and reads none. If it fails, `copy`
        // is dropped, so nothing can read an element that was not written.
        let mut copy =
            unsafe { Array::uninit(&self.queue, self.geometry.repacked(), self.memory()) }?;
        copy.assign_cast(self).map(|()| copy)
    }

    /// A copy in the device memory of any queue. To another device or context it goes through the host, and waits.
    ///
    /// # Errors
    ///
    /// As for [`ArrayBase::to_owned`].
    #[track_caller]
    pub fn to_queue(&self, queue: &Queue) -> Result<Array<S::Elem, D>> {
        // Memory that belongs to one device cannot be reached from another of its context.
        if (queue.context(), queue.device()) != (self.queue.context(), self.queue.device()) {
            return Array::from_ndarray(queue, &self.to_ndarray()?);
        }
        self.copy(queue, self.geometry.repacked(), Memory::Device)
    }

    /// It on another queue of its context, without a copy.
    ///
    /// # Errors
    ///
    /// If the queue is of another context.
    pub fn with_queue(self, queue: &Queue) -> Result<Self, Refused<Self>> {
        if queue.context() == self.queue.context() {
            return Ok(Self { queue: queue.clone(), ..self });
        }
        let (ours, theirs) = (self.queue.device(), queue.device());
        let message = format!(
            "the array (on {ours}) is of another context than the queue (on {theirs}); copy it with `to_queue`"
        );
        Err(Refused::new(Error::new(ErrorKind::Context, message), self))
    }
}
