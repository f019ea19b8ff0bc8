//! `#[cl_module]`.
//!
//! The macro generates the structs and the declarations that a user would write, and sends them
//! through the same checks. A kernel that cannot be bound is an error only where it is used.
//!
//! [`user_items`] sorts what stands in the module's braces. [`types`] translates C types, with
//! [`record`] and [`placement`] for structs and [`supplied`] for the user's own types.
//! [`constants`] writes the constants, [`signature`] a declaration for each kernel, and [`binder`]
//! expands those declarations. [`names`] keeps all generated names apart.

use std::collections::{BTreeSet, HashSet};

use cl_syntax::Kernel;
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, Item, ItemMod};

mod binder;
mod constants;
mod names;
mod placement;
mod record;
mod signature;
mod supplied;
mod types;
mod user_items;

use binder::Binder;
use names::{Namespace, snake_case};
use signature::GeneratedSignature;
use types::TypeTranslator;
use user_items::{UserDeclaration, UserItems};

use crate::errors::fail;
use crate::kernel;
use crate::kernel::bind::binding;
use crate::kernel::emit::{function, source};
use crate::kernel::input::{
    Attribute, DefineValue, EnclosingModule, LoadedSource, Loader, fixed_macros, spellings,
};
use crate::spelling::{identifiers, parameter_name};

pub fn expand(attribute: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut module: ItemMod = syn::parse2(item)?;
    let Some((_, items)) = &mut module.content else {
        fail!(&module.ident, "the module needs braces, which can be empty: `mod name {{}}`");
    };
    let attribute: syn::Result<Attribute> = syn::parse2(from_inside(attribute));
    let settings = attribute.clone().unwrap_or_default();
    let mut user_items = UserItems::read(std::mem::take(items), &settings);
    let generated = match attribute.and_then(|attribute| load(&attribute)) {
        Ok(loaded) => {
            let has_prelude =
                !module.attrs.iter().any(|one| one.path().is_ident("no_implicit_prelude"));
            generate(&module.ident, &settings, &loaded, &mut user_items, has_prelude)
        }
        Err(error) => {
            let stub = |one: &UserDeclaration| function::stub(&one.attribute, &one.function);
            let stubs = user_items.declarations.iter().map(stub);
            stubs.chain([error.into_compile_error()]).collect()
        }
    };
    *items = user_items.others;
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

fn load(attribute: &Attribute) -> syn::Result<LoadedSource> {
    let Attribute { name, requires, unsafe_in_bounds, dims, offset, .. } = attribute;
    let has_contract = !requires.is_empty() || dims.is_some() || *offset;
    if name.is_some() || unsafe_in_bounds.is_some() || has_contract {
        let message = "`name`, `requires`, `unsafe(in_bounds)`, `dims` and `offset` are for one kernel; \
            declare it inside the braces, with `#[cl_kernel(…)]`";
        return Err(syn::Error::new(Span::call_site(), message));
    }
    if let (Some(word), None) = (&attribute.proved, &attribute.checked) {
        fail!(word, "`proved` is for checked kernels; add `checked`");
    }
    if let Some(lifetime) = attribute.generics.lifetimes().next() {
        fail!(lifetime, "a module is generic over types and constants");
    }
    let loaded = Loader::new(attribute)?.load(fixed_macros(attribute, &attribute.generics)?)?;
    let analysis = &loaded.parsed.analysis;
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
    loaded: &LoadedSource,
    user_items: &mut UserItems,
    has_prelude: bool,
) -> TokenStream {
    let readings = loaded.readings();
    // What the attribute mentions is the parent's, and must not be shadowed.
    let mentioned = mentioned(attribute);
    let (mut values, mut type_names) =
        (user_items.value_names.clone(), user_items.type_names.clone());
    mentioned.iter().for_each(|name| values.reserve(name));
    let kernels = name_kernels(loaded, &user_items.declarations, &mut values);
    // A kernel also takes its name as a type.
    let functions = user_items.declarations.iter().map(|one| &one.function.ident);
    let functions = functions.chain(kernels.iter().flat_map(|(_, ident)| ident));
    let functions = functions.map(|ident| ident.unraw().to_string());
    let foreign = readings.iter().flat_map(|reading| &reading.unit.foreign);
    let foreign = foreign.map(|(one, _)| one.name.to_string());
    functions.chain(foreign).chain(mentioned).for_each(|name| type_names.reserve(name));
    // The derive takes these for Rust's own, which no device has.
    ["i128", "u128", "isize", "usize"].into_iter().for_each(|name| type_names.reserve(name));
    function::LOCALS.into_iter().for_each(|name| values.reserve(name));

    let mut types = TypeTranslator::new(attribute, loaded, type_names.clone(), user_items);
    let (mut items, constants) = constants::expand(loaded, &mut types, &mut values);
    let signature = |(kernel, _): &(&Kernel, _)| {
        GeneratedSignature::of(kernel, &attribute.nullable, &mut types, &values)
    };
    let signatures = Vec::from_iter(kernels.iter().map(signature));
    // Any body may use any macro, so each kernel has all the generics.
    let mut needed: BTreeSet<_> =
        attribute.generics.params.iter().map(|one| (parameter_name(one), 1)).collect();
    needed
        .extend(signatures.iter().flatten().flat_map(|signature| signature.facts.generics.clone()));
    let generics = types.generics(&needed);
    let foreign = types.require_foreign(&readings[0].unit);
    let module =
        EnclosingModule { ident, loaded, constants, types: types.names.since(&type_names) };
    let parameters = signatures.iter().flatten().flat_map(GeneratedSignature::names);
    let hidden = hide(parameters.clone(), &user_items.identifiers);
    // A parameter cannot have the name of a constant.
    let declared = user_items.declarations.iter().flat_map(|one| &one.function.parameters);
    let taken =
        parameters.chain(declared.map(|one| &one.ident)).map(|name| name.unraw().to_string());
    let floats = constants::floats(loaded, &values, &Vec::from_iter(taken));
    let unknown = attribute
        .nullable
        .iter()
        .filter_map(|entry| signature::check_nullable(entry, loaded).err());
    items.extend(unknown.map(syn::Error::into_compile_error));
    items.extend([types.items, source::dependencies(loaded), hidden, floats]);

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
    for mut declaration in user_items.declarations.drain(..) {
        declaration.inherit(&generics, attribute);
        let UserDeclaration { attribute, function, errors } = declaration;
        items.extend(kernel::declared(&attribute, function, errors, Some(&module)));
    }
    items
}

/// Shadows each value of the parent module that is named like one of `parameters`, unless the name
/// is among those `used` in the module's braces.
///
/// A parameter cannot have the name of a constant or a static, but it can have the name of a
/// function. So each name is imported as an alias of `drop`.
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
            DefineValue::Constant(block) => block.to_tokens(&mut tokens),
            DefineValue::Type(ty) => ty.to_tokens(&mut tokens),
            DefineValue::Text(_) => {}
        }
    }
    identifiers(tokens)
}

