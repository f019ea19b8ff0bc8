//! Lets one crate include the headers of another, without build scripts.
//!
//! A procedural macro cannot ask where a dependency lies. So `export_headers!` leaves a `macro_rules!` in the library that
//! knows the folder. An attribute that names this macro hands itself over to it, and is invoked again with the folder added.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{LitStr, Token};

use crate::errors::fail;
use crate::kernel::input::{Attribute, folder};
use crate::spelling::has_identifier;

/// `name = "folder"`.
pub struct Export {
    name: Ident,
    folder: LitStr,
}

impl Parse for Export {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (name, _, folder) = (input.parse()?, input.parse::<Token![=]>()?, input.parse()?);
        Ok(Self { name, folder })
    }
}

pub fn export(Export { name, folder: literal }: Export) -> syn::Result<TokenStream> {
    let mut variables = Vec::new();
    let directory = folder(&literal, &mut variables)?;
    let Some(path) = directory.path.to_str() else {
        fail!(literal, "the path {} is not UTF-8", directory.path.display());
    };
    let documentation = "This crate's OpenCL C headers. To include them, name this macro in the `include_dir(…)` of a kernel or a module.";
    Ok(quote! {
        #(const _: &::core::primitive::str = ::core::env!(#variables);)*

        #[doc = #documentation]
        #[macro_export]
        macro_rules! #name {
            ([$($attribute:tt)*] [$($settings:tt)*] $($item:tt)*) => {
                #[$($attribute)*($($settings)* __folder = #path)]
                $($item)*
            };
        }
    })
}

/// The call of the next macro in `include_dir(…)` that has not added its folder to the `settings` of the attribute `name`.
pub fn ask_for_folder(
    name: &str,
    settings: &TokenStream,
    item: &TokenStream,
) -> Option<TokenStream> {
    if !has_identifier(settings.clone(), &|ident, _| ident == "include_dir") {
        return None;
    }
    let attribute: Attribute = syn::parse2(settings.clone()).ok()?;
    let path = attribute.exported().nth(attribute.exported_folders.len())?;
    let (krate, name) = (attribute.krate(), Ident::new(name, Span::call_site()));
    let has_comma = matches!(settings.clone().into_iter().last(), Some(TokenTree::Punct(last)) if last.as_char() == ',');
    let comma = (!has_comma).then(|| quote!(,));
    Some(quote!(#path! { [#krate::#name] [#settings #comma] #item }))
}
