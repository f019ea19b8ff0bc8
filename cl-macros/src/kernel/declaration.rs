//! Writes down all that is known about a kernel as the runtime's `Declaration`, and has it checked.

use cl_syntax::{Kernel, Space, Type};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::ast::{Function, Shape, Slot};
use super::attr::Attribute;
use super::bind::Binding;
use super::c_layout::{Layouts, scalar_variant};
use super::contract::Contracts;
use super::function::bounded;
use super::macros::Meaning;
use super::source::Survey;
use crate::spelling::tidy;

/// `source` is code for the `&'static Source`.
pub fn expand(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
    contracts: &Contracts,
    layouts: &Layouts,
    source: &TokenStream,
) -> TokenStream {
    let (krate, ident) = (layouts.krate, &function.ident);
    let private = quote!(#krate::__private);
    let writer = Writer { private: &private, layouts, binding };

    let name = ident.unraw().to_string();
    let is_covered = Survey::of(&binding.loaded).covered.contains(&binding.kernel().name);
    let parameters = writer.parameters(function, contracts);
    // A form for another device is left out if it needs a type that nobody has supplied.
    let signatures = binding.kernels().filter_map(|kernel| writer.signature(kernel).ok());
    let requires = contracts.requires.iter().map(|(_, expr)| expr);
    let is_safe = function.unsafety.is_none();
    let (least, most) =
        attribute.dims.clone().unwrap_or(if is_safe { 1..=1 } else { 1..=3 }).into_inner();
    let offset = attribute.offset || !is_safe;

    let generics = bounded(attribute, function);
    let (generic_parameters, arguments, bounds) = generics.split_for_impl();
    let instances = match function.generics.params.is_empty() {
        true => vec![quote!(#ident)],
        false => attribute.instances.iter().map(|arguments| quote!(#ident #arguments)).collect(),
    };
    let checks = instances.iter().map(|instance| checks(attribute, function, binding, instance));
    quote! {
        impl #generic_parameters #private::Declared for #ident #arguments #bounds {
            const DECLARATION: &'static #private::Declaration = &#private::Declaration {
                name: #name,
                source: #source,
                parameters: &[#(#parameters),*],
                signatures: &[#(#signatures),*],
                is_covered: #is_covered,
                requires: &[#(#requires),*],
                dims: (#least, #most),
                offset: #offset,
            };
        }
        #(const _: () = #checks;)*
    }
}

/// A constant block that compares the types of the kernel `instance`, each at its own span.
pub fn checks(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
    instance: &TokenStream,
) -> TokenStream {
    let krate = attribute.krate();
    // The span of a call is that of its tokens, and an error is shown there.
    let call = |span, name: TokenStream, arguments: TokenStream| {
        let path = quote!(#krate::__private::#name).into_iter().map(|mut token| {
            token.set_span(token.span().located_at(span));
            token
        });
        quote_spanned!(span=> #(#path)*(#arguments);)
    };
    let declaration = quote!(<#instance as #krate::__private::Declared>::DECLARATION);
    let primitives = binding.loaded.macros.iter().filter_map(|one| match &one.meaning {
        Meaning::Primitive(scalar, ty) => {
            let scalar = scalar_variant(&krate, *scalar);
            Some(call(
                ty.span(),
                quote!(check_primitive),
                quote!(<#ty as #krate::ClType>::LAYOUT, #scalar),
            ))
        }
        _ => None,
    });
    let slots = function.c_slots().into_iter().enumerate();
    let parameters = slots.map(|(index, slot)| {
        call(slot.parameter().ident.span(), quote!(check_parameter), quote!(__declaration, #index))
    });
    let types = call(function.ident.span(), quote!(check_types), quote!(__declaration.source));
    quote!({ let __declaration = #declaration; #(#primitives)* #(#parameters)* #types })
}

struct Writer<'a> {
    private: &'a TokenStream,
    layouts: &'a Layouts<'a>,
    binding: &'a Binding,
}

impl Writer<'_> {
    fn parameters(&self, function: &Function, contracts: &Contracts) -> Vec<TokenStream> {
        let (private, krate) = (self.private, self.layouts.krate);
        let mut macros =
            self.layouts.macros.iter().filter(|one| matches!(one.meaning, Meaning::Argument));
        let slots = function.slots().into_iter().zip(&contracts.values).enumerate();
        let parameters = slots.map(|(index, (slot, value))| {
            let parameter = slot.parameter();
            let (mut name, mut text, element) = (parameter.ident.unraw().to_string(), tidy(&parameter.ty), &parameter.element);
            let layout = match slot {
                Slot::OffsetOf(_) => {
                    let c = &self.binding.kernel().parameters[index];
                    (name, text) = (c.name.to_string(), c.ty.to_string());
                    let Type::Scalar(scalar) = c.ty.ty.unaligned() else { unreachable!("it was checked to be an integer") };
                    self.layouts.scalar(*scalar)
                }
                _ if parameter.is_define => {
                    name = macros.next().map_or(name, |one| one.name.clone());
                    quote_spanned!(element.span()=> <#element as #private::Integer>::LAYOUT)
                }
                _ if matches!(parameter.shape, Shape::Image { .. } | Shape::Sampler) => {
                    quote!(&#krate::Layout::unknown(""))
                }
                _ => quote_spanned!(element.span()=> <#element as #krate::ClType>::LAYOUT),
            };
            let value = match value {
                Some(expr) => quote!(::core::option::Option::Some(#expr)),
                None => quote!(::core::option::Option::None),
            };
            let with_offset = parameter.with_offset;
            quote!(#private::Parameter { name: #name, text: #text, layout: #layout, value: #value, with_offset: #with_offset })
        });
        parameters.collect()
    }

    fn signature(&self, kernel: &Kernel) -> Result<TokenStream, String> {
        let private = self.private;
        let mut parameters = Vec::new();
        for c in &*kernel.parameters {
            let (text, place, qualifiers) = (c.to_string(), c.place.to_string(), c.qualifiers());
            let (spelling, layout) =
                (c.element().spelling().unwrap_or_default(), self.layouts.of(c.element())?);
            let passing = match (c.pointee(), &c.ty.ty) {
                (Some(pointee), _) if pointee.space == Some(Space::Constant) => quote!(Constant),
                (Some(_), _) => quote!(Pointer),
                (_, Type::Image(_) | Type::Sampler) => quote!(Opaque),
                _ => quote!(Value),
            };
            parameters.push(quote! {
                #private::CParameter { text: #text, place: #place, passing: #private::Passing::#passing, qualifiers: #qualifiers, spelling: #spelling, layout: #layout }
            });
        }
        let (name, place) = (&*kernel.name, kernel.place.to_string());
        Ok(
            quote!(#private::Signature { name: #name, place: #place, parameters: &[#(#parameters),*] }),
        )
    }
}
