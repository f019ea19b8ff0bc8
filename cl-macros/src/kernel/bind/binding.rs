//! Finds the declared kernel in each reading of the source, and keeps the forms that fit.

use cl_syntax::names::{self, Found};
use cl_syntax::{Kernel, OPEN, Reading, Type, Unit};
use proc_macro2::TokenStream;

use super::compare::compare;
use super::forms;
use crate::errors::fail;
use crate::kernel::input::{
    Function, KernelId, LoadedSource, MacroValue, ParameterKind, ParsedSource, spellings,
};
use crate::spelling::last_segment;

/// A source in which the declared kernel has been found.
pub struct Binding {
    pub loaded: LoadedSource,
    /// The forms that fit the declaration, the most usual device's first. Never empty.
    fitting: Vec<KernelId>,
    /// The kernel in each reading that has it, whether or not it fits.
    all: Vec<KernelId>,
}

impl Binding {
    /// What the source declares in the first reading whose form of the kernel fits.
    pub fn unit(&self) -> &Unit {
        &self.loaded.readings()[self.fitting[0].reading].unit
    }

    /// The kernel in each form that fits. The first is [`Binding::kernel`].
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.fitting.iter().map(|&id| self.loaded.parsed.kernel(id))
    }

    /// Each form of the kernel with the `#if` expression that selects it. See [`forms::conditions`].
    pub fn conditions(&self) -> Vec<(&Kernel, String)> {
        forms::conditions(&self.loaded, &self.all)
    }

    /// The index of the reading that [`Binding::unit`] is from.
    pub fn reading(&self) -> usize {
        self.fitting[0].reading
    }

    /// Whether [`Binding::unit`] is the source's first reading.
    pub fn is_usual(&self) -> bool {
        self.fitting[0].reading == 0
    }

    /// The kernel as [`Binding::unit`] has it.
    pub fn kernel(&self) -> &Kernel {
        self.loaded.parsed.kernel(self.fitting[0])
    }
}

/// The kernel that `name` stands for in each reading that has one. The error is a message that says
/// which two kernels the name could mean.
pub fn candidates(source: &ParsedSource, name: &str) -> Result<Vec<KernelId>, String> {
    let mut candidates = Vec::new();
    for alike in source.kernels_like(name).chunk_by(|a, b| a.reading == b.reading) {
        let names = Vec::from_iter(alike.iter().map(|&id| spellings(&source.kernel(id).name)));
        let find = |spelling: usize| {
            names::find(name, &Vec::from_iter(names.iter().map(|both| &*both[spelling])))
        };
        match [0, 1].map(find) {
            [Found::One(index), _] | [Found::Nothing, Found::One(index)] => {
                candidates.push(alike[index])
            }
            [Found::Ambiguous(a, b), _] | [_, Found::Ambiguous(a, b)] => {
                let both = [a, b].map(|index| source.kernel(alike[index]));
                let [a, b] = both.map(|one| format!("`{}` ({})", one.name, one.place));
                return Err(format!("`{name}` could be {a} or {b}; choose with `name = \"…\"`"));
            }
            _ => {}
        }
    }
    Ok(candidates)
}

