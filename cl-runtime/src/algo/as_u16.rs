//! Values of two bytes are moved as `u16`, because a kernel may not even copy a `half` on most
//! devices.

use crate::{ClType, Readable, Slice, SliceMut, Writable};

/// The same elements as `u16`, if they have its size.
pub(super) fn as_u16<T: ClType>(values: &dyn Readable<T>) -> Option<Slice<'_, u16>> {
    // SAFETY: the primitives hand the `u16`s only to kernels, so the host never reads padding as
    // data.
    (size_of::<T>() == 2).then(|| unsafe { values.slice(..).transmute() }.ok())?
}

pub(super) fn as_u16_mut<T: ClType>(values: &mut dyn Writable<T>) -> Option<SliceMut<'_, u16>> {
    // SAFETY: the primitives hand the `u16`s only to kernels, which move whole elements. So a byte
    // that is written as padding of one `T` lands in the padding of another.
    (size_of::<T>() == 2).then(|| unsafe { values.slice_mut(..).transmute() }.ok())?
}
