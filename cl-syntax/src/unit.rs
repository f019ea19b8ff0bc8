//! The top-level declarations of one reading of a source.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::{Access, Enum, Foreign, Length, Named, Passing, Place, Qualified, Scalar, Space, Type};

/// The name of the parameter that stands for the result of [`Settings::function`](crate::Settings::function).
pub const RESULT: &str = "return";

/// What a source declares. Offsets are bytes into [`Source::text`](crate::Source::text).
#[derive(Debug, Default)]
pub struct Unit {
    /// The kernels that have a body, in order.
    pub kernels: Vec<Kernel>,
    /// The typedefs and tags, in order.
    pub definitions: Vec<Definition>,
    /// The enums, named or not, in order.
    pub enums: Vec<Arc<Enum>>,
    /// The variables.
    pub variables: Vec<Arc<str>>,
    /// The types that are used outside function bodies and not defined, with their first use.
    pub foreign: Vec<(Foreign, Place)>,
    /// For each identifier, the offset of the first declaration that holds it, body included.
    pub mentions: HashMap<Arc<str>, usize>,
    /// The macros that are defined at the end, less the predefined ones.
    pub macros: Vec<Arc<str>>,
    /// Those of them that stand for an integer whose value is known.
    pub integers: Vec<Integer>,
    /// Those of them that stand for a `float` or a `double` whose value is known.
    pub floats: Vec<Float>,
    /// Each definition of a macro, an enum constant or a constant variable, also one that has ended.
    pub named: Vec<Named>,
    pub(crate) bodies: Vec<Range<u32>>,
}

/// A name that the source gives to a type.
#[derive(Debug)]
pub struct Definition {
    /// The name, and its keyword if it is a tag.
    pub name: Foreign,
    /// The type.
    pub ty: Type,
    /// Where the name is.
    pub place: Place,
    /// The offset of the declaration.
    pub offset: usize,
}

/// A macro that stands for an integer constant expression.
#[derive(Debug, PartialEq)]
pub struct Integer {
    /// Its name.
    pub name: Arc<str>,
    /// The type that C gives the expression.
    pub ty: Scalar,
    /// The value.
    pub value: i128,
}

/// A macro that stands for a constant expression of type `float` or `double`.
#[derive(Debug, PartialEq)]
pub struct Float {
    /// Its name.
    pub name: Arc<str>,
    /// The type that C gives the expression.
    pub ty: Scalar,
    /// The value, which that type holds exactly.
    pub value: f64,
}

/// A kernel's signature.
#[derive(Debug)]
pub struct Kernel {
    /// Its name.
    pub name: Arc<str>,
    /// Its parameters.
    pub parameters: Arc<[Parameter]>,
    /// Where the name is.
    pub place: Place,
    /// The offset of the declaration.
    pub offset: usize,
}

/// A parameter. One that was declared as an array is a pointer here.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Empty if it has none.
    pub name: Arc<str>,
    /// The type.
    pub ty: Qualified,
    /// Whether it is an image or a sampler whose type is named through a typedef.
    pub is_aliased: bool,
    /// Where it is declared.
    pub place: Place,
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parameters = &*self.parameters;
        if let [others @ .., result] = parameters
            && *result.name == *RESULT
        {
            write!(f, "{} ", result.ty)?;
            parameters = others;
        }
        let parameters: Vec<String> = parameters.iter().map(Parameter::to_string).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}

impl Parameter {
    /// What it points to, if it is a pointer.
    pub fn pointee(&self) -> Option<&Qualified> {
        self.ty.ty.pointee()
    }

    /// The type of what the host passes: the pointee of a pointer, or else the value.
    pub fn element(&self) -> &Type {
        &self.pointee().unwrap_or(&self.ty).ty
    }

    /// How the kernel takes it. A pointer without an address space is an
    /// [obstacle](Self::obstacle), and counts as `global` here.
    pub fn passing(&self) -> Passing {
        match self.ty.ty.unaligned() {
            Type::Pointer(pointee) => match pointee.space {
                Some(Space::Local) => Passing::Local,
                Some(Space::Constant) => Passing::Constant,
                _ if pointee.is_const => Passing::GlobalConst,
                _ => Passing::Global,
            },
            Type::Image(_) => match self.ty.access.unwrap_or_default() {
                Access::ReadOnly => Passing::ReadOnly,
                Access::WriteOnly => Passing::WriteOnly,
                Access::ReadWrite => Passing::ReadWrite,
            },
            Type::Sampler => Passing::Sampler,
            Type::Pipe(_) => Passing::Pipe,
            _ => Passing::Value,
        }
    }

    /// Every qualifier that a prototype has to repeat, each with a space after it.
    pub fn qualifiers(&self) -> String {
        let Some(pointee) = self.pointee() else {
            let is_image = self.passing().is_image();
            return if is_image { self.ty.prefix() } else { String::new() };
        };
        let words = [
            pointee.space.map(|space| space.keyword()),
            pointee.is_const.then_some("const"),
            pointee.is_volatile.then_some("volatile"),
        ];
        words.into_iter().flatten().flat_map(|word| [word, " "]).collect()
    }

    /// Why no host can pass it, if none can.
    pub fn obstacle(&self) -> Option<String> {
        let is_pointer = self.pointee().is_some();
        match self.element() {
            _ if self.name.is_empty() => Some("it has no name".into()),
            _ if self.pointee().is_some_and(|pointee| pointee.space.is_none()) => {
                Some("a kernel's pointer must be `global`, `constant` or `local`".into())
            }
            Type::Void if is_pointer => None,
            Type::Image(_) | Type::Sampler if !is_pointer => None,
            element => element.obstacle().or_else(|| {
                let is_nameless = element.spelling().is_none();
                is_nameless.then(|| "its struct has neither a tag nor a typedef".into())
            }),
        }
    }
}

impl Type {
    /// Why host and device cannot share values of this type, if they cannot.
    pub fn obstacle(&self) -> Option<String> {
        match self {
            Self::Array(_, Length::Missing | Length::Known(0)) => {
                Some("the array has no length".into())
            }
            Self::Array(inner, _) | Self::Aligned(inner, _) => inner.obstacle(),
            Self::Record(record) if record.fields.is_empty() => Some(format!("`{self}` is empty")),
            Self::Record(record) => record.fields.iter().find_map(|field| {
                let why = match field.bits {
                    Some(_) => "each compiler lays out bit-fields its own way".into(),
                    None => field.ty.obstacle()?,
                };
                Some(format!("{why} (field `{}` of `{self}`, {})", field.name, field.place))
            }),
            Self::Pointer(_) => Some("a device's pointers mean nothing to the host".into()),
            Self::Pipe(_) => Some("pipes are not supported".into()),
            Self::Unportable(name, _) => Some(format!("`{name}` has no fixed size")),
            Self::Void | Self::Function(_) | Self::Image(_) | Self::Sampler => {
                Some(format!("`{self}` is not data"))
            }
            _ => None,
        }
    }
}
