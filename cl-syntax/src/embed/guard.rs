//! Recognizes the two ways in which a header asks to be read only once.

use crate::files::{Directive, File};
use crate::token::{Symbol, Symbols};

fn words<'a>(directive: &Directive, symbols: &'a Symbols) -> Vec<&'a str> {
    directive.tokens.iter().take(7).map(|&token| symbols.text(token)).collect()
}

pub(super) fn is_pragma_once(directive: &Directive, symbols: &Symbols) -> bool {
    directive.tokens.len() == 2 && words(directive, symbols) == ["pragma", "once"]
}

/// Where a file says `#pragma once`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Once {
    Nowhere,
    InConditional,
    Always,
}

pub(super) fn once(file: &File, symbols: &Symbols) -> Once {
    let (mut found, mut depth) = (Once::Nowhere, 0);
    for directive in &file.directives {
        match directive.tokens.first().map(|&keyword| symbols.text(keyword)) {
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("endif") => depth -= 1,
            _ if !is_pragma_once(directive, symbols) => {}
            _ if depth == 0 => return Once::Always,
            _ => found = Once::InConditional,
        }
    }
    found
}

/// `NAME`, if the directives start with `#ifndef NAME` and `#define NAME`.
pub(super) fn opened_by(directives: &[Directive], symbols: &Symbols) -> Option<Symbol> {
    let [test, define, ..] = directives else { return None };
    let (["ifndef", tested]
    | ["if", "!", "defined", tested]
    | ["if", "!", "defined", "(", tested, ")"]) = words(test, symbols)[..]
    else {
        return None;
    };
    let defines_it = words(define, symbols).starts_with(&["define", tested]);
    defines_it.then(|| define.tokens[1].symbol)
}

/// The macro whose being defined makes the whole file empty.
pub(super) fn of_file(file: &File, symbols: &Symbols) -> Option<Symbol> {
    let guard = opened_by(&file.directives, symbols).filter(|_| file.enclosed)?;
    let mut depth = 0;
    for (index, directive) in file.directives.iter().enumerate() {
        match directive.tokens.first().map(|&keyword| symbols.text(keyword)) {
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("else" | "elif" | "elifdef" | "elifndef") if depth == 1 => return None,
            Some("endif") if depth == 1 => {
                return (index + 1 == file.directives.len()).then_some(guard);
            }
            Some("endif") => depth -= 1,
            _ => {}
        }
    }
    None
}
