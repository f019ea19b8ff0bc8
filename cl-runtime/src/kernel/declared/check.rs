//! The part of a kernel's check that needs Rust's types, and so runs in constant evaluation.
//!
//! Names, counts and address spaces have been checked by the macro.

use cl_syntax::Passing;

use super::declaration::{Declaration, DeclaredSource};
use super::enums;
use crate::Layout;
use crate::types::compare::compare;
use crate::types::constant::each;
use crate::types::layout::{Kind, Name, Scalar};
use crate::types::message::{Message, equal};
use crate::types::namespace::Namespace;

/// Stops the compilation if the parameter's type is wrong, however a device reads the source.
#[track_caller]
pub const fn check_parameter(declaration: &Declaration, index: usize) {
    let signature = &declaration.signatures[0];
    let (rust, c) = (declaration.layouts[index], signature.layouts[index]);
    // Constant evaluation is slow, and most parameters are plain numbers.
    if let (Kind::Scalar(_) | Kind::Vector(..), true) = (c.kind, c.fingerprint == rust.fingerprint)
    {
        return;
    }
    if let (Kind::Array(..), Passing::Value) = (rust.bare().kind, signature.passings[index])
        && !is_type_argument(declaration, signature.texts_of(index).spelling)
    {
        let mut message = Message::new();
        message.text("the parameter ").code(declaration.name_and_type(index)[0]);
        message.text(" is an array, which C cannot pass by value; ");
        message.text("use a vector, wrap the array in a struct, or pass a buffer").fail();
    }
    let Some(mismatch) = compare(c, rust) else { return enums::check(declaration.source, rust) };
    each!(other in declaration.signatures => {
        if declaration.matches(other) {
            return enums::check(declaration.source, rust);
        }
    });
    let ([name, ty], c) = (declaration.name_and_type(index), signature.texts_of(index));
    let mut message = Message::new();
    if equal(name, cl_syntax::RESULT) {
        message.code(declaration.name).text(" returns ").code(c.spelling);
    } else {
        message.text("the parameter ").code(name).text(" of ").code(declaration.name);
        message.text(" is ").code(c.declaration);
    }
    message.text(" at ").text(c.place);
    message.text(", but ").code(ty).text(" in Rust");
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

/// Whether a C type is the open macro `$T$` for one of the kernel's type parameters.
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
pub const fn check_types(source: &DeclaredSource) {
    let mut namespace = Namespace::new(source.defined, source.type_arguments.1);
    // A type that the source has a name for takes up that name in C, and not its Rust name too.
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

/// Stops the compilation if the source writes `struct P`, say, and Rust supplies a `P` that is no struct.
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

/// Stops the compilation if a name such as `f32` is shadowed. The macro took it for the primitive type.
#[track_caller]
pub const fn check_primitive(layout: &Layout, scalar: Scalar) {
    if !matches!(layout.kind, Kind::Scalar(actual) if actual as u8 == scalar as u8) {
        Message::new()
            .code(scalar.facts().1)
            .text(" names another type here; write its full path")
            .fail();
    }
}
