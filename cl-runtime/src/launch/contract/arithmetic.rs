//! The arithmetic of a contract. It is exact on integers of any width, and never wraps.

use crate::types::number::Number;

/// The value of an expression, or why it has none.
pub type Outcome = Result<Number, NoValue>;

/// A binary operator, named after Rust's trait or method.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    DivCeil,
    Min,
    Max,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// Why an expression has no value.
#[derive(Clone, Copy)]
pub enum NoValue {
    /// A result does not fit 64 bits.
    Overflow,
    /// A macro of the source overflows its signed type, which is undefined in the kernel.
    SignedOverflow,
    /// A divisor is 0.
    DivisionByZero,
    /// An operator for integers met a float.
    NotAnInteger,
    /// This expression is negative, and not on purpose.
    Negative(&'static str),
    /// This expression needs the work-group size, and the driver picks that.
    NoGroupSize(&'static str),
}

impl Number {
    /// Whether it is not 0.
    #[inline(always)]
    pub fn is_true(self) -> bool {
        !matches!(self, Self::Integer(0))
    }

    /// The number that is written as `text`, unless it is a negative integer.
    #[inline(always)]
    pub fn non_negative(self, text: &'static str) -> Outcome {
        match self {
            Self::Integer(..0) => Err(NoValue::Negative(text)),
            _ => Ok(self),
        }
    }

    /// The result of `operator`, with this number on its left.
    #[inline(always)]
    pub fn apply(self, operator: Operator, right: Self) -> Outcome {
        match (self, right) {
            (Self::Integer(a), Self::Integer(b)) => integers(operator, a, b).map(Self::Integer),
            _ => floats(operator, self, right),
        }
    }
}

#[inline(always)]
fn compare<T: PartialOrd>(operator: Operator, a: T, b: T) -> Option<bool> {
    Some(match operator {
        Operator::Eq => a == b,
        Operator::Ne => a != b,
        Operator::Lt => a < b,
        Operator::Le => a <= b,
        Operator::Gt => a > b,
        Operator::Ge => a >= b,
        _ => return None,
    })
}

#[inline(always)]
fn integers(operator: Operator, a: i128, b: i128) -> Result<i128, NoValue> {
    let shift = u32::try_from(b).ok().filter(|&shift| shift < 64);
    let value = match operator {
        Operator::Div | Operator::Rem | Operator::DivCeil if b == 0 => {
            return Err(NoValue::DivisionByZero);
        }
        Operator::Add => Some(a + b),
        Operator::Sub => Some(a - b),
        Operator::Mul => a.checked_mul(b),
        Operator::Div => Some(a / b),
        Operator::Rem => Some(a % b),
        Operator::DivCeil => Some(a / b + i128::from(a % b != 0 && (a < 0) == (b < 0))),
        Operator::Min => Some(a.min(b)),
        Operator::Max => Some(a.max(b)),
        Operator::Shl => shift.map(|shift| a << shift),
        Operator::Shr => shift.map(|shift| a >> shift),
        Operator::BitAnd => Some(a & b),
        Operator::BitOr => Some(a | b),
        Operator::BitXor => Some(a ^ b),
        _ => compare(operator, a, b).map(i128::from),
    };
    value
        .filter(|value| (i64::MIN.into()..=u64::MAX.into()).contains(value))
        .ok_or(NoValue::Overflow)
}

fn floats(operator: Operator, left: Number, right: Number) -> Outcome {
    let round: fn(f64) -> Number = match (left, right) {
        (Number::Double(_), _) | (_, Number::Double(_)) => Number::Double,
        (Number::Single(_), _) | (_, Number::Single(_)) => |value| Number::Single(value as f32),
        _ => Number::Literal,
    };
    let (a, b) = (round(left.float()).float(), round(right.float()).float());
    Ok(round(match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mul => a * b,
        Operator::Div => a / b,
        Operator::Rem => a % b,
        Operator::Min => a.min(b),
        Operator::Max => a.max(b),
        _ => {
            return compare(operator, a, b)
                .map(|holds| Number::Integer(holds.into()))
                .ok_or(NoValue::NotAnInteger);
        }
    }))
}

impl NoValue {
    #[cold]
    pub(super) fn explain(self) -> String {
        match self {
            Self::Overflow => "the arithmetic overflows 64 bits".into(),
            Self::SignedOverflow => "a macro in it overflows its signed type in the kernel".into(),
            Self::DivisionByZero => "it divides by zero".into(),
            Self::NotAnInteger => "an operator for integers is given a float".into(),
            Self::Negative(text) => {
                format!("`{text}` is negative; if it may be, declare it as `signed({text})`")
            }
            Self::NoGroupSize(text) => {
                format!(
                    "`{text}` is not known when the driver picks the work-group size; launch with `(global, local)`"
                )
            }
        }
    }
}
