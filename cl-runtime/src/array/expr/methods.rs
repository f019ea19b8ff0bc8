//! The methods that work element by element, on expressions and on arrays.
//!
//! They are inherent methods, so that they need no import. Each has Rust's or `ndarray`'s name where there is one.

use std::any::TypeId;

use ndarray::{Axis, DimMax, Dimension, Order};

use super::formula::Formula;
use super::node::{Action, Operation, View};
use super::{Expr, IntoExpr};
use crate::array::element::sealed::Kind;
use crate::array::element::{
    Composite, Floating, Fractional, Integral, Mix, Numeric, Ordered, Real, Truth,
};
use crate::array::{ArrayBase, Cast, Data, Geometry, PerAxis, cast};
use crate::error::fail;
use crate::{Bool, ClType, Lane, Result, Vector};

/// The dimensions that `D` and those of the operand `R` are broadcast to.
type Both<'a, D, R> = <D as DimMax<<R as IntoExpr<'a>>::Dim>>::Output;

/// `$borrow` is how long `self` is borrowed for an expression that lives for `'a`.
macro_rules! unary {
    ($borrow:lifetime: $($name:ident, $($Bound:ident)+ -> $Output:ty, $text:expr, $doc:literal;)+) => {$(
        #[doc = concat!($doc, ", for each element.")]
        pub fn $name(&$borrow self) -> Expr<'a, $Output, D>
        where
            $(T: $Bound,)+
        {
            Expr::apply($text, [self.expr().node])
        }
    )+};
}

macro_rules! binary {
    ($borrow:lifetime: $($name:ident, $Bound:ident -> $Output:ty, $text:expr, $doc:literal;)+) => {$(
        #[doc = concat!($doc, ", for each element.")]
        pub fn $name<R: IntoExpr<'a>>(&$borrow self, other: R) -> Expr<'a, $Output, Both<'a, D, R>>
        where
            T: $Bound + Mix<R::Elem, Output = T>,
            D: DimMax<R::Dim>,
        {
            Expr::apply($text, [self.expr().node, other.into_expr().node])
        }
    )+};
}

macro_rules! ternary {
    ($borrow:lifetime: $($name:ident($a:ident, $b:ident), $Bound:ident, $text:expr, $doc:literal;)+) => {$(
        #[doc = concat!($doc, ", for each element.")]
        pub fn $name<A: IntoExpr<'a>, B: IntoExpr<'a>>(&$borrow self, $a: A, $b: B) -> Expr<'a, T, Both<'a, Both<'a, D, A>, B>>
        where
            T: $Bound + Mix<A::Elem, Output = T> + Mix<B::Elem, Output = T>,
            D: DimMax<A::Dim, Output: DimMax<B::Dim>>,
        {
            Expr::apply($text, [self.expr().node, $a.into_expr().node, $b.into_expr().node])
        }
    )+};
}

/// The first text for integers, and else the second.
fn by_lanes<T: Real>(integers: &'static str, floats: &'static str) -> &'static str {
    if T::KIND.is_integral() { integers } else { floats }
}

/// The first text for complex numbers, and else the second.
fn by_parts<T: Numeric>(complex: &'static str, real: &'static str) -> &'static str {
    if T::KIND.is_complex() { complex } else { real }
}

/// The first text for vectors and complex numbers, and else the second.
fn by_shape<T: Numeric>(composite: &'static str, single: &'static str) -> &'static str {
    if T::KIND.part() == T::KIND { single } else { composite }
}

