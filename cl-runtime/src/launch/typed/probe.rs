//! Asks the compiler whether the types that a source defines are Rust's.
//!
//! The questions are assertions after the source, one to a line. The line of the first error tells
//! which one has failed.

use std::fmt::Write;

use crate::Layout;
use crate::types::layout::{Field, Kind, Record, Scalar};
use crate::types::typedef::c_name;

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

pub(super) struct Probe {
    text: String,
    lines: usize,
    /// For each assertion, its line and what its failure means.
    failures: Vec<(usize, String)>,
}

impl Probe {
    pub fn after(source: &str) -> Self {
        let text = format!("{source}{PROLOGUE}");
        Self { lines: text.lines().count(), text, failures: Vec::new() }
    }

    /// The text to compile, unless nothing was asked.
    pub fn text(&self) -> Option<String> {
        (!self.failures.is_empty()).then(|| format!("{}}}\n", self.text))
    }

    /// What an error in this line means.
    pub fn failure(&self, line: usize) -> Option<&str> {
        self.failures.iter().find(|(at, _)| *at == line).map(|(_, failure)| &**failure)
    }

    /// Asks whether the C type `name` is `rust`.
    pub fn ask(&mut self, name: &str, rust: &Layout) {
        self.undefine(name);
        self.compare(&format!("__typeof__({name})"), name, rust);
    }

    /// `c` is the type for the compiler, and `shown` what the user knows it as.
    fn compare(&mut self, c: &str, shown: &str, rust: &Layout) {
        let differs = format!("`{shown}` is not `{rust:?}`");
        let size = format!("sizeof({c}) == {}", rust.size);
        match rust.bare().kind {
            Kind::Array(element, _) => {
                // A vector can be indexed as well.
                let inner = format!("__typeof__((*({c}*)0)[0])");
                self.assert(&size, differs.clone());
                self.assert(&format!("__cl_is({c}, {inner}[])"), differs);
                self.compare(&inner, &format!("{shown}[0]"), element);
            }
            Kind::Record(record) => {
                self.fields(c, shown, &record, 0);
                let bytes = rust.size;
                self.assert(
                    &size,
                    format!("`{shown}` does not have the {bytes} bytes of `{rust:?}`"),
                );
                if let Some(condition) = has_no_other_field(c, &record, rust.size) {
                    self.assert(&condition, format!("`{shown}` has a field that `{rust:?}` lacks"));
                }
            }
            _ => self.assert(&is_number(c, rust.bare()), differs),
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
            self.assert(
                &format!("__builtin_offsetof({c}, {name}) == {offset}"),
                format!("`{shown}` has no field `{name}` at byte {offset}"),
            );
            self.compare(
                &format!("__typeof__((({c}*)0)->{name})"),
                &format!("{shown}.{name}"),
                layout,
            );
        }
    }

    /// The source may have made the name a macro after the kernel.
    fn undefine(&mut self, name: &str) {
        if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            let _ = writeln!(self.text, "#undef {name}");
            self.lines += 1;
        }
    }

    fn assert(&mut self, condition: &str, failure: String) {
        let _ = writeln!(self.text, "_Static_assert({condition}, \"\");");
        self.lines += 1;
        self.failures.push((self.lines, failure));
    }
}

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
