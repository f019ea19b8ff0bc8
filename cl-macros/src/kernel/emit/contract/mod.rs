//! Compiles contracts, `requires(…)` and `#[cl(value = …)]`, into code that runs at each launch.
//!
//! [`grammar`] walks an expression and builds a [`node`] for it, with the state in [`compiler`]. It
//! hands special cases to [`arrays`], [`images`], [`rust_code`] and [`macros`]. For a name from the
//! C source, [`visible`] finds the value that the kernel sees, and [`formula`] writes code for it.

use proc_macro2::TokenStream;
use quote::quote;

use crate::errors::Errors;
use crate::kernel::bind::binding::Binding;
use crate::kernel::input::{Attribute, EnclosingModule, Function, LaunchArgument};

mod arrays;
mod compiler;
mod formula;
mod grammar;
mod images;
mod macros;
mod node;
mod rust_code;
mod visible;

use compiler::Compiler;

/// The compiled contracts of one kernel.
pub struct Contracts {
    /// The text of each `requires` condition, and code for the runtime's `Expr`.
    pub requires: Vec<(String, TokenStream)>,
    /// Code for the index and the `Expr` of each computed argument, in the order of evaluation.
    pub values: Vec<TokenStream>,
    /// The Rust expressions that `requires` and `values` refer to by index. Each gives a `Number`.
    pub operands: Vec<TokenStream>,
}

/// Compiles all contracts of `function`. `binding` is `None` if binding failed, and the call then
/// serves only to report the contracts' errors too.
pub fn compile(
    attribute: &Attribute,
    function: &Function,
    binding: Option<&Binding>,
    module: Option<&EnclosingModule>,
) -> syn::Result<Contracts> {
    let krate = attribute.krate();
    let arguments = function.launch_arguments();
    let mut compiler = Compiler {
        attribute,
        function,
        binding,
        module,
        private: quote!(#krate::__private),
        arguments: &arguments,
        ready: vec![false; arguments.len()],
        operands: Vec::new(),
        leaves: Vec::new(),
        signed: false,
    };
    let mut errors = Errors::default();

    // The runtime computes the macros first, and then the C parameters.
    let c_arguments = function.c_arguments().len();
    let mut values = Vec::new();
    for index in (c_arguments..arguments.len()).chain(0..c_arguments) {
        let node = match arguments[index] {
            LaunchArgument::OffsetOf(parameter) => {
                let text = format!("the offset of {}", parameter.ident);
                Some(compiler.leaf(text, "Offset", index - 1))
            }
            LaunchArgument::Declared(parameter) => {
                parameter.value.as_ref().and_then(|value| errors.keep(compiler.number(value)))
            }
        };
        values.extend(node.map(|node| compiler.finish(node)).map(|expr| quote!((#index, #expr))));
        compiler.ready[index] = true;
    }
    let requires = attribute.requires.iter().filter_map(|condition| {
        let node = errors.keep(compiler.truth(condition))?;
        Some((node.text.clone(), compiler.finish(node)))
    });
    let requires = requires.collect();
    errors.finish()?;
    Ok(Contracts { requires, values, operands: compiler.operands })
}
