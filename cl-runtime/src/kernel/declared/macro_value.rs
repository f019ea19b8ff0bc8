//! The value of a `#[cl(define)]` parameter, which chooses among a kernel's builds.

use std::borrow::Cow;

use cl_syntax::Define;

use crate::error::fail;
use crate::types::layout::{Kind, Scalar};
use crate::types::literal::{Width, double_literal, float_literal};
use crate::types::number::Number;
use crate::{Layout, Result};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MacroValue<'a> {
    Integer(i128),
    /// The bits of an `f32`, and of an `f64`.
    Single(u32),
    Double(u64),
    Text(Cow<'a, str>),
}

impl MacroValue<'_> {
    #[inline]
    pub fn of(number: Number) -> Self {
        match number {
            Number::Integer(value) => Self::Integer(value),
            Number::Single(value) => Self::Single(value.to_bits()),
            Number::Double(value) | Number::Literal(value) => Self::Double(value.to_bits()),
        }
    }

    /// The body of the macro `name`, whose parameter has this `layout`. An integer gets the C type that `width` says.
    pub fn body(&self, name: &str, layout: &Layout, width: Width) -> Result<String> {
        let number = match *self {
            Self::Integer(value) => Number::Integer(value),
            Self::Single(bits) => Number::Single(f32::from_bits(bits)),
            Self::Double(bits) => Number::Double(f64::from_bits(bits)),
            Self::Text(ref text) => return Self::text_body(name, text),
        };
        Ok(match (layout.kind, number) {
            (Kind::Scalar(Scalar::Float), Number::Single(value)) => float_literal(value),
            (Kind::Scalar(Scalar::Float), _) => float_literal(number.float() as f32),
            (Kind::Scalar(Scalar::Double), _) => double_literal(number.float()),
            (_, Number::Integer(value)) => width.literal(value),
            _ => fail!(
                InvalidInput,
                "the macro `{name}` is not declared as a float, and is given {number}"
            ),
        })
    }

    /// The body of the macro `name` that stands for `text`.
    pub fn text_body(name: &str, text: &str) -> Result<String> {
        match Define::new(name, text) {
            Ok(define) => Ok(define.body().into()),
            Err(why) => fail!(InvalidInput, "{why}"),
        }
    }

    #[inline]
    pub fn borrowed(&self) -> MacroValue<'_> {
        match self {
            Self::Integer(value) => MacroValue::Integer(*value),
            Self::Single(bits) => MacroValue::Single(*bits),
            Self::Double(bits) => MacroValue::Double(*bits),
            Self::Text(text) => MacroValue::Text(Cow::Borrowed(text)),
        }
    }

    pub fn into_owned(self) -> MacroValue<'static> {
        match self {
            Self::Integer(value) => MacroValue::Integer(value),
            Self::Single(bits) => MacroValue::Single(bits),
            Self::Double(bits) => MacroValue::Double(bits),
            Self::Text(text) => MacroValue::Text(text.into_owned().into()),
        }
    }
}