// For integers, the plainer texts of `abs` and `signum` become what Oclgrind lacks, and what crashes LLVM 19 on bytes.
macro_rules! methods {
    ($borrow:lifetime) => {
        unary! { $borrow:
            abs, Real -> T, by_lanes::<T>("$0 < ($T)0 ? max($0, ($T)(-$0)) : $0", "fabs($0)"), "The absolute value, which wraps for the least integer";
            signum, Real -> T, by_lanes::<T>("$0 > ($T)0 ? ($T)1 : $0 < ($T)0 ? ($T)-1 : ($T)0", "isnan($0) ? $0 : copysign(($T)1, $0)"), "The sign, as Rust's `signum` gives it";
            pow2, Numeric -> T, by_parts::<T>("complex_product($T, $0, $0)", "$0 * $0"), "The square";
            recip, Fractional -> T, by_parts::<T>("complex_quotient($T, $L, ($T)(1, 0), $0)", "($T)1 / $0"), "The reciprocal";
            sqrt, Fractional -> T, by_parts::<T>("complex_root($T, $L, $0)", "sqrt($0)"), "The square root";
            exp, Fractional -> T, by_parts::<T>("exp($0.x) * ($T)(cos($0.y), sin($0.y))", "exp($0)"), "e to that power";
            ln, Fractional -> T, by_parts::<T>("($T)(log(hypot($0.x, $0.y)), atan2($0.y, $0.x))", "log($0)"), "The natural logarithm";
            rsqrt, Floating -> T, "rsqrt($0)", "The reciprocal of the square root";
            cbrt, Floating -> T, "cbrt($0)", "The cube root";
            exp2, Floating -> T, "exp2($0)", "2 to that power";
            exp10, Floating -> T, "exp10($0)", "10 to that power";
            exp_m1, Floating -> T, "expm1($0)", "e to that power, less 1";
            log2, Floating -> T, "log2($0)", "The logarithm to base 2";
            log10, Floating -> T, "log10($0)", "The logarithm to base 10";
            ln_1p, Floating -> T, "log1p($0)", "The natural logarithm of 1 more";
            sin, Floating -> T, "sin($0)", "The sine";
            cos, Floating -> T, "cos($0)", "The cosine";
            tan, Floating -> T, "tan($0)", "The tangent";
            sinpi, Floating -> T, "sinpi($0)", "The sine of π times as much";
            cospi, Floating -> T, "cospi($0)", "The cosine of π times as much";
            tanpi, Floating -> T, "tanpi($0)", "The tangent of π times as much";
            asin, Floating -> T, "asin($0)", "The arcsine";
            acos, Floating -> T, "acos($0)", "The arccosine";
            atan, Floating -> T, "atan($0)", "The arctangent";
            sinh, Floating -> T, "sinh($0)", "The hyperbolic sine";
            cosh, Floating -> T, "cosh($0)", "The hyperbolic cosine";
            tanh, Floating -> T, "tanh($0)", "The hyperbolic tangent";
            asinh, Floating -> T, "asinh($0)", "The inverse hyperbolic sine";
            acosh, Floating -> T, "acosh($0)", "The inverse hyperbolic cosine";
            atanh, Floating -> T, "atanh($0)", "The inverse hyperbolic tangent";
            erf, Floating -> T, "erf($0)", "The error function";
            erfc, Floating -> T, "erfc($0)", "1 less the error function";
            gamma, Floating -> T, "tgamma($0)", "The gamma function";
            ln_gamma, Floating -> T, "lgamma($0)", "The natural logarithm of the gamma function's absolute value";
            floor, Floating -> T, "floor($0)", "The greatest whole number that is not above it";
            ceil, Floating -> T, "ceil($0)", "The least whole number that is not below it";
            round, Floating -> T, "round($0)", "The nearest whole number, with halves away from 0";
            round_ties_even, Floating -> T, "rint($0)", "The nearest whole number, with halves to the even one";
            trunc, Floating -> T, "trunc($0)", "The whole part";
            fract, Floating -> T, "$0 - trunc($0)", "What is left beside the whole part, with the same sign";
            to_degrees, Floating -> T, "degrees($0)", "The radians in degrees";
            to_radians, Floating -> T, "radians($0)", "The degrees in radians";
            is_nan, Floating Ordered -> Bool, "isnan($0) != 0", "Whether it is NaN";
            is_infinite, Floating Ordered -> Bool, "isinf($0) != 0", "Whether it is infinite";
            is_finite, Floating Ordered -> Bool, "isfinite($0) != 0", "Whether it is neither infinite nor NaN";
            count_ones, Integral -> T, "popcount($0)", "The number of bits that are set";
            leading_zeros, Integral -> T, "clz($0)", "The number of zeros above the highest bit that is set";
            norm_sqr, Fractional Composite -> T::Part, Operation::Written(squares::<T>), "The sum of the squares of its lanes or parts";
            norm, Fractional Composite -> T::Part, Operation::Written(norm::<T>), "The length of a vector, or the absolute value of a complex number";
        }

        binary! { $borrow:
            minimum, Real -> T, by_lanes::<T>("min($0, ($T)($1))", "fmin($0, ($T)($1))"), "The lesser of the two, which is not NaN unless both are";
            maximum, Real -> T, by_lanes::<T>("max($0, ($T)($1))", "fmax($0, ($T)($1))"), "The greater of the two, which is not NaN unless both are";
            powf, Floating -> T, "pow($0, ($T)($1))", "It to the power of `other`";
            log, Floating -> T, "log($0) / log(($T)($1))", "The logarithm to the base `other`";
            atan2, Floating -> T, "atan2($0, ($T)($1))", "The angle of the point that has it as y and `other` as x";
            hypot, Floating -> T, "hypot($0, ($T)($1))", "The root of the sum of both squares";
            copysign, Floating -> T, "copysign($0, ($T)($1))", "It with the sign of `other`";
            rotate_left, Integral -> T, "rotate($0, ($T)($1))", "Its bits, rotated by `other`";
            lt, Ordered -> Bool, "$0 < $1", "Whether it is less than `other`";
            le, Ordered -> Bool, "$0 <= $1", "Whether it is at most `other`";
            gt, Ordered -> Bool, "$0 > $1", "Whether it is greater than `other`";
            ge, Ordered -> Bool, "$0 >= $1", "Whether it is at least `other`";
        }

        ternary! { $borrow:
            clamp(least, most), Real, "$0 < ($T)($1) ? ($T)($1) : $0 > ($T)($2) ? ($T)($2) : $0", "The nearest value from `least` to `most`, or NaN if it is that";
            mul_add(factor, term), Floating, "fma($0, ($T)($1), ($T)($2))", "It times `factor` plus `term`, rounded once";
        }

        /// Whether it equals `other` in all lanes or parts, for each element.
        pub fn eq<R: IntoExpr<'a, Elem = T>>(&$borrow self, other: R) -> Expr<'a, Bool, Both<'a, D, R>>
        where
            T: Numeric,
            D: DimMax<R::Dim>,
        {
            Expr::apply(by_shape::<T>("all($0 == $1)", "$0 == $1"), [self.expr().node, other.into_expr().node])
        }

        /// Whether it differs from `other` in some lane or part, for each element.
        pub fn ne<R: IntoExpr<'a, Elem = T>>(&$borrow self, other: R) -> Expr<'a, Bool, Both<'a, D, R>>
        where
            T: Numeric,
            D: DimMax<R::Dim>,
        {
            !self.eq(other)
        }

        /// Each element to a whole power.
        pub fn powi(&$borrow self, exponent: i32) -> Expr<'a, T, D>
        where
            T: Floating,
        {
            Expr::apply(Operation::Written(whole_power::<T>), [self.expr().node, exponent.into_expr().node])
        }

        /// The element of `if_true` where it is true, and else that of `if_false`. Both are computed for each element.
        pub fn select<A, B>(&$borrow self, if_true: A, if_false: B) -> Expr<'a, A::Elem, Both<'a, Both<'a, D, A>, B>>
        where
            T: Truth,
            A: IntoExpr<'a>,
            B: IntoExpr<'a, Elem = A::Elem>,
            D: DimMax<A::Dim, Output: DimMax<B::Dim>>,
        {
            Expr::apply("$0 ? $1 : $2", [self.expr().node, if_true.into_expr().node, if_false.into_expr().node])
        }

        /// For each element, its index along `axis`. The evaluation fails if there is no such axis.
        pub fn index_along(&$borrow self, axis: Axis) -> Expr<'a, u64, D> {
            self.expr().positions(Some(axis))
        }

        /// For each element, how many come before it in C order.
        pub fn flat_index(&$borrow self) -> Expr<'a, u64, D> {
            self.expr().positions(None)
        }
    };
}

