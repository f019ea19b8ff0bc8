//! The value of a `#[cl(define)]` parameter, which chooses among a kernel's builds.

use std::borrow::Cow;

use cl_syntax::Define;

use crate::types::literal::Width;
use crate::types::number::Number;
use crate::{Error, ErrorKind, Result};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MacroValue<'a> {
    Integer(i128),
    Text(Cow<'a, str>),
}

impl MacroValue<'_> {
    /// The macro for a number. The macros allow only integers here.
    #[inline]
    pub fn of(number: Number) -> Self {
        Self::Integer(if let Number::Integer(value) = number { value } else { 0 })
    }

    /// The body of the macro `name`. An integer gets the C type that `width` says.
    pub fn body(&self, name: &str, width: Width) -> Result<String> {
        match self {
            Self::Integer(value) => Ok(width.literal(*value)),
            Self::Text(text) => match Define::new(name, text) {
                Ok(define) => Ok(define.body().into()),
                Err(why) => Err(Error::new(ErrorKind::InvalidInput, why.to_string())),
            },
        }
    }

    #[inline]
    pub fn borrowed(&self) -> MacroValue<'_> {
        match self {
            Self::Integer(value) => MacroValue::Integer(*value),
            Self::Text(text) => MacroValue::Text(Cow::Borrowed(text)),
        }
    }

    pub fn into_owned(self) -> MacroValue<'static> {
        match self {
            Self::Integer(value) => MacroValue::Integer(value),
            Self::Text(text) => MacroValue::Text(text.into_owned().into()),
        }
    }
}
