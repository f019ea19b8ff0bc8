//! Describes a kernel to the runtime as a constant `Declaration`, and adds the checks of its types.

use cl_syntax::{Kernel, Type};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::checks::checks;
use super::contract::Contracts;
use super::function::{bounded, duplicate_bounds};
use super::layout::{LayoutWriter, option};
use super::source::{list, width};
use super::summary::SourceSummary;
use crate::kernel::bind::binding::Binding;
use crate::kernel::bind::forms;
use crate::kernel::input::{Attribute, Function, LaunchArgument, MacroValue, RustParameter};
use crate::spelling::{tidy, unqualified};

/// Implements `Declared` for the kernel's type. `source` is code for the `&'static Source`.
pub fn expand(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
    contracts: &Contracts,
    layouts: &LayoutWriter,
    source: &TokenStream,
) -> TokenStream {
    let (krate, ident) = (layouts.krate, &function.ident);
    let private = quote!(#krate::__private);

    let name = ident.unraw().to_string();
    let is_covered = SourceSummary::of(&binding.loaded).covered.contains(&binding.kernel().name);
    let parameters = parameters(function, binding, layouts);
    let values = &contracts.values;
    let arguments = function.c_arguments().into_iter().enumerate();
    let with_offset = arguments
        .filter(|(_, argument)| matches!(argument, LaunchArgument::OffsetOf(_)))
        .map(|(index, _)| index - 1);
    // A form for another device is left out if it needs a type that nobody has supplied.
    let (kernels, signatures): (Vec<_>, Vec<_>) =
        binding.kernels().filter_map(|kernel| Some((kernel, signature(kernel, layouts)?))).unzip();
    let forms = if is_covered { Vec::new() } else { forms(binding, &kernels) };
    let requires = contracts.requires.iter().map(|(_, expr)| expr);
    let lists = [
        list(quote!(widths), function.defines().map(|define| width(krate, define))),
        list(quote!(values), values),
        list(quote!(with_offset), with_offset),
        list(quote!(requires), requires),
        list(quote!(forms), forms),
    ];
    let is_safe = function.unsafety.is_none();
    let (least, most) =
        attribute.dims.clone().unwrap_or(if is_safe { 1..=1 } else { 1..=3 }).into_inner();
    let offset = attribute.offset || !is_safe;

    let (generics, duplicates) = (bounded(attribute, function), duplicate_bounds(function));
    let (generic_parameters, generic_arguments, bounds) = generics.split_for_impl();
    let instances = match function.generics.params.is_empty() {
        true => vec![quote!(#ident)],
        false => attribute
            .instances
            .iter()
            .map(|generic_arguments| quote!(#ident #generic_arguments))
            .collect(),
    };
    let checks = instances.iter().filter_map(|instance| checks(function, layouts, instance));
    quote! {
        #[allow(clippy::needless_update #duplicates)]
        impl #generic_parameters #private::Declared for #ident #generic_arguments #bounds {
            const DECLARATION: &'static #private::Declaration = &#private::Declaration {
                name: #name,
                source: #source,
                parameters: #parameters,

                signatures: &[#(#signatures),*],
                is_covered: #is_covered,

                dims: (#least, #most),
                offset: #offset,
                #(#lists)*
                ..#private::Declaration::EMPTY
            };
        }
        #(const _: () = #checks;)*
    }
}

/// The entries of `Declaration::forms`: each form's condition, and the form's index in `kernels` if
/// the form is among them.
fn forms(binding: &Binding, kernels: &[&Kernel]) -> Vec<TokenStream> {
    let entries = binding.conditions().into_iter().map(|(form, condition)| {
        let index = option(kernels.iter().position(|kernel| forms::is_same_form(kernel, form)));
        quote!((#condition, #index))
    });
    entries.collect()
}

/// Code for the runtime's `Parameters`, from a row of `N` texts and a layout for each parameter.
fn packed<const N: usize>(
    layouts: &LayoutWriter,
    rows: Vec<([String; N], TokenStream)>,
) -> TokenStream {
    let (texts, each): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let (krate, texts) =
        (layouts.krate, String::from_iter(texts.iter().flatten().flat_map(|text| [text, "\0"])));
    quote!(#krate::__private::Parameters { texts: #texts, layouts: &[#(#each),*] })
}

/// Describes the Rust side of each launch argument.
fn parameters(function: &Function, binding: &Binding, layouts: &LayoutWriter) -> TokenStream {
    let krate = layouts.krate;
    let mut macros = layouts.macros.iter().filter(|one| matches!(one.value, MacroValue::Argument));
    let rows = function.launch_arguments().into_iter().enumerate().map(|(index, argument)| {
        let RustParameter { ident, ty, element, kind, is_define, .. } = argument.parameter();
        let text = match ty {
            syn::Type::Verbatim(generated) => unqualified(generated, krate),
            written => tidy(written),
        };
        let (name, span) = (ident.unraw().to_string(), element.span());
        match argument {
            LaunchArgument::OffsetOf(_) => {
                let c = &binding.kernel().parameters[index];
                let Type::Scalar(scalar) = c.ty.ty.unaligned() else {
                    unreachable!("it was checked to be an integer")
                };
                ([c.name.to_string(), c.ty.to_string()], layouts.scalar(*scalar))
            }
            _ if *is_define => {
                let layout = match argument.parameter().is_text() {
                    true => quote!(#krate::__private::OPAQUE),
                    false => {
                        quote_spanned!(span=> <#element as #krate::__private::Integer>::LAYOUT)
                    }
                };
                ([macros.next().map_or(name, |one| one.name.clone()), text], layout)
            }
            _ if kind.is_opaque() => ([name, text], quote!(#krate::__private::OPAQUE)),
            _ => ([name, text], quote_spanned!(span=> <#element as #krate::ClType>::LAYOUT)),
        }
    });
    packed(layouts, rows.collect())
}

/// Describes one form of the kernel. `None` if the form uses a type that nobody has supplied.
fn signature(kernel: &Kernel, layouts: &LayoutWriter) -> Option<TokenStream> {
    let krate = layouts.krate;
    let rows = kernel.parameters.iter().map(|c| {
        let spelling = c.element().spelling().unwrap_or_default();
        let layout = match c.is_aliased {
            true => quote!(#krate::__private::ALIASED),
            false => layouts.of(c.element()).ok()?,
        };
        Some(([c.to_string(), c.place.to_string(), c.qualifiers(), spelling], layout))
    });
    let parameters = packed(layouts, rows.collect::<Option<_>>()?);
    let (name, place) = (&*kernel.name, kernel.place.to_string());
    Some(
        quote!(#krate::__private::Signature { name: #name, place: #place, parameters: #parameters }),
    )
}
