//! Evaluates a contract on the grid and the arguments of one launch.

use std::ops::Range;

use super::arithmetic::{NoValue, Outcome};
use super::formula::Formula;
use crate::Result;
use crate::error::fail;
use crate::kernel::declared::Declaration;
use crate::launch::argument::{Argument, Quality};
use crate::launch::grid::Grid;
use crate::types::number::Number;

/// What a declared kernel asks of each launch.
pub struct Contract {
    /// The least and the most dimensions of a grid.
    pub dims: (usize, usize),
    /// Whether a grid may have an offset.
    pub offset: bool,
    /// The parameters that are computed, by their indices and in the order of computing. Macros come first.
    pub values: &'static [(usize, Expr)],
    /// The conditions that must hold.
    pub requires: &'static [Expr],
}

/// A condition of `requires`, or a `value`.
pub struct Expr {
    /// As it is written.
    pub text: &'static str,
    /// Works out its value.
    pub evaluate: fn(Inputs) -> Outcome,
    /// The numbers that go into it, as they are written, for a failure to show.
    pub leaves: &'static [(&'static str, Leaf)],
}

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
    Derived(&'static Formula<Leaf>),
}

impl Contract {
    /// The contract that takes any launch.
    pub const NONE: Self = Self { dims: (1, 3), offset: true, values: &[], requires: &[] };

    /// Fills in those of the arguments in `range` that have a `value`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::launch) fn compute(
        &self,
        declaration: &Declaration,
        range: Range<usize>,
        grid: &Grid,
        arguments: &mut [Argument],
        operands: &[Number],
    ) -> Result<()> {
        for &(index, ref expr) in self.values.iter().filter(|(index, _)| range.contains(index)) {
            let layout = declaration.layouts[index];
            let outcome = (expr.evaluate)(Inputs { grid, arguments, operands });
            if outcome.is_ok_and(|number| arguments[index].complete(number, layout)) {
                continue;
            }
            let [name, text] = declaration.name_and_type(index);
            let values = Inputs { grid, arguments, operands }.values(expr);
            match outcome {
                Ok(number) => fail!(
                    Contract,
                    "the argument `{name}` would be {number}, which does not fit `{text}`{values}"
                ),
                Err(reason) => {
                    fail!(
                        Contract,
                        "cannot compute the argument `{name}`: {}{values}",
                        reason.explain()
                    )
                }
            }
        }
        Ok(())
    }

    /// Fails unless each condition holds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::launch) fn require(
        &self,
        grid: &Grid,
        arguments: &[Argument],
        operands: &[Number],
    ) -> Result<()> {
        let inputs = Inputs { grid, arguments, operands };
        for condition in self.requires {
            if !(condition.evaluate)(inputs).is_ok_and(Number::is_true) {
                return inputs.broken(condition);
            }
        }
        Ok(())
    }
}

/// What the contracts of one launch can see.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    grid: &'a Grid,
    arguments: &'a [Argument<'a>],
    operands: &'a [Number],
}

impl Inputs<'_> {
    #[cold]
    fn broken(self, condition: &Expr) -> Result<()> {
        let why = match (condition.evaluate)(self) {
            Ok(_) => "which does not hold".into(),
            Err(reason) => format!("but {}", reason.explain()),
        };
        fail!(Contract, "it requires `{}`, {why}{}", condition.text, self.values(condition))
    }

    /// The number that is written as `text`.
    #[inline(always)]
    pub fn leaf(self, text: &'static str, leaf: Leaf) -> Outcome {
        let count = match leaf {
            Leaf::Operand(index) => return Ok(self.operands[index]),
            Leaf::Computed(index) => return Ok(self.arguments[index].number()),
            Leaf::Derived(formula) => return formula.evaluate(&|leaf| self.leaf("", leaf)),
            Leaf::Len(index) => self.arguments[index].len(),
            Leaf::Extent(index, axis) => self.arguments[index].extent(axis),
            Leaf::Is(index, quality) => self.arguments[index].has(quality).into(),
            Leaf::IsSome(index) => self.arguments[index].memory().is_some().into(),
            Leaf::Offset(index) => {
                self.arguments[index].memory().map_or(0, |(region, _)| region.start)
            }
            Leaf::End(dim) => self.grid.end(dim),
            Leaf::GroupSize(dim) => {
                self.grid.group_size_along(dim).ok_or(NoValue::NoGroupSize(text))?
            }
            Leaf::Groups(dim) => self.grid.groups_along(dim).ok_or(NoValue::NoGroupSize(text))?,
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
