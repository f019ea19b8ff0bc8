//! Writes down all that is known about a kernel as the runtime's `Declaration`, and has it checked.

use cl_syntax::{Definition, Kernel, Type};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::ast::{Function, Slot};
use super::attr::Attribute;
use super::bind::Binding;
use super::c_layout::{Layouts, is_exact, scalar_variant};
use super::contract::Contracts;
use super::function::bounded;
use super::macros::Meaning;
use super::supply;
use crate::spelling::tidy;

pub fn expand(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
    contracts: &Contracts,
) -> syn::Result<TokenStream> {
    let (krate, ident) = (attribute.krate(), &function.ident);
    let private = quote!(#krate::__private);
    let supplied = supply::supplied(attribute, function, binding)?;
    let named: Vec<_> = supplied
        .iter()
        .filter_map(|one| Some((&*one.c_name.as_ref()?.name, &one.layout)))
        .collect();
    let layouts = Layouts { krate: &krate, macros: &binding.loaded.macros, supplied: &named };
    let writer = Writer { private: &private, layouts, binding };

    let name = ident.unraw().to_string();
    let (source, is_covered) = writer.source(attribute);
    let defines = writer.defines();
    let type_arguments = writer.type_arguments();
    let defined = if supplied.is_empty() { Vec::new() } else { writer.defined() };
    let supplied = supplied.iter().map(|supply::Supplied { c_name, layout, first_uses }| {
        let wanted = supply::wanted(&krate, binding.unit(), c_name.as_ref());
        quote!(#private::Supplied { wanted: #wanted, layout: #layout, first_uses: &[#(#first_uses),*] })
    });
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
    let dependencies = dependencies(binding);
    Ok(quote! {
        impl #generic_parameters #private::Declared for #ident #arguments #bounds {
            const DECLARATION: &'static #private::Declaration = &#private::Declaration {
                name: #name,
                source: #source,
                defines: &[#(#defines),*],
                type_arguments: #type_arguments,
                supplied: &[#(#supplied),*],
                defined: &[#(#defined),*],
                parameters: &[#(#parameters),*],
                signatures: &[#(#signatures),*],
                is_covered: #is_covered,
                requires: &[#(#requires),*],
                dims: (#least, #most),
                offset: #offset,
            };
        }
        const _: () = { #dependencies };
        #(const _: () = #checks;)*
    })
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
    let types = call(function.ident.span(), quote!(check_types), quote!(__declaration));
    quote!({ let __declaration = #declaration; #(#primitives)* #(#parameters)* #types })
}

/// Makes cargo rebuild when a file or a variable that the source came from changes.
pub fn dependencies(binding: &Binding) -> TokenStream {
    let files = binding.loaded.source.analysis.source.files().map(|path| path.to_string_lossy());
    let variables = &binding.loaded.variables;
    quote! {
        #(let _ = ::core::include_bytes!(#files);)*
        #(let _ = ::core::env!(#variables);)*
    }
}

struct Writer<'a> {
    private: &'a TokenStream,
    layouts: Layouts<'a>,
    binding: &'a Binding,
}

impl Writer<'_> {
    /// The `Source`, and whether its shared checks cover the declared kernel.
    fn source(&self, attribute: &Attribute) -> (TokenStream, bool) {
        let (private, loaded) = (self.private, &self.binding.loaded);
        let source = &loaded.source.analysis.source;
        let text = source.text();
        let origins = source.origins().iter().map(|origin| {
            let (first, file, line) = (origin.line, &*origin.place.file, origin.place.line);
            quote!((#first, #file, #line))
        });
        let (options, standard) =
            (attribute.options.text(), u32::from(attribute.options.standard()));
        let mut macros: Vec<_> =
            self.binding.readings().iter().flat_map(|reading| &reading.unit.macros).collect();
        macros.sort_unstable();
        macros.dedup();
        let undefine: String =
            macros.into_iter().flat_map(|name| ["#undef ", name, "\n"]).collect();

        let kernels = &self.binding.unit().kernels;
        let (covered, checks) = loaded.source.checks.get_or_init(|| {
            let covered = || kernels.iter().filter(|kernel| self.is_settled(kernel));
            (
                covered().map(|kernel| kernel.name.clone()).collect(),
                cl_syntax::assertions(covered()),
            )
        });
        let mut unchecked = Vec::new();
        for parameter in kernels
            .iter()
            .filter(|kernel| covered.contains(&kernel.name))
            .flat_map(|kernel| &*kernel.parameters)
        {
            if let ty @ Type::Record(record) = parameter.element().innermost()
                && record.layout.is_none()
                && let Some(name) = record.spelling()
                && !unchecked.iter().any(|(known, _)| *known == name)
                && let Ok(layout) = self.layouts.of(ty)
            {
                unchecked.push((name, layout));
            }
        }
        let unchecked = unchecked.iter().map(|(name, layout)| quote!((#name, #layout)));
        let tokens = quote! {
            #private::Source {
                text: #text,
                origins: &[#(#origins),*],
                options: #options,
                standard: #standard,
                undefine: #undefine,
                checks: #checks,
                unchecked: &[#(#unchecked),*],
            }
        };
        (tokens, covered.contains(&self.binding.kernel().name))
    }

    /// Whether the kernel can be bound, and every device is expected to read it alike.
    fn is_settled(&self, kernel: &Kernel) -> bool {
        let is_plain = |c: &cl_syntax::Parameter| {
            c.obstacle().is_none() && is_exact(self.layouts.macros, &c.ty.ty)
        };
        let is_same =
            |other: &Kernel| other.name == kernel.name && other.parameters == kernel.parameters;
        kernel.parameters.iter().all(is_plain)
            && self
                .binding
                .readings()
                .iter()
                .all(|reading| reading.unit.kernels.iter().any(is_same))
    }

    fn defines(&self) -> Vec<TokenStream> {
        let private = self.private;
        let defines = self.layouts.macros.iter().filter_map(|one| {
            let define = one.define();
            let (head, body) = (define.head(), define.body());
            let value = match &one.meaning {
                Meaning::Text(_) | Meaning::Primitive(..) => quote!(Text(#body)),
                Meaning::Type(ty) => quote!(Type(<#ty as #private::Describe>::LAYOUT)),
                Meaning::Constant(constant) => quote_spanned!(constant.span()=> Constant(|| #private::Operand::number(#constant))),
                Meaning::TypeParameter(_) | Meaning::Argument => return None,
            };
            Some(quote!((#head, #private::Define::#value)))
        });
        defines.collect()
    }

    fn type_arguments(&self) -> TokenStream {
        let krate = self.layouts.krate;
        let parameters = self.layouts.macros.iter().filter_map(|one| match &one.meaning {
            Meaning::TypeParameter(ident) => Some((&one.name, ident)),
            _ => None,
        });
        let (names, types): (Vec<_>, Vec<_>) = parameters.unzip();
        quote!((&[#(#names),*], &[#(<#types as #krate::ClType>::LAYOUT),*]))
    }

    fn defined(&self) -> Vec<TokenStream> {
        let mut distinct: Vec<&Definition> = Vec::new();
        for definition in
            self.binding.readings().iter().flat_map(|reading| &reading.unit.definitions)
        {
            // `typedef struct P { … } P;` is one definition here.
            if !distinct
                .iter()
                .any(|other| other.name.name == definition.name.name && other.ty == definition.ty)
            {
                distinct.push(definition);
            }
        }
        let private = self.private;
        let entries = distinct.into_iter().map(|Definition { name, ty, place, offset }| {
            let layout = ty.obstacle().map_or_else(|| self.layouts.of(ty).map_err(|name| format!("`{name}` is not defined")), Err);
            let layout = match layout {
                Ok(layout) => quote!(::core::result::Result::Ok(#layout)),
                Err(why) => quote!(::core::result::Result::Err(#why)),
            };
            let (spelling, name, place) = (Type::Foreign(name.clone()).to_string(), &*name.name, place.to_string());
            quote!(#private::Defined { name: #name, spelling: #spelling, layout: #layout, place: #place, offset: #offset })
        });
        entries.collect()
    }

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
            parameters.push(quote! {
                #private::CParameter { text: #text, place: #place, qualifiers: #qualifiers, spelling: #spelling, layout: #layout }
            });
        }
        let (name, place) = (&*kernel.name, kernel.place.to_string());
        Ok(
            quote!(#private::Signature { name: #name, place: #place, parameters: &[#(#parameters),*] }),
        )
    }
}
