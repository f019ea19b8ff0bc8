//! The `ClType` impl of a struct or union, and a union's getters.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Generics, Ident, Type, parse_quote};

use super::ast::{Field, Record};
use super::attr::Options;
use super::pod;
use crate::spelling::has_identifier;

pub fn record(record: &Record) -> TokenStream {
    let Record { krate, input: DeriveInput { ident, .. }, .. } = record;
    let generics = bounded(record);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let members = record.fields.iter().map(|field| &field.member);
    let layout = layout(record);
    let verified = quote_spanned! {ident.span()=>
        #krate::__private::verified::<Self>(#layout, &[#(::core::mem::offset_of!(Self, #members)),*])
    };
    // A constant is evaluated only where it is used. A generic one has to wait for that.
    let check = (!record.is_generic())
        .then(|| quote!(const _: &#krate::Layout = <#ident as #krate::ClType>::LAYOUT;));
    let getters = record.is_union().then(|| {
        let getters = record.fields.iter().map(|field| getter(record, field));
        quote!(#[allow(dead_code, non_snake_case)] impl #parameters #ident #arguments #bounds { #(#getters)* })
    });
    let pod = record.pod.then(|| pod::expand(record, generics.clone()));
    let allow = record.is_generic().then(|| quote!(#[allow(clippy::trait_duplication_in_bounds)]));
    quote! {
        #[automatically_derived]
        #allow
        unsafe impl #parameters #krate::ClType for #ident #arguments #bounds {
            const LAYOUT: &'static #krate::Layout = &#verified;
        }
        #check
        #getters
        #pod
    }
}

/// Stands in after an error, so that each use of the type does not add another.
pub fn fallback(input: &DeriveInput) -> TokenStream {
    let (Ok(options), Data::Struct(_) | Data::Union(_)) =
        (Options::parse(&input.attrs, &["name", "pod", "crate"]), &input.data)
    else {
        return TokenStream::new();
    };
    let (krate, ident) = (options.krate(), &input.ident);
    let mut generics = input.generics.clone();
    // With the `for`, a bound that does not hold is not an error by itself.
    let bounds =
        quote!(::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static);
    generics.make_where_clause().predicates.push(parse_quote!(for<'__cl> Self: #bounds));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        unsafe impl #parameters #krate::ClType for #ident #arguments #bounds {
            const LAYOUT: &'static #krate::Layout = &#krate::Layout::unknown("");
        }
    }
}

/// The types that tell one instance of a generic record from another.
///
/// They are its type parameters, except where only an associated type of one is stored.
fn distinguishing_types(record: &Record) -> Vec<TokenStream> {
    let mentions = |field: &Field, parameter: &Ident, projected: bool| {
        has_identifier(field.ty.to_token_stream(), &|ident, after| {
            let projects = match after {
                [TokenTree::Punct(colon), ..] => colon.as_char() == ':',
                [TokenTree::Ident(keyword), ..] => keyword == "as",
                _ => false,
            };
            ident == parameter && projects == projected
        })
    };
    let parameters = || record.input.generics.type_params().map(|parameter| &parameter.ident);
    let stored = parameters()
        .filter(|parameter| record.fields.iter().any(|field| mentions(field, parameter, false)));
    let is_projected = |field: &&Field| parameters().any(|one| mentions(field, one, true));
    let projected = record.fields.iter().filter(is_projected).map(|one| one.ty.to_token_stream());
    stored.map(Ident::to_token_stream).chain(projected).collect()
}

fn bounded(record: &Record) -> Generics {
    let krate = &record.krate;
    let mut generics = record.input.generics.clone();
    if record.is_generic() {
        let varying = record.fields.iter().filter(|field| record.varies(field.ty));
        let varying = varying.map(|field| field.ty.to_token_stream());
        let predicates = &mut generics.make_where_clause().predicates;
        for ty in distinguishing_types(record).into_iter().chain(varying) {
            predicates.push(parse_quote!(#ty: #krate::ClType));
        }
        predicates.push(parse_quote!(Self: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static));
    }
    generics
}

fn layout_of(record: &Record, field: &Field) -> TokenStream {
    let (krate, ty) = (&record.krate, field.ty);
    quote_spanned!(ty.span()=> <#ty as #krate::ClType>::LAYOUT)
}

fn layout(record: &Record) -> TokenStream {
    let Record { krate, c_name, repr, .. } = record;
    let types = distinguishing_types(record);
    let values = record.input.generics.const_params().map(|parameter| &parameter.ident);
    let name = quote! {
        #krate::__private::Name {
            text: #c_name,
            types: &[#(<#types as #krate::ClType>::LAYOUT),*],
            values: &[#(#values as ::core::primitive::i128),*],
        }
    };
    let alignment =
        |ty: &&Type| quote_spanned!(ty.span()=> <#ty as #krate::__private::Marker>::ALIGN,);
    let alignments = |markers: &[&Type]| TokenStream::from_iter(markers.iter().map(alignment));
    let own = alignments(&record.markers);
    if repr.transparent {
        let inner = layout_of(record, &record.fields[0]);
        return quote!((#krate::Layout::alias(#name, #inner, &[]), #own).0);
    }
    let fields = record.fields.iter().map(|field| {
        let (c_name, layout) = (&field.c_name, layout_of(record, field));
        let markers = alignments(&field.markers);
        let after = (!markers.is_empty()).then(|| quote!(.after(&[#markers])));
        quote!(#krate::__private::Field::new(#c_name, #layout) #after)
    });
    let is_union = record.is_union();
    let pack = repr.packed.map_or(quote!(::core::primitive::usize::MAX), |pack| quote!(#pack));
    let aligned = repr.align.unwrap_or(1);
    let empty =
        (is_union && record.all_markers().next().is_some()).then(|| quote!(.with_empty_member()));
    quote! {
        #krate::Layout::record(#krate::__private::Record {
            name: #name,
            is_union: #is_union,
            fields: &[#(#fields),*],
            pack: #pack,
            aligned: #krate::__private::widest(&[#own #aligned]),
            place: "",
        })
        #empty
    }
}

fn getter(record: &Record, field: &Field) -> TokenStream {
    let (krate, ident, Field { member, ty, vis, .. }) = (&record.krate, &record.input.ident, field);
    let member_layout = layout_of(record, field);
    let (bound, check) = if record.is_generic() {
        let check = quote!(const { #krate::__private::require_getter(<Self as #krate::ClType>::LAYOUT, #member_layout) };);
        (None, Some(check))
    } else {
        let holds = quote!(#krate::__private::is_always_initialized(<#ident as #krate::ClType>::LAYOUT, #member_layout));
        let bound = quote!(where for<'__cl> #krate::__private::Member<{ #holds }>: #krate::__private::HasGetter);
        (Some(bound), None)
    };
    quote! {
        /// Reads this member. That is safe if every member of the union initializes its bytes.
        #[inline]
        #[must_use]
        #vis const fn #member(&self) -> #ty #bound {
            #check
            unsafe { self.#member }
        }
    }
}
