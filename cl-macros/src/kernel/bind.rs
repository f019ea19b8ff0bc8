//! Finds the declared kernel in the source, and compares names, counts and address spaces.

use cl_syntax::names::{self, Found};
use cl_syntax::{Kernel, OPEN, Reading, Space, Type, Unit};
use quote::ToTokens;
use syn::ext::IdentExt;

use super::ast::{Function, Parameter, Shape, Slot};
use super::attr::Attribute;
use super::load::Loaded;
use super::macros::Meaning;
use crate::errors::{Errors, fail};
use crate::spelling::tidy;

/// A source in which the declared kernel has been found.
pub struct Binding {
    pub loaded: Loaded,
    /// For each distinct signature that fits, the index of its reading and its index in that.
    found: Vec<(usize, usize)>,
}

impl Binding {
    pub fn readings(&self) -> &[Reading] {
        &self.loaded.source.analysis.readings
    }

    /// The reading of the most usual device that has the kernel as it is declared.
    pub fn unit(&self) -> &Unit {
        &self.readings()[self.found[0].0].unit
    }

    /// The kernel in each form that fits. That of [`Binding::unit`] is first.
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.found.iter().map(|&(reading, index)| &self.readings()[reading].unit.kernels[index])
    }

    pub fn kernel(&self) -> &Kernel {
        &self.unit().kernels[self.found[0].1]
    }
}

pub fn bind(attribute: &Attribute, function: &Function, loaded: Loaded) -> syn::Result<Binding> {
    let analysis = &loaded.source.analysis;
    let (name, written) = match &attribute.name {
        Some(literal) => (literal.value(), literal.to_token_stream()),
        None => (function.ident.unraw().to_string(), function.ident.to_token_stream()),
    };
    let mut candidates: Vec<(usize, usize, &Kernel)> = Vec::new();
    for (number, reading) in analysis.readings.iter().enumerate() {
        let kernels = &reading.unit.kernels;
        match find_kernel(&name, kernels) {
            Found::One(index) => candidates.push((number, index, &kernels[index])),
            Found::Nothing => {}
            Found::Ambiguous(a, b) => {
                let [a, b] = [a, b]
                    .map(|index| format!("`{}` ({})", kernels[index].name, kernels[index].place));
                return fail(
                    written,
                    format!("`{name}` could be {a} or {b}; choose with `name = \"…\"`"),
                );
            }
        }
    }
    // If the kernel is missing only because of an error, that error is the thing to report.
    if candidates.is_empty() {
        let message = analysis
            .usual_error
            .as_ref()
            .map_or_else(|| not_found(&name, &analysis.readings), ToString::to_string);
        return fail(written, message);
    }
    check_arguments_have_no_say(function, &loaded, &candidates)?;

    let mut first_error = None;
    let mut fitting: Vec<(usize, usize, &Kernel)> = Vec::new();
    for candidate @ (.., kernel) in candidates {
        let is_known = fitting
            .iter()
            .any(|(.., other)| other.name == kernel.name && other.parameters == kernel.parameters);
        match compare(function, kernel) {
            Ok(()) if !is_known => fitting.push(candidate),
            outcome => first_error = first_error.or(outcome.err()),
        }
    }
    let found: Vec<_> = fitting.into_iter().map(|(reading, index, _)| (reading, index)).collect();
    match first_error {
        Some(error) if found.is_empty() => Err(error),
        _ => Ok(Binding { loaded, found }),
    }
}

