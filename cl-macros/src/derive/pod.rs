//! `#[cl(pod)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Type, parse_quote, parse_quote_spanned};

use super::ast::Record;
use crate::spelling::ungrouped;

pub fn expand(record: &Record, mut generics: Generics) -> TokenStream {
    let (krate, ident, repr) = (&record.krate, &record.input.ident, &record.repr);
    let predicates = &mut generics.make_where_clause().predicates;
    for field in &record.fields {
        let ty = field.ty;
        predicates.push(parse_quote_spanned!(ty.span()=> #ty: #krate::bytemuck::Pod));
    }

    // The alignment of a type, as a type.
    let alignment = |ty: &Type| match record.varies(ty) {
        true => quote!(<#ty as #krate::__private::Aligned>::Is),
        false => quote!(#krate::__private::Alignment<{ ::core::mem::align_of::<#ty>() }>),
    };
    let elements: Vec<&Type> = record.fields.iter().map(|field| element(field.ty)).collect();
    let first = *elements.iter().find(|ty| !record.varies(ty)).unwrap_or(&elements[0]);
    let mut known_alignment = None;
    let mut proof = None;
    if !record.is_generic() {
        proof = Some(quote_spanned! {ident.span()=>
            const _: () = #krate::__private::deny_padding(<#ident as #krate::ClType>::LAYOUT);
        });
        let own = quote!(#krate::__private::Alignment<{ ::core::mem::align_of::<#ident>() }>);
        known_alignment = Some((own, None));
    } else if record.is_union() || repr.align.is_some() || record.has_align_to() {
        let message = "`#[cl(pod)]` cannot prove that every instance of a generic union, \
                       or of a generic struct with `align`, has no padding";
        return syn::Error::new_spanned(ident, message).into_compile_error();
    } else if repr.packed != Some(1) {
        // Every size is a multiple of its alignment, so fields of one alignment leave no gap.
        let text = |ty: &Type| ty.to_token_stream().to_string();
        let common = alignment(first);
        // Only its name says so far that a marker is no `AlignTo`.
        predicates.extend(record.all_markers().map::<syn::WherePredicate, _>(
            |ty| parse_quote_spanned!(ty.span()=> #ty: #krate::__private::Phantom),
        ));
        let needs_first =
            record.varies(first).then(|| parse_quote!(#first: #krate::__private::Aligned));
        for ty in elements.iter().filter(|ty| text(ty) != text(first)) {
            predicates.extend(needs_first.clone());
            let own = alignment(ty);
            predicates.push(match record.varies(ty) {
                true => parse_quote!(#ty: #krate::__private::Aligned<Is = #common>),
                false => parse_quote_spanned!(ty.span()=> #own: #krate::__private::SameAlignment<#common>),
            });
        }
        known_alignment = repr.packed.is_none().then_some((common, needs_first));
    }

    let (parameters, arguments, bounds) = generics.split_for_impl();
    let aligned = known_alignment.map(|(alignment, bound): (_, Option<syn::WherePredicate>)| {
        let mut generics = generics.clone();
        generics.make_where_clause().predicates.extend(bound);
        let bounds = &generics.where_clause;
        quote!(unsafe impl #parameters #krate::__private::Aligned for #ident #arguments #bounds { type Is = #alignment; })
    });
    quote! {
        #proof
        #aligned
        #[automatically_derived]
        unsafe impl #parameters #krate::bytemuck::Zeroable for #ident #arguments #bounds {}
        #[automatically_derived]
        unsafe impl #parameters #krate::bytemuck::Pod for #ident #arguments #bounds {}
    }
}

fn element(ty: &Type) -> &Type {
    match ungrouped(ty) {
        Type::Array(array) => element(&array.elem),
        other => other,
    }
}
