//! The names that a source gives to values: macros, enum constants and `constant` integers.

use std::ops::Range;
use std::sync::Arc;

use crate::{Enum, Float, Formula, Kernel, Place, Unit};

/// One definition of a name that may stand for an integer.
#[derive(Debug)]
pub struct Named {
    /// The name.
    pub name: Arc<str>,
    /// What defines it.
    pub by: Definer,
    /// Its value, if that is an integer which rests on nothing unknown but open macros.
    pub value: Option<Formula>,
    /// Where it is defined, and the offset of that. One of the given macros has neither.
    pub site: Option<(Place, usize)>,
    /// The offsets at which it is in force.
    pub(crate) scope: Range<u32>,
    /// The offset before which a macro that it rests on had another definition.
    pub(crate) settled: u32,
}

/// What defines a [`Named`].
#[derive(Debug)]
pub enum Definer {
    /// A `#define` without parameters.
    Macro,
    /// This enum, which may be inside a function.
    Enum(Arc<Enum>),
    /// A variable that is `const` or `constant`.
    Variable,
}

impl Named {
    /// Whether it is still in force at the end of the source.
    pub fn lasts(&self) -> bool {
        self.scope.end == u32::MAX
    }
}

impl Unit {
    /// What the macro `name` stands for inside `kernel`, if that is a known float and `name` is defined once.
    pub fn float_in(&self, kernel: &Kernel, name: &str) -> Option<&Float> {
        let mut all = self.named.iter().filter(|one| *one.name == *name);
        let is_settled = all.next()?.settled <= kernel.offset as u32 && all.next().is_none();
        self.floats.iter().find(|float| is_settled && *float.name == *name)
    }

    /// What `name` stands for inside `kernel`, if that is an integer and the same throughout.
    ///
    /// A macro that is defined only after the kernel counts if nothing else has the name.
    pub fn value_in(&self, kernel: &Kernel, name: &str) -> Option<&Formula> {
        let start = kernel.offset as u32;
        let end = self.bodies.iter().map(|body| body.end).find(|&end| end >= start)?;
        let all = Vec::from_iter(self.named.iter().filter(|one| *one.name == *name));
        let (macros, others): (Vec<&Named>, _) = (all.iter())
            .filter(|one| one.scope.start <= end && one.scope.end >= start)
            .partition(|one| matches!(one.by, Definer::Macro));
        let later = all.into_iter().filter(|one| one.lasts()).collect();
        let seen = [macros, others, later].into_iter().find(|seen| !seen.is_empty())?;
        let value = &seen[0].value;
        value
            .as_ref()
            .filter(|_| seen.iter().all(|one| one.settled <= start && one.value == *value))
    }
}
