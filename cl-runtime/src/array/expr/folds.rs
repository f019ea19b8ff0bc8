//! The C that each reduction folds with.

use ndarray::{Axis, Dimension, Ix0, IxDyn};

use super::Expr;
use super::methods::check_axis;
use super::pass::Fold;
use super::reduce::reduce;
use crate::array::Array;
use crate::array::element::sealed::Kind;
use crate::array::element::{Floating, Fractional, Numeric, Ordered, Real};
use crate::error::fail;
use crate::launch::generated::Value;
use crate::{ClStruct, ClType, Result};

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Pair<A: ClType, B: ClType> {
    first: A,
    second: B,
}

/// Knuth's two-sum: `second` collects exactly what each addition to `first` has rounded away.
const ADD_WITH_ERROR: &str = "const Element sum = a.first + b.first, taken = sum - a.first; \
    a.second += (a.first - (sum - taken)) + (b.first - taken) + b.second; a.first = sum";
/// Once a sum is infinite, its error is NaN.
const QUOTIENT: &str = "(isfinite(a.second) ? a.first + a.second : a.first) / divisor";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Least,
    Greatest,
}

impl End {
    /// C for an `Element` that no other lies beyond in the opposite direction.
    fn start(self, kind: Kind) -> &'static str {
        let (lowest, highest) = match kind.part() {
            Kind::Integer(0, _) => ("(Element)0", "(Element)-1"),
            Kind::Integer(-0x80, _) => ("(Element)CHAR_MIN", "(Element)CHAR_MAX"),
            Kind::Integer(-0x8000, _) => ("(Element)SHRT_MIN", "(Element)SHRT_MAX"),
            Kind::Integer(-0x8000_0000, _) => ("(Element)INT_MIN", "(Element)INT_MAX"),
            Kind::Integer(..) => ("(Element)LONG_MIN", "(Element)LONG_MAX"),
            _ => ("(Element)-INFINITY", "(Element)INFINITY"),
        };
        if self == Self::Least { highest } else { lowest }
    }
}

