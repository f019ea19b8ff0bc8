//! Finds the enums inside a type.

use super::constant::each;
use super::layout::{Kind, Layout};

/// Each distinct enum in `layouts`, but for those inside one of the types that are `left_out`.
pub(crate) fn enums_in(
    layouts: impl IntoIterator<Item = &'static Layout>,
    left_out: &[&Layout],
) -> Vec<&'static Layout> {
    let mut met = Vec::from_iter(left_out.iter().map(|layout| layout.fingerprint));
    let (mut waiting, mut found) = (Vec::from_iter(layouts), Vec::new());
    while let Some(layout) = waiting.pop() {
        if met.contains(&layout.fingerprint) {
            continue;
        }
        met.push(layout.fingerprint);
        match layout.kind {
            Kind::Alias(_, _, [_, ..]) => found.push(layout),
            Kind::Alias(_, inner, _) | Kind::Array(inner, _) | Kind::Realigned(inner) => {
                waiting.push(inner)
            }
            Kind::Record(record) => waiting.extend(record.fields.iter().map(|field| field.layout)),
            _ => {}
        }
    }
    found
}

/// Whether `whole` is `part`, or has it inside.
pub(crate) const fn holds(whole: &Layout, part: &Layout) -> bool {
    match &whole.kind {
        _ if whole.fingerprint == part.fingerprint => true,
        Kind::Alias(_, inner, _) | Kind::Array(inner, _) | Kind::Realigned(inner) => {
            holds(inner, part)
        }
        Kind::Record(record) => {
            each!(field in record.fields => {
                if holds(field.layout, part) {
                    return true;
                }
            });
            false
        }
        _ => false,
    }
}
