//! The format of `printf`.

use crate::{Number, Scalar, Type};

/// One `%…` that takes an argument.
pub(crate) struct Conversion {
    /// As the format spells it.
    pub text: String,
    letter: char,
    /// The size that the length modifier gives each lane.
    size: Option<u64>,
    lanes: u8,
}

/// The conversions of a format, or why it is malformed.
pub(crate) fn conversions(format: &[u8]) -> Result<Vec<Conversion>, String> {
    let format = String::from_utf8_lossy(format);
    let mut rest = format.split('\0').next().unwrap_or_default();
    let mut found = Vec::new();
    while let Some(start) = rest.find('%') {
        let whole = &rest[start..];
        if let Some(after) = whole.strip_prefix("%%") {
            rest = after;
            continue;
        }
        let is_digit = |c: char| c.is_ascii_digit();
        rest = whole[1..].trim_start_matches(['-', '+', ' ', '#']).trim_start_matches(is_digit);
        rest =
            rest.strip_prefix('.').map_or(rest, |precision| precision.trim_start_matches(is_digit));
        let lanes = take(&mut rest, &[("v2", 2), ("v3", 3), ("v4", 4), ("v8", 8), ("v16", 16)])
            .unwrap_or(1);
        let size = take(&mut rest, &[("hh", 1), ("hl", 4), ("h", 2), ("l", 8)]);
        let letter = rest.chars().next();
        rest = &rest[letter.map_or(0, char::len_utf8)..];
        let text = whole[..whole.len() - rest.len()].to_owned();
        let letters = if lanes == 1 { "diouxXfFeEgGaAcsp" } else { "diouxXfFeEgGaA" };
        match letter.filter(|&letter| letters.contains(letter)) {
            Some(_) if lanes > 1 && size.is_none() => {
                return Err(format!(
                    "`{text}` needs `hh`, `h`, `hl` or `l` for the size of each lane"
                ));
            }
            Some(letter) => found.push(Conversion { text, letter, size, lanes }),
            None => {
                return Err(format!(
                    "`{}` is not a conversion of OpenCL's `printf`",
                    text.escape_debug()
                ));
            }
        }
    }
    Ok(found)
}

/// Takes the first of `choices` that `text` starts with off it.
fn take<T: Copy>(text: &mut &str, choices: &[(&str, T)]) -> Option<T> {
    let (prefix, value) = choices.iter().find(|(prefix, _)| text.starts_with(prefix))?;
    *text = &text[prefix.len()..];
    Some(*value)
}

impl Conversion {
    /// What it prints, unless that is a promoted argument of type `ty`.
    pub fn wants(&self, ty: &Type, is_string_literal: bool) -> Option<String> {
        let is_integer = "diouxXc".contains(self.letter);
        let shape = Number { scalar: Scalar::Int, lanes: self.lanes };
        let wanted = match (self.letter, self.size) {
            ('s', _) => return (!is_string_literal).then(|| "a string literal".into()),
            ('p', _) => return ty.pointee().is_none().then(|| "a pointer".into()),
            (_, Some(size)) if is_integer => {
                shape.integers(size, "di".contains(self.letter)).promoted()
            }
            _ if is_integer => shape,
            (_, Some(2)) => shape.of(Scalar::Half),
            (_, Some(8)) => shape.of(Scalar::Double),
            _ => shape.of(Scalar::Float),
        };
        let fits = ty.number().is_some_and(|given| {
            let is_any_size = !is_integer && self.lanes == 1;
            (given.is_integer(), given.lanes) == (is_integer, self.lanes)
                && (is_any_size || given.size() == wanted.size())
        });
        (!fits).then(|| format!("a `{wanted}`"))
    }
}
