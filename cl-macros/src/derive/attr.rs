//! `#[repr(…)]` and `#[cl(…)]` on a type, a field or a variant.

use cl_syntax::names;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Ident, LitInt, Path, parenthesized, token};

use crate::errors::fail;
use crate::spelling::c_identifier;

#[derive(Default)]
pub struct Repr {
    pub c: bool,
    pub transparent: bool,
    pub packed: Option<usize>,
    pub align: Option<usize>,
    /// Anything else, such as `u8`.
    pub other: Option<Ident>,
}

impl Repr {
    pub fn parse(attributes: &[Attribute]) -> syn::Result<Self> {
        let mut repr = Self::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("repr")) {
            attribute.parse_nested_meta(|meta| {
                let mut number = None;
                if meta.input.peek(token::Paren) {
                    let content;
                    parenthesized!(content in meta.input);
                    number = Some(content.parse::<LitInt>()?.base10_parse()?);
                }
                let word = meta.path.require_ident()?;
                match word.to_string().as_str() {
                    "C" => repr.c = true,
                    "transparent" => repr.transparent = true,
                    "packed" => repr.packed = number.or(Some(1)),
                    "align" => repr.align = repr.align.max(number),
                    _ => repr.other = Some(word.clone()),
                }
                Ok(())
            })?;
        }
        Ok(repr)
    }
}

#[derive(Default)]
pub struct Options {
    name: Option<(String, TokenStream)>,
    krate: Option<Path>,
    pub pod: bool,
    pub anonymous: bool,
}

impl Options {
    /// Reads `#[cl(…)]`, of which only the options in `allowed` make sense here.
    pub fn parse(attributes: &[Attribute], allowed: &[&str]) -> syn::Result<Self> {
        let mut options = Self::default();
        let expected = || allowed.join("`, `");
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("cl")) {
            attribute.parse_nested_meta(|meta| {
                match allowed.iter().find(|word| meta.path.is_ident(word)) {
                    Some(&"name") => {
                        let literal = meta.value()?.parse()?;
                        options.name = Some((c_identifier(&literal)?, literal.into_token_stream()));
                    }
                    Some(&"crate") => options.krate = Some(meta.value()?.parse()?),
                    Some(&"pod") => options.pod = true,
                    Some(_) => options.anonymous = true,
                    None => return Err(meta.error(format!("expected one of `{}`", expected()))),
                }
                Ok(())
            })?;
        }
        Ok(options)
    }

    pub fn krate(&self) -> TokenStream {
        self.krate.as_ref().map_or_else(|| quote!(::cl_runtime), ToTokens::to_token_stream)
    }

    /// The name in C of the item `ident`, which is `usual` unless it is given another.
    pub fn c_name(&self, usual: String, ident: impl ToTokens) -> syn::Result<String> {
        let (name, tokens) = self.name.clone().unwrap_or((usual, ident.into_token_stream()));
        let problem = match () {
            _ if !names::is_identifier(&name) => "is not an identifier",
            _ if names::is_keyword(&name) || names::is_builtin_type(&name) => "is reserved",
            _ => return Ok(name),
        };
        let remedy = "rename it, or give it a C name with `#[cl(name = \"…\")]`";
        fail!(tokens, "`{name}` {problem} in OpenCL C; {remedy}")
    }

    pub fn c_name_of(&self, ident: &Ident) -> syn::Result<String> {
        self.c_name(ident.unraw().to_string(), ident)
    }
}
