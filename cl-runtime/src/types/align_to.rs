//! Fields that take no room.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::constant::{each, max};
use super::derived::Alignment;

/// A field that takes no room and aligns the next: C's `aligned` attribute on one field.
///
/// `N` is a power of two up to 4096.
///
/// ```
/// use cl_runtime::{AlignTo, prelude::*};
///
/// #[derive(Clone, Copy, Default, ClStruct)]
/// #[repr(C)]
/// struct Slot { id: u8, align: AlignTo<16>, value: f32, next: f32 }
///
/// assert_eq!(std::mem::offset_of!(Slot, next), 20);
/// assert!(cl_runtime::typedef::<Slot>().contains("aligned(16)"));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct AlignTo<const N: usize>([<Alignment<N> as Witness>::Type; 0])
where
    Alignment<N>: Witness;

impl<const N: usize> Hash for AlignTo<N>
where
    Alignment<N>: Witness,
{
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<const N: usize> fmt::Debug for AlignTo<N>
where
    Alignment<N>: Witness,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AlignTo<{N}>")
    }
}

/// Names a type that has this alignment.
#[diagnostic::on_unimplemented(message = "an alignment is a power of two up to 4096")]
pub trait Witness {
    type Type: Copy + Send + Sync + Eq + UnwindSafe + RefUnwindSafe;
}

macro_rules! witnesses {
    ($($bytes:literal)+) => {$(
        const _: () = {
            #[derive(Clone, Copy, PartialEq, Eq)]
            #[repr(align($bytes))]
            pub struct Aligned;

            impl Witness for Alignment<$bytes> {
                type Type = Aligned;
            }
        };
    )+};
}
witnesses!(1 2 4 8 16 32 64 128 256 512 1024 2048 4096);

/// A field that the derive leaves out of a typedef.
///
/// # Safety
///
/// It has no bytes, and has a value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` only has the name of `PhantomData` or `AlignTo`"
)]
pub unsafe trait Marker: Sized {
    /// Its alignment.
    const ALIGN: usize = align_of::<Self>();
}

// SAFETY: it is a unit struct.
unsafe impl<T: ?Sized> Marker for PhantomData<T> {}
// SAFETY: it is an empty array.
unsafe impl<const N: usize> Marker for AlignTo<N> where Alignment<N>: Witness {}

/// The marker that leaves no padding. No other crate can implement it for a [`Marker`].
#[diagnostic::on_unimplemented(message = "`{Self}` only has the name of `PhantomData`")]
pub trait Phantom {}

impl<T: ?Sized> Phantom for PhantomData<T> {}

/// The largest of these alignments, or 1.
pub const fn widest(alignments: &[usize]) -> usize {
    let mut widest = 1;
    each!(alignment in alignments => { widest = max(widest, *alignment) });
    widest
}
