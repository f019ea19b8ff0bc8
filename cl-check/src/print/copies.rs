//! Keeps Rusticl's compiler from losing what a struct holds when it is copied.
//!
//! Within a basic block, that compiler drops a write to a field if the field is written again before it is read. It does
//! not count a copy of the whole struct as a read:
//!
//! ```c
//! s.a = 1; t = s; s.a = 2;   // `t.a` is garbage
//! ```
//!
//! Unrolling a loop makes the same of `t = (T){ x }`. A guarded pointer is a struct, so this can also give a pointer any
//! address. Hence each copy is followed by a branch that no compiler can remove, which ends the block.

use cl_syntax::Type;

use super::Printer;
use super::types::is_aggregate;

/// No launch has an empty grid.
const BRANCH: &str = "if (RARELY(get_global_size(0) == 0)) mem_fence(CLK_GLOBAL_MEM_FENCE);";

impl Printer<'_> {
    /// Is to follow each statement that has assigned, passed or returned a value of this type.
    pub(super) fn after_copy(&mut self, ty: &Type) {
        if is_aggregate(ty) {
            self.end_block();
        }
    }

    pub(super) fn end_block(&mut self) {
        if self.options.branches_after_copies {
            self.out.line(BRANCH);
        }
    }
}
