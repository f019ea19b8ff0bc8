//! The Rust type for each C type.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use cl_syntax::names;
use cl_syntax::{Enum, Foreign, Length, OPEN, Scalar, Type, Unit};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{ConstParam, GenericParam, Generics, parse_quote};

use super::names::Namespace;
use super::user_items::UserItems;
use crate::kernel::emit::layout::{open_type, vector_alias};
use crate::kernel::input::{Attribute, LoadedSource, Macro, MacroValue};
use crate::spelling::{parameter_name, tidy};

/// A Rust type, or the reason why the C type has no Rust equivalent.
pub type Translation = Result<RustType, String>;

#[derive(Clone, Default)]
pub struct RustType {
    pub tokens: TokenStream,
    pub facts: TypeFacts,
    /// Whether the type contains a `repr(align)` that rustc refuses inside a packed struct.
    pub resists_packing: bool,
}

/// What a struct inherits from the types of its fields.
#[derive(Clone, Default)]
pub struct TypeFacts {
    /// The module's generic parameters that the type uses. Each comes with its number of lanes if
    /// it is the element of a vector, and with 1 otherwise.
    pub generics: BTreeSet<(String, usize)>,
    /// Whether the type contains one of the user's types, which may lack `Debug` or `PartialEq`.
    pub has_supplied: bool,
    pub has_union: bool,
    pub may_have_padding: bool,
}

impl TypeFacts {
    pub fn add(&mut self, other: &Self) {
        self.generics.extend(other.generics.iter().cloned());
        self.has_supplied |= other.has_supplied;
        self.has_union |= other.has_union;
        self.may_have_padding |= other.may_have_padding;
    }
}

/// Translates C types, and collects the Rust definitions that the translations need.
pub struct TypeTranslator<'a> {
    pub krate: TokenStream,
    pub attribute: &'a Attribute,
    pub macros: &'a [Macro],
    pub names: Namespace,
    /// The definitions so far.
    pub items: TokenStream,
    /// The structs and enums that have been met, under the place or the name that each has.
    known: HashMap<String, Vec<(Type, Translation)>>,
    /// The source's further names for each struct and enum, under the type's first name.
    aliases: HashMap<&'a str, Vec<&'a str>>,
    /// The names of the types that the user defines or imports in the module's braces.
    pub user_types: &'a Namespace,
    /// The generic parameters of the types that the user defines there.
    pub user_generics: &'a HashMap<String, Generics>,
}

impl<'a> TypeTranslator<'a> {
    pub fn new(
        attribute: &'a Attribute,
        loaded: &'a LoadedSource,
        names: Namespace,
        user_items: &'a UserItems,
    ) -> Self {
        let mut aliases: HashMap<_, Vec<_>> = HashMap::new();
        for definition in &loaded.readings()[0].unit.definitions {
            let name = &*definition.name.name;
            if let Some(first) = first_name(&definition.ty).filter(|&first| first != name) {
                aliases.entry(first).or_default().push(name);
            }
        }
        Self {
            krate: attribute.krate(),
            attribute,
            macros: &loaded.macros,
            names,
            items: TokenStream::new(),
            known: HashMap::new(),
            aliases,
            user_types: &user_items.type_names,
            user_generics: &user_items.generics,
        }
    }

