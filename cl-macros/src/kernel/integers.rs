//! Writes down a source's named integers, for the runtime to compare with the constants of Rust's enums.

use std::collections::HashMap;

use cl_syntax::{Definer, Formula, Named, Reading, names};

/// Every row is as long as the longest, so a name beyond this length is left out.
const LONGEST_NAME: usize = 255;

/// The length of one row of the runtime's `Integers`, and all the rows.
pub fn table(readings: &[Reading]) -> (usize, String) {
    let mut definitions: HashMap<_, Vec<&Named>> = HashMap::new();
    for named in readings.iter().flat_map(|reading| &reading.unit.named) {
        let offset = named.site.as_ref().map(|(_, offset)| *offset);
        definitions.entry((&*named.name, offset)).or_default().push(named);
    }
    let rows = definitions.into_iter().filter_map(|((name, offset), all)| {
        let letters = name.replace('_', "").to_ascii_lowercase();
        Some((letters, offset, row(&all, all.len() >= readings.len())?))
    });
    let mut rows = Vec::from_iter(rows);
    rows.sort_unstable();
    let width = rows.iter().map(|(.., row)| row.len()).max().unwrap_or(0);
    let padded = rows.into_iter().map(|(.., row)| row.clone() + &" ".repeat(width - row.len()));
    (width, padded.collect())
}

/// The row for one definition, which `all` has as each reading sees it.
fn row(all: &[&Named], is_everywhere: bool) -> Option<String> {
    let first @ Named { name, by, value, site, .. } = all[0];
    if name.len() > LONGEST_NAME || !names::is_identifier(name) {
        return None;
    }
    let value = match value {
        Some(Formula::Known(known, _)) if all.iter().all(|one| one.value == *value) => {
            known.to_string()
        }
        // The device can be asked only about what is still there after the source.
        _ if !first.lasts() => return None,
        _ if matches!(by, Definer::Enum(_)) || all.iter().all(|one| one.value.is_some()) => {
            "integer".into()
        }
        _ => "any".into(),
    };
    let role = match by {
        Definer::Macro => "macro",
        // An enum that has a name and all its values is compared as the type of a parameter.
        Definer::Enum(owner)
            if owner.name().is_none() || owner.constants.iter().any(|(_, one)| one.is_none()) =>
        {
            "variant"
        }
        _ => "constant",
    };
    let offset = match site {
        Some((_, offset)) if !is_everywhere => offset.to_string(),
        _ => "always".into(),
    };
    let place =
        site.as_ref().map_or("the kernel's settings".into(), |(place, _)| place.to_string());
    Some(format!("{name} {value} {role} {offset} {place}"))
}
