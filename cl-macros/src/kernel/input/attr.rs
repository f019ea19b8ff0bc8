//! Parses the settings between the parentheses of `#[cl_kernel(…)]` and `#[cl_module(…)]`.

use std::ops::RangeInclusive;

use cl_syntax::Define;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{
    AngleBracketedGenericArguments, Block, Expr, Generics, Ident, Lit, LitInt, LitStr, Path, Token,
    Type, parenthesized, token,
};

use super::ast::Function;
use super::options::Options;
use crate::errors::fail;
use crate::spelling::{c_identifier, exempt_from_case_lints, tidy};

#[derive(Clone, Default)]
pub struct Attribute {
    /// The files and texts that are concatenated into the source.
    pub parts: Vec<SourcePart>,
    pub name: Option<LitStr>,
    pub requires: Vec<Expr>,
    /// The `unsafe` of `unsafe(in_bounds)`.
    pub unsafe_in_bounds: Option<Token![unsafe]>,
    pub dims: Option<RangeInclusive<usize>>,
    pub offset: bool,
    /// The word `checked`, which only a module may have.
    pub checked: Option<Ident>,
    /// The word `proved`, which only a checked kernel or module may have.
    pub proved: Option<Ident>,
    pub defines: Vec<(Ident, DefineValue)>,
    pub types: Vec<TypeEntry>,
    /// The names from `types(extern name)`: types that the driver's compiler defines.
    pub driver_types: Vec<Ident>,
    pub include_dirs: Vec<IncludeDir>,
    /// The folders of the first [`IncludeDir::Exported`] entries, which their macros have added.
    pub exported_folders: Vec<LitStr>,
    /// The entries of `nullable(…)`, which only a module may have.
    pub nullable: Vec<Nullable>,
    pub options: Options,
    pub instances: Vec<AngleBracketedGenericArguments>,
    /// The parameters from `generic(…)`, which only a module may have.
    pub generics: Generics,
    krate: Option<Path>,
}

#[derive(Clone)]
pub enum SourcePart {
    File(LitStr),
    Text(LitStr),
}

/// An entry of `include_dir(…)`.
#[derive(Clone)]
pub enum IncludeDir {
    Folder(LitStr),
    /// The path of a macro from `export_headers!`.
    Exported(Path),
}

impl Parse for IncludeDir {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        if input.peek(Lit) {
            input.parse().map(Self::Folder)
        } else {
            input.parse().map(Self::Exported)
        }
    }
}

/// `pointer` or `kernel.pointer` in `nullable(…)`.
#[derive(Clone)]
pub struct Nullable {
    pub kernel: Option<Ident>,
    pub parameter: Ident,
}

impl Parse for Nullable {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let first = Ident::parse_any(input)?;
        Ok(match input.parse::<Option<Token![.]>>()? {
            Some(_) => Self { kernel: Some(first), parameter: Ident::parse_any(input)? },
            None => Self { kernel: None, parameter: first },
        })
    }
}

/// What an entry of `define(…)` stands for.
#[derive(Clone)]
pub enum DefineValue {
    Text(Define),
    Constant(Block),
    Type(Box<Type>),
}

/// `A` or `c_name = B` in `types(…)`.
#[derive(Clone)]
pub struct TypeEntry {
    pub c_name: Option<String>,
    pub ty: Type,
}

const EXPECTED: &str = "expected a path in quotes, or one of `source`, `name`, `requires`, `unsafe(in_bounds)`, `dims`, \
                        `offset`, `define`, `types`, `include_dir`, `options`, `generic`, `instances`, `nullable`, `checked`, `proved` and `crate`";

impl Parse for Attribute {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Self::default().extended(input)
    }
}

impl Attribute {
    /// Adds the settings in `input`. A kernel in a module extends the module's settings this way.
    pub fn extended(mut self, input: ParseStream) -> syn::Result<Self> {
        separated(input, |input| self.setting(input)).map(|()| self)
    }

