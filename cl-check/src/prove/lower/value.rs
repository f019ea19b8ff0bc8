//! What is known of a value of any type.

use std::rc::Rc;

use cl_syntax::{Tag, Type};

use super::Lowering;
use super::pointer::Pointer;
use crate::prove::Input;
use crate::prove::model::{Id, Kind};
use crate::prove::range::Integer;

/// The fields of a larger struct from memory are not followed.
const LARGEST_STRUCT: u64 = 128;

#[derive(Clone, PartialEq)]
pub(super) enum Value {
    /// Nothing is known, and so each integer that is read from it is a new unknown.
    Opaque,
    /// The node has the value's own type.
    Integer(Id),
    /// The lanes of a vector, the fields of a struct, or those of a [`Pointer`].
    Parts(Rc<[Value]>),
    /// A struct or an array that lies at this offset of a kernel's parameter, as the host has passed it.
    Argument { parameter: usize, offset: usize },
}

/// The type of an integer, or of each lane of a vector of integers.
pub(super) fn lane_type(ty: &Type) -> Option<Integer> {
    let number = ty.number().filter(|number| number.is_integer())?;
    Some(Integer { bits: 8 * number.scalar.size() as u8, is_signed: number.is_signed() })
}

impl Value {
    pub fn integer(&self) -> Option<Id> {
        if let Self::Integer(id) = *self { Some(id) } else { None }
    }

    pub fn part(&self, index: usize) -> Option<&Self> {
        if let Self::Parts(parts) = self { parts.get(index) } else { None }
    }

    /// One integer, or a vector of them.
    pub fn of_lanes(lanes: &[Id]) -> Self {
        match lanes {
            &[only] => Self::Integer(only),
            _ => Self::Parts(lanes.iter().copied().map(Self::Integer).collect()),
        }
    }

    /// Its integers, if it is one or a vector of them.
    pub fn lanes(&self) -> Option<Vec<Id>> {
        match self {
            Self::Parts(parts) => parts.iter().map(Self::integer).collect(),
            _ => Some(vec![self.integer()?]),
        }
    }

    /// The field, the element or the lane with this index, of a value of type `ty`.
    pub fn select(&self, ty: &Type, index: usize) -> Self {
        let &Self::Argument { parameter, offset } = self else {
            return self.part(index).cloned().unwrap_or(Self::Opaque);
        };
        let within = match ty.unaligned() {
            // The host need not have initialized all of a union.
            Type::Record(record) if record.kind != Tag::Union => {
                record.layout.as_ref().map(|(_, offsets)| offsets[index])
            }
            Type::Array(element, _) => element.layout().map(|layout| layout.size * index as u64),
            _ => None,
        };
        within.map_or(Self::Opaque, |within| Self::Argument {
            parameter,
            offset: offset + within as usize,
        })
    }

    /// The same value, with the part at the end of `path` replaced.
    pub fn with(&self, path: &[usize], new: Self) -> Self {
        match (self, path) {
            (_, []) => new,
            (Self::Parts(parts), &[index, ref rest @ ..]) if index < parts.len() => {
                let mut parts = parts.to_vec();
                parts[index] = parts[index].with(rest, new);
                Self::Parts(parts.into())
            }
            _ => Self::Opaque,
        }
    }

    /// Visits the integers that two values have at the same place.
    pub fn pair(&self, other: &Self, visit: &mut impl FnMut(Id, Option<Id>)) {
        match self {
            &Self::Integer(id) => visit(id, other.integer()),
            Self::Parts(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    part.pair(other.part(index).unwrap_or(&Self::Opaque), visit);
                }
            }
            _ => {}
        }
    }
}

impl Lowering<'_> {
    /// `value` with a node for each of its integers, so that all later uses of one are the same node.
    pub(super) fn concrete(&mut self, value: Value, ty: &Type) -> Value {
        match (&value, lane_type(ty), ty.unaligned()) {
            (Value::Opaque | Value::Argument { .. }, Some(lane), _) => {
                let (count, size) =
                    (ty.number().map_or(1, |number| number.lanes), usize::from(lane.bits / 8));
                let each = (0..usize::from(count)).map(|index| match value {
                    Value::Argument { parameter, offset } if !ty.is_bool() => {
                        let input =
                            Input::Integer { parameter, offset: offset + index * size, size };
                        self.build.node(Kind::Input(input), lane)
                    }
                    _ => self.build.unknown(lane, true),
                });
                Value::of_lanes(&Vec::from_iter(each))
            }
            (Value::Opaque, _, Type::Pointer(_)) => Pointer::unknown(&mut self.build).into(),
            (Value::Opaque, _, Type::Record(record))
                if record.kind != Tag::Union
                    && ty
                        .layout()
                        .is_some_and(|layout| (1..=LARGEST_STRUCT).contains(&layout.size)) =>
            {
                self.effort += record.fields.len();
                Value::Parts(
                    record
                        .fields
                        .iter()
                        .map(|field| self.concrete(Value::Opaque, &field.ty))
                        .collect(),
                )
            }
            (Value::Argument { .. }, _, Type::Record(_) | Type::Array(..)) => value,
            (Value::Argument { .. }, ..) => Value::Opaque,
            _ => value,
        }
    }

    /// A value like `value`, with a new unknown in place of each integer.
    pub(super) fn changing(&mut self, value: &Value) -> Value {
        match value {
            &Value::Integer(id) => {
                let node = &self.build.model[id];
                Value::Integer(self.build.unknown(node.ty, node.is_data))
            }
            Value::Parts(parts) => {
                Value::Parts(parts.iter().map(|part| self.changing(part)).collect())
            }
            _ => Value::Opaque,
        }
    }
}
