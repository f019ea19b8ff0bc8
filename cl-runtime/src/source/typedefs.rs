//! Writes the C definitions of Rust's types.

use std::fmt::Write;

use super::assertions;
use super::union_member::padding_free_member;
use crate::ClType;
use crate::types::layout::{Constants, Field, Kind, Layout, Name, Record};
use crate::types::literal::integer_literal;
use crate::types::message::c_name;
use crate::types::namespace::{Defined, is_callers};

/// The OpenCL C that defines `T`, after the definitions that it depends on.
///
/// ```
/// use cl_runtime::prelude::*;
///
/// #[derive(Clone, Copy, ClStruct)]
/// #[repr(C)]
/// struct Ray { origin: Float3, hits: [u32; 2] }
///
/// assert_eq!(
///     cl_runtime::typedef::<Ray>(),
///     "typedef struct Ray {\n    float3 origin;\n    uint hits[2];\n} Ray;\n",
/// );
/// ```
pub fn typedef<T: ClType>() -> String {
    let mut writer = Typedefs::new(&[], &[], false);
    writer.spell(T::LAYOUT);
    writer.early
}

/// The name under which a source wants a type.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// The identifier.
    pub name: &'static str,
    /// `struct`, `union` or `enum`, if the source uses the name as a tag.
    pub tag: Option<&'static str>,
    /// The source has a typedef of that name already, so only the tag may be defined.
    pub tag_only: bool,
}

/// A type as a declaration has it: the text before the name, and the text after it.
#[derive(Clone)]
pub(crate) struct Spelling {
    pub base: String,
    pub dimensions: String,
    /// It rests on a type that the source defines.
    late: bool,
}

/// Who has chosen a type: the kernel's author, or a caller of a generic kernel. A caller's type gets
/// reserved names and no enum constants, so that it cannot change what the author's source means.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Author,
    Caller,
}

/// The definitions of one program. Each type is written once, after the types that it holds.
pub(crate) struct Typedefs<'a> {
    /// Definitions that can go in front of the source.
    pub early: String,
    /// Definitions that must come after one in the source.
    pub late: String,
    /// Each C type of the source that stands in for a Rust type of the same name, with that Rust type.
    pub borrowed: Vec<(&'static Defined, &'a Layout)>,
    /// The first name that the source has for each type.
    pub wanted: Vec<(Wanted, &'a Layout)>,
    written: Vec<(u64, Owner, Spelling)>,
    defined: &'static [Defined],
    callers: &'a [&'a Layout],
    with_assertions: bool,
}

