//! The source's functions, and calls of them.

use std::collections::HashSet;
use std::sync::Arc;

use cl_syntax::Type;
use cl_syntax::tree::{ExprId, FunctionId, VariableId};

use super::expression::Value;
use super::statement::Exits;
use super::types::{is_aggregate, to_memory, zero};
use super::variable::Home;
use super::{Check, Printer, identifier};
use crate::Result;
use crate::survey::Reached;

/// What is known of the function that is being printed.
#[derive(Default)]
pub(super) struct Frame {
    /// The type and the name of each temporary.
    temporaries: Vec<(String, String)>,
    counters: Vec<String>,
    /// The private variables that are printed in constant memory.
    pub tables: HashSet<VariableId>,
    /// The loops and the `switch`es around the current statement.
    pub around: Vec<Exits>,
    /// The labels so far.
    pub labels: HashSet<Arc<str>>,
    /// How many loops the current statement is in, their tests and steps included.
    pub loops: usize,
    /// Code for what the function returns if no `return` says.
    pub nothing: String,
    /// The tag of a work-item that is idle because it has returned.
    pub returned: usize,
    /// Whether a variable can change between two parts of the current expression.
    pub writes_midway: bool,
    /// The expression whose value is not needed.
    pub unused: Option<ExprId>,
    /// The place of the latest assignment.
    pub written: Option<ExprId>,
    /// The guards on the axes of the `ARRAY` element whose index is being printed.
    pub axis_checks: Vec<Check>,
    /// Which copy of a region is being printed.
    pub copy: super::region::Copy,
    /// The barrier at which the group votes on leaving the current loop.
    pub voting: Option<ExprId>,
    /// How many expressions the current one is inside, also through the constants that they name.
    pub depth: usize,
    /// Whether the current expression is an initializer of constant memory.
    pub is_constant: bool,
    /// How many other constants that initializer has taken in.
    pub constant_steps: usize,
}

impl Frame {
    /// Whether the current statement runs at most once in a call.
    pub fn runs_once(&self) -> bool {
        self.loops == 0 && self.labels.is_empty()
    }
}

impl Printer<'_> {
    pub(super) fn function_name(&self, id: FunctionId) -> String {
        identifier('f', id.0, &self.tree[id].name)
    }

    /// A new variable of the current function.
    pub(super) fn temporary(&mut self, ty: &str) -> String {
        let name = format!("t{}", self.frame.temporaries.len());
        self.frame.temporaries.push((ty.into(), name.clone()));
        name
    }

    /// Declares a counter that starts at zero here, and is zero too for a jump into the loop after it.
    pub(super) fn counter(&mut self, name: &str) {
        self.frame.counters.push(name.into());
        self.out.line(&format!("{name} = 0;"));
    }

    /// Whether all work-items run this function, also the idle ones.
    fn is_masked(&self, id: FunctionId) -> bool {
        self.has_masks && self.survey.functions[self.survey.rank(id)].is_collective
    }

    pub(super) fn function(&mut self, reached: &Reached) -> Result<()> {
        let (function, is_masked) = (&self.tree[reached.id], self.is_masked(reached.id));
        let (returns, result) =
            (*reached.result != Type::Void, self.types.of_value(reached.result, function.span)?);
        let tables = reached.variables.iter().copied().filter(|&id| self.is_table(id)).collect();
        let nothing = if returns { zero(reached.result, &result) } else { String::new() };
        self.frame = Frame { tables, nothing, returned: self.number(), ..Frame::default() };
        self.out.origin = Some(function.span);

        let mut parameters = vec!["private state *s".to_owned()];
        parameters.extend(is_masked.then(|| "int idle".into()));
        for &id in &reached.body.parameters {
            parameters.push(match self.home(id) {
                Home::Nowhere => self.handle_parameter(id, true),
                _ => format!("{} {}", self.declared_type(id)?, self.variable_name(id)),
            });
        }
        let has_handle = reached.body.parameters.iter().any(|&id| self.home(id) == Home::Nowhere);
        let attribute = if reached.is_collective || has_handle {
            // Rusticl crashes on a barrier or an image in a function that it has not inlined.
            "__attribute__((always_inline)) "
        } else if function.is_noinline {
            "__attribute__((noinline)) "
        } else {
            ""
        };
        self.out.line(&format!(
            "static {attribute}{result} {}({}) {{",
            self.function_name(reached.id),
            parameters.join(", ")
        ));
        // All variables are declared here, so that no jump can pass the point at which one is zeroed.
        for (index, &id) in reached.variables.iter().enumerate() {
            let line = match (self.home(id), index < reached.body.parameters.len()) {
                (Home::Entry, true) => {
                    format!("{} = {};", self.variable(id)?, self.variable_name(id))
                }
                (Home::Function, false) => {
                    format!("{} = {};", self.declaration(id)?, self.zero_initializer(id))
                }
                _ => continue,
            };
            self.out.line(&line);
            self.declare_marks(id);
        }
        if is_masked && returns {
            self.out.line(&format!("{result} result = {};", self.frame.nothing));
        }
        let start = self.out.lines.len();

        self.out.is_masked = is_masked;
        // The caller has copied the arguments.
        self.end_block();
        self.block(&reached.body.statements)?;
        self.out.origin = Some(function.span);
        self.out.line_for_all(&format!(
            "return {};",
            if is_masked && returns { "result" } else { &self.frame.nothing }
        ));
        self.out.line_for_all("}");
        self.out.is_masked = false;

        // An idle work-item can pass on a temporary that it has never set. Elsewhere the compiler drops the zeros.
        let start_of = |ty: &str| match ty {
            _ if ty.starts_with("type") || ty.ends_with("_pointer") => " = {}",
            _ => " = 0",
        };
        let temporaries = self
            .frame
            .temporaries
            .iter()
            .map(|(ty, name)| format!("    {ty} {name}{};", start_of(ty)));
        let counters = self.frame.counters.iter().map(|name| format!("    uint {name} = 0;"));
        self.out.lines.splice(
            start..start,
            temporaries.chain(counters).map(|line| (line, Some(function.span))),
        );
        Ok(())
    }

    pub(super) fn zero_initializer(&self, id: VariableId) -> &'static str {
        if is_aggregate(&self.tree[id].ty.ty) { "{}" } else { "0" }
    }

    pub(super) fn call(
        &mut self,
        id: ExprId,
        callee: FunctionId,
        arguments: &[ExprId],
    ) -> Result<Value> {
        let mut codes = vec!["s".to_owned()];
        codes.extend(self.is_masked(callee).then(|| "idle".into()));
        for &argument in arguments {
            let code = self
                .axis_index(id, argument)?
                .map_or_else(|| self.value(argument).map(Value::code), Ok)?;
            codes.push(to_memory(code, self.ty(argument)));
        }
        let call = format!("{}({})", self.function_name(callee), codes.join(", "));
        self.evaluate(id, &call, self.is_masked(callee))
    }

    /// Prints `call`, which has effects, as a statement that keeps the value of `id`.
    pub(super) fn evaluate(&mut self, id: ExprId, call: &str, is_for_all: bool) -> Result<Value> {
        let result =
            if *self.ty(id) == Type::Void { String::new() } else { self.temporary_for(id)? };
        let line =
            if result.is_empty() { format!("{call};") } else { format!("{result} = {call};") };
        if is_for_all {
            self.out.line_for_all(&line)
        } else {
            self.out.line(&line)
        }
        self.after_copy(self.ty(id));
        Ok(Value::of(result, self.ty(id)))
    }
}
