//! The state of `#pragma pack` at each token.

use crate::token::{Symbol, Symbols};

/// Each change of the cap on alignments, by the index of the first token that it holds for.
pub(super) struct Packing(Vec<(usize, Option<u64>)>);

impl Packing {
    pub fn new(pragmas: &[(usize, Symbol)], symbols: &Symbols) -> Self {
        let mut changes = Vec::new();
        let mut cap = None;
        let mut saved: Vec<(&str, Option<u64>)> = Vec::new();
        for &(position, pragma) in pragmas {
            let inside = symbols.spelling(pragma).split(['(', ')']).nth(1);
            let arguments: Vec<&str> = inside.unwrap_or("show").split(',').map(str::trim).collect();
            let number = arguments.iter().find_map(|argument| argument.parse::<u64>().ok());
            let label = arguments.get(1).copied().filter(|label| label.parse::<u64>().is_err());
            match (arguments[0], number) {
                // Compilers warn about any other number, and ignore the pragma.
                (_, Some(3 | 5..=7 | 9..=15 | 17..)) => continue,
                ("", _) => cap = None,
                ("push", _) => saved.push((label.unwrap_or(""), cap)),
                ("pop", _) => {
                    let is_wanted =
                        |(name, _): &(&str, _)| label.is_none_or(|label| label == *name);
                    if let Some(index) = saved.iter().rposition(is_wanted) {
                        cap = saved[index].1;
                        saved.truncate(index);
                    }
                }
                _ => {}
            }
            if let Some(number) = number {
                cap = Some(number).filter(|&number| number > 0);
            }
            changes.push((position, cap));
        }
        Self(changes)
    }

    pub fn at(&self, position: usize) -> Option<u64> {
        let earlier = self.0.partition_point(|&(start, _)| start <= position);
        self.0[..earlier].last()?.1
    }
}
