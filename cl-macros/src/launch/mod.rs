//! `launch!(queue, grid, kernel(a, b))`.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, Ident, Token};

use crate::errors::fail;
use crate::spelling::has_identifier;

mod named;

pub struct Launch {
    queue: Expr,
    grid: Expr,
    /// Without the names of its arguments.
    call: ExprCall,
    /// The names of the last arguments.
    names: Vec<Ident>,
}

impl Parse for Launch {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        const USAGE: &str = "expected `launch!(queue, grid, kernel(arguments…))`";
        let parts: Vec<Expr> =
            input.parse_terminated(Expr::parse, Token![,])?.into_iter().collect();
        let Ok([queue, grid, call]) = <[Expr; 3]>::try_from(parts) else {
            return Err(syn::Error::new(Span::call_site(), USAGE));
        };
        match ungrouped(&call) {
            Expr::Call(call) => {
                let mut call = call.clone();
                Ok(Self { queue, grid, names: named::take_names(&mut call)?, call })
            }
            other => fail!(other, "{USAGE}"),
        }
    }
}

pub fn expand(Launch { queue, grid, mut call, names }: Launch) -> TokenStream {
    // In `k(&mut a, a.len())` the borrow would come too early. So the plain values up to the last
    // such one are computed first, in their order. Borrows stay in the call, where they coerce.
    let mut lent: Vec<&Ident> = Vec::new();
    let mut early = 0;
    for (index, argument) in call.args.iter().enumerate() {
        if may_borrow(argument) {
            lent.extend(root(argument));
        } else if has_identifier(argument.to_token_stream(), &|ident, _| lent.contains(&ident)) {
            early = index + 1;
        }
    }

    let queue = quote_spanned!(queue.span()=> &(#queue));
    let mut arguments: Vec<Expr> =
        [Expr::Verbatim(queue), grid].into_iter().chain(call.args).collect();
    let mut bindings = Vec::new();
    let computed_first = if early > 0 { early + 2 } else { 0 };
    for (index, argument) in arguments.iter_mut().enumerate().take(computed_first) {
        if index < 2 || !may_borrow(argument) {
            let span = argument.span().resolved_at(Span::mixed_site());
            let name = format_ident!("argument{index}", span = span);
            bindings.push(quote!(let #name = #argument;));
            *argument = Expr::Verbatim(name.into_token_stream());
        }
    }
    call.args = arguments.into_iter().collect();
    let call =
        if names.is_empty() { call.into_token_stream() } else { named::expand(call, &names) };
    if bindings.is_empty() { call } else { quote!({ #(#bindings)* #call }) }
}

fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungrouped(&group.expr),
        Expr::Paren(paren) => ungrouped(&paren.expr),
        _ => expr,
    }
}

/// Whether the argument may be a reference, or an `Option` of one, that the call has to coerce.
fn may_borrow(argument: &Expr) -> bool {
    match ungrouped(argument) {
        Expr::Reference(_) | Expr::Path(_) => true,
        Expr::Field(field) => may_borrow(&field.base),
        Expr::Call(call) => matches!(&*call.func, Expr::Path(path) if path.path.is_ident("Some")),
        Expr::MethodCall(call) => call.method.to_string().ends_with("_mut"),
        branching @ (Expr::If(_) | Expr::Match(_) | Expr::Block(_) | Expr::Unsafe(_)) => {
            has_borrow(branching.to_token_stream())
        }
        _ => false,
    }
}

/// Whether some `&` in `tokens` is not an operator between two values.
fn has_borrow(tokens: TokenStream) -> bool {
    let mut after_value = false;
    tokens.into_iter().any(|token| {
        let (found, is_value) = match token {
            TokenTree::Group(group) => (has_borrow(group.stream()), true),
            TokenTree::Punct(punct) => {
                (punct.as_char() == '&' && !after_value, punct.as_char() == '&')
            }
            _ => (false, true),
        };
        after_value = is_value;
        found
    })
}

/// The variable that a borrow starts from.
fn root(borrow: &Expr) -> Option<&Ident> {
    match ungrouped(borrow) {
        Expr::Path(path) => path.path.get_ident(),
        Expr::Reference(reference) => root(&reference.expr),
        Expr::Field(field) => root(&field.base),
        Expr::Index(index) => root(&index.expr),
        Expr::Unary(unary) => root(&unary.expr),
        Expr::MethodCall(call) => root(&call.receiver),
        Expr::Call(call) => root(call.args.first()?),
        _ => None,
    }
}
