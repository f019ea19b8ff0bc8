//! Resolves the names in a checked kernel's body that only Rust's types can, in constant evaluation.

use super::declaration::Declaration;
use crate::Layout;
use crate::types::constant::{each, min};
use crate::types::layout::Kind;
use crate::types::message::{Message, equal};

/// Longer names are not offered in place of a misspelled one.
const LONGEST: usize = 48;

/// Stops the compilation if a name is surely not defined.
///
/// `path` is a type or an enum constant, or else a type and the fields that lead to the name. The
/// error is `sentence`, the nearest name, and `excerpt`.
#[track_caller]
pub const fn check_name(declaration: &Declaration, path: &[&str], sentence: &str, excerpt: &str) {
    let [root, fields @ ..] = path else { return };
    let mut search = Search::new(root);
    each!(supplied in declaration.source.supplied => {
        if let Some(wanted) = &supplied.wanted {
            search.offer(wanted.name, Some(supplied.layout));
        }
        search.among_types(supplied.layout);
    });
    each!(field in fields => {
        // The macro has asked about the shorter paths too.
        let (true, Some(layout)) = (search.is_found, search.layout) else { return };
        search = Search::new(field);
        search.among_fields(layout);
    });
    if !search.is_found {
        let mut message = Message::new();
        message.text(sentence);
        if let (Some(nearest), false) = (search.nearest, matches!(sentence.as_bytes(), [.., b'?']))
        {
            message.text("; did you mean ").code(nearest).text("?");
        }
        message.text(excerpt).fail();
    }
}

struct Search<'a> {
    name: &'a str,
    is_found: bool,
    /// The type of what has been found, if that is known.
    layout: Option<&'static Layout>,
    nearest: Option<&'static str>,
    /// A name must take fewer edits than this to be the nearest.
    edits: usize,
}

impl<'a> Search<'a> {
    const fn new(name: &'a str) -> Self {
        Self {
            name,
            is_found: false,
            layout: None,
            nearest: None,
            edits: name.len().div_ceil(3) + 1,
        }
    }

    const fn offer(&mut self, name: &'static str, layout: Option<&'static Layout>) {
        if self.is_found {
        } else if equal(name, self.name) {
            (self.is_found, self.layout) = (true, layout);
        } else if name.len().abs_diff(self.name.len()) < min(self.edits, 3) && name.len() < LONGEST
        {
            let edits = edits(self.name.as_bytes(), name.as_bytes());
            if edits < self.edits {
                (self.nearest, self.edits) = (Some(name), edits);
            }
        }
    }

    /// Looks at the name of a type, and at all types and enum constants inside it.
    const fn among_types(&mut self, layout: &'static Layout) {
        let name = match layout.kind {
            Kind::Record(record) => {
                each!(field in record.fields => { self.among_types(field.layout) });
                record.name
            }
            Kind::Alias(name, inner, constants) => {
                each!(constant in constants => { self.offer(constant.name, None) });
                self.among_types(inner);
                name
            }
            Kind::Array(inner, _) | Kind::Realigned(inner) | Kind::Spelled(_, inner, _) => {
                return self.among_types(inner);
            }
            _ => return,
        };
        // The C name of a generic type goes on after its Rust name.
        let is_generic = !name.types.is_empty() || !name.values.is_empty();
        match self.name.split_at_checked(name.text.len()) {
            Some((start, _)) if is_generic && !self.is_found && equal(start, name.text) => {
                self.is_found = true
            }
            _ => self.offer(name.text, Some(layout)),
        }
    }

    const fn among_fields(&mut self, layout: &'static Layout) {
        match layout.bare().kind {
            Kind::Record(record) => {
                each!(field in record.fields => {
                    match field.name {
                        name if name.is_empty() => self.among_fields(field.layout),
                        name => self.offer(name, Some(field.layout)),
                    }
                });
            }
            Kind::Array(element, _) => self.among_fields(element),
            Kind::Scalar(_) => {}
            // The lanes of a vector are left to the launch.
            _ => self.is_found = true,
        }
    }
}

/// How many letters must be added, dropped or changed to make `b`, which is shorter than [`LONGEST`], of `a`.
const fn edits(a: &[u8], b: &[u8]) -> usize {
    let (mut row, mut column) = ([0; LONGEST], 0);
    while column <= b.len() {
        (row[column], column) = (column, column + 1);
    }
    each!(letter in a => {
        let (mut diagonal, mut column) = (row[0], 1);
        row[0] += 1;
        while column <= b.len() {
            let changed = diagonal + !letter.eq_ignore_ascii_case(&b[column - 1]) as usize;
            diagonal = row[column];
            row[column] = min(changed, min(row[column], row[column - 1]) + 1);
            column += 1;
        }
    });
    row[b.len()]
}
