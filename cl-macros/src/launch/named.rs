//! The named arguments of `launch!(queue, grid, kernel(a, dt = b))`.
//!
//! The macro cannot see the kernel's parameters, so constant evaluation finds the place of each name. A closure makes the
//! call from a tuple of slots, which gives each slot the type of its parameter. The arguments are then put into their
//! slots in the order in which they are written, and coerce there as they would in a call.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, Ident, Index, PathArguments, parse_quote};

use super::ungrouped;
use crate::errors::fail;

/// Leaves only the values in `call`, and returns the names.
pub fn take_names(call: &mut ExprCall) -> syn::Result<Vec<Ident>> {
    let mut names: Vec<Ident> = Vec::new();
    for argument in &mut call.args {
        let (name, value) = match (ungrouped(argument), names.last()) {
            (Expr::Assign(assignment), _) => match variable(&assignment.left) {
                Some(name) => (name.clone(), (*assignment.right).clone()),
                None => fail!(&assignment.left, "expected the name of a parameter"),
            },
            (_, None) => continue,
            // After a named argument, `dt` is short for `dt = dt`.
            (value, Some(earlier)) => match variable(value) {
                Some(name) => (name.clone(), value.clone()),
                None => fail!(
                    value,
                    "this argument comes after `{earlier} = …`, and so needs a name too"
                ),
            },
        };
        if names.iter().any(|earlier| earlier.unraw() == name.unraw()) {
            fail!(&name, "the argument `{name}` is given twice");
        }
        names.push(name);
        *argument = value;
    }
    if !names.is_empty() && !matches!(ungrouped(&call.func), Expr::Path(_)) {
        fail!(&call.func, "named arguments need the path of a kernel");
    }
    Ok(names)
}

fn variable(expr: &Expr) -> Option<&Ident> {
    if let Expr::Path(path) = ungrouped(expr) { path.path.get_ident() } else { None }
}

/// `call` starts with the queue and the grid, and its last arguments have the `names`.
pub fn expand(mut call: ExprCall, names: &[Ident]) -> TokenStream {
    let Expr::Path(mut kernel) = ungrouped(&call.func).clone() else {
        unreachable!("`take_names` has checked it")
    };
    kernel.path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    let local = |name: &str| Ident::new(name, Span::mixed_site());
    let [queue, grid, slots, launch] = ["queue", "grid", "slots", "launch"].map(local);

    let given = Vec::from_iter(std::mem::take(&mut call.args));
    let (head, values) = given.split_at(2);
    let (all, positional) = (values.len(), values.len() - names.len());
    let taken = Vec::from_iter((0..all).map(|index| local(&format!("slot{index}"))));
    let span = kernel.span();
    // If a name is refused, this has no type, and rustc adds no second error on the number of arguments.
    let function = &call.func;
    call.func = parse_quote!(__IfPlaced::<{ __PLACES[0] - __PLACES[0] }>::__pass(#function));
    call.args = parse_quote!(#queue, #grid, #(::core::option::Option::unwrap(#taken)),*);

    let parameters = |span: Span| Ident::new("parameters", span.resolved_at(Span::mixed_site()));
    // rustc underlines the call that fails, so each of these has only the span of its name.
    let each = names.iter().map(|name| {
        let (text, parameters) = (name.unraw().to_string(), parameters(name.span()));
        quote_spanned!(name.span()=> #parameters.place(#positional, #text))
    });
    let parameters = parameters(span);
    let places = quote_spanned!(span=> {
        let #parameters = #kernel::__PARAMETERS;
        #parameters.complete(#positional, [#(#each),*])
    });
    let types = Vec::from_iter((0..all).map(|index| format_ident!("T{index}")));
    let accessors = (positional..all).map(|place| {
        let (ty, field) = (&types[place], Index::from(place));
        quote!(impl<#(#types),*> __At<#place> for (#(#types,)*) {
            type Slot = #ty;
            fn __at(&mut self) -> &mut #ty { &mut self.#field }
        })
    });
    let stores = values.iter().enumerate().map(|(index, value)| {
        let (field, value) = (Index::from(index), quote!(__argument(#value)));
        match index.checked_sub(positional) {
            None => quote!(#slots.#field = #value),
            Some(named) => quote!(*__At::<{ __PLACES[#named] }>::__at(&mut #slots) = #value),
        }
    });
    let (empty, count, last) =
        (vec![quote!(::core::option::Option::None); all], names.len(), Index::from(all));
    // It is one expression, so that temporaries in the arguments live until the launch.
    quote!({
        const __PLACES: [::core::primitive::usize; #count] = #places;
        trait __At<const PLACE: ::core::primitive::usize> {
            type Slot;
            fn __at(&mut self) -> &mut Self::Slot;
        }
        #(#accessors)*
        trait __IfPlaced<const ZERO: ::core::primitive::usize> {
            type Same;
            fn __pass(self) -> Self::Same;
        }
        impl<F> __IfPlaced<0> for F {
            type Same = F;
            fn __pass(self) -> F { self }
        }
        fn __argument<T>(value: T) -> ::core::option::Option<T> { ::core::option::Option::Some(value) }
        fn __typed<S, R>(_: &impl ::core::ops::FnOnce(S) -> R, slots: S) -> S { slots }
        match (#(#head),*) {
            (#queue, #grid) => {
                let #launch = |(#(#taken,)*)| #call;
                let mut #slots = __typed(&#launch, (#(#empty,)*));
                (#(#stores,)* #launch(#slots)).#last
            }
        }
    })
}
