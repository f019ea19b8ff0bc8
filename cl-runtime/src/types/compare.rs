//! Compares a type that the C source has with the one that Rust declares for it.

use super::constant::each;
use super::layout::{Field, Kind, Layout, Record};
use super::message::{Message, alike};

/// The innermost place at which two types differ.
pub(crate) struct Mismatch<'a> {
    c: &'a Layout,
    rust: &'a Layout,
    /// The C struct, and its field, whose types `c` and `rust` are.
    within: Option<(&'a Record, &'a Field)>,
    difference: Difference,
}

#[derive(Clone, Copy)]
enum Difference {
    Type,
    /// The two names of the field at this position. One side may have run out of fields.
    Name(usize, Option<&'static str>, Option<&'static str>),
    /// What differs, and then its value in C and in Rust.
    Number(&'static str, usize, usize),
    Constant(&'static str, i128, i128),
}

/// Where `rust` differs from `c` in a name, a type, an offset, a size or an alignment.
pub(crate) const fn compare<'a>(c: &'a Layout, rust: &'a Layout) -> Option<Mismatch<'a>> {
    let difference = match (&c.bare().kind, &rust.bare().kind) {
        // On the Rust side it stands in for a struct whose derive has reported an error already.
        (Kind::Unknown(_), _) | (_, Kind::Unknown(_)) => return None,
        (Kind::Scalar(a), Kind::Scalar(b)) => {
            // Whether a C enum is signed depends on its constants, and changes no bit.
            let holds_enum = !c.constants().is_empty() && b.is_integer() && c.size == rust.size;
            match (*a as u8 == *b as u8 || holds_enum, constants(c, rust)) {
                (true, None) => return None,
                (true, Some(difference)) => difference,
                (false, _) => Difference::Type,
            }
        }
        (Kind::Vector(a, m), Kind::Vector(b, n)) if *a as u8 == *b as u8 && *m == *n => {
            return None;
        }
        (Kind::Array(a, None), Kind::Array(b, _)) => return compare(a, b),
        (Kind::Array(a, Some(m)), Kind::Array(b, Some(n))) if *m == *n => return compare(a, b),
        (Kind::Record(a), Kind::Record(b)) if a.is_union == b.is_union => {
            if let Some(mismatch) = fields(c, rust, a, b) {
                return Some(mismatch);
            }
            let align = rust.bare().align;
            if !c.exact || c.size == rust.size && (align == c.align || align == c.bare().align) {
                return None;
            } else if c.size != rust.size {
                Difference::Number("size", c.size, rust.size)
            } else {
                Difference::Number("alignment", c.align, align)
            }
        }
        _ => Difference::Type,
    };
    Some(Mismatch { c, rust, within: None, difference })
}

const fn fields<'a>(
    c: &'a Layout,
    rust: &'a Layout,
    a: &'a Record,
    b: &'a Record,
) -> Option<Mismatch<'a>> {
    let (mut index, mut c_end, mut rust_end) = (0, 0, 0);
    let mut offsets_known = true;
    while index < a.fields.len() || index < b.fields.len() {
        let (c_name, rust_name) = (name_at(a, index), name_at(b, index));
        if !matches!((c_name, rust_name), (Some(c), Some(rust)) if names_agree(c, rust)) {
            let difference = Difference::Name(index, c_name, rust_name);
            return Some(Mismatch { c, rust, within: None, difference });
        }
        let (theirs, ours) = (&a.fields[index], &b.fields[index]);
        if let Some(mut mismatch) = compare(theirs.layout, ours.layout) {
            if mismatch.within.is_none()
                && !matches!(mismatch.difference, Difference::Name(..) | Difference::Number(..))
            {
                mismatch.within = Some((a, theirs));
            }
            return Some(mismatch);
        }
        let (c_offset, rust_offset) = (a.place(theirs, c_end), b.place(ours, rust_end));
        offsets_known &= theirs.layout.exact && theirs.aligned > 0;
        if offsets_known && c_offset != rust_offset {
            let difference = Difference::Number("offset", c_offset, rust_offset);
            return Some(Mismatch { c, rust, within: Some((a, theirs)), difference });
        }
        (index, c_end, rust_end) =
            (index + 1, c_offset + theirs.layout.size, rust_offset + ours.layout.size);
    }
    None
}

