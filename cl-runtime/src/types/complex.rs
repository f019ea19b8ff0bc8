//! Complex numbers, which OpenCL C sees as vectors of two.

use num_complex::Complex;

use super::vector::{Lane, Vector};
use super::{ClType, Layout};

macro_rules! complex {
    ($($part:ty),+) => {$(
        // SAFETY: it is `repr(C)`, with the real part first, and so has the bytes of the vector.
        unsafe impl ClType for Complex<$part> {
            const LAYOUT: &'static Layout = &Layout::realigned(Vector::<$part, 2>::LAYOUT, align_of::<Self>());
        }

        super::derived::aligned!(Complex<$part>);
    )+};
}

complex!(f32, f64);

impl<T: Lane<2>> From<Complex<T>> for Vector<T, 2> {
    fn from(Complex { re, im }: Complex<T>) -> Self {
        Self::new(re, im)
    }
}

impl<T: Lane<2>> From<Vector<T, 2>> for Complex<T> {
    fn from(vector: Vector<T, 2>) -> Self {
        Self::new(vector.x, vector.y)
    }
}
