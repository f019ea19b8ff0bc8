//! Compares the constants of Rust's enums with those that a source has under the same names.
//!
//! C does not tie a macro or a constant of an unnamed enum to a type, so only the name can tell.

use cl_syntax::Assertions;

use super::declaration::{Declaration, DeclaredSource};
use super::integers::{Integers, Role, Row, Value};
use crate::Layout;
use crate::source::Assembler;
use crate::types::constant::each;
use crate::types::enums::{enums_in, holds};
use crate::types::layout::{Constant, Kind};
use crate::types::literal::integer_literal;
use crate::types::message::{Message, equal};

/// Stops the compilation if every device sees another value for a constant of an enum in `layout`.
#[track_caller]
pub(super) const fn check(source: &DeclaredSource, layout: &Layout) {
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

/// The assertions on the constants that [`check`] cannot decide, since they depend on the device.
///
/// They go after the source, before its macros are undefined. If only some devices read a
/// definition, a marker macro is inserted beside it, and the assertion is made only under that marker.
pub(super) fn assertions(declaration: &Declaration, assembler: &mut Assembler) -> Assertions {
    let (source, mut out) = (declaration.source, Assertions::new(|subject| format!("{subject:?}")));
    let supplied = source.supplied.iter().map(|supplied| supplied.layout);
    let layouts = declaration.layouts.iter().copied().chain(supplied);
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
                    assembler.insert(offset, format!("#define __cl_read_{offset}\n"));
                    guard += &format!(" && defined(__cl_read_{offset})");
                }
                let (ours, variant) = (constant.value, constant.variant);
                let message = format!(
                    "`{name}` at {place} is not {ours}, as `{layout:?}::{variant}` is in Rust"
                );
                out.line(&format!("#if {guard}"));
                out.value(&theirs, &integer_literal(ours), &message);
                out.line("#endif");
            }
        }
    }
    out
}

/// Whether `layout` is a type argument. C gets none of such a type's constants, so a name in the
/// source cannot stand for one.
const fn is_callers(source: &DeclaredSource, layout: &Layout) -> bool {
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
    const fn of(source: &DeclaredSource, layout: &Layout) -> Self {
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

/// The source's definitions that stand for one of Rust's constants.
enum Counterparts {
    /// The rows that have exactly this name.
    Called(Integers, &'static str),
    /// The rows that are known to be integers.
    Integers(Integers),
    /// The rows that are constants of a C enum.
    Variants(Integers),
}

impl Counterparts {
    /// For `Phase::Solid`, a `Phase_Solid` wins over a `PHASE_SOLID`, and that wins over a bare `SOLID`.
    const fn of(source: &DeclaredSource, constant: &Constant, naming: Naming) -> Self {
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
