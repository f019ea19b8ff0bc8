//! The types of operators' operands and results.

use super::{Typer, open};
use crate::error::{Fault, Result};
use crate::token::Token;
use crate::tree::{ExprId, ExprKind, Update};
use crate::{Binary, Number, Qualified, Scalar, Type, Unary};

const INT: Type = Type::Scalar(Scalar::Int);

impl Typer<'_> {
    pub fn unary(&mut self, at: Token, operator: Unary, operand: ExprId) -> Result<ExprId> {
        let mut operand = self.promote(operand)?;
        let ty = match (self.ty(operand), self.ty(operand).number()) {
            (ty, _) if ty.is_open() => open(),
            (Type::Vector(..), Some(number)) if operator == Unary::Not => number.truth().into(),
            _ if operator == Unary::Not => {
                operand = self.test(operand)?;
                INT
            }
            (_, Some(number)) if number.is_integer() || operator != Unary::Complement => {
                number.into()
            }
            (ty, _) => {
                return Fault::at(at, format!("`{}` does not take a `{ty}`", operator.spelling()));
            }
        };
        self.add(at, ExprKind::Unary(operator, operand), ty)
    }

    pub fn binary(&mut self, at: Token, operator: Binary, [a, b]: [ExprId; 2]) -> Result<ExprId> {
        let (a, b) = (self.value(a)?, self.value(b)?);
        let (left, right) = (self.ty(a), self.ty(b));
        let is_any = |test: fn(&Type) -> bool| test(left) || test(right);
        let typed = if is_any(|ty| matches!(ty, Type::Pointer(_))) && !operator.is_logical() {
            self.on_pointers(operator, [a, b])?
        } else if is_any(Type::is_open) {
            Some(([a, b], open()))
        } else if operator.is_logical() && !is_any(|ty| matches!(ty, Type::Vector(..))) {
            Some(([self.test(a)?, self.test(b)?], INT))
        } else {
            self.on_numbers(operator, [a, b])?
        };
        match typed {
            Some((operands, ty)) => self.add(at, ExprKind::Binary(operator, operands), ty),
            None => self.mismatch(at, operator.spelling(), [a, b]),
        }
    }

    fn mismatch(&self, at: Token, operator: &str, [a, b]: [ExprId; 2]) -> Result<ExprId> {
        Fault::at(
            at,
            format!("`{operator}` does not take a `{}` and a `{}`", self.ty(a), self.ty(b)),
        )
    }

    fn on_numbers(
        &mut self,
        operator: Binary,
        [a, b]: [ExprId; 2],
    ) -> Result<Option<([ExprId; 2], Type)>> {
        let Some((left, right)) = self.ty(a).number().zip(self.ty(b).number()) else {
            return Ok(None);
        };
        let types = match left.common(right) {
            _ if operator.needs_integers() && !(left.is_integer() && right.is_integer()) => None,
            // A fraction is not spread over lanes of integers.
            Some(common) if common.is_integer() && !(left.is_integer() && right.is_integer()) => {
                None
            }
            _ if operator.is_shift() && left.lanes == right.lanes => {
                Some([left.promoted(), right.promoted()])
            }
            _ if operator.is_shift() && right.lanes > 1 => None,
            common => common.map(|common| [common; 2]),
        };
        let Some([left, right]) = types else { return Ok(None) };
        let operands = [self.convert(a, &left.into())?, self.convert(b, &right.into())?];
        let is_truth = operator.is_comparison() || operator.is_logical();
        Ok(Some((operands, if is_truth { left.truth() } else { left }.into())))
    }

    fn on_pointers(
        &mut self,
        operator: Binary,
        [a, b]: [ExprId; 2],
    ) -> Result<Option<([ExprId; 2], Type)>> {
        let are_pointers = [a, b].map(|one| self.ty(one).pointee().is_some());
        Ok(match (operator, are_pointers) {
            (Binary::Add, [false, true]) => self.on_pointers(operator, [b, a])?,
            (Binary::Add | Binary::Subtract, [true, false]) => {
                Some(([a, self.whole_number(b, "what is added to a pointer")?], self.ty(a).clone()))
            }
            _ if self.ty(a).is_open() || self.ty(b).is_open() => Some(([a, b], open())),
            (Binary::Subtract, [true, true]) => {
                Some((self.pointers([a, b])?, Type::Scalar(Scalar::Long)))
            }
            _ if operator.is_comparison() => Some((self.pointers([a, b])?, INT)),
            _ => None,
        })
    }

    /// Converts two values, one of them a pointer, to one type.
    fn pointers(&mut self, [a, b]: [ExprId; 2]) -> Result<[ExprId; 2]> {
        let pointee = |one| self.ty(one).pointee().filter(|_| !self.is_null(one));
        let ty = match (pointee(a), pointee(b)) {
            (Some(left), Some(right)) => {
                let common = Qualified {
                    ty: if right.ty == Type::Void { Type::Void } else { left.ty.clone() },
                    space: if self.reaches(left, right, false) { right.space } else { left.space },
                    access: None,
                    is_const: left.is_const || right.is_const,
                    is_volatile: left.is_volatile || right.is_volatile,
                };
                Type::Pointer(common.into())
            }
            (None, _) if self.ty(b).pointee().is_some() => self.ty(b).clone(),
            _ => self.ty(a).clone(),
        };
        Ok([self.convert(a, &ty)?, self.convert(b, &ty)?])
    }

    pub fn choice(&mut self, at: Token, [test, a, b]: [ExprId; 3]) -> Result<ExprId> {
        let (mut test, a, b) = (self.value(test)?, self.value(a)?, self.value(b)?);
        let mask = self.ty(test).number().filter(|mask| mask.lanes > 1);
        let is_open = self.ty(test).is_open();
        if mask.is_none() && !is_open {
            test = self.test(test)?;
        }
        let (left, right) = (self.ty(a), self.ty(b));
        let ty = match left.number().zip(right.number()) {
            None if left.pointee().or(right.pointee()).is_some() => {
                let [a, b] = self.pointers([a, b])?;
                return self.add(at, ExprKind::Choice([test, a, b]), self.ty(a).clone());
            }
            _ if is_open || left.is_open() || right.is_open() => {
                return self.add(at, ExprKind::Choice([test, a, b]), open());
            }
            Some((left, right)) => chosen(mask, left, right).map(Type::from),
            None if *left == Type::Void || *right == Type::Void => Some(Type::Void),
            None => left.is_same(right).then(|| left.clone()),
        };
        let Some(ty) = ty else { return self.mismatch(at, "?:", [a, b]) };
        let operands = [test, self.convert(a, &ty)?, self.convert(b, &ty)?];
        self.add(at, ExprKind::Choice(operands), ty)
    }

    pub fn comma(&mut self, at: Token, [a, b]: [ExprId; 2]) -> Result<ExprId> {
        let (a, b) = (self.value(a)?, self.value(b)?);
        self.add(at, ExprKind::Comma([a, b]), self.tree[b].ty.clone())
    }

    pub fn assign(&mut self, at: Token, [place, value]: [ExprId; 2]) -> Result<ExprId> {
        let place = self.writable(at, place)?;
        let ty = self.plain(self.ty(place));
        let value = self.convert(value, &ty)?;
        self.add(at, ExprKind::Assign([place, value]), ty)
    }

    /// `place += operand` and its kin.
    pub fn update(
        &mut self,
        at: Token,
        operator: Binary,
        [place, operand]: [ExprId; 2],
        is_postfix: bool,
    ) -> Result<ExprId> {
        let place = self.writable(at, place)?;
        let ty = self.plain(self.ty(place));
        let spelled_out = self.binary(at, operator, [place, operand])?;
        self.convert(spelled_out, &ty)?;
        let ExprKind::Binary(_, [old, converted]) = self.tree[spelled_out].kind else {
            unreachable!()
        };
        let computed = self.ty(old).clone();
        if self.ty(converted).pointee().is_some()
            || computed.pointee().is_some() != ty.pointee().is_some()
        {
            return self.mismatch(at, &format!("{}=", operator.spelling()), [place, operand]);
        }
        let update = Update { place, operator, operand: converted, computed, is_postfix };
        self.add(at, ExprKind::Update(update.into()), ty)
    }
}

/// The type of `?:` on two numbers. `mask` is the condition's type, if that is a vector.
fn chosen(mask: Option<Number>, left: Number, right: Number) -> Option<Number> {
    let Some(mask) = mask else { return left.common(right) };
    // Scalars beside a vector's condition are not promoted.
    let common = match (left.lanes, right.lanes) {
        (1, 1) => mask.of(std::cmp::max_by_key(left, right, Number::rank).scalar),
        _ => left.common(right)?,
    };
    (mask.is_integer() && common.unsigned() == mask.unsigned()).then_some(common)
}
