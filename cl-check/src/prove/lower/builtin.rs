//! Calls of the language's own functions.

use cl_syntax::tree::ExprId;
use cl_syntax::{Builtin, Effect, Query, Run, Type};

use super::Lowering;
use super::pointer::Pointer;
use super::value::{Value, lane_type};
use crate::prove::Input;
use crate::prove::model::{Axis, Id, Kind};
use crate::prove::range::{Integer, Operator};

impl Lowering<'_> {
    pub(super) fn builtin(
        &mut self,
        id: ExprId,
        builtin: &Builtin,
        arguments: &[ExprId],
    ) -> Option<Value> {
        let (tree, name, ty) = (self.tree, &*builtin.name, &self.tree[id].ty.ty);
        if builtin.effect == Effect::Hint && name != "prefetch" {
            return Some(Value::Opaque);
        }
        let (values, zero) = (self.values(arguments)?, self.build.size(0));
        let reach = |own: &mut Self, position: usize, index: Id| {
            let (pointer, start) = (arguments[position], Pointer::of(&values[position])?);
            own.element(id, start, pointer, index, &tree[pointer].ty.ty.pointee()?.ty).map(drop)
        };
        match builtin.effect {
            Effect::Pure => {
                return Some(self.pure(name, arguments, &values, ty).unwrap_or(Value::Opaque));
            }
            Effect::Query(query) => {
                let answer = self.query(query, values.first()).zip(lane_type(ty));
                let answer = answer.map(|(answer, ty)| self.build.convert(answer, ty));
                return Some(Value::Integer(
                    answer.or_else(|| Some(self.build.unknown(lane_type(ty)?, false)))?,
                ));
            }
            Effect::Output => reach(self, arguments.len() - 1, zero)?,
            Effect::AtomicLoad | Effect::Atomic => reach(self, 0, zero)?,
            Effect::CompareExchange => reach(self, 0, zero).and(reach(self, 1, zero))?,
            Effect::Load(run) | Effect::Store(run) => self.transfer(id, run, arguments, &values)?,
            Effect::Copy => {
                let (scope, index) = (self.state.scope, self.build.unknown(Integer::ULONG, false));
                let is_copied = self.build.condition(Kind::Less([index, values[2].integer()?]));
                self.assume(is_copied);
                for (position, &pointer) in arguments[..2].iter().enumerate() {
                    let is_local =
                        tree[pointer].ty.ty.pointee()?.space == Some(cl_syntax::Space::Local);
                    let index = match &values[2..] {
                        [_, stride, _] if !is_local => {
                            self.build.apply(Operator::Multiply, [index, stride.integer()?])
                        }
                        _ => index,
                    };
                    reach(self, position, index)?;
                }
                self.state.scope = scope;
            }
            // These have no guard, or one that is never removed.
            Effect::Fence
            | Effect::WorkGroup
            | Effect::SubGroup
            | Effect::Wait
            | Effect::Narrow
            | Effect::Hint
            | Effect::Print
            | Effect::ImageQuery
            | Effect::ImageRead
            | Effect::ImageWrite => {}
        }
        Some(Value::Opaque)
    }

    /// `vload4`, `vstore_half` and their kin.
    fn transfer(
        &mut self,
        id: ExprId,
        run: Run,
        arguments: &[ExprId],
        values: &[Value],
    ) -> Option<()> {
        let ([.., offset, start], &[.., pointer]) = (values, arguments) else { return None };
        let (step, width, align) = crate::print::extent(self.report, pointer, run).ok()?;
        let start = Pointer::of(start)?.moved_by(&mut self.build, offset.integer()?, step);
        self.run(id, start, width, align);
        Some(())
    }

    /// The answer as a `ulong`, if anything is known of it.
    fn query(&mut self, query: Query, dimension: Option<&Value>) -> Option<Id> {
        let Some(dimension) = dimension else {
            let ids = |own: &mut Self, axis: Axis| match query {
                Query::GlobalLinearId => Some((
                    own.build.apply(Operator::Subtract, [axis.global_id, axis.offset]),
                    axis.size,
                )),
                Query::LocalLinearId => Some((axis.local_id, axis.local_size)),
                _ => None,
            };
            if query == Query::WorkDim {
                return Some(self.build.input(Input::Dimensions));
            }
            return (0..3).rev().try_fold(self.build.size(0), |outer, dimension| {
                let axis = self.build.axis(dimension, query == Query::LocalLinearId);
                let (id, size) = ids(self, axis)?;
                let rows = self.build.apply(Operator::Multiply, [outer, size]);
                Some(self.build.apply(Operator::Add, [rows, id]))
            });
        };
        let Kind::Constant(dimension @ 0..3) = self.build.model[dimension.integer()?].kind else {
            return None;
        };
        let is_global = matches!(query, Query::GlobalId | Query::GlobalSize | Query::GlobalOffset);
        let axis = self.build.axis(dimension as usize, !is_global);
        Some(match query {
            Query::GlobalId => axis.global_id,
            Query::GlobalSize => axis.size,
            Query::GlobalOffset => axis.offset,
            Query::LocalId => axis.local_id,
            Query::LocalSize => axis.local_size,
            Query::GroupId => axis.group_id,
            Query::NumGroups => axis.groups,
            _ => return None,
        })
    }

    /// The result of a function on integers, if anything is known of it. `ty` is the result's type.
    fn pure(
        &mut self,
        name: &str,
        arguments: &[ExprId],
        values: &[Value],
        ty: &Type,
    ) -> Option<Value> {
        let (lane, from) = (lane_type(ty)?, &self.tree[arguments[0]].ty.ty);
        let operands = values.iter().map(Value::lanes).collect::<Option<Vec<_>>>()?;
        let is_plain_conversion = name.starts_with("convert_") && !name.contains("_sat");
        if is_plain_conversion
            || name.starts_with("as_") && from.number()?.unsigned() == ty.number()?.unsigned()
        {
            return Some(self.converted(values[0].clone(), from, ty));
        } else if matches!(name, "any" | "all") {
            let each = Vec::from_iter(operands[0].iter().map(|&lane| self.is_negative(lane)));
            let whole =
                each.into_iter().reduce(|a, b| self.build.logical(name == "all", [a, b]))?;
            return self.of_conditions(vec![whole], ty);
        }
        let each = (0..ty.number()?.lanes.into()).map(|index: usize| {
            let own = Vec::from_iter(operands.iter().map(|lanes| lanes[index % lanes.len()]));
            let result = self.on_integers(name, &own, operands[0].len() == 1)?;
            Some(self.build.convert(result, lane))
        });
        Some(Value::of_lanes(&each.collect::<Option<Vec<_>>>()?))
    }

    fn on_integers(&mut self, name: &str, operands: &[Id], is_scalar: bool) -> Option<Id> {
        let build = &mut self.build;
        Some(match (name, operands) {
            ("min", &[a, b]) => build.apply(Operator::Min, [a, b]),
            ("max", &[a, b]) => build.apply(Operator::Max, [a, b]),
            ("mul24", &[a, b]) => build.apply(Operator::Multiply, [a, b]),
            ("mad24", &[a, b, c]) => {
                let product = build.apply(Operator::Multiply, [a, b]);
                build.apply(Operator::Add, [product, c])
            }
            // The result is undefined if the limits are out of order.
            ("clamp", &[value, low, high]) => {
                let (raised, is_reversed) = (
                    build.apply(Operator::Max, [value, low]),
                    build.condition(Kind::Less([high, low])),
                );
                let (clamped, is_ordered) =
                    (build.apply(Operator::Min, [raised, high]), build.not(is_reversed));
                build.provided(is_ordered, clamped)
            }
            ("abs", &[value]) if build.model[value].ty.is_signed => {
                let negated = build.negate(value);
                build.apply(Operator::Max, [value, negated])
            }
            ("abs", &[value]) => value,
            ("select", &[a, b, test]) => {
                let condition = if is_scalar { build.truth(test) } else { self.is_negative(test) };
                self.branch(condition, |_, is_first| {
                    Some(Value::Integer(if is_first { b } else { a }))
                })?
                .integer()?
            }
            _ => return None,
        })
    }

    /// The condition that an integer's highest bit is set, as it is in a true lane of a vector.
    fn is_negative(&mut self, id: Id) -> Id {
        let (model, ty) = (&self.build.model, self.build.model[id].ty.signed());
        if let Kind::Apply(Operator::Subtract, [zero, one]) = model[id].kind
            && model[zero].kind == Kind::Constant(0)
            && model[one].is_condition
        {
            return self.build.truth(one);
        }
        let operands = [self.build.convert(id, ty), self.build.constant(0, ty)];
        self.build.condition(Kind::Less(operands))
    }
}
