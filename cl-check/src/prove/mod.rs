//! Proves, for one launch, that guards cannot fail.
//!
//! A launch knows what no compiler does: the grid, the lengths and the scalars. With those, `y * n + x`
//! is a linear sum of ids whose ranges are known.
//!
//! 1. Once for a kernel, [`lower`] turns its body into a [`model`]: a graph of integers, in which each
//!    call is inlined and each guard is an *obligation*.
//! 2. For a launch, [`evaluate`] turns those integers into [`linear`] sums of *atoms*, and has the
//!    [`solver`] bound them. A guard goes if all its obligations hold.
//!
//! # Why a proof can be trusted
//!
//! - **The model means what the guarded text means.** That text has no undefined behaviour, so each of its
//!   integers has one value, which wraps. `lower` visits all code in the printer's order, and writes each
//!   obligation as the printer writes that guard. If it cannot follow a kernel, it gives up on all of it.
//! - **What is not modelled is any value of its type.** That covers memory, floats, and each variable that
//!   a pointer is made to. So no race, and no zero that a failed guard has given, can spoil a proof.
//! - **Only what a work-item has tested is assumed.** A scope lists conditions that have held on the
//!   way there, and may leave some out. A loop can end early after a fault, so its test is not assumed to have
//!   failed afterwards.
//! - **Evaluating a node assumes nothing.** It adds new atoms, with ranges and facts that their true
//!   values satisfy. Each value is forgotten together with the facts that it was computed under.
//! - **The solver only adds up facts,** with factors that are not negative, in arithmetic that cannot overflow.
//! - **Each limit loses precision alone.** Past it, a node is unknown and an obligation does not hold.

use std::collections::HashSet;

use cl_syntax::tree::{ExprId, Span};

use crate::{Options, Report};

mod builder;
mod evaluate;
mod linear;
mod lower;
mod model;
mod range;
mod solver;

use model::Model;

/// Something in a guarded text that a proof can remove.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Guard {
    /// The tests before the accesses of one expression.
    Access(ExprId),
    /// The votes on whether a whole group has reached each barrier.
    Barriers,
    /// A loop's look at whether there has been a fault. It finds none itself.
    Loop(Span),
    /// The wrapping of a signed sum or product in a loop, which keeps a compiler from stepping an address.
    Wrapping(ExprId),
}

impl Guard {
    /// Whether it can fail. The others only cost time.
    fn finds_faults(self) -> bool {
        matches!(self, Self::Access(_) | Self::Barriers)
    }
}

/// A number that a proof rests on. Each index is that of a dimension, or of a kernel's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// How many dimensions the grid has.
    Dimensions,
    /// The grid's size.
    GlobalSize(usize),
    /// The grid's first id.
    GlobalOffset(usize),
    /// The size of a work-group, or 0 if that is not settled.
    GroupSize(usize),
    /// The bytes that a pointer reaches.
    Size(usize),
    /// The offset that [`Facts::memory`](crate::Facts::memory) is given for a pointer.
    Offset(usize),
    /// A power of two that divides the address of a pointer's first element.
    Alignment(usize),
    /// 0 if a pointer is null, and else 1.
    IsPresent(usize),
    /// The bits of an integer that is passed by value, alone or in a vector or a struct.
    Integer {
        /// The parameter.
        parameter: usize,
        /// Where the integer starts in that, in bytes.
        offset: usize,
        /// Its bytes.
        size: usize,
    },
}

/// Why a guard is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GuardReason {
    /// The index or the pointer comes from memory or from a float.
    Data,
    /// The launch's sizes and scalars are not shown to keep the access in bounds and aligned.
    Range,
    /// Some work-items of a group may not reach the barrier.
    Barrier,
    /// It is an access to an image.
    Image,
    /// The kernel has a `goto`, a `case` inside another statement, or too much code.
    Complexity,
    /// The text was not made for this launch, and has guards that the launch may not need.
    Shared,
    /// It is one of the sanitizer's tests, which no list of guards has.
    Sanitizer,
}

impl std::fmt::Display for GuardReason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Data => "the index comes from data",
            Self::Range => "it is not shown to stay in bounds and aligned in this launch",
            Self::Barrier => "a part of a work-group may not reach this barrier",
            Self::Image => "an image is always guarded",
            Self::Complexity => {
                "the kernel has a `goto`, a nested `case` or too much code to prove"
            }
            Self::Shared => "this build of the kernel has all its guards",
            Self::Sanitizer => "the sanitizer is on",
        })
    }
}

