//! `#[derive(ClEnum)]`.

use cl_syntax::Scalar;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput};

use super::attr::{Options, Repr};
use crate::errors::{Errors, fail};
use crate::spelling::key;

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let ident = &input.ident;
    let Data::Enum(data) = &input.data else {
        fail!(ident, "`ClEnum` is for enums; a struct or a union derives `ClStruct`");
    };
    let options = Options::parse(&input.attrs, &["name", "crate"])?;
    let (krate, c_name) = (options.krate(), options.c_name_of(ident)?);

    let mut errors = Errors::default();
    let is_fixed = |repr: &syn::Ident| Scalar::ALL.iter().any(|scalar| repr == scalar.rust_name());
    let repr = Repr::parse(&input.attrs)?.other.filter(is_fixed);
    if repr.is_none() {
        let remedy = "add `#[repr(u32)]` or another integer";
        errors.at(ident, format!("`{ident}` needs a size that both sides know; {remedy}"));
    }
    let mut constants = Vec::new();
    for variant in &data.variants {
        if !matches!(variant.fields, syn::Fields::Unit) {
            let message = "a C enum has no fields; use a struct with an `Enum<…>` and a union";
            errors.at(&variant.fields, message);
        }
        let (variant_ident, short) = (&variant.ident, variant.ident.unraw().to_string());
        let options = Options::parse(&variant.attrs, &["name"]);
        let usual = format!("{c_name}_{short}");
        let name = errors.keep(options.and_then(|options| options.c_name(usual, variant_ident)));
        let keys = [name.as_deref().unwrap_or_default(), &short].map(key);
        constants.push(quote! {
            #krate::__private::Constant { name: #name, variant: #short, keys: [#(#keys),*], value: Self::#variant_ident as ::core::primitive::i128 }
        });
    }
    errors.finish()?;

    let repr = quote!(::core::primitive::#repr);
    let variants = data.variants.iter().map(|variant| &variant.ident);
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #krate::ClEnum for #ident {
            type Repr = #repr;

            const NAME: &'static ::core::primitive::str = #c_name;
            const CONSTANTS: &'static [#krate::__private::Constant] = &[#(#constants),*];

            fn to_repr(self) -> #repr {
                self as #repr
            }

            fn from_repr(__repr: #repr) -> ::core::option::Option<Self> {
                #(if __repr == Self::#variants as #repr {
                    return ::core::option::Option::Some(Self::#variants);
                })*
                ::core::option::Option::None
            }
        }

        #[automatically_derived]
        impl #krate::__private::Describe for #ident {
            type Stored = #krate::Enum<Self>;
            const LAYOUT: &'static #krate::Layout = <#krate::Enum<Self> as #krate::ClType>::LAYOUT;
        }
    })
}
