//! Reads and prints the bits of Rust syntax that several macros meet.

use cl_syntax::names;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{
    ConstParam, GenericArgument, GenericParam, Generics, Ident, LitStr, PathArguments, Type,
    TypeParam,
};

use crate::errors::fail;

/// `ty` without the parentheses and invisible groups that `macro_rules!` may put around it.
pub fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        _ => ty,
    }
}

/// The last identifier of a path type, and its first type argument.
pub fn last_segment(ty: &Type) -> Option<(&Ident, Option<&Type>)> {
    let Type::Path(path) = ungrouped(ty) else { return None };
    let segment = path.path.segments.last().filter(|_| path.qself.is_none())?;
    let PathArguments::AngleBracketed(brackets) = &segment.arguments else {
        return Some((&segment.ident, None));
    };
    let argument = brackets.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    Some((&segment.ident, argument))
}

/// Why a type that is plainly not for a device is not, and what to use instead.
///
/// An alias gets past this, and meets the bound `ClType` instead.
pub fn unfit(ty: &Type) -> Option<&'static str> {
    Some(match ungrouped(ty) {
        Type::Array(array) => return unfit(&array.elem),
        Type::Ptr(_) | Type::FnPtr(_) => {
            "a pointer means nothing on a device; use a `u32` or `u64` index into a buffer"
        }
        Type::Reference(_) => {
            "a reference means nothing on a device; use the value itself, or an index into a buffer"
        }
        Type::Tuple(_) => {
            "a tuple has no fixed layout; use a `#[repr(C)]` struct, an array or a vector"
        }
        Type::Slice(_) => "a slice has no fixed size; use an array, or a buffer of its own",
        other => match last_segment(other)?.0.to_string().as_str() {
            "bool" => {
                "a kernel can write any bits, and most are no `bool`; use `cl_runtime::Bool` or `u8`"
            }
            "char" => {
                "a kernel can write any bits, and most are no `char`; use `u32`, or `i8` for C's `char`"
            }
            "usize" => {
                "`usize` has no fixed size, and a device's may differ from the host's; use `u32` or `u64`"
            }
            "isize" => {
                "`isize` has no fixed size, and a device's may differ from the host's; use `i32` or `i64`"
            }
            "i128" | "u128" => "OpenCL C has no 128-bit integers; use `[u64; 2]` or `Ulong2`",
            _ => return None,
        },
    })
}

/// The value of a `name = "…"`. It is written into C source, so it must be an identifier.
pub fn c_identifier(literal: &LitStr) -> syn::Result<String> {
    match literal.value() {
        name if names::is_identifier(&name) => Ok(name),
        name => fail!(literal, "{name:?} is not a C identifier: use ASCII letters, digits and `_`"),
    }
}

/// Whether some identifier in `tokens`, with the tokens after it, passes `test`.
pub fn has_identifier(tokens: TokenStream, test: &impl Fn(&Ident, &[TokenTree]) -> bool) -> bool {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    tokens.iter().enumerate().any(|(index, token)| match token {
        TokenTree::Ident(ident) => test(ident, &tokens[index + 1..]),
        TokenTree::Group(group) => has_identifier(group.stream(), test),
        _ => false,
    })
}

/// Every identifier in `tokens`.
pub fn identifiers(tokens: TokenStream) -> Vec<String> {
    let each = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Ident(ident) => vec![ident.unraw().to_string()],
        TokenTree::Group(group) => identifiers(group.stream()),
        _ => Vec::new(),
    });
    each.collect()
}

/// A type or a path as a person would write it. `to_string` puts a space around every token.
pub fn tidy(tokens: impl ToTokens) -> String {
    let mut text = String::new();
    for token in tokens.into_token_stream() {
        let piece = match token {
            TokenTree::Group(group) => match (group.delimiter(), tidy(group.stream())) {
                (Delimiter::Parenthesis, inside) => format!("({inside})"),
                (Delimiter::Bracket, inside) => format!("[{inside}]"),
                (Delimiter::Brace, inside) => format!("{{ {inside} }}"),
                (Delimiter::None, inside) => inside,
            },
            other => other.to_string(),
        };
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        if text.ends_with([',', ';'])
            || text.ends_with("&mut")
            || text.ends_with(is_word) && piece.starts_with(is_word)
        {
            text.push(' ');
        }
        text.push_str(&piece);
    }
    text
}

/// A type that a module has generated, without the paths that only keep it from being shadowed.
pub fn unqualified(ty: &TokenStream, krate: &TokenStream) -> String {
    let (mut text, krate) = (tidy(ty).replace("::core::primitive::", ""), tidy(krate) + "::");
    while let Some((before, rest)) = text.split_once(&format!("{krate}Stored<")) {
        let mut depth = 1;
        let end = rest.find(|c| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            depth == 0
        });
        let Some(end) = end else { break };
        text = [before, &rest[..end], &rest[end + 1..]].concat();
    }
    text.replace(&krate, "")
}

/// Markdown that shows `text` as it is, so that a C comment cannot become a link or a doctest.
pub fn prose(text: &str) -> String {
    let mut markdown = String::new();
    for c in text.chars().filter(|c| !c.is_control() || c.is_ascii_whitespace()) {
        match c {
            // Rustdoc warns of a bare URL and of a tag, even if they are escaped with a backslash.
            ':' | '<' | '[' => markdown += &format!("&#{};", u32::from(c)),
            _ if c.is_ascii_punctuation() => markdown.extend(['\\', c]),
            _ => markdown.push(c),
        }
    }
    markdown
}

/// Keeps rustc from asking for another case in the names of generic parameters, which the C dictates.
///
/// Its lints pass over a name that comes from a macro, in every item that repeats the name. A usual
/// name stays the user's own, since errors are then shown more plainly.
pub fn exempt_from_case_lints(generics: &mut Generics) {
    for parameter in &mut generics.params {
        let ident = match parameter {
            GenericParam::Type(TypeParam { ident, .. }) if !is_camel_case(&ident.to_string()) => {
                ident
            }
            GenericParam::Const(ConstParam { ident, .. })
                if ident.to_string().contains(char::is_lowercase) =>
            {
                ident
            }
            _ => continue,
        };
        ident.set_span(Span::call_site().located_at(ident.span()));
    }
}

fn is_camel_case(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.contains('_')
}

/// The FNV-1a hash of a C name without its case and its underscores. It is never 0.
pub fn key(name: &str) -> u32 {
    let letters = name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase());
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    letters.fold(0x811c_9dc5, mix).max(1)
}

/// The name of a generic parameter of any kind.
pub fn parameter_name(parameter: &GenericParam) -> String {
    match parameter {
        GenericParam::Type(parameter) => parameter.ident.to_string(),
        GenericParam::Const(parameter) => parameter.ident.to_string(),
        GenericParam::Lifetime(parameter) => parameter.lifetime.to_string(),
    }
}
