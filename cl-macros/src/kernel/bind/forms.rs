//! The forms of a kernel, and the conditions that select each.
//!
//! A form is one of the distinct signatures that a kernel has across the readings of its source. A
//! kernel that takes a `double` under `#ifdef cl_khr_fp64` and a `float` otherwise has two.

use std::collections::HashMap;

use cl_syntax::{Kernel, OPEN, Reading, Type};

use crate::kernel::input::{KernelId, LoadedSource, Macro, MacroValue, ParameterKind};

pub fn is_same_form(a: &Kernel, b: &Kernel) -> bool {
    a.name == b.name && a.parameters == b.parameters
}

/// Each form among `candidates`, with an `#if` expression that holds on a device with that form.
///
/// The expressions are valid after Rust's macros and before the source. The list is empty for a
/// kernel with one form. It omits a form that only the source's own macros could distinguish.
pub fn conditions<'a>(
    loaded: &'a LoadedSource,
    candidates: &[KernelId],
) -> Vec<(&'a Kernel, String)> {
    let readings = loaded.readings();
    let mut forms: Vec<(&Kernel, Vec<&Reading>)> = Vec::new();
    for &id in candidates {
        let (kernel, reading) = (loaded.parsed.kernel(id), &readings[id.reading]);
        match forms.iter_mut().find(|(form, _)| is_same_form(form, kernel)) {
            Some((_, with_it)) => with_it.push(reading),
            None => forms.push((kernel, vec![reading])),
        }
    }
    if forms.len() == 1 {
        return Vec::new();
    }
    let answers: Vec<Vec<Answers>> =
        forms.iter().map(|(_, with_it)| with_it.iter().map(|one| answers(one)).collect()).collect();
    let conditions = forms.iter().enumerate().filter_map(|(index, (kernel, with_it))| {
        let others = || answers[..index].iter().chain(&answers[index + 1..]).flatten().collect();
        let mut each: Vec<String> =
            with_it.iter().filter_map(|one| set_apart(&loaded.macros, one, others())).collect();
        each.sort_unstable();
        each.dedup();
        (!each.is_empty()).then(|| (*kernel, each.join(" || ")))
    });
    conditions.collect()
}

/// The answer that one reading assumes for each condition.
type Answers<'a> = HashMap<&'a str, bool>;

fn answers(reading: &Reading) -> Answers<'_> {
    reading.assumptions.iter().map(|(question, answer)| (&**question, *answer)).collect()
}

/// An `#if` expression that holds for `reading` and for none of the `others`, made of as few of the
/// reading's assumptions as a greedy search finds.
///
/// Few are better, because a large source is not read under every combination of conditions.
/// Suppose that `#ifdef A` changes the signature, `#ifdef B` changes another declaration, and no
/// reading has both. The reading with `A` assumes `defined(A) && !defined(B)`, which fails on a
/// device that has both. The shorter `defined(A)` selects the right form there too.
fn set_apart(macros: &[Macro], reading: &Reading, mut others: Vec<&Answers>) -> Option<String> {
    let mut usable = reading.decisive.clone();
    usable.retain(|&index| stands_alone(macros, &reading.assumptions[index].0));
    let contradicts = |other: &Answers, index: usize| {
        let (question, answer) = &reading.assumptions[index];
        other.get(&**question) == Some(&!answer)
    };
    let mut chosen = Vec::new();
    while !others.is_empty() {
        let count = |index| others.iter().filter(|other| contradicts(other, index)).count();
        let best = usable.iter().copied().rev().max_by_key(|&index| count(index));
        let best = best.filter(|&index| count(index) > 0)?;
        others.retain(|other| !contradicts(other, best));
        chosen.push(best);
    }
    // Keep the source's order, since an earlier condition may guard a later one.
    chosen.sort_unstable();
    let terms = chosen.into_iter().map(|index| {
        let (question, answer) = &reading.assumptions[index];
        format!("{}({question})", if *answer { "" } else { "!" })
    });
    let version = "__OPENCL_VERSION__";
    let all = Vec::from_iter(terms).join(" && ");
    Some(format!("({})", all.replace(&format!("{OPEN}{version}{OPEN}"), version)))
}

/// Whether `question` can be evaluated before the source, which needs each open macro in it to
/// expand to a number. A type or a pasted name could expand to one of the source's own macros.
fn stands_alone(macros: &[Macro], question: &str) -> bool {
    let words = question.split(|c: char| !c.is_alphanumeric() && c != '_' && c != OPEN);
    words.filter(|word| word.contains(OPEN)).all(|word| {
        let name = word.strip_prefix(OPEN).and_then(|rest| rest.strip_suffix(OPEN));
        name.is_some_and(|name| match macros.iter().find(|one| one.name == name) {
            Some(one) => matches!(one.value, MacroValue::Constant(_) | MacroValue::Argument),
            None => !name.contains(OPEN),
        })
    })
}

/// The name of an open macro whose value changes how `kernel` must be declared, even on one and the
/// same device. `#[cl_module]` cannot generate a declaration for such a kernel.
pub fn deciding_macro<'a>(loaded: &'a LoadedSource, kernel: &Kernel) -> Option<&'a str> {
    let is_known =
        |one: &Macro| matches!(one.value, MacroValue::Text(_) | MacroValue::Primitive(..));
    if loaded.macros.iter().all(is_known) {
        return None;
    }
    let readings = loaded.readings();
    let mut forms = loaded.parsed.kernels_named(&kernel.name);
    let (usual, ..) = forms.next()?;
    let macro_in =
        |question: &str| loaded.macros.iter().find(|one| question.contains(&one.placeholder()));
    forms.filter(|(.., other)| !are_passed_alike(kernel, other)).find_map(|(reading, ..)| {
        let theirs = answers(&readings[reading]);
        let assumed = readings[usual].assumptions.iter();
        let disputed =
            assumed.filter(|(question, answer)| theirs.get(&**question) == Some(&!answer));
        let macros: Option<Vec<_>> = disputed.map(|(question, _)| macro_in(question)).collect();
        Some(&*macros?.first()?.name)
    })
}

/// Whether one generated declaration fits both kernels, wherever in the source each is written.
fn are_passed_alike(a: &Kernel, b: &Kernel) -> bool {
    let passing = |c| (ParameterKind::of_c(c), c.ty.access.unwrap_or_default());
    a.parameters.len() == b.parameters.len()
        && (a.parameters.iter().zip(&*b.parameters)).all(|(a, b)| {
            a.name == b.name && passing(a) == passing(b) && are_alike(a.element(), b.element())
        })
}

fn are_alike(a: &Type, b: &Type) -> bool {
    match (a.unaligned(), b.unaligned()) {
        (Type::Record(a), Type::Record(b)) => {
            (a.kind, &a.layout, a.fields.len()) == (b.kind, &b.layout, b.fields.len())
                && (a.fields.iter().zip(&b.fields))
                    .all(|(a, b)| a.name == b.name && are_alike(&a.ty, &b.ty))
        }
        (Type::Array(a, m), Type::Array(b, n)) => m == n && are_alike(a, b),
        (Type::Enum(a), Type::Enum(b)) => a.underlying.size() == b.underlying.size(),
        (a, b) => a == b,
    }
}