/// Each folds the whole, or with an axis that axis. `E` is the rank that is then left.
impl<T: ClType, D: Dimension> Expr<'_, T, D> {
    /// A fold whose totals are elements.
    #[track_caller]
    pub(super) fn fold<E: Dimension>(
        &self,
        axis: Option<Axis>,
        combine: &'static str,
        identity: &'static str,
    ) -> Result<Array<T, E>> {
        self.terms(axis)?;
        let fold = Fold {
            element: T::LAYOUT,
            combine,
            start: identity,
            identity: "START",
            finish: "a",
            divisor: None,
        };
        reduce::<T, T, E>(&self.node, axis, &fold)
    }

    /// How many elements go into each result.
    fn terms(&self, axis: Option<Axis>) -> Result<usize> {
        let shape = self.shape()?;
        axis.map_or(Ok(shape.iter().product()), |axis| {
            check_axis(&shape, axis).map(|()| shape[axis.0])
        })
    }

    fn some_terms(&self, axis: Option<Axis>, result: &str) -> Result<usize> {
        match self.terms(axis)? {
            0 => fail!(
                InvalidInput,
                "there is no {result} of no elements, in the shape {:?}",
                self.shape()?
            ),
            terms => Ok(terms),
        }
    }

    #[track_caller]
    pub(super) fn sums<E: Dimension>(&self, axis: Option<Axis>) -> Result<Array<T, E>>
    where
        T: Numeric,
    {
        if T::KIND.is_integral() {
            return self.fold(axis, "a += b", "(Element)0");
        }
        self.terms(axis)?;
        self.divided_sums(axis, 1.0)
    }

    /// `T` is made of floats.
    #[track_caller]
    fn divided_sums<E: Dimension>(&self, axis: Option<Axis>, divisor: f64) -> Result<Array<T, E>>
    where
        T: Numeric,
    {
        let divisor: &dyn Value =
            if T::KIND.part() == Kind::Double { &divisor } else { &(divisor as f32) };
        // Adding a negative zero changes nothing, so the compiler drops that.
        let terms = Expr::<Pair<T::Stored, T::Stored>, D>::apply(
            "($T){ $0, ($A)(-0.0f) }",
            [self.node.clone()],
        );
        let (combine, identity) = (ADD_WITH_ERROR, "(Total){ START, START }");
        let fold = Fold {
            element: T::LAYOUT,
            combine,
            start: "(Element)0",
            identity,
            finish: QUOTIENT,
            divisor: Some(divisor),
        };
        reduce::<Pair<T::Stored, T::Stored>, T, E>(&terms.node, axis, &fold)
    }

    #[track_caller]
    pub(super) fn products<E: Dimension>(&self, axis: Option<Axis>) -> Result<Array<T, E>>
    where
        T: Numeric,
    {
        match T::KIND.is_complex() {
            true => self.fold(axis, "a = complex_product(Element, a, b)", "(Element)(1, 0)"),
            false => self.fold(axis, "a *= b", "(Element)1"),
        }
    }

    #[track_caller]
    pub(super) fn means<E: Dimension>(&self, axis: Option<Axis>) -> Result<Array<T, E>>
    where
        T: Fractional,
    {
        self.divided_sums(axis, self.some_terms(axis, "mean")? as f64)
    }

    /// It takes two passes, since a sum of squares would lose a small variance beside a large mean.
    #[track_caller]
    pub(super) fn variances<E: Dimension>(
        &self,
        axis: Option<Axis>,
        ddof: f64,
    ) -> Result<Array<T, E>>
    where
        T: Floating,
    {
        let terms = self.some_terms(axis, "variance")?;
        if !(0.0..=terms as f64).contains(&ddof) {
            fail!(
                InvalidInput,
                "`ddof` is {ddof}, and must be from 0 to the {terms} elements of each variance"
            );
        }
        let mut means = self.means::<IxDyn>(axis)?;
        if let Some(axis) = axis {
            means = means.insert_axis(axis);
        }
        let deviations = self.clone().with_rank::<IxDyn>() - &means;
        deviations.pow2().divided_sums(axis, terms as f64 - ddof)
    }

    #[track_caller]
    pub(super) fn extremes<E: Dimension>(&self, axis: Option<Axis>, end: End) -> Result<Array<T, E>>
    where
        T: Real,
    {
        self.some_terms(axis, "least or greatest")?;
        match (T::KIND.is_integral(), end) {
            (true, End::Least) => self.fold(axis, "a = min(a, b)", end.start(T::KIND)),
            (true, End::Greatest) => self.fold(axis, "a = max(a, b)", end.start(T::KIND)),
            (false, End::Least) => self.fold(axis, "a = fmin(a, b)", "(Element)NAN"),
            (false, End::Greatest) => self.fold(axis, "a = fmax(a, b)", "(Element)NAN"),
        }
    }

    /// No comparison with a NaN holds, so the index of the identity is left if all elements are NaN.
    #[track_caller]
    pub(super) fn extreme_indices<E: Dimension>(
        &self,
        axis: Option<Axis>,
        end: End,
    ) -> Result<Array<u64, E>>
    where
        T: Ordered,
    {
        self.some_terms(axis, "least or greatest")?;
        let indices = axis.map_or_else(|| self.flat_index(), |axis| self.index_along(axis));
        let pairs =
            Expr::<Pair<T, u64>, D>::apply("($T){ $0, $1 }", [self.node.clone(), indices.node]);
        let combine = match end {
            End::Least => "KEEP_FIRST(<)",
            End::Greatest => "KEEP_FIRST(>)",
        };
        let (start, finish) = (end.start(T::KIND), "a.second == ULONG_MAX ? 0 : a.second");
        let fold = Fold {
            element: T::LAYOUT,
            combine,
            start,
            identity: "(Total){ START, ULONG_MAX }",
            finish,
            divisor: None,
        };
        reduce::<Pair<T, u64>, u64, E>(&pairs.node, axis, &fold)
    }

    #[track_caller]
    pub(super) fn extreme_index(&self, end: End) -> Result<D::Pattern>
    where
        T: Ordered,
    {
        let (shape, mut flat) =
            (self.shape()?, self.extreme_indices::<Ix0>(None, end)?.get(())? as usize);
        let mut index = D::zeros(shape.len());
        for (axis, len) in shape.iter().enumerate().rev() {
            (index[axis], flat) = (flat % len, flat / len);
        }
        Ok(index.into_pattern())
    }
}
