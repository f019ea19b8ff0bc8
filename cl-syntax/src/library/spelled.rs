//! The functions whose names spell a type, and the others that no form describes.

use super::table::ALL;
use super::{Effect, Overload, Run, form};
use crate::{Number, Qualified, Scalar, Space, Type, builtin};

/// Some of the names, to offer in place of a misspelled one.
pub(super) const EXAMPLES: &str = "shuffle shuffle2 vload2 vload3 vload4 vload8 vload16 vstore2 \
    vstore3 vstore4 vstore8 vstore16 vload_half vstore_half convert_int convert_float \
    convert_int4 convert_float4 convert_uchar4 as_int as_uint as_float";

pub(super) fn overloads(name: &str, arguments: &[&Qualified]) -> Option<(Effect, Vec<Overload>)> {
    let numbers = Vec::from_iter(arguments.iter().filter_map(|one| one.ty.number()));
    let pure = |result: Option<Number>| {
        let parameters = Vec::from_iter(numbers.iter().map(|&number| Type::from(number)));
        Some((
            Effect::Pure,
            Vec::from_iter(result.map(|result| Overload { result: result.into(), parameters })),
        ))
    };
    if let Some(rest) = name.strip_prefix("convert_") {
        let rest = without_rounding(rest);
        let to = builtin::named(rest.strip_suffix("_sat").unwrap_or(rest))?.number()?;
        let fits = matches!(numbers[..], [from] if from.lanes == to.lanes);
        return pure(fits.then_some(to));
    }
    if let Some(rest) = name.strip_prefix("as_") {
        let to = builtin::named(rest)?.number()?;
        return pure(matches!(numbers[..], [from] if from.size() == to.size()).then_some(to));
    }
    match (name, &numbers[..]) {
        ("shuffle", &[from, mask]) => pure(shuffled(from, mask)),
        ("shuffle2", &[from, other, mask]) => pure(shuffled(from, mask).filter(|_| from == other)),
        ("shuffle" | "shuffle2", _) => pure(None),
        ("to_global", _) => Some(narrowing(Some(Space::Global), arguments)),
        ("to_local", _) => Some(narrowing(Some(Space::Local), arguments)),
        ("to_private", _) => Some(narrowing(None, arguments)),
        _ => transfer(name, arguments),
    }
}

fn without_rounding(name: &str) -> &str {
    ["_rte", "_rtz", "_rtp", "_rtn"].iter().find_map(|mode| name.strip_suffix(mode)).unwrap_or(name)
}

fn shuffled(from: Number, mask: Number) -> Option<Number> {
    let result = mask.of(from.scalar);
    let is_whole = |lanes: u8| lanes > 1 && lanes.is_power_of_two();
    (is_whole(from.lanes) && is_whole(mask.lanes) && result.unsigned() == mask).then_some(result)
}

fn narrowing(space: Option<Space>, arguments: &[&Qualified]) -> (Effect, Vec<Overload>) {
    let overload = arguments.first().and_then(|one| one.ty.pointee()).map(|pointee| {
        let to = |space| Type::Pointer(Qualified { space, ..pointee.clone() }.into());
        Overload { result: to(space), parameters: vec![to(None)] }
    });
    (Effect::Narrow, Vec::from_iter(overload))
}

/// `vload4`, `vstorea_half3_rtz` and all between.
fn transfer(name: &str, arguments: &[&Qualified]) -> Option<(Effect, Vec<Overload>)> {
    let is_load = name.starts_with("vload");
    let rest = if is_load {
        name.strip_prefix("vload")
    } else {
        without_rounding(name).strip_prefix("vstore")
    }?;
    let is_aligned = rest.starts_with("a_half");
    let of_halves = rest[usize::from(is_aligned)..].strip_prefix("_half");
    let count: u8 = match of_halves.unwrap_or(rest) {
        "" if of_halves.is_some() => 1,
        digits @ ("2" | "3" | "4" | "8" | "16") => digits.parse().ok()?,
        _ => return None,
    };
    let run = Run {
        count,
        stride: if is_aligned { count.next_power_of_two() } else { count },
        is_aligned,
    };
    let (effect, form, scalars) = match (is_load, of_halves) {
        (true, None) => (Effect::Load(run), "Tz*S", ALL),
        (false, None) => (Effect::Store(run), "vTz*S", ALL),
        (true, Some(_)) => (Effect::Load(run), "Fz*h", &[Scalar::Float][..]),
        (false, Some(_)) => (Effect::Store(run), "vTz*h", &[Scalar::Float, Scalar::Double][..]),
    };
    Some((effect, form::expand(form, scalars, count, arguments)))
}
