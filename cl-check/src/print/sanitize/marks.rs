//! The marks of private variables, which tell what has been written.
//!
//! A variable that a pointer is made to lives in the entry kernel, so that its marks can be found from an address.

use cl_syntax::tree::{ExprId, ExprKind, VariableId};

use crate::Result;
use crate::print::variable::Home;
use crate::print::{Printer, identifier};
use crate::refusals::is_handle;
use crate::survey::Survey;

/// Whether it is a private variable without an initializer.
pub(super) fn starts_unwritten(survey: &Survey, id: VariableId) -> bool {
    let variable = &survey.tree[id];
    variable.initializer.is_none()
        && variable.ty.space.is_none()
        && !variable.is_static
        && !is_handle(&variable.ty.ty)
        && !survey.functions.iter().any(|function| function.body.parameters.contains(&id))
}

impl Printer<'_> {
    pub(in crate::print) fn has_marks(&self, id: VariableId) -> bool {
        self.watch.is_some() && starts_unwritten(self.survey, id)
    }

    /// Whether the expression only reads a variable that has marks.
    pub(in crate::print) fn is_marked_variable(&self, id: ExprId) -> bool {
        let ExprKind::Load(place) = self.tree[id].kind else { return false };
        matches!(self.tree[place].kind, ExprKind::Variable(variable) if self.has_marks(variable))
    }

    pub(super) fn marks_name(&self, id: VariableId) -> String {
        identifier('w', id.0, &self.tree[id].name)
    }

    /// Whether the variable is always accessed whole, so that one mark does for all its bytes.
    fn has_one_mark(&self, id: VariableId) -> bool {
        let ty = &self.tree[id].ty.ty;
        !self.survey.addressed.contains(&id)
            && (ty.pointee().is_some() || ty.number().is_some_and(|ty| ty.lanes == 1))
    }

    /// Code for a pointer to a variable's marks.
    fn marks(&self, id: VariableId) -> String {
        format!("{}{}", if self.home(id) == Home::Entry { "s->" } else { "" }, self.marks_name(id))
    }

    /// Declares the marks of a variable that has just been declared, if it has any.
    pub(in crate::print) fn declare_marks(&mut self, id: VariableId) {
        if !self.has_marks(id) {
            return;
        }
        let (name, variable) = (self.marks_name(id), self.variable_name(id));
        let count = if self.has_one_mark(id) { "1".into() } else { format!("sizeof({variable})") };
        self.out.line(&format!("uchar {name}[{count}] = {{}};"));
        if self.home(id) == Home::Entry {
            self.out.line(&format!("s->{name} = {name};"));
        }
    }

    /// Makes a variable unwritten again, since its declaration has been reached once more.
    pub(in crate::print) fn clear_marks(&mut self, id: VariableId) -> Result<()> {
        if self.has_marks(id) {
            let (marks, variable) = (self.marks(id), self.variable(id)?);
            self.out.line(&match self.has_one_mark(id) {
                true => format!("*{marks} = 0;"),
                false => format!("set_marks({marks}, sizeof({variable}), 0);"),
            });
        }
        Ok(())
    }

    /// The call for an access of `width` bytes of a variable, at the pointer `at`. `it` makes the `use` from a width.
    pub(super) fn tracking(
        &mut self,
        id: VariableId,
        at: &str,
        width: &str,
        it: impl Fn(&str) -> String,
    ) -> Result<String> {
        let (byte, width) = match self.has_one_mark(id) {
            true => ("0".into(), "1"),
            false => (format!("{at} - (char *)&{}", self.variable(id)?), width),
        };
        Ok(format!(
            "track(&s->me, {}, {}, {byte}, {})",
            self.marks(id),
            self.name_of_variable(id),
            it(width)
        ))
    }
}
