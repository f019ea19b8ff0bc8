//! Prints a *region*, which is code that only reads memory, so that its guards cost two instructions each.
//!
//! A guard that notes its fault is a branch, which keeps a GPU from issuing several loads at once. So a
//! region is printed twice. The *quick* copy clamps each index to the last element, and keeps the largest
//! index that it has met. If that one was out of bounds, the work-item puts back its variables and runs
//! the *exact* copy, whose guards find the first fault.
//!
//! The clamps keep the quick copy inside its memory whatever else holds. They need an element to clamp
//! to, so it runs only if no array is empty. On a CPU the branches are the cheaper, and there are no regions.

use std::collections::BTreeSet;

use cl_syntax::tree::{ExprId, ExprKind, Loop, Node, Stmt, StmtKind, VariableId};
use cl_syntax::{Effect, Type};

use super::Printer;
use super::expression::Value;
use super::variable::Home;
use crate::{Result, loops};

/// The most turns of a loop in a quick copy, which does not look for faults meanwhile.
const TURNS: u64 = 1 << 20;

#[derive(Default)]
pub(super) enum Copy {
    /// No region is being printed.
    #[default]
    Neither,
    Quick(Vec<Bound>),
    Exact,
}

/// The indices of a quick copy that have one length to stay below.
pub(super) struct Bound {
    length: String,
    /// `uint` or `ulong`.
    ty: &'static str,
    /// The variables for the highest index that is allowed, and for the highest that has been met.
    last: String,
    highest: String,
}

