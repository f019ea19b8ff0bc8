//! Defines a Rust struct or union for one of C's. The derive and each kernel then verify it.

use cl_syntax::{OPEN, Record, Tag, names};
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::names::Namespace;
use super::placement::{self, Placement};
use super::types::{RustType, Translation, TypeFacts, TypeTranslator};
use crate::spelling::prose;

impl TypeTranslator<'_> {
    /// One that has no name in C is called `hint`.
    pub(super) fn record(&mut self, record: &Record, hint: &str) -> Translation {
        let (krate, place) = (self.krate.clone(), &record.place);
        let name = record.name().map_or(hint.into(), |name| name.replace(OPEN, ""));
        let idents = field_names(record)?;
        let mut facts = TypeFacts { has_union: record.kind == Tag::Union, ..TypeFacts::default() };
        let mut types = Vec::new();
        for (field, ident) in record.fields.iter().zip(&idents) {
            let rust = self.of(&field.ty, &format!("{name}_{}", ident.unraw()))?;
            facts.add(&rust.facts);
            types.push(rust);
        }
        let resisting: Vec<bool> = types.iter().map(|rust| rust.resists_packing).collect();
        let placement = placement::place(record, &resisting)
            .ok_or_else(|| format!("Rust cannot lay out `{name}` as C does at {place}"))?;
        facts.may_have_padding |= !is_dense(record, &placement);

        let fields = record.fields.iter().zip(idents).zip(&types).zip(&placement.fields);
        let fields = fields.map(|(((field, ident), RustType { tokens, .. }), how)| {
            let marker = how.align_to.map(Literal::u64_unsuffixed).map(|bytes| {
                let marker = quote::format_ident!("__align_{}", ident.unraw());
                quote!(#[doc = "Aligns the next field."] pub #marker: #krate::AlignTo<#bytes>,)
            });
            let ty =
                if how.unaligned { quote!(#krate::Unaligned<#tokens>) } else { quote!(#tokens) };
            let anonymous = field.name.is_empty().then(|| quote!(#[cl(anonymous)]));
            let option = anonymous.or_else(|| legal_name(&ident));
            let documentation = format!("`{} {}`", field.ty, field.name);
            quote!(#marker #[doc = #documentation] #option pub #ident: #ty,)
        });
        let fields: TokenStream = fields.collect();

        let ident = self.names.fresh(&name);
        let generics = self.generics(&facts.generics);
        let (parameters, arguments, _) = generics.split_for_impl();
        let packed =
            placement.packed.map(Literal::u64_unsuffixed).map(|bytes| quote!(, packed(#bytes)));
        let align =
            placement.align.map(Literal::u64_unsuffixed).map(|bytes| quote!(, align(#bytes)));
        let pod = (!facts.may_have_padding).then(|| quote!(#[cl(pod)]));
        let is_union = record.kind == Tag::Union;
        let keyword = if is_union { quote!(union) } else { quote!(struct) };
        let debug = (!is_union && !facts.has_supplied).then(|| quote!(::core::fmt::Debug,));
        let equality =
            (!facts.has_union && !facts.has_supplied).then(|| quote!(::core::cmp::PartialEq,));
        let (c_name, documentation) =
            (legal_name(&ident), format!("`{name}`, from {}.", prose(&place.to_string())));
        self.items.extend(quote! {
            #[doc = #documentation]
            #[derive(::core::clone::Clone, ::core::marker::Copy, #debug #equality #krate::ClStruct)]
            #[repr(C #packed #align)]
            #[cl(crate = #krate)]
            #c_name #pod
            #[allow(dead_code, nonstandard_style, private_interfaces, missing_debug_implementations)]
            #[allow(clippy::upper_case_acronyms, clippy::pub_underscore_fields, clippy::derive_partial_eq_without_eq)]
            pub #keyword #ident #generics { #fields }

            impl #parameters ::core::default::Default for #ident #arguments {
                fn default() -> Self {
                    #krate::__private::zeroed()
                }
            }
        });
        if is_union {
            self.items.extend(quote! {
                impl #parameters ::core::fmt::Debug for #ident #arguments {
                    fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                        __f.debug_struct(#name).finish_non_exhaustive()
                    }
                }
            });
        }
        let mut placed = resisting.iter().zip(&placement.fields);
        let resists_packing =
            align.is_some() || placed.any(|(resists, how)| *resists && !how.unaligned);
        Ok(RustType { tokens: quote!(#ident #arguments), facts, resists_packing })
    }
}

/// Each field's name, which differs from C's only in underscores. Anonymous ones are `anon0` and on.
fn field_names(record: &Record) -> Result<Vec<syn::Ident>, String> {
    let mut named = Namespace::default();
    record.fields.iter().for_each(|field| named.reserve(&*field.name));
    let (mut taken, mut anonymous) = (Namespace::default(), 0..);
    let idents = record.fields.iter().map(|field| match &*field.name {
        "" => Ok(taken.fresh_beside(&format!("anon{}", anonymous.next().unwrap_or(0)), &named)),
        name if names::is_identifier(name) => Ok(taken.fresh(name)),
        name => Err(format!("the field `{name}` at {} has no plain ASCII name", field.place)),
    });
    idents.collect()
}

/// Another C name for one that this source could use, and that the derive refuses in any source.
fn legal_name(ident: &syn::Ident) -> Option<TokenStream> {
    let name = ident.unraw().to_string();
    let other = match name.trim_start_matches('_') {
        "" => "_".into(),
        rest => format!("_{rest}_"),
    };
    (names::is_keyword(&name) || names::is_builtin_type(&name))
        .then(|| quote!(#[cl(name = #other)]))
}

/// Whether the fields leave no gap, in a way that `#[cl(pod)]` can prove.
fn is_dense(record: &Record, placement: &Placement) -> bool {
    let mut sizes =
        record.fields.iter().map(|field| field.ty.layout().map_or(0, |layout| layout.size));
    let first = record.fields[0].ty.innermost();
    match (&record.layout, record.kind) {
        (_, Tag::Union) if placement.fields.iter().any(|how| how.align_to.is_some()) => false,
        (Some((whole, _)), Tag::Union) => sizes.all(|size| size == whole.size),
        (Some((whole, _)), _) => sizes.sum::<u64>() == whole.size,
        (None, Tag::Union) => false,
        (None, _) => {
            placement.packed == Some(1)
                || placement.align.is_none()
                    && record.fields.iter().all(|field| field.ty.innermost() == first)
        }
    }
}
