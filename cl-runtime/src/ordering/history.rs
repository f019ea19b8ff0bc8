//! What a new command on an allocation depends on: the earlier commands that it may have to wait
//! for, and the maps that may forbid it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::{Stamp, Timeline};
use crate::Result;
use crate::driver::Gates;
use crate::error::fail;
use crate::sync::lock;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// The bytes of an allocation that a command counts as using: those of its sub-buffer, or all of
/// them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub const WHOLE: Self = Self { start: 0, end: usize::MAX };

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// What one command does to one allocation.
#[derive(Clone, Copy)]
pub(crate) struct Touch<'a> {
    pub(super) history: &'a History,
    pub(super) access: Access,
    span: Span,
    /// Whether the command ends a map or a loan, and so is allowed while maps are in force.
    pub(super) ignores_maps: bool,
}

impl Touch<'_> {
    #[inline]
    pub fn within(self, span: Span) -> Self {
        Self { span, ..self }
    }

    pub fn despite_maps(self) -> Self {
        Self { ignores_maps: true, ..self }
    }

    /// Visits the commands that must end before this one starts.
    pub(super) fn conflicts(self, visit: impl FnMut(&Stamp) -> Result<()>) -> Result<()> {
        let uses = lock(&self.history.uses);
        let readers = if self.access == Access::Write { &uses.readers[..] } else { &[] };
        let earlier = uses.writers.iter().chain(readers);
        earlier.filter(|one| one.span.overlaps(self.span)).map(|one| &one.stamp).try_for_each(visit)
    }

    /// Records the command, which has been ordered after its conflicts.
    ///
    /// An earlier use is dropped if waiting for the new command also waits for that use.
    pub(super) fn record(self, stamp: Stamp, timeline: &Arc<Timeline>) {
        let Uses { writers, readers } = &mut *lock(&self.history.uses);
        let list = if self.access == Access::Write {
            readers.retain(|earlier| !self.span.covers(earlier.span));
            writers.retain(|earlier| !self.span.covers(earlier.span));
            writers
        } else {
            let mut latest = readers.iter().rev().take(RECENT_READERS);
            if let Some(age) =
                latest.position(|one| one.stamp.precedes(timeline) && self.span.covers(one.span))
            {
                readers.swap_remove(readers.len() - 1 - age);
            }
            readers
        };
        if list.len() == list.capacity() {
            list.retain(|earlier| !earlier.stamp.has_ended());
            // With the capacity at least twice the length, these sweeps cost a constant time per
            // command.
            list.reserve(list.len());
        }
        list.push(Use { stamp, span: self.span });
    }
}

/// A new reader replaces an earlier reader on its in-order queue, if that is among the latest
/// eight.
const RECENT_READERS: usize = 8;

#[derive(Default)]
pub(crate) struct History {
    uses: Mutex<Uses>,
    /// How many maps are in force, indexed by their `Access`.
    maps: [AtomicUsize; 2],
    /// Whether the allocation has been split into mutable slices, which several threads may use at
    /// once.
    is_split: AtomicBool,
}

/// The commands that may still run. One is left out if a later command in these lists waits for it.
#[derive(Default)]
struct Uses {
    writers: Vec<Use>,
    readers: Vec<Use>,
}

impl Uses {
    fn stamps(&self) -> impl Iterator<Item = &Stamp> {
        self.writers.iter().chain(&self.readers).map(|one| &one.stamp)
    }
}

struct Use {
    stamp: Stamp,
    span: Span,
}

impl History {
    #[inline]
    pub fn touch(&self, access: Access) -> Touch<'_> {
        Touch { history: self, access, span: Span::WHOLE, ignores_maps: false }
    }

    /// Marks the allocation as split. `Relaxed` is enough, because another thread gets a slice only
    /// through an operation that synchronizes.
    pub fn split(&self) {
        self.is_split.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_split(&self) -> bool {
        self.is_split.load(Ordering::Relaxed)
    }

    /// Marks the allocation as no longer split, and says whether a map is still in force.
    #[inline]
    pub fn reunite(&mut self) -> bool {
        *self.is_split.get_mut() = false;
        self.maps.iter_mut().any(|count| *count.get_mut() > 0)
    }

    /// Whether each recorded command has ended, or would run before a new command of `timeline` anyway.
    pub fn has_ended_but_on(&self, timeline: Option<&Arc<Timeline>>) -> bool {
        lock(&self.uses)
            .stamps()
            .all(|stamp| timeline.is_some_and(|own| stamp.precedes(own)) || stamp.has_ended())
    }

    /// The recorded commands that have not ended.
    pub(super) fn running(&self) -> Vec<Stamp> {
        lock(&self.uses).stamps().filter(|stamp| !stamp.has_ended()).cloned().collect()
    }

    /// Waits for the recorded commands, and calls `work` before another command can be recorded.
    ///
    /// It does neither if one of the `gates` is closed, since a command may be stuck behind that
    /// gate.
    pub(super) fn when_idle(&self, gates: &Gates, work: impl FnOnce()) -> Result<()> {
        let uses = lock(&self.uses);
        if gates.any_is_closed() {
            return Ok(());
        }
        uses.stamps().try_for_each(Stamp::wait).map(|()| work())
    }

    pub fn add_map(&self, access: Access) {
        self.maps[access as usize].fetch_add(1, Ordering::AcqRel);
    }

    pub fn remove_map(&self, access: Access) {
        self.maps[access as usize].fetch_sub(1, Ordering::AcqRel);
    }

    /// Refuses a command that OpenCL forbids while the maps are in force.
    #[inline]
    pub fn check_maps(&self, access: Access) -> Result<()> {
        let is_mapped = |how: Access| self.maps[how as usize].load(Ordering::Acquire) > 0;
        if is_mapped(Access::Write) || access == Access::Write && is_mapped(Access::Read) {
            return still_mapped();
        }
        Ok(())
    }
}

#[cold]
fn still_mapped() -> Result<()> {
    fail!(
        Mapped,
        "the buffer is still mapped, by a guard on another part of it or one that was forgotten; \
         drop the guard, or use the whole buffer by `&mut`, which unmaps it"
    )
}
