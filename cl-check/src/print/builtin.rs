//! Calls of the language's own functions, by what each touches.

use cl_syntax::tree::ExprId;
use cl_syntax::{Builtin, Effect, Query};

use super::Printer;
use super::expression::Value;
use super::variable::quoted;
use crate::{Result, refuse};

impl Printer<'_> {
    pub(super) fn builtin(
        &mut self,
        id: ExprId,
        builtin: &Builtin,
        arguments: &[ExprId],
    ) -> Result<Value> {
        let name = &*builtin.name;
        if self.ty(id).is_open() {
            let message = format!("`{name}` is called with a type that is not defined");
            return refuse(self.tree[id].span, message);
        }
        match builtin.effect {
            Effect::Pure => {
                let codes = self.typed_codes(arguments)?;
                let (ty, result) = (self.number_of(arguments[0])?, self.number_of(id)?);
                let call = self.pure_call(
                    name,
                    &Vec::from_iter(codes.iter().map(String::as_str)),
                    ty,
                    result,
                );
                // Drivers differ in some results' types, such as that of `abs`.
                Ok(Value::Code(if result.lanes == 1 {
                    format!("(({result}){call})")
                } else {
                    call
                }))
            }
            Effect::Query(query) => {
                self.query(name, query, arguments.first().copied()).map(Value::Code)
            }
            Effect::Output => self.output(id, name, arguments),
            Effect::Load(run) | Effect::Store(run) => self.transfer(id, name, run, arguments),
            Effect::AtomicLoad | Effect::Atomic | Effect::CompareExchange => {
                self.atomic(id, builtin, arguments)
            }
            Effect::Copy => self.copy(id, arguments),
            Effect::WorkGroup | Effect::SubGroup | Effect::Wait => {
                self.collective(id, builtin, arguments)
            }
            Effect::ImageQuery | Effect::ImageRead | Effect::ImageWrite => {
                self.image(id, builtin, arguments)
            }
            Effect::Fence => {
                let mut codes = self.codes(arguments)?;
                self.fix_fences(arguments[0], &mut codes[0]);
                self.evaluate(id, &format!("{name}({})", codes.join(", ")), false)
            }
            Effect::Narrow => {
                let (pointer, space) = (
                    self.pointer(arguments[0])?,
                    self.ty(id).pointee().and_then(|pointee| pointee.space),
                );
                self.narrow_space(id, pointer, space).map(Value::Pointer)
            }
            Effect::Hint if name == "prefetch" => self.codes(arguments).map(|_| Value::Nothing),
            Effect::Hint => Ok(Value::Nothing),
            Effect::Print => {
                let codes = arguments.iter().map(|&argument| match self.tree.string(argument) {
                    Some(text) => Ok(quoted(text)),
                    None if self.ty(argument).pointee().is_some() => {
                        Ok(format!("(global void *){}", self.pointer(argument)?.address()))
                    }
                    None => self.code(argument),
                });
                let call = format!("printf({})", codes.collect::<Result<Vec<_>>>()?.join(", "));
                self.evaluate(id, &call, false)
            }
        }
    }

    /// The code of each argument, with a cast where C would promote it and so pick another overload.
    pub(super) fn typed_codes(&mut self, arguments: &[ExprId]) -> Result<Vec<String>> {
        let typed = arguments.iter().map(|&argument| {
            let (code, ty) = (self.code(argument)?, self.number_of(argument)?);
            Ok(if ty.size() < 4 { format!("(({ty})({code}))") } else { code })
        });
        typed.collect()
    }

    fn query(&mut self, name: &str, query: Query, dimension: Option<ExprId>) -> Result<String> {
        let along = |dimension: i128| match query {
            Query::GlobalSize | Query::LocalSize | Query::NumGroups if dimension > 2 => {
                "1UL".into()
            }
            _ if dimension > 2 => "0UL".into(),
            // The driver's grid may be larger than the one that the user has asked for.
            Query::GlobalSize => format!("s->me.grid[{dimension}]"),
            Query::LocalSize => format!("((ulong)get_local_size({dimension}))"),
            _ => format!("((ulong){name}({dimension}))"),
        };
        let Some(dimension) = dimension else {
            return Ok(match query {
                Query::GlobalLinearId => {
                    let [x, y, z] = [0, 1, 2]
                        .map(|axis| format!("(get_global_id({axis}) - get_global_offset({axis}))"));
                    format!("({x} + s->me.grid[0] * ({y} + s->me.grid[1] * {z}))")
                }
                Query::LocalLinearId => LOCAL_LINEAR_ID.into(),
                _ => format!("{name}()"),
            });
        };
        if let Some(known) = self.tree[dimension].integer() {
            return Ok(along(known));
        }
        let value = self.value(dimension)?;
        let kept = self.keep(dimension, value)?.code();
        let [x, y, z, beyond] = [0, 1, 2, 3].map(along);
        Ok(format!("({kept} == 0 ? {x} : {kept} == 1 ? {y} : {kept} == 2 ? {z} : {beyond})"))
    }
}

pub(super) const LOCAL_LINEAR_ID: &str = "((ulong)(get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2))))";
