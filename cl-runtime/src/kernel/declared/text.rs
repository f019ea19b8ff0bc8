//! The driver's text for a declared kernel: its source, and checks that compile only where the
//! device sees what Rust has declared.

use cl_syntax::{Assertions, OPEN};

use super::declaration::{CTexts, Declaration, Define, Signature};
use super::enums;
use super::macro_value::MacroValue;
use crate::Result;
use crate::source::{Assembler, DriverText, Typedefs, UserText, assertions};

pub(super) struct KernelText {
    pub declaration: &'static Declaration,
    assembler: Assembler,
    /// The source with Rust's types and macros, and without any checks.
    pub unchecked: DriverText,
    /// The checks on the constants of Rust's enums. They need the source's macros.
    enum_checks: Assertions,
    /// The checks that go with any signature: on the form that the device reads, and on the source's
    /// types that Rust's typedefs rest on.
    common_checks: Assertions,
}

impl KernelText {
    /// `values` are those of the `#[cl(define)]` parameters. It fails if one is malformed text.
    pub fn new(declaration: &'static Declaration, values: &[MacroValue]) -> Result<Self> {
        let (text, malformed) = Self::lenient(declaration, values);
        malformed.map(|()| text)
    }

    /// As [`KernelText::new`], but the macro of a malformed value stays undefined.
    pub fn lenient(declaration: &'static Declaration, values: &[MacroValue]) -> (Self, Result<()>) {
        let source = declaration.source;
        let (type_names, type_arguments) = source.type_arguments;
        let mut typedefs = Typedefs::new(source.defined, type_arguments, true);
        typedefs
            .wanted
            .extend(source.supplied.iter().filter_map(|one| Some((one.wanted?, one.layout))));

        let mut assembler = Assembler::new(typedefs, source.standard);
        for (name, layout) in type_names.iter().zip(type_arguments) {
            assembler.define_type(name, layout);
        }
        for supplied in source.supplied {
            // The checks use the type too, even on a device that reads none of its other uses.
            let uses = [supplied.first_uses, &[source.text.len()]].concat();
            assembler.supply(supplied.layout, supplied.wanted, &uses);
        }
        let enum_checks = enums::assertions(declaration, &mut assembler);
        for (head, define) in source.defines {
            match define {
                Define::Text(text) => assembler.define(head, *text),
                Define::Constant(literal) => assembler.define(head, literal()),
                Define::Type(layout) => assembler.define_type(head, layout),
            }
        }
        let mut outcome = Ok(());
        for ((index, value), width) in declaration.macros().zip(values).zip(declaration.widths) {
            let [name, _] = declaration.name_and_type(index);
            outcome = outcome.and(
                value
                    .body(name, declaration.layouts[index], *width)
                    .map(|body| assembler.define(name, body)),
            );
        }

        let mut common_checks = assertions::new();
        let markers = assembler.close(&refuse_other_forms(declaration, &mut common_checks));
        for (c, rust) in &assembler.typedefs.borrowed {
            assertions::layout(&mut common_checks, c.spelling, c.layout.unwrap_or(rust), rust);
        }
        let user = UserText { text: source.text, origins: source.origins };
        let unchecked = assembler.assemble("", &markers, user);
        (Self { declaration, assembler, unchecked, enum_checks, common_checks }, outcome)
    }

    /// `text` with each open macro replaced by its body.
    pub fn close(&self, text: &str) -> String {
        self.assembler.close(text)
    }

    /// The texts to try in turn, each with the signature that it confirms if it compiles.
    ///
    /// The first checks all kernels of the source if it can, so that they share one build. The
    /// others check only this kernel, so that it does not fail for the fault of another.
    pub fn candidates(&self) -> impl Iterator<Item = (DriverText, &'static Signature)> {
        let Declaration { source, signatures, is_covered, .. } = self.declaration;
        let matching = signatures.iter().filter(|signature| self.declaration.matches(signature));
        let shared = matching.clone().take(usize::from(*is_covered)).map(|signature| {
            let mut more = assertions::new();
            for (name, layout) in source.unchecked {
                assertions::layout(&mut more, name, layout, layout);
            }
            (self.with_checks(&[source.checks, more.text()].concat()), signature)
        });
        shared.chain(
            matching.map(|signature| (self.with_checks(&self.checks_of(signature)), signature)),
        )
    }

    pub fn with_checks(&self, checks: &str) -> DriverText {
        let checks = self.close(&[checks, self.common_checks.text()].concat());
        let end = [self.enum_checks.text(), self.declaration.source.undefine, &checks];
        self.unchecked.clone().followed_by(&end.concat())
    }

    /// A prototype with Rust's types, which the compiler compares with the kernel, and assertions on
    /// the kernel's structs.
    fn checks_of(&self, signature: &Signature) -> String {
        let (mut prototype, mut layouts) = (assertions::new(), assertions::new());
        prototype.prototype(signature.name, &self.expected_types(signature, &mut layouts));
        [prototype.text(), layouts.text()].concat()
    }

    /// The type that each parameter must have in C. It adds the assertions on their structs to `layouts`.
    pub fn expected_types(&self, signature: &Signature, layouts: &mut Assertions) -> Vec<String> {
        let parameters = signature.passings.iter().enumerate().map(|(index, passing)| {
            let CTexts { qualifiers, spelling, .. } = signature.texts_of(index);
            let pointer = if passing.is_pointer() { " (*)" } else { "" };
            if passing.is_opaque() || spelling == "void" {
                return format!("{qualifiers}{spelling}{pointer}");
            }
            let (c, rust, lengths) =
                assertions::elements(signature.layouts[index], self.declaration.layouts[index]);
            let ty = assertions::expected_type(c, rust).unwrap_or(spelling.into());
            assertions::layout(layouts, &ty, c, rust);
            let lengths = String::from_iter(lengths.iter().map(|length| format!("[{length}]")));
            format!("{qualifiers}{ty}{pointer}{lengths}")
        });
        parameters.collect()
    }
}

/// Adds to `checks` an `#error` for each form of the kernel that is not the declared one.
///
/// A prototype alone would not do, since it does not see names, an enum's values, or a field that
/// lies in padding. The source may change the device's macros, so each form's condition is tested
/// before the source, by the lines that this returns. They define a marker that the check looks for.
fn refuse_other_forms(declaration: &Declaration, checks: &mut Assertions) -> String {
    let is_declared = |index: usize| declaration.matches(&declaration.signatures[index]);
    let others = declaration.forms.iter().filter(|(_, index)| !index.is_some_and(is_declared));
    let markers = others.enumerate().map(|(number, (condition, _))| {
        let message = format!("it has another form where {}", condition.replace(OPEN, ""));
        checks.line(&format!("#ifdef __cl_form_{number}"));
        checks.line(&format!("#error {message:?}"));
        checks.line("#endif");
        format!("#if {condition}\n#define __cl_form_{number}\n#endif\n")
    });
    markers.collect()
}
