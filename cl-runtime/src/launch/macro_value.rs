//! The value of a `#[cl(define)]` parameter, which chooses among a kernel's builds.

use std::borrow::Cow;

use crate::program::one_line;
use crate::types::literal::Width;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MacroValue<'a> {
    Integer(i128),
    Text(Cow<'a, str>),
}

impl MacroValue<'_> {
    /// The macro's text, or why it would not stay inside the macro.
    pub fn body(&self) -> Result<String, &'static str> {
        self.body_as(Width::Fitting)
    }

    /// As [`MacroValue::body`], for a parameter whose type has this width.
    pub fn body_as(&self, width: Width) -> Result<String, &'static str> {
        match self {
            Self::Integer(value) => Ok(width.literal(*value)),
            Self::Text(text) => one_line(text),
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
