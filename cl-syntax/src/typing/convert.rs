//! Reads places, and converts values.

use super::Typer;
use crate::error::{Fault, Result};
use crate::token::Token;
use crate::tree::{ExprId, ExprKind};
use crate::{Number, Qualified, Scalar, Type, Unary};

impl Typer<'_> {
    /// What a place holds, or the pointer to an array's first element. A value stays as it is.
    pub fn value(&mut self, id: ExprId) -> Result<ExprId> {
        let expr = &self.tree[id];
        let at = expr.span.token();
        match expr.ty.ty.unaligned() {
            _ if !expr.is_place() => Ok(id),
            Type::Array(element, _) => {
                let pointee = expr.ty.with(self.complete(element));
                self.add(at, ExprKind::Decay(id), Type::Pointer(pointee.into()))
            }
            ty => {
                let ty = Qualified { access: expr.ty.access, ..self.plain(ty).into() };
                self.add(at, ExprKind::Load(id), ty)
            }
        }
    }

    /// Converts as an assignment does.
    pub fn convert(&mut self, id: ExprId, to: &Type) -> Result<ExprId> {
        self.conversion(self.tree[id].span.token(), id, to, false)
    }

    /// `(to)id`.
    pub fn cast(&mut self, at: Token, id: ExprId, to: &Type) -> Result<ExprId> {
        self.conversion(at, id, to, true)
    }

    /// The condition of an `if` or a loop.
    pub fn test(&mut self, id: ExprId) -> Result<ExprId> {
        let id = self.value(id)?;
        match self.ty(id) {
            ty @ Type::Vector(..) => {
                let message = format!("a `{ty}` cannot be a condition; use `any` or `all`");
                Fault::at(self.tree[id].span.token(), message)
            }
            _ => self.convert(id, &Type::BOOL),
        }
    }

    /// Whether a value converts to a null pointer of any type.
    pub fn is_null(&self, id: ExprId) -> bool {
        matches!(self.tree[id].kind, ExprKind::Null) || self.tree[id].integer() == Some(0)
    }

    /// Whether a pointer to `from` converts to a pointer to `to`, as far as address spaces go.
    pub(super) fn reaches(&self, from: &Qualified, to: &Qualified, is_cast: bool) -> bool {
        let is_generic = |one: &Qualified, other: &Qualified| {
            self.tree.has_generic_pointers
                && one.space.is_none()
                && other.space != Some(crate::Space::Constant)
        };
        from.space == to.space || is_generic(to, from) || is_cast && is_generic(from, to)
    }

    fn conversion(&mut self, at: Token, id: ExprId, to: &Type, is_cast: bool) -> Result<ExprId> {
        let (operand, to) = (self.value(id)?, self.plain(to));
        let from = self.ty(operand);
        let is_scalar = |ty: &Type| ty.number().is_some_and(|number| number.lanes == 1);
        let is_integer = |ty: &Type| is_scalar(ty) && ty.number().is_some_and(Number::is_integer);
        let is_possible = match (from, &to) {
            _ if from.is_open() || to.is_open() => true,
            (_, Type::Void) => true,
            (_, Type::Pointer(_)) if self.is_null(operand) => {
                return self.add(at, ExprKind::Null, to);
            }
            (Type::Pointer(a), Type::Pointer(b)) => self.reaches(a, b, is_cast),
            _ if from.is_same(&to) => return Ok(operand),
            (_, &Type::Vector(scalar, _)) if is_scalar(from) => {
                // The specification has `true` become -1 in each lane.
                let lane =
                    if from.is_bool() { self.unary(at, Unary::Negate, operand)? } else { operand };
                let operand = self.conversion(at, lane, &Type::Scalar(scalar), is_cast)?;
                return self.add(at, ExprKind::Convert { operand, is_cast }, to);
            }
            (Type::Pointer(_), _) => is_integer(&to),
            (_, Type::Pointer(_) | Type::Sampler) => is_integer(from),
            (_, &Type::EVENT) => self.is_null(operand),
            _ => is_scalar(from) && is_scalar(&to),
        };
        if !is_possible {
            let mut message = format!("a `{from}` cannot be converted to a `{to}`");
            if let (Type::Vector(_, a), Type::Vector(_, b)) = (from, &to)
                && a == b
            {
                message += &format!("; use `convert_{to}`");
            }
            return Fault::at(at, message);
        }
        self.add(at, ExprKind::Convert { operand, is_cast }, to)
    }

    /// A value after C's integer promotions.
    pub fn promote(&mut self, id: ExprId) -> Result<ExprId> {
        let id = self.value(id)?;
        match self.ty(id).number() {
            Some(number) => self.convert(id, &number.promoted().into()),
            None => Ok(id),
        }
    }

    /// A promoted value that must be one integer. `role` says what it is for.
    pub fn whole_number(&mut self, id: ExprId, role: &str) -> Result<ExprId> {
        let id = self.promote(id)?;
        match self.ty(id) {
            &Type::Scalar(scalar) if scalar.signed_integer().is_some() => Ok(id),
            ty if ty.is_open() => Ok(id),
            ty => Fault::at(
                self.tree[id].span.token(),
                format!("{role} must be an integer, and this is a `{ty}`"),
            ),
        }
    }

    /// `(ty)(a, b, …)`, where `ty` is a vector or open.
    pub fn vector(&mut self, at: Token, ty: &Type, mut parts: Vec<ExprId>) -> Result<ExprId> {
        if let [only] = parts[..] {
            // Unlike in a cast, `true` is 1 here.
            let only = if self.ty(only).is_bool() { self.promote(only)? } else { only };
            return self.cast(at, only, ty);
        }
        let number = ty.number();
        let mut lanes = Some(0);
        for part in &mut parts {
            *part = self.value(*part)?;
            let own = self.ty(*part).number().map(|own| own.lanes);
            if let Some(Number { scalar, .. }) = number
                && !self.ty(*part).is_open()
            {
                *part = self.convert(*part, &Number { scalar, lanes: own.unwrap_or(1) }.into())?;
            }
            lanes = lanes.zip(own).map(|(lanes, own)| lanes + usize::from(own));
        }
        match number.zip(lanes) {
            Some((number, lanes)) if lanes != number.lanes.into() => Fault::at(
                at,
                format!("a `{number}` has {} lanes, and this gives it {lanes}", number.lanes),
            ),
            _ => self.add(at, ExprKind::Vector(parts.into()), self.plain(ty)),
        }
    }

    pub fn zero(&mut self, at: Token) -> ExprId {
        self.integer(at, 0, Scalar::Int)
    }
}