impl<'a> Typedefs<'a> {
    /// `defined` has the types that the source defines itself, and `callers` the type arguments.
    pub fn new(
        defined: &'static [Defined],
        callers: &'a [&'a Layout],
        with_assertions: bool,
    ) -> Self {
        Self {
            early: String::new(),
            late: String::new(),
            borrowed: Vec::new(),
            wanted: Vec::new(),
            written: Vec::new(),
            defined,
            callers,
            with_assertions,
        }
    }

    /// Defines `layout` and its parts unless that is done, and returns how to refer to it.
    pub fn spell(&mut self, layout: &'a Layout) -> Spelling {
        self.part(layout, &Name::new(""), Owner::Author)
    }

    /// Defines `layout` under the name that the source uses.
    pub fn supply(&mut self, wanted: Wanted, layout: &'a Layout) {
        let spelling = self.spell(layout);
        if spelling.base.rsplit(' ').next() == Some(wanted.name) {
            return;
        }
        if wanted.tag.is_some() {
            // A tag cannot be another name for a type, so it gets a definition of its own.
            self.define(layout.bare(), wanted, Owner::Author);
        } else {
            let Spelling { base, dimensions, late } = spelling;
            let _ = writeln!(self.output(late), "typedef {base} {}{dimensions};", wanted.name);
        }
    }

    /// One token for a type that a macro stands for.
    pub fn token(&mut self, layout: &'a Layout) -> String {
        if self.callers.iter().any(|caller| caller.fingerprint == layout.fingerprint) {
            return self.callers_type(layout).base;
        }
        let spelling = self.spell(layout);
        if let Kind::Scalar(_) | Kind::Vector(..) = layout.bare().kind {
            return c_name(layout.bare());
        }
        if spelling.dimensions.is_empty() && !spelling.base.contains(' ') {
            return spelling.base;
        }
        let name = format!("__cl_type_{:x}", layout.fingerprint);
        let Spelling { base, dimensions, late } = spelling;
        let line = format!("typedef {base} {name}{dimensions};\n");
        if !self.output(late).contains(&line) {
            self.output(late).push_str(&line);
        }
        name
    }

    fn output(&mut self, late: bool) -> &mut String {
        if late { &mut self.late } else { &mut self.early }
    }

    /// A type argument. An array is wrapped, because C would pass and assign it as a pointer.
    pub fn callers_type(&mut self, layout: &'a Layout) -> Spelling {
        let spelling = self.part(layout.bare(), &Name::new(""), Owner::Caller);
        if spelling.dimensions.is_empty() {
            return spelling;
        }
        let base = format!("__cl_array_{:x}", layout.bare().fingerprint);
        let line = format!(
            "typedef struct {{ {} value{}; }} {base};\n",
            spelling.base, spelling.dimensions
        );
        if !self.early.contains(&line) {
            self.early.push_str(&line);
        }
        Spelling { base, dimensions: String::new(), late: false }
    }

    /// Spells `layout`, which is a part of the type called `whole`.
    fn part(&mut self, layout: &'a Layout, whole: &Name, owner: Owner) -> Spelling {
        if owner == Owner::Author && is_callers(layout, whole, self.callers) {
            return self.callers_type(layout);
        }
        match (layout.kind, layout.name()) {
            (Kind::Array(element, length), _) => {
                let inner = self.part(element, whole, owner);
                Spelling {
                    dimensions: format!("[{}]{}", length.unwrap_or(1), inner.dimensions),
                    ..inner
                }
            }
            (Kind::Realigned(inner), _) => self.part(inner, whole, owner),
            (Kind::Alias(_, inner, _), _) if owner == Owner::Caller => {
                self.part(inner, whole, owner)
            }
            (_, Some(name)) => {
                let is_same = |(known, by, _): &&(u64, Owner, _)| {
                    (*known, *by) == (layout.fingerprint, owner)
                };
                if let Some((.., spelling)) = self.written.iter().find(is_same) {
                    return spelling.clone();
                }
                let spelling = self.introduce(layout, name, owner);
                self.written.push((layout.fingerprint, owner, spelling.clone()));
                spelling
            }
            _ => Spelling { base: c_name(layout), dimensions: String::new(), late: false },
        }
    }

    /// Chooses the name of a type that is met for the first time, and defines it.
    fn introduce(&mut self, layout: &'a Layout, name: &Name, owner: Owner) -> Spelling {
        if owner == Owner::Caller {
            return self.write(
                layout,
                &format!("__cl_struct_{:x}", layout.fingerprint),
                false,
                owner,
            );
        }
        if let Some(&(wanted, _)) =
            self.wanted.iter().find(|(_, wanted)| wanted.fingerprint == layout.fingerprint)
        {
            return self.define(layout, wanted, owner);
        }
        if let Some(defined) =
            Defined::matching(self.defined, name.text, layout).filter(|_| !name.is_generic())
        {
            self.borrowed.push((defined, layout));
            return Spelling {
                base: defined.spelling.into(),
                dimensions: String::new(),
                late: true,
            };
        }
        let mut name = mangled(layout, self.callers);
        while self.written.iter().any(|(.., spelling)| spelling.base == name) {
            name.push('_');
        }
        self.write(layout, &name, false, owner)
    }

    fn define(&mut self, layout: &'a Layout, wanted: Wanted, owner: Owner) -> Spelling {
        // A transparent wrapper has no tag, but the struct inside it can.
        let is_struct = matches!(wanted.tag, Some("struct" | "union"));
        self.write(
            if is_struct { layout.bare() } else { layout },
            wanted.name,
            wanted.tag_only,
            owner,
        )
    }

    fn write(&mut self, layout: &'a Layout, name: &str, tag_only: bool, owner: Owner) -> Spelling {
        let mut late = false;
        let mut base = name.to_owned();
        let mut text = String::new();
        match &layout.kind {
            Kind::Record(record) => {
                let definition = self.record(record, name, "", owner, &mut late);
                if tag_only {
                    base = format!("{} {name}", keyword(record));
                    let _ = writeln!(text, "{definition};");
                } else {
                    let _ = writeln!(text, "typedef {definition} {name};");
                }
                if self.with_assertions {
                    text += assertions::of_typedef(&base, name, layout).text();
                }
            }
            Kind::Alias(whole, inner, constants) => {
                let inner = self.part(inner, whole, owner);
                late = inner.late;
                if tag_only {
                    base = inner.base;
                } else {
                    let _ = writeln!(text, "typedef {} {name}{};", inner.base, inner.dimensions);
                }
                enumeration(&mut text, name, constants);
            }
            _ => {}
        }
        self.output(late).push_str(&text);
        Spelling { base, dimensions: String::new(), late }
    }

    fn record(
        &mut self,
        record: &'a Record,
        tag: &str,
        indent: &str,
        owner: Owner,
        late: &mut bool,
    ) -> String {
        let mut text = keyword(record).to_owned();
        if record.pack == 1 {
            text.push_str(" __attribute__((packed))");
        }
        if record.aligned > 1 {
            let _ = write!(text, " __attribute__((aligned({})))", record.aligned);
        }
        let _ = writeln!(text, "{}{tag} {{", if tag.is_empty() { "" } else { " " });
        let inner_indent = format!("{indent}    ");
        if let Some(member) = padding_free_member(record).filter(|_| owner == Owner::Caller) {
            let _ = writeln!(text, "{inner_indent}{member};");
        }
        for field in record.fields {
            let declaration = match &field.layout.kind {
                Kind::Record(inner) if field.name.is_empty() => {
                    self.record(inner, "", &inner_indent, owner, late)
                }
                _ => {
                    let spelling = self.part(field.layout, &record.name, owner);
                    *late |= spelling.late;
                    format!(
                        "{} {}{}{}",
                        spelling.base,
                        field.name,
                        spelling.dimensions,
                        realignment(record, field)
                    )
                }
            };
            let _ = writeln!(text, "{inner_indent}{declaration};");
        }
        text + indent + "}"
    }
}

