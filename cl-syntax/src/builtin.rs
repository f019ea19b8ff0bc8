//! The types that OpenCL C provides under one name.

use crate::{Scalar, Type};

const IMAGES: [&str; 12] = [
    "image1d_t",
    "image1d_array_t",
    "image1d_buffer_t",
    "image2d_t",
    "image2d_array_t",
    "image3d_t",
    "image2d_depth_t",
    "image2d_array_depth_t",
    "image2d_msaa_t",
    "image2d_array_msaa_t",
    "image2d_msaa_depth_t",
    "image2d_array_msaa_depth_t",
];

/// Types whose size is up to the device, with the size that a 64-bit one gives them.
const UNPORTABLE: [(&str, u64); 24] = [
    ("_Float16", 2),
    ("__fp16", 2),
    ("bool", 1),
    ("_Bool", 1),
    ("size_t", 8),
    ("ptrdiff_t", 8),
    ("intptr_t", 8),
    ("uintptr_t", 8),
    ("atomic_size_t", 8),
    ("atomic_ptrdiff_t", 8),
    ("atomic_intptr_t", 8),
    ("atomic_uintptr_t", 8),
    ("event_t", 8),
    ("clk_event_t", 8),
    ("queue_t", 8),
    ("ndrange_t", 80),
    ("reserve_id_t", 8),
    ("cl_mem_fence_flags", 4),
    ("memory_order", 4),
    ("memory_scope", 4),
    ("kernel_enqueue_flags_t", 4),
    ("clk_profiling_info", 4),
    ("__int128_t", 16),
    ("__uint128_t", 16),
];

pub(crate) fn named(name: &str) -> Option<Type> {
    let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
    if let Some(scalar) = Scalar::named(element) {
        return match &name[element.len()..] {
            "" => Some(Type::Scalar(scalar)),
            lanes @ ("2" | "3" | "4" | "8" | "16") => {
                Some(Type::Vector(scalar, lanes.parse().ok()?))
            }
            _ => None,
        };
    }
    let atomic = |scalar| Some(Type::Atomic(name.into(), scalar));
    match name {
        "void" => Some(Type::Void),
        "sampler_t" => Some(Type::Sampler),
        "atomic_flag" => atomic(Scalar::Int),
        "atomic_int" | "atomic_uint" | "atomic_long" | "atomic_ulong" | "atomic_half"
        | "atomic_float" | "atomic_double" => atomic(Scalar::named(&name["atomic_".len()..])?),
        _ => {
            let image = IMAGES.iter().find(|&&image| image == name);
            let unportable = UNPORTABLE.iter().find(|(known, _)| *known == name);
            image
                .map(|image| Type::Image(image))
                .or(unportable.map(|&(name, size)| Type::Unportable(name, size)))
        }
    }
}
