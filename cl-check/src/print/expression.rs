//! Values.

use cl_syntax::tree::{ExprId, ExprKind, Node};
use cl_syntax::{Binary, Effect, Number, Scalar, Type, Unary, limits};

use super::pointer::Pointer;
use super::types::{to_memory, zero};
use super::{Printer, arithmetic};
use crate::pointers::is_flexible;
use crate::{Result, refuse};

/// Longer code goes into a temporary, since compilers limit how deep parentheses nest.
const LONGEST: usize = 400;

/// What an expression has been printed as.
#[derive(Clone)]
pub(super) enum Value {
    Nothing,
    /// A number, a vector, a struct or a union.
    Code(String),
    Pointer(Pointer),
    /// An image or a sampler: its name, and code for what the guards need to know of it.
    Handle([String; 2]),
}

impl Value {
    /// One expression for all of it, or two with a comma between for a handle.
    pub fn code(self) -> String {
        match self {
            Self::Nothing => "0".into(),
            Self::Code(code) => code,
            Self::Pointer(pointer) => pointer.code(),
            Self::Handle(parts) => parts.join(", "),
        }
    }

    /// The value of type `ty` that `code` is.
    pub fn of(code: String, ty: &Type) -> Self {
        match ty.pointee() {
            Some(pointee) => Self::Pointer(Pointer::held_by(&code, pointee.space)),
            None if *ty == Type::Void => Self::Nothing,
            None => Self::Code(code),
        }
    }
}

