//! Decides whether a name in a contract means a Rust constant or a macro of the source.
//!
//! The name means the macro, with the value that the kernel sees, in three cases: Rust gives the
//! kernel that macro, Rust's other macros change its value, or the name is the constant that
//! `#[cl_module]` generated for the macro.

use cl_syntax::{Formula, Scalar};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Path};

use super::compiler::Compiler;
use super::formula::FormulaWriter;
use super::node::Node;
use super::visible::{VisibleValue, float_differs, values_by_reading};
use crate::errors::fail;
use crate::kernel::bind::binding::Binding;
use crate::kernel::input::{LoadedSource, Loader, MacroValue};
use crate::spelling::tidy;

impl Compiler<'_> {
    /// Compiles the name of a macro or a constant of the source. `None` for any other expression.
    pub fn of_macro(&mut self, expr: &Expr) -> syn::Result<Option<Node>> {
        let (Expr::Path(syn::ExprPath { path, qself: None, .. }), Some(binding), None) =
            (expr, self.binding, self.parameter(expr))
        else {
            return Ok(None);
        };
        let names = Vec::from_iter(path.segments.iter().map(|one| one.ident.unraw().to_string()));
        let (name, is_bare) = match &names[..] {
            [name] if self.function.generics.const_params().any(|one| one.ident == name) => {
                return Ok(None);
            }
            [name] => (name, true),
            [module, name] if module == "self" && self.module.is_some() => (name, true),
            [.., module, name] if is_module(module) => (name, false),
            _ => return Ok(None),
        };
        let generated = self.module.and_then(|module| module.constants.get(name));
        let name = generated.map_or(name, |(c_name, _)| c_name);
        let visible = VisibleValue::of(binding, name);
        let is_macro = match (generated, &visible) {
            (Some((_, ours)), Some(VisibleValue::Value(Formula::Known(theirs, _)))) if is_bare => {
                ours != theirs
            }
            (Some(_), _) => true,
            // The path may lead into a module that was given other macros than this kernel.
            (None, Some(_)) if !is_bare => true,
            (None, None) if !is_bare && is_named(&binding.loaded, name) => true,
            (None, _)
                if self
                    .module
                    .is_some_and(|module| float_differs(binding, module.loaded, name)) =>
            {
                true
            }
            (None, _) => self.is_changed_by_rust(binding, name),
        };
        if !is_macro {
            return Ok(None);
        }

        let mut writer = FormulaWriter { compiler: self, binding, defines_read: Vec::new() };
        let leaf = visible.and_then(|visible| writer.leaf(&visible)).or_else(|| writer.float(name));
        let defines_read = writer.defines_read;
        let unknown = format!(
            "the value that this kernel sees for `{name}` cannot be worked out: it depends on the device, \
             on C text or on a later `#define`, or is no integer. Write the number out from the \
             kernel's arguments; for a Rust constant of your own, write `const {{ {} }}`",
            tidy(path)
        );
        let leaf = match (leaf, is_bare) {
            (Some(leaf), true) => leaf,
            (None, true) => fail!(expr, "{unknown}"),
            (Some(leaf), false) => {
                let is_generated = self.is_generated(binding, path);
                let own = self.add_operand(quote_spanned!(expr.span()=> const { #path }));
                quote!(if const { #is_generated } { #leaf } else { #own })
            }
            (None, false) => {
                let is_generated = self.is_generated(binding, path);
                let check =
                    quote_spanned!(expr.span()=> ::core::assert!(!#is_generated, "{}", #unknown));
                self.add_operand(quote!({ const _: () = #check; const { #path } }))
            }
        };
        defines_read.iter().try_for_each(|&index| self.check_ready(index, expr))?;
        let node = self.read(tidy(expr), leaf);
        Ok(Some(if defines_read.is_empty() { node } else { self.non_negative(node) }))
    }

    /// Whether Rust gives the macro `name`, or the source would have another value for it on its own.
    fn is_changed_by_rust(&self, binding: &Binding, name: &str) -> bool {
        let loaded = &binding.loaded;
        if let Some(given) = loaded.macros.iter().find(|one| one.name == name) {
            let is_type = matches!(
                given.value,
                MacroValue::Primitive(..) | MacroValue::Type(_) | MacroValue::TypeParameter(_)
            );
            return !is_type && given.define().head() == name;
        }
        if loaded.macros.is_empty() || !is_named(loaded, name) {
            return false;
        }
        let values = |analysis| {
            values_by_reading(analysis, binding.kernel(), name).into_iter().map(|(_, value)| value)
        };
        let alone = Loader::new(self.attribute).and_then(|loader| loader.load(Vec::new()));
        if alone.as_ref().is_ok_and(|alone| float_differs(binding, alone, name)) {
            return true;
        }
        let ours = Vec::from_iter(values(&loaded.parsed.analysis));
        let theirs = Vec::from_iter(alone.iter().flat_map(|alone| values(&alone.parsed.analysis)));
        match theirs[..] {
            // Without Rust's macros the source has no such kernel, and so there is nothing to compare.
            [] => ours.iter().any(Option::is_some),
            _ => {
                ours.iter().any(|one| !theirs.contains(one))
                    || theirs.iter().any(|one| !ours.contains(one))
            }
        }
    }

    /// A constant expression for whether `path` leads into a module generated from this source.
    ///
    /// A macro cannot resolve a path. But such a module has a marker constant that is `true`, and a
    /// glob import from the module shadows the `false` marker that is defined here.
    fn is_generated(&self, binding: &Binding, path: &Path) -> TokenStream {
        let marker = self.module.map_or(&binding.loaded, |module| module.loaded).parsed.marker();
        let (start, modules) =
            (path.leading_colon, path.segments.iter().take(path.segments.len() - 1));
        quote!({
            #[allow(dead_code)]
            const #marker: ::core::primitive::bool = false;
            {
                #[allow(unused_imports, clippy::wildcard_imports)]
                use #start #(#modules::)* *;
                #marker
            }
        })
    }
}

/// Whether the source has a macro or a constant `name` on some device.
fn is_named(loaded: &LoadedSource, name: &str) -> bool {
    loaded.readings().iter().flat_map(|reading| &reading.unit.named).any(|one| *one.name == *name)
}

/// Whether `name` looks like a module by Rust's naming conventions. The glob import in
/// [`Compiler::is_generated`] would not compile for a type.
fn is_module(name: &str) -> bool {
    let is_number = Scalar::ALL.iter().any(|scalar| scalar.rust_name() == name);
    !name.contains(char::is_uppercase)
        && !is_number
        && !["usize", "isize", "u128", "i128"].contains(&name)
}
