//! The forms that one kernel has in the readings of its source, and what decides between them.

use std::collections::HashMap;

use cl_syntax::{Kernel, OPEN, Reading, Type};

use crate::kernel::input::{KernelId, LoadedSource, Macro, MacroValue, ParameterKind};

pub fn is_same_form(a: &Kernel, b: &Kernel) -> bool {
    a.name == b.name && a.parameters == b.parameters
}

/// Each form among `candidates`, with an expression for `#if` that holds where a device reads it.
///
/// The expressions belong after Rust's macros and before the source. There are none for a kernel
/// with one form, nor for a form that only the source's own macros could tell from the others.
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

type Answers<'a> = HashMap<&'a str, bool>;

fn answers(reading: &Reading) -> Answers<'_> {
    reading.assumptions.iter().map(|(question, answer)| (&**question, *answer)).collect()
}

/// A few assumptions of `reading`, of which each of the `others` contradicts one.
///
/// Not every combination of conditions is read. With few, it also holds for those that were not.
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
    // In the source's order, as an earlier condition may guard a later one.
    chosen.sort_unstable();
    let terms = chosen.into_iter().map(|index| {
        let (question, answer) = &reading.assumptions[index];
        format!("{}({question})", if *answer { "" } else { "!" })
    });
    let version = "__OPENCL_VERSION__";
    let all = Vec::from_iter(terms).join(" && ");
    Some(format!("({})", all.replace(&format!("{OPEN}{version}{OPEN}"), version)))
}

/// Whether each open macro in `question` becomes a number. A name could be a macro of the source.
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

/// The macro from Rust whose value decides, on one device, how `kernel` has to be declared.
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
        let disputed = readings[usual]
            .assumptions
            .iter()
            .filter(|(question, answer)| theirs.get(&**question) == Some(&!answer));
        let macros: Option<Vec<_>> = disputed.map(|(question, _)| macro_in(question)).collect();
        Some(&*macros?.first()?.name)
    })
}

/// Whether one generated declaration fits both, on whichever lines they are written.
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