fn keyword(record: &Record) -> &'static str {
    if record.is_union { "union" } else { "struct" }
}

/// An identifier for a type: `Pair<f32, 3>` is `Pair_float_3`. A caller's names stay out of it.
fn mangled(layout: &Layout, callers: &[&Layout]) -> String {
    let mangled = |inner: &Layout| match inner.name() {
        Some(_) if callers.iter().any(|caller| caller.fingerprint == inner.fingerprint) => {
            format!("{:x}", inner.fingerprint)
        }
        _ => mangled(inner, callers),
    };
    match (layout.kind, layout.name()) {
        (_, Some(name)) => {
            let types = name.types.iter().map(|argument| mangled(argument));
            let values = name.values.iter().map(|value| value.to_string().replace('-', "m"));
            types.chain(values).fold(name.text.to_owned(), |all, one| all + "_" + &one)
        }
        (Kind::Array(element, length), _) => {
            format!("{}x{}", mangled(element), length.unwrap_or(1))
        }
        (Kind::Realigned(inner), _) => format!("unaligned_{}", mangled(inner)),
        _ => c_name(layout),
    }
}

/// The attribute for a field that is less aligned than the type that C is given for it.
fn realignment(record: &Record, field: &Field) -> String {
    let mut spelled = field.layout;
    while let Kind::Array(inner, _) | Kind::Realigned(inner) | Kind::Alias(_, inner, _) =
        spelled.kind
    {
        spelled = inner;
    }
    match record.align_of(field) {
        align if record.pack == 1 || align == spelled.align => String::new(),
        1 => " __attribute__((packed))".into(),
        align => format!(" __attribute__((packed, aligned({align})))"),
    }
}

fn enumeration(text: &mut String, name: &str, constants: Constants) {
    if constants.is_empty() {
        return;
    }
    let _ = writeln!(text, "enum {name} {{");
    for constant in constants {
        let _ = writeln!(text, "    {} = {},", constant.name, integer_literal(constant.value));
    }
    text.push_str("};\n");
}