    /// The C name of what `function` declares, and the tokens at which to report an error about that name.
    pub fn c_name(&self, function: &Function) -> (String, TokenStream) {
        match &self.name {
            Some(literal) => (literal.value(), literal.to_token_stream()),
            None => (function.ident.unraw().to_string(), function.ident.to_token_stream()),
        }
    }

    /// The first setting that makes sense only for a kernel or a module.
    pub fn setting_of_a_kernel(&self) -> Option<&'static str> {
        let given = [
            ("requires", !self.requires.is_empty()),
            ("unsafe(in_bounds)", self.unsafe_in_bounds.is_some()),
            ("dims", self.dims.is_some()),
            ("offset", self.offset),
            ("checked", self.checked.is_some()),
            ("proved", self.proved.is_some()),
            ("options", self.options.text() != Options::default().text()),
            ("generic", !self.generics.params.is_empty()),
        ];
        given.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }

    /// The entries of `include_dir(…)` that are macros of other crates.
    pub fn exported(&self) -> impl Iterator<Item = &Path> {
        self.include_dirs
            .iter()
            .filter_map(|one| if let IncludeDir::Exported(path) = one { Some(path) } else { None })
    }

    /// The path to `cl_runtime` in the user's crate.
    pub fn krate(&self) -> TokenStream {
        self.krate.as_ref().map_or_else(|| quote!(::cl_runtime), ToTokens::to_token_stream)
    }

    fn setting(&mut self, input: ParseStream) -> syn::Result<()> {
        if input.peek(LitStr) {
            self.parts.push(SourcePart::File(input.parse()?));
            return Ok(());
        }
        let key =
            Ident::parse_any(input).map_err(|error| syn::Error::new(error.span(), EXPECTED))?;
        match key.to_string().as_str() {
            "source" => self.parts.push(SourcePart::Text(assigned(input, Parse::parse)?)),
            "name" => {
                let name = assigned(input, <LitStr as Parse>::parse)?;
                c_identifier(&name)?;
                once(&mut self.name, name, &key)?;
            }
            "dims" => once(&mut self.dims, assigned(input, dims)?, &key)?,
            "crate" => once(&mut self.krate, assigned(input, Path::parse)?, &key)?,
            "offset" => self.offset = true,
            "checked" => self.checked = Some(key),
            "proved" => self.proved = Some(key),
            "unsafe" => {
                if items::<Ident>(input)? != ["in_bounds"] {
                    fail!(key, "expected `unsafe(in_bounds)`");
                }
                self.unsafe_in_bounds = Some(Token![unsafe](key.span()));
            }
            "requires" => self.requires.extend(items(input)?),
            "include_dir" => self.include_dirs.extend(items(input)?),
            "__folder" => self.exported_folders.push(assigned(input, Parse::parse)?),
            "nullable" => self.nullable.extend(items(input)?),
            "instances" => self.instances.extend(items(input)?),
            "generic" => {
                self.generics.params.extend(items::<syn::GenericParam>(input)?);
                exempt_from_case_lints(&mut self.generics);
            }
            "options" => list(input, |input| self.options.add(&input.parse()?))?,
            "define" => list(input, |input| self.define(input))?,
            "types" => list(input, |input| self.type_entry(input))?,
            _ => fail!(key, "{EXPECTED}"),
        }
        Ok(())
    }

    fn define(&mut self, input: ParseStream) -> syn::Result<()> {
        let name = Ident::parse_any(input)?.unraw();
        let mut head = name.to_string();
        if input.peek(token::Paren) {
            head += &tidy(input.parse::<proc_macro2::Group>()?);
        }
        let text = |body: &str| {
            Define::new(&head, body).map_err(|error| syn::Error::new(name.span(), error))
        };
        let value = if input.parse::<Option<Token![=]>>()?.is_none() {
            DefineValue::Text(text("1")?)
        } else if input.peek(Lit) || input.peek(Token![-]) {
            DefineValue::Text(text(&c_literal(&input.parse()?)?)?)
        } else if text("")?.head().contains('(') {
            return Err(input.error("a macro with parameters takes C text in quotes"));
        } else if input.peek(token::Brace) {
            DefineValue::Constant(input.parse()?)
        } else {
            DefineValue::Type(input.parse()?)
        };
        if self.defines.iter().any(|(earlier, _)| *earlier == name) {
            fail!(&name, "`{name}` is defined twice");
        }
        self.defines.push((name, value));
        Ok(())
    }

    fn type_entry(&mut self, input: ParseStream) -> syn::Result<()> {
        if input.parse::<Option<Token![extern]>>()?.is_some() {
            self.driver_types.push(Ident::parse_any(input)?.unraw());
            return Ok(());
        }
        let mut c_name = None;
        if input.peek2(Token![=]) {
            let name = Ident::parse_any(input)?.unraw();
            c_name = Some(c_identifier(&LitStr::new(&name.to_string(), name.span()))?);
            input.parse::<Token![=]>()?;
        }
        self.types.push(TypeEntry { c_name, ty: input.parse()? });
        Ok(())
    }
}

