//! A compiled piece of a contract, and the operators that join two pieces.

use proc_macro2::TokenStream;
use syn::BinOp;

/// A compiled expression.
pub struct Node {
    /// Code for the expression's `Number`. The code may use `?`.
    pub tokens: TokenStream,
    /// The expression as errors show it.
    pub text: String,
    /// Whether the value may be negative on purpose, through `signed(…)` or a minus sign.
    pub signed: bool,
}

impl Node {
    pub fn shown_as(self, text: String) -> Self {
        Self { text, ..self }
    }
}

/// The name of the runtime's `Operator`, or `And` or `Or`.
pub fn operator(operator: &BinOp) -> Option<&'static str> {
    Some(match operator {
        BinOp::Add(_) => "Add",
        BinOp::Sub(_) => "Sub",
        BinOp::Mul(_) => "Mul",
        BinOp::Div(_) => "Div",
        BinOp::Rem(_) => "Rem",
        BinOp::Shl(_) => "Shl",
        BinOp::Shr(_) => "Shr",
        BinOp::BitAnd(_) => "BitAnd",
        BinOp::BitOr(_) => "BitOr",
        BinOp::BitXor(_) => "BitXor",
        BinOp::Eq(_) => "Eq",
        BinOp::Ne(_) => "Ne",
        BinOp::Lt(_) => "Lt",
        BinOp::Le(_) => "Le",
        BinOp::Gt(_) => "Gt",
        BinOp::Ge(_) => "Ge",
        BinOp::And(_) => "And",
        BinOp::Or(_) => "Or",
        _ => return None,
    })
}
