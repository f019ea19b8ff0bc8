//! Finds the declared kernel in the source, and compares names, counts and address spaces.

use cl_syntax::names::{self, Found};
use cl_syntax::{Access, Kernel, OPEN, Reading, Space, Type, Unit};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;

use super::forms;
use crate::errors::{Errors, fail};
use crate::kernel::input::array;
use crate::kernel::input::ast::{Function, Parameter, Shape, Slot};
use crate::kernel::input::attr::Attribute;
use crate::kernel::input::image::{Image, obstacle};
use crate::kernel::input::load::{Loaded, Source, spellings};
use crate::kernel::input::macros::Meaning;
use crate::spelling::{last_segment, tidy};

/// A source in which the declared kernel has been found.
pub struct Binding {
    pub loaded: Loaded,
    /// For each distinct signature that fits, the index of its reading and its index in that.
    found: Vec<(usize, usize)>,
    /// The same for each reading that has the kernel, whether it fits or not.
    all: Vec<(usize, usize)>,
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

    /// The kernel in each reading that has it, whether it fits or not.
    pub fn candidates(&self) -> Vec<Candidate<'_>> {
        let kernel = |reading: usize, index: usize| &self.readings()[reading].unit.kernels[index];
        self.all.iter().map(|&(reading, index)| (reading, index, kernel(reading, index))).collect()
    }

    /// Whether [`Binding::unit`] is the source's first reading.
    pub fn is_usual(&self) -> bool {
        self.found[0].0 == 0
    }

    pub fn kernel(&self) -> &Kernel {
        &self.unit().kernels[self.found[0].1]
    }
}

/// A kernel, after the index of its reading and its index in that.
pub type Candidate<'a> = (usize, usize, &'a Kernel);

/// The name of the declared kernel in C, and the tokens that give it.
pub fn wanted(attribute: &Attribute, function: &Function) -> (String, TokenStream) {
    match &attribute.name {
        Some(literal) => (literal.value(), literal.to_token_stream()),
        None => (function.ident.unraw().to_string(), function.ident.to_token_stream()),
    }
}

/// The kernel that `name` stands for in each reading that has one, or why that is not clear.
pub fn candidates<'a>(source: &'a Source, name: &str) -> Result<Vec<Candidate<'a>>, String> {
    let mut candidates = Vec::new();
    for alike in Vec::from_iter(source.kernels_like(name)).chunk_by(|a, b| a.0 == b.0) {
        let find = |form: usize| {
            let names: Vec<_> = alike.iter().map(|(.., kernel)| spellings(&kernel.name)).collect();
            names::find(name, &names.iter().map(|forms| &*forms[form]).collect::<Vec<_>>())
        };
        match [0, 1].map(find) {
            [Found::One(index), _] | [Found::Nothing, Found::One(index)] => {
                candidates.push(alike[index])
            }
            [Found::Ambiguous(a, b), _] | [_, Found::Ambiguous(a, b)] => {
                let [a, b] =
                    [alike[a].2, alike[b].2].map(|one| format!("`{}` ({})", one.name, one.place));
                return Err(format!("`{name}` could be {a} or {b}; choose with `name = \"…\"`"));
            }
            _ => {}
        }
    }
    Ok(candidates)
}

/// Takes what [`wanted`] returns.
pub fn bind(
    (name, written): (String, TokenStream),
    function: &mut Function,
    loaded: Loaded,
) -> syn::Result<Binding> {
    let analysis = &loaded.source.analysis;
    let candidates = candidates(&loaded.source, &name).or_else(|why| fail(&written, why))?;
    // If the kernel is missing only because of an error, that error is the thing to report.
    if candidates.is_empty() {
        let message = analysis
            .usual_error
            .as_ref()
            .map_or_else(|| not_found(&name, &analysis.readings), ToString::to_string);
        return fail(written, message);
    }
    check_arguments_have_no_say(function, &loaded, &candidates)?;
    find_samplers(function, candidates[0].2);

    let all = candidates.iter().map(|&(reading, index, _)| (reading, index)).collect();
    let mut first_error = None;
    let mut fitting: Vec<Candidate> = Vec::new();
    for candidate @ (.., kernel) in candidates {
        let is_known = fitting.iter().any(|(.., other)| forms::is_same(other, kernel));
        match compare(function, kernel) {
            Ok(()) if !is_known => fitting.push(candidate),
            outcome => first_error = first_error.or(outcome.err()),
        }
    }
    let found: Vec<_> = fitting.into_iter().map(|(reading, index, _)| (reading, index)).collect();
    match first_error {
        Some(error) if found.is_empty() => Err(error),
        _ => Ok(Binding { loaded, found, all }),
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
    candidates: &[Candidate],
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

fn find_samplers(function: &mut Function, kernel: &Kernel) {
    let names: Vec<&str> = kernel.parameters.iter().map(|c| &*c.name).collect();
    for rust in &mut function.parameters {
        if rust.shape == Shape::Value
            && last_segment(&rust.ty).is_some_and(|(name, _)| name == "Sampler")
            && let Found::One(index) = names::find(&rust.c_name, &names)
            && kernel.parameters[index].ty.ty == Type::Sampler
        {
            rust.shape = Shape::Sampler;
        }
    }
}

fn declared(parameter: &Parameter) -> String {
    format!("`{}: {}`", parameter.ident, tidy(&parameter.ty))
}

fn compare(function: &Function, kernel: &Kernel) -> syn::Result<()> {
    let slots = function.c_slots();
    array::compare(function, kernel)?;
    compare_names(function, &slots, kernel)?;
    let mut errors = Errors::default();
    for (&slot, c) in slots.iter().zip(&*kernel.parameters) {
        let rust = slot.parameter();
        if let Some(why) = obstacle(c) {
            errors.at(
                &rust.ident,
                format!("`{c}` at {} cannot be passed from a host: {why}", c.place),
            );
        } else if let Some(remedy) = remedy(slot, c) {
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
fn remedy(slot: Slot, c: &cl_syntax::Parameter) -> Option<String> {
    let (shape, declared) = match c.ty.ty {
        Type::Sampler => (Shape::Sampler, "Sampler".into()),
        Type::Image(name) => {
            let (image, mutable) =
                (Image::named(name)?, c.ty.access.unwrap_or_default() != Access::ReadOnly);
            let borrow = if mutable { "&mut " } else { "&" };
            (Shape::Image { image, mutable }, format!("{borrow}{}", image.alias))
        }
        _ => return data_remedy(slot, c).map(Into::into),
    };
    (slot.parameter().shape != shape).then(|| format!("declare it as `{declared}`"))
}

fn data_remedy(slot: Slot, c: &cl_syntax::Parameter) -> Option<&'static str> {
    let Slot::Declared(rust) = slot else {
        let is_integer = matches!(c.ty.ty.unaligned(), Type::Scalar(scalar) if scalar.signed_integer().is_some());
        return (!is_integer)
            .then_some("the offset that `#[cl(offset)]` passes must be an integer");
    };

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
        _ if rust.rank.is_some() && is_written => {
            "the kernel may write it. Declare it with `&mut`, or make its elements `const` in C"
        }
        _ if rust.rank.is_some() => "its elements are `const`, so declare it with `&`",
        (Shape::Memory { mutable: false, .. }, _) => {
            "the kernel may write through it. Declare it as `&mut [T]`; or, if the kernel only reads, \
             make it `const` in C or add `#[cl(read_only)]`"
        }
        _ if is_written => "a `global` pointer is declared as `&mut [T]`",
        _ => "a `global const` or `constant` pointer is declared as `&[T]`",
    })
}
