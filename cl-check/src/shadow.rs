//! The memory in which a sanitized kernel keeps its witnesses. [`print`](crate::print) says what those are.
//!
//! It is one buffer of words with three parts:
//!
//! 1. For each shadow of local memory, how many work-items are using it.
//! 2. The shadow of the global memory that the kernel may write.
//! 3. The pool of shadows of local memory.
//!
//! A shadow consists of *planes*, each of which has one word for each cell of the memory.

use std::ops::Range;

use crate::Facts;

/// The widest cell. A write's value has to fit in half a word.
const WIDEST: u64 = 4;

/// The planes of one shadow: two for each kind of access that the kernel has, and one for the values of writes.
#[derive(Clone, Copy)]
pub(crate) struct Planes {
    /// The bytes of a cell.
    pub grain: u64,
    pub has_writes: bool,
    pub has_reads: bool,
    pub has_atomics: bool,
}

impl Default for Planes {
    fn default() -> Self {
        Self { grain: WIDEST, has_writes: false, has_reads: false, has_atomics: false }
    }
}

impl Planes {
    pub fn count(self) -> u64 {
        3 * u64::from(self.has_writes)
            + 2 * (u64::from(self.has_reads) + u64::from(self.has_atomics))
    }

    /// Code for the first plane of writes, of reads and of atomics. It is -1 for those that there are not.
    pub fn firsts(self) -> String {
        let count = self.count() as i64;
        let kinds = [
            (self.has_writes, 0),
            (self.has_reads, 3 * i64::from(self.has_writes)),
            (self.has_atomics, count - 2),
        ];
        kinds.map(|(is_there, first)| if is_there { first } else { -1 }.to_string()).join(", ")
    }

    /// So many bytes, rounded up so that what follows them starts in a cell of its own.
    pub fn padded(bytes: u64) -> u64 {
        bytes.next_multiple_of(WIDEST)
    }
}

/// What a sanitized text needs as its last argument.
#[derive(Clone)]
pub struct Shadow {
    pub(crate) global: Planes,
    pub(crate) local: Option<Planes>,
    /// The index of each parameter that is watched, and whether it is in local memory.
    pub(crate) parameters: Vec<(usize, bool)>,
    /// The bytes of the kernel's own local variables, which come first in their shadow.
    pub(crate) variable_bytes: u64,
}

/// The memory that one argument reaches.
#[derive(Clone, Default)]
pub struct Reach {
    /// Any number that tells its buffer from the others.
    pub buffer: usize,
    /// Its bytes in that buffer. For local memory they start at 0.
    pub bytes: Range<u64>,
    /// Whether it is borrowed with `&mut`.
    pub is_writable: bool,
}

impl Reach {
    /// Whether both have some byte, and one may write it.
    pub fn is_alias_of(&self, other: &Self) -> bool {
        self.buffer == other.buffer
            && self.bytes.start.max(other.bytes.start) < self.bytes.end.min(other.bytes.end)
            && (self.is_writable || other.is_writable)
    }
}

/// The size of a [`Shadow`] for one launch.
pub struct ShadowSize {
    /// How many words it has.
    pub words: u64,
    /// How many of the first of those must be zero.
    pub zeroed: u64,
    /// The bytes of global memory that it watches.
    pub watched: u64,
}

impl Shadow {
    /// Is added to an argument's first byte in the shadow, if it is not to be written.
    pub(crate) const READ_ONLY: u64 = 1 << 63;

    /// Adds the shadow's layout to `facts`, after those of all parameters.
    ///
    /// `reaches` has an entry for each parameter. `groups` is given the bytes of a work-group's local memory,
    /// and says how many groups may run at once. Any further ones wait.
    pub fn lay_out(
        &self,
        reaches: &[Reach],
        groups: impl FnOnce(u64) -> u64,
        facts: &mut Facts,
    ) -> ShadowSize {
        let global =
            Vec::from_iter(self.parameters.iter().filter(|one| !one.1).map(|one| &reaches[one.0]));
        // Arguments that overlap share their part of the shadow.
        let is_written = |one: &Reach| global.iter().any(|other| one.is_alias_of(other));
        let mut written = Vec::from_iter(global.iter().copied().filter(|one| is_written(one)));
        written.sort_by_key(|one| (one.buffer, one.bytes.start));
        let (mut runs, mut watched) = (Vec::<(Reach, u64)>::new(), 0);
        for reach in written {
            match runs.last_mut() {
                Some((run, _)) if run.is_alias_of(reach) => {
                    run.bytes.end = run.bytes.end.max(reach.bytes.end)
                }
                _ => runs.push((Reach { is_writable: true, ..reach.clone() }, 0)),
            }
        }
        for (run, start) in &mut runs {
            *start = watched + run.bytes.start % WIDEST;
            watched = Planes::padded(*start + run.bytes.end - run.bytes.start);
        }

        let mut local_bytes = self.variable_bytes;
        let starts = Vec::from_iter(self.parameters.iter().map(|&(index, is_local)| {
            let reach = &reaches[index];
            if is_local {
                let end = local_bytes + Planes::padded(reach.bytes.end);
                return std::mem::replace(&mut local_bytes, end);
            }
            let run = runs.iter().find(|(run, _)| is_written(reach) && run.is_alias_of(reach));
            let flag = if reach.is_writable { 0 } else { Self::READ_ONLY };
            run.map_or(u64::MAX, |(run, start)| flag + start + reach.bytes.start - run.bytes.start)
        }));
        let slots = self.local.map_or(0, |_| groups(local_bytes).max(1));
        let local = self.local.unwrap_or_default();
        let (global_cells, local_cells) = (watched / self.global.grain, local_bytes / local.grain);
        facts.extend([slots, global_cells, local_cells].into_iter().chain(starts));
        let zeroed = slots + global_cells * self.global.count();
        ShadowSize { words: zeroed + slots * local_cells * local.count(), zeroed, watched }
    }
}
