//! The part of a kernel's check that needs Rust's types, and so runs in constant evaluation.
//!
//! Names, counts and address spaces have been checked by the macro.

use super::declaration::{Declaration, Source};
use super::enums;
use super::parameter::Passing;
use crate::Layout;
use crate::types::compare::compare;
use crate::types::constant::each;
use crate::types::layout::{Kind, Name, Scalar};
use crate::types::message::{Message, equal};
use crate::types::namespace::Namespace;

/// Stops the compilation if the parameter's type is wrong, however a device reads the source.
#[track_caller]
pub const fn check_parameter(declaration: &Declaration, index: usize) {
    let (rust, c) = (&declaration.parameters, &declaration.signatures[0].parameters);
    // Constant evaluation is slow, and most parameters are plain numbers.
    if let (Kind::Scalar(_) | Kind::Vector(..), true) =
        (c.layouts[index].kind, c.layouts[index].fingerprint == rust.layouts[index].fingerprint)
    {
        return;
    }
    if let Kind::Array(..) = rust.layouts[index].bare().kind
        && let Passing::Value = c.in_c(index).passing()
        && !is_type_argument(declaration, c.in_c(index).spelling)
    {
        let rust = rust.in_rust(index);
        let mut message = Message::new();
        message
            .text("the parameter ")
            .code(rust.name)
            .text(" is an array, which C cannot pass by value; ");
        message.text("use a vector, wrap the array in a struct, or pass a buffer").fail();
    }
    let Some(mismatch) = compare(c.layouts[index], rust.layouts[index]) else {
        return enums::check(declaration.source, rust.layouts[index]);
    };
    each!(signature in declaration.signatures => {
        if declaration.matches(signature) {
            return enums::check(declaration.source, rust.layouts[index]);
        }
    });
    let (rust, c) = (rust.in_rust(index), c.in_c(index));
    let mut message = Message::new();
    message
        .text("the parameter ")
        .code(rust.name)
        .text(" of ")
        .code(declaration.name)
        .text(" is ")
        .code(c.text);
    message.text(" at ").text(c.place).text(", but ").code(rust.text).text(" in Rust");
    if mismatch.is_outermost() {
        mismatch.suggest(&mut message);
    } else {
        mismatch.explain(message.text(": "));
    }
    if declaration.signatures.len() > 1 {
        message.text("\nthe source has other forms of this kernel for other devices, and none of them matches either");
    }
    message.fail()
}

const fn is_type_argument(declaration: &Declaration, spelling: &str) -> bool {
    let [b'$', .., b'$'] = spelling.as_bytes() else {
        return false;
    };
    let name = spelling.split_at(spelling.len() - 1).0.split_at(1).1;
    each!(argument in declaration.source.type_arguments.0 => {
        if equal(argument, name) {
            return true;
        }
    });
    false
}

/// Stops the compilation if the types that Rust supplies clash with each other or with the source's.
#[track_caller]
pub const fn check_types(source: &Source) {
    let mut namespace = Namespace::new(source.defined, source.type_arguments.1);
    // A type that has a name in the source does not take up its own as well.
    each!(supplied in source.supplied => {
        if let Some(wanted) = &supplied.wanted {
            namespace.claim(&Name::new(wanted.name), supplied.layout);
            if let Some(tag) = wanted.tag {
                check_tag(tag, wanted.name, supplied.layout);
            }
        }
    });
    each!(supplied in source.supplied => {
        namespace.first_use = if let [first, ..] = supplied.first_uses { *first } else { usize::MAX };
        if supplied.wanted.is_some() {
            namespace.add_inside(supplied.layout, &Name::new(""));
        } else {
            namespace.add(supplied.layout, &Name::new(""));
        }
        enums::check(source, supplied.layout);
    });
}

#[track_caller]
const fn check_tag(tag: &str, name: &str, layout: &Layout) {
    let keyword = match layout.bare().kind {
        Kind::Record(record) if record.is_union => "union",
        Kind::Record(_) => "struct",
        Kind::Scalar(Scalar::Int | Scalar::Uint) if !layout.constants().is_empty() => "enum",
        _ => "",
    };
    if !equal(keyword, tag) {
        let mut message = Message::new();
        message
            .text("the C source uses `")
            .text(tag)
            .text(" ")
            .text(name)
            .text("`, and Rust supplies `")
            .rust_type(layout);
        message
            .text("`, which is no ")
            .text(if equal(tag, "enum") { "32-bit enum" } else { tag })
            .fail();
    }
}

/// Stops the compilation if a name such as `f32`, which the macro took at its word, is shadowed.
#[track_caller]
pub const fn check_primitive(layout: &Layout, scalar: Scalar) {
    if !matches!(layout.kind, Kind::Scalar(actual) if actual as u8 == scalar as u8) {
        Message::new()
            .code(scalar.facts().1)
            .text(" names another type here; write its full path")
            .fail();
    }
}
