//! A parameter that is an array. In C it is three: a pointer, its offset, and a struct of the axes.

use quote::format_ident;
use syn::{GenericArgument, Ident, PathArguments, Type};

use crate::spelling::{last_segment, ungrouped};

/// The axes that `array.h` has room for when the rank is dynamic.
pub const MAX_RANK: usize = 16;

/// `None` is a rank that is known only at run time.
#[derive(Clone, Copy, PartialEq)]
pub struct Rank(pub Option<usize>);

impl Rank {
    /// That of `Array2<T>`, `Array<T, Ix2>` and their kin, with the `T`. `None` for any other type.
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

    /// As `ndarray` spells it.
    pub fn in_rust(self) -> Ident {
        self.0.map_or(format_ident!("IxDyn"), |rank| format_ident!("Ix{rank}"))
    }

    /// As `array.h` spells it.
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
