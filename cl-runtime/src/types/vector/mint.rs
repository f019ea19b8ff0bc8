//! Conversions from and to mint's types, and through those nalgebra's, cgmath's and others'.

use mint::{IntoMint, Point2, Point3, Quaternion, Vector2, Vector3, Vector4};

use super::{Lane, Vector};

macro_rules! convert {
    ($($mint:ident $n:literal),+) => {$(
        impl<T: Lane<$n>> From<$mint<T>> for Vector<T, $n> {
            fn from(value: $mint<T>) -> Self {
                Self::from_array(value.into())
            }
        }

        impl<T: Lane<$n>> From<Vector<T, $n>> for $mint<T> {
            fn from(vector: Vector<T, $n>) -> Self {
                vector.to_array().into()
            }
        }
    )+};
}

convert!(Vector2 2, Vector3 3, Vector4 4, Point2 2, Point3 3, Quaternion 4);

impl<T: Lane<2>> IntoMint for Vector<T, 2> {
    type MintType = Vector2<T>;
}

impl<T: Lane<3>> IntoMint for Vector<T, 3> {
    type MintType = Vector3<T>;
}

impl<T: Lane<4>> IntoMint for Vector<T, 4> {
    type MintType = Vector4<T>;
}
