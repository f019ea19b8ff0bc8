//! Describes a C type as the runtime's `Layout`, for constant evaluation to compare with Rust's.

use cl_syntax::{Length, OPEN, Record, Scalar, Tag, Type};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::kernel::bind::supplied::{Origin, SuppliedType};
use crate::kernel::input::{Macro, MacroValue};
use crate::spelling::key;

/// Writes layouts, with Rust's types and constants in place of supplied types and open macros.
pub struct LayoutWriter<'a> {
    pub krate: &'a TokenStream,
    pub macros: &'a [Macro],
    pub supplied: &'a [SuppliedType],
}

/// If `text` starts with an open macro, that macro's value and the rest of `text`.
fn open_macro<'a, 't>(macros: &'a [Macro], text: &'t str) -> Option<(&'a MacroValue, &'t str)> {
    let (name, rest) = text.strip_prefix(OPEN)?.split_once(OPEN)?;
    Some((&macros.iter().find(|one| one.name == name)?.value, rest))
}

/// The Rust type behind `$T$`, or behind `$T$3` with the number of lanes.
pub fn open_type(macros: &[Macro], text: &str) -> Option<(TokenStream, Option<usize>)> {
    let (value, rest) = open_macro(macros, text)?;
    let lanes = match rest {
        "" => None,
        "2" | "3" | "4" | "8" | "16" => rest.parse().ok(),
        _ => return None,
    };
    match value {
        MacroValue::Type(ty) => Some((quote!(#ty), lanes)),
        MacroValue::TypeParameter(ident) => Some((quote!(#ident), lanes)),
        _ => None,
    }
}

/// The Rust constant behind a length that is a single open macro, such as `$N$` or `($N$)`.
pub fn open_length<'a>(macros: &'a [Macro], text: &str) -> Option<&'a TokenStream> {
    match open_macro(macros, text.trim_matches(['(', ')', ' ']))? {
        (MacroValue::Constant(constant), "") => Some(constant),
        _ => None,
    }
}

/// Whether Rust can work out all of `ty`, so that nothing is left for a device to fill in.
pub fn is_exact(macros: &[Macro], ty: &Type) -> bool {
    let is_unknown = |number: &&Length| matches!(number, Length::Unknown(text) if open_length(macros, text).is_none());
    !ty.any(&mut |part| {
        matches!(part, Type::Unknown(text) if open_type(macros, text).is_none())
            || part.numbers().iter().any(is_unknown)
    })
}

/// Code for `value` as an `Option`.
pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

/// Code for the runtime's `Scalar`.
pub fn scalar_variant(krate: &TokenStream, scalar: Scalar) -> TokenStream {
    let variant = format_ident!("{}", capitalized(scalar));
    quote!(#krate::__private::Scalar::#variant)
}

/// The runtime's name for a vector type, such as `Float4`.
pub fn vector_alias(scalar: Scalar, lanes: u8) -> Ident {
    format_ident!("{}{lanes}", capitalized(scalar))
}

fn capitalized(scalar: Scalar) -> String {
    let (initial, rest) = scalar.name().split_at(1);
    initial.to_uppercase() + rest
}

impl LayoutWriter<'_> {
    /// Code for the `&'static Layout` of `ty`, which must have no [`Type::obstacle`]. The error is
    /// the name of a type that is neither defined nor supplied.
    pub fn of(&self, ty: &Type) -> Result<TokenStream, String> {
        let krate = self.krate;
        let spelled = |layout: TokenStream, constants: TokenStream| {
            let spelling = ty.spelling().unwrap_or_default();
            quote!(&#krate::Layout::spelled(#spelling, #layout, &[#constants]))
        };
        Ok(match ty {
            Type::Scalar(scalar @ Scalar::SignedChar) | Type::Atomic(_, scalar) => {
                spelled(self.scalar(*scalar), quote!())
            }
            Type::Scalar(scalar) => self.scalar(*scalar),
            Type::Vector(Scalar::Half, lanes) => {
                self.vector(&self.scalar(Scalar::Half), usize::from(*lanes))
            }
            // A named constant is evaluated once, however many parameters have it.
            Type::Vector(scalar, lanes) => {
                let alias = vector_alias(*scalar, *lanes);
                quote!(<#krate::#alias as #krate::ClType>::LAYOUT)
            }
            Type::Image(_) | Type::Sampler => quote!(#krate::__private::OPAQUE),
            Type::Enum(definition) if is_exact(self.macros, ty) => {
                let constants = definition.constants.iter().filter_map(|(name, value)| {
                    let (name, key, value) = (&**name, key(name), (*value)?);
                    Some(quote!(#krate::__private::Constant { name: #name, variant: #name, keys: [#key; 2], value: #value },))
                });
                spelled(self.scalar(definition.underlying), constants.collect())
            }
            Type::Record(record) => self.record(record)?,
            Type::Array(element, length) => {
                let (element, length) = (self.of(element)?, option(self.number(length)));
                quote!(&#krate::Layout::array(#element, #length))
            }
            Type::Aligned(inner, alignment) => {
                let (inner, alignment) = (self.of(inner)?, self.alignment(Some(alignment)));
                quote!(&#krate::Layout::realigned(#inner, #alignment))
            }
            Type::Foreign(foreign) => {
                let is_it = |one: &&SuppliedType| {
                    one.c_name.as_ref().is_some_and(|c| c.name == foreign.name)
                };
                match self.supplied.iter().find(is_it) {
                    Some(one) => spelled(self.of_supplied(&one.origin), quote!()),
                    None => return Err(ty.to_string()),
                }
            }
            Type::Unknown(text) if let Some((rust, lanes)) = open_type(self.macros, text) => {
                let layout = quote!(<#rust as #krate::__private::Describe>::LAYOUT);
                match lanes {
                    Some(lanes) => self.vector(&layout, lanes),
                    None => spelled(layout, quote!()),
                }
            }
            _ => {
                let name = ty.to_string();
                quote!(&#krate::Layout::unknown(#name))
            }
        })
    }

    /// Code for the `&'static Layout` of the Rust type behind a supplied type.
    pub fn of_supplied(&self, origin: &Origin) -> TokenStream {
        let krate = self.krate;
        match origin {
            Origin::Attribute(ty) => {
                quote_spanned!(ty.span()=> <#ty as #krate::__private::Describe>::LAYOUT)
            }
            Origin::Parameter(ty, depth) => {
                quote_spanned!(ty.span()=> <#ty as #krate::ClType>::LAYOUT.element(#depth))
            }
            // A macro cannot ask whether a name is in scope, nor add to rustc's error if it is not.
            // But rustc says which macro the name came from, so that macro's name is the advice.
            Origin::InScope(ident) => quote!({
                macro_rules! the_C_source_needs_this_type__import_it_or_supply_it_with_types_or_define {
                    () => { <#ident as #krate::__private::Describe>::LAYOUT };
                }
                the_C_source_needs_this_type__import_it_or_supply_it_with_types_or_define!()
            }),
        }
    }

    pub fn scalar(&self, scalar: Scalar) -> TokenStream {
        let krate = self.krate;
        if scalar == Scalar::Half {
            // `f16` is behind a feature, and a struct that is never bound may hold a `half`.
            let half = scalar_variant(krate, scalar);
            return quote!(&#krate::Layout::scalar(#half));
        }
        let primitive = format_ident!("{}", scalar.rust_name());
        quote!(<::core::primitive::#primitive as #krate::ClType>::LAYOUT)
    }

    fn vector(&self, element: &TokenStream, lanes: usize) -> TokenStream {
        let krate = self.krate;
        quote!(&#krate::Layout::vector(#element, #lanes))
    }

    fn number(&self, number: &Length) -> Option<TokenStream> {
        match number {
            Length::Known(number) => usize::try_from(*number).ok().map(|number| quote!(#number)),
            Length::Unknown(text) => open_length(self.macros, text)
                .map(|constant| quote!((#constant) as ::core::primitive::usize)),
            Length::Missing => None,
        }
    }

    /// The least alignment that an attribute asks for: 1 without one, and 0 if it is not known.
    fn alignment(&self, attribute: Option<&Length>) -> TokenStream {
        attribute.map_or(quote!(1), |number| self.number(number).unwrap_or(quote!(0)))
    }

    fn record(&self, record: &Record) -> Result<TokenStream, String> {
        let krate = self.krate;
        let mut fields = Vec::new();
        for field in &record.fields {
            let (name, layout, packed) = (&*field.name, self.of(&field.ty)?, field.packed);
            let aligned = self.alignment(field.aligned.as_ref());
            fields.push(quote!(#krate::__private::Field { name: #name, layout: #layout, packed: #packed, aligned: #aligned }));
        }
        let (name, place) =
            (record.name().unwrap_or_default().replace(OPEN, ""), record.place.to_string());
        let is_union = record.kind == Tag::Union;
        let usize = quote!(::core::primitive::usize);
        let pack = record.pack.map_or(quote!(#usize::MAX), |pack| quote!(#pack as #usize));
        let aligned = self.alignment(record.aligned.as_ref());
        Ok(quote! {
            &#krate::Layout::record(#krate::__private::Record {
                name: #krate::__private::Name::new(#name),
                is_union: #is_union,
                fields: &[#(#fields),*],
                pack: #pack,
                aligned: #aligned,
                place: #place,
            })
        })
    }
}
