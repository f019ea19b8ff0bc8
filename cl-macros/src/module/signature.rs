//! Writes the declaration that a user would for a kernel, or a stand-in if there can be none.

use cl_syntax::{Kernel, OPEN, Parameter, Type};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Generics, Ident, parse_quote};

use super::names::{Namespace, snake_case};
use super::types::{TypeFacts, TypeTranslator};
use crate::errors::fail;
use crate::kernel::emit::function::{names, namesake};
use crate::kernel::input::{
    Function, Image, LoadedSource, Nullable, ParameterKind, RustParameter, obstacle, spellings,
};
use crate::spelling::prose;

#[derive(Default)]
pub struct GeneratedSignature {
    parameters: Vec<RustParameter>,
    /// A type parameter for each `void*`.
    pub elements: Vec<Ident>,
    pub facts: TypeFacts,
}

impl GeneratedSignature {
    /// `values` are the module's constants, which a parameter cannot be named after.
    pub fn of(
        kernel: &Kernel,
        nullable: &[Nullable],
        types: &mut TypeTranslator,
        values: &Namespace,
    ) -> Result<Self, String> {
        let mut signature = Self::default();
        let mut names = Namespace::default();
        for c in &*kernel.parameters {
            let blame = |why| format!("`{c}` at {} cannot be passed from a host: {why}", c.place);
            obstacle(c).map_or(Ok(()), Err).map_err(blame)?;
            let element = signature.element(c, types).map_err(blame)?;
            let (krate, mut kind) = (&types.krate, ParameterKind::of_c(c));
            if let ParameterKind::Memory { optional, .. } = &mut kind {
                *optional = nullable.iter().any(|entry| is_named(entry, kernel, c));
            }
            let ty = match kind {
                ParameterKind::Memory { mutable, optional } => {
                    memory_type(&element, mutable, optional)
                }
                ParameterKind::Image { mutable: true, .. } => quote!(&mut #element),
                ParameterKind::Image { .. } => quote!(&#element),
                ParameterKind::Local => quote!(#krate::Local<#element>),
                ParameterKind::Value | ParameterKind::Sampler => element.clone(),
            };
            let ident = names.fresh_beside(&snake_case(&c.name.replace(OPEN, "")), values);
            let (ty, element) = (syn::Type::Verbatim(ty), syn::Type::Verbatim(element));
            let parameter = RustParameter::new(ident, c.name.to_string(), kind, ty, element);
            signature.parameters.push(parameter);
        }
        Ok(signature)
    }

    /// The Rust type of the value that `c` holds or points to.
    fn element(
        &mut self,
        c: &Parameter,
        types: &mut TypeTranslator,
    ) -> Result<TokenStream, String> {
        let krate = &types.krate;
        Ok(match c.element() {
            Type::Sampler => quote!(#krate::Sampler),
            Type::Image(name) if let Some(image) = Image::named(name) => {
                let alias = format_ident!("{}", image.alias);
                quote!(#krate::#alias)
            }
            Type::Void => {
                let name = format!("Element{}", self.elements.len());
                let ident =
                    self.elements.push_mut(Namespace::default().fresh_beside(&name, &types.names));
                quote!(#ident)
            }
            element => {
                let rust = types.of(element, &c.name)?;
                self.facts.add(&rust.facts);
                rust.tokens
            }
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &Ident> + Clone {
        self.parameters.iter().map(|parameter| &parameter.ident)
    }

    /// `generics` are the module's.
    pub fn into_function(self, ident: Ident, mut generics: Generics) -> Function {
        let elements = self.elements.into_iter().map(|ident| syn::GenericParam::Type(ident.into()));
        generics.params.extend(elements);
        Function {
            attributes: vec![
                parse_quote!(#[allow(dead_code, private_interfaces, clippy::many_single_char_names, clippy::similar_names, clippy::large_types_passed_by_value, clippy::used_underscore_binding)]),
            ],
            vis: syn::Visibility::Public(Default::default()),
            unsafety: Some(Default::default()),
            ident,
            generics,
            parameters: self.parameters,
            is_generated: true,
            has_result: false,
            refusal: None,
        }
    }
}

/// How a pointer to `element`s is declared.
pub fn memory_type(element: &impl ToTokens, mutable: bool, optional: bool) -> TokenStream {
    let slice = if mutable { quote!(&mut [#element]) } else { quote!(&[#element]) };
    if optional { quote!(::core::option::Option<#slice>) } else { slice }
}

/// Whether `entry` names this pointer of `kernel`, as C does or as Rust does.
fn is_named(entry: &Nullable, kernel: &Kernel, c: &Parameter) -> bool {
    let is = |given: &Ident, name: &str| {
        spellings(name).iter().any(|name| {
            given.unraw() == name || given.unraw() == snake_case(name.trim_matches('_'))
        })
    };
    matches!(ParameterKind::of_c(c), ParameterKind::Memory { .. })
        && is(&entry.parameter, &c.name)
        && entry.kernel.as_ref().is_none_or(|given| is(given, &kernel.name))
}

/// Fails if `entry` names no pointer.
pub fn check_nullable(entry: &Nullable, loaded: &LoadedSource) -> syn::Result<()> {
    let mut kernels = loaded.readings().iter().flat_map(|reading| &reading.unit.kernels);
    if kernels.any(|kernel| kernel.parameters.iter().any(|c| is_named(entry, kernel, c))) {
        return Ok(());
    }
    let Nullable { kernel, parameter } = entry;
    let which = kernel.as_ref().map(|name| format!(" `{name}`")).unwrap_or_default();
    fail!(parameter, "no kernel{which} has a `global` or `constant` pointer `{parameter}`")
}

/// A function that is an error to call or to give to `kernel!`, and says why. The module's other
/// kernels still work.
pub fn unbindable(
    krate: &TokenStream,
    ident: &Ident,
    kernel: &Kernel,
    generics: &Generics,
    why: &str,
    has_prelude: bool,
) -> TokenStream {
    let name = kernel.name.replace(OPEN, "");
    let reason = format_ident!("__{}_can_be_bound", ident);
    let message = format!("the kernel `{name}` cannot be bound: {why}");
    let documentation = prose(&format!("Not available: {why}"));
    let message = message.replace('{', "{{").replace('}', "}}");
    let parameters =
        (0..kernel.parameters.len() + 2).map(|_| quote!(_: impl ::core::marker::Sized));
    // No path leads to this attribute without the prelude.
    let explanation = has_prelude.then(
        || quote!(#[diagnostic::on_unimplemented(message = #message, label = "not available")]),
    );
    let (private, (_, arguments, _)) = (quote!(#krate::__private), generics.split_for_impl());
    let namesake = namesake(&parse_quote!(pub), ident, generics);
    let names = names(
        krate,
        ident,
        generics,
        kernel.parameters.iter().map(|c| snake_case(&c.name.replace(OPEN, ""))),
    );
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #explanation
        pub trait #reason {}

        #[doc = #documentation]
        #[allow(dead_code, non_snake_case, clippy::all, clippy::pedantic)]
        pub unsafe fn #ident #generics(#(#parameters),*) -> #krate::Result<()> where for<'__cl> (): #reason {
            ::core::unreachable!()
        }

        #namesake
        #names

        impl #generics #private::Declared for #ident #arguments where for<'__cl> (): #reason {
            const DECLARATION: &'static #private::Declaration = ::core::unreachable!();
        }
    }
}
