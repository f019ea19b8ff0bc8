//! What a contract can ask of an image or a sampler.

use quote::{format_ident, quote};
use syn::ExprMethodCall;

use super::compiler::Compiler;
use super::node::Node;
use crate::errors::fail;
use crate::kernel::input::ParameterKind;
use crate::spelling::tidy;

/// Each method that a contract can call, and the runtime's `Quality` that the method asks about.
const OF_IMAGES: &[(&str, &str)] = &[("is_float", "Float"), ("is_int", "Int"), ("is_uint", "Uint")];
const OF_SAMPLERS: &[(&str, &str)] = &[("is_linear", "Linear"), ("is_normalized", "Normalized")];

impl Compiler<'_> {
    /// Compiles a method call on an image or a sampler. `None` for any other receiver.
    pub fn of_image(&mut self, call: &ExprMethodCall) -> syn::Result<Option<Node>> {
        let Some((index, parameter)) = self.parameter(&call.receiver) else { return Ok(None) };
        let (name, axes, questions) = match parameter.kind {
            ParameterKind::Image { image, .. } => {
                (format!("an `{}`", image.alias), image.axes, OF_IMAGES)
            }
            ParameterKind::Sampler => ("a `Sampler`".into(), &[][..], OF_SAMPLERS),
            _ => return Ok(None),
        };
        if let Some(axis) = axes.iter().position(|axis| call.method == axis) {
            return Ok(Some(self.leaf(tidy(call), "Extent", quote!(#index, #axis))));
        }
        let Some((_, quality)) = questions.iter().find(|(question, _)| call.method == question)
        else {
            let methods = questions.iter().map(|(question, _)| *question);
            let known = Vec::from_iter(axes.iter().copied().chain(methods));
            fail!(&call.method, "{name} has `{}()`", known.join("()`, `"));
        };
        let (private, quality) = (self.private.clone(), format_ident!("{quality}"));
        Ok(Some(self.leaf(tidy(call), "Is", quote!(#index, #private::Quality::#quality))))
    }
}