impl<'a, T: ClType, D: Dimension> Expr<'a, T, D> {
    /// Each element, converted as by `as`. [`Cast`] has the details.
    pub fn cast<U: ClType>(&self) -> Expr<'a, U, D>
    where
        T: Cast<U>,
    {
        if TypeId::of::<T>() == TypeId::of::<U>() {
            return Expr::apply("$0", [self.node.clone()]);
        }
        Expr::apply(Operation::Written(cast::operation::<T, U>), [self.node.clone()])
    }

    methods!('_);

    fn positions(&self, axis: Option<Axis>) -> Expr<'a, u64, D> {
        let view = Formula::of(&self.node).and_then(|formula @ Formula { shape, .. }| {
            let mut geometry = Geometry::packed(shape, Order::C)?;
            if let Some(axis) = axis {
                check_axis(&shape, axis)?;
                geometry.strides = PerAxis::of((0..shape.len()).map(|own| (own == axis.0).into()));
            }
            Ok(View { region: None, geometry, queue: formula.queue().ok().cloned() })
        });
        Expr::new(view.map_or_else(Action::Fail, Action::View))
    }
}

impl<'a, T: ClType, S: Data<Elem = T>, D: Dimension> ArrayBase<S, D> {
    methods!('a);
}

pub(super) fn check_axis(shape: &[usize], Axis(axis): Axis) -> Result<()> {
    if axis >= shape.len() {
        fail!(InvalidInput, "the shape {shape:?} has no axis {axis}");
    }
    Ok(())
}

