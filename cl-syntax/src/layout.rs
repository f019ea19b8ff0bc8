//! Sizes, alignments and offsets, by the rules of OpenCL C and of the compilers built on clang.

use crate::{Length, Record, Tag, Type};

/// The size and alignment of a type, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The size.
    pub size: u64,
    /// The alignment.
    pub align: u64,
}

/// No type is taken to be larger, which keeps sums of sizes in bits from overflowing.
const LARGEST: u64 = 1 << 42;

impl Length {
    fn known(&self) -> Option<u64> {
        match *self {
            Self::Known(number) => Some(number).filter(|&number| number <= LARGEST),
            _ => None,
        }
    }
}

impl Type {
    /// Its layout on a 64-bit device, unless that rests on something unknown.
    pub fn layout(&self) -> Option<Layout> {
        let natural = |size| Some(Layout { size, align: size.min(128) });
        match self {
            Self::Scalar(scalar) | Self::Atomic(_, scalar) => natural(scalar.size()),
            Self::Vector(scalar, lanes) => {
                natural(scalar.size() * u64::from(lanes.next_power_of_two()))
            }
            Self::Enum(definition) if definition.unknown_size.is_none() => {
                natural(definition.underlying.size())
            }
            Self::Pointer(_) => natural(8),
            Self::Unportable(_, size @ 1..) => Some(Layout { size: *size, align: (*size).min(16) }),
            Self::Record(record) => Some(record.layout.as_ref()?.0),
            Self::Aligned(inner, align) => {
                Some(Layout { align: align.known()?, ..inner.layout()? })
            }
            Self::Array(element, length) => {
                let Layout { size, align } = element.layout()?;
                let length = if *length == Length::Missing { 0 } else { length.known()? };
                let size = size.checked_mul(length).filter(|&size| size <= LARGEST)?;
                Some(Layout { size: size.next_multiple_of(align), align })
            }
            _ => None,
        }
    }
}

/// A record's layout, and the byte at which each field starts.
pub(crate) fn lay_out(record: &Record) -> Option<(Layout, Vec<u64>)> {
    let attribute = |aligned: &Option<Length>| aligned.as_ref().map_or(Some(1), Length::known);
    let cap = record.pack.unwrap_or(u64::MAX);
    let mut record_align = attribute(&record.aligned)?;
    let mut offsets = Vec::new();
    // Positions are in bits, for the sake of bit-fields.
    let mut end: u64 = 0;
    for field in &record.fields {
        let natural = field.ty.layout()?;
        let unattributed = if field.packed { 1 } else { natural.align };
        let align = unattributed.max(attribute(&field.aligned)?).min(cap);
        let free = if record.kind == Tag::Union { 0 } else { end };
        let (start, width) = match &field.bits {
            None => (free.next_multiple_of(8 * align), 8 * natural.size),
            Some(width) => {
                let (width, unit) = (width.known()?, 8 * natural.align);
                let may_straddle = field.packed || record.pack.is_some();
                let straddles = free % unit + width > 8 * natural.size;
                let boundary = match () {
                    _ if width == 0 => unit,
                    _ if field.aligned.is_some() || straddles && !may_straddle => 8 * align,
                    _ => 1,
                };
                (free.next_multiple_of(boundary), width)
            }
        };
        if field.bits.is_none() || !field.name.is_empty() {
            record_align = record_align.max(align);
        }
        offsets.push(start / 8);
        end = end.max(start + width);
        if end > 8 * LARGEST {
            return None;
        }
    }
    let size = end.div_ceil(8).next_multiple_of(record_align);
    Some((Layout { size, align: record_align }, offsets))
}