/// A kernel that a macro names `sum_ ## T` answers to `sum_T` and to `sum`.
fn find_kernel(name: &str, kernels: &[Kernel]) -> Found {
    let find = |spell: fn(&str) -> String| {
        let names: Vec<String> = kernels.iter().map(|kernel| spell(&kernel.name)).collect();
        names::find(name, &names.iter().map(String::as_str).collect::<Vec<_>>())
    };
    match find(|name| name.replace(OPEN, "")) {
        Found::Nothing => find(|name| name.split(OPEN).step_by(2).collect()),
        found => found,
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

/// A `#[cl(define)]` value comes too late for any check at compile time.
fn check_arguments_have_no_say(
    function: &Function,
    loaded: &Loaded,
    candidates: &[(usize, usize, &Kernel)],
) -> syn::Result<()> {
    let arguments = loaded.macros.iter().filter(|one| matches!(one.meaning, Meaning::Argument));
    for (parameter, name) in function.defines().zip(arguments.map(|one| &one.name)) {
        let open = format!("{OPEN}{name}{OPEN}");
        let mut is_open = |ty: &Type| {
            matches!(ty, Type::Unknown(text) if text.contains(&open))
                || ty.numbers().iter().any(|number| matches!(number, cl_syntax::Length::Unknown(text) if text.contains(&open)))
        };
        // Two readings that differ in nothing but this macro must give the same signature.
        let answers = |reading: usize| &loaded.source.analysis.readings[reading].assumptions;
        let otherwise_agree = |a: usize, b: usize| {
            answers(a).iter().all(|(question, answer)| {
                question.contains(&open) || !answers(b).contains(&(question.clone(), !answer))
            })
        };
        for &(reading, _, kernel) in candidates {
            if kernel.parameters.iter().any(|parameter| parameter.ty.ty.any(&mut is_open))
                || candidates.iter().any(|&(other, _, twin)| {
                    twin.parameters != kernel.parameters && otherwise_agree(reading, other)
                })
            {
                let place = &kernel.place;
                let remedy = "make it a const generic, or fix it with `define(…)`";
                return fail(
                    &parameter.ident,
                    format!(
                        "`{name}` changes the signature or a layout of the kernel at {place}; {remedy}"
                    ),
                );
            }
        }
    }
    Ok(())
}

fn declared(parameter: &Parameter) -> String {
    format!("`{}: {}`", parameter.ident, tidy(&parameter.ty))
}

fn compare(function: &Function, kernel: &Kernel) -> syn::Result<()> {
    let slots = function.c_slots();
    compare_names(function, &slots, kernel)?;
    let mut errors = Errors::default();
    for (&slot, c) in slots.iter().zip(&*kernel.parameters) {
        let rust = slot.parameter();
        if let Some(why) = c.obstacle() {
            errors.at(
                &rust.ident,
                format!("`{c}` at {} cannot be passed from a host: {why}", c.place),
            );
        } else if let Some(remedy) = shape_remedy(slot, c) {
            let (name, ty) = (&rust.ident, tidy(&rust.ty));
            errors.at(
                &rust.ty,
                format!(
                    "the parameter `{name}` is `{c}` at {}, but `{ty}` in Rust; {remedy}",
                    c.place
                ),
            );
        }
    }
    errors.finish()
}

fn compare_names(function: &Function, slots: &[Slot], kernel: &Kernel) -> syn::Result<()> {
    let c_names: Vec<&str> = kernel.parameters.iter().map(|c| &*c.name).collect();
    let found: Vec<Found> =
        slots.iter().map(|slot| names::find(&slot.c_name(), &c_names)).collect();
    let is_claimed = |index: usize| found.contains(&Found::One(index));
    let signature = format!("\nthe kernel is `{kernel}`");
    let mut errors = Errors::default();

    for (position, (slot, outcome)) in slots.iter().zip(&found).enumerate() {
        let (ident, rust, name) =
            (&slot.parameter().ident, declared(slot.parameter()), slot.c_name());
        let message = match (outcome, slot, kernel.parameters.get(position)) {
            (&Found::One(index), ..) if found[..position].contains(outcome) => {
                format!(
                    "{rust} and an earlier parameter both stand for `{}` at {}",
                    kernel.parameters[index], kernel.place
                )
            }
            (Found::One(_), ..) => continue,
            (&Found::Ambiguous(a, b), ..) => {
                format!(
                    "`{name}` could be `{}` or `{}` at {}; choose with `#[cl(name = \"…\")]`",
                    c_names[a], c_names[b], kernel.place
                )
            }
            (_, Slot::OffsetOf(_), _) => format!(
                "`#[cl(offset)]` needs an integer `{name}` after the pointer, at {}",
                kernel.place
            ),
            (_, _, Some(c)) if slots.len() == c_names.len() && !is_claimed(position) => format!(
                "parameter {} is `{c}` at {}, but {rust} in Rust; use the same name, or add `#[cl(name = \"{}\")]`",
                position + 1,
                c.place,
                c.name
            ),
            _ => format!("{rust} is not a parameter of the kernel at {}{signature}", kernel.place),
        };
        errors.at(ident, message);
    }
    for (index, c) in kernel.parameters.iter().enumerate().filter(|&(index, _)| !is_claimed(index))
    {
        let is_reported = slots.len() == c_names.len() && !matches!(found[index], Found::One(_));
        if !is_reported {
            errors.at(
                &function.ident,
                format!(
                    "the declaration lacks `{c}`, parameter {} at {}{signature}",
                    index + 1,
                    c.place
                ),
            );
        }
    }
    errors.finish()?;

    match (0..slots.len()).find(|&position| found[position] != Found::One(position)) {
        None => Ok(()),
        Some(position) => {
            let (rust, c) = (slots[position].parameter(), &kernel.parameters[position]);
            let both = format!(
                "parameter {} is `{c}` at {}, but {} in Rust",
                position + 1,
                c.place,
                declared(rust)
            );
            fail(
                &rust.ident,
                format!("{both}; put the parameters in the kernel's order{signature}"),
            )
        }
    }
}

/// What to do about it, if the outer shapes differ.
fn shape_remedy(slot: Slot, c: &cl_syntax::Parameter) -> Option<&'static str> {
    let Slot::Declared(rust) = slot else {
        let is_integer = matches!(c.ty.ty.unaligned(), Type::Scalar(scalar) if scalar.signed_integer().is_some());
        return (!is_integer)
            .then_some("the offset that `#[cl(offset)]` passes must be an integer");
    };
    if let Type::Image(_) | Type::Sampler = c.ty.ty {
        return Some("images and samplers are not supported");
    }
    let Some(pointee) = c.pointee() else {
        return (rust.shape != Shape::Value)
            .then_some("it is passed by value, so declare it as a plain `T`");
    };
    let is_written = pointee.space == Some(Space::Global) && !pointee.is_const;
    Some(match (rust.shape, pointee.space == Some(Space::Local)) {
        (Shape::Local, true) => return None,
        (_, true) => "a `local` pointer is declared as `Local<T>`",
        (Shape::Memory { mutable, .. }, _) if mutable == is_written || rust.read_only => {
            return None;
        }
        (Shape::Memory { mutable: false, .. }, _) => {
            "the kernel may write through it. Declare it as `&mut [T]`; or, if the kernel only reads, \
             make it `const` in C or add `#[cl(read_only)]`"
        }
        _ if is_written => "a `global` pointer is declared as `&mut [T]`",
        _ => "a `global const` or `constant` pointer is declared as `&[T]`",
    })
}
