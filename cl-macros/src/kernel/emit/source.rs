//! Describes a source, with the macros and types that Rust gives it, as the runtime's `DeclaredSource`.

use cl_syntax::{Definition, Foreign, Tag, Type, Unit};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::layout::{LayoutWriter, option};
use super::summary::SourceSummary;
use crate::kernel::bind::binding::Binding;
use crate::kernel::bind::supplied::SuppliedType;
use crate::kernel::input::{Attribute, LoadedSource, MacroValue, RustParameter};

/// A constant expression for the runtime's `DeclaredSource`.
pub fn expand(attribute: &Attribute, binding: &Binding, layouts: &LayoutWriter) -> TokenStream {
    let (krate, loaded) = (layouts.krate, &binding.loaded);
    let private = quote!(#krate::__private);
    let (options, standard) = (attribute.options.text(), u32::from(attribute.options.standard()));
    let SourceSummary { text, checks, unchecked, undefine, integers, .. } =
        &*SourceSummary::of(loaded);
    let origins = loaded.parsed.analysis.source.origins().iter().map(|origin| {
        let (offset, file, line) = (origin.offset, &*origin.place.file, origin.place.line);
        quote!((#offset, #file, #line))
    });
    let integers = integers.as_ref().map(|(width, rows, slots)| {
        let slots = Literal::byte_string(slots);
        quote!(integers: #private::Integers { width: #width, rows: #rows, slots: #slots },)
    });
    let unchecked = unchecked
        .iter()
        .filter_map(|(name, ty)| layouts.of(ty).ok().map(|layout| quote!((#name, #layout))));

    let type_arguments = type_arguments(layouts);
    let defined = if layouts.supplied.is_empty() { Vec::new() } else { defined(binding, layouts) };
    let supplied = layouts.supplied.iter().map(|SuppliedType { c_name, origin, first_uses }| {
        let layout = layouts.of_supplied(origin);
        let wanted = wanted(krate, binding.unit(), c_name.as_ref());
        quote!(#private::Supplied { wanted: #wanted, layout: #layout, first_uses: &[#(#first_uses),*] })
    });
    let lists = [
        list(quote!(unchecked), unchecked),
        list(quote!(defines), defines(layouts)),
        list(quote!(supplied), supplied),
        list(quote!(defined), defined),
    ];
    quote! {
        #private::DeclaredSource {
            text: #text,
            origins: &[#(#origins),*],
            options: #options,
            standard: #standard,
            undefine: #undefine,
            checks: #checks,
            #integers
            #type_arguments
            #(#lists)*
            ..#private::DeclaredSource::EMPTY
        }
    }
}

/// The initializer `field: &[entries],`. Without entries it is `None` and the field keeps its
/// default, because each `&[]` costs rustc time.
pub fn list(field: TokenStream, entries: impl IntoIterator<Item: ToTokens>) -> Option<TokenStream> {
    let entries = Vec::from_iter(entries);
    (!entries.is_empty()).then(|| quote!(#field: &[#(#entries),*],))
}

/// Makes cargo rebuild when a file or a variable that the source came from changes.
pub fn dependencies(loaded: &LoadedSource) -> TokenStream {
    let files = loaded.parsed.analysis.source.files().map(|path| path.to_string_lossy());
    let variables = &loaded.variables;
    quote! {
        const _: () = {
            #(let _ = ::core::include_bytes!(#files);)*
            #(let _ = ::core::env!(#variables);)*
        };
    }
}

/// The macros whose values are the same for every launch of one instance, except type parameters.
fn defines(layouts: &LayoutWriter) -> Vec<TokenStream> {
    let krate = layouts.krate;
    let private = quote!(#krate::__private);
    let defines = layouts.macros.iter().filter_map(|one| {
        let define = one.define();
        let (head, body) = (define.head(), define.body());
        let value = match &one.value {
            MacroValue::Text(_) | MacroValue::Primitive(..) => quote!(Text(#body)),
            MacroValue::Type(ty) => quote!(Type(<#ty as #private::Describe>::LAYOUT)),
            MacroValue::Constant(constant) => {
                quote_spanned!(constant.span()=> Constant(|| #private::Operand::literal(#constant)))
            }
            MacroValue::TypeParameter(_) | MacroValue::Argument => return None,
        };
        Some(quote!((#head, #private::Define::#value)))
    });
    defines.collect()
}

fn type_arguments(layouts: &LayoutWriter) -> Option<TokenStream> {
    let krate = layouts.krate;
    let parameters = layouts.macros.iter().filter_map(|one| match &one.value {
        MacroValue::TypeParameter(ident) => Some((&one.name, ident)),
        _ => None,
    });
    let (names, types): (Vec<_>, Vec<_>) = parameters.unzip();
    let layouts = quote!(#(<#types as #krate::ClType>::LAYOUT),*);
    (!names.is_empty()).then(|| quote!(type_arguments: (&[#(#names),*], &[#layouts]),))
}

/// The types that the source itself defines, for the runtime to compare with the supplied types.
fn defined(binding: &Binding, layouts: &LayoutWriter) -> Vec<TokenStream> {
    let mut distinct: Vec<&Definition> = Vec::new();
    for definition in binding.loaded.readings().iter().flat_map(|one| &one.unit.definitions) {
        // `typedef struct P { … } P;` is one definition here.
        let Definition { name, ty, .. } = definition;
        if !distinct.iter().any(|other| other.name.name == name.name && other.ty == *ty) {
            distinct.push(definition);
        }
    }
    let krate = layouts.krate;
    let entries = distinct.into_iter().map(|Definition { name, ty, place, offset }| {
        let layout = ty.obstacle().map_or_else(|| layouts.of(ty).map_err(|name| format!("`{name}` is not defined")), Err);
        let layout = match layout {
            Ok(layout) => quote!(::core::result::Result::Ok(#layout)),
            Err(why) => quote!(::core::result::Result::Err(#why)),
        };
        let (spelling, name, place) = (Type::Foreign(name.clone()).to_string(), &*name.name, place.to_string());
        quote!(#krate::__private::Defined { name: #name, spelling: #spelling, layout: #layout, place: #place, offset: #offset })
    });
    entries.collect()
}

/// Code for the runtime's `Option<Wanted>`: the name under which the source uses a supplied type.
fn wanted(krate: &TokenStream, unit: &Unit, c_name: Option<&Foreign>) -> TokenStream {
    option(c_name.map(|Foreign { tag, name }| {
        let tag_only = unit.definitions.iter().any(|definition| definition.name.name == *name);
        let (name, tag) = (&**name, option(tag.map(Tag::keyword)));
        quote!(#krate::__private::Wanted { name: #name, tag: #tag, tag_only: #tag_only })
    }))
}

/// Code for the runtime's `Width`: the C type that the integer of a `#[cl(define)]` gets.
pub fn width(krate: &TokenStream, define: &RustParameter) -> TokenStream {
    let ty = &define.element;
    match define.is_text() {
        true => quote!(#krate::__private::Width::Fitting),
        false => quote_spanned!(ty.span()=> <#ty as #krate::__private::Operand>::WIDTH),
    }
}
