//! Prints an array's elements, as `ndarray` does. That waits for them.

use std::fmt;

use half::f16;
use ndarray::{ArrayView, Dimension, IxDyn};

use super::{ArrayBase, Data, Geometry};
use crate::types::layout::{Kind, Scalar};
use crate::{ClType, Layout};

/// It prints the error in place of the elements if they cannot be [mapped](ArrayBase::map).
impl<S: Data<Elem: fmt::Display>, D: Dimension> fmt::Display for ArrayBase<S, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.map() {
            Ok(elements) => fmt::Display::fmt(&*elements, f),
            Err(error) => write!(f, "<{error}>"),
        }
    }
}

/// The elements as a kernel sees them, so their type needs no `Debug`, and then the shape, the strides and the offset.
impl<S: Data, D> fmt::Debug for ArrayBase<S, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let geometry @ Geometry { shape, strides, offset } = self.geometry;
        let any_rank =
            ArrayBase::<_, IxDyn>::new(&self.queue, self.data.elements().slice(..), geometry);
        match any_rank.map() {
            Ok(elements) => {
                // SAFETY: `Shown` is a transparent wrapper, and the view is used only while `elements` are mapped.
                let shown: ArrayView<Shown<S::Elem>, _> =
                    unsafe { elements.raw_view().cast().deref_into_view() };
                fmt::Display::fmt(&shown, f)?;
            }
            Err(error) => write!(f, "<{error}>")?,
        }
        write!(f, ", shape={shape:?}, strides={strides:?}, offset={offset}")
    }
}

/// An element whose `Display` follows its layout.
#[repr(transparent)]
struct Shown<T>(T);

impl<T: ClType> fmt::Display for Shown<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&Part(T::LAYOUT, std::ptr::from_ref(self).cast()), f)
    }
}

/// The layout and the address of a borrowed `ClType`, or of a part of one that is in no union.
struct Part(&'static Layout, *const u8);

impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(layout, start) = *self;
        match layout.bare().kind {
            Kind::Scalar(scalar) => number(scalar, start).fmt(f),
            Kind::Vector(lane, lanes) => {
                let lane = |index| number(lane, start.wrapping_add(index * lane.facts().3));
                f.debug_list().entries((0..lanes).map(lane)).finish()
            }
            Kind::Array(element, Some(len)) => {
                let part = |index| Self(element, start.wrapping_add(index * element.size));
                f.debug_list().entries((0..len).map(part)).finish()
            }
            Kind::Record(record) if !record.is_union => {
                let mut fields = f.debug_struct(record.name.text);
                for (field, offset) in record.placed() {
                    fields.field(field.name, &Self(field.layout, start.wrapping_add(offset)));
                }
                fields.finish()
            }
            _ => write!(f, "{layout:?} {{ .. }}"),
        }
    }
}

/// `start` is that of a [`Part`] of this type, or of one of its lanes.
fn number(scalar: Scalar, start: *const u8) -> Box<dyn fmt::Debug> {
    macro_rules! read {
        ($($scalar:ident $type:ty),+) => {
            match scalar {$(
                // SAFETY: a `ClType` has an initialized number wherever its layout has one outside a union.
                Scalar::$scalar => Box::new(unsafe { start.cast::<$type>().read_unaligned() }),
            )+}
        };
    }
    read!(Char i8, Uchar u8, Short i16, Ushort u16, Int i32, Uint u32, Long i64, Ulong u64, Half f16, Float f32, Double f64)
}
