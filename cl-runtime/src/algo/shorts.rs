//! Values of two bytes are moved as `u16`, because a kernel may not even copy a `half` on most devices.

use crate::{ClType, Readable, Slice, SliceMut, Writable};

/// The same elements as `u16`, if they have its size.
pub(super) fn shorts<T: ClType>(values: &dyn Readable<T>) -> Option<Slice<'_, u16>> {
    // SAFETY: only the device sees them, and it moves them whole.
    (size_of::<T>() == 2).then(|| unsafe { values.slice(..).transmute() }.ok())?
}

pub(super) fn shorts_mut<T: ClType>(values: &mut dyn Writable<T>) -> Option<SliceMut<'_, u16>> {
    // SAFETY: as above.
    (size_of::<T>() == 2).then(|| unsafe { values.slice_mut(..).transmute() }.ok())?
}
