//! Finds the Rust type behind each supplied type: a type that the C uses and Rust defines.

use cl_syntax::names::{self, Found};
use cl_syntax::{Foreign, Length, Place, Type, Unit};
use proc_macro2::Span;
use syn::ext::IdentExt;

use super::binding::Binding;
use crate::errors::fail;
use crate::kernel::input::{Attribute, Function, LaunchArgument, MacroValue, TypeEntry};
use crate::spelling::last_segment;

/// A type that the source gets from Rust.
pub struct SuppliedType {
    /// The name that the source uses for the type. With `None`, the type keeps its own C name.
    pub c_name: Option<Foreign>,
    pub origin: Origin,
    /// The byte offsets at which the readings first mention the type, sorted and without repeats.
    pub first_uses: Vec<usize>,
}

/// Where the Rust type behind a supplied type was found.
pub enum Origin {
    /// The attribute names the type, in `types(…)` or `define(…)`.
    Attribute(syn::Type),
    /// A parameter has the type, inside this many levels of array.
    Parameter(syn::Type, usize),
    /// A type with the same name as in C has to be in scope at the declaration.
    InScope(syn::Ident),
}

/// The supplied types, in the order of their first use.
pub fn supplied(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
) -> syn::Result<Vec<SuppliedType>> {
    let unit = binding.unit();
    let mut all: Vec<SuppliedType> = Vec::new();
    let mut add = |c_name: Option<Foreign>, mention: &str, origin| {
        let units = binding.loaded.readings().iter().map(|reading| &reading.unit);
        // If the source never mentions the name, the type is defined before the first kernel.
        let first_use = |unit: &Unit| {
            unit.mentions.get(mention).copied().or(unit.kernels.first().map(|kernel| kernel.offset))
        };
        let mut first_uses: Vec<usize> = units.filter_map(first_use).collect();
        first_uses.sort_unstable();
        first_uses.dedup();
        all.push(SuppliedType { c_name, origin, first_uses });
    };

    let listed: Vec<String> = attribute.types.iter().map(entry_name).collect();
    let listed_names = Vec::from_iter(listed.iter().map(String::as_str));
    let mut unclaimed: Vec<usize> = (0..listed.len()).collect();
    for (foreign, place) in &unit.foreign {
        // One definition serves both `struct P` and `P`.
        let is_tagged = |other: &Foreign| other.tag.is_some() && other.name == foreign.name;
        if foreign.tag.is_none() && unit.foreign.iter().any(|(other, _)| is_tagged(other)) {
            continue;
        }
        let origin = match names::find(&foreign.name, &listed_names) {
            Found::One(index) => {
                unclaimed.retain(|&other| other != index);
                Origin::Attribute(attribute.types[index].ty.clone())
            }
            Found::Ambiguous(..) => {
                let (name, first) = (&foreign.name, &attribute.types[0].ty);
                let remedy = format!("choose with `types({name} = …)`");
                fail!(first, "`{name}` at {place} could be two of these types; {remedy}");
            }
            Found::Nothing => match by_position(function, binding, foreign) {
                Some(origin) => origin,
                None => in_scope(function, foreign, place)?,
            },
        };
        add(Some(foreign.clone()), &foreign.name, origin);
    }
    for index in unclaimed {
        let (TypeEntry { c_name, ty }, name) = (&attribute.types[index], &listed[index]);
        if !unit.definitions.iter().any(|definition| *definition.name.name == **name) {
            let c_name = c_name.as_deref().map(|name| Foreign { tag: None, name: name.into() });
            add(c_name, name, Origin::Attribute(ty.clone()));
        }
    }
    for one in &*binding.loaded.macros {
        if let MacroValue::Type(ty) = &one.value {
            add(None, &one.placeholder(), Origin::Attribute((**ty).clone()));
        }
    }
    all.sort_by_key(|supplied| supplied.first_uses.first().copied());
    if all.is_empty() {
        check_lengths(function, binding)?;
    }
    Ok(all)
}

/// The name by which the source can refer to an entry of `types(…)`.
pub fn entry_name(entry: &TypeEntry) -> String {
    let own = || last_segment(&entry.ty).map(|(ident, _)| ident.unraw().to_string());
    entry.c_name.clone().or_else(own).unwrap_or_default()
}

/// The Rust type of the first parameter whose C type is `foreign`, or a pointer to or array of it.
fn by_position(function: &Function, binding: &Binding, foreign: &Foreign) -> Option<Origin> {
    let mut pairs = function.c_arguments().into_iter().zip(&*binding.kernel().parameters);
    pairs.find_map(|(argument, c)| match (argument, c.element().innermost()) {
        (LaunchArgument::Declared(rust), Type::Foreign(used)) if used.name == foreign.name => {
            Some(Origin::Parameter(rust.element.clone(), c.element().dimensions().len()))
        }
        _ => None,
    })
}

/// Falls back on the Rust type of the same name. Rustc reports it if no such type is in scope.
fn in_scope(function: &Function, foreign: &Foreign, place: &Place) -> syn::Result<Origin> {
    let name = &*foreign.name;
    let Ok(mut ident) = syn::parse_str::<syn::Ident>(name) else {
        let remedy = format!("supply it with `types({name} = …)` or `define({name} = …)`");
        fail!(&function.ident, "the type `{name}` at {place} is not defined; {remedy}");
    };
    ident.set_span(Span::call_site());
    Ok(Origin::InScope(ident))
}

/// Refuses an undefined name in an array length or an alignment. Call this only if there are no
/// supplied types: the name then cannot be a constant of a Rust enum, and is a missing macro.
fn check_lengths(function: &Function, binding: &Binding) -> syn::Result<()> {
    let unit = binding.unit();
    let is_undefined = |word: &&str| {
        names::is_identifier(word)
            && !names::is_keyword(word)
            && !names::is_builtin_type(word)
            && !word.starts_with('_')
            && !unit.definitions.iter().any(|definition| *definition.name.name == **word)
            && !unit.enums.iter().flat_map(|one| &one.constants).any(|(name, _)| **name == **word)
            && !unit.variables.iter().any(|name| **name == **word)
    };
    for c in &*binding.kernel().parameters {
        let mut undefined = None;
        c.ty.ty.any(&mut |ty| {
            let mut texts = ty.numbers().into_iter().filter_map(|number| {
                if let Length::Unknown(text) = number { Some(text) } else { None }
            });
            undefined =
                texts.find_map(|text| text.split(' ').find(is_undefined).map(str::to_owned));
            undefined.is_some()
        });
        if let Some(name) = undefined {
            let cause = format!("`{c}` at {} depends on `{name}`, which is not defined", c.place);
            fail!(&function.ident, "{cause}; add `define({name} = …)`");
        }
    }
    Ok(())
}
