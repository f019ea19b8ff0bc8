//! Names types, and defines those that are not built in.
//!
//! In memory, a `bool` is a `uchar` and a vector of three lanes has four, so that every pattern of bits
//! is a value. An array is a struct around its elements, so that it can be assigned.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use cl_syntax::tree::Span;
use cl_syntax::{Layout, Number, Record, Space, Tag, Type};

use super::identifier;
use crate::shape::count;
use crate::{Result, refuse};

#[derive(Default)]
pub(super) struct Types {
    /// The typedefs, each after those that it needs.
    pub definitions: String,
    /// The name of each typedef, by its text.
    names: HashMap<String, String>,
    records: HashMap<*const Record, String>,
}

pub(super) fn layout(ty: &Type, span: Span) -> Result<Layout> {
    match ty.layout() {
        Some(layout) => Ok(layout),
        None => refuse(span, format!("the layout of `{ty}` is not known")),
    }
}

/// The qualifier of an address space, with a blank after it.
pub(super) fn qualifier(space: Option<Space>) -> &'static str {
    space.map_or("", |space| ["global ", "constant ", "local "][space as usize])
}

pub(super) fn field_name(record: &Record, index: usize) -> String {
    identifier('m', index, &record.fields[index].name)
}

/// Whether a value of this type is a struct or a union in the text, as arrays and pointers are too.
pub(super) fn is_aggregate(ty: &Type) -> bool {
    matches!(ty.unaligned(), Type::Record(_) | Type::Array(..) | Type::Pointer(_))
}

/// Code for the value that a `ty` starts with. `name` is the printed type.
pub(super) fn zero(ty: &Type, name: &str) -> String {
    if is_aggregate(ty) { format!("({name}){{}}") } else { "0".into() }
}

/// `code`, which is a value of type `ty`, as memory holds it.
pub(super) fn to_memory(code: String, ty: &Type) -> String {
    match ty.number() {
        Some(Number { scalar, lanes: 3 }) => format!("({0}4)({code}, ({0})0)", scalar.name()),
        _ => code,
    }
}

/// The value of type `ty` that the memory `lvalue` holds.
pub(super) fn from_memory(lvalue: &str, ty: &Type) -> String {
    match ty.number() {
        _ if ty.is_bool() => format!("({lvalue} != 0)"),
        Some(Number { lanes: 3, .. }) => format!("{lvalue}.s012"),
        _ => lvalue.into(),
    }
}

impl Types {
    /// The type of a value.
    pub fn of_value(&mut self, ty: &Type, span: Span) -> Result<String> {
        match ty.number() {
            Some(number) => Ok(number.to_string()),
            None => self.in_memory(ty.unaligned(), span),
        }
    }

    /// The type of a variable, an element or a field.
    pub fn in_memory(&mut self, ty: &Type, span: Span) -> Result<String> {
        Ok(match (ty, ty.number()) {
            (Type::Aligned(inner, _), _) if ty.holds_pointers() => self.in_memory(inner, span)?,
            (Type::Aligned(inner, _), _) => {
                let (inner, align) = (self.in_memory(inner, span)?, layout(ty, span)?.align);
                self.typedef(format!("{inner} __attribute__((aligned({align})))"))
            }
            (_, Some(number)) => {
                Number { lanes: number.lanes.next_power_of_two(), ..number }.to_string()
            }
            (Type::Void, _) => "void".into(),
            (Type::Atomic(_, scalar), _) => scalar.name().into(),
            // Asynchronous copies are printed as loops, so an event holds nothing.
            (&Type::EVENT, _) => "ulong".into(),
            (Type::Pointer(pointee), _) => {
                format!("{}_pointer", pointee.space.map_or("plain", Space::keyword))
            }
            (Type::Array(element, length), _) => {
                let (own, all) = (layout(element, span)?, layout(ty, span)?);
                if own.size * count(length) != all.size || !own.size.is_multiple_of(own.align) {
                    return refuse(
                        span,
                        format!("the elements of `{ty}` are smaller than their alignment"),
                    );
                }
                let element = self.in_memory(element, span)?;
                self.typedef(match count(length) {
                    // Intel's compiler refuses an array of length 0, and Rusticl's ends the process.
                    0 => format!("struct __attribute__((aligned({}))) {{}}", own.align),
                    count => format!("struct {{ {element} e[{count}]; }}"),
                })
            }
            (Type::Record(record), _) => self.record(record, layout(ty, span)?, span)?,
            _ => {
                return refuse(
                    span,
                    format!("the type `{ty}` is not defined, or cannot be in memory"),
                );
            }
        })
    }

