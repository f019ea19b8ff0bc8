//! Claims that a compiler reads a source's kernels as this crate did.

use std::collections::HashSet;
use std::sync::Arc;

use super::writer::Assertions;
use crate::{Kernel, Length, Parameter, Record, Type};

/// A prototype for each kernel, and static assertions on each struct that they take.
///
/// The text belongs after the source, and after its macros have been undefined. Every parameter
/// must be without an [obstacle](Parameter::obstacle). A struct whose layout is not known gets no
/// assertions.
pub fn assertions<'a>(kernels: impl IntoIterator<Item = &'a Kernel>) -> String {
    let mut out = Assertions::new(|subject| format!("\"{subject}\""));
    let mut asserted = HashSet::new();
    for Kernel { name, parameters, .. } in kernels {
        out.prototype(name, &Vec::from_iter(parameters.iter().map(abstract_declarator)));
        for parameter in &**parameters {
            records(&mut out, parameter.element(), &mut asserted);
        }
    }
    out.text().into()
}

fn abstract_declarator(parameter: &Parameter) -> String {
    let element = parameter.element();
    let mut text = parameter.qualifiers() + &element.spelling().unwrap_or_default();
    if parameter.pointee().is_some() {
        text.push_str(" (*)");
    }
    text.extend(element.dimensions().into_iter().map(|length| match length {
        Length::Unknown(expression) => format!("[{expression}]"),
        _ => format!("[{length}]"),
    }));
    text
}

/// Asserts each struct in `ty` that is not among those `asserted`.
fn records(out: &mut Assertions, ty: &Type, asserted: &mut HashSet<*const Record>) {
    let Type::Record(record) = ty.innermost() else { return };
    if !asserted.insert(Arc::as_ptr(record)) {
        return;
    }
    if let Some((name, (layout, _))) = record.spelling().zip(record.layout.as_ref()) {
        out.size(&name, layout.size, &name);
        fields(out, &name, record, "", 0);
    }
    record.fields.iter().for_each(|field| records(out, &field.ty, asserted));
}

/// Asserts the fields of `record`, which lies at `path` and byte `base` of the type `name`.
fn fields(out: &mut Assertions, name: &str, record: &Record, path: &str, base: u64) {
    let offsets = record.layout.iter().flat_map(|(_, offsets)| offsets);
    for (field, offset) in record.fields.iter().zip(offsets) {
        let offset = base + offset;
        let member = format!("{path}{}", field.name);
        let element = member.clone() + &"[0]".repeat(field.ty.dimensions().len());
        if let Some(layout) = field.ty.layout().filter(|_| !field.name.is_empty()) {
            out.member(name, &member, offset, layout.size);
            if let Some(spelling) = field.ty.spelling() {
                out.member_type(name, &element, &spelling, &format!("{name}.{member}"));
            }
        }
        // A struct without a name can be reached only through its field.
        if let Type::Record(inner) = field.ty.innermost()
            && inner.spelling().is_none()
        {
            let path = if field.name.is_empty() { element } else { element + "." };
            fields(out, name, inner, &path, offset);
        }
    }
}
