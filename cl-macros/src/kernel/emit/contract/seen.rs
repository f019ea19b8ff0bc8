//! What a kernel sees under a name of its source, over all the ways of reading that source.

use cl_syntax::{Analysis, Formula, Kernel, Reading};

use crate::kernel::bind::binding::Binding;

/// The value of a macro, an enum constant or a constant variable.
#[derive(PartialEq)]
pub enum Seen {
    Value(Formula),
    /// The condition of an `#if` on macros from Rust, and what is seen if it holds and if not.
    Branch(Formula, Box<[Seen; 2]>),
}

/// A reading that has the kernel, and the name's value in it.
pub type Sight<'a> = (&'a Reading, Option<&'a Formula>);

/// The value of `name` in each reading of `analysis` that has `kernel`.
pub fn sights<'a>(analysis: &'a Analysis, kernel: &Kernel, name: &str) -> Vec<Sight<'a>> {
    let each = analysis.readings.iter().filter_map(|reading| {
        let own = reading.unit.kernels.iter().find(|one| one.name == kernel.name)?;
        Some((reading, reading.unit.value_in(own, name)))
    });
    each.collect()
}

impl Seen {
    /// `None` if `name` is not an integer, or if its value depends on the device.
    pub fn of(binding: &Binding, name: &str) -> Option<Self> {
        let analysis = &binding.loaded.source.analysis;
        Self::merge(&sights(analysis, binding.kernel(), name), analysis.is_exhaustive)
    }

    /// Combines the values of several readings, with a branch for each condition that splits them.
    ///
    /// Readings that disagree can be told apart only if the analysis `is_exhaustive`.
    fn merge(sights: &[Sight], is_exhaustive: bool) -> Option<Self> {
        let &(first, value) = sights.first()?;
        if sights.iter().all(|(_, other)| *other == value) {
            return value.cloned().map(Self::Value);
        }
        // All readings are asked the same questions up to the first that they answer differently.
        let says = |(reading, _): &Sight, question: &str, answer: bool| {
            reading.assumptions.iter().any(|one| one.0 == question && one.1 == answer)
        };
        let (question, _) = (first.assumptions.iter().filter(|_| is_exhaustive))
            .find(|(question, answer)| sights.iter().any(|one| says(one, question, !answer)))?;
        let side = |answer: bool| {
            let agreeing = sights.iter().copied().filter(|one| !says(one, question, !answer));
            Self::merge(&Vec::from_iter(agreeing), is_exhaustive)
        };
        match [side(true)?, side(false)?] {
            [then, otherwise] if then == otherwise => Some(then),
            sides => Some(Self::Branch(Formula::of_assumption(question)?, sides.into())),
        }
    }
}