    /// Translates `ty`, which must have no obstacle. A struct without a name in C is named `hint`.
    pub fn of(&mut self, ty: &Type, hint: &str) -> Translation {
        let krate = &self.krate;
        let plain = |tokens| Ok(RustType { tokens, ..RustType::default() });
        match ty {
            Type::Scalar(Scalar::Half)
            | Type::Vector(Scalar::Half, _)
            | Type::Atomic(_, Scalar::Half)
                if !cfg!(feature = "half") =>
            {
                Err("`half` needs the feature `half` of cl-runtime".into())
            }
            Type::Scalar(Scalar::Half) | Type::Atomic(_, Scalar::Half) => {
                plain(quote!(#krate::half::f16))
            }
            Type::Scalar(scalar) | Type::Atomic(_, scalar) => plain(primitive(*scalar)),
            Type::Vector(scalar, lanes) => {
                let alias = vector_alias(*scalar, *lanes);
                plain(quote!(#krate::#alias))
            }
            Type::Aligned(inner, _) => self.of(inner, hint),
            Type::Array(element, length) => {
                let RustType { tokens, mut facts, .. } = self.of(element, hint)?;
                let length = self.length(length, &mut facts).ok_or_else(|| self.advice(length))?;
                Ok(RustType { tokens: quote!([#tokens; #length]), facts, resists_packing: false })
            }
            Type::Record(record) => {
                self.once(ty, record.place.to_string(), |types| types.record(record, hint))
            }
            Type::Enum(definition) => {
                let name = definition.name().unwrap_or_default();
                self.once(ty, name.into(), |types| types.enumeration(definition))
            }
            Type::Foreign(foreign) => match self.listed(&foreign.name, ty) {
                Some(listed) => Ok(listed),
                None => Ok(self.supplied_type(Namespace::default().fresh(&foreign.name))),
            },
            Type::Unknown(text) if let Some((rust, lanes)) = open_type(self.macros, text) => {
                let name = text.split(OPEN).nth(1).unwrap_or_default();
                let is_generic = self.attribute.generics.type_params().any(|one| one.ident == name);
                let generics =
                    is_generic.then(|| (name.to_owned(), lanes.unwrap_or(1))).into_iter().collect();
                let tokens = match lanes.map(Literal::usize_unsuffixed) {
                    Some(lanes) => quote!(#krate::Vector<#rust, #lanes>),
                    None if is_generic => rust,
                    None => return Ok(self.supplied_type(rust)),
                };
                let facts = TypeFacts { generics, ..TypeFacts::default() };
                Ok(RustType { tokens, facts, resists_packing: false })
            }
            _ => Err(format!(
                "only the device knows what `{ty}` is; declare the kernel inside the module"
            )),
        }
    }

    /// The module's generic parameters that are `needed`, with the bounds that their vectors need.
    pub fn generics(&self, needed: &BTreeSet<(String, usize)>) -> Generics {
        let krate = &self.krate;
        let mut generics = Generics::default();
        for mut parameter in self.attribute.generics.params.iter().cloned() {
            let name = parameter_name(&parameter);
            let mut lanes =
                needed.iter().filter(|(one, _)| *one == name).map(|(_, lanes)| *lanes).peekable();
            if lanes.peek().is_none() {
                continue;
            }
            if let GenericParam::Type(parameter) = &mut parameter {
                parameter.bounds.push(parse_quote!(#krate::ClType));
                for lanes in lanes.filter(|&lanes| lanes > 1).map(Literal::usize_unsuffixed) {
                    parameter.bounds.push(parse_quote!(#krate::Lane<#lanes>));
                }
            }
            generics.params.push(parameter);
        }
        generics
    }

    /// Defines a struct or an enum with its aliases, unless that is done or the user supplies it.
    fn once(
        &mut self,
        ty: &Type,
        key: String,
        define: impl FnOnce(&mut Self) -> Translation,
    ) -> Translation {
        let mut known = self.known.get(&key).into_iter().flatten();
        if let Some((_, outcome)) = known.find(|(known, _)| is_same(known, ty)) {
            return outcome.clone();
        }
        let first = first_name(ty);
        let aliases = first.and_then(|first| self.aliases.remove(first)).unwrap_or_default();
        let mut names = first.into_iter().chain(aliases.iter().copied());
        let outcome = match names.find_map(|name| self.listed(name, ty)) {
            Some(listed) => Ok(listed),
            None => define(self)
                .inspect(|rust| aliases.iter().for_each(|alias| self.alias(alias, rust))),
        };
        self.known.entry(key).or_default().push((ty.clone(), outcome.clone()));
        outcome
    }

    fn is_free(&self, name: &str) -> bool {
        !self.names.contains(name) && names::is_identifier(name)
    }

    /// Defines `name` as an alias of a type, unless the name is taken.
    fn alias(&mut self, name: &str, RustType { tokens, facts, .. }: &RustType) {
        if self.is_free(name) {
            let (ident, generics) = (self.names.fresh(name), self.generics(&facts.generics));
            let documentation = format!("`{name}` in OpenCL C.");
            self.items.extend(quote! {
                #[doc = #documentation]
                #[allow(dead_code, non_camel_case_types, type_alias_bounds, clippy::upper_case_acronyms)]
                pub type #ident #generics = #tokens;
            });
        }
    }

    /// A C enum is an integer that can hold any number, and so is an alias here.
    fn enumeration(&mut self, definition: &Enum) -> Translation {
        let mut rust =
            RustType { tokens: primitive(enum_scalar(definition)), ..RustType::default() };
        if let Some(name) = definition.name().filter(|name| self.is_free(name)) {
            self.alias(name, &rust);
            let ident = Namespace::default().fresh(name);
            rust.tokens = quote!(#ident);
        }
        Ok(rust)
    }

    /// The const generic that `length` is, if it is nothing but one.
    fn const_generic(&self, length: &Length) -> Option<&ConstParam> {
        let Length::Unknown(text) = length else { return None };
        let bare = text.trim_matches(['(', ')', ' ']);
        let mut parameters = self.attribute.generics.const_params();
        parameters.find(|one| bare == format!("{OPEN}{}{OPEN}", one.ident))
    }

    /// What to do about a length that Rust cannot have.
    fn advice(&self, length: &Length) -> String {
        if let Some(ConstParam { ident, .. }) = self.const_generic(length) {
            return format!(
                "`{ident}` is the length of an array, so declare it as `const {ident}: usize`"
            );
        }
        let text = if let Length::Unknown(text) = length { text } else { "" };
        let is_name = |word: &&str| {
            names::is_identifier(word) && !names::is_keyword(word) && !names::is_builtin_type(word)
        };
        let define = text.split(' ').find(is_name).map_or_else(String::new, |name| {
            format!("if `{name}` is a macro, add `define({name} = …)`, or else ")
        });
        format!(
            "Rust cannot work out the length `{length}`; {define}supply the type with `types(…)`"
        )
    }

    /// Code that is an error, with the place and the remedy, for each type of `unit` that is not in scope.
    pub fn require_foreign(&self, unit: &Unit) -> TokenStream {
        let is_listed =
            |one: &Foreign| self.listed(&one.name, &Type::Foreign(one.clone())).is_some();
        let unlisted = unit.foreign.iter().filter(|(one, _)| !is_listed(one));
        let checks = unlisted.map(|(Foreign { name, .. }, place)| {
            let (krate, ident) = (&self.krate, Namespace::default().fresh(name));
            let message = format!(
                "the type `{name}` at {place} is not defined; import it into the parent module, \
                 or supply it with `types({name} = …)`, `define({name} = …)` or `generic({name})`"
            );
            // A macro cannot ask whether a name is in scope. But if it is, the glob hides this struct,
            // and the constant is then the trait's.
            quote! {
                #[allow(dead_code, nonstandard_style, unused_imports, clippy::all, clippy::pedantic)]
                const _: () = {
                    struct #ident;
                    impl #ident {
                        const __IS_MISSING: ::core::primitive::bool = true;
                    }
                    {
                        use #krate::__private::InScope as _;
                        use self::*;
                        ::core::assert!(!<#ident>::__IS_MISSING, "{}", #message);
                    }
                };
            }
        });
        checks.collect()
    }

    /// A number, a const generic, or arithmetic on Rust constants that means the same in both languages.
    fn length(&self, length: &Length, facts: &mut TypeFacts) -> Option<TokenStream> {
        let text = match length {
            Length::Known(number) => {
                return Some(Literal::u64_unsuffixed(*number).into_token_stream());
            }
            Length::Unknown(text) => text,
            Length::Missing => return None,
        };
        if let Some(ConstParam { ident, ty, .. }) = self.const_generic(length) {
            facts.generics.insert((ident.to_string(), 1));
            let is_other = |scalar: &Scalar| tidy(ty) == scalar.rust_name();
            return (!Scalar::ALL.iter().any(is_other)).then(|| quote!(#ident));
        }
        let (mut constants, mut code) = (Vec::new(), String::new());
        for word in text.split(' ') {
            let is_decimal = word.parse::<u32>().is_ok_and(|number| number.to_string() == word);
            if is_decimal || ["+", "-", "*", "/", "%", "<<", ">>", "(", ")"].contains(&word) {
                code += word;
                continue;
            }
            let one = self.macros.iter().find(|one| word == one.placeholder())?;
            let is_generic = self.attribute.generics.const_params().any(|p| p.ident == one.name);
            let (MacroValue::Constant(constant), false) = (&one.value, is_generic) else {
                return None;
            };
            code += &format!(" __constants[{}] ", constants.len());
            constants.push(quote!((#constant) as ::core::primitive::i64));
        }
        let code: syn::Expr = syn::parse_str(&code).ok()?;
        Some(quote!({ let __constants = [#(#constants),*]; (#code) as ::core::primitive::usize }))
    }
}

pub fn primitive(scalar: Scalar) -> TokenStream {
    let name = format_ident!("{}", scalar.rust_name());
    quote!(::core::primitive::#name)
}

/// `int`, as for its constants in C, wherever that has the enum's size and holds them.
pub fn enum_scalar(definition: &Enum) -> Scalar {
    let mut values = definition.constants.iter().filter_map(|(_, value)| *value);
    let is_int =
        definition.underlying.size() == 4 && values.all(|value| i32::try_from(value).is_ok());
    if is_int { Scalar::Int } else { definition.underlying }
}

fn first_name(ty: &Type) -> Option<&str> {
    match ty.unaligned() {
        Type::Record(record) => record.name(),
        Type::Enum(definition) => definition.name(),
        _ => None,
    }
}

/// Whether two types are equal. Within one reading, equal addresses settle that quickly. Across
/// readings the contents are compared, since each reading has its own copy of a struct.
fn is_same(a: &Type, b: &Type) -> bool {
    matches!((a, b), (Type::Record(a), Type::Record(b)) if Arc::ptr_eq(a, b)) || a == b
}
