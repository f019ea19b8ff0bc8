//! Which vectors exist, and their names.

use std::fmt::Debug;

use bytemuck::Pod;

use crate::ClType;

/// A scalar that OpenCL has vectors of `N` of. `N` is 2, 3, 4, 8 or 16.
#[diagnostic::on_unimplemented(
    message = "OpenCL has no vector of {N} `{Self}`",
    note = "a vector has 2, 3, 4, 8 or 16 lanes of an integer or a float; for anything else use an array"
)]
pub trait Lane<const N: usize>: ClType + Pod + PartialEq + Debug + sealed::Shape<N> {}

mod sealed {
    pub trait Shape<const N: usize> {
        /// The lanes, with a fourth after three.
        type Storage: Copy + Send + Sync;
        /// A type whose alignment is the size of the storage.
        type Align: Copy + Send + Sync;
    }
}

macro_rules! vectors {
    ($($scalar:ty: $($alias:ident $n:literal $align:literal),+;)+) => {
        $($(
            impl Lane<$n> for $scalar {}

            impl sealed::Shape<$n> for $scalar {
                type Storage = [$scalar; usize::next_power_of_two($n)];
                type Align = crate::AlignTo<$align>;
            }

            crate::types::derived::aligned!($alias);

            const _: () = assert!(size_of::<[$scalar; usize::next_power_of_two($n)]>() == $align);

            #[doc = concat!("A vector of ", $n, " `", stringify!($scalar), "`.")]
            pub type $alias = crate::Vector<$scalar, $n>;
        )+)+
    };
}

pub(crate) mod aliases {
    use super::{Lane, sealed};

    vectors! {
        i8: Char2 2 2, Char3 3 4, Char4 4 4, Char8 8 8, Char16 16 16;
        u8: Uchar2 2 2, Uchar3 3 4, Uchar4 4 4, Uchar8 8 8, Uchar16 16 16;
        i16: Short2 2 4, Short3 3 8, Short4 4 8, Short8 8 16, Short16 16 32;
        u16: Ushort2 2 4, Ushort3 3 8, Ushort4 4 8, Ushort8 8 16, Ushort16 16 32;
        i32: Int2 2 8, Int3 3 16, Int4 4 16, Int8 8 32, Int16 16 64;
        u32: Uint2 2 8, Uint3 3 16, Uint4 4 16, Uint8 8 32, Uint16 16 64;
        i64: Long2 2 16, Long3 3 32, Long4 4 32, Long8 8 64, Long16 16 128;
        u64: Ulong2 2 16, Ulong3 3 32, Ulong4 4 32, Ulong8 8 64, Ulong16 16 128;
        f32: Float2 2 8, Float3 3 16, Float4 4 16, Float8 8 32, Float16 16 64;
        f64: Double2 2 16, Double3 3 32, Double4 4 32, Double8 8 64, Double16 16 128;
    }

    #[cfg(feature = "half")]
    vectors! {
        half::f16: Half2 2 4, Half3 3 8, Half4 4 8, Half8 8 16, Half16 16 32;
    }
}
