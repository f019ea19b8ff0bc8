//! The functions and constants that OpenCL C provides, and what each function touches.

use std::sync::Arc;

use crate::{Qualified, Type};

mod constants;
mod form;
mod format;
mod images;
mod spelled;
mod table;

pub(crate) use constants::constant;
pub(crate) use format::conversions;

/// One of the language's functions.
#[derive(Clone, Debug)]
pub struct Builtin {
    /// Its name.
    pub name: Arc<str>,
    /// What it does besides giving its result.
    pub effect: Effect,
}

/// What a [`Builtin`] reads, writes or waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Its result rests on its arguments alone.
    Pure,
    /// It tells a work-item about itself or the grid.
    Query(Query),
    /// It writes one element through its last argument, as `sincos` does.
    Output,
    /// `vload4(offset, p)` and its kin.
    Load(Run),
    /// `vstore4(value, offset, p)` and its kin.
    Store(Run),
    /// It reads one element through its first argument, atomically.
    AtomicLoad,
    /// It changes one element through its first argument, atomically.
    Atomic,
    /// As [`Effect::Atomic`], and it also reads and writes one element through its second argument.
    CompareExchange,
    /// It orders the work-item's own accesses.
    Fence,
    /// All work-items of a work-group must call it together.
    WorkGroup,
    /// All work-items of a sub-group must call it together.
    SubGroup,
    /// `async_work_group_copy`, which has a stride if it has five arguments.
    Copy,
    /// `wait_group_events`.
    Wait,
    /// `to_global`, `to_local` or `to_private`.
    Narrow,
    /// It tells the compiler or the device something, and a program means the same without it.
    Hint,
    /// `printf`.
    Print,
    /// It tells the size or the format of an image.
    ImageQuery,
    /// It reads an image.
    ImageRead,
    /// It writes an image.
    ImageWrite,
}

/// What a function such as `get_global_id` tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the function `get_…` of that name")]
pub enum Query {
    WorkDim,
    GlobalId,
    GlobalSize,
    GlobalOffset,
    GlobalLinearId,
    LocalId,
    LocalSize,
    LocalLinearId,
    GroupId,
    NumGroups,
    /// Any of those about sub-groups.
    SubGroup,
}

/// The elements that a `vload` or a `vstore` touches, counted in its pointer's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// How many.
    pub count: u8,
    /// What its offset is multiplied by.
    pub stride: u8,
    /// Whether the first must lie at a multiple of the stride.
    pub is_aligned: bool,
}

impl Effect {
    /// Whether the function writes through the argument at `index`, of `count` in all.
    pub fn writes_through(self, index: usize, count: usize) -> bool {
        match self {
            Self::Output | Self::Store(_) => index + 1 == count,
            Self::Atomic | Self::Copy => index == 0,
            Self::CompareExchange => index <= 1,
            _ => false,
        }
    }
}

/// One way to call a function.
pub(crate) struct Overload {
    pub result: Type,
    pub parameters: Vec<Type>,
}

/// The overloads of the function `name` that could take `arguments`, unless there is no such function.
pub(crate) fn overloads(name: &str, arguments: &[&Qualified]) -> Option<(Effect, Vec<Overload>)> {
    table::overloads(name, arguments)
        .or_else(|| images::overloads(name, arguments))
        .or_else(|| spelled::overloads(name, arguments))
}

/// The names to offer in place of a misspelled function.
pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    table::names().chain(images::NAMES.split(' ')).chain(spelled::EXAMPLES.split(' '))
}

pub(crate) use constants::names as constant_names;
