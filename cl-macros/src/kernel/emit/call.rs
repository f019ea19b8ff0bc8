//! The Rust function of a `#[cl_function]`, which adds a call to an expression.

use cl_syntax::OPEN;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse_quote;

use super::checks::checks;
use super::function::{bounded, duplicate_bounds, namesake, stub_declaration};
use super::layout::LayoutWriter;
use crate::kernel::bind::binding::Binding;
use crate::kernel::bind::body::Body;
use crate::kernel::input::{Attribute, Function, RustParameter};
use crate::spelling::{prose, unfit};

pub fn expand(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
    body: Option<&Body>,
    layouts: &LayoutWriter,
) -> TokenStream {
    let (ident, (_, generic_arguments, _)) = (&function.ident, function.generics.split_for_impl());
    // What depends on a generic parameter can be checked only for each instance.
    let checks = checks(function, body, layouts, &quote!(#ident #generic_arguments))
        .filter(|_| !function.generics.params.is_empty())
        .map(|checks| quote!(const #checks;));
    let in_c = binding.kernel();
    let (place, signature) = (prose(&in_c.place.to_string()), in_c.to_string().replace(OPEN, ""));
    let documentation = format!(
        "\n\nThe expression that calls this function, from {place}, for each element:\n\n```text\n{signature}\n```"
    );
    items(attribute, function, &documentation, checks)
}

/// What replaces a declaration with errors, so that each call does not add an error about a missing name.
pub fn stub(attribute: &Attribute, function: &Function) -> TokenStream {
    let is_fit = |one: &RustParameter| unfit(&one.element).is_none();
    if !function.parameters.iter().all(is_fit) || function.parameters.is_empty() {
        return TokenStream::new();
    }
    TokenStream::from_iter([
        items(attribute, function, "", None),
        stub_declaration(attribute, function),
    ])
}

fn items(
    attribute: &Attribute,
    function: &Function,
    documentation: &str,
    checks: Option<TokenStream>,
) -> TokenStream {
    let (krate, Function { attributes, vis, ident, .. }) = (attribute.krate(), function);
    let [parameters @ .., result] = &function.parameters[..] else {
        unreachable!("the result is a parameter")
    };
    let names = Vec::from_iter(parameters.iter().map(|one| &one.ident));
    let types = Vec::from_iter(parameters.iter().map(|one| &one.element));
    let operands = Vec::from_iter(
        (0..names.len()).map(|index| format_ident!("Operand{index}", span = Span::mixed_site())),
    );
    let (own, duplicates, result) =
        (bounded(attribute, function), duplicate_bounds(function), &result.element);
    let namesake = namesake(vis, ident, &own);
    let (own_parameters, own_arguments, own_bounds) = own.split_for_impl();

    let (mut generics, array) = (own.clone(), quote!(#krate::array));
    let ndarray = quote!(#krate::ndarray);
    generics.params.insert(0, parse_quote!('operands));
    let mut rank = None;
    for (operand, ty) in operands.iter().zip(&types) {
        generics.params.push(parse_quote!(#operand: #array::IntoExpr<'operands, Elem = #ty>));
        let own_rank = quote!(<#operand as #array::IntoExpr<'operands>>::Dim);
        rank = Some(match rank {
            None => own_rank,
            Some(earlier) => {
                let wider = quote!(#ndarray::DimMax<#own_rank>);
                generics.make_where_clause().predicates.push(parse_quote!(#earlier: #wider));
                quote!(<#earlier as #wider>::Output)
            }
        });
    }
    let rank = rank.unwrap_or_else(|| quote!(#ndarray::Ix0));
    let given = match &names[..] {
        [] => quote!(NONE),
        [first, others @ ..] => quote!(of(#first) #(.and(#others))*),
    };
    let (generic_parameters, _, bounds) = generics.split_for_impl();
    quote! {
        #(#attributes)*
        #[doc = #documentation]
        #[allow(non_snake_case, clippy::too_many_arguments, clippy::type_complexity, clippy::multiple_bound_locations #duplicates)]
        #vis fn #ident #generic_parameters(#(#names: #operands),*) -> #array::Expr<'operands, #result, #rank> #bounds {
            #checks
            #krate::__private::Operands::#given.call::<#ident #own_arguments>()
        }

        #namesake

        #[allow(clippy::multiple_bound_locations #duplicates)]
        impl #own_parameters #array::ClFunction for #ident #own_arguments #own_bounds {
            type Parameters = (#(#types,)*);
            type Output = #result;
        }
    }
}
