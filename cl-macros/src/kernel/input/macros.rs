//! The macros that a kernel's source is given: from `define(…)`, generics and `#[cl(define)]`.

use cl_syntax::{Define, OPEN, Scalar};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, Ident, Type};

use super::ast::Function;
use super::attr::{Attribute, DefineValue};
use crate::errors::fail;
use crate::spelling::{c_identifier, ungrouped};

/// A C macro that Rust gives the source.
pub struct Macro {
    pub name: String,
    pub value: MacroValue,
}

/// What a macro stands for. All but `Text` and `Primitive` make an open macro: one whose value is
/// not known when this crate parses the source.
pub enum MacroValue {
    Text(Define),
    /// A type that is written as one of Rust's primitives, and so is known when the C is read.
    Primitive(Scalar, Box<Type>),
    /// Any other type that the kernel's author names.
    Type(Box<Type>),
    /// A type that the caller chooses.
    TypeParameter(Ident),
    /// An expression that Rust evaluates at compile time.
    Constant(TokenStream),
    /// A number or text that is known only at the launch.
    Argument,
}

impl Macro {
    /// `$NAME$`, which is how the parsed source spells the macro if it is an open macro.
    pub fn placeholder(&self) -> String {
        format!("{OPEN}{}{OPEN}", self.name)
    }

    /// The definition with which the source is parsed.
    pub fn define(&self) -> Define {
        match &self.value {
            MacroValue::Text(define) => define.clone(),
            MacroValue::Primitive(scalar, _) => {
                Define::new(&self.name, scalar.name()).unwrap_or_else(|_| Define::open(&self.name))
            }
            _ => Define::open(&self.name),
        }
    }
}

/// The macros from generic parameters and from `define(…)`. Those of `#[cl(define)]` take their
/// spelling from the source, so [`add_arguments`] adds them later.
pub fn fixed_macros(attribute: &Attribute, generics: &syn::Generics) -> syn::Result<Vec<Macro>> {
    let generic = generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(parameter) => {
            Some((&parameter.ident, MacroValue::TypeParameter(parameter.ident.clone())))
        }
        GenericParam::Const(parameter) => {
            Some((&parameter.ident, MacroValue::Constant(parameter.ident.to_token_stream())))
        }
        GenericParam::Lifetime(_) => None,
    });
    let defined = attribute.defines.iter().map(|(name, value)| {
        let value = match value {
            DefineValue::Text(define) => MacroValue::Text(define.clone()),
            DefineValue::Constant(block) => MacroValue::Constant(quote!(const #block)),
            DefineValue::Type(ty) => primitive(ty).map_or(MacroValue::Type(ty.clone()), |scalar| {
                MacroValue::Primitive(scalar, ty.clone())
            }),
        };
        (name, value)
    });
    let mut macros = Vec::new();
    for (ident, value) in generic.chain(defined) {
        add(&mut macros, ident, &ident.unraw().to_string(), value)?;
    }
    Ok(macros)
}

/// Adds the macros of `#[cl(define)]`, spelled as the source's `identifiers` spell them.
pub fn add_arguments(
    macros: &mut Vec<Macro>,
    function: &Function,
    identifiers: &[&str],
) -> syn::Result<()> {
    use cl_syntax::names::{Found, find};
    for parameter in function.defines() {
        let (ident, wanted) = (&parameter.ident, &parameter.c_name);
        match find(wanted, identifiers) {
            Found::One(index) => add(macros, ident, identifiers[index], MacroValue::Argument)?,
            Found::Nothing => fail!(ident, "the source does not use a macro `{wanted}`"),
            Found::Ambiguous(a, b) => {
                let (a, b) = (identifiers[a], identifiers[b]);
                let remedy = "choose with `#[cl(name = \"…\")]`";
                fail!(ident, "`{wanted}` could be `{a}` or `{b}`; {remedy}");
            }
        }
    }
    Ok(())
}

fn add(macros: &mut Vec<Macro>, ident: &Ident, name: &str, value: MacroValue) -> syn::Result<()> {
    let name = c_identifier(&syn::LitStr::new(name, ident.span()))?;
    if macros.iter().any(|earlier| earlier.name == name) {
        fail!(ident, "the macro `{name}` is defined twice");
    }
    macros.push(Macro { name, value });
    Ok(())
}

fn primitive(ty: &Type) -> Option<Scalar> {
    let Type::Path(path) = ungrouped(ty) else { return None };
    let name = path.path.get_ident().filter(|_| path.qself.is_none())?;
    Scalar::ALL.into_iter().find(|scalar| name == scalar.rust_name())
}
