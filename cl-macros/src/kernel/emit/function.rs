//! The function that launches a kernel, and the type of the same name that stands for it.

use cl_syntax::OPEN;
use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ConstParam, GenericParam, Generics, Ident, TypeParam, Visibility, parse_quote};

use super::array;
use super::checks::checks;
use super::contract::Contracts;
use super::layout::{LayoutWriter, option};
use super::source::list;
use crate::kernel::bind::binding::Binding;
use crate::kernel::bind::body::Body;
use crate::kernel::input::{Attribute, Function, LaunchArgument, ParameterKind, RustParameter};
use crate::spelling::{prose, tidy, unfit};

/// Writes the launching function, with its documentation, and its [`namesake`].
pub fn expand(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
    body: Option<&Body>,
    contracts: &Contracts,
    layouts: &LayoutWriter,
) -> TokenStream {
    let krate = attribute.krate();
    let ident = &function.ident;
    let (_, generic_arguments, _) = function.generics.split_for_impl();
    let instance = quote!(#ident #generic_arguments);
    // What depends on a generic parameter can be checked only for each instance.
    let checks = checks(function, body, layouts, &instance)
        .filter(|_| !function.generics.params.is_empty())
        .map(|checks| quote!(const #checks;));

    let [queue, grid, operands, arguments] = locals();
    let operand_list = &contracts.operands;
    let argument_list =
        function.launch_arguments().into_iter().map(|argument| argument_code(&krate, argument));
    let contract = contract(attribute, function, body, contracts);
    let call = quote!(#krate::__private::launch::<#instance>(#contract, #queue, #grid, &mut #arguments, &#operands));
    // `forbid(unsafe_code)` sees the block only if its keyword and its braces are the user's.
    let keyword = attribute.unsafe_in_bounds.unwrap_or_default();
    let mut block = Group::new(Delimiter::Brace, call);
    block.set_span(keyword.span);

    let kernel = binding.kernel();
    let mut documentation = String::new();
    if !function.attributes.iter().any(|attribute| attribute.path().is_ident("doc")) {
        documentation = prose(&binding.loaded.parsed.analysis.source.comment(kernel.offset));
    }
    let (place, signature) =
        (prose(&kernel.place.to_string()), kernel.to_string().replace(OPEN, ""));
    documentation += &format!(
        "\n\nLaunches this kernel, from {place}:\n\n```text\nkernel void {signature}\n```"
    );
    if let Some(why) = &function.refusal {
        documentation +=
            &format!("\n\nIt is `unsafe` because it cannot be checked: {}", prose(why));
    }
    if function.is_generated {
        let line = |one: &RustParameter| format!("    {}: {},\n", one.ident, tidy(&one.ty));
        let parameters = function.parameters.iter().map(line);
        let parameters = String::from_iter(parameters).replace("::cl_runtime::", "cl_runtime::");
        let unsafety = if body.is_some() { "" } else { "unsafe " };
        documentation += &format!(
            "\n\nTo give it a contract, start from this inside the module:\n\n```text\npub {unsafety}fn {ident}(\n{parameters});\n```"
        );
    }
    if !attribute.requires.is_empty() {
        documentation += "\n\nIt requires:\n";
        documentation.extend(contracts.requires.iter().map(|(text, _)| format!("\n- `{text}`")));
    }
    let arrays = array::unpack(&krate, function);
    let body = quote! {
        #checks
        #arrays
        let #grid = ::core::convert::Into::into(#grid);
        let #operands = [#(#operand_list),*];
        let mut #arguments = [#(#argument_list),*];
        #keyword #block
    };
    items(attribute, function, &documentation, &body)
}

/// Code for a reference to the runtime's `Contract`.
fn contract(
    attribute: &Attribute,
    function: &Function,
    body: Option<&Body>,
    contracts: &Contracts,
) -> TokenStream {
    let (krate, is_safe) = (attribute.krate(), function.unsafety.is_none());
    // The author of a safe kernel that is not checked vouches only for the grids that the attribute names.
    let asked = body.map(|body| body.dimensions.clone());
    let dims = attribute.dims.clone().or(asked).or(is_safe.then_some(1..=1)).map(|dims| {
        let (least, most) = dims.into_inner();
        quote!(dims: (#least, #most),)
    });
    let offset = (is_safe && body.is_none() && !attribute.offset).then(|| quote!(offset: false,));
    let values = list(quote!(values), &contracts.values);
    let requires = list(quote!(requires), contracts.requires.iter().map(|(_, expr)| expr));
    let (ty, fields) =
        (quote!(#krate::__private::Contract), quote!(#dims #offset #values #requires));
    if fields.is_empty() {
        return quote!(&#ty::NONE);
    }
    quote!(const {
        #[allow(clippy::needless_update)]
        &#ty { #fields ..#ty::NONE }
    })
}

/// A function and a type that replace a declaration with errors, so that each launch of the kernel
/// does not add an error about a missing name.
pub fn stub(attribute: &Attribute, function: &Function) -> TokenStream {
    let items = items(attribute, function, "", &quote!(::core::unreachable!()));
    TokenStream::from_iter([items, stub_declaration(attribute, function)])
}

pub fn stub_declaration(attribute: &Attribute, function: &Function) -> TokenStream {
    let (krate, ident) = (attribute.krate(), &function.ident);
    let generics = bounded(attribute, function);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        impl #parameters #krate::__private::Declared for #ident #arguments #bounds {
            const DECLARATION: &'static #krate::__private::Declaration = ::core::unreachable!();
        }
    }
}

/// The function's generics, with every type parameter a `ClType`.
pub fn bounded(attribute: &Attribute, function: &Function) -> Generics {
    let krate = attribute.krate();
    let mut generics = function.generics.clone();
    for parameter in function.generics.type_params() {
        let ident = &parameter.ident;
        generics.make_where_clause().predicates.push(parse_quote!(#ident: #krate::ClType));
    }
    generics
}

/// A further lint for an `#[allow(…)]`, if [`bounded`] may have repeated one of the user's bounds.
pub fn duplicate_bounds(function: &Function) -> Option<TokenStream> {
    function.generics.type_params().next().map(|_| quote!(, clippy::trait_duplication_in_bounds))
}

/// The generated function's own variables. Hygiene keeps them apart from the kernel's parameters,
/// but not from constants, so a module must not generate a constant with one of these names.
pub const LOCALS: [&str; 4] = ["queue", "grid", "operands", "arguments"];

fn locals() -> [Ident; 4] {
    LOCALS.map(|name| Ident::new(name, Span::mixed_site()))
}

fn items(
    attribute: &Attribute,
    function: &Function,
    documentation: &str,
    body: &TokenStream,
) -> TokenStream {
    let krate = attribute.krate();
    let Function { attributes, vis, unsafety, ident, .. } = function;
    let generics = bounded(attribute, function);
    let (generic_parameters, _, bounds) = generics.split_for_impl();
    let [queue, grid, ..] = locals();
    let given = function.parameters.iter().filter(|one| one.value.is_none() && !one.is_axes);
    let parameters = given.clone().map(|parameter| {
        let (name, ty) = (&parameter.ident, parameter_type(&krate, parameter));
        quote!(#name: #ty)
    });
    let duplicates = duplicate_bounds(function);
    let namesake = namesake(vis, ident, &generics);
    let names = names(&krate, ident, &generics, given.map(|one| one.ident.unraw().to_string()));
    let mut documentation = documentation.to_owned();
    let has_section =
        |title: &str| attributes.iter().any(|attribute| tidy(attribute).contains(title));
    if !has_section("# Errors") {
        documentation +=
            "\n\n# Errors\n\nIf the kernel cannot be built, or the grid or an argument is refused.";
    }
    if unsafety.is_some() && !has_section("# Safety") {
        documentation += "\n\n# Safety\n\nOn this grid and with these arguments, the kernel must stay inside its \
                          arguments, write nothing that is passed by `&`, and have no other undefined behaviour.";
    }
    quote! {
        #(#attributes)*
        #[doc = #documentation]
        #[allow(non_snake_case, unused_variables, clippy::too_many_arguments, clippy::multiple_bound_locations #duplicates)]
        // Clippy does not find a safety comment that stands above the attribute.
        #[allow(clippy::undocumented_unsafe_blocks)]
        #[track_caller]
        #vis #unsafety fn #ident #generic_parameters(
            #queue: &#krate::Queue,
            #grid: impl ::core::convert::Into<#krate::Grid>,
            #(#parameters),*
        ) -> #krate::Result<()> #bounds {
            #body
        }

        #namesake
        #names
    }
}

/// The names of the `given` parameters, for `launch!`.
///
/// They belong to one instance of the [`namesake`], which rustc then infers for a path without generic arguments.
pub fn names(
    krate: &TokenStream,
    ident: &Ident,
    generics: &Generics,
    given: impl Iterator<Item = String>,
) -> TokenStream {
    let names = String::from_iter(
        [ident.unraw().to_string()].into_iter().chain(given).map(|name| name + " "),
    );
    let arguments = generics.params.iter().map(|parameter| match parameter {
        GenericParam::Const(ConstParam { ty, .. }) => {
            quote!({ <#ty as #krate::__private::Operand>::ANY })
        }
        _ => quote!(()),
    });
    let parameters = quote!(#krate::__private::Parameters);
    quote! {
        #[allow(dead_code)]
        impl #ident<#(#arguments),*> {
            pub const __PARAMETERS: #parameters = #parameters(#names);
        }
    }
}

/// The type that `kernel!` names. It has no bounds, which are left to its `impl`s.
///
/// A struct with braces is only a type, so it can share the function's name, and one `use` imports
/// both.
pub fn namesake(vis: &Visibility, ident: &Ident, generics: &Generics) -> TokenStream {
    let parameters = generics.params.iter().map(|parameter| match parameter {
        GenericParam::Type(TypeParam { attrs, ident, .. }) => quote!(#(#attrs)* #ident),
        other => other.to_token_stream(),
    });
    let types = generics.type_params().map(|parameter| &parameter.ident);
    quote! {
        #[doc(hidden)]
        #[allow(dead_code, non_camel_case_types, missing_debug_implementations, missing_copy_implementations)]
        #vis struct #ident<#(#parameters),*> {
            types: ::core::marker::PhantomData<fn() -> (#(#types,)*)>,
        }
    }
}

fn parameter_type(krate: &TokenStream, parameter: &RustParameter) -> TokenStream {
    let (ty, element) = (&parameter.ty, &parameter.element);
    let ParameterKind::Memory { mutable, optional } = parameter.kind else {
        return quote!(#ty);
    };
    // The element type has already been reported, and a trait bound on it would add an error.
    if unfit(element).is_some() {
        return quote!(impl ::core::marker::Sized);
    }
    if let Some(rank) = parameter.rank {
        return array::parameter_type(krate, parameter, rank);
    }
    let memory = match mutable {
        true => quote_spanned!(ty.span()=> &mut (dyn #krate::Writable<#element> + '_)),
        false => quote_spanned!(ty.span()=> &dyn #krate::Readable<#element>),
    };
    if optional { quote_spanned!(ty.span()=> ::core::option::Option<#memory>) } else { memory }
}

/// Code for the runtime's `Argument`.
fn argument_code(krate: &TokenStream, argument: LaunchArgument) -> TokenStream {
    let constructor = quote!(#krate::__private::Argument);
    let LaunchArgument::Declared(parameter) = argument else {
        return quote!(#constructor::computed::<::core::primitive::u64>());
    };
    let RustParameter { ident, ty, element, kind, value, is_define, .. } = parameter;
    match (*kind, value) {
        (ParameterKind::Value, Some(_)) => {
            quote_spanned!(ty.span()=> #constructor::computed::<#ty>())
        }
        (ParameterKind::Value, None) if parameter.is_text() => quote!(#constructor::text(#ident)),
        (ParameterKind::Value, None) if *is_define => quote!(#constructor::define(#ident)),
        (ParameterKind::Value, None) => quote!(#constructor::value::<#ty>(&#ident)),
        (ParameterKind::Local, Some(_)) => quote!(#constructor::local::<#element>(<#ty>::new(0))),
        (ParameterKind::Local, None) => quote!(#constructor::local::<#element>(#ident)),
        (ParameterKind::Sampler, _) => quote!(#constructor::sampler(#ident)),
        (ParameterKind::Image { image, mutable }, _) => {
            // The image was recognized only by its type's name. This call fails to compile if that
            // name stands for another kind of image.
            let marker = format_ident!("{}", image.marker);
            let method = if mutable { quote!(write_image) } else { quote!(read_image) };
            quote!(#constructor::#method::<#krate::image_kind::#marker>(#ident))
        }
        (ParameterKind::Memory { mutable, optional }, _) => {
            let memory = if optional { quote!(#ident) } else { option(Some(ident)) };
            let method = if mutable { quote!(write) } else { quote!(read) };
            quote!(#constructor::#method::<#element>(#memory))
        }
    }
}
