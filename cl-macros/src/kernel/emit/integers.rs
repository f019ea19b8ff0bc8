//! Builds the table of a source's integer macros and constants, which the runtime compares with the
//! constants of Rust's enums.

use std::collections::HashMap;

use cl_syntax::{Definer, Formula, Named, Reading, names};

use crate::spelling::key;

/// Every row is padded to the longest, so a name of more than 255 bytes is left out.
const LONGEST_NAME: usize = 255;

/// The fields of the runtime's `Integers`.
pub struct Table {
    pub width: usize,
    pub rows: String,
    pub slots: Vec<u8>,
}

pub fn table(readings: &[Reading]) -> Table {
    let mut definitions: HashMap<_, Vec<&Named>> = HashMap::new();
    for named in readings.iter().flat_map(|reading| &reading.unit.named) {
        let offset = named.site.as_ref().map(|(_, offset)| *offset);
        definitions.entry((&*named.name, offset)).or_default().push(named);
    }
    let (mut rows, mut settled) = (Vec::new(), Vec::new());
    for ((name, offset), all) in definitions {
        let is_everywhere = all.len() >= readings.len();
        let letters = name.replace('_', "").to_ascii_lowercase();
        rows.extend(row(&all, is_everywhere).map(|row| (letters, offset, row)));
        if let (Some(Formula::Known(value, _)), true) = (&all[0].value, is_everywhere) {
            settled.push((key(name), i32::try_from(*value).unwrap_or(i32::MIN)));
        }
    }
    rows.sort_unstable();
    let width = rows.iter().map(|(.., row)| row.len()).max().unwrap_or(0);
    let padded = rows.into_iter().map(|(.., row)| row.clone() + &" ".repeat(width - row.len()));
    Table { width, rows: padded.collect(), slots: slots(settled) }
}

/// A hash table with linear probing. A slot is a key and a value, of four little-endian bytes each.
fn slots(mut entries: Vec<(u32, i32)>) -> Vec<u8> {
    entries.sort_unstable();
    entries.dedup();
    let count = 2 * entries.len() + 1;
    let mut slots = vec![0u64; count];
    for (key, value) in entries {
        let mut index = key as usize % count;
        while slots[index] != 0 {
            index = (index + 1) % count;
        }
        slots[index] = u64::from(value.cast_unsigned()) << 32 | u64::from(key);
    }
    slots.into_iter().flat_map(u64::to_le_bytes).collect()
}

/// The row for one definition. `all` holds that definition from each reading that has it, and
/// `is_everywhere` says whether every reading does.
fn row(all: &[&Named], is_everywhere: bool) -> Option<String> {
    let first @ Named { name, by, value, site, .. } = all[0];
    if name.len() > LONGEST_NAME || !names::is_identifier(name) {
        return None;
    }
    let value = match value {
        Some(Formula::Known(known, _)) if all.iter().all(|one| one.value == *value) => {
            known.to_string()
        }
        // The device has to give the value, and can do so only for a name that is still defined at
        // the end of the source.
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
