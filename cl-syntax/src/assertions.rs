//! C text that compiles only where a compiler reads a source as this crate did.

use std::collections::HashSet;
use std::fmt::Write;
use std::rc::Rc;

use crate::{Kernel, Length, Parameter, Record, Type};

/// A prototype for each kernel, and static assertions on each struct that they take.
///
/// The text belongs after the source, and after its macros have been undefined. Every parameter
/// must be without an [obstacle](Parameter::obstacle). A struct whose layout is not known gets no
/// assertions.
pub fn assertions<'a>(kernels: impl IntoIterator<Item = &'a Kernel>) -> String {
    let mut text = String::new();
    let mut asserted = HashSet::new();
    for kernel in kernels {
        let parameters: Vec<String> = kernel.parameters.iter().map(abstract_declarator).collect();
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let _ = writeln!(text, "kernel void {}({parameters});", kernel.name);
        for parameter in &*kernel.parameters {
            records(&mut text, parameter.element(), &mut asserted);
        }
    }
    text
}

/// Asserts each struct in `ty` that is not among those `asserted`.
fn records(text: &mut String, ty: &Type, asserted: &mut HashSet<*const Record>) {
    let Type::Record(record) = ty.innermost() else { return };
    if !asserted.insert(Rc::as_ptr(record)) {
        return;
    }
    if let Some((name, (layout, _))) = record.spelling().zip(record.layout.as_ref()) {
        assert(text, &format!("sizeof({name}) == {}", layout.size), &name);
        fields(text, &name, record, "", 0);
    }
    record.fields.iter().for_each(|field| records(text, &field.ty, asserted));
}

impl Parameter {
    /// Every qualifier that a prototype has to repeat, each with a space after it.
    pub fn qualifiers(&self) -> String {
        let Some(pointee) = self.pointee() else {
            let is_image = matches!(self.ty.ty.unaligned(), Type::Image(_));
            return if is_image { self.ty.prefix() } else { String::new() };
        };
        let words = [
            pointee.space.map(|space| space.keyword()),
            pointee.is_const.then_some("const"),
            pointee.is_volatile.then_some("volatile"),
        ];
        words.into_iter().flatten().flat_map(|word| [word, " "]).collect()
    }
}

fn abstract_declarator(parameter: &Parameter) -> String {
    let element = parameter.element();
    let mut text = parameter.qualifiers() + &element.spelling().unwrap_or_default();
    if parameter.pointee().is_some() {
        text.push_str(" (*)");
    }
    for length in element.dimensions() {
        let _ = match length {
            Length::Unknown(expression) => write!(text, "[{expression}]"),
            _ => write!(text, "[{length}]"),
        };
    }
    text
}

fn assert(text: &mut String, condition: &str, subject: &str) {
    let _ = writeln!(text, "_Static_assert({condition}, \"{subject}\");");
}

/// Asserts the fields of `record`, which lies at `path` and byte `base` of the type `name`.
fn fields(text: &mut String, name: &str, record: &Record, path: &str, base: u64) {
    let offsets = record.layout.iter().flat_map(|(_, offsets)| offsets);
    for (field, offset) in record.fields.iter().zip(offsets) {
        let offset = base + offset;
        let member = format!("{path}{}", field.name);
        let element = member.clone() + &"[0]".repeat(field.ty.dimensions().len());
        if let Some(layout) = field.ty.layout().filter(|_| !field.name.is_empty()) {
            // Joined by `&&`, they would earn a warning from clang.
            let mut assert =
                |condition: String| assert(text, &condition, &format!("{name}.{member}"));
            assert(format!("__builtin_offsetof({name}, {member}) == {offset}"));
            assert(format!("sizeof((({name}*)0)->{member}) == {}", layout.size));
            if let Some(spelling) = field.ty.spelling() {
                assert(format!(
                    "__builtin_types_compatible_p(__typeof__((({name}*)0)->{element}), {spelling})"
                ));
            }
        }
        if let Type::Record(inner) = field.ty.innermost()
            && inner.spelling().is_none()
        {
            let path = if field.name.is_empty() { element } else { element + "." };
            fields(text, name, inner, &path, offset);
        }
    }
}
