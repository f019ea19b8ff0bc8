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

    macro_rules! alignments {
        ($($name:ident $bytes:literal),+) => {$(
            #[derive(Clone, Copy)]
            #[repr(align($bytes))]
            pub struct $name;
        )+};
    }

    alignments!(Align2 2, Align4 4, Align8 8, Align16 16, Align32 32, Align64 64, Align128 128);
}

macro_rules! vectors {
    ($($scalar:ty: $($alias:ident $n:literal $align:ident),+;)+) => {
        $($(
            impl Lane<$n> for $scalar {}

            impl sealed::Shape<$n> for $scalar {
                type Storage = [$scalar; usize::next_power_of_two($n)];
                type Align = sealed::$align;
            }

            crate::types::derived::aligned!($alias);

            const _: () = assert!(size_of::<[$scalar; usize::next_power_of_two($n)]>() == align_of::<sealed::$align>());

            #[doc = concat!("A vector of ", $n, " `", stringify!($scalar), "`.")]
            pub type $alias = crate::Vector<$scalar, $n>;
        )+)+
    };
}

pub(crate) mod aliases {
    use super::{Lane, sealed};

    vectors! {
        i8: Char2 2 Align2, Char3 3 Align4, Char4 4 Align4, Char8 8 Align8, Char16 16 Align16;
        u8: Uchar2 2 Align2, Uchar3 3 Align4, Uchar4 4 Align4, Uchar8 8 Align8, Uchar16 16 Align16;
        i16: Short2 2 Align4, Short3 3 Align8, Short4 4 Align8, Short8 8 Align16, Short16 16 Align32;
        u16: Ushort2 2 Align4, Ushort3 3 Align8, Ushort4 4 Align8, Ushort8 8 Align16, Ushort16 16 Align32;
        i32: Int2 2 Align8, Int3 3 Align16, Int4 4 Align16, Int8 8 Align32, Int16 16 Align64;
        u32: Uint2 2 Align8, Uint3 3 Align16, Uint4 4 Align16, Uint8 8 Align32, Uint16 16 Align64;
        i64: Long2 2 Align16, Long3 3 Align32, Long4 4 Align32, Long8 8 Align64, Long16 16 Align128;
        u64: Ulong2 2 Align16, Ulong3 3 Align32, Ulong4 4 Align32, Ulong8 8 Align64, Ulong16 16 Align128;
        f32: Float2 2 Align8, Float3 3 Align16, Float4 4 Align16, Float8 8 Align32, Float16 16 Align64;
        f64: Double2 2 Align16, Double3 3 Align32, Double4 4 Align32, Double8 8 Align64, Double16 16 Align128;
    }

    #[cfg(feature = "half")]
    vectors! {
        half::f16: Half2 2 Align4, Half3 3 Align8, Half4 4 Align8, Half8 8 Align16, Half16 16 Align32;
    }
}
