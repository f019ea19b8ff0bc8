//! Operators on vectors, lane by lane.

use std::array;
use std::iter::Sum;
use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Mul, MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

use super::{Lane, Vector};

macro_rules! binary {
    ($($Operator:ident $operate:ident $Assign:ident $assign:ident;)+) => {$(
        impl<T: Lane<N> + $Operator<Output = T>, const N: usize> $Operator for Vector<T, N> {
            type Output = Self;

            fn $operate(self, other: Self) -> Self {
                Self::from_array(array::from_fn(|lane| self[lane].$operate(other[lane])))
            }
        }

        impl<T: Lane<N> + $Operator<Output = T>, const N: usize> $Operator<T> for Vector<T, N> {
            type Output = Self;

            fn $operate(self, scalar: T) -> Self {
                self.$operate(Self::splat(scalar))
            }
        }

        impl<T: Lane<N>, const N: usize, Other> $Assign<Other> for Vector<T, N>
        where
            Self: $Operator<Other, Output = Self>,
        {
            fn $assign(&mut self, other: Other) {
                *self = self.$operate(other);
            }
        }
    )+};
}

binary! {
    Add add AddAssign add_assign;
    Sub sub SubAssign sub_assign;
    Mul mul MulAssign mul_assign;
    Div div DivAssign div_assign;
    Rem rem RemAssign rem_assign;
    BitAnd bitand BitAndAssign bitand_assign;
    BitOr bitor BitOrAssign bitor_assign;
    BitXor bitxor BitXorAssign bitxor_assign;
    Shl shl ShlAssign shl_assign;
    Shr shr ShrAssign shr_assign;
}

/// Coherence allows a scalar on the left only one type at a time.
macro_rules! scalar_first {
    ($($scalar:ty),+) => {$(
        scalar_first!($scalar: Add add, Sub sub, Mul mul, Div div);
    )+};
    ($scalar:ty: $($Operator:ident $operate:ident),+) => {$(
        impl<const N: usize> $Operator<Vector<$scalar, N>> for $scalar
        where
            $scalar: Lane<N>,
        {
            type Output = Vector<$scalar, N>;

            fn $operate(self, vector: Self::Output) -> Self::Output {
                vector.map(|lane| <$scalar as $Operator>::$operate(self, lane))
            }
        }
    )+};
}

scalar_first!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);

impl<T: Lane<N> + Neg<Output = T>, const N: usize> Neg for Vector<T, N> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(T::neg)
    }
}

impl<T: Lane<N> + Not<Output = T>, const N: usize> Not for Vector<T, N> {
    type Output = Self;

    fn not(self) -> Self {
        self.map(T::not)
    }
}

impl<T: Lane<N> + Add<Output = T>, const N: usize> Sum for Vector<T, N> {
    fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
        vectors.fold(Self::default(), Add::add)
    }
}

impl<T: Lane<N> + Mul<Output = T> + Sum, const N: usize> Vector<T, N> {
    /// The sum of the lanes' products.
    pub fn dot(self, other: Self) -> T {
        (self * other).to_array().into_iter().sum()
    }
}

impl<T: Lane<3> + Mul<Output = T> + Sub<Output = T>> Vector<T, 3> {
    /// The cross product.
    pub fn cross(self, other: Self) -> Self {
        let turn = |v: Self| Self::new(v.y, v.z, v.x);
        turn(self * turn(other) - turn(self) * other)
    }
}
