//! Evaluates `requires(…)` and `#[cl(value = …)]`.
//!
//! The macro turns each into a tree, so that no user code runs here and a failure can show every
//! number that went into it.

use std::fmt::Write;
use std::ops::Range;

use super::Grid;
use super::argument::Argument;
use super::declaration::Declaration;
use super::number::Number;
use crate::Result;
use crate::error::fail;

/// One condition of `requires`.
pub struct Condition {
    /// As it is written.
    pub text: &'static str,
    /// Its tree.
    pub expr: Expr,
}

/// An expression. Each text is the expression as it is written.
pub enum Expr {
    /// A literal.
    Literal(Number),
    /// Something that the launch supplies.
    Leaf(&'static str, Leaf),
    /// Fails if the operand is a negative integer.
    NonNegative(&'static str, &'static Expr),
    /// An operator and its operands.
    Binary(Operator, &'static Expr, &'static Expr),
}

/// A number that the launch supplies.
pub enum Leaf {
    /// An entry of the operands: an argument, a field of one, or a constant.
    Operand(usize),
    /// The computed value of a parameter.
    Computed(usize),
    /// The length of a parameter, which is 0 for `None`.
    Len(usize),
    /// Whether an optional parameter is given.
    IsSome(usize),
    /// Where a parameter starts in its allocation.
    Offset(usize),
    /// One past the highest global id in a dimension.
    End(usize),
    /// The work-group size in a dimension.
    GroupSize(usize),
    /// The number of work-groups in a dimension.
    Groups(usize),
}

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
    And,
    Or,
}

/// Why an expression has no value.
enum Fault {
    Overflow,
    DivisionByZero,
    NotAnInteger,
    Negative(&'static str),
    NoGroupSize(&'static str),
}

/// What the contracts of one launch can see.
pub(super) struct Inputs<'a, 'm> {
    pub grid: Grid,
    pub arguments: &'a mut [Argument<'m>],
    pub operands: &'a [Number],
}

impl Inputs<'_, '_> {
    /// Fills in those of the parameters in `range` that have a `value`.
    #[inline]
    pub fn compute(&mut self, declaration: &Declaration, range: Range<usize>) -> Result<()> {
        for index in range {
            let parameter = &declaration.parameters[index];
            let Some(expr) = parameter.value else { continue };
            let name = parameter.name;
            let number = match self.evaluate(expr) {
                Ok(number) => number,
                Err(fault) => fail!(
                    Contract,
                    "cannot compute the argument `{name}`: {}{}",
                    fault.explain(),
                    self.values(expr)
                ),
            };
            if !self.arguments[index].complete(number, parameter.layout) {
                let (text, values) = (parameter.text, self.values(expr));
                fail!(
                    Contract,
                    "the argument `{name}` would be {number}, which does not fit `{text}`{values}"
                );
            }
        }
        Ok(())
    }

    #[inline]
    pub fn require(&self, conditions: &[Condition]) -> Result<()> {
        for Condition { text, expr } in conditions {
            match self.evaluate(expr) {
                Ok(number) if is_true(number) => {}
                Ok(_) => fail!(
                    Contract,
                    "it requires `{text}`, which does not hold{}",
                    self.values(expr)
                ),
                Err(fault) => fail!(
                    Contract,
                    "it requires `{text}`, but {}{}",
                    fault.explain(),
                    self.values(expr)
                ),
            }
        }
        Ok(())
    }

    fn evaluate(&self, expr: &Expr) -> Result<Number, Fault> {
        match *expr {
            Expr::Literal(number) => Ok(number),
            Expr::Leaf(text, ref leaf) => self.leaf(leaf).ok_or(Fault::NoGroupSize(text)),
            Expr::NonNegative(text, inner) => match self.evaluate(inner)? {
                Number::Integer(..0) => Err(Fault::Negative(text)),
                number => Ok(number),
            },
            Expr::Binary(operator, left, right) => match (operator, self.evaluate(left)?) {
                (Operator::And, left) if !is_true(left) => Ok(left),
                (Operator::Or, left) if is_true(left) => Ok(left),
                (Operator::And | Operator::Or, _) => self.evaluate(right),
                (_, left) => match (left, self.evaluate(right)?) {
                    (Number::Integer(a), Number::Integer(b)) => {
                        integers(operator, a, b).map(Number::Integer)
                    }
                    (left, right) => floats(operator, left, right),
                },
            },
        }
    }

    /// `None` if it needs the work-group size and the driver picks that.
    #[inline]
    fn leaf(&self, leaf: &Leaf) -> Option<Number> {
        let count = match *leaf {
            Leaf::Operand(index) => return Some(self.operands[index]),
            Leaf::Computed(index) => return Some(self.arguments[index].number()),
            Leaf::Len(index) => self.arguments[index].len(),
            Leaf::IsSome(index) => self.arguments[index].region().is_some().into(),
            Leaf::Offset(index) => self.arguments[index].region().map_or(0, |region| region.start),
            Leaf::End(dim) => self.grid.end(dim),
            Leaf::GroupSize(dim) => self.grid.group_size(dim)?,
            Leaf::Groups(dim) => self.grid.groups(dim)?,
        };
        Some(Number::Integer(count as i128))
    }

    /// The value of each leaf of `expr`, as the end of a sentence.
    #[cold]
    fn values(&self, expr: &Expr) -> String {
        let mut text = String::new();
        let mut shown = Vec::new();
        let mut unvisited = vec![expr];
        while let Some(expr) = unvisited.pop() {
            match *expr {
                Expr::Leaf(name, ref leaf) if !shown.contains(&name) => {
                    if let Some(number) = self.leaf(leaf) {
                        let _ = write!(
                            text,
                            "{}{name} = {number}",
                            if shown.is_empty() { " (" } else { ", " }
                        );
                        shown.push(name);
                    }
                }
                Expr::NonNegative(_, inner) => unvisited.push(inner),
                Expr::Binary(_, left, right) => unvisited.extend([right, left]),
                _ => {}
            }
        }
        if shown.is_empty() { text } else { text + ")" }
    }
}

fn is_true(number: Number) -> bool {
    !matches!(number, Number::Integer(0))
}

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

fn integers(operator: Operator, a: i128, b: i128) -> Result<i128, Fault> {
    let shift = u32::try_from(b).ok().filter(|&shift| shift < 64);
    let value = match operator {
        Operator::Div | Operator::Rem | Operator::DivCeil if b == 0 => {
            return Err(Fault::DivisionByZero);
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
    value.filter(|value| (i64::MIN.into()..=u64::MAX.into()).contains(value)).ok_or(Fault::Overflow)
}

fn floats(operator: Operator, left: Number, right: Number) -> Result<Number, Fault> {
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
                .ok_or(Fault::NotAnInteger);
        }
    }))
}

impl Fault {
    #[cold]
    fn explain(&self) -> String {
        match self {
            Self::Overflow => "the arithmetic overflows 64 bits".into(),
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
