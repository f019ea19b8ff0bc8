//! What a pixel is made of.

use std::fmt;

use crate::error::fail;
use crate::types::layout::{Kind, Scalar};
use crate::{Layout, Result, driver};

/// Declares an enum whose variants have OpenCL's numbers, and one more fact each.
macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident, $fact:ident: $type:ty {
        $($(#[$about:meta])* $variant:ident = $number:literal, $value:expr;)+
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* $variant = $number,)+
        }

        impl $name {
            fn numbered(number: u32) -> Option<Self> {
                [$(Self::$variant),+].into_iter().find(|&variant| variant as u32 == number)
            }

            const fn $fact(self) -> $type {
                match self {
                    $(Self::$variant => $value,)+
                }
            }
        }
    };
}

numbered! {
    /// The channels of a pixel, in the order in which they are stored.
    ChannelOrder, numbers: usize {
        /// Red.
        R = 0x10B0, 1;
        /// Alpha.
        A = 0x10B1, 1;
        /// Red and green.
        Rg = 0x10B2, 2;
        /// Red and alpha.
        Ra = 0x10B3, 2;
        /// Red, green and blue, packed into one number.
        Rgb = 0x10B4, 1;
        /// Red, green, blue and alpha.
        Rgba = 0x10B5, 4;
        /// Blue, green, red and alpha.
        Bgra = 0x10B6, 4;
        /// Alpha, red, green and blue.
        Argb = 0x10B7, 4;
        /// One value that is read as all four channels.
        Intensity = 0x10B8, 1;
        /// One value that is read as red, green and blue.
        Luminance = 0x10B9, 1;
        /// As `Rgba`, stored in the sRGB color space.
        Srgba = 0x10C1, 4;
        /// As `Bgra`, stored in the sRGB color space.
        Sbgra = 0x10C2, 4;
        /// Alpha, blue, green and red.
        Abgr = 0x10C3, 4;
    }
}

numbered! {
    /// How a channel is stored, and what a kernel reads it as.
    ChannelType, scalar: Scalar {
        /// An `i8`, which `read_imagef` scales to -1…1.
        Snorm8 = 0x10D0, Scalar::Char;
        /// An `i16`, which `read_imagef` scales to -1…1.
        Snorm16 = 0x10D1, Scalar::Short;
        /// A `u8`, which `read_imagef` scales to 0…1.
        Unorm8 = 0x10D2, Scalar::Uchar;
        /// A `u16`, which `read_imagef` scales to 0…1.
        Unorm16 = 0x10D3, Scalar::Ushort;
        /// 5, 6 and 5 bits of a `u16`, for `Rgb` and `read_imagef`.
        Unorm565 = 0x10D4, Scalar::Ushort;
        /// Three times 5 bits of a `u16`, for `Rgb` and `read_imagef`.
        Unorm555 = 0x10D5, Scalar::Ushort;
        /// Three times 10 bits of a `u32`, for `Rgb` and `read_imagef`.
        Unorm101010 = 0x10D6, Scalar::Uint;
        /// For `read_imagei`.
        I8 = 0x10D7, Scalar::Char;
        /// For `read_imagei`.
        I16 = 0x10D8, Scalar::Short;
        /// For `read_imagei`.
        I32 = 0x10D9, Scalar::Int;
        /// For `read_imageui`.
        U8 = 0x10DA, Scalar::Uchar;
        /// For `read_imageui`.
        U16 = 0x10DB, Scalar::Ushort;
        /// For `read_imageui`.
        U32 = 0x10DC, Scalar::Uint;
        /// For `read_imagef`. The host gives it as an `f16`, or as its bits in a `u16`.
        F16 = 0x10DD, Scalar::Half;
        /// For `read_imagef`.
        F32 = 0x10DE, Scalar::Float;
    }
}

/// The format of an [`Image`](crate::Image)'s pixels. It prints as `Rgba Unorm8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ImageFormat {
    /// The channels.
    pub order: ChannelOrder,
    /// How each is stored.
    pub data: ChannelType,
}

impl ImageFormat {
    /// Four bytes that a kernel sees as 0…1. Every device with images has it.
    pub const RGBA_UNORM8: Self = Self::new(ChannelOrder::Rgba, ChannelType::Unorm8);
    /// Four floats. Every device with images has it.
    pub const RGBA_F32: Self = Self::new(ChannelOrder::Rgba, ChannelType::F32);
    /// One float.
    pub const R_F32: Self = Self::new(ChannelOrder::R, ChannelType::F32);

    /// The format with these channels of this type.
    pub const fn new(order: ChannelOrder, data: ChannelType) -> Self {
        Self { order, data }
    }

    /// The bytes in a pixel.
    pub const fn pixel_size(self) -> usize {
        self.order.numbers() * self.data.scalar().facts().3
    }

    pub(super) fn to_driver(self) -> driver::Format {
        [self.order as u32, self.data as u32]
    }

    /// `None` for a vendor's own format, whose pixel size is not known.
    pub(super) fn from_driver([order, data]: driver::Format) -> Option<Self> {
        use ChannelType::{Unorm555, Unorm565, Unorm101010};
        let format = Self::new(ChannelOrder::numbered(order)?, ChannelType::numbered(data)?);
        let is_packed = matches!(format.data, Unorm565 | Unorm555 | Unorm101010);
        (is_packed == (format.order == ChannelOrder::Rgb)).then_some(format)
    }

    /// How many of `element` make a pixel, if it is a channel, some channels or a whole pixel.
    pub(super) fn elements_per_pixel(self, element: &'static Layout) -> Result<usize> {
        let (channel, size) = (self.data.scalar(), self.pixel_size());
        let fits = match element.element(usize::MAX).bare().kind {
            Kind::Scalar(scalar) | Kind::Vector(scalar, _) => {
                scalar as u8 == channel as u8
                    || matches!((scalar, channel), (Scalar::Ushort, Scalar::Half))
            }
            _ => element.size == size,
        };
        if !fits || !size.is_multiple_of(element.size) {
            let (count, channel) = (self.order.numbers(), channel.facts().1);
            fail!(
                InvalidInput,
                "a pixel of the format {self} is {count} `{channel}`, which `{element:?}` does not fit; \
                 use `{channel}`, or an array, a vector or a struct of {count} of them"
            );
        }
        Ok(size / element.size)
    }
}

impl fmt::Display for ImageFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.order, self.data)
    }
}
