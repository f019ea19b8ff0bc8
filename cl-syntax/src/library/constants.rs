//! The constants whose values are left to the device's compiler.

use crate::Scalar;
use crate::preprocess::DEVICE_VERSION;

#[rustfmt::skip]
const CONSTANTS: [(Scalar, &str); 5] = [
    (Scalar::Float, "FLT_MAX FLT_MIN FLT_EPSILON MAXFLOAT HUGE_VALF INFINITY NAN M_E_F M_LOG2E_F \
        M_LOG10E_F M_LN2_F M_LN10_F M_PI_F M_PI_2_F M_PI_4_F M_1_PI_F M_2_PI_F M_2_SQRTPI_F \
        M_SQRT2_F M_SQRT1_2_F"),
    (Scalar::Double, "DBL_MAX DBL_MIN DBL_EPSILON HUGE_VAL M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI \
        M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2"),
    (Scalar::Half, "HALF_MAX HALF_MIN HALF_EPSILON M_E_H M_LOG2E_H M_LOG10E_H M_LN2_H M_LN10_H \
        M_PI_H M_PI_2_H M_PI_4_H M_1_PI_H M_2_PI_H M_2_SQRTPI_H M_SQRT2_H M_SQRT1_2_H"),
    (Scalar::Uint, "memory_order_relaxed memory_order_acquire memory_order_release \
        memory_order_acq_rel memory_order_seq_cst memory_scope_work_item memory_scope_sub_group \
        memory_scope_work_group memory_scope_device memory_scope_all_svm_devices \
        memory_scope_all_devices"),
    (Scalar::Int, "__OPENCL_VERSION__ FP_ILOGB0 FP_ILOGBNAN DBL_DIG DBL_MANT_DIG DBL_MAX_10_EXP \
        DBL_MAX_EXP DBL_MIN_10_EXP DBL_MIN_EXP DBL_RADIX HALF_DIG HALF_MANT_DIG HALF_MAX_10_EXP \
        HALF_MAX_EXP HALF_MIN_10_EXP HALF_MIN_EXP HALF_RADIX \
        CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE CLK_IMAGE_MEM_FENCE CLK_NORMALIZED_COORDS_TRUE \
        CLK_NORMALIZED_COORDS_FALSE CLK_ADDRESS_NONE CLK_ADDRESS_CLAMP CLK_ADDRESS_CLAMP_TO_EDGE \
        CLK_ADDRESS_REPEAT CLK_ADDRESS_MIRRORED_REPEAT CLK_FILTER_NEAREST CLK_FILTER_LINEAR \
        CLK_R CLK_A CLK_RG CLK_RA CLK_RGB CLK_RGBA CLK_BGRA CLK_ARGB CLK_INTENSITY CLK_LUMINANCE \
        CLK_Rx CLK_RGx CLK_RGBx CLK_SNORM_INT8 CLK_SNORM_INT16 CLK_UNORM_INT8 CLK_UNORM_INT16 \
        CLK_UNORM_SHORT_565 CLK_UNORM_SHORT_555 CLK_UNORM_INT_101010 CLK_SIGNED_INT8 \
        CLK_SIGNED_INT16 CLK_SIGNED_INT32 CLK_UNSIGNED_INT8 CLK_UNSIGNED_INT16 CLK_UNSIGNED_INT32 \
        CLK_HALF_FLOAT CLK_FLOAT CLK_DEPTH CLK_DEPTH_STENCIL CLK_UNORM_INT24 CLK_ABGR CLK_sRGB \
        CLK_sRGBx CLK_sRGBA CLK_sBGRA"),
];

/// The name and the type of the constant that the preprocessor has left as `word`.
pub(crate) fn constant(word: &str) -> Option<(&'static str, Scalar)> {
    let word = if word == DEVICE_VERSION { "__OPENCL_VERSION__" } else { word };
    let mut mentions = CONSTANTS.iter().filter(|(_, names)| names.contains(word));
    mentions.find_map(|(ty, names)| Some((names.split(' ').find(|&name| name == word)?, *ty)))
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    CONSTANTS.iter().flat_map(|(_, names)| names.split(' '))
}
