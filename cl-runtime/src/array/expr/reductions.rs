//! The reductions, on expressions and on arrays. They are inherent methods, so that they need no import.

use ndarray::{Axis, Dimension, Ix1, RemoveAxis};

use super::folds::End;
use super::{Expr, IntoExpr};
use crate::array::element::{Floating, Fractional, Numeric, Ordered, Real, Truth};
use crate::array::{Array, Array0, ArrayBase, Cast, Data};
use crate::error::fail;
use crate::{ClType, Result};

/// A reduction to the host, to the device, and along an axis. `$fold` gets the expression, the axis and the arguments.
macro_rules! three_ways {
    ($(
        $(#[doc = $doc:literal])+
        [$host:ident, $device:ident, $along:ident]($($argument:ident: $type:ty)?) -> $Output:ty where $Bound:ident =
            |$expr:ident, $axis:ident| $fold:expr;
    )+) => {$(
        $(#[doc = $doc])+
        ///
        /// # Errors
        ///
        /// As for [`Expr::eval`].
        #[track_caller]
        pub fn $host(&self $(, $argument: $type)?) -> Result<$Output>
        where
            T: $Bound,
        {
            self.$device($($argument)?)?.get(())
        }

        three_ways!(@ [$host, $device, $along]($($argument: $type)?) -> $Output where $Bound = |$expr, $axis| $fold);
    )+};
    (@ [$host:ident, $device:ident, $along:ident]($($argument:ident: $type:ty)?) -> $Output:ty where $Bound:ident =
        |$expr:ident, $axis:ident| $fold:expr) => {
        #[doc = concat!("As [`", stringify!($host), "`](Self::", stringify!($host), "), in an array of rank 0. It does not wait.")]
        ///
        /// # Errors
        ///
        #[doc = concat!("As for [`", stringify!($host), "`](Self::", stringify!($host), ").")]
        #[track_caller]
        pub fn $device(&self $(, $argument: $type)?) -> Result<Array0<$Output>>
        where
            T: $Bound,
        {
            let ($expr, $axis) = (self.expr(), None);
            $fold
        }

        #[doc = concat!("As [`", stringify!($host), "`](Self::", stringify!($host), "), along one axis, which the result lacks. It does not wait.")]
        ///
        /// # Errors
        ///
        #[doc = concat!("As for [`", stringify!($host), "`](Self::", stringify!($host), "), and if there is no such axis.")]
        #[track_caller]
        pub fn $along(&self, axis: Axis $(, $argument: $type)?) -> Result<Array<$Output, D::Smaller>>
        where
            T: $Bound,
            D: RemoveAxis,
        {
            let ($expr, $axis) = (self.expr(), Some(axis));
            $fold
        }
    };
}

macro_rules! reductions {
    ($borrow:lifetime) => {
        three_ways! {
            /// The sum of the elements, lane by lane for vectors. Integers wrap, unless [`sum_as`](Self::sum_as) widens them.
            ///
            /// Floats are added with their rounding errors carried along, so a sum of positive terms is right to about its last place.
            [sum, sum_on_device, sum_axis]() -> T where Numeric = |expr, axis| expr.sums(axis);
            /// The product of the elements, lane by lane for vectors. Integers wrap.
            [product, product_on_device, product_axis]() -> T where Numeric = |expr, axis| expr.products(axis);
            /// The mean of the elements. It is an error if there are none.
            [mean, mean_on_device, mean_axis]() -> T where Fractional = |expr, axis| expr.means(axis);
            /// The sum of the squared deviations from the mean, over the number of elements less `ddof`. It reads them twice.
            ///
            /// `ddof` is 0 for a population and 1 for a sample. It is an error if there are no elements, or fewer than `ddof`.
            [var, var_on_device, var_axis](ddof: f64) -> T where Floating = |expr, axis| expr.variances(axis, ddof);
            /// The least element, lane by lane for vectors. A NaN counts only if all are. It is an error if there are none.
            [min, min_on_device, min_axis]() -> T where Real = |expr, axis| expr.extremes(axis, End::Least);
            /// The greatest element, as [`min`](Self::min) gives the least.
            [max, max_on_device, max_axis]() -> T where Real = |expr, axis| expr.extremes(axis, End::Greatest);
        }

        /// Whether some element is true.
        ///
        /// # Errors
        ///
        /// As for [`Expr::eval`].
        #[track_caller]
        pub fn any(&self) -> Result<bool>
        where
            T: Truth,
        {
            self.any_on_device()?.get(()).map(Into::into)
        }

        /// Whether no element is false.
        ///
        /// # Errors
        ///
        /// As for [`Expr::eval`].
        #[track_caller]
        pub fn all(&self) -> Result<bool>
        where
            T: Truth,
        {
            self.all_on_device()?.get(()).map(Into::into)
        }

        three_ways!(@ [any, any_on_device, any_axis]() -> T where Truth = |expr, axis| expr.fold(axis, "a = (a | b) != 0", "0"));
        three_ways!(@ [all, all_on_device, all_axis]() -> T where Truth = |expr, axis| expr.fold(axis, "a = (a != 0) & (b != 0)", "1"));

        /// The index of the first element in C order that is the [`min`](Self::min).
        ///
        /// On the device it is one number: how many elements come before that one, in C order or along the axis.
        ///
        /// # Errors
        ///
        /// As for [`min`](Self::min).
        #[track_caller]
        pub fn argmin(&self) -> Result<D::Pattern>
        where
            T: Ordered,
        {
            self.expr().extreme_index(End::Least)
        }

        /// As [`argmin`](Self::argmin), for the greatest element.
        ///
        /// # Errors
        ///
        /// As for [`min`](Self::min).
        #[track_caller]
        pub fn argmax(&self) -> Result<D::Pattern>
        where
            T: Ordered,
        {
            self.expr().extreme_index(End::Greatest)
        }

        three_ways!(@ [argmin, argmin_on_device, argmin_axis]() -> u64 where Ordered = |expr, axis| expr.extreme_indices(axis, End::Least));
        three_ways!(@ [argmax, argmax_on_device, argmax_axis]() -> u64 where Ordered = |expr, axis| expr.extreme_indices(axis, End::Greatest));

        /// The [`sum`](Self::sum) of the elements, each [cast](Expr::cast) to `U` first. Of `Bool`s it counts the true ones.
        ///
        /// # Errors
        ///
        /// As for [`Expr::eval`].
        #[track_caller]
        pub fn sum_as<U: Numeric>(&self) -> Result<U>
        where
            T: Cast<U>,
        {
            self.expr().cast::<U>().sum()
        }

        /// The sum of the products of two rows of elements. A complex number is not conjugated.
        ///
        /// # Errors
        ///
        /// If the lengths differ, and as for [`Expr::eval`].
        #[track_caller]
        pub fn dot<R: IntoExpr<'a, Elem = T, Dim = Ix1>>(&$borrow self, other: R) -> Result<T>
        where
            T: Numeric,
            D: OneAxis,
        {
            self.dot_on_device(other)?.get(())
        }

        /// As [`dot`](Self::dot), in an array of rank 0. It does not wait.
        ///
        /// # Errors
        ///
        /// As for [`dot`](Self::dot).
        #[track_caller]
        pub fn dot_on_device<R: IntoExpr<'a, Elem = T, Dim = Ix1>>(&$borrow self, other: R) -> Result<Array0<T>>
        where
            T: Numeric,
            D: OneAxis,
        {
            let (own, other) = (self.expr().with_rank::<Ix1>(), other.into_expr());
            let shapes = [own.shape()?, other.shape()?];
            if shapes[0] != shapes[1] {
                fail!(InvalidInput, "a dot product needs equal shapes, and not {:?} and {:?}", shapes[0], shapes[1]);
            }
            (own * other).sums(None)
        }
    };
}

/// `Ix1` alone. It is sealed, as `Dimension` is.
#[diagnostic::on_unimplemented(
    message = "`dot` is for arrays with one axis",
    note = "there is no matrix product; for the sum of all products, write `(&a * &b).sum()`"
)]
pub trait OneAxis: Dimension {}

impl OneAxis for Ix1 {}

impl<'a, T: ClType, D: Dimension> Expr<'a, T, D> {
    reductions!('_);
}

impl<'a, T: ClType, S: Data<Elem = T>, D: Dimension> ArrayBase<S, D> {
    reductions!('a);
}
