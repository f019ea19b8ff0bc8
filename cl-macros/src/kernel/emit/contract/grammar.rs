//! The grammar of a contract: which Rust expressions it may hold, and what each compiles to.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprField, ExprIndex, ExprMethodCall, Lit, UnOp};

use super::arrays;
use super::compiler::Compiler;
use super::node::{Node, operator};
use crate::errors::fail;
use crate::kernel::input::{ParameterKind, RustParameter};
use crate::spelling::tidy;

const GRAMMAR: &str = "a contract is made of arguments, their fields, constants, `len()`, `is_empty()`, `is_some()`, `is_none()`, \
    an image's sizes and kind of channel, a sampler's mode, an array's `shape()[axis]`, `strides()[axis]` and `ndim()`, arithmetic, `a.min(b)`, `a.max(b)`, `a.div_ceil(b)`, `a.is_multiple_of(b)`, comparisons, logic, `signed(…)`, \
    and `grid.end(d)`, `grid.group_size(d)` and `grid.groups(d)`";

impl<'a> Compiler<'a> {
    /// Compiles an expression that must be a condition.
    pub fn truth(&mut self, expr: &Expr) -> syn::Result<Node> {
        match expr {
            Expr::Group(group) => self.truth(&group.expr),
            Expr::Paren(paren) => self.truth(&paren.expr).map(parenthesized),
            _ if is_logical(expr) => self.number(expr),
            _ if let Some(node) = self.of_macro(expr)? => {
                let text = node.text.clone();
                Ok(self.binary("Ne", node, self.integer(0)).shown_as(text))
            }
            _ if let Some(place) = self.place(expr)? => {
                let converted = quote_spanned!(expr.span()=> <::core::primitive::bool as ::core::convert::From<_>>::from(#place));
                Ok(self.operand(tidy(expr), expr.span(), converted))
            }
            _ => self.number(expr).and_then(|_| {
                fail!(expr, "this is a number, not a condition; compare it with something")
            }),
        }
    }

    /// Compiles any expression. A condition gives 0 or 1.
    pub fn number(&mut self, expr: &Expr) -> syn::Result<Node> {
        match expr {
            Expr::Group(group) => self.number(&group.expr),
            Expr::Paren(paren) => self.number(&paren.expr).map(parenthesized),
            Expr::Lit(literal) => self.literal(&literal.lit),
            _ if let Some(node) = self.of_array(expr)? => Ok(node),
            _ if let Some(node) = self.of_macro(expr)? => Ok(node),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
                let inner = self.truth(&unary.expr)?;
                let text = format!("!{}", inner.text);
                Ok(self.is_zero(inner).shown_as(text))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                let inner = self.number(&unary.expr)?;
                let text = format!("-{}", inner.text);
                let negated = self.binary("Sub", self.integer(0), inner);
                Ok(Node { text, signed: true, ..negated })
            }
            Expr::Binary(binary) => {
                let Some(operator) = operator(&binary.op) else { fail!(binary.op, "{GRAMMAR}") };
                let side = if let "And" | "Or" = operator { Self::truth } else { Self::number };
                let (left, right) = (side(self, &binary.left)?, side(self, &binary.right)?);
                let text = format!("{} {} {}", left.text, tidy(binary.op), right.text);
                let node = self.binary(operator, left, right).shown_as(text);
                Ok(if operator == "Sub" { self.non_negative(node) } else { node })
            }
            Expr::MethodCall(call) => self.method(call),
            Expr::Call(call)
                if matches!(&*call.func, Expr::Path(path) if path.path.is_ident("signed"))
                    && call.args.len() == 1 =>
            {
                let outer = std::mem::replace(&mut self.signed, true);
                let inner = self.number(&call.args[0]);
                self.signed = outer;
                let Node { tokens, text, .. } = inner?;
                Ok(Node { tokens, text: format!("signed({text})"), signed: true })
            }
            Expr::Cast(cast) => fail!(
                cast,
                "integers of any width mix in a contract, and `as` could hide an overflow; remove it"
            ),
            _ if let Some((index, parameter)) =
                self.parameter(expr).filter(|(_, parameter)| parameter.value.is_some()) =>
            {
                self.check_ready(index, expr)?;
                if parameter.kind != ParameterKind::Value {
                    return not_a_number(expr, parameter);
                }
                let node = self.leaf(tidy(expr), "Computed", index);
                Ok(self.non_negative(node))
            }
            _ => {
                let Some(place) = self.place(expr)? else { fail!(expr, "{GRAMMAR}") };
                let node = self.operand(tidy(expr), expr.span(), place);
                // Only an argument is checked for its sign. The author chose a constant's sign.
                Ok(if self.root(expr).is_some() { self.non_negative(node) } else { node })
            }
        }
    }

    fn method(&mut self, call: &ExprMethodCall) -> syn::Result<Node> {
        let (method, text) = (call.method.to_string(), tidy(call));
        let arguments: Vec<&Expr> = call.args.iter().collect();
        match (method.as_str(), &arguments[..]) {
            ("end" | "group_size" | "groups", [dimension]) if tidy(&call.receiver) == "grid" => {
                let Ok(dimension @ 0..3) = tidy(dimension).parse::<usize>() else {
                    fail!(dimension, "a dimension is 0, 1 or 2");
                };
                let leaf = match method.as_str() {
                    "end" => "End",
                    "groups" => "Groups",
                    _ => "GroupSize",
                };
                Ok(self.leaf(text, leaf, dimension))
            }
            ("len" | "is_empty" | "is_some" | "is_none", []) => {
                let receiver = self.parameter(&call.receiver).filter(|(_, parameter)| {
                    matches!(parameter.kind, ParameterKind::Memory { .. } | ParameterKind::Local)
                });
                let Some((index, parameter)) = receiver else {
                    let usage = "is for a parameter that is a buffer or a `Local`";
                    fail!(call, "`{method}()` {usage}");
                };
                let is_about_length = matches!(method.as_str(), "len" | "is_empty");
                if !is_about_length
                    && !matches!(parameter.kind, ParameterKind::Memory { optional: true, .. })
                {
                    fail!(call, "`{}` is not an `Option`", parameter.ident);
                }
                if parameter.value.is_some() {
                    self.check_ready(index, &call.receiver)?;
                }
                let (leaf, asked) =
                    if is_about_length { ("Len", "len") } else { ("IsSome", "is_some") };
                let node = self.leaf(format!("{}.{asked}()", parameter.ident), leaf, index);
                Ok(if method == asked { node } else { self.is_zero(node).shown_as(text) })
            }
            (_, []) if let Some(node) = self.of_image(call)? => Ok(node),
            ("min" | "max" | "div_ceil" | "is_multiple_of", [argument]) => {
                let (left, right) = (self.number(&call.receiver)?, self.number(argument)?);
                let text = format!("{}.{method}({})", left.text, right.text);
                let node = match method.as_str() {
                    "min" => self.binary("Min", left, right),
                    "max" => self.binary("Max", left, right),
                    "div_ceil" => self.binary("DivCeil", left, right),
                    _ => self.is_zero(self.binary("Rem", left, right)),
                };
                Ok(node.shown_as(text))
            }
            _ => fail!(&call.method, "{GRAMMAR}"),
        }
    }

    /// Rust code for an argument, a constant or a field of either. `None` for anything else.
    fn place(&self, expr: &Expr) -> syn::Result<Option<TokenStream>> {
        Ok(match expr {
            Expr::Group(group) => self.place(&group.expr)?,
            Expr::Path(_) if let Some((_, parameter)) = self.parameter(expr) => {
                match parameter.kind {
                    _ if parameter.rank.is_some() => fail!(expr, "{}", arrays::GRAMMAR),
                    ParameterKind::Value if parameter.value.is_none() => {
                        Some(parameter.ident.to_token_stream())
                    }
                    ParameterKind::Value => None,
                    _ => return not_a_number(expr, parameter),
                }
            }
            Expr::Path(_) => Some(quote_spanned!(expr.span()=> (const { #expr }))),
            Expr::Const(_) => Some(self.rust_code(expr)?),
            Expr::Call(call) if call.args.is_empty() && tidy(&call.func).contains("size_of::<") => {
                Some(self.rust_code(expr)?)
            }
            Expr::Field(ExprField { base, member, .. }) => {
                self.place(base)?.map(|base| quote!(#base.#member))
            }
            Expr::Index(ExprIndex { expr, index, .. }) if matches!(**index, Expr::Lit(_)) => {
                self.place(expr)?.map(|base| quote!(#base[#index]))
            }
            _ => None,
        })
    }

    /// The parameter at the start of a place expression, such as `p` in `p.size[0]`.
    fn root(&self, expr: &Expr) -> Option<(usize, &'a RustParameter)> {
        match expr {
            Expr::Group(group) => self.root(&group.expr),
            Expr::Field(field) => self.root(&field.base),
            Expr::Index(index) => self.root(&index.expr),
            _ => self.parameter(expr),
        }
    }

    fn literal(&self, literal: &Lit) -> syn::Result<Node> {
        let private = &self.private;
        let node = match literal {
            Lit::Bool(truth) => self.integer(truth.value.into()),
            Lit::Int(int) if !int.suffix().starts_with('f') => self.integer(int.base10_parse()?),
            Lit::Float(float) if float.base10_parse::<f64>()?.is_finite() => {
                let value = Literal::f64_suffixed(float.base10_parse()?);
                let tokens = quote!(#private::Number::Literal(#value));
                Node { tokens, text: String::new(), signed: false }
            }
            _ => fail!(literal, "expected an integer, a float such as `1.0`, `true` or `false`"),
        };
        Ok(node.shown_as(tidy(literal)))
    }
}

fn not_a_number<T>(expr: &Expr, parameter: &RustParameter) -> syn::Result<T> {
    fail!(expr, "`{0}` is not a number; use `{0}.len()`", parameter.ident)
}

fn parenthesized(node: Node) -> Node {
    Node { text: format!("({})", node.text), ..node }
}

fn is_logical(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Bool(_)),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Not(_)),
        Expr::Binary(binary) => matches!(
            operator(&binary.op),
            Some("Eq" | "Ne" | "Lt" | "Le" | "Gt" | "Ge" | "And" | "Or")
        ),
        Expr::MethodCall(call) => call.method.to_string().starts_with("is_"),
        _ => false,
    }
}
