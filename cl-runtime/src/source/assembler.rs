//! Puts Rust's types and macros together with the user's OpenCL C.

use std::fmt::Write;

use cl_syntax::OPEN;

use super::driver_text::DriverText;
use super::typedefs::{Typedefs, Wanted};
use crate::Layout;

/// The user's OpenCL C as one text.
#[derive(Clone, Copy, Default)]
pub(crate) struct UserText<'a> {
    pub text: &'a str,
    /// For each run of lines, in order: the byte of `text` at which the run starts, and the file and
    /// the line that it came from.
    pub origins: &'a [(usize, &'a str, usize)],
}

/// Collects what Rust gives a source. The driver's text then has, in this order:
///
/// 1. the pragmas for the extensions that Rust's types need,
/// 2. the typedefs of those types,
/// 3. the macros,
/// 4. the user's text. A typedef that rests on one of the user's own C types cannot go in front, so
///    it is inserted here, before its first use.
pub(crate) struct Assembler {
    pub typedefs: Typedefs<'static>,
    /// The version of OpenCL C, as 120 for 1.2.
    standard: u32,
    /// The types that Rust has given the source.
    pub layouts: Vec<&'static Layout>,
    /// Each macro's name, with its parameter list if it has one, and its body.
    macros: Vec<(String, String)>,
    /// Generated lines, each with the byte of the user's text before which it goes.
    insertions: Vec<(usize, String)>,
    /// How many times [`Assembler::supply`] has been called.
    supplied: usize,
}

impl Assembler {
    pub fn new(typedefs: Typedefs<'static>, standard: u32) -> Self {
        let (layouts, macros, insertions) = Default::default();
        Self { typedefs, standard, layouts, macros, insertions, supplied: 0 }
    }

    /// Defines a macro. The body has to be on one line, as [`cl_syntax::Define`] makes it.
    pub fn define(&mut self, head: &str, body: impl Into<String>) {
        self.macros.push((head.into(), body.into()));
    }

    /// Defines a type, and gives one token that names it.
    pub fn name_of(&mut self, layout: &'static Layout) -> String {
        self.layouts.push(layout);
        self.typedefs.token(layout)
    }

    /// Defines a type, and a macro that stands for it.
    pub fn define_type(&mut self, head: &str, layout: &'static Layout) {
        let name = self.name_of(layout);
        self.define(head, name);
    }

    /// Defines a type under the name that the source has `wanted` for it, or else under its own.
    ///
    /// `uses` has each byte of the user's text before which a device may first need the type.
    pub fn supply(&mut self, layout: &'static Layout, wanted: Option<Wanted>, uses: &[usize]) {
        self.layouts.push(layout);
        match wanted {
            Some(wanted) => self.typedefs.supply(wanted, layout),
            None => drop(self.typedefs.token(layout)),
        }
        let late = std::mem::take(&mut self.typedefs.late);
        if !late.is_empty() {
            // The device's conditionals decide which use comes first, so each gets a guarded copy.
            let guard = format!("__cl_late_{}", self.supplied);
            let lines = format!("#ifndef {guard}\n#define {guard}\n{late}#endif\n");
            uses.iter().for_each(|&offset| self.insert(offset, lines.clone()));
        }
        self.supplied += 1;
    }

    /// Puts generated lines before this byte of the user's text.
    pub fn insert(&mut self, offset: usize, lines: String) {
        let after = self.insertions.partition_point(|(earlier, _)| *earlier <= offset);
        self.insertions.insert(after, (offset, lines));
    }

    /// `text` with each open macro, which it spells `$NAME$`, replaced by that macro's body.
    pub fn close(&self, text: &str) -> String {
        self.macros.iter().fold(text.to_owned(), |text, (name, body)| {
            text.replace(&format!("{OPEN}{name}{OPEN}"), body)
        })
    }

    /// The driver's text. The caller can add generated lines after the typedefs and after the macros.
    pub fn assemble(&self, after_typedefs: &str, after_macros: &str, user: UserText) -> DriverText {
        let mut prelude = self.pragmas() + &self.typedefs.early + after_typedefs;
        for (head, body) in &self.macros {
            let _ = writeln!(prelude, "#define {head} {body}");
        }
        let mut text = DriverText::generated(&(prelude + after_macros));

        let mut insertions = self.insertions.iter().peekable();
        let ends = user.origins.iter().skip(1).map(|&(start, ..)| start).chain([user.text.len()]);
        for (&(mut start, file, mut line), end) in user.origins.iter().zip(ends) {
            while let Some((offset, lines)) = insertions.next_if(|(offset, _)| *offset <= end) {
                let piece = &user.text[start..*offset];
                text.push(piece, Some((file, line)));
                text.push(lines, None);
                (start, line) = (*offset, line + piece.matches('\n').count());
            }
            text.push(&user.text[start..end], Some((file, line)));
        }
        text
    }

    /// The pragmas that a program needs before it can define Rust's types.
    fn pragmas(&self) -> String {
        let any = |has: fn(&Layout) -> bool| self.layouts.iter().any(|layout| has(layout));
        let needs = [
            ("cl_khr_fp64", self.standard < 120 && any(|layout| layout.has_double)),
            ("cl_khr_fp16", any(|layout| layout.has_half_vector)),
        ];
        let needed = needs.into_iter().filter(|(_, is_needed)| *is_needed);
        needed.map(|(name, _)| format!("#pragma OPENCL EXTENSION {name} : enable\n")).collect()
    }
}
