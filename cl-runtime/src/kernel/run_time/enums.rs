//! Asks the compiler whether a run-time program has other values for the constants of Rust's enums.
//!
//! Nothing here knows whether a word of the source is a constant. So an error counts only if it is
//! an assertion that has failed, which shows by its message in the log.

use cl_syntax::Assertions;

use crate::error::fail;
use crate::kernel::parameter::Parameter;
use crate::program::{Built, Recipe};
use crate::types::enums::enums_in;
use crate::types::literal::integer_literal;
use crate::types::message::alike;
use crate::{Program, Result};

/// How many questions are sure to be answered by a run with errors, as clang stops at the 20th.
const ANSWERED: usize = 16;

/// Whether a name in the source has Rust's value.
struct Question<'a> {
    name: &'a str,
    value: i128,
    /// The message if it has another.
    failure: String,
}

pub(super) fn check(program: &Program, built: &Built, parameters: &[Parameter]) -> Result<()> {
    let enums = enums_in(parameters.iter().map(|parameter| parameter.layout), &[]);
    let Some(source) = program.whole_source().filter(|_| !enums.is_empty()) else { return Ok(()) };
    let own = &source[program.typedefs().len()..];
    let has_includes = own.lines().any(|line| words(line).next() == Some("include"));

    let mut questions = Vec::new();
    for layout in enums {
        for constant in layout.constants() {
            let (exact, value) = (constant.name, constant.value);
            let is_supplied = words(program.typedefs()).any(|word| word == exact);
            let name = if is_supplied {
                // Only a macro can change a constant that Rust has defined.
                let defines = |line| words(line).take(2).eq(["define", exact]);
                (has_includes || own.lines().any(defines)).then_some(exact)
            } else {
                let found = words(own).find(|word| *word == exact);
                let found = found.or_else(|| words(own).find(|word| alike(word, exact)));
                found.or(has_includes.then_some(exact))
            };
            let Some(name) = name else { continue };
            let failure = format!(
                "`{name}` is not {value}, as `{layout:?}::{}` is in Rust",
                constant.variant
            );
            questions.push(Question { name, value, failure });
        }
    }
    ask(program, built, source, &questions)
}

fn ask(program: &Program, built: &Built, source: &str, questions: &[Question]) -> Result<()> {
    if questions.is_empty() {
        return Ok(());
    }
    // The message is in two pieces, since a log can also quote the line of another error.
    let mut claims = Assertions::new(|number| format!("\"__cl_\" \"differs_{number}_\""));
    for (number, question) in questions.iter().enumerate() {
        claims.value(question.name, &integer_literal(question.value), &number.to_string());
    }
    let text = format!("{source}\n{}", claims.text());
    let (device, options) = (&built.device, &format!("{} -w", program.options()));
    let recipe = Recipe { name: "the constants of enums", text: &text, options };
    let Err(rejection) = program.context().confirm(device, recipe) else { return Ok(()) };
    if !rejection.is_final() {
        return Err(rejection.error);
    }
    let has_failed = |number: &usize| rejection.log.contains(&format!("__cl_differs_{number}_"));
    match (0..questions.len()).find(has_failed) {
        Some(number) => fail!(Mismatch, "on {device}, {}", questions[number].failure),
        None => ask(program, built, source, questions.get(ANSWERED..).unwrap_or_default()),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
