//! `#[cl_module]`.
//!
//! It writes the structs and the declarations that a user would, and sends those through the same
//! checks. What cannot be bound becomes an error only where it is used.

use std::collections::{BTreeSet, HashSet};

use cl_syntax::Kernel;
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Generics, Ident, Item, ItemMod, parse_quote};

mod constants;
mod names;
mod placement;
mod record;
mod signature;
mod supplied;
mod types;
mod written;

use names::{Names, snake_case};
use signature::Signature;
use types::Types;
use written::{Declaration, Written};

use crate::errors::fail;
use crate::kernel;
use crate::kernel::bind::binding;
use crate::kernel::bind::forms;
use crate::kernel::emit::function;
use crate::kernel::emit::source;
use crate::kernel::input::attr::{Attribute, Value};
use crate::kernel::input::enclosing::Enclosing;
use crate::kernel::input::load::{Loaded, Reader, spellings};
use crate::kernel::input::macros;
use crate::spelling::{identifiers, parameter_name};

pub fn expand(attribute: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut module: ItemMod = syn::parse2(item)?;
    let Some((_, items)) = &mut module.content else {
        return fail(&module.ident, "the module needs braces, which can be empty: `mod name {}`");
    };
    let attribute: syn::Result<Attribute> = syn::parse2(from_inside(attribute));
    let settings = attribute.clone().unwrap_or_default();
    let mut written = Written::read(std::mem::take(items), &settings);
    let generated = match attribute.and_then(|attribute| load(&attribute)) {
        Ok(loaded) => {
            let has_prelude =
                !module.attrs.iter().any(|one| one.path().is_ident("no_implicit_prelude"));
            generate(&module.ident, &settings, &loaded, &mut written, has_prelude)
        }
        Err(error) => {
            let stubs = written
                .declarations
                .iter()
                .map(|one| function::stub(&one.attribute, &one.function));
            stubs.chain([error.into_compile_error()]).collect()
        }
    };
    *items = written.others;
    items.push(Item::Verbatim(quote! {
        #[allow(unused_imports, clippy::wildcard_imports)]
        use super::*;
        #generated
    }));
    Ok(module.into_token_stream())
}

