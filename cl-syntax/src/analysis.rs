//! Reads a source once for each way in which devices can differ over it.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use crate::preprocess::{Assumptions, Expander, Expansions, Fork, Given, Preprocessor};
use crate::token::{Symbols, Token};
use crate::{Error, Input, Settings, Source, Unit, lex, limits, parse};

/// Further readings are tried until they have cost this many tokens in all.
const EFFORT: usize = 2_000_000;

/// A source, and what it can mean.
pub struct Analysis {
    /// The text for the driver.
    pub source: Source,
    /// The readings that have no error, the most usual device's first. Never empty.
    pub readings: Vec<Reading>,
    /// The error that the most usual device meets, where another meets none.
    pub usual_error: Option<Error>,
    /// A `#define` by which some reading changes one of [`Settings::defines`]. As in C, it has won.
    pub redefinition: Option<Error>,
    /// Whether every combination of conditions has been read.
    pub is_exhaustive: bool,
}

/// What a source declares under one set of assumptions.
pub struct Reading {
    /// Each condition that a device or an open macro decides, and the outcome assumed.
    ///
    /// A condition is an expression for `#if` that names none of the source's own macros.
    pub assumptions: Vec<(String, bool)>,
    /// The indices of the assumptions that can change a declaration, in order.
    pub decisive: Vec<usize>,
    /// The declarations.
    pub unit: Unit,
}

/// Concatenates, embeds, preprocesses and parses `inputs`.
///
/// # Errors
///
/// If a file cannot be read, one of the [`limits`] is exceeded, or no device could accept the C.
pub fn analyze(inputs: &[Input], settings: &Settings) -> Result<Analysis, Error> {
    let mut symbols = Symbols::new();
    let (source, tokens) = tokenize(inputs, settings, &mut symbols)?;
    let mut readings = Vec::new();
    let (mut usual_error, mut redefinition) = (None, None);
    // Breadth first, so that devices with one difference come before those with two.
    // Each is the first answers, and the indices of those among them that are not the usual ones.
    let mut untried = VecDeque::from([(Vec::new(), Vec::new())]);
    let mut queued = HashSet::new();
    let (mut effort, mut attempts, mut has_left_out) = (0, 0, false);
    for attempt in 0..limits::READINGS {
        let Some((answers, unusual)) = untried.pop_front().filter(|_| effort < EFFORT) else {
            break;
        };
        attempts += 1;
        let expander = Expander::new(settings, &mut symbols)?;
        let (assumptions, given) = (Assumptions::new(answers), Given::new(&settings.defines));
        let mut preprocessor = Preprocessor::new(&source, expander, assumptions, given);
        let unit = preprocessor.run(&tokens).and_then(|output| {
            let macros =
                std::mem::take(&mut preprocessor.history).finish(&mut preprocessor.expander);
            parse::declarations(&output, &macros, &preprocessor, &source, settings)
        });
        effort += tokens.len() + preprocessor.expander.spent;
        if let (None, Some(fault)) = (&redefinition, &preprocessor.given.redefinition) {
            redefinition = Some(preprocessor.explain(fault));
        }

        let assumptions = preprocessor.assumptions.answers;
        let forks = preprocessor.forks.iter().filter(|fork| matters(fork, unit.as_ref().ok()));
        let mut questions: Vec<usize> =
            forks.flat_map(|fork| fork.questions.iter().copied()).collect();
        questions.sort_unstable();
        questions.dedup();
        // An early question may start to matter only now, behind an unusual answer to a later one.
        for question in questions.iter().copied().filter(|question| !unusual.contains(question)) {
            let earlier = unusual.iter().copied().filter(|&index| index < question);
            let unusual: Vec<usize> = earlier.chain([question]).collect();
            if queued.len() + 1 >= limits::READINGS {
                has_left_out |= !queued.contains(&unusual);
            } else if queued.insert(unusual.clone()) {
                let mut other = assumptions[..=question].to_vec();
                other[question].1 ^= true;
                untried.push_back((other, unusual));
            }
        }
        match unit {
            Ok(unit) => readings.push(Reading { assumptions, decisive: questions, unit }),
            Err(error) if attempt == 0 => usual_error = Some(error),
            Err(_) => {}
        }
    }
    let is_exhaustive = !has_left_out && attempts > queued.len();
    match usual_error {
        Some(error) if readings.is_empty() => Err(error),
        _ => Ok(Analysis { source, readings, usual_error, redefinition, is_exhaustive }),
    }
}

/// Concatenates `inputs` and inlines their includes, without reading the C between the directives.
///
/// # Errors
///
/// If an input cannot be read, or one of the [`limits`] is exceeded. An include that cannot be
/// inlined is no error here, since no device may reach it: see [`Source::missing_include`].
pub fn embed(inputs: &[Input], settings: &Settings) -> Result<Source, Error> {
    crate::embed::inline_includes(inputs, settings, &mut Symbols::new())
}

/// The distinct identifiers of a source, in its directives and untaken branches too.
///
/// # Errors
///
/// If a file cannot be read, or one of the [`limits`] is exceeded.
pub fn identifiers(inputs: &[Input], settings: &Settings) -> Result<Vec<Arc<str>>, Error> {
    let mut symbols = Symbols::new();
    let (_, tokens) = tokenize(inputs, settings, &mut symbols)?;
    Ok(symbols.identifiers(&tokens))
}

fn tokenize(
    inputs: &[Input],
    settings: &Settings,
    symbols: &mut Symbols,
) -> Result<(Source, Vec<Token>), Error> {
    let source = crate::embed::inline_includes(inputs, settings, symbols)?;
    match lex::tokenize(source.text(), symbols) {
        Ok(tokens) => Ok((source, tokens)),
        Err(fault) => Err(source.explain(&fault, &Expansions::default(), symbols)),
    }
}

/// Whether taking another side of the conditional could change a declaration.
fn matters(fork: &Fork, unit: Option<&Unit>) -> bool {
    let bodies = unit.map_or(&[][..], |unit| &unit.bodies);
    let next = bodies.partition_point(|body| body.end < fork.span.end);
    let in_body = bodies.get(next).is_some_and(|body| body.start < fork.span.start);
    fork.has_effects || fork.has_text && !in_body
}
