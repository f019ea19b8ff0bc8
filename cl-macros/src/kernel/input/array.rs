//! Recognizes an array parameter by the name of its type.
//!
//! One array in Rust is three parameters in C: a pointer, an offset, and a struct of the axes.

use quote::format_ident;
use syn::{GenericArgument, Ident, PathArguments, Type};

use crate::spelling::{last_segment, ungrouped};

/// How many axes `array.h` has room for when the rank is dynamic.
pub const MAX_RANK: usize = 16;

/// The number of an array's axes, or `None` if that is known only at run time.
#[derive(Clone, Copy, PartialEq)]
pub struct Rank(pub Option<usize>);

impl Rank {
    /// The rank and the `T` of a type such as `Array2<T>` or `Array<T, Ix2>`. `None` for other
    /// types.
    pub fn of(ty: &Type) -> Option<(Self, &Type)> {
        let (name, element) = last_segment(ty)?;
        let rank = match name.to_string().strip_prefix("Array")? {
            "" => last_segment(second_argument(ty)?)?.0.to_string().strip_prefix("Ix")?.to_owned(),
            rank => rank.to_owned(),
        };
        let rank = match &*rank {
            "D" | "Dyn" => None,
            number => Some(number.parse().ok().filter(|&rank| rank <= 6)?),
        };
        Some((Self(rank), element?))
    }

    /// The dimension type of `ndarray`, such as `Ix2`.
    pub fn in_rust(self) -> Ident {
        self.0.map_or(format_ident!("IxDyn"), |rank| format_ident!("Ix{rank}"))
    }

    /// The rank as `array.h` spells it, such as `2` or `DYN`.
    pub fn in_c(self) -> String {
        self.0.map_or("DYN".into(), |rank| rank.to_string())
    }
}

fn second_argument(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = ungrouped(ty) else { return None };
    let PathArguments::AngleBracketed(brackets) = &path.path.segments.last()?.arguments else {
        return None;
    };
    if let GenericArgument::Type(ty) = brackets.args.get(1)? { Some(ty) } else { None }
}
