//! Values.

use cl_syntax::tree::{ExprId, ExprKind, Update};
use cl_syntax::{Binary, Type, Unary};

use super::Lowering;
use super::pointer::Pointer;
use super::value::{Value, lane_type};
use crate::pointers::is_flexible;
use crate::prove::Guard;
use crate::prove::model::{Id, Kind};
use crate::prove::range::Operator;

impl Lowering<'_> {
    pub(super) fn value(&mut self, id: ExprId) -> Option<Value> {
        let value = self.nested(|own| own.value_by_kind(id))?;
        Some(self.concrete(value, &self.tree[id].ty.ty))
    }

    pub(super) fn values(&mut self, ids: &[ExprId]) -> Option<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// The condition that a scalar integer is not 0.
    pub(super) fn truth(&mut self, id: ExprId) -> Option<Id> {
        let value = self.value(id)?.integer()?;
        Some(self.build.truth(value))
    }

    fn value_by_kind(&mut self, id: ExprId) -> Option<Value> {
        let (tree, ty) = (self.tree, &self.tree[id].ty.ty);
        if let Some(value) = tree[id].integer() {
            return Some(Value::Integer(self.build.constant(value, lane_type(ty)?)));
        }
        Some(match &tree[id].kind {
            ExprKind::Float(_) | ExprKind::Named(_) => Value::Opaque,
            ExprKind::Null => Pointer::null(&mut self.build).into(),
            ExprKind::Load(place) => self.place(*place).map(|place| self.read(&place))?,
            ExprKind::Address(place) => self.address(*place)?.into(),
            ExprKind::Decay(array) if is_flexible(tree, *array) => self.address(*array)?.into(),
            ExprKind::Decay(array) => self.narrowed(*array)?.into(),
            ExprKind::Convert { operand, .. } => {
                let value = self.value(*operand)?;
                self.converted(value, &tree[*operand].ty.ty, ty)
            }
            ExprKind::Unary(operator, operand) => {
                let value = self.value(*operand)?;
                self.unary(*operator, &value, ty).unwrap_or(Value::Opaque)
            }
            ExprKind::Binary(operator, operands) => self.operation(id, *operator, *operands)?,
            ExprKind::Vector(parts) => {
                let lanes =
                    self.values(parts)?.iter().map(Value::lanes).collect::<Option<Vec<_>>>();
                lanes.map_or(Value::Opaque, |lanes| Value::of_lanes(&lanes.concat()))
            }
            &ExprKind::Choice([test, a, b]) if tree[test].ty.ty.is_bool() => {
                let condition = self.truth(test)?;
                self.choose(condition, |own, is_first| own.value(if is_first { a } else { b }))?
            }
            ExprKind::Choice(all) => {
                ty.number().and_then(|_| self.values(all)).map(|_| Value::Opaque)?
            }
            ExprKind::Comma(both) => self.values(both)?.pop()?,
            &ExprKind::Assign([place, value]) => {
                let (value, place) = (self.value(value)?, self.place(place)?);
                self.write(&place, value.clone());
                value
            }
            ExprKind::Update(update) => self.update(id, update)?,
            ExprKind::Call(callee, arguments) => {
                let values = self.values(arguments)?;
                self.note_axis(id, arguments, &values)?;
                self.call(*callee, values)?
            }
            ExprKind::Builtin(builtin, arguments) => self.builtin(id, builtin, arguments)?,
            ExprKind::Block(statements, value) => {
                self.block(statements)?;
                value.map_or(Some(Value::Opaque), |value| self.value(value))?
            }
            _ => return None,
        })
    }

    pub(super) fn converted(&mut self, value: Value, from: &Type, to: &Type) -> Value {
        let lanes = match (from.pointee(), to.pointee()) {
            // The guarded text has a larger size for a type with pointers, so the offset is in other units.
            (Some(from), Some(to))
                if (from.ty.holds_pointers() || to.ty.holds_pointers())
                    && !from.ty.is_same(&to.ty) =>
            {
                None
            }
            // A generic pointer becomes null in a space that it does not point into.
            (Some(from), Some(to)) if to.space.is_none() || to.space == from.space => return value,
            (Some(_), None) if to.is_bool() => {
                Pointer::of(&value).map(|pointer| vec![pointer.is_present])
            }
            (None, None) => lane_type(from).and_then(|_| value.lanes()),
            _ => None,
        };
        let (Some(lanes), Some(lane), Some(number)) = (lanes, lane_type(to), to.number()) else {
            return Value::Opaque;
        };
        let each = lanes.into_iter().cycle().take(number.lanes.into()).map(|one| {
            let one = if to.is_bool() { self.build.truth(one) } else { one };
            self.build.convert(one, lane)
        });
        Value::of_lanes(&Vec::from_iter(each))
    }

    /// Conditions as a value of type `ty`. In a vector, true is -1.
    pub(super) fn of_conditions(&mut self, conditions: Vec<Id>, ty: &Type) -> Option<Value> {
        let (lane, is_vector) = (lane_type(ty)?, conditions.len() > 1);
        let each = conditions.into_iter().map(|condition| {
            let one = self.build.convert(condition, lane);
            if is_vector { self.build.negate(one) } else { one }
        });
        Some(Value::of_lanes(&Vec::from_iter(each)))
    }

    /// Like [`Lowering::binary`], it is `None` for what is not integers.
    fn unary(&mut self, operator: Unary, value: &Value, ty: &Type) -> Option<Value> {
        let each = value.lanes()?.into_iter().map(|lane| match operator {
            Unary::Plus => lane,
            Unary::Negate => self.build.negate(lane),
            Unary::Not => self.build.not(lane),
            Unary::Complement => {
                let ones = self.build.constant(-1, self.build.model[lane].ty);
                self.build.apply(Operator::Subtract, [ones, lane])
            }
        });
        let lanes = Vec::from_iter(each);
        if operator == Unary::Not {
            self.of_conditions(lanes, ty)
        } else {
            Some(Value::of_lanes(&lanes))
        }
    }

    fn operation(&mut self, id: ExprId, operator: Binary, [a, b]: [ExprId; 2]) -> Option<Value> {
        let (tree, ty) = (self.tree, &self.tree[id].ty.ty);
        if operator.is_logical() && tree[a].ty.ty.is_bool() {
            let (is_and, left, mut right) = (operator == Binary::And, self.truth(a)?, None);
            self.choose(left, |own, is_true| {
                if is_true == is_and {
                    right = Some(own.truth(b)?);
                }
                Some(Value::Opaque)
            })?;
            let both = self.build.logical(is_and, [left, right?]);
            return self.of_conditions(vec![both], ty);
        }
        let values = [self.value(a)?, self.value(b)?];
        self.note_axis(id, &[a, b], &values)?;
        self.oblige_to_fit(id, operator, values.each_ref());
        let value = match tree[a].ty.ty.pointee() {
            Some(_) => self.pointer_operation(operator, [a, b], values.each_ref(), ty),
            None => self.binary(operator, values.each_ref(), ty),
        };
        match value {
            // Floats compare to 0 or 1 as well.
            None if operator.is_comparison() && ty.number()?.lanes == 1 => {
                let unknown = self.build.unknown(lane_type(ty)?, true);
                Some(Value::Integer(self.build.truth(unknown)))
            }
            _ => Some(value.unwrap_or(Value::Opaque)),
        }
    }

    /// `ty` is that of the result.
    pub(super) fn binary(
        &mut self,
        operator: Binary,
        [a, b]: [&Value; 2],
        ty: &Type,
    ) -> Option<Value> {
        let (a, b) = (a.lanes()?, b.lanes()?);
        let each = a.iter().zip(b.iter().cycle()).map(|(&a, &b)| self.on_lanes(operator, [a, b]));
        let lanes = Vec::from_iter(each);
        match operator.is_comparison() || operator.is_logical() {
            true => self.of_conditions(lanes, ty),
            false => Some(Value::of_lanes(&lanes)),
        }
    }

    fn on_lanes(&mut self, operator: Binary, [a, b]: [Id; 2]) -> Id {
        let build = &mut self.build;
        let mut compare = |kind, truth| {
            let condition = build.condition(kind);
            if truth { condition } else { build.not(condition) }
        };
        let operator = match operator {
            Binary::Less => return compare(Kind::Less([a, b]), true),
            Binary::Greater => return compare(Kind::Less([b, a]), true),
            Binary::AtMost => return compare(Kind::Less([b, a]), false),
            Binary::AtLeast => return compare(Kind::Less([a, b]), false),
            Binary::Equal | Binary::Unequal => {
                return compare(Kind::Equal([a, b]), operator == Binary::Equal);
            }
            Binary::And | Binary::Or => return build.logical(operator == Binary::And, [a, b]),
            Binary::Add => Operator::Add,
            Binary::Subtract => Operator::Subtract,
            Binary::Multiply => Operator::Multiply,
            Binary::Divide => Operator::Divide,
            Binary::Remainder => Operator::Remainder,
            Binary::ShiftLeft => Operator::ShiftLeft,
            Binary::ShiftRight => Operator::ShiftRight,
            Binary::BitAnd => Operator::BitAnd,
            Binary::BitOr => Operator::BitOr,
            Binary::BitXor => Operator::BitXor,
        };
        build.apply(operator, [a, b])
    }

    /// Asks for a proof that the expression `id` does not wrap, if it is a signed sum or product in a loop.
    fn oblige_to_fit(&mut self, id: ExprId, operator: Binary, [a, b]: [&Value; 2]) -> Option<()> {
        let operator = match operator {
            Binary::Add => Operator::Add,
            Binary::Subtract => Operator::Subtract,
            Binary::Multiply => Operator::Multiply,
            _ => return None,
        };
        let operands = [a.integer().filter(|&a| self.build.model[a].ty.is_signed)?, b.integer()?];
        let fits = self.build.condition(Kind::Fits(operator, operands));
        let is_outside_loops = self.build.level == 0;
        let obligation = self.build.oblige(Guard::Wrapping(id), self.state.scope, fits);
        // The printer may compute an operand of `?:` or `&&` that the source leaves out. So that one wraps,
        // whatever is proved of other calls of its function.
        if is_outside_loops || self.is_in_operand {
            obligation.condition = None;
        }
        Some(())
    }

    /// As [`Lowering::branch`], for the operands of one expression.
    fn choose(
        &mut self,
        condition: Id,
        side: impl FnMut(&mut Self, bool) -> Option<Value>,
    ) -> Option<Value> {
        let outer = std::mem::replace(&mut self.is_in_operand, true);
        let value = self.branch(condition, side);
        self.is_in_operand = outer;
        value
    }

    fn update(&mut self, id: ExprId, update: &Update) -> Option<Value> {
        let ty = &self.tree[id].ty.ty;
        let (operand, place) = (self.value(update.operand)?, self.place(update.place)?);
        let old = self.read(&place);
        let old = self.concrete(old, ty);
        let new = match ty.pointee() {
            Some(pointee) => self
                .moved(Pointer::of(&old)?, update.operator, operand.integer()?, &pointee.ty)
                .into(),
            None => {
                let computed = self.converted(old.clone(), ty, &update.computed);
                self.oblige_to_fit(id, update.operator, [&computed, &operand]);
                let new = self.binary(update.operator, [&computed, &operand], &update.computed);
                let new = self.converted(new.unwrap_or(Value::Opaque), &update.computed, ty);
                self.concrete(new, ty)
            }
        };
        self.write(&place, new.clone());
        Some(match self.build.model[place.is_inside].kind {
            Kind::Constant(1) if update.is_postfix => old,
            Kind::Constant(1) => new,
            // It gives zero if its guard fails.
            _ => Value::Opaque,
        })
    }
}
