//! A description of a C type that constant evaluation can walk.
//!
//! The derive describes the C that it will write, and `#[cl_kernel]` describes the C that it
//! has read. Offsets are not given but worked out here, by C's rules.

use std::fmt;
use std::ops::Range;

use super::constant::{each, max, min};
use super::fingerprint::{mix, mix_text};
use super::message::Message;

/// The layout of a [`ClType`](crate::ClType) in OpenCL C.
pub struct Layout {
    pub(crate) kind: Kind,
    pub(crate) size: usize,
    pub(crate) align: usize,
    /// How many bytes at its start are initialized in every value.
    pub(crate) initialized: usize,
    /// False if some length or type in it is only known to the device. Its numbers are then void.
    pub(crate) exact: bool,
    pub(crate) has_double: bool,
    /// Whether it holds a vector of `half`, which needs more than `half` as storage does.
    pub(crate) has_half_vector: bool,
    /// A hash of everything above, names included.
    pub(crate) fingerprint: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Scalar(Scalar),
    Vector(Scalar, usize),
    Array(&'static Layout, Option<usize>),
    Record(Record),
    /// Another type at another alignment.
    Realigned(&'static Layout),
    /// A typedef that Rust supplies: a transparent struct, or an enum with its constants.
    Alias(Name, &'static Layout, Constants),
    /// Another type, under the name that the C source has for it.
    Spelled(&'static str, &'static Layout, Constants),
    /// `void`, or a type that only the device knows. Anything matches it.
    Unknown(&'static str),
}

pub(crate) type Constants = &'static [Constant];

/// An enum constant.
pub struct Constant {
    /// Its name in C.
    pub name: &'static str,
    /// Its name without the enum's in front.
    pub variant: &'static str,
    /// The hashes of those two names, by which a source's table of integers is searched.
    pub keys: [u32; 2],
    /// Its value.
    pub value: i128,
}

/// A number type.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each is the C type of that name")]
pub enum Scalar {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

impl Scalar {
    /// Its C name, its Rust name, the stem of its vectors' aliases, and its size.
    pub(crate) const fn facts(self) -> (&'static str, &'static str, &'static str, usize) {
        match self {
            Self::Char => ("char", "i8", "Char", 1),
            Self::Uchar => ("uchar", "u8", "Uchar", 1),
            Self::Short => ("short", "i16", "Short", 2),
            Self::Ushort => ("ushort", "u16", "Ushort", 2),
            Self::Int => ("int", "i32", "Int", 4),
            Self::Uint => ("uint", "u32", "Uint", 4),
            Self::Long => ("long", "i64", "Long", 8),
            Self::Ulong => ("ulong", "u64", "Ulong", 8),
            Self::Half => ("half", "f16", "Half", 2),
            Self::Float => ("float", "f32", "Float", 4),
            Self::Double => ("double", "f64", "Double", 8),
        }
    }

    pub(crate) const fn is_integer(self) -> bool {
        !matches!(self, Self::Half | Self::Float | Self::Double)
    }
}

/// The name of a type, with the generic arguments that set it apart from its siblings.
#[derive(Clone, Copy)]
pub struct Name {
    /// The identifier. Empty for a C struct that has none.
    pub text: &'static str,
    /// The type arguments.
    pub types: &'static [&'static Layout],
    /// The const arguments.
    pub values: &'static [i128],
}

/// A struct or union.
#[derive(Clone, Copy)]
pub struct Record {
    /// Its name.
    pub name: Name,
    /// Whether it is a union.
    pub is_union: bool,
    /// Its members.
    pub fields: &'static [Field],
    /// The most that a field is aligned to.
    pub pack: usize,
    /// The least that the whole is aligned to, or 0 if only the device knows.
    pub aligned: usize,
    /// Where a C file defines it, or empty.
    pub place: &'static str,
}

/// A member of a [`Record`].
pub struct Field {
    /// Its name in C. Empty for an anonymous member.
    pub name: &'static str,
    /// Its type.
    pub layout: &'static Layout,
    /// Whether its type's alignment is ignored.
    pub packed: bool,
    /// The least that it is aligned to, or 0 if only the device knows.
    pub aligned: usize,
}

impl Field {
    /// A field without attributes.
    pub const fn new(name: &'static str, layout: &'static Layout) -> Self {
        Self { name, layout, packed: false, aligned: 1 }
    }

    /// The same field, after markers that have these alignments.
    pub const fn after(self, markers: &[usize]) -> Self {
        Self { aligned: super::align_to::widest(markers), ..self }
    }
}

impl Record {
    pub(crate) const fn align_of(&self, field: &Field) -> usize {
        let natural = if field.packed { 1 } else { field.layout.align };
        min(max(natural, field.aligned), self.pack)
    }

    /// The offset of `field`, if the field before it ends at `end`.
    pub(crate) const fn place(&self, field: &Field, end: usize) -> usize {
        if self.is_union { 0 } else { end.next_multiple_of(self.align_of(field)) }
    }

    /// Each field with its offset.
    pub(crate) fn placed(&self) -> impl Iterator<Item = (&'static Field, usize)> {
        self.fields.iter().scan(0, |end, field| {
            let offset = self.place(field, *end);
            *end = offset + field.layout.size;
            Some((field, offset))
        })
    }
}

impl Layout {
    /// Whether each value of the type has these bytes initialized, which lie inside one of its numbers.
    pub(crate) fn initializes(&self, bytes: Range<usize>) -> bool {
        let inside = |part: &Self, offset| {
            bytes.start >= offset && part.initializes(bytes.start - offset..bytes.end - offset)
        };
        match self.bare().kind {
            _ if bytes.end <= self.initialized => true,
            _ if bytes.end > self.size => false,
            Kind::Array(element, _) => inside(element, bytes.start - bytes.start % element.size),
            Kind::Record(record) if !record.is_union => {
                record.placed().any(|(field, offset)| inside(field.layout, offset))
            }
            _ => false,
        }
    }
}

#[doc(hidden)]
impl Layout {
    pub const fn scalar(scalar: Scalar) -> Self {
        let size = scalar.facts().3;
        Self {
            kind: Kind::Scalar(scalar),
            size,
            align: size,
            initialized: size,
            exact: true,
            has_double: matches!(scalar, Scalar::Double),
            has_half_vector: false,
            fingerprint: mix(1, scalar as u64),
        }
    }

    #[track_caller]
    pub const fn vector(element: &Self, lanes: usize) -> Self {
        let Kind::Scalar(scalar) = element.bare().kind else {
            let mut message = Message::new();
            message.text("the C source makes a vector of `").rust_type(element);
            message.text("`, which is not a scalar").fail()
        };
        let size = element.size * lanes.next_power_of_two();
        Self {
            kind: Kind::Vector(scalar, lanes),
            size,
            align: size,
            initialized: size,
            has_half_vector: matches!(scalar, Scalar::Half),
            fingerprint: mix(mix(2, scalar as u64), lanes as u64),
            ..*element
        }
    }

    #[track_caller]
    pub const fn array(element: &'static Self, length: Option<usize>) -> Self {
        let count = match length {
            Some(0) => panic!("OpenCL C has no arrays of length 0"),
            Some(count) => count,
            None => 1,
        };
        let (size, is_padded) = (element.size * count, element.initialized != element.size);
        Self {
            kind: Kind::Array(element, length),
            size,
            initialized: if is_padded { element.initialized } else { size },
            exact: element.exact && length.is_some(),
            fingerprint: mix(mix(3, element.fingerprint), count as u64),
            ..*element
        }
    }

    /// `inner` at the alignment `align`, which is 0 if only the device knows it.
    pub const fn realigned(inner: &'static Self, align: usize) -> Self {
        Self {
            kind: Kind::Realigned(inner),
            align: max(align, 1),
            exact: inner.exact && align > 0,
            fingerprint: mix(mix(4, inner.fingerprint), align as u64),
            ..*inner
        }
    }

    pub const fn alias(name: Name, target: &'static Self, constants: Constants) -> Self {
        let mut fingerprint = mix(name.fingerprint(), target.fingerprint);
        each!(constant in constants => {
            fingerprint = mix(mix_text(fingerprint, constant.name), constant.value as u64);
        });
        Self { kind: Kind::Alias(name, target, constants), fingerprint, ..*target }
    }

    pub const fn spelled(
        spelling: &'static str,
        target: &'static Self,
        constants: Constants,
    ) -> Self {
        Self { kind: Kind::Spelled(spelling, target, constants), ..*target }
    }

    pub const fn unknown(spelling: &'static str) -> Self {
        Self { kind: Kind::Unknown(spelling), exact: false, ..Self::scalar(Scalar::Char) }
    }

    pub const fn record(record: Record) -> Self {
        let mut layout = Self {
            kind: Kind::Record(record),
            size: 0,
            align: max(record.aligned, 1),
            initialized: if record.is_union { usize::MAX } else { 0 },
            exact: record.aligned > 0,
            has_double: false,
            has_half_vector: false,
            fingerprint: mix(record.name.fingerprint(), record.is_union as u64),
        };
        each!(field in record.fields => {
            let (offset, inner) = (record.place(field, layout.size), field.layout);
            if record.is_union {
                layout.initialized = min(layout.initialized, inner.initialized);
            } else if layout.initialized == offset {
                layout.initialized += inner.initialized;
            }
            layout.size = max(layout.size, offset + inner.size);
            layout.align = max(layout.align, record.align_of(field));
            layout.exact &= inner.exact && field.aligned > 0;
            layout.has_double |= inner.has_double;
            layout.has_half_vector |= inner.has_half_vector;
            layout.fingerprint = mix(mix(mix_text(layout.fingerprint, field.name), inner.fingerprint), offset as u64);
        });
        layout.size = layout.size.next_multiple_of(layout.align);
        layout.fingerprint = mix(layout.fingerprint, layout.align as u64);
        layout
    }

    /// The same union with a marker among its members, through which it can be made of nothing.
    pub const fn with_empty_member(self) -> Self {
        Self { initialized: 0, ..self }
    }

    /// The element under `depth` arrays, or the innermost if there are fewer.
    pub const fn element(&'static self, depth: usize) -> &'static Self {
        match self.bare().kind {
            Kind::Array(element, _) if depth > 0 => element.element(depth - 1),
            _ => self,
        }
    }
}

impl Layout {
    /// The type under every other name and alignment that it has been given.
    pub(crate) const fn bare(&self) -> &Self {
        match self.kind {
            Kind::Realigned(inner) | Kind::Alias(_, inner, _) | Kind::Spelled(_, inner, _) => {
                inner.bare()
            }
            _ => self,
        }
    }

    /// Its constants, if it is an enum.
    pub(crate) const fn constants(&self) -> Constants {
        match self.kind {
            Kind::Realigned(inner) | Kind::Alias(_, inner, []) | Kind::Spelled(_, inner, []) => {
                inner.constants()
            }
            Kind::Alias(_, _, constants) | Kind::Spelled(_, _, constants) => constants,
            _ => &[],
        }
    }

    /// Its name, if Rust would write a typedef for it.
    pub(crate) const fn name(&self) -> Option<&Name> {
        match &self.kind {
            Kind::Record(Record { name, .. }) | Kind::Alias(name, ..) => Some(name),
            _ => None,
        }
    }
}

/// Shows the type by its Rust name.
impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Message::new().rust_type(self).as_str())
    }
}

impl Name {
    /// A name without generic arguments.
    pub const fn new(text: &'static str) -> Self {
        Self { text, types: &[], values: &[] }
    }

    pub(crate) const fn is_generic(&self) -> bool {
        self.types.len() + self.values.len() > 0
    }

    pub(crate) const fn fingerprint(&self) -> u64 {
        let mut hash = mix_text(5, self.text);
        each!(argument in self.types => { hash = mix(hash, argument.fingerprint) });
        each!(value in self.values => { hash = mix(hash, *value as u64) });
        hash
    }
}
