//! Conversions from and to glam's types.

use glam::*;

use super::Vector;

macro_rules! convert {
    ($from:ident $to:ident: $($scalar:ty: $($glam:ident $n:literal),+;)+) => {$($(
        impl From<$glam> for Vector<$scalar, $n> {
            #[inline]
            fn from(value: $glam) -> Self {
                Self::from_array(value.$to())
            }
        }

        impl From<Vector<$scalar, $n>> for $glam {
            #[inline]
            fn from(vector: Vector<$scalar, $n>) -> Self {
                convert!(@$from vector)
            }
        }
    )+)+};
    (@from_array $vector:ident) => { Self::from_array($vector.to_array()) };
    (@from_cols_array $vector:ident) => { Self::from_cols_array($vector.as_array()) };
}

convert! {
    from_array to_array:
    i8: I8Vec2 2, I8Vec3 3, I8Vec4 4;
    u8: U8Vec2 2, U8Vec3 3, U8Vec4 4;
    i16: I16Vec2 2, I16Vec3 3, I16Vec4 4;
    u16: U16Vec2 2, U16Vec3 3, U16Vec4 4;
    i32: IVec2 2, IVec3 3, IVec4 4;
    u32: UVec2 2, UVec3 3, UVec4 4;
    i64: I64Vec2 2, I64Vec3 3, I64Vec4 4;
    u64: U64Vec2 2, U64Vec3 3, U64Vec4 4;
    f32: Vec2 2, Vec3 3, Vec3A 3, Vec4 4, Quat 4;
    f64: DVec2 2, DVec3 3, DVec4 4, DQuat 4;
}

convert! {
    from_cols_array to_cols_array:
    f32: Mat2 4, Mat4 16;
    f64: DMat2 4, DMat4 16;
}
