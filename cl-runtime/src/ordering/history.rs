//! The commands that an allocation's next user may have to wait for, and the maps that forbid one.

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

/// The bytes of the object through which a command reaches an allocation: a sub-buffer, or all.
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
    /// It ends a map or a loan, and so no map forbids it.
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
        uses.writers
            .iter()
            .chain(readers)
            .filter(|one| one.span.overlaps(self.span))
            .map(|one| &one.stamp)
            .try_for_each(visit)
    }

    /// Notes the command, which was ordered after its conflicts.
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
            // Room for as many again keeps the cost of these sweeps constant per command.
            list.reserve(list.len());
        }
        list.push(Use { stamp, span: self.span });
    }
}

/// How many readers are searched for one that a new reader stands in for.
const RECENT_READERS: usize = 8;

#[derive(Default)]
pub(crate) struct History {
    uses: Mutex<Uses>,
    /// How many maps are in force, for reading and for writing.
    maps: [AtomicUsize; 2],
    /// Parts of it have been lent separately, so two threads may use it in ways that conflict.
    is_split: AtomicBool,
}

/// The commands that may still run, less those that a later one in here has waited for.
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

    /// Handing a part to another thread is what publishes this.
    pub fn split(&self) {
        self.is_split.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_split(&self) -> bool {
        self.is_split.load(Ordering::Relaxed)
    }

    /// Notes that no part is lent any more, and says whether a map is still in force.
    #[inline]
    pub fn reunite(&mut self) -> bool {
        *self.is_split.get_mut() = false;
        self.maps.iter_mut().any(|count| *count.get_mut() > 0)
    }

    /// Whether each command that it knows of has ended.
    pub fn is_idle(&self) -> bool {
        lock(&self.uses).stamps().all(Stamp::has_ended)
    }

    /// The commands that it knows of, and that have not ended.
    pub(super) fn running(&self) -> Vec<Stamp> {
        lock(&self.uses).stamps().filter(|stamp| !stamp.has_ended()).cloned().collect()
    }

    /// Waits for the commands that it knows of, and calls `work` before another can be recorded.
    ///
    /// It does neither if one of them may be stuck behind one of the `gates`.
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
