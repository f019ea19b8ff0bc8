//! Writes down a source, and what Rust gives it, as the runtime's `Source`.

use std::collections::HashSet;
use std::rc::Rc;

use cl_syntax::{Definition, Kernel, Type};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::attr::Attribute;
use super::bind::Binding;
use super::c_layout::{Layouts, is_exact};
use super::image::obstacle;
use super::load::Loaded;
use super::macros::Meaning;
use super::supply::{self, Supplied};

/// The device's checks on all the kernels that every device is expected to read alike.
pub struct Survey {
    /// The names of those kernels.
    pub covered: HashSet<Rc<str>>,
    checks: String,
    /// Their structs whose layout Rust has a say in, by their C names.
    unchecked: Vec<(String, Type)>,
    /// An `#undef` for each of the source's macros.
    undefine: String,
}

impl Survey {
    /// It is slow to make for a large file, so it is kept with the source.
    pub fn of(loaded: &Loaded) -> &Self {
        loaded.source.survey.get_or_init(|| {
            let readings = &loaded.source.analysis.readings;
            let kernels = readings[0].unit.kernels.iter();
            let covered: Vec<&Kernel> =
                kernels.filter(|kernel| is_settled(loaded, kernel)).collect();
            let mut named = HashSet::new();
            let parameters = covered.iter().flat_map(|kernel| &*kernel.parameters);
            let unchecked = parameters.filter_map(|c| match c.element().innermost() {
                ty @ Type::Record(record) if record.layout.is_none() => {
                    Some((record.spelling().filter(|name| named.insert(name.clone()))?, ty.clone()))
                }
                _ => None,
            });
            let mut macros: Vec<_> = readings.iter().flat_map(|one| &one.unit.macros).collect();
            macros.sort_unstable();
            macros.dedup();
            Self {
                unchecked: unchecked.collect(),
                covered: covered.iter().map(|kernel| kernel.name.clone()).collect(),
                checks: cl_syntax::assertions(covered),
                undefine: macros.into_iter().flat_map(|name| ["#undef ", name, "\n"]).collect(),
            }
        })
    }
}

/// Whether the kernel can be bound, and every reading has it in this form.
fn is_settled(loaded: &Loaded, kernel: &Kernel) -> bool {
    let is_plain = |c| obstacle(c).is_none() && is_exact(&loaded.macros, &c.ty.ty);
    let mut same: Vec<usize> = loaded
        .source
        .kernels_like(&kernel.name)
        .filter(|(.., other)| other.name == kernel.name && other.parameters == kernel.parameters)
        .map(|(reading, ..)| reading)
        .collect();
    same.dedup();
    kernel.parameters.iter().all(is_plain) && same.len() == loaded.source.analysis.readings.len()
}

/// A `&'static Source`.
pub fn expand(attribute: &Attribute, binding: &Binding, layouts: &Layouts) -> TokenStream {
    let (krate, loaded) = (layouts.krate, &binding.loaded);
    let private = quote!(#krate::__private);
    let writer = Writer { private: &private, layouts, binding };
    let source = &loaded.source.analysis.source;
    let text = source.text();
    let origins = source.origins().iter().map(|origin| {
        let (first, file, line) = (origin.line, &*origin.place.file, origin.place.line);
        quote!((#first, #file, #line))
    });
    let (options, standard) = (attribute.options.text(), u32::from(attribute.options.standard()));
    let Survey { checks, unchecked, undefine, .. } = Survey::of(loaded);
    let unchecked = unchecked
        .iter()
        .filter_map(|(name, ty)| layouts.of(ty).ok().map(|layout| quote!((#name, #layout))));
    let (defines, type_arguments) = (writer.defines(), writer.type_arguments());
    let defined = if layouts.supplied.is_empty() { Vec::new() } else { writer.defined() };
    let supplied = layouts.supplied.iter().map(|Supplied { c_name, layout, first_uses }| {
        let wanted = supply::wanted(krate, binding.unit(), c_name.as_ref());
        quote!(#private::Supplied { wanted: #wanted, layout: #layout, first_uses: &[#(#first_uses),*] })
    });
    quote! {
        &#private::Source {
            text: #text,
            origins: &[#(#origins),*],
            options: #options,
            standard: #standard,
            undefine: #undefine,
            checks: #checks,
            unchecked: &[#(#unchecked),*],
            defines: &[#(#defines),*],
            type_arguments: #type_arguments,
            supplied: &[#(#supplied),*],
            defined: &[#(#defined),*],
        }
    }
}

/// Makes cargo rebuild when a file or a variable that the source came from changes.
pub fn dependencies(loaded: &Loaded) -> TokenStream {
    let files = loaded.source.analysis.source.files().map(|path| path.to_string_lossy());
    let variables = &loaded.variables;
    quote! {
        const _: () = {
            #(let _ = ::core::include_bytes!(#files);)*
            #(let _ = ::core::env!(#variables);)*
        };
    }
}

struct Writer<'a> {
    private: &'a TokenStream,
    layouts: &'a Layouts<'a>,
    binding: &'a Binding,
}

impl Writer<'_> {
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
}
