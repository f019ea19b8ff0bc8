//! Binds each kernel that the user has not declared, and writes the one `Source` that they share.

use std::collections::HashSet;

use cl_syntax::Kernel;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Generics, Ident, parse_quote};

use super::signature::{GeneratedSignature, memory_type};
use crate::errors::fail;
use crate::kernel;
use crate::kernel::bind::binding::{self, Binding};
use crate::kernel::bind::{body, forms, supplied};
use crate::kernel::emit::source;
use crate::kernel::input::{Attribute, Function, LoadedSource, ParameterKind, spellings};

pub struct Binder<'a> {
    pub attribute: &'a Attribute,
    pub loaded: &'a LoadedSource,
    pub generics: &'a Generics,
    /// The items that hold the `Source` which the kernels share.
    pub source: Option<TokenStream>,
    /// The pairs of a C type and a Rust type that an earlier kernel of the module already compares.
    pub compared: HashSet<(String, String)>,
}

impl Binder<'_> {
    pub fn bind(
        &mut self,
        kernel: &Kernel,
        ident: &Ident,
        signature: GeneratedSignature,
    ) -> syn::Result<TokenStream> {
        if let Some(name) = forms::deciding_macro(self.loaded, kernel) {
            let place = &kernel.place;
            let cause = format!("what it takes at {place} depends on the value of `{name}`");
            fail!(ident, "{cause}, which a macro cannot see; declare the kernel inside the module");
        }
        let mut attribute = self.attribute.clone();
        for instance in &mut attribute.instances {
            let byte: syn::GenericArgument = parse_quote!(::core::primitive::u8);
            instance.args.extend(vec![byte; signature.elements.len()]);
        }
        let mut function = signature.into_function(ident.clone(), self.generics.clone());
        for (rust, c) in function.parameters.iter_mut().zip(&*kernel.parameters) {
            let pair = (c.element().to_string(), rust.element.to_token_stream().to_string());
            rust.is_already_compared = !self.compared.insert(pair);
        }
        let [name, _] = spellings(&kernel.name);
        let binding =
            binding::bind((name, ident.to_token_stream()), &mut function, self.loaded.clone())?;
        if attribute.checked.is_some() {
            check(&attribute, &mut function, &binding)?;
        }
        kernel::generated(&attribute, &function, &binding, |layouts| {
            let source = || source::expand(&attribute, &binding, layouts);
            // Another reading may need other types from Rust.
            if !binding.is_usual() {
                let source = source();
                return quote!(&#source);
            }
            let (krate, (parameters, arguments, _)) =
                (layouts.krate, self.generics.split_for_impl());
            // For each kernel, rustc hashes everything that its constant points to, but stops at a
            // static. So the source is a static unless it is generic.
            if self.generics.params.is_empty() {
                self.source.get_or_insert_with(|| {
                    let source = source();
                    quote! {
                        #[allow(dead_code, clippy::needless_update)]
                        static __SOURCE: #krate::__private::DeclaredSource = #source;
                    }
                });
                return quote!(&__SOURCE);
            }
            self.source.get_or_insert_with(|| {
                let (source, types) = (source(), self.generics.type_params().map(|one| &one.ident));
                quote! {
                    #[allow(dead_code, nonstandard_style)]
                    struct __Source #parameters(::core::marker::PhantomData<(#(#types,)*)>);

                    #[allow(dead_code, nonstandard_style, clippy::needless_update)]
                    impl #parameters __Source #arguments {
                        const SOURCE: &'static #krate::__private::DeclaredSource = &#source;
                    }
                }
            });
            quote!(<__Source #arguments>::SOURCE)
        })
    }
}

/// Makes a generated declaration a checked one, or else notes why it cannot be.
fn check(attribute: &Attribute, function: &mut Function, binding: &Binding) -> syn::Result<()> {
    let has_types = !supplied::supplied(attribute, function, binding)?.is_empty();
    let refused = |function: &mut Function, error: &cl_syntax::Error| {
        function.refusal = error.to_string().lines().next().map(Into::into);
        Ok(())
    };
    let body =
        match body::examine(&binding.loaded.parsed, binding.reading(), &binding.kernel().name) {
            Ok(body) => body,
            Err(refusal) => return refused(function, refusal.error()),
        };
    if let Some((_, error)) = body.doubts.first().filter(|_| !has_types) {
        return refused(function, error);
    }
    function.unsafety = None;
    for (parameter, write) in function.parameters.iter_mut().zip(&body.writes) {
        if let ParameterKind::Memory { mutable, optional } = &mut parameter.kind {
            *mutable = write.is_some();
            parameter.ty =
                syn::Type::Verbatim(memory_type(&parameter.element, *mutable, *optional));
        }
    }
    Ok(())
}
