//! How a kernel uses its grid, and how much private memory it takes.

use std::ops::RangeInclusive;

use cl_syntax::tree::{ExprKind, FunctionId, Tree};
use cl_syntax::{Effect, Query, Type};

use crate::Result;
use crate::shape::count;
use crate::survey::{Reached, Survey};

/// What a launch needs to know of any kernel, checked or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    /// The numbers of dimensions that its body is written for.
    pub dimensions: RangeInclusive<usize>,
    /// Whether it does the same however its work-items are grouped.
    pub ignores_groups: bool,
    /// The bytes of one work-item's private arrays and structs: the least if the compiler inlines
    /// nothing, and the most if it inlines every call.
    pub private_bytes: RangeInclusive<u64>,
}

/// The outline of `kernel`.
///
/// # Errors
///
/// If it reaches a body that cannot be read, a function without a body, recursion or inline assembly.
pub fn outline(tree: &Tree, kernel: FunctionId) -> Result<Outline> {
    Survey::of(tree, kernel).map(|survey| Outline::of(&survey, false))
}

impl Outline {
    /// `is_guarded` says whether the guarded text is what runs, which takes more private memory.
    pub(crate) fn of(survey: &Survey, is_guarded: bool) -> Self {
        let (tree, kernel) = (survey.tree, &survey.tree[survey.kernel().id]);
        let (mut asked, mut takes_any) = (1, false);
        let mut sees_groups = survey.kernel().is_collective
            || kernel.group_size.is_some()
            || kernel.sub_group_size.is_some();
        for id in survey.exprs() {
            let ExprKind::Builtin(builtin, arguments) = &tree[id].kind else { continue };
            let Effect::Query(query) = builtin.effect else {
                sees_groups |= builtin.effect == Effect::Copy;
                continue;
            };
            use Query::*;
            sees_groups |=
                !matches!(query, WorkDim | GlobalId | GlobalSize | GlobalOffset | GlobalLinearId);
            match arguments.first().map(|&dimension| tree[dimension].integer()) {
                Some(Some(dimension @ 0..3)) => asked = asked.max(dimension as usize + 1),
                Some(Some(_)) => {}
                _ => takes_any |= query != SubGroup,
            }
        }
        sees_groups |= survey.has_local_memory();
        let dimensions = if takes_any { 1..=3 } else { asked..=asked };
        let private_bytes = private_bytes(survey, is_guarded);
        Self { dimensions, ignores_groups: !sees_groups, private_bytes }
    }
}

fn private_bytes(survey: &Survey, is_guarded: bool) -> RangeInclusive<u64> {
    let tree = survey.tree;
    // Single numbers live in registers.
    let bytes = |ty: &Type| match ty.unaligned() {
        Type::Array(..) | Type::Record(_) => size(ty, is_guarded),
        _ => 0,
    };
    // The guarded text puts each struct that it reads into a variable, and those can share their
    // memory.
    let own = |function: &Reached, combine: fn(u64, u64) -> u64| {
        let types =
            function.variables.iter().map(|&id| &tree[id].ty).filter(|ty| ty.space.is_none());
        let values = function.exprs.iter().filter(|&&id| is_guarded && !tree[id].is_place());
        let copies = values.map(|&id| bytes(&tree[id].ty.ty)).fold(0, combine);
        types.map(|ty| bytes(&ty.ty)).fold(copies, u64::saturating_add)
    };
    let mut inlined: Vec<u64> = Vec::new();
    for function in &survey.functions {
        let calls = function.exprs.iter().filter_map(|&id| match tree[id].kind {
            ExprKind::Call(callee, _) => Some(inlined[survey.rank(callee)]),
            _ => None,
        });
        inlined.push(calls.fold(own(function, u64::saturating_add), u64::saturating_add));
    }
    let least = survey.functions.iter().map(|function| own(function, u64::max));
    least.fold(0, u64::saturating_add)..=inlined[inlined.len() - 1]
}

/// About the size of a type. In a guarded text, a pointer also has its bounds.
pub(crate) fn size(ty: &Type, is_guarded: bool) -> u64 {
    match ty.unaligned() {
        _ if !is_guarded || !ty.holds_pointers() => ty.layout().map_or(0, |layout| layout.size),
        Type::Array(element, length) => size(element, true).saturating_mul(count(length)),
        Type::Record(record) => {
            record.fields.iter().map(|field| size(&field.ty, true)).fold(0, u64::saturating_add)
        }
        _ => 32,
    }
}
