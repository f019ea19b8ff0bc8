//! Asks the compiler whether the types that a run-time program defines are Rust's.
//!
//! Nothing has read such a program, so the questions go by Rust's field names. They are assertions
//! after the source, one to a line, and the line of the first error tells which one has failed.

use cl_syntax::{Assertions, names};

use crate::Layout;
use crate::types::layout::{Field, Kind, Record, Scalar};
use crate::types::message::c_name;

/// An enum without negative values is compatible with `uint` as `uint` is, but with no other enum.
const PROLOGUE: &str = "
enum __cl_other { __cl_other_value };
#define __cl_is __builtin_types_compatible_p
#define __cl_is_enum(T) (__cl_is(T, uint) && !__cl_is(T, enum __cl_other))
#if __OPENCL_C_VERSION__ >= 200
#define __cl_is_atomic __cl_is
#else
#define __cl_is_atomic(T, A) 0
#endif
void __cl_probe(void) {
";

pub(crate) struct Probe {
    /// The source and the [`PROLOGUE`].
    start: String,
    claims: Assertions,
}

impl Probe {
    pub fn after(source: &str) -> Self {
        Self { start: format!("{source}{PROLOGUE}"), claims: Assertions::new(|_| "\"\"".into()) }
    }

    /// The text to compile, unless nothing was asked.
    pub fn text(&self) -> Option<String> {
        let claims = self.claims.text();
        (!claims.is_empty()).then(|| format!("{}{claims}}}\n", self.start))
    }

    /// What an error in this line of the text means.
    pub fn failure(&self, line: usize) -> Option<&str> {
        self.claims.subject_at(line.checked_sub(self.start.lines().count())?)
    }

    /// Asks whether the C type `name` is `rust`.
    pub fn ask(&mut self, name: &str, rust: &Layout) {
        self.undefine(name);
        self.compare(&format!("__typeof__({name})"), name, rust);
    }

    /// `c` is the type as the compiler is to see it, and `shown` as the user knows it.
    fn compare(&mut self, c: &str, shown: &str, rust: &Layout) {
        let (differs, size) = (format!("`{shown}` is not `{rust:?}`"), rust.size);
        match rust.bare().kind {
            Kind::Array(element, _) => {
                let inner = format!("__typeof__((*({c}*)0)[0])");
                self.claims.size(c, size, &differs);
                // A vector can be indexed too, so this tells it from an array.
                self.claims.holds(&format!("__cl_is({c}, {inner}[])"), &differs);
                self.compare(&inner, &format!("{shown}[0]"), element);
            }
            Kind::Record(record) => {
                self.fields(c, shown, &record, 0);
                let failure = format!("`{shown}` does not have the {size} bytes of `{rust:?}`");
                self.claims.size(c, size, &failure);
                if let Some(condition) = has_no_other_field(c, &record, size) {
                    let failure = format!("`{shown}` has a field that `{rust:?}` lacks");
                    self.claims.holds(&condition, &failure);
                }
            }
            _ => self.claims.holds(&is_number(c, rust.bare()), &differs),
        }
    }

    fn fields(&mut self, c: &str, shown: &str, record: &Record, base: usize) {
        for (&Field { name, layout, .. }, offset) in record.placed() {
            let offset = base + offset;
            if let (Kind::Record(anonymous), "") = (layout.kind, name) {
                self.fields(c, shown, &anonymous, offset);
                continue;
            }
            self.undefine(name);
            let failure = format!("`{shown}` has no field `{name}` at byte {offset}");
            self.claims.offset(c, name, offset, &failure);
            let member = format!("__typeof__((({c}*)0)->{name})");
            self.compare(&member, &format!("{shown}.{name}"), layout);
        }
    }

    /// The source may have made `name` a macro after the kernel, which would change the question.
    fn undefine(&mut self, name: &str) {
        if names::is_identifier(name) {
            self.claims.line(&format!("#undef {name}"));
        }
    }
}

/// A condition that holds if the C type `c` is the number or the vector `rust`, under any name.
fn is_number(c: &str, rust: &Layout) -> String {
    let name = c_name(rust);
    let atomic = format!("__cl_is_atomic({c}, atomic_{name})");
    let others = match rust.kind {
        Kind::Scalar(Scalar::Char) => format!("__cl_is({c}, signed char)"),
        Kind::Scalar(Scalar::Int) => format!("__cl_is_enum({c}) || {atomic}"),
        Kind::Scalar(Scalar::Uint | Scalar::Float) => atomic,
        _ => "0".into(),
    };
    format!("__cl_is({c}, {name}) || {others}")
}

/// A condition that fails if C has a field where Rust has padding. There is none if Rust has no padding.
///
/// An array is given a value for each of Rust's fields and then one more. That starts a second
/// element only if the first has no field left.
fn has_no_other_field(c: &str, record: &Record, size: usize) -> Option<String> {
    let filled: usize = record.fields.iter().map(|field| field.layout.size).sum();
    let first = record.fields.iter().position(|field| !field.name.is_empty())?;
    let values = record.fields[first..].iter().map(|field| match field.layout.bare() {
        Layout { kind: Kind::Scalar(_), .. } => "0, ".into(),
        vector @ Layout { kind: Kind::Vector(..), .. } => format!("({})(0), ", c_name(vector)),
        _ => String::from("{}, "),
    });
    let (name, values) = (record.fields[first].name, String::from_iter(values));
    (!record.is_union && filled < size)
        .then(|| format!("sizeof(({c}[]){{ [0].{name} = {values}{{}} }}) == 2 * sizeof({c})"))
}