/// Each kernel that some device has, in its most usual form, with the name of the function to
/// generate. The name is `None` if the user has declared that kernel.
fn name_kernels<'a>(
    loaded: &'a LoadedSource,
    declared: &[UserDeclaration],
    names: &mut Namespace,
) -> Vec<(&'a Kernel, Option<Ident>)> {
    let replaced = declared.iter().flat_map(|one| {
        binding::candidates(&loaded.parsed, &one.attribute.c_name(&one.function).0)
            .unwrap_or_default()
    });
    let replaced: HashSet<&str> = replaced.map(|id| &*loaded.parsed.kernel(id).name).collect();
    let mut met = HashSet::new();
    let all = loaded.readings().iter().flat_map(|reading| &reading.unit.kernels);
    let kernels: Vec<&Kernel> = all.filter(|kernel| met.insert(&*kernel.name)).collect();
    let named = kernels.into_iter().map(|kernel| {
        let [full, short] = spellings(&kernel.name);
        let trimmed = short.trim_matches('_');
        let c_name = if short == full || trimmed.is_empty() { &full } else { trimmed };
        let snake = snake_case(c_name);
        // Of `Blur` and `blur`, the first keeps its capital.
        let is_free = !names.contains(&snake) && !met.contains(&*snake);
        let ident = (!replaced.contains(&*kernel.name))
            .then(|| names.fresh(if is_free { &snake } else { c_name }));
        (kernel, ident)
    });
    named.collect()
}
