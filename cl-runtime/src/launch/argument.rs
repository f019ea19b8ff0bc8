//! The arguments of one launch, as the kernel's function hands them over.

use std::marker::PhantomData;

use super::local::Local;
use crate::image_kind::ImageKind;
use crate::kernel::declared::MacroValue;
use crate::memory::Region;
use crate::memory::image::Pixels;
use crate::ordering::{Access, Touch};
use crate::types::layout::{Kind, Scalar};
use crate::types::number::{Computable, Definable, Number};
use crate::{ChannelType, ClType, Image, Layout, Readable, Sampler, Writable};

/// A fact about an image or a sampler that decides which built-in functions may be called on it.
#[derive(Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "each is the `is_…()` of that name in a contract")]
pub enum Quality {
    Float,
    Int,
    Uint,
    Linear,
    Normalized,
}

/// One argument, with its type erased. The kernel's parameter has the type.
#[derive(Clone)]
pub struct Argument<'a>(pub(super) Payload<'a>);

#[derive(Clone)]
#[repr(u64)] // A tag of its own is quicker to test than one that is hidden in `Number`'s.
pub(super) enum Payload<'a> {
    /// It is a pointer and no slice of bytes, because a value's padding is uninitialized.
    Value(*const u8, PhantomData<&'a u8>),
    Memory(Region<'a>, Access),
    /// The `None` of an optional pointer.
    Null,
    Image(Pixels<'a>, Access),
    Sampler(Sampler),
    /// The number of elements.
    Local(usize),
    /// A computed number or a macro's integer, and its bytes in the parameter's type.
    Number(Number, [u8; 8]),
    /// The text of a macro.
    Text(&'a str),
}

impl<'a> Argument<'a> {
    /// A parameter by value.
    #[inline]
    pub fn value<T: ClType>(value: &'a T) -> Self {
        Self(Payload::Value(std::ptr::from_ref(value).cast(), PhantomData))
    }

    /// A `&[T]` parameter.
    #[inline]
    pub fn read<T: ClType>(memory: Option<&'a (dyn Readable<T> + '_)>) -> Self {
        Self(memory.map_or(Payload::Null, |memory| Payload::Memory(memory.region(), Access::Read)))
    }

    /// A `&mut [T]` parameter.
    #[inline]
    pub fn write<T: ClType>(memory: Option<&'a mut (dyn Writable<T> + '_)>) -> Self {
        Self(
            memory.map_or(Payload::Null, |memory| {
                Payload::Memory(memory.region_mut(), Access::Write)
            }),
        )
    }

    /// A `read_only` image.
    pub fn read_image<K: ImageKind>(image: &'a Image<K>) -> Self {
        Self(Payload::Image(image.pixels(), Access::Read))
    }

    /// A `write_only` or `read_write` image.
    pub fn write_image<K: ImageKind>(image: &'a mut Image<K>) -> Self {
        Self(Payload::Image(image.pixels(), Access::Write))
    }

    /// A `sampler_t`.
    pub fn sampler(sampler: Sampler) -> Self {
        Self(Payload::Sampler(sampler))
    }

    /// A `Local<T>` parameter.
    #[inline]
    pub fn local<T: ClType>(local: Local<T>) -> Self {
        Self(Payload::Local(local.len()))
    }

    /// A parameter that becomes a macro.
    #[inline]
    pub fn define<T: Definable>(value: T) -> Self {
        Self(Payload::Number(value.number(), [0; 8]))
    }

    /// A `&str` that becomes a macro.
    #[inline]
    pub fn text(text: &'a str) -> Self {
        Self(Payload::Text(text))
    }

    /// A number that is still to be computed.
    #[inline]
    pub fn computed<T: Computable>() -> Self {
        Self(Payload::Number(Number::Integer(0), [0; 8]))
    }

    /// Gives a computed argument its value, and says whether that fits.
    #[inline]
    pub(super) fn complete(&mut self, number: Number, layout: &Layout) -> bool {
        let payload = match (&self.0, layout.kind) {
            (Payload::Local(_), _) => {
                let len = number
                    .convert(Scalar::Ulong)
                    .and_then(|bytes| u64::from_ne_bytes(bytes).try_into().ok());
                len.map(Payload::Local)
            }
            (_, Kind::Scalar(scalar)) => number.convert(scalar).map(|bytes| {
                // Other contracts must see what the kernel will.
                let exact = match (scalar, number) {
                    (Scalar::Float, _) => Number::Single(number.float() as f32),
                    (Scalar::Double, _) => Number::Double(number.float()),
                    (_, Number::Integer(_)) => number,
                    _ => Number::Integer(number.float() as i128),
                };
                Payload::Number(exact, bytes)
            }),
            _ => None,
        };
        payload.map(|payload| self.0 = payload).is_some()
    }

    /// The buffer or slice that it is, and what the kernel may do to that.
    #[inline]
    pub(super) fn memory(&self) -> Option<(Region<'a>, Access)> {
        match self.0 {
            Payload::Memory(region, access) => Some((region, access)),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self.0 {
            Payload::Memory(region, _) => region.len,
            Payload::Local(len) => len,
            _ => 0,
        }
    }

    /// An image's size along one axis.
    #[inline]
    pub(super) fn extent(&self, axis: usize) -> usize {
        match self.0 {
            Payload::Image(pixels, _) => pixels.description.size[axis],
            _ => 0,
        }
    }

    #[inline]
    pub(super) fn has(&self, quality: Quality) -> bool {
        use ChannelType::{I8, I16, I32, U8, U16, U32};
        match (&self.0, quality) {
            (Payload::Sampler(sampler), Quality::Linear) => sampler.is_linear,
            (Payload::Sampler(sampler), Quality::Normalized) => sampler.is_normalized,
            (Payload::Image(pixels, _), _) => {
                quality
                    == match pixels.description.format.data {
                        I8 | I16 | I32 => Quality::Int,
                        U8 | U16 | U32 => Quality::Uint,
                        _ => Quality::Float,
                    }
            }
            _ => false,
        }
    }

    #[inline]
    pub(super) fn number(&self) -> Number {
        match self.0 {
            Payload::Number(number, _) => number,
            _ => Number::Integer(0),
        }
    }

    #[inline]
    pub(super) fn macro_value(&self) -> MacroValue<'a> {
        match self.0 {
            Payload::Text(text) => MacroValue::Text(text.into()),
            _ => MacroValue::of(self.number()),
        }
    }

    /// What the launch does to the argument's whole allocation, if it has one.
    #[inline]
    pub(super) fn touch(&self) -> Option<Touch<'a>> {
        match self.0 {
            Payload::Memory(Region { allocation, .. }, access)
            | Payload::Image(Pixels { allocation, .. }, access) => {
                Some(allocation.history.touch(access))
            }
            _ => None,
        }
    }
}
