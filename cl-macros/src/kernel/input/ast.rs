//! The declaration under `#[cl_kernel]`.

use cl_syntax::Passing;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{
    Expr, FnArg, Generics, Ident, Pat, ReturnType, Safety, Signature, Token, Type, Visibility,
};

use super::array::{MAX_RANK, Rank};
use super::attr::Attribute;
use super::image::Image;
use crate::errors::{Errors, fail};
use crate::spelling::{c_identifier, exempt_from_case_lints, last_segment, unfit, ungrouped};

/// A Rust function without a body, which declares a kernel.
pub struct Function {
    pub attributes: Vec<syn::Attribute>,
    pub vis: Visibility,
    pub unsafety: Option<Token![unsafe]>,
    pub ident: Ident,
    pub generics: Generics,
    pub parameters: Vec<RustParameter>,
    /// Whether `#[cl_module]` generated the declaration.
    pub is_generated: bool,
    /// Why a `checked` module has generated it as an `unsafe fn`.
    pub refusal: Option<String>,
    /// Whether it is under `#[cl_function]`. Its last parameter then stands for its result.
    pub has_result: bool,
}

/// One parameter of a declaration, with the settings from its `#[cl(…)]`.
pub struct RustParameter {
    pub ident: Ident,
    /// The type as it is written.
    pub ty: Type,
    /// The `T` of `&[T]`, `Local<T>` or `&Array2<T>`. For a plain value, the whole type.
    pub element: Type,
    pub kind: ParameterKind,
    /// The name to look for among the C parameters, or among the macros if `is_define`.
    pub c_name: String,
    /// The expression of `#[cl(value = …)]`, which replaces an argument from the caller.
    pub value: Option<Expr>,
    pub is_define: bool,
    pub read_only: bool,
    pub with_offset: bool,
    /// The rank, if the parameter is an array.
    pub rank: Option<Rank>,
    /// Whether this is the hidden parameter that [`Function::add_axes`] puts after an array.
    pub is_axes: bool,
    /// Whether another kernel of the module already compares this Rust type with the same C type.
    pub is_already_compared: bool,
}

/// How a parameter is passed, as far as the spelling of its Rust type shows.
#[derive(Clone, Copy, PartialEq)]
pub enum ParameterKind {
    Value,
    Memory {
        mutable: bool,
        optional: bool,
    },
    Local,
    Image {
        image: &'static Image,
        mutable: bool,
    },
    /// A `Sampler` is parsed as a `Value`, since the user may have a struct of that name. Binding
    /// changes the kind when the C parameter is a `sampler_t`.
    Sampler,
}

impl ParameterKind {
    /// The kind that the C parameter `c` calls for. The result is never `optional`.
    pub fn of_c(c: &cl_syntax::Parameter) -> Self {
        match (c.passing(), &c.ty.ty) {
            (Passing::Sampler, _) => Self::Sampler,
            (passing, cl_syntax::Type::Image(name)) if let Some(image) = Image::named(name) => {
                Self::Image { image, mutable: passing != Passing::ReadOnly }
            }
            (Passing::Local, _) => Self::Local,
            (passing, _) if passing.is_pointer() => {
                Self::Memory { mutable: passing == Passing::Global, optional: false }
            }
            _ => Self::Value,
        }
    }

    /// Whether the parameter is an image or a sampler. Neither has a layout to compare.
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Image { .. } | Self::Sampler)
    }
}

/// One entry in the list of arguments that the generated function passes to the runtime.
///
/// A declared parameter has one entry. An array or a buffer with `#[cl(offset)]` has a second.
#[derive(Clone, Copy)]
pub enum LaunchArgument<'a> {
    Declared(&'a RustParameter),
    OffsetOf(&'a RustParameter),
}

impl<'a> LaunchArgument<'a> {
    pub fn parameter(self) -> &'a RustParameter {
        let (Self::Declared(parameter) | Self::OffsetOf(parameter)) = self;
        parameter
    }

    pub fn c_name(self) -> String {
        match self {
            Self::Declared(parameter) => parameter.c_name.clone(),
            Self::OffsetOf(parameter) => format!("{}_offset", parameter.c_name),
        }
    }
}

