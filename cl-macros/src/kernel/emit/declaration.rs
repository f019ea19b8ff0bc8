//! Describes a kernel to the runtime as a constant `Declaration`, and adds the checks of its types.

use cl_syntax::{Kernel, Type};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::checks::checks;
use super::function::{bounded, duplicate_bounds};
use super::layout::{LayoutWriter, option};
use super::source::{list, width};
use super::summary::SourceSummary;
use crate::kernel::bind::binding::Binding;
use crate::kernel::bind::body::Body;
use crate::kernel::bind::forms;
use crate::kernel::input::{Attribute, Function, LaunchArgument, MacroValue, RustParameter};
use crate::spelling::{tidy, unqualified};

/// Implements `Declared` for the kernel's type. `source` is code for the `&'static DeclaredSource`.
pub fn expand(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
    body: Option<&Body>,
    layouts: &LayoutWriter,
    source: &TokenStream,
) -> TokenStream {
    let (krate, ident) = (layouts.krate, &function.ident);
    let private = quote!(#krate::__private);

    let name = ident.unraw().to_string();
    let is_covered = SourceSummary::of(&binding.loaded).covered.contains(&binding.kernel().name);
    let parameters = parameters(function, binding, layouts);
    let arguments = function.c_arguments().into_iter().enumerate();
    let with_offset = arguments
        .filter(|(_, argument)| matches!(argument, LaunchArgument::OffsetOf(_)))
        .map(|(index, _)| index - 1);
    // A form for another device is left out if it needs a type that nobody has supplied.
    let (kernels, signatures): (Vec<_>, Vec<_>) =
        binding.kernels().filter_map(|kernel| Some((kernel, signature(kernel, layouts)?))).unzip();
    let forms = if is_covered { Vec::new() } else { forms(binding, &kernels) };
    let lists = [
        list(quote!(widths), function.defines().map(|define| width(krate, define))),
        list(quote!(with_offset), with_offset),
        list(quote!(forms), forms),
    ];

    let (generics, duplicates) = (bounded(attribute, function), duplicate_bounds(function));
    let (generic_parameters, generic_arguments, bounds) = generics.split_for_impl();
    let instances = match function.generics.params.is_empty() {
        true => vec![quote!(#ident)],
        false => attribute.instances.iter().map(|instance| quote!(#ident #instance)).collect(),
    };
    let checks = instances.iter().filter_map(|instance| checks(function, body, layouts, instance));
    let is_proved = attribute.proved.is_some();
    let is_checked = body.map(|_| quote!(is_checked: true, is_proved: #is_proved,));
    quote! {
        #[allow(clippy::needless_update #duplicates)]
        impl #generic_parameters #private::Declared for #ident #generic_arguments #bounds {
            const DECLARATION: &'static #private::Declaration = &#private::Declaration {
                name: #name,
                source: #source,
                #parameters
                signatures: &[#(#signatures),*],
                is_covered: #is_covered,
                #is_checked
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

/// The fields `texts` and `layouts`, from a row of `N` texts and a layout for each parameter.
fn packed<const N: usize>(rows: Vec<([String; N], TokenStream)>) -> TokenStream {
    let (texts, layouts): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let texts = String::from_iter(texts.iter().flatten().flat_map(|text| [text, "\0"]));
    quote!(texts: #texts, layouts: &[#(#layouts),*],)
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
                let layout = if argument.parameter().is_text() {
                    quote!(#krate::__private::OPAQUE)
                } else {
                    quote_spanned!(span=> <#element as #krate::__private::Definable>::LAYOUT)
                };
                ([macros.next().map_or(name, |one| one.name.clone()), text], layout)
            }
            _ if kind.is_opaque() => ([name, text], quote!(#krate::__private::OPAQUE)),
            _ => ([name, text], quote_spanned!(span=> <#element as #krate::ClType>::LAYOUT)),
        }
    });
    packed(rows.collect())
}

/// Describes one form of the kernel. `None` if the form uses a type that nobody has supplied.
fn signature(kernel: &Kernel, layouts: &LayoutWriter) -> Option<TokenStream> {
    let krate = layouts.krate;
    let rows = kernel.parameters.iter().map(|c| {
        let spelling = c.element().spelling().unwrap_or_default();
        let layout = layouts.of(c.element()).ok()?;
        Some(([c.to_string(), c.place.to_string(), c.qualifiers(), spelling], layout))
    });
    let parameters = packed(rows.collect::<Option<_>>()?);
    let passings =
        kernel.parameters.iter().map(|c| format_ident!("{}", format!("{:?}", c.passing())));
    let aliased = option(kernel.parameters.iter().position(|c| c.is_aliased));
    let (name, file, line) = (&*kernel.name, &*kernel.place.file, kernel.place.line);
    Some(quote!(#krate::__private::Signature {
        name: #name,
        file: #file,
        line: #line,
        #parameters
        passings: &[#(#krate::__private::Passing::#passings),*],
        aliased: #aliased,
    }))
}
