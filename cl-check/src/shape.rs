//! Tells whether two types divide memory alike.

use std::sync::Arc;

use cl_syntax::{Length, Number, Space, Type};

/// A type, as far as a pointer to it is concerned. What an inner pointer points to is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    leaf: Leaf,
    /// How many leaves its arrays have in all.
    count: u64,
    align: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Leaf {
    Number(Number),
    /// The address of the definition.
    Record(usize),
    Pointer(Option<Space>),
    /// A type that Rust is yet to give.
    Open,
}

impl Shape {
    /// It is `None` for a type such as `void`, that divides memory in no way.
    pub fn of(ty: &Type) -> Option<Self> {
        let leaf = match ty.innermost() {
            Type::Record(record) => Leaf::Record(Arc::as_ptr(record).addr()),
            Type::Pointer(pointee) => Leaf::Pointer(pointee.space),
            &Type::Atomic(_, scalar) => Leaf::Number(scalar.into()),
            inner if inner.is_open() => Leaf::Open,
            inner => Leaf::Number(inner.number()?),
        };
        let count = ty.dimensions().into_iter().map(count).fold(1, u64::saturating_mul);
        Some(Self { leaf, count, align: ty.layout().map_or(0, |layout| layout.align) })
    }
}

/// How many elements an array of this length has. One without a length has none.
pub(crate) fn count(length: &Length) -> u64 {
    if let Length::Known(count) = *length { count } else { 0 }
}
