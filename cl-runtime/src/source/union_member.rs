//! Keeps every byte of a union on NVIDIA.
//!
//! NVIDIA's compiler returns a union from a function as the first of its most aligned members. The
//! bytes that are padding in that member are lost, even where another member has data. A generic
//! kernel cannot know whether its caller's type is affected, so the typedef of such a union starts
//! with one more member, which covers the whole union and has no padding.

use crate::types::layout::{Kind, Layout, Record};

/// The C declaration of the extra member, if `record` is a union that needs one.
pub(super) fn padding_free_member(record: &Record) -> Option<String> {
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
