//! What has to be hidden from PoCL's compiler in a kernel with barriers: some loops, and all counters.
//!
//! # Loops
//!
//! In a kernel with barriers, PoCL adds further ones to each loop that it takes a whole work-group to run
//! together, so as to vectorize across the work-items. It takes that of any code that a uniform branch
//! leads to, even if a varying one leads there too:
//!
//! ```c
//! if (n > 9 || id < 3) for (…) …
//! do { for (…) … } while (turn++ < id);
//! ```
//!
//! Then one work-item decides for all whether they run the inner loop, and the others can leave their
//! memory. A loop is *hidden* if the only way to it is through a varying branch, such as one on [`ALWAYS`].
//!
//! # Counters
//!
//! PoCL 5 and 6 note that a counter which starts at 0 and grows by 1 is the same for a whole group. They
//! keep that note under the address of an object that they then free. If the allocator gives that address to another
//! value, the whole group shares that value across a barrier. So the same text is right in one process and
//! wrong in the next. A counter is *hidden* if it grows by [`ONE`], and no unrolling adds another.

use std::collections::HashSet;

use cl_syntax::tree::{Node, Stmt, StmtKind};

use crate::uniform::Pass;
use crate::{Options, Report};

/// A condition in C that holds for each work-item, though no compiler can tell.
pub(crate) const ALWAYS: &str =
    "get_local_id(0) + get_local_id(1) + get_local_id(2) != ~get_group_id(0)";

/// The number 1 in C, though no compiler can tell.
pub(crate) const ONE: &str = "(get_num_groups(0) != 0)";

/// The loops to hide: all that have no barrier, unless a whole group is sure to run them together.
pub(crate) fn hidden_loops(report: &Report, options: &Options) -> HashSet<*const Stmt> {
    let (survey, trusted) = (&report.survey, HashSet::new());
    if !(options.hides_divergent_loops && report.has_barriers(options)) {
        return HashSet::new();
    }
    let pass = Pass::settled(survey, &report.pointers, &trusted, &options.proof);
    let all = survey.functions.iter().flat_map(|it| it.statements.iter().map(|&one| (it.id, one)));
    all.filter(|(_, one)| {
        matches!(one.kind, StmtKind::Loop(_)) && !survey.holds_collective(Node::Stmt(one))
    })
    .filter(|&(function, one)| pass.as_ref().is_none_or(|pass| pass.is_run_apart(function, one)))
    .map(|(_, one)| std::ptr::from_ref(one))
    .collect()
}
