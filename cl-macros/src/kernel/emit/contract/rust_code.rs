//! `size_of::<…>()` and `const { … }` in a contract. Rustc evaluates these, so each name in them
//! means the Rust item and not the C macro.

use cl_syntax::{Formula, Type, Unit};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr, GenericArgument, Ident, PathArguments};

use super::compiler::Compiler;
use super::visible::{VisibleValue, float_differs};
use crate::errors::fail;
use crate::kernel::bind::binding::Binding;
use crate::kernel::input::{EnclosingModule, MacroValue};
use crate::spelling::tidy;

impl Compiler<'_> {
    /// The code for `expr`. It is an error if `expr` names a constant or a type of the enclosing
    /// module for which this kernel sees another value or layout.
    pub fn rust_code(&self, expr: &Expr) -> syn::Result<TokenStream> {
        let mut expr = expr.clone();
        if let Some(binding) = self.binding {
            resolve_type_macro(binding, &mut expr);
            if let Some(module) = self.module {
                check_names(binding, module, expr.to_token_stream())?;
            }
        }
        Ok(if let Expr::Const(_) = expr { quote!((#expr)) } else { quote!((const { #expr })) })
    }
}

/// Replaces the `T` of `size_of::<T>()` with the type that `define(T = …)` gives that macro.
fn resolve_type_macro(binding: &Binding, expr: &mut Expr) {
    if let Expr::Call(call) = expr
        && let Expr::Path(function) = &mut *call.func
        && let Some(last) = function.path.segments.last_mut()
        && let PathArguments::AngleBracketed(brackets) = &mut last.arguments
        && let Some(GenericArgument::Type(written)) = brackets.args.first_mut()
        && let Some(given) = binding.loaded.macros.iter().find(|one| one.name == tidy(&*written))
        && let MacroValue::Primitive(_, ty) | MacroValue::Type(ty) = &given.value
    {
        *written = (**ty).clone();
    }
}

fn check_names(binding: &Binding, module: &EnclosingModule, code: TokenStream) -> syn::Result<()> {
    let tokens = Vec::from_iter(code);
    for (index, token) in tokens.iter().enumerate() {
        let is_elsewhere = matches!(&tokens[..index], [.., TokenTree::Ident(owner), TokenTree::Punct(a), TokenTree::Punct(b)]
            if [a.as_char(), b.as_char()] == [':'; 2] && owner != "self" && owner != module.ident);
        match token {
            TokenTree::Group(group) => check_names(binding, module, group.stream())?,
            TokenTree::Ident(ident) if !is_elsewhere => check_name(binding, module, ident)?,
            _ => {}
        }
    }
    Ok(())
}

fn check_name(binding: &Binding, module: &EnclosingModule, ident: &Ident) -> syn::Result<()> {
    let name = ident.unraw().to_string();
    if let Some((c_name, ours)) = module.constants.get(&name)
        && !matches!(VisibleValue::of(binding, c_name), Some(VisibleValue::Value(Formula::Known(theirs, _))) if theirs == *ours)
    {
        let remedy = "name it outside `const { … }` and `size_of`, where it has the kernel's value";
        let cause = "this kernel may see another value";
        fail!(ident, "here `{name}` is the module's {ours}, and {cause}; {remedy}");
    }
    if float_differs(binding, module.loaded, &name) {
        fail!(
            ident,
            "here `{name}` is the module's float, and this kernel may see another; name it outside `const {{ … }}`"
        );
    }
    let usual = &module.loaded.readings()[0].unit;
    let Some(ours) = definition(usual, &name).filter(|_| module.types.contains(&name)) else {
        return Ok(());
    };
    // A declaration that fixes one of the module's generic parameters has an instance of the
    // module's generic type. The two C types then differ, and that is not an error.
    let keeps_generics = (module.loaded.macros.iter())
        .all(|one| binding.loaded.macros.iter().any(|own| own.define() == one.define()));
    let differs = |theirs: &Type| match ours.layout() {
        Some(layout) => theirs.layout() != Some(layout),
        None => keeps_generics && theirs != ours,
    };
    let usual_answers = &module.loaded.readings()[0].assumptions;
    let on_that_device = binding.loaded.readings().iter().filter(|reading| {
        let contradicts = |(question, answer): &(String, bool)| {
            usual_answers.contains(&(question.clone(), !answer))
        };
        !reading.assumptions.iter().any(contradicts)
    });
    if on_that_device.filter_map(|reading| definition(&reading.unit, &name)).any(differs) {
        let remedy = "write its size out from those macros";
        let what = "another layout than the module's type has";
        fail!(ident, "this kernel's macros give `{name}` {what}; {remedy}");
    }
    Ok(())
}

fn definition<'a>(unit: &'a Unit, name: &str) -> Option<&'a Type> {
    unit.definitions.iter().find(|one| *one.name.name == *name).map(|one| &one.ty)
}
