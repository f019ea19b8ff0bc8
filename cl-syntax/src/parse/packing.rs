//! The state of `#pragma pack` at each token.

use crate::token::{Symbol, Symbols};
use crate::{literal, names};

/// Each change of the cap on alignments, by the index of the first token that it holds for.
pub(super) struct Packing(Vec<(usize, Option<u64>)>);

/// The arguments of one pragma.
struct Pragma<'a> {
    /// `push`, `pop` or nothing.
    action: &'a str,
    label: Option<&'a str>,
    /// The new cap, with 0 for none.
    cap: Option<u64>,
}

impl<'a> Pragma<'a> {
    /// `None` if it is malformed in any way. Compilers then warn, and ignore the whole of it.
    fn parse(text: &'a str) -> Option<Self> {
        let inside = text.strip_prefix("pack(")?.strip_suffix(')')?;
        let arguments: Vec<&str> = inside.split(',').map(str::trim).collect();
        let (action, label, number) = match arguments[..] {
            [""] => ("", None, Some("0")),
            [action @ ("push" | "pop")] => (action, None, None),
            [number] => ("", None, Some(number)),
            [action @ ("push" | "pop"), label] if names::is_identifier(label) => {
                (action, Some(label), None)
            }
            [action @ ("push" | "pop"), number] => (action, None, Some(number)),
            [action @ ("push" | "pop"), label, number] => (action, Some(label), Some(number)),
            _ => return None,
        };
        let cap = match number.map(|text| Some(literal::number(text, 32)?.value)) {
            None => None,
            Some(Some(cap @ (0 | 1 | 2 | 4 | 8 | 16))) => Some(cap as u64),
            Some(_) => return None,
        };
        Some(Self { action, label, cap })
    }
}

impl Packing {
    pub fn new(pragmas: &[(usize, Symbol)], symbols: &Symbols) -> Self {
        let mut changes = Vec::new();
        let mut cap = 0;
        let mut saved: Vec<(Option<&str>, u64)> = Vec::new();
        for &(position, text) in pragmas {
            let Some(pragma) = Pragma::parse(symbols.spelling(text)) else { continue };
            let is_wanted = |(label, _): &(_, _)| pragma.label.is_none() || pragma.label == *label;
            if pragma.action == "push" {
                saved.push((pragma.label, cap));
            } else if pragma.action == "pop"
                && let Some(index) = saved.iter().rposition(is_wanted)
            {
                cap = saved[index].1;
                saved.truncate(index);
            }
            cap = pragma.cap.unwrap_or(cap);
            changes.push((position, Some(cap).filter(|&cap| cap > 0)));
        }
        Self(changes)
    }

    pub fn at(&self, position: usize) -> Option<u64> {
        let earlier = self.0.partition_point(|&(start, _)| start <= position);
        self.0[..earlier].last()?.1
    }
}
