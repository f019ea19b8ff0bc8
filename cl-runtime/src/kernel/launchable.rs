//! A kernel of either kind, as a launch finds it.

use super::checked::CheckedObject;
use super::object::{KernelLimits, KernelObject};
use crate::{Context, Result};

pub(crate) enum Launchable {
    /// Somebody vouches for it.
    Unchecked(KernelObject),
    Checked(Box<CheckedObject>),
}

impl Launchable {
    /// The limits to fit a grid to. A checked kernel fits it again, once it has picked a variant.
    #[inline]
    pub fn limits(&self) -> &KernelLimits {
        match self {
            Self::Unchecked(object) => &object.limits,
            Self::Checked(object) => &object.limits,
        }
    }

    /// The limits that the driver reports. Of a checked kernel, this may build a variant.
    pub fn built_limits(&mut self, context: &Context) -> Result<KernelLimits> {
        match self {
            Self::Unchecked(object) => Ok(object.limits.clone()),
            Self::Checked(object) => object.built_limits(context).cloned(),
        }
    }
}
