//! The parts of the emitted code that are the same for every kernel of one source.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use cl_syntax::{Kernel, Type};
use proc_macro2::TokenStream;
use quote::ToTokens;

use super::integers;
use super::layout::is_exact;
use crate::kernel::input::{LoadedSource, ParsedSource, obstacle};

/// What every declaration of one source emits about that source.
pub struct SourceSummary {
    pub text: LongString,
    /// The names of the kernels for which [`is_covered`] holds.
    pub covered: HashSet<Arc<str>>,
    /// C text that makes the driver's compiler check the `covered` kernels.
    pub checks: LongString,
    /// The structs of the `covered` kernels whose layout depends on Rust, by their C names.
    /// `checks` leaves these structs out.
    pub unchecked: Vec<(String, Type)>,
    /// An `#undef` for each of the source's macros.
    pub undefine: LongString,
    /// The fields of the [`integers::Table`], or `None` if the table has no rows.
    pub integers: Option<(usize, LongString, Vec<u8>)>,
}

thread_local! {
    /// The summary of each source. An entry is removed once the loader has dropped its source.
    static CACHE: RefCell<Vec<(Weak<ParsedSource>, Rc<SourceSummary>)>> = const { RefCell::new(Vec::new()) };
}

impl SourceSummary {
    /// Summarizing a large file is slow, so each source is summarized only once.
    pub fn of(loaded: &LoadedSource) -> Rc<Self> {
        let key = Rc::downgrade(&loaded.parsed);
        CACHE.with_borrow_mut(|cache| {
            cache.retain(|(source, _)| source.strong_count() > 0);
            match cache.iter().find(|(source, _)| source.ptr_eq(&key)) {
                Some((_, summary)) => summary.clone(),
                None => cache.push_mut((key, Rc::new(Self::new(loaded)))).1.clone(),
            }
        })
    }

    fn new(loaded: &LoadedSource) -> Self {
        let readings = loaded.readings();
        let kernels = readings[0].unit.kernels.iter();
        let covered: Vec<&Kernel> = kernels.filter(|kernel| is_covered(loaded, kernel)).collect();
        let source = &loaded.parsed.analysis.source;
        let mut named = HashSet::new();
        let parameters = covered.iter().flat_map(|kernel| &*kernel.parameters);
        let unchecked = parameters.filter_map(|c| match c.element().innermost() {
            ty @ Type::Record(record) if record.layout.is_none() => {
                Some((record.spelling().filter(|name| named.insert(name.clone()))?, ty.clone()))
            }
            _ => None,
        });
        let mut macros: Vec<_> = readings.iter().flat_map(|one| &one.unit.macros).collect();
        macros.sort_unstable();
        macros.dedup();
        let undefine = macros.into_iter().flat_map(|name| ["#undef ", name, "\n"]);
        let integers::Table { width, rows, slots } = integers::table(readings);
        Self {
            integers: (width > 0).then(|| (width, LongString::new(&rows), slots)),
            unchecked: unchecked.collect(),
            covered: covered.iter().map(|kernel| kernel.name.clone()).collect(),
            text: LongString::new(source.text()),
            checks: LongString::new(&cl_syntax::assertions(covered)),
            undefine: LongString::new(&String::from_iter(undefine)),
        }
    }
}

/// Whether the source's shared checks can cover `kernel`: a host can pass each parameter, Rust can
/// work out each layout, and every reading has the kernel in this form.
fn is_covered(loaded: &LoadedSource, kernel: &Kernel) -> bool {
    let is_plain = |c| obstacle(c).is_none() && is_exact(&loaded.macros, &c.ty.ty);
    let forms = loaded.parsed.kernels_named(&kernel.name);
    let same = forms.filter(|(_, other)| other.parameters == kernel.parameters);
    let mut same = Vec::from_iter(same.map(|(reading, _)| reading));
    same.dedup();
    kernel.parameters.iter().all(is_plain) && same.len() == loaded.readings().len()
}

/// A string literal that is escaped once, since it is too long to escape for each declaration.
pub struct LongString(String);

impl LongString {
    /// Makes a raw literal where possible, because rustc reads those faster.
    fn new(text: &str) -> Self {
        // Rustc refuses the characters that turn the direction of text, unless they are escaped.
        let mut marks = ('\u{202a}'..='\u{202e}').chain('\u{2066}'..='\u{2069}');
        let is_plain = text.is_ascii() || !marks.any(|mark| text.contains(mark));
        let is_raw = is_plain && !text.contains("\"###");
        Self(if is_raw { format!("r###\"{text}\"###") } else { format!("{text:?}") })
    }
}

impl ToTokens for LongString {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        // Use the compiler's own type: proc-macro2 would scan the text again with its own lexer.
        let literal: proc_macro::Literal = self.0.parse().expect("it is a string literal");
        let tree = proc_macro::TokenTree::from(literal);
        tokens.extend([TokenStream::from(proc_macro::TokenStream::from(tree))]);
    }
}
