//! A source's enum constants and the macros that stand for numbers, as Rust constants.

use std::collections::HashMap;

use cl_syntax::{Float, Scalar, Type, Unit};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

use super::names::Namespace;
use super::types::{TypeTranslator, enum_scalar, primitive};
use crate::kernel::input::LoadedSource;

/// Leaves out a constant whose value depends on the device or on a generic parameter.
///
/// With the items comes the C name and the value of each constant, under its Rust name.
pub fn expand(
    loaded: &LoadedSource,
    types: &mut TypeTranslator,
    names: &mut Namespace,
) -> (TokenStream, HashMap<String, (String, i128)>) {
    let readings = loaded.readings();
    let values = |unit| constants(unit).map(|(name, value, ..)| (name, value)).collect();
    let all: Vec<HashMap<_, _>> = readings.iter().map(|reading| values(&reading.unit)).collect();
    let mut written = Namespace::default();
    let (mut items, mut made) = (TokenStream::new(), HashMap::new());
    for (name, value, scalar, enumeration) in constants(&readings[0].unit) {
        if all.iter().any(|values| values.get(name) != Some(&value)) || written.contains(name) {
            continue;
        }
        written.reserve(name);
        let alias = enumeration.and_then(|ty| types.of(&ty, "").ok());
        let alias = alias.filter(|rust| !rust.facts.has_supplied);
        let ty = alias.map_or_else(|| primitive(scalar), |rust| rust.tokens);
        let ident = names.fresh(name);
        made.insert(ident.unraw().to_string(), (name.to_owned(), value));
        items.extend(item(name, &ident, &ty, Literal::i128_unsuffixed(value)));
    }
    if !made.is_empty() || !readings[0].unit.floats.is_empty() {
        // By this a contract can tell that a path leads to one of these constants.
        let marker = loaded.parsed.marker();
        items.extend(quote! {
            #[doc(hidden)]
            #[allow(dead_code)]
            pub const #marker: ::core::primitive::bool = true;
        });
    }
    (items, made)
}

/// The macros that stand for the same float on each device.
///
/// They come last, and take only names that are free, so that no other item's name depends on them.
pub fn floats(loaded: &LoadedSource, names: &Namespace, taken: &[String]) -> TokenStream {
    let readings = loaded.readings();
    let constants = readings[0]
        .unit
        .floats
        .iter()
        .filter(|float| cl_syntax::names::is_identifier(&float.name))
        .filter_map(|float @ Float { name, ty, value }| {
            let ident = Namespace::default().fresh_beside(name, names);
            let is_certain = readings.iter().all(|reading| reading.unit.floats.contains(float));
            if !is_certain || ident.unraw() != name || taken.iter().any(|other| **other == **name) {
                return None;
            }
            let bits = match ty {
                Scalar::Float => Literal::u32_unsuffixed((*value as f32).to_bits()),
                _ => Literal::u64_unsuffixed(value.to_bits()),
            };
            let ty = primitive(*ty);
            Some(item(name, &ident, &ty, quote!(#ty::from_bits(#bits))))
        });
    constants.collect()
}

/// The Rust constant `ident` for what C calls `name`.
fn item(name: &str, ident: &Ident, ty: &TokenStream, value: impl ToTokens) -> TokenStream {
    let documentation = format!("`{name}` in OpenCL C.");
    quote! {
        #[doc = #documentation]
        #[allow(dead_code, non_upper_case_globals, clippy::unreadable_literal)]
        pub const #ident: #ty = #value;
    }
}

/// Each constant's name, value and integer type, and its enum if it has one.
fn constants(unit: &Unit) -> impl Iterator<Item = (&str, i128, Scalar, Option<Type>)> {
    let of_enums = unit.enums.iter().flat_map(|definition| {
        let scalar = enum_scalar(definition);
        definition.constants.iter().filter_map(move |(name, value)| {
            Some((&**name, (*value)?, scalar, Some(Type::Enum(definition.clone()))))
        })
    });
    let macros =
        unit.integers.iter().map(|integer| (&*integer.name, integer.value, integer.ty, None));
    of_enums.chain(macros).filter(|(name, ..)| cl_syntax::names::is_identifier(name))
}
