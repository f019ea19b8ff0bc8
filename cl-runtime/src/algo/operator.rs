//! The operators that reductions and scans fold with.

use std::borrow::Cow;
use std::fmt;

use super::scratch::ScratchBuffer;
use crate::types::layout::Kind;
use crate::{ClType, Device, Queue, Result, SliceMut};

/// An associative operator of your own, in OpenCL C, to reduce or scan any [`ClType`] with.
///
/// It need not commute: `a` always stands for elements before those of `b`.
///
/// ```
/// use cl_runtime::{algo::Operator, prelude::*};
///
/// /// The function `scale * x + shift`.
/// #[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
/// #[repr(C)]
/// struct Line { scale: u32, shift: u32 }
///
/// let identity = Line { scale: 1, shift: 0 };
/// // SAFETY: it only computes with `a` and `b`.
/// let then = unsafe { Operator::new(identity, "(T){ a.scale * b.scale, a.shift * b.scale + b.shift }") };
///
/// let queue = Queue::best()?;
/// let lines = Buffer::from_slice(&queue, &[Line { scale: 2, shift: 1 }, Line { scale: 3, shift: 4 }])?;
/// assert_eq!(then.reduce(&queue, &lines)?, Line { scale: 6, shift: 7 });
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Operator<T> {
    pub(super) identity: T,
    pub(super) combine: Combine,
}

#[derive(Clone)]
pub(super) enum Combine {
    /// Statements that have no undefined behaviour.
    Text(String),
    /// Only a checked kernel may call it.
    #[cfg(feature = "array")]
    Function(&'static crate::kernel::declared::Declaration),
}

impl fmt::Debug for Combine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            #[cfg(feature = "array")]
            Self::Function(declaration) => f.write_str(declaration.name),
        }
    }
}

impl<T: ClType> Operator<T> {
    /// The operator that calls a [`#[cl_function]`](crate::cl_function) of two values. Its kernels are checked, so it is safe.
    ///
    /// Combining `identity` with any value gives that value. If it does not, or the function is not associative, the results are only wrong.
    ///
    /// ```
    /// use cl_runtime::{algo::Operator, prelude::*};
    ///
    /// #[cl_function(source = "uint gcd(uint a, uint b) { while (b) { uint r = a % b; a = b; b = r; } return a; }")]
    /// fn gcd(a: u32, b: u32) -> u32;
    ///
    /// let queue = Queue::best()?;
    /// assert_eq!(Operator::of::<gcd>(0).reduce(&queue, &Buffer::from_slice(&queue, &[12, 42, 30])?)?, 6);
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    #[cfg(feature = "array")]
    pub fn of<F: crate::array::ClFunction<Parameters = (T, T), Output = T>>(identity: T) -> Self {
        Self { identity, combine: Combine::Function(F::DECLARATION) }
    }

    /// The operator that gives the value of an `expression` of `a` and `b`.
    ///
    /// Their type is called `T`, and an array is a struct with the one field `value`. Your other
    /// types and enum constants have no names there, a union is initialized by naming its member,
    /// and it cannot hold directives. Combining
    /// `identity` with any value gives that value. The first use builds the text, and reports what
    /// is wrong with it.
    ///
    /// # Safety
    ///
    /// For any `a` and `b`, the text has no undefined behaviour and does nothing but give a value.
    /// If it is not associative, or `identity` is none, the results are only wrong.
    pub unsafe fn new(identity: T, expression: &str) -> Self {
        // The line feed ends a comment.
        Self { identity, combine: Combine::Text(format!("return ({expression}\n);")) }
    }

    /// As [`Operator::new`], with statements that `return` the value.
    ///
    /// # Safety
    ///
    /// As for [`Operator::new`].
    pub unsafe fn from_statements(identity: T, statements: &str) -> Self {
        Self { identity, combine: Combine::Text(statements.into()) }
    }

    /// It for the kernels that are not checked, if those may have it.
    pub(super) fn fold(&self, device: &Device) -> Option<Fold<'_, T>> {
        let is_struct = !matches!(T::LAYOUT.bare().kind, Kind::Scalar(_) | Kind::Vector(..));
        match &self.combine {
            // Only the text of a checked kernel works around that.
            Combine::Text(_) if is_struct && device.quirks().drops_writes_before_copies => None,
            Combine::Text(text) => {
                let (combine, given) = (text.into(), Some(&self.identity));
                Some(Fold { combine, identity: "*given".into(), given, commutes: false })
            }
            #[cfg(feature = "array")]
            Combine::Function(_) => None,
        }
    }
}

/// An operator as `operator.h` takes it. Its text has no undefined behaviour.
pub(super) struct Fold<'a, T> {
    pub combine: Cow<'a, str>,
    pub identity: Cow<'a, str>,
    /// The identity, if it is not in the text.
    pub given: Option<&'a T>,
    pub commutes: bool,
}

impl<T: ClType> Fold<'_, T> {
    /// Addition, for a `T` that is an unsigned integer, a float or a vector of those.
    pub fn sum() -> Self {
        Self::commuting("return a + b;", "(Total)(0)")
    }

    pub fn commuting(
        combine: impl Into<Cow<'static, str>>,
        identity: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self { combine: combine.into(), identity: identity.into(), given: None, commutes: true }
    }

    /// The kernels' argument `given`, with the identity in it if they need it there.
    ///
    /// Otherwise they do not read it, and it stands in for a null buffer.
    #[track_caller]
    pub fn upload<'a>(
        &self,
        queue: &Queue,
        scratch: &'a mut ScratchBuffer,
    ) -> Result<SliceMut<'a, T>> {
        let mut given = scratch.take(queue, 1)?;
        if let Some(&identity) = self.given {
            given.fill(queue, identity)?;
        }
        Ok(given)
    }
}
