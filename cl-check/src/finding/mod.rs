//! Turns what a work-item has recorded into words.

use std::sync::Arc;

use cl_syntax::tree::Span;
use cl_syntax::{Binary, Number};

use crate::{GuardReason, Guarded, Record};

mod sanitized;

pub(crate) use sanitized::{How, Named};
pub use sanitized::{OtherAccess, RaceCause};

/// What a work-item has done wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// It has read outside an argument, a variable or an array, or through a null pointer.
    Read,
    /// It has written there.
    Write,
    /// It has accessed memory at an address that is not aligned for the type.
    Misaligned,
    /// It has reached a barrier without the rest of its group.
    Barrier,
    /// It has called a function on an image whose format or sampler does not suit that function.
    ImageFormat,
    /// The sanitizer has found that it races with another work-item.
    Race,
    /// The sanitizer has found that it reads local memory or a private variable that has not been written.
    Uninitialized,
    /// The sanitizer has found that its signed arithmetic overflows.
    Overflow,
    /// The sanitizer has found that it divides an integer by zero.
    DivisionByZero,
    /// The sanitizer has found that it writes an argument that is passed by `&`.
    ReadOnly,
}

/// One guard.
pub(crate) struct Site {
    pub span: Span,
    pub is_write: bool,
    pub test: Test,
    pub reason: GuardReason,
}

/// What a guard tests, which gives the recorded index and length their meaning.
#[derive(Clone)]
pub(crate) enum Test {
    /// Both count elements.
    Element,
    /// Both count bytes.
    Bytes,
    /// The index counts bytes, and the length is the alignment.
    Alignment,
    /// Both are along this axis of an `ARRAY`.
    Axis(u64),
    /// Both are along this axis of an image.
    Pixel(usize),
    /// This function suits the image's format.
    Format(Arc<str>),
    /// This function and its coordinates suit the sampler.
    Sampler(Arc<str>),
    /// The whole group calls this function.
    Together(Arc<str>),
    /// The sanitizer watches this access. The tag is the number of a [`Named`], and the index counts bytes.
    Watched { is_atomic: bool },
    /// The two are the operands of this operator, unless those are vectors.
    Overflow(Binary, Number),
    /// The divisor is not zero.
    Divisor,
    /// The length is the most barriers that the sanitizer can count.
    BarrierCount,
}

/// An argument, a variable, or an array inside one of those.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Object {
    pub name: String,
    /// The size of its elements, or 1 if it has none.
    pub unit: u64,
    /// Whether it is inside something that a pointer can lie outside of.
    pub is_part: bool,
}

/// One fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Its kind.
    pub kind: FaultKind,
    /// Where it is.
    pub span: Span,
    /// What has happened, as a sentence about the kernel that starts with "it".
    pub message: String,
    /// The argument, the variable or the array.
    pub name: Option<String>,
    /// The element that was accessed.
    pub index: Option<i64>,
    /// How many elements there are, if it is past those.
    pub length: Option<u64>,
    /// The other access, if it is a race.
    pub other: Option<OtherAccess>,
}

impl Guarded {
    fn site(&self, number: u64) -> Option<&Site> {
        self.sites.get((number as usize).checked_sub(1)?)
    }

    /// The fault in a complete `record`, unless no launch of this kernel can have written that.
    pub fn explain(&self, record: &Record) -> Option<Finding> {
        let [site, tag, index, length] = record.details();
        let site @ Site { span, is_write, test, .. } = self.site(site)?;
        // A pointer's tag is twice the number of its object, and 1 more unless the pointer is null.
        let object = (tag as usize / 2).checked_sub(1).and_then(|object| self.objects.get(object));
        let (name, unit) = object.map_or(("", 1), |object| (&object.name, object.unit.max(1)));
        let (index, length) = match (test, index as i64) {
            (Test::Bytes, byte @ ..0) => (byte.div_euclid(unit as i64), length / unit),
            // An access that starts inside is shown at the first element that is not there.
            (Test::Bytes, byte) => {
                ((byte as u64).max(length).div_euclid(unit) as i64, length / unit)
            }
            (_, index) => (index, length),
        };
        let (access, does) =
            if *is_write { (FaultKind::Write, "writes") } else { (FaultKind::Read, "reads") };
        let elements = if length == 1 { "1 element".into() } else { format!("{length} elements") };
        let (kind, message) = match test {
            Test::Element | Test::Bytes if object.is_none() => {
                (access, format!("it {does} through a null pointer"))
            }
            Test::Element | Test::Bytes if tag % 2 == 0 => {
                (access, format!("it {does} `{name}[{index}]`, and `{name}` is null"))
            }
            Test::Element | Test::Bytes if length == 0 && object?.is_part => (
                access,
                format!("it {does} in `{name}`, which is part of an element that is out of bounds"),
            ),
            Test::Element | Test::Bytes => {
                (access, format!("it {does} `{name}[{index}]`, and `{name}` has {elements}"))
            }
            Test::Alignment => (
                FaultKind::Misaligned,
                format!(
                    "it {does} at byte {index} of `{name}`, which is not aligned to the {length} bytes that this type needs"
                ),
            ),
            Test::Axis(axis) => (
                access,
                format!("it {does} `{name}` at index {index} of axis {axis}, which has {elements}"),
            ),
            Test::Pixel(axis) => (
                access,
                format!(
                    "it {does} `{name}` at {} = {index}, and the image has {length} pixels along that axis",
                    ["x", "y", "z"][*axis]
                ),
            ),
            Test::Format(function) => {
                let pixels =
                    ["floats", "signed integers", "unsigned integers"].get(index as usize)?;
                (
                    FaultKind::ImageFormat,
                    format!(
                        "it calls `{function}` on `{name}`, whose pixels are {pixels} to a kernel"
                    ),
                )
            }
            Test::Sampler(function) => (
                FaultKind::ImageFormat,
                format!(
                    "it calls `{function}` on `{name}` with a sampler that does not suit it; integer pixels cannot be interpolated, \
                 integer coordinates cannot be interpolated or normalized, and repeating needs normalized coordinates"
                ),
            ),
            Test::Together(function) => (
                FaultKind::Barrier,
                format!("it reaches this `{function}` with only a part of its group"),
            ),
            Test::Watched { .. } => return self.explain_watched(site, record),
            Test::Overflow(operator, ty) => {
                let (sign, b) = (operator.spelling(), length as i64);
                let what = if ty.lanes == 1 {
                    format!("{index} {sign} {b}")
                } else {
                    format!("a `{sign}` on vectors")
                };
                (FaultKind::Overflow, format!("it computes {what}, which overflows `{ty}`"))
            }
            Test::Divisor => (FaultKind::DivisionByZero, "it divides an integer by zero".into()),
            Test::BarrierCount => (
                FaultKind::Barrier,
                format!(
                    "it passes more than {length} barriers, which is all that the sanitizer can count on this grid"
                ),
            ),
        };
        Some(Finding {
            kind,
            span: *span,
            message,
            name: object.map(|object| object.name.clone()),
            index: (kind == access).then_some(index),
            length: (kind == access).then_some(length),
            other: None,
        })
    }
}
