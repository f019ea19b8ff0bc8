//! Finds the Rust type behind each type that the source uses and does not define.

use cl_syntax::names::{self, Found};
use cl_syntax::{Foreign, Length, OPEN, Place, Tag, Type, Unit};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::binding::Binding;
use crate::errors::fail;
use crate::kernel::input::ast::{Function, Slot};
use crate::kernel::input::attr::{Attribute, TypeEntry};
use crate::kernel::input::macros::Meaning;
use crate::spelling::last_segment;

/// A type that the source gets from Rust.
pub struct Supplied {
    /// What the source calls it, unless it goes by its own name.
    pub c_name: Option<Foreign>,
    /// Its `&'static Layout`.
    pub layout: TokenStream,
    /// Where the source first mentions it, in each reading.
    pub first_uses: Vec<usize>,
}

/// The supplied types, in the order of their first use.
pub fn supplied(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
) -> syn::Result<Vec<Supplied>> {
    let (krate, unit) = (attribute.krate(), binding.unit());
    let describe =
        |ty: &syn::Type| quote_spanned!(ty.span()=> <#ty as #krate::__private::Describe>::LAYOUT);
    let mut all: Vec<Supplied> = Vec::new();
    let mut add = |c_name: Option<Foreign>, mention: &str, layout| {
        let units = binding.readings().iter().map(|reading| &reading.unit);
        // Under a name that only Rust knows, it is at least there for every kernel.
        let first_use = |unit: &Unit| {
            unit.mentions.get(mention).copied().or(unit.kernels.first().map(|kernel| kernel.offset))
        };
        let mut first_uses: Vec<usize> = units.filter_map(first_use).collect();
        first_uses.sort_unstable();
        first_uses.dedup();
        all.push(Supplied { c_name, layout, first_uses });
    };

    let listed: Vec<String> = attribute.types.iter().map(entry_name).collect();
    let mut unclaimed: Vec<usize> = (0..listed.len()).collect();
    for (foreign, place) in &unit.foreign {
        // One definition serves both `struct P` and `P`.
        if foreign.tag.is_none()
            && unit
                .foreign
                .iter()
                .any(|(other, _)| other.tag.is_some() && other.name == foreign.name)
        {
            continue;
        }
        let layout = match names::find(
            &foreign.name,
            &listed.iter().map(String::as_str).collect::<Vec<_>>(),
        ) {
            Found::One(index) => {
                unclaimed.retain(|&other| other != index);
                describe(&attribute.types[index].ty)
            }
            Found::Ambiguous(..) => {
                let message = format!(
                    "`{0}` at {place} could be two of these types; choose with `types({0} = …)`",
                    foreign.name
                );
                return fail(&attribute.types[0].ty, message);
            }
            Found::Nothing => match by_position(&krate, function, binding, foreign) {
                Some(layout) => layout,
                None => in_scope(&krate, function, foreign, place)?,
            },
        };
        add(Some(foreign.clone()), &foreign.name, layout);
    }
    for (entry, name) in
        unclaimed.into_iter().map(|index| (&attribute.types[index], &listed[index]))
    {
        let is_defined = unit.definitions.iter().any(|definition| *definition.name.name == **name);
        if !is_defined {
            add(
                entry.c_name.as_deref().map(|name| Foreign { tag: None, name: name.into() }),
                name,
                describe(&entry.ty),
            );
        }
    }
    for one in &*binding.loaded.macros {
        if let Meaning::Type(ty) = &one.meaning {
            add(None, &format!("{OPEN}{}{OPEN}", one.name), describe(ty));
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

/// The type of the first declared parameter in whose place the kernel has `foreign`.
fn by_position(
    krate: &TokenStream,
    function: &Function,
    binding: &Binding,
    foreign: &Foreign,
) -> Option<TokenStream> {
    function.c_slots().into_iter().zip(&*binding.kernel().parameters).find_map(|(slot, c)| {
        let (Slot::Declared(rust), Type::Foreign(used)) = (slot, c.element().innermost()) else {
            return None;
        };
        let (element, depth) = (&rust.element, c.element().dimensions().len());
        let layout =
            quote_spanned!(element.span()=> <#element as #krate::ClType>::LAYOUT.element(#depth));
        (used.name == foreign.name).then_some(layout)
    })
}

/// The Rust type that has the same name, wherever the declaration stands.
fn in_scope(
    krate: &TokenStream,
    function: &Function,
    foreign: &Foreign,
    place: &Place,
) -> syn::Result<TokenStream> {
    let name = &*foreign.name;
    let Ok(mut ident) = syn::parse_str::<syn::Ident>(name) else {
        let remedy = format!("supply it with `types({name} = …)` or `define({name} = …)`");
        return fail(
            &function.ident,
            format!("the type `{name}` at {place} is not defined; {remedy}"),
        );
    };
    ident.set_span(Span::call_site());
    // A macro cannot ask whether a name is in scope, nor add to rustc's error if it is not. But
    // rustc says which macro the name came from, so that macro's name carries the advice.
    let advice = quote!(the_C_source_needs_this_type__import_it_or_supply_it_with_types_or_define);
    Ok(quote!({
        macro_rules! #advice {
            () => { <#ident as #krate::__private::Describe>::LAYOUT };
        }
        #advice!()
    }))
}

/// With no enum constants from Rust, a name in a length can only be a macro that was forgotten.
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
            return fail(
                &function.ident,
                format!(
                    "`{c}` at {} depends on `{name}`, which is not defined; add `define({name} = …)`",
                    c.place
                ),
            );
        }
    }
    Ok(())
}

/// The runtime's `Option<Wanted>`.
pub fn wanted(krate: &TokenStream, unit: &Unit, c_name: Option<&Foreign>) -> TokenStream {
    let Some(Foreign { tag, name }) = c_name else {
        return quote!(::core::option::Option::None);
    };
    let tag_only = unit.definitions.iter().any(|definition| definition.name.name == *name);
    let tag = tag.map(Tag::keyword).map_or(
        quote!(::core::option::Option::None),
        |tag| quote!(::core::option::Option::Some(#tag)),
    );
    let name = &**name;
    quote!(::core::option::Option::Some(#krate::__private::Wanted { name: #name, tag: #tag, tag_only: #tag_only }))
}
