//! Barriers, and the statements around them in a kernel whose group may split.
//!
//! A driver may hang or crash if only a part of a group reaches a barrier. So in such a kernel *every*
//! work-item passes *every* barrier, on both sides of an `if` and in each turn of a loop. A work-item that
//! would have gone another way is *idle* meanwhile: its variable `idle` holds the *tag* of the place at
//! which it wakes, and it skips all other statements. At each barrier the group votes, and it is a
//! fault if some of it is idle and some is not.
//!
//! The same form, without that vote, serves a driver that miscompiles a branch around a barrier.

use cl_syntax::tree::{ExprId, ExprKind, Loop, Node, Stmt, StmtKind};
use cl_syntax::{Builtin, Effect};

use super::Printer;
use super::expression::Value;
use super::statement::Exits;
use crate::finding::Test;
use crate::{GuardReason, Result};

const FENCES: &str = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";

impl Printer<'_> {
    /// Whether idle work-items have to go through `node` too.
    pub(super) fn needs_mask(&self, node: Node) -> bool {
        self.out.is_masked && self.survey.holds_collective(node)
    }

    fn wake(&mut self, tag: usize) {
        self.out.line_for_all(&format!("if (idle == {tag}) idle = 0;"));
    }

    pub(super) fn masked_branch(
        &mut self,
        test: &str,
        mut side: impl FnMut(&mut Self, bool) -> Result<()>,
    ) -> Result<()> {
        let (otherwise, done) = (self.number(), self.number());
        self.out.line_for_all(&format!("if (!idle && !({test})) idle = {otherwise};"));
        side(self, true)?;
        self.out.line_for_all(&format!("idle = idle == {otherwise} ? 0 : idle ? idle : {done};"));
        side(self, false)?;
        self.wake(done);
        Ok(())
    }

    pub(super) fn masked_loop(&mut self, one: &Loop) -> Result<()> {
        let (done, next) = (self.number(), self.number());
        let test = |printer: &mut Self, test: Option<ExprId>| -> Result<()> {
            let Some(code) = test.map(|test| printer.full(test)).transpose()? else {
                return Ok(());
            };
            printer.out.line_for_all(&format!("if (!idle && !{}) idle = {done};", code.code()));
            Ok(())
        };
        // The vote comes at the end, so that the loop has one exit and each turn has the same barriers.
        self.out.line_for_all("do {");
        test(self, one.test.filter(|_| !one.tests_last))?;
        self.enclosed(Exits { done, next: Some(next), is_masked: true }, &one.body)?;
        self.wake(next);
        one.step.map_or(Ok(()), |step| self.effect(step))?;
        test(self, one.test.filter(|_| one.tests_last))?;
        self.out.line_for_all("cast_vote(&s->me, &s->votes, idle);");
        self.out.line_for_all("barrier(CLK_LOCAL_MEM_FENCE);");
        self.out.line_for_all("} while (count_votes(&s->me, &s->votes, idle, 0));");
        self.wake(done);
        Ok(())
    }

    pub(super) fn masked_switch(&mut self, value: ExprId, body: &[Stmt]) -> Result<()> {
        let (value, done) = (self.full(value)?.code(), self.number());
        let is_case = |statement: &Stmt| matches!(statement.kind, StmtKind::Case(_));
        let cases = Vec::from_iter(
            body.chunk_by(|_, next| !is_case(next)).map(|statements| (self.number(), statements)),
        );
        let mut jumps = String::new();
        for (tag, statements) in &cases {
            if let StmtKind::Case(label) = statements[0].kind {
                jumps += &format!("{} idle = {tag}; break; ", self.case_label(label)?);
            }
        }
        self.out.line_for_all(&format!(
            "if (!idle) {{ idle = {done}; switch ({value}) {{ {jumps}}} }}"
        ));
        for (tag, statements) in cases {
            self.wake(tag);
            self.enclosed(
                Exits { done, next: None, is_masked: true },
                &statements[usize::from(is_case(&statements[0]))..],
            )?;
        }
        self.wake(done);
        Ok(())
    }

    /// Prints the call `barrier` as a vote. Unless `site` is 0, a split group is a fault there.
    pub(super) fn vote(&mut self, barrier: &str, site: usize) {
        let idle = if self.out.is_masked { "idle" } else { "0" };
        self.has_votes = true;
        self.out.line_for_all(&format!("cast_vote(&s->me, &s->votes, {idle});"));
        self.out.line_for_all(&format!("{barrier};"));
        self.out.line_for_all(&format!("count_votes(&s->me, &s->votes, {idle}, {site});"));
    }

    /// Replaces the `code` of computed `flags` by all fences, if the compiler needs a constant there.
    pub(super) fn fix_fences(&self, flags: ExprId, code: &mut String) {
        let is_computed = &mut |node| {
            let Node::Expr(id) = node else { return false };
            matches!(
                self.tree[id].kind,
                ExprKind::Load(_) | ExprKind::Call(..) | ExprKind::Builtin(..)
            )
        };
        if self.options.needs_constant_fences && self.tree.any(Node::Expr(flags), is_computed) {
            // `CLK_IMAGE_MEM_FENCE` has no name before OpenCL C 2.0.
            *code = format!("{FENCES} | 4");
        }
    }

    /// A call of a built-in function that a whole work-group or sub-group makes together.
    pub(super) fn collective(
        &mut self,
        id: ExprId,
        builtin: &Builtin,
        arguments: &[ExprId],
    ) -> Result<Value> {
        let (mut name, mut codes) = (&*builtin.name, self.codes(arguments)?);
        if builtin.effect == Effect::Wait {
            (name, codes) = ("barrier", vec![FENCES.into()]);
        }
        self.count_barrier(id, builtin, &codes)?;
        if builtin.name.ends_with("barrier") {
            self.fix_fences(arguments[0], &mut codes[0]);
        }
        // An id that is out of range could index the driver's own memory.
        for (index, code) in codes.iter_mut().enumerate().skip(1) {
            match builtin.effect {
                Effect::WorkGroup if name.ends_with("broadcast") => {
                    *code = format!("{code} % get_local_size({})", index - 1)
                }
                Effect::SubGroup if index + 1 == arguments.len() && !name.ends_with("barrier") => {
                    *code = inside_sub_group(name, code)
                }
                _ => {}
            }
        }
        let site = if self.out.is_masked && self.may_split {
            self.site(
                self.tree[id].span,
                false,
                Test::Together(builtin.name.clone()),
                GuardReason::Barrier,
            )
        } else {
            0
        };
        if builtin.effect == Effect::SubGroup {
            if site != 0 {
                let split = self.temporary("int");
                self.out.line_for_all(&format!("{split} = sub_group_any(idle);"));
                self.out
                    .line(&format!("if (RARELY({split})) note_fault(&s->me, {site}, 0, 0, 0);"));
            }
        } else if site == 0 && self.frame.voting != Some(id) {
            // The first fault is published before another work-item can fault on its consequences.
            self.publish();
        } else if name.ends_with("barrier") {
            codes[0] += " | CLK_LOCAL_MEM_FENCE";
            self.vote(&format!("{name}({})", codes.join(", ")), site);
            return Ok(Value::Nothing);
        } else {
            self.vote("barrier(CLK_LOCAL_MEM_FENCE)", site);
        }
        self.evaluate(id, &format!("{name}({})", codes.join(", ")), true)
    }
}

/// The last argument of the shuffle or broadcast `name`, changed so that it picks a work-item that
/// exists.
fn inside_sub_group(name: &str, code: &str) -> String {
    let (own, size) = ("get_sub_group_local_id()", "get_sub_group_size()");
    match name {
        "sub_group_shuffle_up" => format!("({code} <= {own} ? {code} : 0u)"),
        "sub_group_shuffle_down" => format!("({code} < {size} - {own} ? {code} : 0u)"),
        _ if name.ends_with("xor") => format!("(({code} ^ {own}) < {size} ? {code} : 0u)"),
        // Intel's two functions take a second value for the work-items past the end.
        _ if name.ends_with("_up") || name.ends_with("_down") => {
            format!("min({code}, get_max_sub_group_size())")
        }
        _ => format!("{code} % {size}"),
    }
}
