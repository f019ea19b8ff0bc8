//! All that is known of a kernel that can be checked.

use std::collections::HashSet;

use cl_syntax::tree::{Doubt, FunctionId, Span, StmtKind, Tree};

use crate::pointers::Pointers;
use crate::survey::Survey;
use crate::{Guarded, Outline, Proof, Prover, Result, print, refusals, refuse, uniform};

/// A kernel that can be checked, from [`examine`].
pub struct Report<'t> {
    /// How it uses its grid.
    pub outline: Outline,
    pub(crate) survey: Survey<'t>,
    pub(crate) pointers: Pointers,
    /// Whether only a part of a group may come to one of its barriers.
    pub(crate) may_split: bool,
}

/// What a guarded text rests on besides its kernel.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The indices of the pointers to which the kernel itself adds their slice's offset, as the
    /// `ARRAY` macros do.
    pub offset_parameters: Vec<usize>,
    /// Whether a branch costs the device less than a clamp, as on a CPU.
    pub prefers_branches: bool,
    /// Whether the compiler takes an empty `asm` statement, which hides an address from it at no cost.
    pub takes_assembly: bool,
    /// Whether every work-item is to pass every barrier, even where whole groups branch alike.
    pub avoids_branches_around_barriers: bool,
    /// Whether, beside barriers, the compiler is kept from taking a loop of some work-items for one of the whole group.
    pub hides_divergent_loops: bool,
    /// Whether, beside barriers, the compiler is kept from seeing that a loop counts up by one.
    pub hides_counters: bool,
    /// Whether the compiler is told not to merge two calls of `get_global_id` into one.
    pub avoids_merged_ids: bool,
    /// Whether each copy of a struct or a pointer ends a basic block, so that the compiler drops no write before it.
    pub branches_after_copies: bool,
    /// Whether a barrier or a fence whose flags are computed gets all flags instead.
    pub needs_constant_fences: bool,
    /// Whether the text also looks for races, unwritten memory, overflow and writes to what is only borrowed.
    pub sanitizes: bool,
    /// The guards to leave out. Only the launches that this was proved for may use the text.
    pub proof: Proof,
    /// What the launches that use the text may need of its entry.
    pub entry: Entry,
}

/// What a launch needs of a kernel's entry. Each costs a work-item a few instructions. The default has all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its grid may be rounded up to whole work-groups.
    pub pads: bool,
    /// A pointer is null, or starts past the start of its buffer.
    pub has_offsets: bool,
    /// The sanitizer has to watch each argument, since one that is only read may overlap one that is written.
    pub has_aliases: bool,
}

impl Default for Entry {
    fn default() -> Self {
        Self { pads: true, has_offsets: true, has_aliases: true }
    }
}

/// Examines all that `kernel` reaches.
///
/// # Errors
///
/// The first mistake in those bodies, or the first thing that cannot be checked.
pub fn examine(tree: &Tree, kernel: FunctionId) -> Result<Report<'_>> {
    let survey = Survey::of(tree, kernel)?;
    refusals::check(&survey)?;
    let pointers = Pointers::of(&survey)?;
    let may_split = !uniform::reaches_barriers_together(&survey, &pointers, &HashSet::new());
    let collective = survey.functions.iter().filter(|function| may_split && function.is_collective);
    if let Some(goto) = collective
        .flat_map(|function| &function.statements)
        .find(|one| matches!(one.kind, StmtKind::Goto(_)))
    {
        return refuse(goto.span, "this `goto` is in a function that has a barrier");
    }
    Ok(Report { outline: Outline::of(&survey, true), survey, pointers, may_split })
}

impl Report<'_> {
    /// Where the kernel may write through its parameter with this index, if it may.
    pub fn write_to(&self, parameter: usize) -> Option<Span> {
        self.pointers.writes.get(&parameter).copied()
    }

    /// Whether a text that is printed with `options` has a barrier. The sanitizer adds some for local memory.
    pub(crate) fn has_barriers(&self, options: &Options) -> bool {
        self.survey.kernel().is_collective || options.sanitizes && self.survey.has_local_memory()
    }

    /// The names in the kernel's functions that only Rust's types can resolve.
    pub fn doubts(&self) -> impl Iterator<Item = &Doubt> {
        self.survey.functions.iter().flat_map(|function| &function.body.doubts)
    }

    /// What finds the guards that each launch needs. Of the options it takes the `offset_parameters`.
    pub fn prover(&self, options: &Options) -> Prover {
        Prover::new(self, options)
    }

    /// Prints the kernel, and all that it reaches, with each guard that the options' proof has not removed.
    ///
    /// # Errors
    ///
    /// If it needs a type whose layout is not known, or a constant that cannot be worked out.
    pub fn guard(&self, options: &Options) -> Result<Guarded> {
        print::kernel(self, options)
    }
}
