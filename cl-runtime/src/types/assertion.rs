//! Writes the assertions by which a device's compiler confirms a layout.

use std::fmt::Write;

use super::layout::{Kind, Record};

pub(crate) fn assert(text: &mut String, condition: &str, subject: &str) {
    let _ =
        writeln!(text, "_Static_assert({condition}, \"Rust has another layout for {subject}\");");
}

/// Asserts the offset and size of `member`, a path such as `a.b[0].c`, in the type `whole`.
pub(crate) fn assert_member(
    text: &mut String,
    whole: &str,
    member: &str,
    offset: usize,
    size: usize,
) {
    // Joined by `&&`, they would earn a warning from clang.
    let subject = format!("{whole}.{member}");
    assert(text, &format!("__builtin_offsetof({whole}, {member}) == {offset}"), &subject);
    assert(text, &format!("sizeof((({whole}*)0)->{member}) == {size}"), &subject);
}

pub(super) fn assert_fields(text: &mut String, whole: &str, record: &Record, base: usize) {
    for (field, offset) in record.placed() {
        match &field.layout.kind {
            Kind::Record(inner) if field.name.is_empty() => {
                assert_fields(text, whole, inner, base + offset)
            }
            _ => assert_member(text, whole, field.name, base + offset, field.layout.size),
        }
    }
}
