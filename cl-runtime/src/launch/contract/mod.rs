//! A kernel's contract: the grids that it accepts, its `requires(…)` and its `#[cl(value = …)]`s.
//!
//! The macro turns each expression into a function that calls only this module, so no user code
//! runs here. With the operators inlined, a usual condition costs a few instructions.

mod arithmetic;
mod evaluate;
mod formula;

pub use arithmetic::{Operator, Outcome};
pub use evaluate::{Contract, Expr, Inputs, Leaf};
pub use formula::{Formula, size_in_c};
