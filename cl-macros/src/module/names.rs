//! Rust names for C's.

use std::collections::HashSet;

use proc_macro2::Span;
use syn::Ident;

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// Not even a raw identifier can be one of these.
const FORBIDDEN: [&str; 6] = ["", "_", "self", "Self", "super", "crate"];

/// The names that are taken in one namespace.
#[derive(Clone, Default)]
pub struct Namespace(HashSet<String>);

impl Namespace {
    pub fn reserve(&mut self, name: impl Into<String>) {
        self.0.insert(name.into());
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// The names that have been taken since these were the `earlier` ones.
    pub fn since(&self, earlier: &Self) -> HashSet<String> {
        self.0.difference(&earlier.0).cloned().collect()
    }

    /// Takes `name`, with as many underscores after it as make it free.
    pub fn fresh(&mut self, name: &str) -> Ident {
        self.fresh_beside(name, &Self::default())
    }

    /// As [`Namespace::fresh`], and it is not among `outer` either.
    pub fn fresh_beside(&mut self, name: &str, outer: &Self) -> Ident {
        let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            name.insert(0, '_');
        }
        while FORBIDDEN.contains(&&*name) || outer.contains(&name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        match KEYWORDS.split(' ').any(|keyword| keyword == name) {
            true => Ident::new_raw(&name, Span::call_site()),
            false => Ident::new(&name, Span::call_site()),
        }
    }
}

/// `rgb_to_gray` for `RGBToGray`, and `blur3d` for `blur3D`.
pub fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let starts_word = index > 0 && letter.is_ascii_uppercase() && {
            let (before, after) = (letters[index - 1], letters.get(index + 1));
            before.is_ascii_lowercase()
                || before != '_' && after.is_some_and(char::is_ascii_lowercase)
        };
        snake.extend(starts_word.then_some('_'));
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