/// Finds the guards that launches of one kernel need, from [`Report::prover`].
pub struct Prover {
    model: Model,
    space: evaluate::Workspace,
}

/// Which guards of one [`Prover`]'s kernel a text has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kept(Vec<bool>);

/// The guards that a text goes without, from [`Prover::proof`]. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Proof {
    pub(crate) removed: HashSet<Guard>,
    /// The guards that have stayed and rest on data.
    on_data: HashSet<Guard>,
    /// Whether a prover has given up on the kernel, if one has been asked.
    has_given_up: Option<bool>,
}

impl Proof {
    /// Why the text has the guard on an access, if it has.
    pub(crate) fn reason(&self, access: ExprId) -> Option<GuardReason> {
        Some(match self.has_given_up {
            _ if self.removed.contains(&Guard::Access(access)) => return None,
            None => GuardReason::Shared,
            Some(true) => GuardReason::Complexity,
            _ if self.on_data.contains(&Guard::Access(access)) => GuardReason::Data,
            _ => GuardReason::Range,
        })
    }
}

impl Prover {
    pub(crate) fn new(report: &Report, options: &Options) -> Self {
        Self {
            model: lower::kernel(report, options).unwrap_or_default(),
            space: Default::default(),
        }
    }

    /// What [`Prover::prove`] has to be told. Nothing else about a launch matters.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.model.inputs.iter().map(|&(_, input)| input)
    }

    /// Sets `kept` to the guards that a launch needs. It allocates only until its lists have grown.
    ///
    /// `words` has the value of each of the [inputs](Self::inputs). With `None`, the answer holds for any value.
    pub fn prove(&mut self, words: &[Option<u64>], kept: &mut Kept) {
        kept.0.resize(self.model.guards.len(), true);
        evaluate::run(&self.model, &mut self.space, words, &mut kept.0);
    }

    /// Sets `kept` to a guess at what a launch will need: the guards on data that no launch can remove.
    pub fn expect(&mut self, kept: &mut Kept) {
        self.prove(&[], kept);
        let mut likely = vec![false; kept.0.len()];
        for (index, one) in self.model.obligations.iter().enumerate() {
            let inside = &self.model.obligations[one.inside.unwrap_or(index)..index];
            likely[one.guard] |=
                one.condition.is_none_or(|id| self.model[id].is_data && kept.0[one.guard])
                    || inside
                        .iter()
                        .any(|it| likely[it.guard] && self.model.guards[it.guard].finds_faults());
        }
        kept.0 = likely;
    }

    /// Whether `kept` has no guard that can fail.
    pub fn is_unguarded(&self, kept: &Kept) -> bool {
        self.guards(kept, true).all(|guard| !guard.finds_faults())
    }

    /// Has all loops look for faults and all integers wrap, so that one text serves more launches.
    pub fn generalize(&self, kept: &mut Kept) {
        for (is_kept, guard) in kept.0.iter_mut().zip(&self.model.guards) {
            *is_kept |= !guard.finds_faults();
        }
    }

    /// What to print a text with, for the launches that need no more than `kept`.
    pub fn proof(&self, kept: &Kept) -> Proof {
        let Model { obligations, guards, .. } = &self.model;
        let on_data =
            obligations.iter().filter(|one| one.condition.is_some_and(|id| self.model[id].is_data));
        Proof {
            removed: self.guards(kept, false).collect(),
            on_data: on_data.map(|one| guards[one.guard]).collect(),
            has_given_up: Some(self.model.nodes.is_empty()),
        }
    }

    fn guards(&self, kept: &Kept, is_kept: bool) -> impl Iterator<Item = Guard> {
        let both = self.model.guards.iter().zip(&kept.0);
        both.filter(move |(_, own)| **own == is_kept).map(|(guard, _)| *guard)
    }
}

impl Kept {
    /// Leaves no guard, which is right for an empty grid.
    pub fn clear(&mut self) {
        self.0.fill(false);
    }

    /// Whether it has each guard that `other` has.
    pub fn covers(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own >= other)
    }
}
