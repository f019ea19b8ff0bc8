//! Tells the sanitizer of each access to memory that it watches.

use cl_syntax::tree::{ExprId, Span, VariableId};
use cl_syntax::{Space, Type};

use super::side;
use crate::Result;
use crate::finding::Test;
use crate::print::place::Place;
use crate::print::types::{qualifier, to_memory};
use crate::print::{Check, Printer};

/// What an access does. `marks.cl` has the same list.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::print) enum Use {
    Read,
    ReadParts,
    Write,
    AtomicRead,
    AtomicUpdate,
    AtomicSet,
}

/// How a place is reached.
#[derive(Clone, Copy)]
pub(in crate::print) enum Origin {
    Variable(VariableId),
    /// Through the value of this expression.
    Pointer(ExprId, Option<Space>),
    String,
}

/// Some lanes of a vector, which have no address of their own.
#[derive(Clone)]
pub(in crate::print) struct Lanes {
    /// The lvalue of the vector.
    pub vector: String,
    pub picked: Vec<u8>,
}

/// The bytes of one access.
pub(in crate::print) struct Footprint {
    pub origin: Origin,
    pub span: Span,
    /// Code for a pointer.
    pub address: String,
    /// Where each run of bytes starts, from that pointer on.
    pub offsets: Vec<u64>,
    /// Code for the bytes in each run.
    pub width: String,
    /// A power of two that divides each run's address and its width.
    pub grain: u64,
}

impl Footprint {
    fn of(place: &Place, is_write: bool) -> Self {
        let (Place { origin, span, align, .. }, ty) = (place, &place.value_type);
        let (lvalue, offsets, width) = match (&place.lanes, ty.number()) {
            (Some(Lanes { vector, picked }), Some(number)) => {
                let size = number.scalar.size();
                (vector, picked.iter().map(|&lane| u64::from(lane) * size).collect(), Some(size))
            }
            // A read of three lanes does not need the fourth.
            (_, Some(number)) if number.lanes == 3 && !is_write => {
                (&place.lvalue, vec![0], Some(3 * number.scalar.size()))
            }
            _ if ty.holds_pointers() => (&place.lvalue, vec![0], None),
            _ => (&place.lvalue, vec![0], ty.layout().map(|layout| layout.size)),
        };
        Self {
            origin: *origin,
            span: *span,
            address: format!("&{lvalue}"),
            offsets,
            width: width.map_or(format!("sizeof({lvalue})"), |width| width.to_string()),
            grain: 1 << (align | width.unwrap_or(0)).trailing_zeros(),
        }
    }
}

/// The memory that the sanitizer watches an access in.
#[derive(Clone, Copy)]
enum Watched {
    Marks(VariableId),
    Private,
    Shadow(Space),
    Generic,
}

