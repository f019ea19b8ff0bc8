//! C text that compiles only where the device sees what Rust has declared.
//!
//! Names come from the C side and numbers from Rust's, so the text also covers lengths and types
//! that could not be known at compile time.

use super::declaration::{Declaration, Signature};
use super::parameter::Passing;
use crate::Layout;
use crate::types::assertion::{assert, assert_member};
use crate::types::layout::Kind;
use crate::types::typedef::c_name;

/// Refuses the forms of the kernel that are not the declared one.
///
/// A prototype does not see names, an enum's values, or a field that lies in padding. The first
/// text goes before the source, which may change the device's macros, and the second after it.
pub(super) fn other_forms(declaration: &Declaration) -> (String, String) {
    let others = declaration.forms.iter().filter(|(_, signature)| {
        !signature.is_some_and(|index| declaration.matches(&declaration.signatures[index]))
    });
    let texts = others.enumerate().map(|(number, (condition, _))| {
        let (name, message) = (
            format!("__cl_form_{number}"),
            format!("it has another form where {}", condition.replace('$', "")),
        );
        (
            format!("#if {condition}\n#define {name}\n#endif\n"),
            format!("#ifdef {name}\n#error {message:?}\n#endif\n"),
        )
    });
    texts.unzip()
}

/// A prototype, which the compiler compares with the kernel, and assertions on its structs.
pub(super) fn signature(declaration: &Declaration, signature: &Signature) -> String {
    let mut assertions = String::new();
    let mut parameters = Vec::new();
    for (rust, c) in declaration.pairs(signature) {
        let (element, rust, lengths) = elements(c.layout, rust.layout);
        let has_no_layout = c.spelling == "void" || c.passing() == Passing::Opaque;
        let spelling = if has_no_layout {
            c.spelling.into()
        } else {
            spelling(element, rust).unwrap_or(c.spelling.into())
        };
        let mut declarator = format!("{}{spelling}", c.qualifiers);
        if let Passing::Pointer | Passing::Constant = c.passing() {
            declarator.push_str(" (*)");
        }
        if !has_no_layout {
            declarator.extend(lengths.iter().map(|length| format!("[{length}]")));
            layout(&mut assertions, &spelling, element, rust);
        }
        parameters.push(declarator);
    }
    let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
    // NVIDIA's compiler takes a name in parentheses for another kernel's.
    format!("kernel void {}({parameters});\n{assertions}", signature.name)
}

/// Asserts that the C type `name`, which was read as `c`, is laid out as `rust` is.
pub(super) fn layout(text: &mut String, name: &str, c: &Layout, rust: &Layout) {
    assert(text, &format!("sizeof({name}) == {}", rust.size), name);
    members(text, name, "", 0, c, rust);
}

/// The elements under the arrays that C has, and the lengths that Rust has for them.
fn elements<'a>(mut c: &'a Layout, mut rust: &'a Layout) -> (&'a Layout, &'a Layout, Vec<usize>) {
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

/// The type that an element must have, unless it is a struct. That is checked field by field.
fn spelling(c: &Layout, rust: &Layout) -> Option<String> {
    match (c.kind, rust.bare().kind) {
        (Kind::Spelled(spelling, ..), _) => Some(spelling.into()),
        (_, Kind::Scalar(_) | Kind::Vector(..)) => Some(c_name(rust.bare())),
        _ => None,
    }
}

/// Asserts the members of the struct that lies at `path`, and at byte `base`, in `whole`.
fn members(text: &mut String, whole: &str, path: &str, base: usize, c: &Layout, rust: &Layout) {
    // Where C's fields are not known, they must have Rust's names.
    let c = if let Kind::Unknown(_) = c.kind { rust.bare() } else { c };
    let (Kind::Record(theirs), Kind::Record(ours)) = (c.kind, rust.bare().kind) else {
        return;
    };
    for (c_field, (field, offset)) in theirs.fields.iter().zip(ours.placed()) {
        let mut member = format!("{path}{}", c_field.name);
        let (c, rust, lengths) = elements(c_field.layout, field.layout);
        if !c_field.name.is_empty() {
            assert_member(text, whole, &member, base + offset, field.layout.size);
            let mut stride = field.layout.size;
            for length in lengths {
                member.push_str("[0]");
                stride /= length;
                assert_member(text, whole, &member, base + offset, stride);
            }
            if let Some(spelling) = spelling(c, rust) {
                let condition = format!(
                    "__builtin_types_compatible_p(__typeof__((({whole}*)0)->{member}), {spelling})"
                );
                assert(text, &condition, &format!("{whole}.{member}"));
            }
            member.push('.');
        }
        members(text, whole, &member, base + offset, c, rust);
    }
}
