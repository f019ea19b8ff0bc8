//! Has a device's compiler confirm that C types are laid out as Rust's are.
//!
//! Names come from the C side and numbers from Rust's. So these claims also cover array lengths and
//! types that were not known at compile time.

use cl_syntax::Assertions;

use crate::Layout;
use crate::types::layout::{Kind, Record};
use crate::types::message::c_name;

/// An empty list of claims about layouts.
pub(crate) fn new() -> Assertions {
    Assertions::new(|subject| format!("\"Rust has another layout for {subject}\""))
}

/// The claims that follow the typedef which Rust has written for the struct `name`, spelled `ty` in C.
///
/// They leave out the members of the structs inside it, since each of those has its own claims.
pub(super) fn of_typedef(ty: &str, name: &str, rust: &Layout) -> Assertions {
    fn fields(out: &mut Assertions, ty: &str, record: &Record, base: usize) {
        for (field, offset) in record.placed() {
            match &field.layout.kind {
                Kind::Record(inner) if field.name.is_empty() => {
                    fields(out, ty, inner, base + offset)
                }
                _ => out.member(ty, field.name, base + offset, field.layout.size),
            }
        }
    }
    let mut out = new();
    out.size(ty, rust.size, name);
    out.align(ty, rust.align, name);
    if let Kind::Record(record) = &rust.kind {
        fields(&mut out, ty, record, 0);
    }
    out
}

/// Claims that the source's type `name`, which the macro has read as `c`, is laid out as `rust` is.
pub(crate) fn layout(out: &mut Assertions, name: &str, c: &Layout, rust: &Layout) {
    out.size(name, rust.size, name);
    members(out, name, "", 0, c, rust);
}

/// Takes the arrays off a C type and a Rust type. It gives their elements, and Rust's array lengths.
pub(crate) fn elements<'a>(
    mut c: &'a Layout,
    mut rust: &'a Layout,
) -> (&'a Layout, &'a Layout, Vec<usize>) {
    let mut lengths = Vec::new();
    loop {
        match (c.kind, rust.bare().kind) {
            (Kind::Realigned(inner), _) => c = inner,
            (Kind::Array(inner, _), Kind::Array(element, Some(length))) => {
                lengths.push(length);
                (c, rust) = (inner, element);
            }
            _ => return (c, rust, lengths),
        }
    }
}

/// The C type that an element must have. A struct has none here, as it is checked field by field.
pub(crate) fn expected_type(c: &Layout, rust: &Layout) -> Option<String> {
    match (c.kind, rust.bare().kind) {
        (Kind::Spelled(spelling, ..), _) => Some(spelling.into()),
        (_, Kind::Scalar(_) | Kind::Vector(..)) => Some(c_name(rust.bare())),
        _ => None,
    }
}

/// Claims the members of the struct that lies at `path`, and at byte `base`, in the type `whole`.
fn members(out: &mut Assertions, whole: &str, path: &str, base: usize, c: &Layout, rust: &Layout) {
    // If the macro could not read C's fields, they must have Rust's names.
    let c = if let Kind::Unknown(_) = c.kind { rust.bare() } else { c };
    let (Kind::Record(theirs), Kind::Record(ours)) = (c.kind, rust.bare().kind) else {
        return;
    };
    for (c_field, (field, offset)) in theirs.fields.iter().zip(ours.placed()) {
        let mut member = format!("{path}{}", c_field.name);
        let (c, rust, lengths) = elements(c_field.layout, field.layout);
        if !c_field.name.is_empty() {
            let mut size = field.layout.size;
            out.member(whole, &member, base + offset, size);
            for length in lengths {
                member.push_str("[0]");
                size /= length;
                out.member(whole, &member, base + offset, size);
            }
            if let Some(ty) = expected_type(c, rust) {
                out.member_type(whole, &member, &ty, &format!("{whole}.{member}"));
            }
            member.push('.');
        }
        members(out, whole, &member, base + offset, c, rust);
    }
}