/// The attribute stands outside the module, and its paths are used inside, one `super` further down.
fn from_inside(attribute: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(attribute);
    let is_separator = |pair: &[TokenTree]| matches!(pair, [TokenTree::Punct(a), TokenTree::Punct(b), ..] if [a.as_char(), b.as_char()] == [':'; 2]);
    let each = tokens.iter().enumerate().map(|(index, token)| match token {
        TokenTree::Group(group) => {
            let mut inside = Group::new(group.delimiter(), from_inside(group.stream()));
            inside.set_span(group.span());
            inside.into_token_stream()
        }
        TokenTree::Ident(ident)
            if (ident == "self" || ident == "super")
                && is_separator(&tokens[index + 1..])
                && !is_separator(&tokens[index.saturating_sub(2)..index]) =>
        {
            let rest = (ident == "super").then(|| quote_spanned!(ident.span()=> ::super));
            quote_spanned!(ident.span()=> super #rest)
        }
        _ => token.to_token_stream(),
    });
    each.collect()
}

fn load(attribute: &Attribute) -> syn::Result<Loaded> {
    let Attribute { name, requires, vouched, dims, offset, .. } = attribute;
    if name.is_some() || !requires.is_empty() || vouched.is_some() || dims.is_some() || *offset {
        let message = "`name`, `requires`, `unsafe(in_bounds)`, `dims` and `offset` are for one kernel; \
            declare it inside the braces, with `#[cl_kernel(…)]`";
        return Err(syn::Error::new(Span::call_site(), message));
    }
    if let Some(lifetime) = attribute.generics.lifetimes().next() {
        return fail(lifetime, "a module is generic over types and constants");
    }
    let loaded = Reader::new(attribute)?.read(macros::fixed(attribute, &attribute.generics)?)?;
    let analysis = &loaded.source.analysis;
    if analysis.readings.iter().all(|reading| reading.unit.kernels.is_empty())
        && let Some(error) = &analysis.usual_error
    {
        return Err(syn::Error::new(Span::call_site(), error));
    }
    Ok(loaded)
}

fn generate(
    ident: &Ident,
    attribute: &Attribute,
    loaded: &Loaded,
    written: &mut Written,
    has_prelude: bool,
) -> TokenStream {
    let readings = &loaded.source.analysis.readings;
    // What the attribute mentions is the parent's, and must not be shadowed.
    let mentioned = mentioned(attribute);
    let (mut values, mut type_names) = (written.value_names.clone(), written.type_names.clone());
    mentioned.iter().for_each(|name| values.reserve(name));
    let kernels = name_kernels(loaded, &written.declarations, &mut values);
    // A kernel also takes its name as a type.
    let functions = written.declarations.iter().map(|one| &one.function.ident);
    let functions = functions
        .chain(kernels.iter().flat_map(|(_, ident)| ident))
        .map(|ident| ident.unraw().to_string());
    let foreign = readings
        .iter()
        .flat_map(|reading| &reading.unit.foreign)
        .map(|(one, _)| one.name.to_string());
    functions.chain(foreign).chain(mentioned).for_each(|name| type_names.reserve(name));
    // The derive takes these for Rust's own, which no device has.
    ["i128", "u128", "isize", "usize"].into_iter().for_each(|name| type_names.reserve(name));
    function::LOCALS.into_iter().for_each(|name| values.reserve(name));

    let mut types = Types::new(attribute, loaded, type_names.clone(), written);
    let (mut items, constants) = constants::expand(loaded, &mut types, &mut values);
    let signatures: Vec<_> =
        kernels.iter().map(|(kernel, _)| Signature::of(kernel, &mut types, &values)).collect();
    // Any body may use any macro, so each kernel has all the generics.
    let mut needed: BTreeSet<_> =
        attribute.generics.params.iter().map(|one| (parameter_name(one), 1)).collect();
    needed
        .extend(signatures.iter().flatten().flat_map(|signature| signature.facts.generics.clone()));
    let generics = types.generics(&needed);
    let foreign = types.require_foreign(&readings[0].unit);
    let module = Enclosing { ident, loaded, constants, types: types.names.since(&type_names) };
    let parameters = signatures.iter().flatten().flat_map(Signature::names);
    items.extend([
        types.items,
        source::dependencies(loaded),
        hide(parameters, &written.identifiers),
    ]);

    let mut binder =
        Binder { attribute, loaded, generics: &generics, source: None, compared: HashSet::new() };
    for ((kernel, ident), signature) in kernels.into_iter().zip(signatures) {
        let Some(ident) = ident else { continue };
        let bound = signature.and_then(|signature| {
            binder.bind(kernel, &ident, signature).map_err(|error| error.to_string())
        });
        items.extend(bound.unwrap_or_else(|why| {
            signature::unbindable(&attribute.krate(), &ident, kernel, &generics, &why, has_prelude)
        }));
    }
    items.extend(binder.source.map(|source| quote!(#foreign #source)));
    for mut declaration in written.declarations.drain(..) {
        declaration.inherit(&generics, attribute);
        items.extend(kernel::declared(
            &declaration.attribute,
            declaration.function,
            declaration.errors,
            Some(&module),
        ));
    }
    items
}

/// Hides the parent's values that are named like `parameters`, but for those that may be `used`.
///
/// A parameter cannot have the name of a constant or a static, but it can have that of a function.
fn hide<'a>(parameters: impl Iterator<Item = &'a Ident>, used: &[String]) -> TokenStream {
    let mut met: HashSet<String> = used.iter().cloned().collect();
    let names = parameters.filter(|name| met.insert(name.unraw().to_string()));
    quote! {
        #[allow(unused_imports)]
        use ::core::mem::{#(drop as #names),*};
    }
}

/// The identifiers in the Rust code of the settings.
fn mentioned(attribute: &Attribute) -> Vec<String> {
    let mut tokens = attribute.generics.to_token_stream();
    attribute.types.iter().for_each(|entry| entry.ty.to_tokens(&mut tokens));
    attribute.instances.iter().for_each(|instance| instance.to_tokens(&mut tokens));
    for (_, value) in &attribute.defines {
        match value {
            Value::Constant(block) => block.to_tokens(&mut tokens),
            Value::Type(ty) => ty.to_tokens(&mut tokens),
            Value::Text(_) => {}
        }
    }
    identifiers(tokens)
}

/// Each kernel that some device has, in its most usual form, and its function unless one is declared.
fn name_kernels<'a>(
    loaded: &'a Loaded,
    declared: &[Declaration],
    names: &mut Names,
) -> Vec<(&'a Kernel, Option<Ident>)> {
    let replaced = declared.iter().flat_map(|one| {
        binding::candidates(&loaded.source, &binding::wanted(&one.attribute, &one.function).0)
            .unwrap_or_default()
    });
    let replaced: HashSet<&str> = replaced.map(|id| &*loaded.source.kernel(id).name).collect();
    let mut met = HashSet::new();
    let all = loaded.source.analysis.readings.iter().flat_map(|reading| &reading.unit.kernels);
    let kernels: Vec<&Kernel> = all.filter(|kernel| met.insert(&*kernel.name)).collect();
    let named = kernels.into_iter().map(|kernel| {
        let [full, short] = spellings(&kernel.name);
        let c_name = if short == full || short.trim_matches('_').is_empty() {
            &full
        } else {
            short.trim_matches('_')
        };
        let snake = snake_case(c_name);
        // Of `Blur` and `blur`, the first keeps its capital.
        let is_free = !names.contains(&snake) && !met.contains(&*snake);
        let ident = (!replaced.contains(&*kernel.name))
            .then(|| names.fresh(if is_free { &snake } else { c_name }));
        (kernel, ident)
    });
    named.collect()
}

struct Binder<'a> {
    attribute: &'a Attribute,
    loaded: &'a Loaded,
    generics: &'a Generics,
    /// The items that hold the `Source` which the kernels share.
    source: Option<TokenStream>,
    /// The pairs of a C type and a Rust type that some kernel checks.
    compared: HashSet<(String, String)>,
}

impl Binder<'_> {
    fn bind(
        &mut self,
        kernel: &Kernel,
        ident: &Ident,
        signature: Signature,
    ) -> syn::Result<TokenStream> {
        if let Some(name) = forms::deciding_macro(self.loaded, kernel) {
            let place = &kernel.place;
            let why = format!(
                "what it takes at {place} depends on the value of `{name}`, which a macro cannot see; \
                 declare the kernel inside the module"
            );
            return fail(ident, why);
        }
        let mut attribute = self.attribute.clone();
        for instance in &mut attribute.instances {
            instance.args.extend(
                signature
                    .elements
                    .iter()
                    .map::<syn::GenericArgument, _>(|_| parse_quote!(::core::primitive::u8)),
            );
        }
        let mut function = signature.into_function(ident.clone(), self.generics.clone());
        for (rust, c) in function.parameters.iter_mut().zip(&*kernel.parameters) {
            rust.is_settled = !self
                .compared
                .insert((c.element().to_string(), rust.element.to_token_stream().to_string()));
        }
        let [name, _] = spellings(&kernel.name);
        let binding =
            binding::bind((name, ident.to_token_stream()), &mut function, self.loaded.clone())?;
        kernel::generated(&attribute, &function, &binding, |layouts| {
            let source = || source::expand(&attribute, &binding, layouts);
            // Another reading may need other types from Rust.
            if !binding.is_usual() {
                let source = source();
                return quote!(&#source);
            }
            let (krate, (parameters, arguments, _)) =
                (layouts.krate, self.generics.split_for_impl());
            // The compiler hashes all that a constant points to, for each kernel, but stops at a static.
            if self.generics.params.is_empty() {
                self.source.get_or_insert_with(|| {
                    let source = source();
                    quote! {
                        #[allow(dead_code, clippy::needless_update)]
                        static __SOURCE: #krate::__private::Source = #source;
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
                        const SOURCE: &'static #krate::__private::Source = &#source;
                    }
                }
            });
            quote!(<__Source #arguments>::SOURCE)
        })
    }
}
