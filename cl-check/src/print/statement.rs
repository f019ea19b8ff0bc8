//! Statements that each work-item runs on its own. [`collective`](super::collective) has the others.

use cl_syntax::Effect;
use cl_syntax::tree::{ExprId, ExprKind, Loop, Node, Stmt, StmtKind};

use super::{Printer, identifier};
use crate::misjudged::{ALWAYS, ONE};
use crate::{Result, loops, refuse};

/// A long loop looks for a fault once in this many turns, which is a power of two.
const TURNS: usize = 1024;

/// Where `break` and `continue` lead in one loop or `switch`. Each is a label's number, or a tag of idleness.
#[derive(Clone, Copy)]
pub(super) struct Exits {
    pub done: usize,
    /// It is `None` for a `switch`.
    pub next: Option<usize>,
    /// Whether a work-item leaves by becoming idle.
    pub is_masked: bool,
}

impl Printer<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Stmt) -> Result<()> {
        self.out.origin = Some(statement.span);
        match &statement.kind {
            StmtKind::Expr(id) => self.effect(*id)?,
            StmtKind::Declare(variable) => self.initialize(*variable)?,
            StmtKind::If(_, _, otherwise)
                if matches!(otherwise[..], [Stmt { kind: StmtKind::If(..), .. }])
                    && !self.needs_mask(Node::Stmt(statement)) =>
            {
                self.chain(statement)?;
            }
            StmtKind::If(test, then, otherwise) => {
                let test = self.full(*test)?.code();
                self.branch(&test, Node::Stmt(statement), |printer, is_first| {
                    printer.block(if is_first { then } else { otherwise })
                })?;
            }
            StmtKind::Loop(one) => {
                self.block(&one.start)?;
                self.frame.loops += 1;
                if self.needs_mask(Node::Stmt(statement)) {
                    self.masked_loop(one)?;
                } else if !self.loop_as_region(statement, one)? {
                    self.plain_loop(statement, one)?;
                }
                self.frame.loops -= 1;
            }
            StmtKind::Switch(value, body) if self.needs_mask(Node::Stmt(statement)) => {
                self.masked_switch(*value, body)?
            }
            StmtKind::Switch(value, body) => {
                let (value, done) = (self.full(*value)?.code(), self.number());
                self.out.line(&format!("switch ({value}) {{"));
                self.enclosed(Exits { done, next: None, is_masked: false }, body)?;
                self.out.line("}");
                self.out.line(&format!("label{done}:;"));
            }
            StmtKind::Case(value) => {
                if self
                    .frame
                    .around
                    .iter()
                    .rfind(|exits| exits.next.is_none())
                    .is_none_or(|switch| switch.is_masked)
                {
                    return refuse(
                        statement.span,
                        "this label is nested inside a `switch` that has a barrier",
                    );
                }
                let label = self.case_label(*value)?;
                self.out.line(&format!("{label};"));
            }
            StmtKind::Label(name) => {
                self.frame.labels.insert(name.clone());
                self.out.line(&format!("{}:;", label(name)));
            }
            // A jump back makes a loop.
            StmtKind::Goto(name) if self.frame.labels.contains(name) => {
                self.reads_record = true;
                self.out.line(&format!("if (!is_over(&s->me)) goto {};", label(name)))
            }
            StmtKind::Goto(name) => self.out.line(&format!("goto {};", label(name))),
            StmtKind::Break => self.leave(|exits| Some(exits.done)),
            StmtKind::Continue => self.leave(|exits| exits.next),
            StmtKind::Return(value) => self.give_back(*value)?,
            StmtKind::Contracting(is_allowed, body) => {
                let is_for_all = self.needs_mask(Node::Stmt(statement));
                let pragma = format!(
                    "#pragma OPENCL FP_CONTRACT {}",
                    if *is_allowed { "ON" } else { "OFF" }
                );
                ["{", &pragma].iter().for_each(|line| self.line(line, is_for_all));
                self.block(body)?;
                self.line("}", is_for_all);
            }
            StmtKind::Assembly => unreachable!("the survey has refused it"),
        }
        Ok(())
    }

    pub(super) fn line(&mut self, text: &str, is_for_all: bool) {
        if is_for_all { self.out.line_for_all(text) } else { self.out.line(text) }
    }

    pub(super) fn case_label(&mut self, value: Option<ExprId>) -> Result<String> {
        Ok(value
            .map(|value| self.code(value))
            .transpose()?
            .map_or("default:".into(), |value| format!("case {value}:")))
    }

    pub(super) fn enclosed(&mut self, exits: Exits, body: &[Stmt]) -> Result<()> {
        let origin = self.out.origin;
        self.frame.around.push(exits);
        self.block(body)?;
        self.frame.around.pop();
        self.out.origin = origin;
        Ok(())
    }

    /// Jumps to the exit that `pick` finds in the innermost statement that has one.
    fn leave(&mut self, pick: fn(&Exits) -> Option<usize>) {
        match self.frame.around.iter().rev().find_map(|exits| Some((pick(exits)?, exits.is_masked)))
        {
            Some((tag, true)) => self.out.idle_until(tag),
            Some((label, false)) => self.out.line(&format!("goto label{label};")),
            None => unreachable!("the parser has refused it"),
        }
    }

    fn give_back(&mut self, value: Option<ExprId>) -> Result<()> {
        let code = value
            .map(|value| self.full(value))
            .transpose()?
            .filter(|_| !self.frame.nothing.is_empty());
        let code = code.map_or(self.frame.nothing.clone(), |value| value.code());
        if !self.out.is_masked {
            self.out.line(&format!("return {code};"));
            return Ok(());
        }
        if !code.is_empty() {
            self.out.line(&format!("result = {code};"));
            value.inspect(|&value| self.after_copy(self.ty(value)));
        }
        self.out.idle_until(self.frame.returned);
        Ok(())
    }

    /// Prints both sides of a condition. `node` is all that they are printed from.
    pub(super) fn branch(
        &mut self,
        test: &str,
        node: Node,
        mut side: impl FnMut(&mut Self, bool) -> Result<()>,
    ) -> Result<()> {
        if self.needs_mask(node) {
            return self.masked_branch(test, side);
        }
        self.out.line(&format!("if ({test}) {{"));
        side(self, true)?;
        self.out.line("} else {");
        let length = self.out.lines.len();
        side(self, false)?;
        self.out.line("}");
        if self.out.lines.len() == length + 1 {
            self.out.lines.remove(length - 1);
        }
        Ok(())
    }

    /// Prints a chain of `else if`s side by side, since compilers limit how deep braces nest.
    fn chain(&mut self, first: &Stmt) -> Result<()> {
        let (mut rest, done) = (std::slice::from_ref(first), self.number());
        while let [Stmt { kind: StmtKind::If(test, then, otherwise), span }] = rest {
            self.out.origin = Some(*span);
            let test = self.full(*test)?.code();
            self.out.line(&format!("if ({test}) {{"));
            self.block(then)?;
            self.out.line(&format!("goto label{done};"));
            self.out.line("}");
            rest = otherwise;
        }
        self.block(rest)?;
        self.out.line(&format!("label{done}:;"));
        Ok(())
    }

    /// Whether a loop has no need to look for faults.
    pub(super) fn ends_soon(&self, statement: &Stmt, one: &Loop) -> bool {
        loops::ends_soon(self.survey, &self.options.proof, statement, one)
    }

    pub(super) fn plain_loop(&mut self, statement: &Stmt, one: &Loop) -> Result<()> {
        let (done, next) = (self.number(), self.number());
        let is_long = !self.is_quick() && !self.ends_soon(statement, one);
        self.reads_record |= is_long;
        let is_collective = is_long && self.survey.holds_collective(Node::Stmt(statement));
        let turns = (is_long && !is_collective).then(|| format!("turns{done}"));
        let voting = if is_collective { self.barrier_of_each_turn(one) } else { None };
        let outer = std::mem::replace(&mut self.frame.voting, voting);
        if let Some(turns) = &turns {
            self.counter(turns);
        }
        let is_hidden = self.hidden_loops.contains(&std::ptr::from_ref(statement));
        if is_hidden {
            self.out.line(&format!("if ({ALWAYS}) {{"));
        }
        match if self.hides_counters { Some(1) } else { one.unroll } {
            Some(0) => self.out.line("#pragma unroll"),
            Some(count) => self.out.line(&format!("#pragma unroll {count}")),
            None => {}
        }
        self.out.line("for (;;) {");
        self.test(one.test.filter(|_| !one.tests_last))?;
        self.enclosed(Exits { done, next: Some(next), is_masked: false }, &one.body)?;
        self.out.line(&format!("label{next}:;"));
        one.step.map_or(Ok(()), |step| self.effect(step))?;
        self.test(one.test.filter(|_| one.tests_last))?;
        if let Some(turns) = turns {
            // An inner loop can take long, so then the work-item's own fault counts at once.
            let own = if self.has_inner_work(one) { "s->me.site != 0 || " } else { "" };
            let step = if self.hides_counters { ONE } else { "1" };
            self.out.line(&format!(
                "if (RARELY({own}(({turns} += {step}) % {TURNS}u == 0 && is_over(&s->me)))) break;"
            ));
        } else if is_collective {
            if voting.is_none() {
                self.vote("barrier(CLK_LOCAL_MEM_FENCE)", 0);
            }
            self.out.line("if (RARELY(s->votes.has_stopped)) break;");
        }
        self.out.line("}");
        if is_hidden {
            self.out.line("}");
        }
        self.out.line(&format!("label{done}:;"));
        self.frame.voting = outer;
        Ok(())
    }

    fn test(&mut self, test: Option<ExprId>) -> Result<()> {
        if let Some(test) = test {
            let code = self.full(test)?.code();
            self.out.line(&format!("if (!{code}) break;"));
        }
        Ok(())
    }

    fn has_inner_work(&self, one: &Loop) -> bool {
        let is_work = &mut |node| match node {
            Node::Stmt(statement) => matches!(statement.kind, StmtKind::Loop(_)),
            Node::Expr(id) => matches!(self.tree[id].kind, ExprKind::Call(..)),
        };
        one.body.iter().any(|statement| self.tree.any(Node::Stmt(statement), is_work))
    }

    /// A call of `barrier` that no turn of the loop can skip.
    fn barrier_of_each_turn(&self, one: &Loop) -> Option<ExprId> {
        let skips = &mut |node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Continue, .. }));
        let mut certain =
            one.body.iter().take_while(|statement| !self.tree.any(Node::Stmt(statement), skips));
        certain.find_map(|statement| match statement.kind {
            StmtKind::Expr(id) => matches!(&self.tree[id].kind, ExprKind::Builtin(builtin, _) if builtin.effect == Effect::WorkGroup).then_some(id),
            _ => None,
        })
    }
}

fn label(name: &str) -> String {
    let spelled = String::from_iter(name.bytes().map(|byte| format!("{byte:02x}")));
    identifier('l', spelled, name)
}
