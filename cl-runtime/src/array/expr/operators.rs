//! The operators of `std::ops`, between arrays, expressions, buffers and single values.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use ndarray::{DimMax, Dimension, Ix1};

use super::{Expr, IntoExpr};
use crate::array::element::sealed::{Kind, Number};
use crate::array::element::{Bits, Integral, Mix, Numeric, Real};
use crate::array::{ArrayBase, ArrayView, Data};
use crate::{Buffer, ClType, Lane, Slice, Vector};

#[derive(Clone, Copy)]
enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
}

impl Binary {
    /// The operation for two operands, of which one may be a part of the other. A cast to `$T` repeats that in each lane.
    fn text(self, left: Kind, right: Kind) -> &'static str {
        match (self, left.is_complex(), right.is_complex()) {
            (Self::Add, true, false) => "($T)($0.x + $1, $0.y)",
            (Self::Add, false, true) => "($T)($0 + $1.x, $1.y)",
            (Self::Sub, true, false) => "($T)($0.x - $1, $0.y)",
            (Self::Sub, false, true) => "($T)($0 - $1.x, -$1.y)",
            (Self::Mul, true, true) => "complex_product($T, $0, $1)",
            (Self::Div, true, true) => "complex_quotient($T, $L, $0, $1)",
            (Self::Div, false, true) => "complex_quotient($T, $L, ($T)($0, 0), $1)",
            (Self::Add, ..) => "($T)($0) + ($T)($1)",
            (Self::Sub, ..) => "($T)($0) - ($T)($1)",
            (Self::Mul, ..) => "($T)($0) * ($T)($1)",
            (Self::Div, ..) => "($T)($0) / ($T)($1)",
            (Self::Rem, ..) if left.is_integral() => "($T)($0) % ($T)($1)",
            (Self::Rem, ..) => "fmod(($T)($0), ($T)($1))",
            (Self::BitAnd, ..) if left == Kind::Truth => "($0 != 0) & ($1 != 0)",
            (Self::BitOr, ..) if left == Kind::Truth => "($0 | $1) != 0",
            (Self::BitXor, ..) if left == Kind::Truth => "($0 != 0) != ($1 != 0)",
            (Self::BitAnd, ..) => "($T)($0) & ($T)($1)",
            (Self::BitOr, ..) => "($T)($0) | ($T)($1)",
            (Self::BitXor, ..) => "($T)($0) ^ ($T)($1)",
            // C would take the count of a narrow scalar modulo 32.
            (Self::Shl, ..) => "($T)($0) << (($T)($1) & ($T)(8 * sizeof($L) - 1))",
            (Self::Shr, ..) => "($T)($0) >> (($T)($1) & ($T)(8 * sizeof($L) - 1))",
        }
    }

    /// `D` is the rank that the two are broadcast to.
    fn of<'a, L, R, D>(self, left: L, right: R) -> Expr<'a, <L::Elem as Mix<R::Elem>>::Output, D>
    where
        L: IntoExpr<'a, Elem: Mix<R::Elem>>,
        R: IntoExpr<'a>,
    {
        use crate::array::element::sealed::Mixes;
        let text = self.text(<L::Elem as Number>::KIND, <L::Elem as Mixes<R::Elem>>::OTHER);
        Expr::apply(text, [left.into_expr().node, right.into_expr().node])
    }
}

/// Calls the macro `$then` for each kind of operand that is no single value, with its generics, its type and its rank.
macro_rules! for_operands {
    ($then:ident!($($arguments:tt)*)) => {
        $then!([D: Dimension] Expr<'a, T, D>, D, $($arguments)*);
        $then!([D: Dimension] &Expr<'a, T, D>, D, $($arguments)*);
        $then!([D: Dimension, S: Data<Elem = T>] &'a ArrayBase<S, D>, D, $($arguments)*);
        $then!([D: Dimension] ArrayView<'a, T, D>, D, $($arguments)*);
        $then!([] &'a Buffer<T>, Ix1, $($arguments)*);
        $then!([] Slice<'a, T>, Ix1, $($arguments)*);
    };
}

macro_rules! binary {
    ([$($generics:tt)*] $left:ty, $rank:ty, $Operator:ident $operate:ident $Bound:ident) => {
        impl<'a, T, R: IntoExpr<'a>, $($generics)*> $Operator<R> for $left
        where
            T: Mix<R::Elem, Output: $Bound>,
            $rank: DimMax<R::Dim>,
        {
            type Output = Expr<'a, T::Output, <$rank as DimMax<R::Dim>>::Output>;

            fn $operate(self, right: R) -> Self::Output {
                Binary::$Operator.of(self, right)
            }
        }
    };
}

/// Coherence allows a value on the left only one type at a time.
macro_rules! value_first {
    ([$($generics:tt)*] $right:ty, $rank:ty, $Operator:ident $operate:ident $Bound:ident, [$($own:tt)*] $left:ty) => {
        #[doc(hidden)]
        impl<'a, T: ClType, $($own)* $($generics)*> $Operator<$right> for $left
        where
            Self: Mix<T, Output: $Bound>,
        {
            type Output = Expr<'a, <Self as Mix<T>>::Output, $rank>;

            fn $operate(self, right: $right) -> Self::Output {
                Binary::$Operator.of(self, right)
            }
        }
    };
}

macro_rules! operators {
    ($($Operator:ident $operate:ident $Bound:ident),+: $values:tt) => {$(
        for_operands!(binary!($Operator $operate $Bound));
        for_operands!(value_first!($Operator $operate $Bound, [L: Lane<N>, const N: usize,] Vector<L, N>));
        operators!(@ $Operator $operate $Bound [i8, u8, i16, u16, i32, u32, i64, u64]);
        operators!(@ $Operator $operate $Bound $values);
    )+};
    (@ $Operator:ident $operate:ident $Bound:ident [$($value:ty),*]) => {$(
        for_operands!(value_first!($Operator $operate $Bound, [] $value));
    )*};
}

#[cfg(not(feature = "num-complex"))]
operators!(Add add Numeric, Sub sub Numeric, Mul mul Numeric, Div div Numeric: [f32, f64]);
#[cfg(feature = "num-complex")]
operators!(
    Add add Numeric, Sub sub Numeric, Mul mul Numeric, Div div Numeric:
    [f32, f64, num_complex::Complex<f32>, num_complex::Complex<f64>]
);
operators!(Rem rem Real: [f32, f64]);
operators!(BitAnd bitand Bits, BitOr bitor Bits, BitXor bitxor Bits, Shl shl Integral, Shr shr Integral: []);

macro_rules! unary {
    ([$($generics:tt)*] $operand:ty, $rank:ty, $Operator:ident $operate:ident $Bound:ident, $text:expr) => {
        impl<'a, T: $Bound, $($generics)*> $Operator for $operand {
            type Output = Expr<'a, T, $rank>;

            fn $operate(self) -> Self::Output {
                Expr::apply($text, [self.into_expr().node])
            }
        }
    };
}

for_operands!(unary!(Neg neg Numeric, "-$0"));
for_operands!(unary!(Not not Bits, if T::KIND == Kind::Truth { "$0 == 0" } else { "~$0" }));
