//! The macros that every device defines, and the ones that only some do.

use crate::{OPEN, Settings, Target};

/// From the OpenCL C specification.
const LANGUAGE: &str = "\
__STDC__ 1; __STDC_VERSION__ 199901L; NULL ((void*)0);
__DATE__ \"Jan  1 1970\"; __TIME__ \"00:00:00\";
CL_VERSION_1_0 100; CL_VERSION_1_1 110; CL_VERSION_1_2 120; CL_VERSION_2_0 200; CL_VERSION_3_0 300;
CHAR_BIT 8; CHAR_MAX 127; CHAR_MIN (-127-1); SCHAR_MAX 127; SCHAR_MIN (-127-1); UCHAR_MAX 255;
SHRT_MAX 32767; SHRT_MIN (-32767-1); USHRT_MAX 65535;
INT_MAX 2147483647; INT_MIN (-2147483647-1); UINT_MAX 0xffffffff;
LONG_MAX 0x7fffffffffffffffL; LONG_MIN (-0x7fffffffffffffffL-1); ULONG_MAX 0xffffffffffffffffUL;
FLT_DIG 6; FLT_MANT_DIG 24; FLT_MAX_10_EXP 38; FLT_MAX_EXP 128; FLT_MIN_10_EXP -37;
FLT_MIN_EXP -125; FLT_RADIX 2;
ATOMIC_VAR_INIT(x) (x); ATOMIC_FLAG_INIT 0;
kernel_exec(X, type) __kernel_exec(X, type);
__kernel_exec(X, type) __kernel __attribute__((work_group_size_hint(X, 1, 1), vec_type_hint(type)))";

/// Macros that every device defines, and that stand for themselves here, so that a printed program
/// gets the device's own value.
const OWN_VALUES: &str = "FP_ILOGB0 FP_ILOGBNAN FLT_MAX FLT_MIN FLT_EPSILON MAXFLOAT HUGE_VALF \
    INFINITY NAN M_E_F M_LOG2E_F M_LOG10E_F M_LN2_F M_LN10_F M_PI_F M_PI_2_F M_PI_4_F M_1_PI_F \
    M_2_PI_F M_2_SQRTPI_F M_SQRT2_F M_SQRT1_2_F";

/// The values that `__OPENCL_VERSION__` can have. The last is the most common.
pub(super) const DEVICE_VERSIONS: [u16; 5] = [120, 200, 210, 220, 300];
/// What `__OPENCL_VERSION__` expands to while the device is not known.
pub(crate) const DEVICE_VERSION: &str = "$__OPENCL_VERSION__$";

/// Each predefined macro, as the text after `#define`.
pub(super) fn definitions(settings: &Settings) -> impl Iterator<Item = String> {
    let device_version = match settings.target {
        Target::AnyDevice => DEVICE_VERSION.into(),
        Target::BareDevice => settings.standard.to_string(),
    };
    let own = OWN_VALUES.split(' ').map(|name| format!("{name} {name}"));
    LANGUAGE.split(';').map(|definition| definition.trim().to_owned()).chain(own).chain([
        format!("__OPENCL_C_VERSION__ {}", settings.standard),
        format!("__OPENCL_VERSION__ {device_version}"),
    ])
}

/// Whether some device's compiler might define `name`.
pub(crate) fn is_device_macro(name: &str) -> bool {
    const PREFIXES: &str = "_ cl_ cles_ CL_ CLK_ FP_FAST_FMA HUGE_VAL POCL_";
    const DOUBLES: &str = "M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2";
    // Headers shared with the host test these to find out that they are not in OpenCL.
    const OTHER_LANGUAGES: &str =
        "__cplusplus __CUDACC __CUDA_ARCH __NVCC __HIP __METAL __OBJC __SYCL _MSC_ _OPENMP";
    let starts_with_any =
        |prefixes: &str| prefixes.split(' ').any(|prefix| name.starts_with(prefix));
    !name.contains(OPEN)
        && (starts_with_any(PREFIXES) && !starts_with_any(OTHER_LANGUAGES)
            || is_limit_of("DBL_", name)
            || is_limit_of("HALF_", name)
            || DOUBLES.split(' ').any(|constant| constant == name))
}

/// Whether most devices define `name`. The first reading of a source is for such a device.
pub(super) fn is_typical(name: &str) -> bool {
    matches!(
        name,
        "cl_khr_fp64" | "cl_khr_byte_addressable_store" | "__IMAGE_SUPPORT__" | "__ENDIAN_LITTLE__"
    ) || name.starts_with("cl_khr_") && name.ends_with("_atomics")
        || name.starts_with("M_")
        || name == "HUGE_VAL"
        || is_limit_of("DBL_", name)
}

/// Whether the specification says that `name` is either 1 or undefined.
pub(crate) fn is_switch(name: &str) -> bool {
    ["cl_", "cles_", "__opencl_c_"].iter().any(|prefix| name.starts_with(prefix))
        || matches!(
            name,
            "__IMAGE_SUPPORT__"
                | "__ENDIAN_LITTLE__"
                | "__EMBEDDED_PROFILE__"
                | "__FAST_RELAXED_MATH__"
        )
}

/// Whether `name` is one of the limits of a floating-point type, such as `DBL_MAX`.
fn is_limit_of(prefix: &str, name: &str) -> bool {
    const LIMITS: &str = "DIG MANT_DIG MAX_10_EXP MAX_EXP MIN_10_EXP MIN_EXP RADIX MAX MIN EPSILON";
    name.strip_prefix(prefix).is_some_and(|limit| LIMITS.split(' ').any(|known| known == limit))
}

/// Whether `name` is a constant that every device defines, each with a value of its own choice.
pub(super) fn is_flag(name: &str) -> bool {
    const FLAGS: &str = "LOCAL_MEM_FENCE GLOBAL_MEM_FENCE NORMALIZED_COORDS_TRUE \
        NORMALIZED_COORDS_FALSE ADDRESS_NONE ADDRESS_CLAMP ADDRESS_CLAMP_TO_EDGE ADDRESS_REPEAT \
        ADDRESS_MIRRORED_REPEAT FILTER_NEAREST FILTER_LINEAR \
        R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx \
        SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 \
        UNORM_INT_101010 SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 \
        UNSIGNED_INT32 HALF_FLOAT FLOAT";
    name.strip_prefix("CLK_").is_some_and(|flag| FLAGS.split(' ').any(|known| known == flag))
}

/// Whether `name` is one of the compiler's own tests, such as `__has_builtin`.
pub(super) fn is_feature_test(name: &str) -> bool {
    matches!(
        name.strip_prefix("__has_"),
        Some(
            "builtin"
                | "attribute"
                | "feature"
                | "extension"
                | "include"
                | "c_attribute"
                | "warning"
                | "declspec_attribute"
        )
    ) || name == "__is_identifier"
}

/// Whether the language itself has the attribute, so that `__has_attribute` is true everywhere.
pub(super) fn is_standard_attribute(name: &str) -> bool {
    matches!(
        name.trim_matches('_'),
        "aligned" | "packed" | "reqd_work_group_size" | "work_group_size_hint" | "vec_type_hint"
    )
}
