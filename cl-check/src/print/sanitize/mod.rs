//! What the sanitizer adds to a guarded text.
//!
//! # Races
//!
//! Two accesses by different work-items are *ordered* only if those are of one group, and a barrier that
//! fences the memory lies between them. That does not depend on how a run was scheduled, and so neither does a verdict.
//!
//! Memory that the kernel may write is divided into *cells*, as wide as its narrowest access, up to four
//! bytes. For each cell, the [shadow](crate::Shadow) has two *witnesses* of each kind of access: writes, reads and atomics.
//! A witness is one word that names a work-item, how many barriers that had passed, and a site.
//!
//! - The first witness is of the first group that has come, from the latest of its intervals between barriers.
//! - The second is of another group if any has come, and else of another work-item in that interval.
//!
//! So if any earlier access of a kind is unordered with a new one, one of that kind's witnesses is too. An access
//! enlists itself *before* it looks at the other kinds, so of two that run at once, at least one sees the other.
//! One more word tells whether writes have differed in their values. `shadow.cl` has the code.
//!
//! An asynchronous copy counts as further work-items, which only a wait orders with what follows.
//!
//! Local memory has its shadow in global memory too. Each running group claims one from a pool, and wipes it. Most reads of it
//! are [quiet](crate::intervals), and need no witness.
//!
//! # The rest
//!
//! Local memory is unwritten while it has no witness of a write. A private variable has *marks* instead, which
//! `marks.cl` describes. [`overflow`] tests signed arithmetic.

use std::collections::HashSet;

use cl_syntax::tree::{ExprId, Span, VariableId};
use cl_syntax::{Builtin, Effect, Space};

use super::Printer;
use crate::finding::{Named, Test};
use crate::shadow::Planes;
use crate::{GuardReason, Report, Result, intervals, refuse};

mod access;
mod entry;
mod marks;
mod overflow;

pub(super) use access::{Footprint, Lanes, Origin, Use};

/// What the sanitizer has gathered of the text so far.
pub(super) struct Watch {
    /// The shadows that the accesses need, of global and of local memory.
    planes: [Option<Planes>; 2],
    /// Whether the kernel has local memory or may write an argument, and so may need a shadow.
    may_have_shadow: bool,
    /// Whether a pointer can lead to a private variable with marks.
    has_lodged_marks: bool,
    /// The bytes of the variables that hold what is about to be written.
    value_bytes: u64,
    /// The reads that need no witness if they are of local memory.
    quiet_reads: HashSet<ExprId>,
    ranges: Vec<Range>,
    /// The memory that a finding can name, by its number.
    names: Vec<Named>,
}

/// An argument or a local variable that has a shadow.
struct Range {
    is_local: bool,
    /// Code for its address and its bytes.
    base: String,
    size: String,
    name: usize,
    /// The index of the parameter, or else the variable's bytes.
    source: std::result::Result<usize, u64>,
}

impl Watch {
    pub fn new(report: &Report) -> Self {
        let survey = &report.survey;
        let mut variables = survey.functions.iter().flat_map(|function| &function.variables);
        Self {
            planes: [None; 2],
            may_have_shadow: survey.has_local_memory() || !report.pointers.writes.is_empty(),
            has_lodged_marks: variables
                .any(|id| survey.addressed.contains(id) && marks::starts_unwritten(survey, *id)),
            value_bytes: 0,
            quiet_reads: intervals::quiet_reads(survey),
            ranges: Vec::new(),
            names: Vec::new(),
        }
    }

    /// The number by which a finding names a variable or an argument.
    fn name(&mut self, named: Named) -> usize {
        self.names.iter().position(|known| *known == named).unwrap_or_else(|| {
            self.names.push(named);
            self.names.len() - 1
        })
    }
}

impl Printer<'_> {
    /// Whether the code that is being printed gets the sanitizer's tests.
    pub(super) fn is_sanitized(&self) -> bool {
        self.watch.is_some() && !self.frame.is_constant
    }

    fn watch(&mut self) -> &mut Watch {
        self.watch.as_mut().expect("only a sanitized text comes here")
    }

    fn name_of_variable(&mut self, id: VariableId) -> usize {
        let variable = &self.tree[id];
        // Of a private pointer it is the variable that is watched, and of a parameter what it points to.
        let is_whole = self.has_marks(id) && variable.ty.ty.holds_pointers();
        self.watch().name(if is_whole {
            Named::whole(&variable.name)
        } else {
            Named::new(&variable.name, &variable.ty.ty)
        })
    }

    fn sanitizer_site(&mut self, span: Span, is_write: bool, test: Test) -> usize {
        self.site(span, is_write, test, GuardReason::Sanitizer)
    }

    /// Has the work-item count the collective function `id`, if that is a barrier or a wait. `codes` are its arguments.
    pub(super) fn count_barrier(
        &mut self,
        id: ExprId,
        builtin: &Builtin,
        codes: &[String],
    ) -> Result<()> {
        let (span, name, is_wait) =
            (self.tree[id].span, &*builtin.name, builtin.effect == Effect::Wait);
        if !self.takes_shadow() {
            return Ok(());
        } else if name == "sub_group_barrier" {
            return refuse(span, "the order that a sub-group's barrier gives is not tracked");
        } else if is_wait || name.ends_with("barrier") {
            let site = self.sanitizer_site(span, false, Test::BarrierCount);
            self.out.line(&format!(
                "count_barrier(&s->me, &s->watch, {}, {}, {site});",
                u8::from(is_wait),
                codes[0]
            ));
        }
        Ok(())
    }

    /// Goes before and after a work-item's share of an asynchronous copy.
    pub(super) fn toggle_copy(&mut self) {
        if self.takes_shadow() {
            self.out.line("toggle_copy(&s->watch);");
        }
    }
}

/// The index of a space's shadow in [`Watch::planes`].
fn side(space: Space) -> usize {
    usize::from(space == Space::Local)
}
