//! The closed grammar of `requires(…)` and `#[cl(value = …)]`, turned into code for the runtime.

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

pub struct Contracts {
    /// Each condition as it is written, and its `Expr`.
    pub requires: Vec<(String, TokenStream)>,
    /// Each computed slot with its `Expr`, in the order of evaluation.
    pub values: Vec<TokenStream>,
    /// The Rust expressions that these refer to by index. Each gives a `Number`.
    pub operands: Vec<TokenStream>,
}

/// Without a `binding`, which has then had its error, this only finds further errors.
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
            LaunchArgument::OffsetOf(parameter) => Some(compiler.leaf(
                format!("the offset of {}", parameter.ident),
                "Offset",
                index - 1,
            )),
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
