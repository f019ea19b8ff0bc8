//! The operators that reductions and scans fold with.

use std::borrow::Cow;

use super::scratch::Room;
use crate::{ClType, Queue, Result, SliceMut};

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
    body: String,
}

impl<T: ClType> Operator<T> {
    /// `text` is an expression of `a` and `b`, or else statements that `return` the result.
    ///
    /// In it, their type is called `T`, and an array is a struct with the one field `value`.
    /// Combining `identity` with any value gives that value. The first use builds the text, and
    /// reports what is wrong with it.
    ///
    /// # Safety
    ///
    /// For any `a` and `b`, the text has no undefined behaviour and does nothing but give a value.
    /// If it is not associative, or `identity` is none, the results are only wrong.
    pub unsafe fn new(identity: T, text: &str) -> Self {
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        // The line feed ends a comment.
        let body = match words.any(|word| word == "return") {
            true => text.into(),
            false => format!("return {text}\n;"),
        };
        Self { identity, body }
    }

    pub(super) fn fold(&self) -> Fold<'_, T> {
        Fold {
            combine: (&self.body).into(),
            identity: "*given".into(),
            given: Some(&self.identity),
            commutes: false,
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

    /// Puts the identity on the device, if the kernels need it there.
    pub fn upload<'a>(&self, queue: &Queue, room: &'a mut Room) -> Result<Option<SliceMut<'a, T>>> {
        let Some(&identity) = self.given else { return Ok(None) };
        let mut given = room.take(queue, 1)?;
        given.fill(queue, identity).map(|()| Some(given))
    }
}
