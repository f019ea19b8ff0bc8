//! A parameter that is an array. In C it is three: a pointer, its offset, and a struct of the axes.

use cl_syntax::Kernel;
use cl_syntax::names::{self, Found};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericArgument, Ident, PathArguments, Type};

use super::ast::{Function, Parameter, Shape};
use crate::errors::{Errors, fail};
use crate::spelling::{last_segment, tidy, ungrouped};

/// The axes that `array.h` has room for when the rank is dynamic.
pub const MAX_RANK: usize = 16;

/// `None` is a rank that is known only at run time.
#[derive(Clone, Copy, PartialEq)]
pub struct Rank(pub Option<usize>);

impl Rank {
    /// That of `Array2<T>`, `Array<T, Ix2>` and their kin, with the `T`. `None` for any other type.
    pub fn of(ty: &Type) -> Option<(Self, &Type)> {
        let (name, element) = last_segment(ty)?;
        let rank = match name.to_string().strip_prefix("Array")? {
            "" => last_segment(second_argument(ty)?)?.0.to_string().strip_prefix("Ix")?.to_owned(),
            rank => rank.to_owned(),
        };
        let rank = match &*rank {
            "D" | "Dyn" => None,
            number => Some(number.parse().ok().filter(|&rank| rank <= 6)?),
        };
        Some((Self(rank), element?))
    }

    /// As `ndarray` spells it.
    fn in_rust(self) -> Ident {
        self.0.map_or(format_ident!("IxDyn"), |rank| format_ident!("Ix{rank}"))
    }

    /// As `array.h` spells it.
    fn in_c(self) -> String {
        self.0.map_or("DYN".into(), |rank| rank.to_string())
    }
}

fn second_argument(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = ungrouped(ty) else { return None };
    let PathArguments::AngleBracketed(brackets) = &path.path.segments.last()?.arguments else {
        return None;
    };
    if let GenericArgument::Type(ty) = brackets.args.get(1)? { Some(ty) } else { None }
}

/// The variable that holds an array's `Axes`.
pub fn axes(array: &Parameter) -> Ident {
    format_ident!("{}_axes", array.ident, span = array.ident.span().resolved_at(Span::mixed_site()))
}

/// Gives each array its parameter for the axes.
pub fn add_axes(krate: &TokenStream, function: &mut Function) {
    for parameter in std::mem::take(&mut function.parameters) {
        let added = parameter.rank.map(|Rank(rank)| {
            let room = rank.unwrap_or(MAX_RANK).max(1);
            let ty = Type::Verbatim(quote!(#krate::__private::Axes<#room>));
            let c_name = format!("{}_axes", parameter.c_name);
            Parameter {
                is_axes: true,
                ..Parameter::new(axes(&parameter), c_name, Shape::Value, ty.clone(), ty)
            }
        });
        function.parameters.extend([Some(parameter), added].into_iter().flatten());
    }
}

/// Refuses an array that the C does not declare as one of that rank.
pub fn compare(function: &Function, kernel: &Kernel) -> syn::Result<()> {
    let (mut errors, c_names) =
        (Errors::default(), Vec::from_iter(kernel.parameters.iter().map(|c| &*c.name)));
    for rust in &function.parameters {
        let find = |suffix| match names::find(&format!("{}{suffix}", rust.c_name), &c_names) {
            Found::One(index) => Some(&kernel.parameters[index]),
            _ => None,
        };
        let Some(pointer) = find("") else { continue };
        let spelled = find("_axes").and_then(|axes| axes.ty.ty.spelling());
        let in_c = spelled.as_deref().and_then(|name| name.strip_prefix("array_axes_"));
        let (name, place, ty) = (&pointer.name, &pointer.place, tidy(&rust.ty));
        errors.keep(match (rust.rank.map(Rank::in_c), in_c) {
            (Some(rank), Some(in_c)) if rank != in_c => {
                fail(&rust.ty, format!("the array `{name}` has rank {in_c} at {place}, but is `{ty}` in Rust"))
            }
            (Some(rank), None) => fail(
                &rust.ty,
                format!(
                    "the parameter `{name}` is `{pointer}` at {place}, but `{ty}` in Rust; declare it as `&[T]` or \
                     `&mut [T]`, or in C as `ARRAY(T, {rank}, {name})` from <cl_runtime/array.h>"
                ),
            ),
            (None, Some(rank)) if !function.parameters.iter().any(|other| other.c_name == format!("{name}_axes")) => {
                let alias = format!("Array{}<T>", if rank == "DYN" { "D" } else { rank });
                fail(&rust.ty, format!("`{name}` is an array at {place}, but `{ty}` in Rust; declare it as `&{alias}` or `&mut {alias}`"))
            }
            _ => Ok(()),
        });
    }
    errors.finish()
}

/// What a caller passes: any array or view of that element type and rank.
pub fn parameter_type(krate: &TokenStream, array: &Parameter, rank: Rank) -> TokenStream {
    let (element, span) = (&array.element, array.ty.span());
    let dimension = rank.in_rust();
    let (borrow, data) =
        if is_mutable(array) { (quote!(&mut), quote!(DataMut)) } else { (quote!(&), quote!(Data)) };
    quote_spanned!(span=> #borrow #krate::array::ArrayBase<impl #krate::array::#data<Elem = #element>, #krate::ndarray::#dimension>)
}

/// Statements that make each array's name stand for the memory that it reaches, and define its [`axes`].
pub fn unpack(krate: &TokenStream, function: &Function) -> TokenStream {
    let statements = function.parameters.iter().filter_map(|array| {
        let (Parameter { ident, ty, element, .. }, axes, dimension) = (array, axes(array), array.rank?.in_rust());
        let (borrow, mutability, unpack) = match is_mutable(array) {
            true => (quote!(&mut), quote!(mut), quote!(argument_mut)),
            false => (quote!(&), quote!(), quote!(argument)),
        };
        // The name was taken at its word, and the first line fails if it stands for another type.
        Some(quote! {
            let _: ::core::option::Option<#ty> =
                ::core::option::Option::<#borrow #krate::array::Array<#element, #krate::ndarray::#dimension>>::None;
            let (#mutability #ident, #axes) = #krate::__private::#unpack(#ident);
            let #ident = #borrow #ident;
        })
    });
    statements.collect()
}

fn is_mutable(array: &Parameter) -> bool {
    matches!(array.shape, Shape::Memory { mutable: true, .. })
}
