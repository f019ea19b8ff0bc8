//! What the user has written inside a module's braces.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{
    GenericParam, Generics, Item, ItemEnum, ItemStruct, ItemType, ItemUnion, Meta, UseName,
    UseRename, UseTree,
};

use super::names::Namespace;
use crate::errors::Errors;
use crate::kernel::input::{Attribute, Function};
use crate::spelling::{identifiers, parameter_name};

#[derive(Default)]
pub struct UserItems {
    pub declarations: Vec<UserDeclaration>,
    /// All other items, which stay as they are.
    pub others: Vec<Item>,
    pub type_names: Namespace,
    /// The generic parameters of each type that is defined in the braces, by the type's name.
    pub generics: HashMap<String, Generics>,
    pub value_names: Namespace,
    /// Every identifier in the braces.
    pub identifiers: Vec<String>,
}

/// A function without a body.
pub struct UserDeclaration {
    /// The module's settings, and those of its own `#[cl_kernel]` if it has one.
    pub attribute: Attribute,
    pub function: Function,
    pub errors: Errors,
}

impl UserItems {
    pub fn read(items: Vec<Item>, module: &Attribute) -> Self {
        let mut user_items = Self::default();
        for item in items {
            user_items.identifiers.extend(identifiers(item.to_token_stream()));
            if let Item::Verbatim(tokens) = &item
                && let Ok((function, errors)) = Function::parse(tokens.clone())
            {
                user_items.value_names.reserve(function.ident.unraw().to_string());
                user_items.declarations.push(UserDeclaration::new(function, errors, module));
                continue;
            }
            match &item {
                Item::Use(item) => user_items.import(&item.tree),
                Item::Struct(ItemStruct { ident, generics, .. })
                | Item::Union(ItemUnion { ident, generics, .. })
                | Item::Enum(ItemEnum { ident, generics, .. })
                | Item::Type(ItemType { ident, generics, .. }) => {
                    user_items.type_names.reserve(ident.unraw().to_string());
                    user_items.generics.insert(ident.unraw().to_string(), generics.clone());
                }
                Item::Const(syn::ItemConst { ident, .. })
                | Item::Static(syn::ItemStatic { ident, .. })
                | Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. }) => {
                    user_items.value_names.reserve(ident.unraw().to_string());
                }
                _ => {}
            }
            user_items.others.push(item);
        }
        user_items
    }

    /// Reserves what a `use` brings in, which may be a type or a value.
    fn import(&mut self, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.import(&path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(tree)),
            UseTree::Name(UseName { ident }) | UseTree::Rename(UseRename { rename: ident, .. }) => {
                self.type_names.reserve(ident.unraw().to_string());
                self.value_names.reserve(ident.unraw().to_string());
            }
            UseTree::Glob(_) => {}
        }
    }
}

impl UserDeclaration {
    fn new(mut function: Function, mut errors: Errors, module: &Attribute) -> Self {
        let mut attribute = module.clone();
        (attribute.generics, attribute.instances, attribute.nullable) = Default::default();
        let is_own = |attribute: &mut syn::Attribute| {
            attribute.path().segments.last().is_some_and(|last| last.ident == "cl_kernel")
        };
        for own in function.attributes.extract_if(.., is_own) {
            let settings =
                if let Meta::List(list) = own.meta { list.tokens } else { TokenStream::new() };
            let extended =
                (|input: ParseStream| attribute.clone().extended(input)).parse2(settings);
            attribute = errors.keep(extended).unwrap_or(attribute);
        }
        Self { attribute, function, errors }
    }

    /// Puts the module's `generics` before the function's own, but for those that it defines as macros.
    pub fn inherit(&mut self, generics: &Generics, module: &Attribute) {
        let own = &mut self.function.generics.params;
        let mut rest: Vec<GenericParam> = std::mem::take(own).into_iter().collect();
        for mut parameter in generics.params.iter().cloned() {
            let name = parameter_name(&parameter);
            for repeated in rest.extract_if(.., |one| parameter_name(one) == name) {
                if let (GenericParam::Type(parameter), GenericParam::Type(repeated)) =
                    (&mut parameter, repeated)
                {
                    parameter.bounds.extend(repeated.bounds);
                }
            }
            if !self.attribute.defines.iter().any(|(defined, _)| *defined == name) {
                own.push(parameter);
            }
        }
        if rest.is_empty() && own.len() == generics.params.len() {
            self.attribute.instances.extend(module.instances.iter().cloned());
        }
        own.extend(rest);
    }
}
