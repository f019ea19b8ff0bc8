//! Samplers.

use std::sync::OnceLock;

use crate::driver::{self, Addressing};
use crate::error::fail;
use crate::{Context, Result};

/// How a kernel reads an image: the argument of a `sampler_t` parameter.
///
/// It is a plain value that belongs to no context.
///
/// ```
/// use cl_runtime::{Addressing, Sampler};
///
/// const TILED: Sampler = Sampler::LINEAR.normalized().addressing(Addressing::Repeat);
/// assert_ne!(TILED, Sampler::LINEAR);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub(crate) is_linear: bool,
    pub(crate) is_normalized: bool,
    outside: Addressing,
}

/// A context's sampler objects, by filter, normalization and addressing. Each is made at its first
/// use.
#[derive(Default)]
struct Samplers([[[OnceLock<driver::Sampler>; 4]; 2]; 2]);

impl Sampler {
    /// Reads the nearest pixel. Coordinates are in pixels, and clamped to the edge.
    pub const NEAREST: Self =
        Self { is_linear: false, is_normalized: false, outside: Addressing::ClampToEdge };
    /// As [`Sampler::NEAREST`], but it blends the neighbours. It is only for `read_imagef`.
    pub const LINEAR: Self = Self { is_linear: true, ..Self::NEAREST };

    /// The same, with coordinates that run from 0 to 1 across the image.
    #[must_use]
    pub const fn normalized(self) -> Self {
        Self { is_normalized: true, ..self }
    }

    /// The same, with another rule for coordinates outside the image.
    #[must_use]
    pub const fn addressing(self, outside: Addressing) -> Self {
        Self { outside, ..self }
    }

    pub(crate) fn object(self, context: &Context) -> Result<&driver::Sampler> {
        let Self { is_linear, is_normalized, outside } = self;
        let rule = match outside {
            Addressing::ClampToEdge => 0,
            Addressing::Border => 1,
            _ if !is_normalized => fail!(
                InvalidInput,
                "`Addressing::{outside:?}` needs a sampler that is `.normalized()`"
            ),
            Addressing::Repeat => 2,
            Addressing::MirroredRepeat => 3,
        };
        let Samplers(all) = context.attachments().get();
        let cell = &all[usize::from(is_linear)][usize::from(is_normalized)][rule];
        match cell.get() {
            Some(object) => Ok(object),
            None => driver::Sampler::new(context.raw(), is_normalized, outside, is_linear)
                .map(|object| cell.get_or_init(|| object)),
        }
    }
}
