//! Where each variable lives, and what it starts as.

use std::fmt::Write;

use cl_syntax::tree::{ExprId, ExprKind, Initializer, Node, Span, VariableId};
use cl_syntax::{Space, Type};

use super::expression::Value;
use super::pointer::Pointer;
use super::types::{field_name, zero};
use super::{Printer, identifier};
use crate::refusals::is_handle;
use crate::{Result, refuse};

/// Kernels read small arrays as vectors, and get away with that since compilers align them. So an array
/// that a pointer is made to has at least this alignment.
pub(crate) const ARRAY_ALIGNMENT: u64 = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    /// At the top of its function.
    Function,
    /// In the entry kernel, with a pointer to it in the state. Only a kernel can declare local
    /// memory, and a private variable that a pointer outlives must last as long as the work-item.
    Entry,
    /// In constant memory.
    Constant,
    /// Nowhere, since it is only another name for an image or a sampler.
    Nowhere,
}

impl Printer<'_> {
    pub(super) fn variable_name(&self, id: VariableId) -> String {
        identifier('v', id.0, &self.tree[id].name)
    }

    pub(super) fn home(&self, id: VariableId) -> Home {
        let variable = &self.tree[id];
        match variable.ty.space {
            _ if is_handle(&variable.ty.ty) => Home::Nowhere,
            _ if variable.is_static || self.frame.tables.contains(&id) => Home::Constant,
            Some(_) => Home::Entry,
            None if self.report.pointers.outlived.contains(&id) => Home::Entry,
            None if self.has_marks(id) && self.survey.addressed.contains(&id) => Home::Entry,
            None => Home::Function,
        }
    }

    /// Whether a private variable is a table of literals, which need not be filled by each work-item.
    pub(super) fn is_table(&self, id: VariableId) -> bool {
        let (tree, variable) = (self.tree, &self.tree[id]);
        let Some(initializer @ Initializer::Parts(_)) = &variable.initializer else { return false };
        let mut is_literal = variable.ty.is_const
            && variable.ty.space.is_none()
            && !self.survey.addressed.contains(&id);
        let is_computed = &mut |node| !matches!(node, Node::Expr(id) if self.is_foldable(id));
        initializer.values(&mut Vec::new(), &mut |_, value| {
            is_literal = is_literal && !tree.any(Node::Expr(value), is_computed)
        });
        is_literal
    }

    /// Whether every driver takes this operation in an initializer of constant memory.
    fn is_foldable(&self, id: ExprId) -> bool {
        let (tree, number) = (self.tree, self.tree[id].ty.ty.number());
        let is_known = tree[id].integer().is_some();
        match tree[id].kind {
            ExprKind::Integer | ExprKind::Float(_) | ExprKind::Named(_) | ExprKind::Vector(_) => {
                true
            }
            // NVIDIA's compiler does no arithmetic on vectors there.
            ExprKind::Unary(..) => number.is_some_and(|to| to.lanes == 1),
            ExprKind::Binary(..) => {
                is_known || number.is_some_and(|to| to.lanes == 1 && !to.is_integer())
            }
            ExprKind::Convert { operand, .. } => {
                let is_splat = |lanes| lanes > 1 && tree[operand].integer().is_some();
                is_known || number.is_some_and(|to| !to.is_integer() || is_splat(to.lanes))
            }
            _ => false,
        }
    }

    /// The address space that a place has in the text.
    pub(super) fn space_of(&self, place: ExprId) -> Option<Space> {
        let is_constant =
            self.tree.root(place).is_some_and(|root| self.home(root) == Home::Constant);
        if is_constant { Some(Space::Constant) } else { self.tree[place].ty.space }
    }

    /// The type of a variable with its qualifiers and attributes, less the address space.
    pub(super) fn declared_type(&mut self, id: VariableId) -> Result<String> {
        let variable = &self.tree[id];
        let name = self.types.in_memory(&variable.ty.ty, variable.span)?;
        Ok(if variable.ty.is_volatile && !variable.ty.ty.holds_pointers() {
            format!("volatile {name}")
        } else {
            name
        })
    }

    /// The type and the name of a variable, as they stand in its declaration.
    pub(super) fn declaration(&mut self, id: VariableId) -> Result<String> {
        let variable = &self.tree[id];
        let is_array = matches!(variable.ty.ty.unaligned(), Type::Array(..))
            && self.survey.addressed.contains(&id);
        let least = variable.aligned.max(if is_array { ARRAY_ALIGNMENT } else { 1 });
        let is_raised = variable.ty.ty.layout().is_some_and(|layout| layout.align < least);
        let attribute =
            if is_raised { format!(" __attribute__((aligned({least})))") } else { String::new() };
        Ok(format!("{} {}{attribute}", self.declared_type(id)?, self.variable_name(id)))
    }

    /// The lvalue of a variable.
    pub(super) fn variable(&mut self, id: VariableId) -> Result<String> {
        match self.home(id) {
            Home::Function => Ok(self.variable_name(id)),
            Home::Entry => Ok(format!("(*s->{})", self.variable_name(id))),
            Home::Constant => self.constant(id),
            Home::Nowhere => refuse(self.tree[id].span, "this image or sampler is used as data"),
        }
    }

    /// The value of a place that is known better without reading it.
    pub(super) fn unchanging(&mut self, place: ExprId) -> Result<Option<Value>> {
        let ExprKind::Variable(id) = self.tree[place].kind else { return Ok(None) };
        let variable = &self.tree[id];
        if self.frame.is_constant {
            // An initializer of constant memory can name only variables that are declared before it.
            return match variable.initializer {
                Some(Initializer::Value(value)) if variable.ty.is_const || variable.is_static => {
                    self.nested_constant(variable.span, |printer| printer.value(value)).map(Some)
                }
                _ => refuse(self.tree[place].span, "this is not a constant"),
            };
        }
        let index =
            self.survey.kernel().body.parameters.iter().position(|&parameter| parameter == id);
        let is_fixed = index.is_some_and(|index| !self.options.offset_parameters.contains(&index))
            && !self.survey.assigned.contains(&id)
            && !self.survey.addressed.contains(&id);
        let pointee = variable.ty.ty.pointee().filter(|_| is_fixed);
        Ok(pointee.map(|pointee| {
            Value::Pointer(Pointer {
                at: "0".into(),
                ..Pointer::held_by(&self.variable_name(id), pointee.space)
            })
        }))
    }

    /// Gives a variable its initializer, and zero wherever it has none.
    pub(super) fn initialize(&mut self, id: VariableId) -> Result<()> {
        let variable = &self.tree[id];
        if matches!(self.home(id), Home::Constant | Home::Nowhere) || variable.ty.space.is_some() {
            return Ok(());
        }
        let lvalue = self.variable(id)?;
        let is_fresh = self.frame.runs_once() && self.home(id) == Home::Function;
        if !is_fresh && !matches!(variable.initializer, Some(Initializer::Value(_))) {
            let ty = self.types.in_memory(&variable.ty.ty, variable.span)?;
            self.out.line(&format!("{lvalue} = {};", zero(&variable.ty.ty, &ty)));
            self.after_copy(&variable.ty.ty);
            self.clear_marks(id)?;
        }
        variable
            .initializer
            .as_ref()
            .map_or(Ok(()), |initializer| self.fill(&lvalue, &variable.ty.ty, initializer))
    }

    fn fill(&mut self, lvalue: &str, ty: &Type, initializer: &Initializer) -> Result<()> {
        match initializer {
            Initializer::Value(value) => {
                let code = self.stored(*value)?;
                self.out.line(&format!("{lvalue} = {code};"));
                self.after_copy(ty);
            }
            Initializer::Parts(parts) => {
                for (&index, part) in parts {
                    let (selector, inner) = select(ty, index);
                    self.fill(&format!("{lvalue}{selector}"), inner, part)?;
                }
            }
        }
        Ok(())
    }

    /// The name of a variable in constant memory, which is defined at its first use.
    fn constant(&mut self, id: VariableId) -> Result<String> {
        let variable = &self.tree[id];
        if let Some(name) = self.printed_constants.get(&id) {
            return Ok(name.clone());
        }
        let Some(initializer) = &variable.initializer else {
            return Err(variable.flaw.clone().unwrap_or(cl_syntax::tree::Flaw {
                span: variable.span,
                message: format!("`{}` has no initializer", variable.name),
            }));
        };
        let value = self.nested_constant(variable.span, |printer| {
            printer.literal(&variable.ty.ty, initializer)
        })?;
        let declaration = self.declaration(id)?;
        let _ = writeln!(self.constants, "constant {declaration} = {value};");
        self.printed_constants.insert(id, self.variable_name(id));
        Ok(self.variable_name(id))
    }

    /// Prints code for outside all functions, where there can be no statements.
    pub(super) fn nested_constant<T>(
        &mut self,
        span: Span,
        print: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        /// A constant can name itself, or name another twice that names a third twice.
        const STEPS: usize = 10_000;
        let (lines, was_constant) =
            (self.out.lines.len(), std::mem::replace(&mut self.frame.is_constant, true));
        self.frame.constant_steps = if was_constant { self.frame.constant_steps + 1 } else { 0 };
        let printed = if self.frame.constant_steps > STEPS { None } else { Some(print(self)?) };
        self.frame.is_constant = was_constant;
        match printed.filter(|_| self.out.lines.len() == lines) {
            Some(printed) => Ok(printed),
            None => refuse(span, "this is not a constant that can be worked out"),
        }
    }

    fn literal(&mut self, ty: &Type, initializer: &Initializer) -> Result<String> {
        let parts = match initializer {
            Initializer::Value(value) => return self.stored(*value),
            Initializer::Parts(parts) => parts,
        };
        let (mut items, is_array) = (Vec::new(), matches!(ty.unaligned(), Type::Array(..)));
        for (position, (&index, part)) in (0..).zip(parts) {
            let (selector, inner) = select(ty, index);
            let value = self.literal(inner, part)?;
            items.push(match is_array {
                true if position == index => value,
                true => format!("[{index}] = {value}"),
                false => format!("{selector} = {value}"),
            });
        }
        Ok(if is_array {
            format!("{{ {{ {} }} }}", items.join(", "))
        } else {
            format!("{{ {} }}", items.join(", "))
        })
    }

    /// The name of an array in constant memory that holds the string `id`.
    pub(super) fn string(&mut self, id: ExprId, text: &[u8]) -> Result<String> {
        let (name, ty) = (
            format!("string{}", self.number()),
            self.types.in_memory(&self.tree[id].ty.ty, self.tree[id].span)?,
        );
        let _ = writeln!(self.constants, "constant {ty} {name} = {{ {} }};", quoted(text));
        Ok(name)
    }
}

/// What selects the part at `index` of an array or a record, and the type of that part.
fn select(ty: &Type, index: u64) -> (String, &Type) {
    match ty.unaligned() {
        Type::Record(record) => {
            (format!(".{}", field_name(record, index as usize)), &record.fields[index as usize].ty)
        }
        Type::Array(element, _) => (format!(".e[{index}]"), element),
        other => (String::new(), other),
    }
}

/// A string literal. Each byte that could end it, or start an escape or a trigraph, is a number.
pub(super) fn quoted(text: &[u8]) -> String {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && !b"\"\\?".contains(&byte);
    let bytes = text.iter().map(|&byte| {
        if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") }
    });
    format!("\"{}\"", String::from_iter(bytes))
}
