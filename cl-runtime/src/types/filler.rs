//! Keeps every byte of a union on NVIDIA.
//!
//! Its compiler returns a union from a function as the first of its most aligned members. What is
//! padding in that one is lost, even where another member has data. A generic kernel cannot know
//! that of its caller's type, so such a union gets a first member that has no padding.

use super::layout::{Kind, Layout, Record};

/// That member, if the record needs one.
pub(super) fn filler(record: &Record) -> Option<String> {
    if !record.is_union || !record.fields.iter().any(|field| field.layout.has_gaps()) {
        return None;
    }
    let Layout { size, align, fingerprint, .. } = Layout::record(*record);
    let words = ["uchar", "ushort", "uint", "uint2", "uint4", "uint8", "uint16", "ulong16"];
    let log = (align.ilog2() as usize).min(words.len() - 1);
    // Two anonymous unions can be alike but for their members' names, which the fingerprint covers.
    Some(format!("{} __cl_whole_{fingerprint:x}[{}]", words[log], size >> log))
}

impl Layout {
    /// Whether a value has padding, or the unused lane of a vector of three.
    pub(crate) fn has_gaps(&self) -> bool {
        match self.bare().kind {
            Kind::Vector(_, lanes) => lanes == 3,
            Kind::Array(element, _) => element.has_gaps(),
            Kind::Record(Record { fields, .. }) => {
                self.initialized < self.size || fields.iter().any(|field| field.layout.has_gaps())
            }
            _ => false,
        }
    }
}
