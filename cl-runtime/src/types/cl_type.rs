//! The trait of everything that can live on a device.

use super::layout::{Layout, Scalar};

/// A type that has the same bytes on the host and on a device.
///
/// Numbers of fixed size, [vectors](crate::Vector) and arrays have it, and
/// [`#[derive(ClStruct)]`](macro@crate::ClStruct) gives it to structs and unions.
///
/// # Safety
///
/// - [`LAYOUT`](Self::LAYOUT) has the size of `Self`, and each of its fields is at the offset
///   where `Self` has it.
/// - Every bit pattern is a valid `Self`, because a kernel can write any.
/// - `Self` has no padding where `LAYOUT` has data. Elsewhere padding is allowed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot live on an OpenCL device",
    label = "not a `ClType`",
    note = "for a struct or union, add `#[derive(Clone, Copy, ClStruct)]` and `#[repr(C)]`",
    note = "for an enum, add `#[derive(Clone, Copy, ClEnum)]` and store it in a `cl_runtime::Enum`",
    note = "for `bool` use `cl_runtime::Bool`, and for `usize`, a pointer or a reference use a `u32` or `u64` index"
)]
pub unsafe trait ClType: Copy + Send + Sync + 'static {
    /// How OpenCL C sees the type. A wrapper can borrow that of the type that it wraps.
    const LAYOUT: &'static Layout;
}

macro_rules! scalars {
    ($($rust:ty => $scalar:ident),*) => {$(
        // SAFETY: OpenCL fixes this scalar's size and encoding, and all its bit patterns are values.
        unsafe impl ClType for $rust {
            const LAYOUT: &'static Layout = &Layout::scalar(Scalar::$scalar);
        }

        super::derived::aligned!($rust);
    )*};
}

scalars!(
    i8 => Char, u8 => Uchar, i16 => Short, u16 => Ushort, i32 => Int, u32 => Uint,
    i64 => Long, u64 => Ulong, f32 => Float, f64 => Double
);
#[cfg(feature = "half")]
scalars!(half::f16 => Half);

// SAFETY: both languages put the elements of an array one after the other.
unsafe impl<T: ClType, const N: usize> ClType for [T; N] {
    const LAYOUT: &'static Layout = &Layout::array(T::LAYOUT, Some(N));
}