impl Printer<'_> {
    fn watched(&self, origin: Origin) -> Option<Watched> {
        let watch = self.watch.as_ref().filter(|_| !self.frame.is_constant)?;
        let may_be_written = |pointer: ExprId| {
            self.options.entry.has_aliases
                || self.tree[pointer].is_place()
                || self.report.pointers.to_written.contains(&pointer)
        };
        match origin {
            Origin::Variable(id) if self.has_marks(id) => Some(Watched::Marks(id)),
            Origin::Variable(id) => {
                self.tree[id].ty.space.filter(|&space| space == Space::Local).map(Watched::Shadow)
            }
            Origin::Pointer(_, None) if self.tree.has_generic_pointers && watch.may_have_shadow => {
                Some(Watched::Generic)
            }
            Origin::Pointer(_, None) => watch.has_lodged_marks.then_some(Watched::Private),
            Origin::Pointer(pointer, Some(space)) => {
                let has_shadow =
                    space == Space::Local || space == Space::Global && may_be_written(pointer);
                (has_shadow && watch.may_have_shadow).then_some(Watched::Shadow(space))
            }
            Origin::String => None,
        }
    }

    /// Whether a write needs its bytes in a variable, for [`Printer::watching`].
    pub(in crate::print) fn compares_writes(&self, origin: Origin) -> bool {
        matches!(self.watched(origin), Some(Watched::Shadow(_) | Watched::Generic))
    }

    /// A new variable for the `bytes` of such a write, of the type `name`.
    pub(in crate::print) fn value_variable(&mut self, name: &str, bytes: u64) -> String {
        self.watch().value_bytes = self.watch().value_bytes.saturating_add(bytes);
        self.temporary(name)
    }

    /// What goes in front of the statement that makes an access: nothing, or an `if` that tells the sanitizer.
    ///
    /// `id` is the expression that makes the access, if that is a read. `value` is the variable that holds what is written.
    pub(in crate::print) fn watching(
        &mut self,
        id: Option<ExprId>,
        footprint: &Footprint,
        kind: Use,
        value: Option<&str>,
    ) -> Result<String> {
        let Footprint { origin, span, address, offsets, width, grain } = footprint;
        let Some(watched) = self.watched(*origin) else { return Ok(String::new()) };
        let spaces = match watched {
            Watched::Shadow(space) => vec![space],
            // A shadow of local memory needs barriers, and a kernel without such memory may have its groups padded.
            Watched::Generic if !self.survey.has_local_memory() => vec![Space::Global],
            Watched::Generic => vec![Space::Global, Space::Local],
            Watched::Marks(_) | Watched::Private => Vec::new(),
        };
        let is_atomic = matches!(kind, Use::AtomicRead | Use::AtomicUpdate | Use::AtomicSet);
        let is_write = matches!(kind, Use::Write | Use::AtomicUpdate | Use::AtomicSet);
        let is_quiet = matches!(watched, Watched::Shadow(Space::Local))
            && id.is_some_and(|id| self.watch().quiet_reads.contains(&id));
        for space in spaces {
            let planes = self.watch().planes[side(space)].get_or_insert_default();
            planes.grain = planes.grain.min(*grain);
            planes.has_atomics |= is_atomic;
            planes.has_writes |= kind == Use::Write;
            planes.has_reads |= !is_atomic && !is_write && !is_quiet;
        }
        let site = self.sanitizer_site(*span, is_write, Test::Watched { is_atomic });
        let kind = ["READ", "READ_PARTS", "WRITE", "ATOMIC_READ", "ATOMIC_UPDATE", "ATOMIC_SET"]
            [kind as usize];
        let mut calls = Vec::new();
        for (index, offset) in offsets.iter().enumerate() {
            let bytes = value.map_or("0".into(), |value| {
                format!("(private uchar *)&{value} + {index} * {width}")
            });
            let it = |width: &str| {
                format!("(use){{ {site}, {kind}, {}, {width}, {bytes} }}", u8::from(is_quiet))
            };
            let at = |space| format!("({}char *){address} + {offset}", qualifier(space));
            calls.push(match watched {
                Watched::Marks(id) => self.tracking(id, &at(None), width, it)?,
                Watched::Private => {
                    format!("watch_private(s, (private char *)({}), {})", at(None), it(width))
                }
                Watched::Generic => format!("watch_generic(s, {}, {})", at(None), it(width)),
                Watched::Shadow(space) => {
                    format!(
                        "watch_{}(s, (size_t)({}), {})",
                        space.keyword(),
                        at(Some(space)),
                        it(width)
                    )
                }
            });
        }
        Ok(format!("if ({}) ", calls.join(" && ")))
    }

    /// What goes in front of an atomic access to `place`.
    pub(in crate::print) fn watching_atomic(&mut self, place: &Place, kind: Use) -> Result<String> {
        self.watching(None, &Footprint::of(place, true), kind, None)
    }

    /// Whether a read of `place` needs a statement of its own.
    pub(in crate::print) fn is_watched(&self, place: &Place) -> bool {
        self.watched(place.origin).is_some()
    }

    /// The statement that reads `place` into `variable`, for the expression `id`.
    pub(in crate::print) fn reading(
        &mut self,
        id: ExprId,
        place: &Place,
        variable: &str,
    ) -> Result<String> {
        let has_parts = matches!(place.value_type.unaligned(), Type::Record(_) | Type::Array(..));
        let kind = if has_parts { Use::ReadParts } else { Use::Read };
        let watching = self.watching(Some(id), &Footprint::of(place, false), kind, None)?;
        Ok(format!("{watching}{variable} = {};", place.read()))
    }

    /// The statement that writes `code` to `place`.
    pub(in crate::print) fn writing(&mut self, place: &Place, code: String) -> Result<String> {
        let (lvalue, ty, is_whole) = (&place.lvalue, &place.value_type, place.lanes.is_none());
        let (code, footprint) =
            (if is_whole { to_memory(code, ty) } else { code }, Footprint::of(place, true));
        if !self.compares_writes(place.origin) {
            return Ok(format!(
                "{}{lvalue} = {code};",
                self.watching(None, &footprint, Use::Write, None)?
            ));
        }
        let name = match is_whole {
            true => self.types.in_memory(ty.unaligned(), place.span)?,
            false => self.types.of_value(ty, place.span)?,
        };
        let value = self.value_variable(&name, ty.layout().map_or(0, |layout| layout.size));
        let watching = self.watching(None, &footprint, Use::Write, Some(&value))?;
        Ok(format!("{{ {value} = {code}; {watching}{lvalue} = {value}; }}"))
    }

    /// Code for the old value of a place that the expression `id` updates. The sanitizer sees that read by itself.
    pub(in crate::print) fn read_for_update(
        &mut self,
        id: ExprId,
        place: &mut Place,
    ) -> Result<String> {
        if !self.is_sanitized() {
            return Ok(place.read());
        }
        let (old, checks) = (self.zeroed_for(id)?, place.checks.clone());
        let read = self.reading(id, place, &old)?;
        self.guarded(checks, true, &read);
        // The write needs the same guards, which are not to be counted twice.
        place
            .checks
            .iter_mut()
            .for_each(|Check { reason, .. }| *reason = crate::GuardReason::Sanitizer);
        Ok(old)
    }
}
