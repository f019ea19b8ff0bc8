//! Writes down a source, and what Rust gives it, as the runtime's `Source`.

use std::collections::HashSet;
use std::rc::Rc;

use cl_syntax::{Definition, Kernel, Type};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::integers;
use super::layout::{Layouts, is_exact};
use crate::kernel::bind::binding::Binding;
use crate::kernel::bind::supplied::{self, Supplied};
use crate::kernel::input::attr::Attribute;
use crate::kernel::input::image::obstacle;
use crate::kernel::input::load::Loaded;
use crate::kernel::input::macros::Meaning;

/// What all the declarations of one source need of it.
pub struct Survey {
    text: LongString,
    origins: LongString,
    /// The kernels that every device is expected to read alike, by name.
    pub covered: HashSet<Rc<str>>,
    /// The device's checks on those.
    checks: LongString,
    /// Their structs whose layout Rust has a say in, by their C names.
    unchecked: Vec<(String, Type)>,
    /// An `#undef` for each of the source's macros.
    undefine: LongString,
    /// The fields of the table of its named integers, unless that is empty.
    integers: Option<(usize, LongString, Vec<u8>)>,
}

impl Survey {
    /// It is slow to make for a large file, so it is kept with the source.
    pub fn of(loaded: &Loaded) -> &Self {
        loaded.source.survey.get_or_init(|| {
            let readings = &loaded.source.analysis.readings;
            let kernels = readings[0].unit.kernels.iter();
            let covered: Vec<&Kernel> =
                kernels.filter(|kernel| is_settled(loaded, kernel)).collect();
            let source = &loaded.source.analysis.source;
            let origins = source
                .origins()
                .iter()
                .map(|one| format!("{} {} {}\0", one.line, one.place.line, one.place.file));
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
            let integers::Table { width, rows, slots } = integers::table(readings);
            Self {
                integers: (width > 0).then(|| (width, LongString::new(&rows), slots)),
                unchecked: unchecked.collect(),
                covered: covered.iter().map(|kernel| kernel.name.clone()).collect(),
                text: LongString::new(source.text()),
                origins: LongString::new(&String::from_iter(origins)),
                checks: LongString::new(&cl_syntax::assertions(covered)),
                undefine: LongString::new(&String::from_iter(
                    macros.into_iter().flat_map(|name| ["#undef ", name, "\n"]),
                )),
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

/// A constant `Source`.
pub fn expand(attribute: &Attribute, binding: &Binding, layouts: &Layouts) -> TokenStream {
    let (krate, loaded) = (layouts.krate, &binding.loaded);
    let private = quote!(#krate::__private);
    let writer = Writer { private: &private, layouts, binding };
    let (options, standard) = (attribute.options.text(), u32::from(attribute.options.standard()));
    let Survey { text, origins, checks, unchecked, undefine, integers, .. } = Survey::of(loaded);
    let integers = integers.as_ref().map(|(width, rows, slots)| {
        let slots = Literal::byte_string(slots);
        quote!(integers: #private::Integers { width: #width, rows: #rows, slots: #slots },)
    });
    let unchecked = unchecked
        .iter()
        .filter_map(|(name, ty)| layouts.of(ty).ok().map(|layout| quote!((#name, #layout))));

    let (defines, type_arguments) = (writer.defines(), writer.type_arguments());
    let defined = if layouts.supplied.is_empty() { Vec::new() } else { writer.defined() };
    let supplied = layouts.supplied.iter().map(|Supplied { c_name, layout, first_uses }| {
        let wanted = supplied::wanted(krate, binding.unit(), c_name.as_ref());
        quote!(#private::Supplied { wanted: #wanted, layout: #layout, first_uses: &[#(#first_uses),*] })
    });
    let lists = [
        list(quote!(unchecked), unchecked),
        list(quote!(defines), defines),
        list(quote!(supplied), supplied),
        list(quote!(defined), defined),
    ];
    quote! {
        #private::Source {
            text: #text,
            origins: #origins,
            options: #options,
            standard: #standard,
            undefine: #undefine,
            checks: #checks,
            #integers
            #type_arguments
            #(#lists)*
            ..#private::Source::EMPTY
        }
    }
}

/// A field that holds a slice. An empty one is left to the default, as rustc is slow with each `&[]`.
pub fn list(field: TokenStream, entries: impl IntoIterator<Item: ToTokens>) -> Option<TokenStream> {
    let entries = Vec::from_iter(entries);
    (!entries.is_empty()).then(|| quote!(#field: &[#(#entries),*],))
}

/// The code of a string literal that is too long to escape anew for each declaration.
struct LongString(String);

impl LongString {
    /// It is raw if it can be, which rustc reads faster.
    fn new(text: &str) -> Self {
        // Rustc refuses the characters that turn the direction of text, unless they are escaped.
        let mut marks = ('\u{202a}'..='\u{202e}').chain('\u{2066}'..='\u{2069}');
        let is_plain = text.is_ascii() || !marks.any(|mark| text.contains(mark));
        Self(if is_plain && !text.contains("\"###") {
            format!("r###\"{text}\"###")
        } else {
            format!("{text:?}")
        })
    }
}

impl ToTokens for LongString {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        // proc-macro2 would read it once more, with a lexer of its own.
        let literal: proc_macro::Literal = self.0.parse().expect("it is a string literal");
        tokens.extend([TokenStream::from(proc_macro::TokenStream::from(
            proc_macro::TokenTree::from(literal),
        ))]);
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
                Meaning::Constant(constant) => quote_spanned!(constant.span()=> Constant(|| #private::Operand::literal(#constant))),
                Meaning::TypeParameter(_) | Meaning::Argument => return None,
            };
            Some(quote!((#head, #private::Define::#value)))
        });
        defines.collect()
    }

    fn type_arguments(&self) -> Option<TokenStream> {
        let krate = self.layouts.krate;
        let parameters = self.layouts.macros.iter().filter_map(|one| match &one.meaning {
            Meaning::TypeParameter(ident) => Some((&one.name, ident)),
            _ => None,
        });
        let (names, types): (Vec<_>, Vec<_>) = parameters.unzip();
        (!names.is_empty()).then(|| quote!(type_arguments: (&[#(#names),*], &[#(<#types as #krate::ClType>::LAYOUT),*]),))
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
