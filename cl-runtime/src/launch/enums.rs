//! Compares the constants of Rust's enums with those that a source has under the same names.
//!
//! C does not tie a macro or a constant of an unnamed enum to a type, so only the name can tell.

use std::fmt::Write;

use super::declaration::{Declaration, Source};
use super::integers::{Integers, Role, Row, Value};
use crate::Layout;
use crate::types::constant::each;
use crate::types::enums::{enums_in, holds};
use crate::types::layout::{Constant, Kind};
use crate::types::literal::integer_literal;
use crate::types::message::{Message, equal};

/// Stops the compilation if every device sees another value for a constant of an enum in `layout`.
#[track_caller]
pub(super) const fn check(source: &Source, layout: &Layout) {
    if source.integers.rows.is_empty() {
        return;
    }
    match &layout.kind {
        Kind::Scalar(_) | Kind::Vector(..) | Kind::Unknown(_) => {}
        _ if is_callers(source, layout) => {}
        Kind::Alias(name, _, constants @ [_, ..]) => {
            let mut naming = None;
            each!(constant in constants => {
                let Constant { keys: [full, bare], value, .. } = *constant;
                if !source.integers.may_differ(full, value) && !source.integers.may_differ(bare, value) {
                    continue;
                }
                if naming.is_none() {
                    naming = Some(Naming::of(source, layout));
                }
                let mut rows = Counterparts::of(source, constant, naming.expect("it was just set"));
                while let Some(row) = rows.pop() {
                    if let (Value::Known(value), None) = (row.value, row.offset)
                        && value != constant.value
                    {
                        let mut message = Message::new();
                        message.code(row.name).text(" is ").integer(value).text(" at ").text(row.place);
                        message.text(", but `").text(name.text).text("::").text(constant.variant);
                        message.text("` is ").integer(constant.value).text(" in Rust; give both the same value").fail();
                    }
                }
            });
        }
        Kind::Alias(_, inner, _)
        | Kind::Array(inner, _)
        | Kind::Realigned(inner)
        | Kind::Spelled(_, inner, _) => check(source, inner),
        Kind::Record(record) => {
            each!(field in record.fields => { check(source, field.layout) });
        }
    }
}

/// The assertions on what [`check`] cannot decide, which go after the source while its macros last.
///
/// Where only some devices read a definition, a mark that tells so is added to `insertions`.
pub(super) fn assertions(
    declaration: &Declaration,
    insertions: &mut Vec<(usize, String)>,
) -> String {
    let (source, mut text) = (declaration.source, String::new());
    let supplied = source.supplied.iter().map(|supplied| supplied.layout);
    let layouts = declaration.parameters.layouts.iter().copied().chain(supplied);
    for layout in enums_in(layouts, source.type_arguments.1) {
        let naming = Naming::of(source, layout);
        for constant in layout.constants() {
            let mut rows = Counterparts::of(source, constant, naming);
            while let Some(Row { name, value, role, offset, place }) = rows.pop() {
                let (theirs, mut guard) = match (value, role) {
                    (Value::Known(value), _) if value == constant.value => continue,
                    (Value::Known(value), _) => (integer_literal(value), "1".to_owned()),
                    (_, Role::Macro) => (name.into(), format!("defined({name})")),
                    _ => (name.into(), "1".into()),
                };
                if let Some(offset) = offset {
                    insertions.push((offset, format!("#define __cl_read_{offset}\n")));
                    let _ = write!(guard, " && defined(__cl_read_{offset})");
                }
                let (ours, variant) = (constant.value, constant.variant);
                let message = format!(
                    "`{name}` at {place} is not {ours}, as `{layout:?}::{variant}` is in Rust"
                );
                let ours = integer_literal(ours);
                let _ = writeln!(
                    text,
                    "#if {guard}\n_Static_assert(({theirs}) == {ours}, {message:?});\n#endif"
                );
            }
        }
    }
    text
}

/// A type argument arrives without its constants, so the source's names are not about it.
const fn is_callers(source: &Source, layout: &Layout) -> bool {
    each!(argument in source.type_arguments.1 => {
        if argument.fingerprint == layout.fingerprint {
            return true;
        }
    });
    false
}

/// The names that a source can have for the constants of one enum.
#[derive(Clone, Copy)]
enum Naming {
    /// Rust gives the source the constants, so only their exact names stand for them.
    Exact,
    /// Case and underscores may differ.
    Alike,
    /// As `Alike`, and the source has an enum constant with the bare name of every variant.
    Bare,
}

impl Naming {
    const fn of(source: &Source, layout: &Layout) -> Self {
        let mut is_supplied = false;
        each!(supplied in source.supplied => { is_supplied |= holds(supplied.layout, layout) });
        each!(defined in source.defined => {
            is_supplied &= !matches!(layout.name(), Some(name) if equal(name.text, defined.name));
        });
        if is_supplied {
            return Self::Exact;
        }
        each!(constant in layout.constants() => {
            if Counterparts::Variants(source.integers.like(constant.variant)).pop().is_none() {
                return Self::Alike;
            }
        });
        // One name alone can be a coincidence.
        if layout.constants().len() > 1 { Self::Bare } else { Self::Alike }
    }
}

/// The source's definitions of one of Rust's constants, among these rows.
enum Counterparts {
    Called(Integers, &'static str),
    Integers(Integers),
    Variants(Integers),
}

impl Counterparts {
    /// The exact name wins over one that is alike, and that wins over the variant's.
    const fn of(source: &Source, constant: &Constant, naming: Naming) -> Self {
        let rows = source.integers.like(constant.name);
        if matches!(naming, Naming::Exact) || Self::Called(rows, constant.name).pop().is_some() {
            Self::Called(rows, constant.name)
        } else if matches!(naming, Naming::Bare) && rows.rows.is_empty() {
            Self::Variants(source.integers.like(constant.variant))
        } else {
            Self::Integers(rows)
        }
    }

    const fn pop(&mut self) -> Option<Row> {
        loop {
            let (Self::Called(rows, _) | Self::Integers(rows) | Self::Variants(rows)) = self;
            let Some(row) = rows.pop() else { return None };
            let counts = match self {
                Self::Called(_, name) => equal(row.name, name),
                Self::Integers(_) => !matches!(row.value, Value::Any),
                Self::Variants(_) => matches!(row.role, Role::Variant),
            };
            if counts {
                return Some(row);
            }
        }
    }
}
