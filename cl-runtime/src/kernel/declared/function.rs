//! The text of a `#[cl_function]`, as one part of a generated kernel's source.

use super::declaration::Declaration;
use super::text::KernelText;
use crate::source::{DriverText, assertions};
use crate::types::layout::{Kind, Scalar};
use crate::{Layout, Result};

/// The function's source, checks on its signature, and a function `alias` that calls it.
///
/// `outer` has the names that the kernel has for the types of its parameters and its result. The source
/// knows a struct under a definition of its own, so `alias` passes that through a union.
pub(crate) fn part(
    declaration: &'static Declaration,
    alias: &str,
    outer: &[String],
) -> Result<DriverText> {
    let (text, mut checks) = (KernelText::new(declaration, &[])?, assertions::new());
    let mut signatures = declaration.signatures.iter();
    let signature = signatures.find(|one| declaration.matches(one));
    let signature = signature.unwrap_or(&declaration.signatures[0]);
    let inner = text.expected_types(signature, &mut checks);

    let (name, result) = (signature.name, inner.len() - 1);
    let converted = |index: usize, value: String, [from, to]: [&[String]; 2]| {
        if is_number(declaration.layouts[index]) {
            return value;
        }
        format!("((union {{ {} from; {} to; }}){{ {value} }}).to", from[index], to[index])
    };
    let list = |each: &dyn Fn(usize) -> String| Vec::from_iter((0..result).map(each)).join(", ");
    let arguments = list(&|index| converted(index, format!("__cl_{index}"), [outer, &inner]));
    let call = converted(result, format!("{name}({arguments})"), [&inner, outer]);
    let parameters = list(&|index| format!("{} __cl_{index}", outer[index]));
    let prototype = format!("{} {alias}({parameters})", outer[result]);
    checks.line(&format!("{} {name}({});", inner[result], inner[..result].join(", ")));
    checks.line(&format!("{prototype} {{ return {call}; }}"));

    let [start, end] = cl_syntax::part_bounds();
    let mut part = DriverText::generated(&format!("{prototype};\n{start}"));
    part.append(text.with_checks(checks.text()));
    Ok(part.followed_by(&end))
}

/// Whether both sides have it as the same built-in type. The kernel has a `half` as its bits.
fn is_number(layout: &Layout) -> bool {
    match layout.bare().kind {
        Kind::Scalar(scalar) => !matches!(scalar, Scalar::Half),
        kind => matches!(kind, Kind::Vector(..)),
    }
}
