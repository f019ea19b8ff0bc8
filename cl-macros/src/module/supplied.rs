//! The user's own types, which stand in a module for the source's.

use std::collections::BTreeSet;

use cl_syntax::names::{self, Found};
use cl_syntax::{Length, OPEN, Type};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::names::Namespace;
use super::types::{RustType, TypeFacts, TypeTranslator};
use crate::kernel::bind::supplied::entry_name;
use crate::kernel::emit::layout::open_type;
use crate::spelling::{identifiers, parameter_name};

impl TypeTranslator<'_> {
    /// The type that the user gives for `name`: in `types(…)`, or as an item of the module.
    ///
    /// `c` is the type that the source has under that name.
    pub(super) fn listed(&self, name: &str, c: &Type) -> Option<RustType> {
        let in_c = self.generics_in(c);
        let listed: Vec<String> = self.attribute.types.iter().map(entry_name).collect();
        let tokens = match names::find(name, &Vec::from_iter(listed.iter().map(String::as_str))) {
            Found::One(index) => self.attribute.types[index].ty.to_token_stream(),
            _ if self.user_types.contains(name) => self.with_arguments(name, &in_c),
            _ => return None,
        };
        let mentioned = identifiers(tokens.clone());
        let parameters = self.attribute.generics.params.iter().map(parameter_name);
        let mut rust = self.supplied_type(tokens);
        let all = parameters.map(|name| (name, 1)).chain(in_c);
        rust.facts.generics.extend(all.filter(|(name, _)| mentioned.contains(name)));
        Some(rust)
    }

    pub(super) fn supplied_type(&self, ty: impl ToTokens) -> RustType {
        let krate = &self.krate;
        let facts =
            TypeFacts { has_supplied: true, may_have_padding: true, ..TypeFacts::default() };
        RustType { tokens: quote!(#krate::Stored<#ty>), facts, resists_packing: false }
    }

    /// The item `name` of the module, with the generic arguments that a generated struct would take.
    ///
    /// A definition shows its parameters, so it may have none, or the module's in another order.
    fn with_arguments(&self, name: &str, in_c: &BTreeSet<(String, usize)>) -> TokenStream {
        let ident = Namespace::default().fresh(name);
        let mut generics = self.generics(in_c);
        if let Some(own) = self.user_generics.get(name) {
            let of_module =
                Vec::from_iter(self.attribute.generics.params.iter().map(parameter_name));
            if own.params.iter().all(|one| of_module.contains(&parameter_name(one))) {
                generics = own.clone();
            }
        }
        let (_, arguments, _) = generics.split_for_impl();
        quote!(#ident #arguments)
    }

    /// The module's generic parameters that `c` depends on, as [`TypeFacts::generics`] has them.
    fn generics_in(&self, c: &Type) -> BTreeSet<(String, usize)> {
        let mut found = BTreeSet::new();
        let mut add = |text: &str, lanes| {
            found.extend(text.split(OPEN).skip(1).step_by(2).map(|name| (name.to_owned(), lanes)));
        };
        c.any(&mut |part| {
            if let Type::Unknown(text) = part {
                add(text, open_type(self.macros, text).and_then(|(_, lanes)| lanes).unwrap_or(1));
            }
            for number in part.numbers() {
                if let Length::Unknown(text) = number {
                    add(text, 1);
                }
            }
            false
        });
        found
    }
}
