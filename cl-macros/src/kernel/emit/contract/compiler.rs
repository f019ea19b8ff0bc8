//! The state that one kernel's contracts share while they are compiled, and the basic nodes.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Expr;

use super::node::Node;
use crate::errors::fail;
use crate::kernel::bind::binding::Binding;
use crate::kernel::input::{Attribute, EnclosingModule, Function, LaunchArgument, RustParameter};

pub struct Compiler<'a> {
    pub attribute: &'a Attribute,
    pub function: &'a Function,
    pub binding: Option<&'a Binding>,
    pub module: Option<&'a EnclosingModule<'a>>,
    pub private: TokenStream,
    pub arguments: &'a [LaunchArgument<'a>],
    /// For each of `arguments`, whether the runtime has its value before it evaluates this
    /// expression.
    pub ready: Vec<bool>,
    /// Becomes [`Contracts::operands`](super::Contracts::operands).
    pub operands: Vec<TokenStream>,
    /// The text and the `Leaf` of each distinct number that the current expression reads from the
    /// launch. The error for a broken contract lists their values.
    pub leaves: Vec<(String, TokenStream)>,
    /// Whether the current expression is inside `signed(…)`.
    pub signed: bool,
}

impl<'a> Compiler<'a> {
    /// The parameter that `expr` names, after its index in `arguments`.
    pub fn parameter(&self, expr: &Expr) -> Option<(usize, &'a RustParameter)> {
        match expr {
            Expr::Group(group) => self.parameter(&group.expr),
            Expr::Path(path) => {
                let arguments = self.arguments.iter().map(|argument| argument.parameter());
                arguments.enumerate().find(|(_, parameter)| path.path.is_ident(&parameter.ident))
            }
            _ => None,
        }
    }

    pub fn check_ready(&self, index: usize, expr: &Expr) -> syn::Result<()> {
        if !self.ready[index] {
            fail!(expr, "this parameter has not been computed yet; write its expression out here");
        }
        Ok(())
    }

    /// Ends the current expression, and returns code for the runtime's `Expr`.
    pub fn finish(&mut self, Node { tokens, text, .. }: Node) -> TokenStream {
        let private = &self.private;
        let leaves = self.leaves.drain(..).map(|(text, leaf)| quote!((#text, #leaf)));
        quote! {
            #private::Expr {
                text: #text,
                evaluate: {
                    #[inline(always)]
                    #[allow(clippy::needless_question_mark)]
                    fn evaluate(__inputs: #private::Inputs<'_>) -> #private::Outcome {
                        ::core::result::Result::Ok(#tokens)
                    }
                    evaluate
                },
                leaves: &[#(#leaves),*],
            }
        }
    }

    pub fn integer(&self, value: u64) -> Node {
        let (private, wide) = (&self.private, i128::from(value));
        let tokens = quote!(#private::Number::Integer(#wide));
        Node { tokens, text: value.to_string(), signed: false }
    }

    /// A node that reads `Leaf::kind(index)`.
    pub fn leaf(&mut self, text: String, kind: &str, index: impl ToTokens) -> Node {
        let (private, kind) = (&self.private, format_ident!("{kind}"));
        self.read(text, quote!(#private::Leaf::#kind(#index)))
    }

    /// A node that reads `leaf`, which is code for a `Leaf`. Errors show the value under `text`.
    pub fn read(&mut self, text: String, leaf: TokenStream) -> Node {
        let tokens = quote!(__inputs.leaf(#text, #leaf)?);
        if !self.leaves.iter().any(|(known, _)| *known == text) {
            self.leaves.push((text.clone(), leaf));
        }
        Node { tokens, text, signed: false }
    }

    /// A node that reads the Rust expression `code`.
    pub fn operand(&mut self, text: String, span: Span, code: TokenStream) -> Node {
        let private = &self.private;
        self.operands.push(quote_spanned!(span=> #private::Operand::number(#code)));
        self.leaf(text, "Operand", self.operands.len() - 1)
    }

    /// Adds the Rust expression `code` to the operands and returns its `Leaf`. Unlike
    /// [`Self::operand`], this does not list the value in errors.
    pub fn add_operand(&mut self, code: TokenStream) -> TokenStream {
        let (private, index) = (&self.private, self.operands.len());
        self.operands.push(quote!(#private::Operand::number(#code)));
        quote!(#private::Leaf::Operand(#index))
    }

    pub fn binary(&self, operator: &str, left: Node, right: Node) -> Node {
        let (private, operator, a, b) =
            (&self.private, format_ident!("{operator}"), left.tokens, right.tokens);
        let truth = |holds| quote!(#private::Number::Integer((#holds) as ::core::primitive::i128));
        let tokens = match () {
            _ if operator == "And" => truth(quote!(#a.is_true() && #b.is_true())),
            _ if operator == "Or" => truth(quote!(#a.is_true() || #b.is_true())),
            _ => quote!(#a.apply(#private::Operator::#operator, #b)?),
        };
        Node { tokens, text: String::new(), signed: left.signed || right.signed }
    }

    /// The condition that `node` is 0, which is also the negation of a condition.
    pub fn is_zero(&self, node: Node) -> Node {
        self.binary("Eq", node, self.integer(0))
    }

    /// Makes a negative value of `node` an error at the launch, unless the contract asks for a
    /// sign. A negative bound would make a condition such as `n <= x.len()` true by accident.
    pub fn non_negative(&self, node: Node) -> Node {
        if self.signed || node.signed {
            return node;
        }
        let Node { tokens, text, .. } = &node;
        Node { tokens: quote!(#tokens.non_negative(#text)?), ..node }
    }
}
