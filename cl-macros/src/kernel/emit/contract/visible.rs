//! The value that a kernel sees for a name of its source, across all readings of the source.

use cl_syntax::{Analysis, Float, Formula, Kernel, Reading};

use crate::kernel::bind::binding::Binding;
use crate::kernel::input::LoadedSource;

/// The value of a macro, an enum constant or a constant variable.
#[derive(PartialEq)]
pub enum VisibleValue {
    Value(Formula),
    /// The condition of an `#if` on open macros, then the values if it is true and if it is false.
    Branch(Formula, Box<[VisibleValue; 2]>),
}

/// A reading that has the kernel, and the name's value in it.
pub type ValueInReading<'a> = (&'a Reading, Option<&'a Formula>);

/// The value of `name` in each reading of `analysis` that has `kernel`.
pub fn values_by_reading<'a>(
    analysis: &'a Analysis,
    kernel: &Kernel,
    name: &str,
) -> Vec<ValueInReading<'a>> {
    let each = analysis.readings.iter().filter_map(|reading| {
        let own = reading.unit.kernels.iter().find(|one| one.name == kernel.name)?;
        Some((reading, reading.unit.value_in(own, name)))
    });
    each.collect()
}

impl VisibleValue {
    /// `None` if `name` is not an integer, or if its value depends on the device.
    pub fn of(binding: &Binding, name: &str) -> Option<Self> {
        let analysis = &binding.loaded.parsed.analysis;
        Self::merge(&values_by_reading(analysis, binding.kernel(), name), analysis.is_exhaustive)
    }

    /// Combines the values of several readings, with a branch for each condition that splits them.
    ///
    /// Readings that disagree can be told apart only if the analysis `is_exhaustive`.
    fn merge(values_by_reading: &[ValueInReading], is_exhaustive: bool) -> Option<Self> {
        let &(first, value) = values_by_reading.first()?;
        if values_by_reading.iter().all(|(_, other)| *other == value) {
            return value.cloned().map(Self::Value);
        }
        // All readings are asked the same questions up to the first that they answer differently.
        let says = |(reading, _): &ValueInReading, question: &str, answer: bool| {
            reading.assumptions.iter().any(|one| one.0 == question && one.1 == answer)
        };
        let (question, _) =
            (first.assumptions.iter().filter(|_| is_exhaustive)).find(|(question, answer)| {
                values_by_reading.iter().any(|one| says(one, question, !answer))
            })?;
        let side = |answer: bool| {
            let agreeing =
                values_by_reading.iter().copied().filter(|one| !says(one, question, !answer));
            Self::merge(&Vec::from_iter(agreeing), is_exhaustive)
        };
        match [side(true)?, side(false)?] {
            [then, otherwise] if then == otherwise => Some(then),
            sides => Some(Self::Branch(Formula::of_assumption(question)?, sides.into())),
        }
    }
}

/// The float that the kernel sees for the macro `name`, if that is the same on each device.
pub fn visible_float<'a>(binding: &'a Binding, name: &str) -> Option<&'a Float> {
    let loaded = &binding.loaded;
    let forms = loaded.parsed.kernels_named(&binding.kernel().name);
    let mut floats =
        forms.map(|(reading, kernel)| loaded.readings()[reading].unit.float_in(kernel, name));
    let first = floats.next()?;
    first.filter(|_| floats.all(|other| other == first))
}

/// Whether `name` is a float macro of `other`, which is the same source with other macros, and the kernel may see another value.
pub fn float_differs(binding: &Binding, other: &LoadedSource, name: &str) -> bool {
    let theirs = other
        .readings()
        .first()
        .and_then(|usual| usual.unit.floats.iter().find(|float| *float.name == *name));
    theirs.is_some() && theirs != visible_float(binding, name)
}