impl Printer<'_> {
    pub(super) fn is_quick(&self) -> bool {
        matches!(self.frame.copy, Copy::Quick(_))
    }

    /// In a quick copy, code for the variable `index` clamped below `length`, which the region cannot change.
    pub(super) fn clamped(&mut self, index: &str, length: &str, is_wide: bool) -> Option<String> {
        let ty = if is_wide { "ulong" } else { "uint" };
        let Copy::Quick(bounds) = &mut self.frame.copy else { return None };
        let mut bounds = std::mem::take(bounds);
        let known = bounds.iter().position(|one| one.length == length && one.ty == ty);
        let Bound { last, highest, .. } = match known {
            Some(known) => &bounds[known],
            None => {
                let (last, highest) = (self.temporary(ty), self.temporary(ty));
                bounds.push_mut(Bound { length: length.into(), ty, last, highest })
            }
        };
        self.out.line(&format!("{highest} = max({highest}, ({ty}){index});"));
        let code = format!("min(({ty}){index}, {last})");
        self.frame.copy = Copy::Quick(bounds);
        Some(code)
    }

    /// Prints a loop as a region if it can be one, and says whether it has.
    pub(super) fn loop_as_region(&mut self, statement: &Stmt, one: &Loop) -> Result<bool> {
        let parts = one.test.into_iter().chain(one.step).map(Node::Expr);
        let parts = Vec::from_iter(parts.chain(one.body.iter().map(Node::Stmt)));
        let Some(written) = self.survey_region(&parts, 1) else { return Ok(false) };
        let ends_soon = match loops::counted(self.survey, one, &written) {
            _ if self.ends_soon(statement, one) => "1".into(),
            Some(loops::Counted { counter, limit, highest }) => {
                let unsigned = self.number_of(limit)?.unsigned();
                let (counter, limit) = (self.code(counter)?, self.code(limit)?);
                format!(
                    "{limit} <= {highest} && ({counter} > {limit} || ({unsigned}){limit} - ({unsigned}){counter} <= {TURNS})"
                )
            }
            None => return Ok(false),
        };
        self.region(&ends_soon, &written, |printer| printer.plain_loop(statement, one))
            .map(|()| true)
    }

    /// Prints a value, as a region if it has several guards.
    pub(super) fn value_as_region(&mut self, id: ExprId) -> Result<Value> {
        let is_number = self.ty(id).number().is_some() && !self.frame.is_constant;
        let Some(written) = is_number.then(|| self.survey_region(&[Node::Expr(id)], 2)).flatten()
        else {
            return self.value(id);
        };
        let result = self.temporary_for(id)?;
        self.region("1", &written, |printer| printer.assign_to(&result, id))?;
        Ok(Value::Code(result))
    }

    /// Prints both copies. The quick one runs only if the code `condition` holds.
    fn region(
        &mut self,
        condition: &str,
        written: &BTreeSet<VariableId>,
        mut print: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let is_done = self.temporary("int");
        self.out.line(&format!("{is_done} = s->me.site == 0 && {condition};"));
        let start = self.out.lines.len();
        self.out.line(&format!("if (!RARELY(!{is_done})) {{"));
        let mut restores = String::new();
        for &variable in written {
            let (name, ty) = (self.variable(variable)?, self.declared_type(variable)?);
            let saved = self.temporary(&ty);
            self.out.line(&format!("{saved} = {name};"));
            restores += &format!("{name} = {saved}; ");
        }
        self.frame.copy = Copy::Quick(Vec::new());
        print(self)?;
        let Copy::Quick(bounds) = std::mem::replace(&mut self.frame.copy, Copy::Exact) else {
            unreachable!("regions do not nest")
        };
        let within = String::from_iter(
            bounds.iter().map(|one| format!(" & ({} <= {})", one.highest, one.last)),
        );
        self.out.line(&format!("{is_done} = 1{within};"));
        self.out.line(&format!("if (RARELY(!{is_done})) {{ {restores}}}"));
        self.out.line("}");
        self.out.insert(
            start,
            bounds.iter().map(|Bound { length, ty, last, highest }| {
                // A negative `int` must be above it.
                let most = if *ty == "uint" {
                    format!("min((ulong)({length}), 0x80000000UL)")
                } else {
                    length.clone()
                };
                format!("{is_done} &= {length} != 0; {last} = {most} - 1; {highest} = 0;")
            }),
        );
        self.out.line(&format!("if (RARELY(!{is_done})) {{"));
        print(self)?;
        self.out.line("}");
        self.frame.copy = Copy::Neither;
        Ok(())
    }

    /// The variables that `parts` write, if they can be a region and have at least so many guards.
    fn survey_region(&self, parts: &[Node], least_guards: usize) -> Option<BTreeSet<VariableId>> {
        if self.options.prefers_branches
            || self.is_sanitized()
            || !matches!(self.frame.copy, Copy::Neither)
        {
            return None;
        }
        let (tree, mut written, mut guards) = (self.tree, BTreeSet::new(), 0);
        let is_unfit = &mut |node| match node {
            Node::Stmt(statement) => !match &statement.kind {
                StmtKind::Declare(variable) => {
                    written.insert(*variable);
                    self.is_register(*variable)
                }
                StmtKind::Loop(inner) => self.ends_soon(statement, inner),
                kind => matches!(
                    kind,
                    StmtKind::Expr(_) | StmtKind::If(..) | StmtKind::Break | StmtKind::Continue
                ),
            },
            Node::Expr(id) => {
                let root = tree[id].written().map(|place| tree.root(place));
                written.extend(root.flatten());
                guards += usize::from(
                    matches!(tree[id].kind, ExprKind::Index([whole, index]) if !tree[whole].is_place() || tree[index].integer().is_none())
                        && self.reason(id).is_some(),
                );
                !self.only_reads(id)
                    || root.is_some_and(|root| !root.is_some_and(|root| self.is_register(root)))
            }
        };
        let is_fit = !parts.iter().any(|&part| tree.any(part, is_unfit));
        (is_fit && guards >= least_guards).then_some(written)
    }

    /// Whether a variable is a number that only its own name can change.
    fn is_register(&self, id: VariableId) -> bool {
        let ty = &self.tree[id].ty;
        ty.ty.number().is_some()
            && !ty.is_volatile
            && self.home(id) == Home::Function
            && !self.survey.addressed.contains(&id)
    }

    /// Whether running the expression itself twice does no harm, and its guard can be a clamp.
    fn only_reads(&self, id: ExprId) -> bool {
        let (tree, expr) = (self.tree, &self.tree[id]);
        !expr.ty.is_volatile
            && match &expr.kind {
                ExprKind::Builtin(builtin, _) => {
                    matches!(builtin.effect, Effect::Pure | Effect::Query(_))
                }
                ExprKind::Call(..) | ExprKind::Block(..) | ExprKind::String(_) => false,
                ExprKind::Temporary(variable) => self.is_register(*variable),
                ExprKind::Index(_) if self.reason(id).is_none() => true,
                ExprKind::Index([whole, _]) => match tree[*whole].ty.ty.unaligned() {
                    Type::Array(_, length) => crate::shape::count(length) > 0,
                    _ => !self.report.pointers.irregular.contains(whole),
                },
                // The axes of an `ARRAY` have guards of their own.
                ExprKind::Binary(..) if tree.macro_of(expr.span) == Some("ARRAY_STEP") => {
                    self.reason(id).is_none()
                }
                // The only pointers are variables, whose bounds can then be read before the region.
                ExprKind::Load(place) if expr.ty.ty.holds_pointers() => {
                    let is_plain = |id: VariableId| {
                        self.home(id) == Home::Function && !self.survey.addressed.contains(&id)
                    };
                    matches!(tree[*place].kind, ExprKind::Variable(variable) if is_plain(variable))
                }
                _ => expr.is_place() || !expr.ty.ty.holds_pointers(),
            }
    }
}