/// Finds the kernel that `Attribute::c_name` has named, and fails unless some form fits `function`. Also
/// marks the parameters of `function` that turn out to be samplers.
pub fn bind(
    (name, written): (String, TokenStream),
    function: &mut Function,
    loaded: LoadedSource,
) -> syn::Result<Binding> {
    let (source, analysis) = (&loaded.parsed, &loaded.parsed.analysis);
    let mut candidates = candidates(source, &name).or_else(|why| fail!(&written, "{why}"))?;
    // A kernel of a similar name does not do for a function.
    candidates.retain(|&id| !function.has_result || *source.kernel(id).name == *name);
    // If the kernel is missing only because of an error, that error is the thing to report.
    if candidates.is_empty() {
        let error = analysis.usual_error.as_ref().map(ToString::to_string);
        let missing = || match function.has_result {
            true => format!(
                "the source defines no function `{name}`; rename this one, or add `name = \"…\"`"
            ),
            false => not_found(&name, &analysis.readings),
        };
        fail!(written, "{}", error.unwrap_or_else(missing));
    }
    check_defines_leave_signature(function, &loaded, &candidates)?;
    find_samplers(function, source.kernel(candidates[0]));

    let mut first_error = None;
    let mut fitting = Vec::new();
    for &id in &candidates {
        let kernel = source.kernel(id);
        let is_known =
            fitting.iter().any(|&other| forms::is_same_form(source.kernel(other), kernel));
        match compare(function, kernel) {
            Ok(()) if !is_known => fitting.push(id),
            outcome => first_error = first_error.or(outcome.err()),
        }
    }
    match first_error {
        Some(error) if fitting.is_empty() => Err(error),
        _ => Ok(Binding { loaded, fitting, all: candidates }),
    }
}

fn not_found(name: &str, readings: &[Reading]) -> String {
    let kernels = readings.iter().flat_map(|reading| &reading.unit.kernels);
    let distance = |kernel: &&Kernel| {
        strsim::damerau_levenshtein(&kernel.name.to_lowercase(), &name.to_lowercase())
    };
    match kernels.min_by_key(distance) {
        Some(Kernel { name: nearest, place, .. }) => format!(
            "the source has no kernel `{name}`; the nearest is `{}` at {place}. Rename the function, or add `name = \"…\"`",
            nearest.replace(OPEN, "")
        ),
        None => format!(
            "the source has no kernel `{name}`, nor any other; is a `define(…)` missing, or the word `kernel`?"
        ),
    }
}

/// Refuses a `#[cl(define)]` macro that changes the kernel's signature or a parameter's layout. The
/// macro's value arrives at the launch, too late for any check at compile time.
fn check_defines_leave_signature(
    function: &Function,
    loaded: &LoadedSource,
    candidates: &[KernelId],
) -> syn::Result<()> {
    let arguments = loaded.macros.iter().filter(|one| matches!(one.value, MacroValue::Argument));
    for (parameter, define) in function.defines().zip(arguments) {
        let (name, open) = (&define.name, define.placeholder());
        let mut is_open = |ty: &Type| {
            matches!(ty, Type::Unknown(text) if text.contains(&open))
                || ty.numbers().iter().any(|number| matches!(number, cl_syntax::Length::Unknown(text) if text.contains(&open)))
        };
        // Two readings that differ in nothing but this macro must give the same signature.
        let answers = |reading: usize| &loaded.readings()[reading].assumptions;
        let otherwise_agree = |a: usize, b: usize| {
            answers(a).iter().all(|(question, answer)| {
                question.contains(&open) || !answers(b).contains(&(question.clone(), !answer))
            })
        };
        for &id in candidates {
            let kernel = loaded.parsed.kernel(id);
            if kernel.parameters.iter().any(|parameter| parameter.ty.ty.any(&mut is_open))
                || candidates.iter().any(|&other| {
                    loaded.parsed.kernel(other).parameters != kernel.parameters
                        && otherwise_agree(id.reading, other.reading)
                })
            {
                let what = format!("the signature or a layout of the kernel at {}", kernel.place);
                let remedy = "make it a const generic, or fix it with `define(…)`";
                fail!(&parameter.ident, "`{name}` changes {what}; {remedy}");
            }
        }
    }
    Ok(())
}

fn find_samplers(function: &mut Function, kernel: &Kernel) {
    let names: Vec<&str> = kernel.parameters.iter().map(|c| &*c.name).collect();
    for rust in &mut function.parameters {
        if rust.kind == ParameterKind::Value
            && last_segment(&rust.ty).is_some_and(|(name, _)| name == "Sampler")
            && let Found::One(index) = names::find(&rust.c_name, &names)
            && kernel.parameters[index].ty.ty == Type::Sampler
        {
            rust.kind = ParameterKind::Sampler;
        }
    }
}
