//! The table of the names that a source gives to integers, which constant evaluation can search.
//!
//! It is one string, since rustc is slow to compile a long list of structs.

use std::cmp::Ordering;

use crate::types::message::equal;

/// Rows of one length, sorted by their names without case and underscores.
///
/// A row has the fields of a `Row` with a space between them, and is padded with spaces.
#[derive(Clone, Copy)]
pub struct Integers {
    /// The length of a row.
    pub width: usize,
    /// The rows.
    pub rows: &'static str,
    /// A hash table of the values that every device sees, since a search of the rows is slow.
    ///
    /// A slot is a name's key and its value, with four little-endian bytes each. The key of a free
    /// slot is 0, and `i32::MIN` stands for a value that does not fit.
    pub slots: &'static [u8],
}

/// One definition of a macro, an enum constant or a constant variable.
pub(super) struct Row {
    pub name: &'static str,
    pub value: Value,
    pub role: Role,
    /// The byte of the source at which it stands, if only some devices read it. Otherwise `always`.
    pub offset: Option<usize>,
    pub place: &'static str,
}

#[derive(Clone, Copy)]
pub(super) enum Value {
    Known(i128),
    /// An `integer` that only the device knows.
    Integer,
    /// It may be `any` C text.
    Any,
}

#[derive(Clone, Copy)]
pub(super) enum Role {
    Macro,
    /// A constant of an enum that is not compared as a type, so it may have a variant's bare name.
    Variant,
    Constant,
}

impl Integers {
    pub(super) const EMPTY: Self = Self { width: 1, rows: "", slots: &[0; 8] };

    /// Whether a name with this `key` may have another value than `value`. If so, the rows decide.
    pub(super) const fn may_differ(&self, key: u32, value: i128) -> bool {
        let (slots, count) = (self.slots, self.slots.len());
        let mut at = key as usize % (count / 8) * 8;
        loop {
            let theirs = slots[at] as u32
                | (slots[at + 1] as u32) << 8
                | (slots[at + 2] as u32) << 16
                | (slots[at + 3] as u32) << 24;
            if theirs == 0 {
                return false;
            } else if theirs == key {
                let known = i32::from_le_bytes([
                    slots[at + 4],
                    slots[at + 5],
                    slots[at + 6],
                    slots[at + 7],
                ]);
                if known as i128 != value || known == i32::MIN {
                    return true;
                }
            }
            at = (at + 8) % count;
        }
    }

    /// The rows whose names are `name`, once case and underscores are ignored.
    pub(super) const fn like(self, name: &str) -> Self {
        let (mut low, mut high) = (0, self.rows.len() / self.width);
        while low < high {
            let middle = (low + high) / 2;
            match self.order(middle, name) {
                Ordering::Less => low = middle + 1,
                _ => high = middle,
            }
        }
        while high * self.width < self.rows.len() && self.order(high, name).is_eq() {
            high += 1;
        }
        Self { rows: self.rows.split_at(high * self.width).0.split_at(low * self.width).1, ..self }
    }

    /// How the name in the row at `index` sorts against `name`.
    const fn order(self, index: usize, name: &str) -> Ordering {
        let (mut row, mut name) =
            (self.rows.as_bytes().split_at(index * self.width).1, name.as_bytes());
        loop {
            (row, name) = match (row, name) {
                ([b'_', row @ ..], name) | (row, [b'_', name @ ..]) => (row, name),
                ([b' ', ..], []) => return Ordering::Equal,
                ([a, row @ ..], [b, name @ ..]) if a.eq_ignore_ascii_case(b) => (row, name),
                ([a, ..], [b, ..]) if a.to_ascii_lowercase() < b.to_ascii_lowercase() => {
                    return Ordering::Less;
                }
                _ => return Ordering::Greater,
            }
        }
    }

    /// Takes the first row off.
    pub(super) const fn pop(&mut self) -> Option<Row> {
        let Some((mut row, rest)) = self.rows.split_at_checked(self.width) else { return None };
        self.rows = rest;
        let (name, value, role, offset) =
            (word(&mut row), word(&mut row), word(&mut row), word(&mut row));
        let value = match i128::from_str_radix(value, 10) {
            Ok(value) => Value::Known(value),
            _ if equal(value, "integer") => Value::Integer,
            _ => Value::Any,
        };
        let role = match role.as_bytes() {
            b"macro" => Role::Macro,
            b"variant" => Role::Variant,
            _ => Role::Constant,
        };
        let offset = match usize::from_str_radix(offset, 10) {
            Ok(offset) => Some(offset),
            Err(_) => None,
        };
        Some(Row { name, value, role, offset, place: row.trim_ascii_end() })
    }
}

/// Takes a word and the space after it off `text`.
const fn word(text: &mut &'static str) -> &'static str {
    let mut end = 0;
    while text.as_bytes()[end] != b' ' {
        end += 1;
    }
    let (word, rest) = text.split_at(end);
    *text = rest.split_at(1).1;
    word
}
