//! Other forms of a program's text, which get past a driver's faults in passing arguments.

use std::sync::Arc;

use super::build::{Built, Recipe, Rejection};
use super::kernels::built_in;
use super::listing::has_includes;
use crate::driver::Passing;
use crate::sync::lock;
use crate::{Context, Result};

/// The same text with each function inlined into its callers, a kernel into the driver's launcher too.
pub(crate) fn inlined(text: &str) -> String {
    format!(
        "#define noinline always_inline
#define __noinline__ always_inline
#pragma clang attribute push (__attribute__((always_inline)), apply_to = function)
#line 1
{text}

#pragma clang attribute pop
"
    )
}

impl Recipe<'_> {
    /// Whether the text could pack or align a struct.
    pub fn may_have_layout_attributes(&self) -> bool {
        ["aligned", "_Alignas", "packed", "pack(", "pack ("]
            .iter()
            .any(|word| self.text.contains(word))
    }
}

impl Built {
    /// This program from another text, which is built once. It is `None` if the compiler refuses that.
    pub fn variant(&self, context: &Context, recipe: Recipe) -> Result<Option<Arc<Self>>> {
        let mut variants = lock(&self.variants);
        if let Some(known) = variants.get(recipe.text) {
            return Ok(known.clone());
        }
        let options = &format!("{} -w", recipe.options);
        let variant = match context.build(&self.device, Recipe { options, ..recipe }) {
            Err(rejection) if rejection.is_final() => None,
            outcome => Some(outcome.map_err(|rejection| rejection.error)?),
        };
        variants.insert(recipe.text.into(), variant.clone());
        Ok(variant)
    }

    /// The form of a new program that is to be used, where a later variant would be too late.
    ///
    /// The files that a text includes can change before a kernel is asked for. So if the device
    /// could misplace a struct that some kernel takes by value, the program is inlined at once.
    pub(super) fn settle(
        self: Arc<Self>,
        context: &Context,
        recipe: Recipe,
    ) -> Result<Arc<Self>, Rejection> {
        let mut parameters = self.kernels.iter().flat_map(|kernel| &kernel.parameters);
        if !self.device.quirks().misplaces_aligned_values
            || !has_includes(recipe.text)
            || !parameters
                .any(|c| c.passing == Passing::Value && built_in(c.plain_type()).is_none())
        {
            return Ok(self);
        }
        let (text, options) = (&inlined(recipe.text), &format!("{} -w", recipe.options));
        match context.compile(&self.device, Recipe { text, options, ..recipe }) {
            Err(rejection) if rejection.is_final() => Ok(self),
            outcome => outcome.map(|built| Arc::new(Self { is_inlined: true, ..built })),
        }
    }
}
