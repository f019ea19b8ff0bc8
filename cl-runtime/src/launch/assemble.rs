//! Puts together the text that the driver compiles.
//!
//! In order: Rust's typedefs, the macros, the source, and the checks for the device. A typedef
//! that rests on one of the source's own types goes inside the source, before its first use.

use std::fmt::Write;

use super::declaration::{Declaration, Define, Signature, Source};
use super::macro_value::MacroValue;
use super::{device_check, enums};
use crate::program::Listing;

use crate::types::typedef::{Typedefs, extensions};

pub(super) struct Assembly {
    pub declaration: &'static Declaration,
    /// Everything but the checks.
    pub listing: Listing<'static>,
    /// The checks that go with any signature: on the kernel's form, and on the source's types that
    /// Rust's typedefs rest on.
    common_checks: String,
    /// The checks on the constants of Rust's enums, which need the source's macros.
    enum_checks: String,
    /// Each macro that was open when the source was read, as `$NAME$`, and what it stands for.
    open: Vec<(String, String)>,
}

impl Assembly {
    /// `values` are those of the `#[cl(define)]` parameters. One that is left out or malformed stays undefined.
    pub fn new(declaration: &'static Declaration, values: &[MacroValue]) -> Self {
        let (argument_names, arguments) = declaration.source.type_arguments;
        let mut typedefs = Typedefs::new(declaration.source.defined, arguments, true);
        typedefs.wanted = declaration
            .source
            .supplied
            .iter()
            .filter_map(|one| Some((one.wanted?, one.layout)))
            .collect();

        let mut macros: Vec<(&str, String)> = argument_names
            .iter()
            .zip(arguments)
            .map(|(name, layout)| (*name, typedefs.token(layout)))
            .collect();
        let mut insertions = Vec::new();
        for (number, supplied) in declaration.source.supplied.iter().enumerate() {
            match supplied.wanted {
                Some(wanted) => typedefs.supply(wanted, supplied.layout),
                None => drop(typedefs.token(supplied.layout)),
            }
            let late = std::mem::take(&mut typedefs.late);
            if !late.is_empty() {
                // Which of the uses comes first is up to the device.
                let guarded = format!(
                    "#ifndef __cl_late_{number}\n#define __cl_late_{number}\n{late}#endif\n"
                );
                let end = [declaration.source.text.len()];
                insertions.extend(
                    supplied.first_uses.iter().chain(&end).map(|&offset| (offset, guarded.clone())),
                );
            }
        }
        let enum_checks = enums::assertions(declaration, &mut insertions);
        insertions.sort_by_key(|(offset, _)| *offset);
        for (head, define) in declaration.source.defines {
            macros.push(match define {
                Define::Text(text) => (head, (*text).into()),
                Define::Constant(value) => (head, value()),
                Define::Type(layout) => (head, typedefs.token(layout)),
            });
        }
        let parameters = declaration.parameters_from(declaration.c_parameters());
        macros.extend(parameters.zip(values.iter().zip(declaration.widths)).filter_map(
            |(parameter, (value, width))| Some((parameter.name, value.body_as(*width).ok()?)),
        ));

        let layouts = arguments
            .iter()
            .copied()
            .chain(declaration.source.supplied.iter().map(|supplied| supplied.layout));
        let mut program = extensions(layouts, declaration.source.standard) + &typedefs.early;
        for (head, body) in &macros {
            let _ = writeln!(program, "#define {head} {body}");
        }
        let open: Vec<_> =
            macros.into_iter().map(|(name, body)| (format!("${name}$"), body)).collect();
        let (conditions, mut common_checks) = device_check::other_forms(declaration);
        program += &close(&open, &conditions);
        let mut listing = Listing::default();
        listing.generate(&program);
        append(&mut listing, declaration.source, &insertions);

        for (defined, rust) in typedefs.borrowed {
            device_check::layout(
                &mut common_checks,
                defined.spelling,
                defined.layout.unwrap_or(rust),
                rust,
            );
        }
        Self { declaration, listing, common_checks, enum_checks, open }
    }

    /// `text` with each open macro replaced.
    pub fn close(&self, text: &str) -> String {
        close(&self.open, text)
    }

    /// The whole program, with `checks` at its end.
    pub fn text(&self, checks: &str) -> String {
        if checks.is_empty() {
            return self.listing.text().into();
        }
        let checks = self.close(&format!("{checks}{}", self.common_checks));
        [self.listing.text(), &self.enum_checks, self.declaration.source.undefine, &checks].concat()
    }

    /// The checks to try, each with the signature that it confirms.
    ///
    /// The first covers all kernels of the source if it can, so that they share a build. The
    /// others cover only this one, so that it does not fail for the fault of another.
    pub fn candidates(&self) -> impl Iterator<Item = (String, &'static Signature)> {
        let declaration = self.declaration;
        let matching =
            declaration.signatures.iter().filter(|signature| declaration.matches(signature));
        let shared = matching.clone().take(declaration.is_covered.into()).map(|signature| {
            let mut checks = declaration.source.checks.to_owned();
            for (name, layout) in declaration.source.unchecked {
                device_check::layout(&mut checks, name, layout, layout);
            }
            (checks, signature)
        });
        shared.chain(
            matching.map(|signature| (device_check::signature(declaration, signature), signature)),
        )
    }
}

fn close(open: &[(String, String)], text: &str) -> String {
    open.iter().fold(text.to_owned(), |text, (open, body)| text.replace(open, body))
}

/// Appends `source`, with each insertion at its byte.
fn append(listing: &mut Listing<'static>, source: &Source, insertions: &[(usize, String)]) {
    let origin = |text: &'static str| {
        let (first, rest) = text.split_once(' ')?;
        let (line, file) = rest.split_once(' ')?;
        Some((first.parse().ok()?, file, line.parse().ok()?))
    };
    let origins: Vec<(usize, &str, usize)> =
        source.origins.split('\0').filter_map(origin).collect();
    let (mut copied, mut line) = (0, 1);
    for (offset, inserted) in insertions.iter().chain([&(source.text.len(), String::new())]) {
        for piece in source.text[copied..*offset].split_inclusive('\n') {
            let run = origins.partition_point(|(first, ..)| *first <= line) - 1;
            let (first, file, in_file) = origins[run];
            listing.push(piece, Some((file, in_file + line - first)));
            line += usize::from(piece.ends_with('\n'));
        }
        listing.generate(inserted);
        copied = *offset;
    }
}
