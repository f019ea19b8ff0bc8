//! Turns what the sanitizer has recorded into words.

use cl_syntax::Type;
use cl_syntax::tree::Span;

use super::{FaultKind, Finding, Site, Test};
use crate::{Guarded, Record};

/// Why nothing orders the two accesses of a race.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RaceCause {
    /// The work-items are of one group, and no barrier lies between the accesses.
    MissingBarrier,
    /// The other access is an asynchronous copy, and no `wait_group_events` lies between the accesses.
    MissingWait,
    /// A barrier lies between the accesses, and lacks the fence for their memory.
    WrongFence,
    /// The work-items are of different groups, which no barrier orders.
    OtherGroup,
}

/// The other access of a race.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OtherAccess {
    /// Where it is.
    pub span: Span,
    /// What it does, as in "writes it".
    pub action: String,
    /// The global id of its work-item.
    pub work_item: [usize; 3],
    /// Why it is a race.
    pub cause: RaceCause,
}

/// What a watched access has done wrong. It is the low byte of a record's `how`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum How {
    Unwritten,
    WritesReadOnly,
    NoWait,
    NoBarrier,
    NoLocalFence,
    NoGlobalFence,
    OtherGroup,
}

impl How {
    /// The same list in C. A guard's fault has 0.
    pub const DEFINITION: &str = "enum { UNWRITTEN = 1, WRITES_READ_ONLY, NO_WAIT, NO_BARRIER, NO_LOCAL_FENCE, NO_GLOBAL_FENCE, OTHER_GROUP };\n";

    pub fn of(word: u64) -> Option<Self> {
        use How::*;
        let all =
            [Unwritten, WritesReadOnly, NoWait, NoBarrier, NoLocalFence, NoGlobalFence, OtherGroup];
        all.get(usize::from(word as u8).checked_sub(1)?).copied()
    }

    pub fn is_race(self) -> bool {
        self.cause().is_some()
    }

    /// Why two accesses race, if this is a race.
    fn cause(self) -> Option<RaceCause> {
        match self {
            Self::Unwritten | Self::WritesReadOnly => None,
            Self::NoWait => Some(RaceCause::MissingWait),
            Self::NoBarrier => Some(RaceCause::MissingBarrier),
            Self::NoLocalFence | Self::NoGlobalFence => Some(RaceCause::WrongFence),
            Self::OtherGroup => Some(RaceCause::OtherGroup),
        }
    }

    /// The kind of fault, and the words that end its message.
    fn describe(self) -> (FaultKind, &'static str) {
        let race = match self {
            Self::Unwritten => return (FaultKind::Uninitialized, "which has not been written"),
            Self::WritesReadOnly => return (FaultKind::ReadOnly, "which is passed by `&`"),
            Self::NoWait => "and nothing has waited for an asynchronous copy",
            Self::NoBarrier => {
                "and a barrier is missing between that and another work-item's access"
            }
            Self::NoLocalFence => {
                "and the barrier between that and another work-item's access lacks `CLK_LOCAL_MEM_FENCE`"
            }
            Self::NoGlobalFence => {
                "and the barrier between that and another work-item's access lacks `CLK_GLOBAL_MEM_FENCE`"
            }
            Self::OtherGroup => {
                "and no barrier can order that with an access from another work-group"
            }
        };
        (FaultKind::Race, race)
    }
}

/// An argument or a variable that the sanitizer watches.
#[derive(PartialEq)]
pub(crate) struct Named {
    name: String,
    /// For each of its subscripts, the bytes of one step.
    strides: Vec<u64>,
}

impl Named {
    pub fn new(name: &str, mut ty: &Type) -> Self {
        let mut strides = Vec::new();
        let mut inner = ty.pointee().map(|pointee| &pointee.ty);
        while let Some(element) = inner.take().or(match ty.unaligned() {
            Type::Array(element, _) => Some(element),
            _ => None,
        }) {
            strides.push(element.layout().map_or(1, |layout| layout.size.max(1)));
            ty = element;
        }
        Self { name: name.into(), strides }
    }

    /// The same, as one whole without elements.
    pub fn whole(name: &str) -> Self {
        Self { name: name.into(), strides: Vec::new() }
    }

    /// What a message calls one of its bytes.
    fn at(&self, mut byte: u64) -> String {
        let mut element = self.name.clone();
        for stride in &self.strides {
            element += &format!("[{}]", byte / stride);
            byte %= stride;
        }
        if byte == 0 { format!("`{element}`") } else { format!("byte {byte} of `{element}`") }
    }
}

impl Site {
    /// What a watched access does to `what`.
    fn action(&self, what: &str) -> String {
        let is_atomic = matches!(self.test, Test::Watched { is_atomic: true });
        let does = if self.is_write { "writes" } else { "reads" };
        format!("{does} {what}{}", if is_atomic { " atomically" } else { "" })
    }
}

impl Guarded {
    /// The finding of the watched access at `site`.
    pub(super) fn explain_watched(&self, site: &Site, record: &Record) -> Option<Finding> {
        let ([_, name, byte, other], how) = (record.details(), How::of(record.how())?);
        let named = self.names.get(name as usize)?;
        let (kind, rest) = how.describe();
        let other = match how.cause() {
            Some(cause) => {
                let site = self.site(record.how() >> 8)?;
                let work_item = record.work_item_of(other)?;
                Some(OtherAccess { span: site.span, action: site.action("it"), work_item, cause })
            }
            None => None,
        };
        let race = if how.is_race() { "a race: " } else { "" };
        // No barrier fits between the read and the write of `total += 1`.
        let is_update = matches!(how, How::NoBarrier | How::OtherGroup)
            && other.as_ref().is_some_and(|other| other.span == site.span);
        let advice = if is_update { "; to update it together, use an atomic function" } else { "" };
        Some(Finding {
            kind,
            span: site.span,
            message: format!("{race}it {}, {rest}{advice}", site.action(&named.at(byte))),
            name: Some(named.name.clone()),
            index: named.strides.first().map(|stride| (byte / stride) as i64),
            length: None,
            other,
        })
    }
}