fn lanes_of(kind: Kind) -> usize {
    if let Kind::Vector(_, lanes) = kind { lanes } else { 2 }
}

fn squares<T: Composite>() -> String {
    Vec::from_iter((0..lanes_of(T::KIND)).map(|lane| format!("$0.s{lane:x} * $0.s{lane:x}")))
        .join(" + ")
}

fn norm<T: Composite>() -> String {
    if T::KIND.is_complex() {
        "hypot($0.x, $0.y)".into()
    } else {
        format!("sqrt({})", squares::<T>())
    }
}

fn whole_power<T: Floating>() -> String {
    match T::KIND {
        Kind::Vector(_, lanes) => format!("pown($0, (int{lanes})($1))"),
        _ => "pown($0, $1)".into(),
    }
}

macro_rules! vector_methods {
    ($borrow:lifetime) => {
        /// One lane of each vector.
        ///
        /// # Panics
        ///
        /// If there is no such lane.
        #[track_caller]
        pub fn lane(&$borrow self, lane: usize) -> Expr<'a, T, D> {
            const LANES: [&str; 16] = [
                "$0.s0", "$0.s1", "$0.s2", "$0.s3", "$0.s4", "$0.s5", "$0.s6", "$0.s7",
                "$0.s8", "$0.s9", "$0.sa", "$0.sb", "$0.sc", "$0.sd", "$0.se", "$0.sf",
            ];
            assert!(lane < N, "a vector of {N} has no lane {lane}");
            Expr::apply(LANES[lane], [self.expr().node])
        }
    };
}

impl<'a, T: Ordered + Lane<N>, const N: usize, D: Dimension> Expr<'a, Vector<T, N>, D> {
    vector_methods!('_);
}

impl<'a, T: Ordered + Lane<N>, const N: usize, S: Data<Elem = Vector<T, N>>, D: Dimension>
    ArrayBase<S, D>
{
    vector_methods!('a);
}

#[cfg(feature = "num-complex")]
mod complex {
    use num_complex::Complex;

    use super::{ArrayBase, ClType, Data, Dimension, Expr, Floating};

    macro_rules! complex_methods {
        ($borrow:lifetime) => {
            unary! { $borrow:
                re, Floating -> T, "$0.x", "The real part";
                im, Floating -> T, "$0.y", "The imaginary part";
                arg, Floating -> T, "atan2($0.y, $0.x)", "The angle from the positive real axis";
                conj, Floating -> Complex<T>, "($T)($0.x, -$0.y)", "The conjugate";
            }
        };
    }

    impl<'a, T: ClType, D: Dimension> Expr<'a, Complex<T>, D>
    where
        Complex<T>: ClType,
    {
        complex_methods!('_);
    }

    impl<'a, T: ClType, S: Data<Elem = Complex<T>>, D: Dimension> ArrayBase<S, D>
    where
        Complex<T>: ClType,
    {
        complex_methods!('a);
    }
}