impl Function {
    /// Parses a declaration. One with mistakes is returned beside its errors, so that the caller
    /// can still write a stub for it.
    pub fn parse(item: TokenStream) -> syn::Result<(Self, Errors)> {
        (|input: ParseStream| Self::read(input, false)).parse2(item)
    }

    /// As [`Function::parse`], for the declaration of a C function that is no kernel.
    pub fn parse_with_result(item: TokenStream) -> syn::Result<(Self, Errors)> {
        (|input: ParseStream| Self::read(input, true)).parse2(item)
    }

    /// What messages call it.
    pub fn noun(&self) -> &'static str {
        if self.has_result { "function" } else { "kernel" }
    }

    fn read(input: ParseStream, has_result: bool) -> syn::Result<(Self, Errors)> {
        let attributes = input.call(syn::Attribute::parse_outer)?;
        let vis = input.parse()?;
        let mut signature: Signature = input.parse()?;
        exempt_from_case_lints(&mut signature.generics);
        let mut errors = Errors::default();
        if input.parse::<Option<Token![;]>>()?.is_none() {
            let message = "the body is the OpenCL C; end the declaration with `;`";
            errors.at(input.parse::<syn::Block>()?, message);
        }
        match (&signature.output, has_result) {
            (ReturnType::Type(_, ty), false) => errors.at(
                ty,
                "a kernel returns nothing; the function will return `cl_runtime::Result<()>`",
            ),
            (ReturnType::Type(_, ty), true) => {
                let name = Ident::new_raw(cl_syntax::RESULT, ty.span());
                signature.inputs.push(syn::parse_quote!(#name: #ty));
            }
            (ReturnType::Default, true) => {
                fail!(&signature.ident, "a function of an expression returns a value; add `-> T`")
            }
            (ReturnType::Default, false) => {}
        }
        if signature.constness.is_some() || signature.asyncness.is_some() || signature.abi.is_some()
        {
            errors.at(&signature.ident, "a kernel cannot be `const`, `async` or `extern`");
        }
        if let Some(lifetime) = signature.generics.lifetimes().next() {
            let message = "a launch borrows its arguments only for the call; remove the lifetime";
            errors.at(lifetime, message);
        }
        let mut parameters = Vec::new();
        for input in signature.inputs {
            let parameter = RustParameter::parse(input, &mut errors);
            parameters.extend(errors.keep(parameter));
        }
        let unsafety =
            if let Safety::Unsafe(keyword) = signature.safety { Some(keyword) } else { None };
        let Signature { ident, generics, .. } = signature;
        let (is_generated, refusal) = (false, None);
        Ok((
            Self {
                attributes,
                vis,
                unsafety,
                ident,
                generics,
                parameters,
                is_generated,
                refusal,
                has_result,
            },
            errors,
        ))
    }

    /// Inserts after each array the hidden parameter that carries its axes.
    pub fn add_axes(&mut self, krate: &TokenStream) {
        for array in std::mem::take(&mut self.parameters) {
            let axes = array.rank.map(|Rank(rank)| {
                let room = rank.unwrap_or(MAX_RANK).max(1);
                let ty = Type::Verbatim(quote!(#krate::__private::Axes<#room>));
                let (ident, c_name) = (array.axes_ident(), format!("{}_axes", array.c_name));
                let axes = RustParameter::new(ident, c_name, ParameterKind::Value, ty.clone(), ty);
                RustParameter { is_axes: true, ..axes }
            });
            self.parameters.extend([Some(array), axes].into_iter().flatten());
        }
    }

    /// Whether nobody has vouched for the kernel, so that the library checks it.
    pub fn is_checked(&self, attribute: &Attribute) -> bool {
        self.unsafety.is_none() && attribute.unsafe_in_bounds.is_none()
    }

    /// Checks that at most one of `unsafe fn` and `unsafe(in_bounds)` says who answers for safety.
    pub fn check_vouching(&self, attribute: &Attribute) -> syn::Result<()> {
        match (self.unsafety, attribute.unsafe_in_bounds) {
            (Some(keyword), Some(_)) => fail!(
                keyword,
                "`unsafe(in_bounds)` makes the function safe; keep only one of the two"
            ),
            (None, Some(_)) if let Some(text) = self.defines().find(|one| one.is_text()) => fail!(
                &text.ty,
                "a caller's C text can do anything, so nobody else can vouch for it; remove `unsafe(in_bounds)` to have the kernel checked"
            ),
            _ => Ok(()),
        }
    }

    /// The arguments that go to the kernel's C parameters, in the order of those parameters.
    pub fn c_arguments(&self) -> Vec<LaunchArgument<'_>> {
        let mut arguments = Vec::new();
        for parameter in self.parameters.iter().filter(|parameter| !parameter.is_define) {
            arguments.push(LaunchArgument::Declared(parameter));
            arguments.extend(parameter.with_offset.then_some(LaunchArgument::OffsetOf(parameter)));
        }
        arguments
    }

    /// The parameters that have `#[cl(define)]`.
    pub fn defines(&self) -> impl Iterator<Item = &RustParameter> {
        self.parameters.iter().filter(|parameter| parameter.is_define)
    }

    /// All arguments in the runtime's order: those for the C parameters, then those for macros.
    pub fn launch_arguments(&self) -> Vec<LaunchArgument<'_>> {
        self.c_arguments().into_iter().chain(self.defines().map(LaunchArgument::Declared)).collect()
    }
}

impl RustParameter {
    /// A parameter without any `#[cl(…)]` settings.
    pub fn new(ident: Ident, c_name: String, kind: ParameterKind, ty: Type, element: Type) -> Self {
        Self {
            ident,
            ty,
            element,
            kind,
            c_name,
            value: None,
            is_define: false,
            read_only: false,
            with_offset: false,
            rank: None,
            is_axes: false,
            is_already_compared: false,
        }
    }

    /// Lets a `&[T]` stand for a pointer that is not `const`, as `#[cl(read_only)]` does.
    pub fn assume_unwritten(&mut self) {
        self.read_only = matches!(self.kind, ParameterKind::Memory { mutable: false, .. });
    }

    /// Whether this is a `#[cl(define)]` parameter that takes C text, as a `&str`.
    pub fn is_text(&self) -> bool {
        self.is_define && matches!(ungrouped(&self.ty), Type::Reference(_))
    }

    /// The variable that holds this array's `Axes` in the generated function.
    pub fn axes_ident(&self) -> Ident {
        let span = self.ident.span().resolved_at(Span::mixed_site());
        format_ident!("{}_axes", self.ident, span = span)
    }

    fn parse(input: FnArg, errors: &mut Errors) -> syn::Result<Self> {
        let FnArg::Typed(typed) = input else {
            fail!(input, "a kernel is a free function; it has no `self`");
        };
        let Pat::Ident(pattern) = *typed.pat else {
            fail!(typed.pat, "a parameter needs a name, which is matched with the one in C");
        };
        let (kind, element) = kind(&typed.ty);
        let (c_name, element) = (pattern.ident.unraw().to_string(), element.clone());
        let rank = match ungrouped(&typed.ty) {
            Type::Reference(reference) => Rank::of(&reference.elem).map(|(rank, _)| rank),
            _ => None,
        };
        let parameter = Self::new(pattern.ident, c_name, kind, *typed.ty, element);
        let mut parameter = Self { rank, with_offset: rank.is_some(), ..parameter };
        for attribute in &typed.attrs {
            errors.keep(parameter.read_attribute(attribute));
        }
        errors.keep(parameter.check_type());
        Ok(parameter)
    }

    fn read_attribute(&mut self, attribute: &syn::Attribute) -> syn::Result<()> {
        const EXPECTED: &str =
            "expected one of `value`, `define`, `read_only`, `offset` and `name`";
        if !attribute.path().is_ident("cl") {
            fail!(attribute, "a kernel's parameter takes no attribute but `#[cl(…)]`");
        }
        attribute.parse_nested_meta(|meta| {
            match (meta.path.require_ident()?.to_string().as_str(), self.kind) {
                ("name", _) => self.c_name = c_identifier(&meta.value()?.parse()?)?,
                ("value", ParameterKind::Value | ParameterKind::Local) => {
                    self.value = Some(meta.value()?.parse()?)
                }
                ("define", ParameterKind::Value) => self.is_define = true,
                ("read_only", ParameterKind::Memory { mutable: false, .. }) => {
                    self.read_only = true
                }
                ("offset", ParameterKind::Memory { .. }) => self.with_offset = true,
                ("value", _) => return Err(meta.error("`value` is for a number or a `Local`")),
                ("define", _) => return Err(meta.error("`define` is for a number or a `&str`")),
                ("read_only", _) => return Err(meta.error("`read_only` is for a `&[T]`")),
                ("offset", _) => return Err(meta.error("`offset` is for a `&[T]` or a `&mut [T]`")),
                _ => return Err(meta.error(EXPECTED)),
            }
            Ok(())
        })
    }

    fn check_type(&self) -> syn::Result<()> {
        // Only a generic type counts: a plain `Vec` without `<T>` is a struct of the user's.
        let generic = last_segment(&self.ty).filter(|(_, inner)| inner.is_some());
        let containers = ["Option", "Buffer", "Vec", "ArrayView", "ArrayViewMut"];
        let is_pointer = generic.is_some_and(|(name, _)| containers.iter().any(|one| name == one))
            || matches!(ungrouped(&self.ty), Type::Reference(_) | Type::Ptr(_));
        let is_queue = |ty| last_segment(ty).is_some_and(|(name, _)| name == "Queue");
        match ungrouped(&self.ty) {
            _ if self.is_define => Ok(()),
            Type::Reference(reference) if is_queue(&reference.elem) => fail!(
                &self.ty,
                "a declaration has only the kernel's parameters; remove the queue and the grid, which are added for you"
            ),
            _ if self.kind == ParameterKind::Value && is_pointer => fail!(
                &self.ty,
                "a pointer is declared as `&[T]`, `&mut [T]`, an `Option` of one, or `Local<T>`; the caller then passes a buffer. \
                 An image is declared as `&Image2d`, `&mut Image3d` and so on, and an array as `&Array2<T>`, `&mut ArrayD<T>` and so on"
            ),
            _ => unfit(&self.element).map_or(Ok(()), |why| fail!(&self.element, "{why}")),
        }
    }
}

/// The kind of parameter that `ty` declares, and its [`RustParameter::element`].
fn kind(ty: &Type) -> (ParameterKind, &Type) {
    fn memory(ty: &Type, optional: bool) -> Option<(ParameterKind, &Type)> {
        let Type::Reference(reference) = ungrouped(ty) else { return None };
        let mutable = reference.mutability.is_some();
        if let Type::Slice(slice) = ungrouped(&reference.elem) {
            return Some((ParameterKind::Memory { mutable, optional }, &slice.elem));
        }
        if let Some((_, element)) = Rank::of(&reference.elem).filter(|_| !optional) {
            return Some((ParameterKind::Memory { mutable, optional }, element));
        }
        let image = Image::named(&last_segment(&reference.elem)?.0.to_string())?;
        (!optional).then_some((ParameterKind::Image { image, mutable }, &reference.elem))
    }
    let shaped = match last_segment(ty) {
        Some((name, Some(inner))) if name == "Option" => memory(inner, true),
        Some((name, Some(element))) if name == "Local" => Some((ParameterKind::Local, element)),
        _ => memory(ty, false),
    };
    shaped.unwrap_or((ParameterKind::Value, ty))
}