const fn name_at(record: &Record, index: usize) -> Option<&'static str> {
    if index < record.fields.len() { Some(record.fields[index].name) } else { None }
}

const fn names_agree(c: &str, rust: &str) -> bool {
    // The fields of a tuple struct have no names of their own, and go by position.
    c.is_empty() == rust.is_empty()
        && (alike(c, rust) || matches!(rust.as_bytes(), [b'_', b'0'..=b'9', ..]))
}

/// A constant that both enums have, with different values.
const fn constants(c: &Layout, rust: &Layout) -> Option<Difference> {
    each!(ours in rust.constants() => {
        each!(theirs in c.constants() => {
            if theirs.value != ours.value && (alike(theirs.name, ours.name) || alike(theirs.name, ours.variant)) {
                return Some(Difference::Constant(theirs.name, theirs.value, ours.value));
            }
        });
    });
    None
}

impl Mismatch<'_> {
    /// Whether the two types differ as wholes, so that naming them says it all.
    pub const fn is_outermost(&self) -> bool {
        self.within.is_none() && matches!(self.difference, Difference::Type)
    }

    pub const fn explain<'m>(&self, message: &'m mut Message) -> &'m mut Message {
        if let Some((record, field)) = self.within {
            whose(message.text("the field ").code(field.name).text(" of "), record);
        } else if let (Kind::Record(record), false) = (&self.c.bare().kind, self.is_outermost()) {
            whose(message, record);
        } else {
            message.text("the type");
        }
        match self.difference {
            Difference::Type => {
                message.text(" is `").c_type(self.c).text("` in C, but `");
                self.suggest(message.rust_type(self.rust).text("` in Rust"))
            }
            Difference::Name(index, c, rust) => {
                field_name(message.text(" has as its field ").number(index + 1).text(" "), c)
                    .text(" in C, but ");
                field_name(message, rust)
                    .text(" in Rust; both need the same fields in the same order, ");
                message.text("and `#[cl(name = \"…\")]` renames one")
            }
            Difference::Number(what, c, rust) => {
                message.text(" has ").text(what).text(" ");
                message.number(c).text(" in C, but ").number(rust);
                message.text(" in Rust; check `packed` and `align` on both sides")
            }
            Difference::Constant(name, c, rust) => {
                message.text(" is an enum whose ").code(name).text(" is ").integer(c);
                message.text(" in C, but ").integer(rust).text(" in Rust")
            }
        }
    }

    /// Names the Rust type that would match, where there is a ready-made one.
    pub const fn suggest<'m>(&self, message: &'m mut Message) -> &'m mut Message {
        if let Kind::Record(_) = self.c.bare().kind {
            return message;
        }
        message.text("; use `").rust_type(self.c).text("`");
        if let (Kind::Vector(_, 3), Kind::Array(_, Some(3))) =
            (&self.c.bare().kind, &self.rust.bare().kind)
        {
            message.text(", which like `").c_type(self.c).text("` takes the room of four");
        }
        message
    }
}

const fn whose(message: &mut Message, record: &Record) {
    if record.name.text.is_empty() {
        message.text(if record.is_union { "the unnamed union" } else { "the unnamed struct" });
    } else {
        message.code(record.name.text);
    }
    if !record.place.is_empty() {
        message.text(" (").text(record.place).text(")");
    }
}

const fn field_name<'m>(message: &'m mut Message, name: Option<&str>) -> &'m mut Message {
    match name {
        None => message.text("nothing"),
        Some(name) if name.is_empty() => message.text("an anonymous member"),
        Some(name) => message.code(name),
    }
}
