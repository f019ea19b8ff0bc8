//! Evaluates `requires(…)` and `#[cl(value = …)]`.
//!
//! The macro turns each into a function that calls only this module, so no user code runs here.
//! With its operators inlined, a usual condition costs a few instructions.

use std::ops::Range;

use super::Grid;
use super::argument::Argument;
use super::declaration::Declaration;
use super::formula::Formula;
use super::number::Number;
use super::parameter::Parameter;
use crate::Result;
use crate::error::fail;

/// A condition of `requires`, or a `value`.
pub struct Expr {
    /// As it is written.
    pub text: &'static str,
    /// Works out its value.
    pub evaluate: fn(Inputs) -> Outcome,
    /// The numbers that go into it, as they are written, for a failure to show.
    pub leaves: &'static [(&'static str, Leaf)],
}

/// The value of an expression, or why it has none.
pub type Outcome = Result<Number, Fault>;

/// A number that the launch supplies.
#[derive(Clone, Copy)]
pub enum Leaf {
    /// An entry of the operands: an argument, a field of one, or a constant.
    Operand(usize),
    /// The computed value of a parameter.
    Computed(usize),
    /// The length of a parameter, which is 0 for `None`.
    Len(usize),
    /// The size of an image parameter along an axis.
    Extent(usize, usize),
    /// Whether an image or a sampler has a quality.
    Is(usize, Quality),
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
    /// A macro or a constant of the source that rests on a macro from Rust.
    Derived(&'static Formula),
}

/// What decides the functions that may be called on an image, or with a sampler.
#[derive(Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "each is the `is_…()` of that name in a contract")]
pub enum Quality {
    Float,
    Int,
    Uint,
    Linear,
    Normalized,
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
}

/// Why an expression has no value.
#[derive(Clone, Copy)]
pub enum Fault {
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

/// Fills in those of the parameters in `range` that have a `value`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn compute(
    declaration: &Declaration,
    range: Range<usize>,
    grid: &Grid,
    arguments: &mut [Argument],
    operands: &[Number],
) -> Result<()> {
    for &(index, ref expr) in declaration.values.iter().filter(|(index, _)| range.contains(index)) {
        let layout = declaration.parameters.layouts[index];
        let outcome = (expr.evaluate)(Inputs { grid, arguments, operands });
        if outcome.is_ok_and(|number| arguments[index].complete(number, layout)) {
            continue;
        }
        let Parameter { name, text, .. } = declaration.parameters.in_rust(index);
        let values = Inputs { grid, arguments, operands }.values(expr);
        match outcome {
            Ok(number) => fail!(
                Contract,
                "the argument `{name}` would be {number}, which does not fit `{text}`{values}"
            ),
            Err(fault) => {
                fail!(Contract, "cannot compute the argument `{name}`: {}{values}", fault.explain())
            }
        }
    }
    Ok(())
}

/// What the contracts of one launch can see.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub(super) grid: &'a Grid,
    pub(super) arguments: &'a [Argument<'a>],
    pub(super) operands: &'a [Number],
}

impl Inputs<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn require(self, conditions: &[Expr]) -> Result<()> {
        for condition in conditions {
            if !(condition.evaluate)(self).is_ok_and(Number::is_true) {
                return self.broken(condition);
            }
        }
        Ok(())
    }

    #[cold]
    fn broken(self, condition: &Expr) -> Result<()> {
        let why = match (condition.evaluate)(self) {
            Ok(_) => "which does not hold".into(),
            Err(fault) => format!("but {}", fault.explain()),
        };
        fail!(Contract, "it requires `{}`, {why}{}", condition.text, self.values(condition))
    }

    /// The number that is written as `text`.
    #[inline(always)]
    pub fn leaf(self, text: &'static str, leaf: Leaf) -> Outcome {
        let count = match leaf {
            Leaf::Operand(index) => return Ok(self.operands[index]),
            Leaf::Computed(index) => return Ok(self.arguments[index].number()),
            Leaf::Derived(formula) => return formula.evaluate(self),
            Leaf::Len(index) => self.arguments[index].len(),
            Leaf::Extent(index, axis) => self.arguments[index].extent(axis),
            Leaf::Is(index, quality) => self.arguments[index].has(quality).into(),
            Leaf::IsSome(index) => self.arguments[index].region().is_some().into(),
            Leaf::Offset(index) => self.arguments[index].region().map_or(0, |region| region.start),
            Leaf::End(dim) => self.grid.end(dim),
            Leaf::GroupSize(dim) => {
                self.grid.group_size_along(dim).ok_or(Fault::NoGroupSize(text))?
            }
            Leaf::Groups(dim) => self.grid.groups_along(dim).ok_or(Fault::NoGroupSize(text))?,
        };
        Ok(Number::Integer(count as i128))
    }

    /// The value of each leaf of `expr`, as the end of a sentence.
    #[cold]
    fn values(self, expr: &Expr) -> String {
        let shown = expr
            .leaves
            .iter()
            .filter_map(|&(text, leaf)| Some(format!("{text} = {}", self.leaf(text, leaf).ok()?)));
        match Vec::from_iter(shown).join(", ") {
            list if list.is_empty() => list,
            list => format!(" ({list})"),
        }
    }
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
            Self::Integer(..0) => Err(Fault::Negative(text)),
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
                .ok_or(Fault::NotAnInteger);
        }
    }))
}

impl Fault {
    #[cold]
    fn explain(self) -> String {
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
