//! Works out the values of constant expressions.

use crate::int::Int;
use crate::tree::{Constant, ExprId, ExprKind, Initializer, Tree};
use crate::{Binary, Number, Scalar, Space, Type, Unary};

/// The value of a node whose operands are in `tree`, if that is a scalar that is known.
pub(super) fn constant(tree: &Tree, kind: &ExprKind, ty: &Type) -> Option<Constant> {
    let number = ty.number().filter(|one| one.lanes == 1 && one.scalar != Scalar::Half)?;
    let integer = |int: Int| Constant::Integer(int.value as u64);
    let value = match *kind {
        ExprKind::Load(place) => held(tree, place)?,
        ExprKind::Convert { operand, .. } => converted(tree, operand, number, ty.is_bool())?,
        ExprKind::Unary(operator, operand) => match (operator, tree[operand].constant?) {
            (Unary::Negate, Constant::Float(value)) => Constant::Float(-value),
            (Unary::Plus, value) => value,
            _ => integer(tree[operand].int()?.unary(operator, 32)),
        },
        ExprKind::Binary(operator, [left, right]) => {
            let is_decided =
                |int: &Int| operator.is_logical() && (int.value != 0) == (operator == Binary::Or);
            match (tree[left].int().filter(is_decided), tree[left].constant?, tree[right].constant)
            {
                (Some(decisive), ..) => integer(decisive),
                (_, Constant::Float(a), Some(Constant::Float(b))) => of_floats(operator, a, b)?,
                _ => integer(tree[left].int()?.binary(operator, tree[right].int()?, 32)?),
            }
        }
        ExprKind::Choice([test, then, otherwise]) => {
            tree[if tree[test].integer()? != 0 { then } else { otherwise }].constant?
        }
        _ => return None,
    };
    Some(match value {
        Constant::Float(value) if number.scalar == Scalar::Float => {
            Constant::Float((value as f32).into())
        }
        value => value,
    })
}

/// What a `const` variable holds. Compilers fold that, though C does not ask them to.
fn held(tree: &Tree, place: ExprId) -> Option<Constant> {
    let ExprKind::Variable(variable) = tree[place].kind else { return None };
    let (ty, initializer) = (&tree[variable].ty, &tree[variable].initializer);
    let Some(Initializer::Value(value)) = *initializer else { return None };
    let is_fixed = (ty.is_const || ty.space == Some(Space::Constant)) && !ty.is_volatile;
    tree[value].constant.filter(|_| is_fixed)
}

fn converted(tree: &Tree, operand: ExprId, to: Number, is_bool: bool) -> Option<Constant> {
    Some(match (tree[operand].constant?, tree[operand].integer()) {
        (_, Some(value)) if is_bool => Constant::Integer((value != 0).into()),
        (_, Some(value)) if to.is_integer() => Constant::Integer(value as u64),
        (_, Some(value)) if to.scalar == Scalar::Float => Constant::Float((value as f32).into()),
        (_, Some(value)) => Constant::Float(value as f64),
        (Constant::Float(value), _) if is_bool => Constant::Integer((value != 0.0).into()),
        (Constant::Float(value), _) if to.is_integer() => {
            // Out of range, C gives it no value.
            let whole = value as i128;
            let fits = Int::new(whole, 8 * to.size() as u32, to.is_signed()).value == whole;
            (fits && !value.is_nan()).then_some(Constant::Integer(whole as u64))?
        }
        (value, _) => value,
    })
}

fn of_floats(operator: Binary, a: f64, b: f64) -> Option<Constant> {
    let truth = |holds: bool| Constant::Integer(holds.into());
    Some(match operator {
        Binary::Add => Constant::Float(a + b),
        Binary::Subtract => Constant::Float(a - b),
        Binary::Multiply => Constant::Float(a * b),
        Binary::Divide => Constant::Float(a / b),
        Binary::Equal => truth(a == b),
        Binary::Unequal => truth(a != b),
        Binary::Less => truth(a < b),
        Binary::Greater => truth(a > b),
        Binary::AtMost => truth(a <= b),
        Binary::AtLeast => truth(a >= b),
        _ => return None,
    })
}