    /// The type for an access that may see memory of any other type.
    pub fn aliasing(&mut self, ty: &Type, span: Span) -> Result<String> {
        let name = self.in_memory(ty, span)?;
        Ok(self.typedef(format!("{name} __attribute__((may_alias))")))
    }

    /// Code for the size of a type. A holder is larger than in the source, since its pointers are.
    pub fn size(&mut self, ty: &Type, span: Span) -> Result<String> {
        Ok(match ty {
            Type::Void => "1UL".into(),
            _ if ty.holds_pointers() => format!("(ulong)sizeof({})", self.in_memory(ty, span)?),
            _ => format!("{}UL", layout(ty, span)?.size),
        })
    }

    pub fn typedef(&mut self, text: String) -> String {
        let next = self.names.len();
        let name = self.names.entry(text).or_insert_with_key(|text| {
            let _ = writeln!(self.definitions, "typedef {text} type{next};");
            format!("type{next}")
        });
        name.clone()
    }

    fn record(&mut self, record: &Arc<Record>, whole: Layout, span: Span) -> Result<String> {
        if let Some(name) = self.records.get(&Arc::as_ptr(record)) {
            return Ok(name.clone());
        }
        let offsets = record.layout.as_ref().map_or(&[][..], |(_, offsets)| offsets);
        // No other type ever sees a holder's bytes, so its layout is left to the compiler.
        let is_fixed = !record.fields.iter().any(|field| field.ty.holds_pointers());
        let padding = |from: u64, to: u64| {
            if is_fixed && from < to {
                format!("uchar pad{from}[{}]; ", to - from)
            } else {
                String::new()
            }
        };
        let (mut members, mut end, mut is_packed) = (String::new(), 0, false);
        if record.kind == Tag::Union {
            // An initializer zeroes only the first member.
            (members, end) = (padding(0, whole.size), whole.size);
        }
        for ((index, field), &offset) in record.fields.iter().enumerate().zip(offsets) {
            let (own, ty) = (layout(&field.ty, span)?, self.in_memory(&field.ty, span)?);
            let volatile = if field.is_volatile && is_fixed { "volatile " } else { "" };
            let name = field_name(record, index);
            let member = format!("{}{volatile}{ty} {name}; ", padding(end, offset));
            members += &match record.kind == Tag::Union && own.size < whole.size {
                // In a constant, the bytes past the initialized member would be undefined.
                true => format!(
                    "struct __attribute__((packed, aligned({}))) \
                     {{ {member}uchar pad_{name}[{}]; }}; ",
                    whole.align,
                    whole.size - own.size
                ),
                false => member,
            };
            is_packed |= !offset.is_multiple_of(own.align) || own.align > whole.align;
            end = end.max(offset + own.size);
        }
        members += &padding(end, whole.size);
        let packed = if is_packed && is_fixed { "packed, " } else { "" };
        let name = self.typedef(format!(
            "{} __attribute__(({packed}aligned({}))) {{ {members}}}",
            record.kind.keyword(),
            whole.align
        ));
        if is_fixed {
            let _ = writeln!(
                self.definitions,
                "_Static_assert(sizeof({name}) == {}, \"the device lays out a struct otherwise\");",
                whole.size
            );
        }
        self.records.insert(Arc::as_ptr(record), name.clone());
        Ok(name)
    }
}
