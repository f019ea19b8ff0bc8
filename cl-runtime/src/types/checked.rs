//! Integers that stand for a `bool` or an enum, and are checked on the way back.
//!
//! A kernel can write any bits, and a `bool` of 2 is undefined behaviour in Rust.

use std::fmt;
use std::hash::{Hash, Hasher};

use bytemuck::{Pod, Zeroable};

use super::{ClType, Layout};
use crate::Result;
use crate::error::fail;

/// A truth value in one byte: `uchar` to a kernel, and true unless it is 0, as in C.
///
/// ```
/// assert!(cl_runtime::Bool::from(true).get());
/// ```
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Bool(u8);

impl Bool {
    /// 1 for true and 0 for false.
    pub const fn new(value: bool) -> Self {
        Self(value as u8)
    }

    /// Whether the byte is not 0.
    pub const fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Bool {
    fn from(value: bool) -> Self {
        Self::new(value)
    }
}

impl From<Bool> for bool {
    fn from(value: Bool) -> Self {
        value.get()
    }
}

impl PartialEq for Bool {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl Eq for Bool {}

impl Hash for Bool {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}

impl fmt::Debug for Bool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

// SAFETY: it is a transparent `u8`, with no invariant.
unsafe impl ClType for Bool {
    const LAYOUT: &'static Layout = u8::LAYOUT;
}

// SAFETY: as above.
unsafe impl Zeroable for Bool {}

// SAFETY: as above.
unsafe impl Pod for Bool {}

/// An enum without fields that can travel in an [`Enum`]. [Derive it](macro@crate::ClEnum).
///
/// # Safety
///
/// Only the derive may implement it, since its hidden names go into OpenCL C as they are.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an enum that a kernel can share",
    note = "add `#[derive(Clone, Copy, ClEnum)]` and an integer `#[repr(…)]` to it"
)]
pub unsafe trait ClEnum: Copy + Send + Sync + 'static {
    /// The integer of its `repr`.
    type Repr: ClType + Pod + Eq + Hash + fmt::Display;

    #[doc(hidden)]
    const NAME: &'static str;
    #[doc(hidden)]
    const CONSTANTS: &'static [super::layout::Constant];

    /// The variant's number.
    fn to_repr(self) -> Self::Repr;

    /// The variant with this number, if there is one.
    fn from_repr(repr: Self::Repr) -> Option<Self>;
}

/// The integer of a [`ClEnum`], which may hold a number that is no variant.
///
/// A kernel sees a typedef for the integer, and a constant `Name_Variant` for each variant.
///
/// ```
/// use cl_runtime::{Enum, prelude::*};
///
/// #[derive(Clone, Copy, Debug, PartialEq, ClEnum)]
/// #[repr(u8)]
/// enum Phase { Solid, Liquid }
///
/// assert_eq!(Enum::new(Phase::Liquid).get()?, Phase::Liquid);
/// assert!(Enum::<Phase>::from_raw(9).get().is_err());
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Enum<E: ClEnum>(E::Repr);

impl<E: ClEnum> Enum<E> {
    /// The number of `variant`.
    pub fn new(variant: E) -> Self {
        Self(variant.to_repr())
    }

    /// Any number.
    pub const fn from_raw(raw: E::Repr) -> Self {
        Self(raw)
    }

    /// The number.
    pub const fn raw(self) -> E::Repr {
        self.0
    }

    /// The variant.
    ///
    /// # Errors
    ///
    /// If no variant has this number.
    pub fn get(self) -> Result<E> {
        match E::from_repr(self.0) {
            Some(variant) => Ok(variant),
            None => fail!(InvalidInput, "{} is not a variant of `{}`", self.0, E::NAME),
        }
    }
}

impl<E: ClEnum> From<E> for Enum<E> {
    fn from(variant: E) -> Self {
        Self::new(variant)
    }
}

impl<E: ClEnum + Default> Default for Enum<E> {
    fn default() -> Self {
        Self::new(E::default())
    }
}

impl<E: ClEnum> PartialEq for Enum<E> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<E: ClEnum> Eq for Enum<E> {}

impl<E: ClEnum> Hash for Enum<E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<E: ClEnum + fmt::Debug> fmt::Debug for Enum<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match E::from_repr(self.0) {
            Some(variant) => variant.fmt(f),
            None => write!(f, "{}({})", E::NAME, self.0),
        }
    }
}

// SAFETY: it is a transparent `E::Repr` with no invariant, and an alias keeps its target's layout.
unsafe impl<E: ClEnum> ClType for Enum<E> {
    const LAYOUT: &'static Layout =
        &Layout::alias(super::layout::Name::new(E::NAME), E::Repr::LAYOUT, E::CONSTANTS);
}

// SAFETY: it is a transparent `E::Repr`, which is `Pod`, with no invariant.
unsafe impl<E: ClEnum> Zeroable for Enum<E> {}

// SAFETY: as above.
unsafe impl<E: ClEnum> Pod for Enum<E> {}