fn separated(
    input: ParseStream,
    mut item: impl FnMut(ParseStream) -> syn::Result<()>,
) -> syn::Result<()> {
    while !input.is_empty() {
        item(input)?;
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(())
}

fn list(input: ParseStream, item: impl FnMut(ParseStream) -> syn::Result<()>) -> syn::Result<()> {
    let content;
    parenthesized!(content in input);
    separated(&content, item)
}

fn items<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    let mut items = Vec::new();
    list(input, |input| input.parse().map(|item| items.push(item))).map(|()| items)
}

fn assigned<T>(input: ParseStream, value: fn(ParseStream) -> syn::Result<T>) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    value(input)
}

fn once<T>(setting: &mut Option<T>, value: T, key: &Ident) -> syn::Result<()> {
    match setting.replace(value) {
        Some(_) => fail!(key, "`{key}` is given twice"),
        None => Ok(()),
    }
}

fn dims(input: ParseStream) -> syn::Result<RangeInclusive<usize>> {
    let least: LitInt = input.parse()?;
    let is_range = input.parse::<Option<Token![..=]>>()?.is_some();
    let most = if is_range { input.parse()? } else { least.clone() };
    match (least.base10_parse()?, most.base10_parse()?) {
        (from @ 1..=3, to @ 1..=3) if from <= to => Ok(from..=to),
        _ => fail!(quote!(#least #most), "a grid has 1, 2 or 3 dimensions"),
    }
}

/// A Rust literal as C text. A string is C text already.
fn c_literal(literal: &Lit) -> syn::Result<String> {
    let (digits, suffix, is_float) = match literal {
        Lit::Str(text) => return Ok(text.value()),
        Lit::Bool(truth) => return Ok(u8::from(truth.value).to_string()),
        Lit::Int(int) => (int.base10_digits(), int.suffix(), false),
        Lit::Float(float) => (float.base10_digits(), float.suffix(), true),
        _ => fail!(literal, "expected a number, `true`, `false`, or C text in quotes"),
    };
    let point = if is_float { "" } else { ".0" };
    let number = match suffix {
        "f32" => format!("{digits}{point}f"),
        "f64" => format!("{digits}{point}"),
        "u32" => format!("{digits}u"),
        // Without its sign, the least `long` is too large for a `long`.
        "i64" if digits.parse() == Ok(i64::MIN) => format!("{}l - 1", i64::MIN + 1),
        "i64" => format!("{digits}l"),
        "u64" => format!("{digits}ul"),
        _ => digits.into(),
    };
    Ok(if number.starts_with('-') { format!("({number})") } else { number })
}