impl<'r> Printer<'r> {
    pub(super) fn ty(&self, id: ExprId) -> &'r Type {
        &self.tree[id].ty.ty
    }

    pub(super) fn number_of(&self, id: ExprId) -> Result<Number> {
        match self.ty(id).number() {
            Some(number) => Ok(number),
            None => refuse(
                self.tree[id].span,
                format!("this is a `{}`, which is not known as a number", self.ty(id)),
            ),
        }
    }

    /// Prints an expression that is not inside another.
    pub(super) fn full(&mut self, id: ExprId) -> Result<Value> {
        let tree = self.tree;
        let writes = &mut |node| matches!(node, Node::Expr(inner) if inner != id && tree[inner].written().is_some());
        let outer =
            std::mem::replace(&mut self.frame.writes_midway, tree.any(Node::Expr(id), writes));
        self.frame.writes_midway |= outer;
        let value =
            if self.frame.unused == Some(id) { self.value(id) } else { self.value_as_region(id) };
        self.frame.writes_midway = outer;
        value
    }

    /// Prints an expression whose value is not needed.
    pub(super) fn effect(&mut self, id: ExprId) -> Result<()> {
        match &self.tree[id].kind {
            ExprKind::Comma(both) => both.iter().try_for_each(|&one| self.effect(one)),
            _ => {
                self.frame.unused = Some(id);
                self.full(id).map(drop)
            }
        }
    }

    pub(super) fn code(&mut self, id: ExprId) -> Result<String> {
        let code = self.value(id)?.code();
        if code.len() > LONGEST && !self.frame.is_constant && !self.may_be_fused(id, &code) {
            return self.keep(id, Value::Code(code)).map(Value::code);
        }
        Ok(code)
    }

    /// Whether it is a product of floats, which a compiler fuses with a sum only inside one expression.
    fn may_be_fused(&self, id: ExprId, code: &str) -> bool {
        let is_float = self.ty(id).number().is_some_and(|ty| !ty.is_integer());
        is_float
            && code.len() < 3 * LONGEST
            && matches!(self.tree[id].kind, ExprKind::Binary(Binary::Multiply, _))
    }

    /// A new variable for a value of the type of `id`.
    pub(super) fn temporary_for(&mut self, id: ExprId) -> Result<String> {
        let name = self.types.of_value(&self.tree[id].ty.ty, self.tree[id].span)?;
        Ok(self.temporary(&name))
    }

    /// Puts the value of `id` into a variable, so that later statements cannot change it.
    pub(super) fn keep(&mut self, id: ExprId, value: Value) -> Result<Value> {
        let temporary = self.temporary_for(id)?;
        self.out.line(&format!("{temporary} = {};", value.code()));
        self.after_copy(self.ty(id));
        Ok(Value::of(temporary, self.ty(id)))
    }

    /// A variable that holds the zero of the type of `id`, for an access that may be skipped.
    pub(super) fn zeroed_for(&mut self, id: ExprId) -> Result<String> {
        let (ty, temporary) = (&self.tree[id].ty.ty, self.temporary_for(id)?);
        let zero = zero(ty, &self.types.of_value(ty, self.tree[id].span)?);
        self.out.line(&format!("{temporary} = {zero};"));
        self.after_copy(ty);
        Ok(temporary)
    }

    pub(super) fn value(&mut self, id: ExprId) -> Result<Value> {
        // The parser limits each expression, but a constant can name itself or a long chain of
        // others.
        if self.frame.is_constant && self.frame.depth > 2 * limits::CHAIN {
            return refuse(self.tree[id].span, "this is not a constant that can be worked out");
        }
        self.frame.depth += 1;
        let value = self.value_by_kind(id);
        self.frame.depth -= 1;
        value
    }

    fn value_by_kind(&mut self, id: ExprId) -> Result<Value> {
        let expr = &self.tree[id];
        if let Some(value) = expr.integer() {
            return Ok(Value::Code(arithmetic::integer(value, self.number_of(id)?)));
        }
        Ok(Value::Code(match &expr.kind {
            ExprKind::Call(..) | ExprKind::Block(..) if self.frame.is_constant => {
                return refuse(expr.span, "this is not a constant");
            }
            ExprKind::Float(digits) => {
                let suffix = match self.number_of(id)?.scalar {
                    Scalar::Float => "f",
                    Scalar::Half => "h",
                    _ => "",
                };
                format!("{digits}{suffix}")
            }
            ExprKind::Named(name) => format!("({name})"),
            ExprKind::Unary(operator, operand) => {
                let (mut code, ty) = (self.code(*operand)?, self.number_of(*operand)?);
                if *operator == Unary::Negate {
                    [_, code] =
                        self.tested_operands(id, Binary::Subtract, ["0".into(), code], ty, None);
                }
                self.unary(*operator, &code, ty)
            }
            ExprKind::Vector(parts) => {
                format!("(({})({}))", self.number_of(id)?, self.codes(parts)?.join(", "))
            }
            ExprKind::Binary(operator, operands) => {
                return self.operation(id, *operator, *operands);
            }
            ExprKind::Null => {
                return Ok(Value::Pointer(Pointer::null(
                    expr.ty.ty.pointee().and_then(|pointee| pointee.space),
                )));
            }
            ExprKind::Load(place) => return self.load(id, *place),
            ExprKind::Address(place) => return self.address(*place).map(Value::Pointer),
            ExprKind::Decay(array) if is_flexible(self.tree, *array) => {
                return self.address(*array).map(Value::Pointer);
            }
            ExprKind::Decay(array) => return self.narrowed(*array).map(Value::Pointer),
            ExprKind::Convert { operand, .. } => return self.conversion(id, *operand),
            ExprKind::Choice(operands) => return self.choice(id, *operands),
            ExprKind::Comma([first, second]) => {
                return self.value(*first).and_then(|_| self.value(*second));
            }
            ExprKind::Assign([place, value]) => return self.assignment(id, *place, *value),
            ExprKind::Update(update) => return self.update(id, update),
            ExprKind::Call(callee, arguments) => return self.call(id, *callee, arguments),
            ExprKind::Builtin(builtin, arguments) => return self.builtin(id, builtin, arguments),
            ExprKind::Block(statements, value) => {
                self.block(statements)?;
                return value.map_or(Ok(Value::Nothing), |value| self.value(value));
            }
            _ => return refuse(expr.span, "the value of this is not known yet"),
        }))
    }

    pub(super) fn codes(&mut self, ids: &[ExprId]) -> Result<Vec<String>> {
        ids.iter().map(|&id| self.code(id)).collect()
    }

    fn conversion(&mut self, id: ExprId, operand: ExprId) -> Result<Value> {
        let (from, to) = (&self.tree[operand].ty.ty, &self.tree[id].ty.ty);
        Ok(match (from, to) {
            (_, Type::Sampler) => self.sampler(operand)?,
            // `(void)x` only tells a compiler that `x` is meant to be unused.
            (_, Type::Void) if self.is_marked_variable(operand) => Value::Nothing,
            (_, Type::Void | &Type::EVENT) => {
                self.value(operand).map(|_| Value::of("0".into(), to))?
            }
            (Type::Pointer(_), Type::Pointer(pointee)) => {
                let pointer = self.pointer(operand)?;
                Value::Pointer(self.in_space(id, pointer, pointee.space)?)
            }
            (Type::Pointer(_), _) if to.is_bool() => {
                Value::Code(self.pointer(operand)?.is_present())
            }
            (Type::Pointer(_), _) => Value::Code(format!(
                "(({}){})",
                self.number_of(id)?,
                self.pointer(operand)?.address()
            )),
            _ => {
                let code = self.code(operand)?;
                self.number_of(id)?;
                Value::Code(match from.is_bool() {
                    // The code of a `bool` is an `int`.
                    true => format!("(({}){code})", self.number_of(id)?),
                    false => self.convert(code, self.number_of(operand)?, to),
                })
            }
        })
    }

    fn operation(&mut self, id: ExprId, operator: Binary, [a, b]: [ExprId; 2]) -> Result<Value> {
        if self.ty(a).pointee().is_some() {
            return self.pointer_operation(operator, [a, b]);
        }
        let left = self.axis_index(id, a)?.map_or_else(|| self.code(a), Ok)?;
        if operator.is_logical() && self.ty(a).is_bool() && !self.is_harmless(b) {
            let result = self.keep(id, Value::Code(left))?.code();
            let test = if operator == Binary::And { result.clone() } else { format!("!{result}") };
            self.branch(&test, Node::Expr(b), |printer, is_first| {
                if is_first { printer.assign_to(&result, b) } else { Ok(()) }
            })?;
            return Ok(Value::Code(result));
        }
        let right = self.code(b)?;
        let (left, right) = (self.step(operator, a, left), self.step(operator, b, right));
        if let Some(code) = self.unwrapped(id, operator, [&left, &right]) {
            return Ok(Value::Code(code));
        }
        let (ty, known) = (self.number_of(a)?, self.tree[b].integer());
        let [left, right] = self.tested_operands(id, operator, [left, right], ty, known);
        Ok(Value::Code(self.binary(operator, [&left, &right], ty, known)))
    }

    pub(super) fn assign_to(&mut self, temporary: &str, id: ExprId) -> Result<()> {
        if let value @ (Value::Code(_) | Value::Pointer(_)) = self.value(id)? {
            self.out.line(&format!("{temporary} = {};", value.code()));
            self.after_copy(self.ty(id));
        }
        Ok(())
    }

    fn choice(&mut self, id: ExprId, [test, a, b]: [ExprId; 3]) -> Result<Value> {
        let (ty, condition) = (&self.tree[id].ty.ty, self.code(test)?);
        let is_eager = !self.ty(test).is_bool() || self.is_harmless(a) && self.is_harmless(b);
        if is_eager && ty.number().is_some() {
            return Ok(Value::Code(format!(
                "(({})({condition} ? {} : {}))",
                self.number_of(id)?,
                self.code(a)?,
                self.code(b)?
            )));
        }
        let result = if *ty == Type::Void { String::new() } else { self.temporary_for(id)? };
        self.branch(&condition, Node::Expr(id), |printer, is_first| {
            printer.assign_to(&result, if is_first { a } else { b })
        })?;
        Ok(Value::of(result, ty))
    }

    /// Whether an expression has no effect and no guard, so that it can be evaluated even if it is not needed.
    fn is_harmless(&mut self, id: ExprId) -> bool {
        if self.is_sanitized() {
            return self.tree[id].integer().is_some();
        } else if let Some(&known) = self.harmless.get(&id) {
            return known;
        }
        let mut is_harmless = match &self.tree[id].kind {
            ExprKind::Builtin(builtin, _) => {
                matches!(builtin.effect, Effect::Pure | Effect::Query(_))
            }
            ExprKind::Variable(variable) => {
                self.tree[*variable].ty.space.is_none() || self.tree[*variable].is_static
            }
            ExprKind::Index(_)
            | ExprKind::Assign(_)
            | ExprKind::Update(_)
            | ExprKind::Call(..)
            | ExprKind::Block(..) => false,
            _ => true,
        };
        self.tree.children(Node::Expr(id), &mut |child| {
            is_harmless =
                is_harmless && matches!(child, Node::Expr(child) if self.is_harmless(child));
        });
        self.harmless.insert(id, is_harmless);
        is_harmless
    }

    /// The code of a value, in the type that a variable has.
    pub(super) fn stored(&mut self, id: ExprId) -> Result<String> {
        Ok(to_memory(self.full(id)?.code(), self.ty(id)))
    }
}
