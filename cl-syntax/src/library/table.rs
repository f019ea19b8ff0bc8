//! The functions that have fixed names, from section 6.15 of the OpenCL C 3.0 specification.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Effect::{self, SubGroup, *};
use super::Query::*;
use super::{Overload, form};
use crate::Qualified;
use crate::Scalar::{self, *};

// Where two overloads fit equally well, the earlier type wins.
pub(super) const ALL: &[Scalar] =
    &[Float, Int, Uint, Long, Ulong, Double, Short, Ushort, Char, Uchar, Half];
pub(super) const INTEGERS: &[Scalar] = &[Int, Uint, Long, Ulong, Short, Ushort, Char, Uchar];
pub(super) const WORDS: &[Scalar] = &[Int, Uint, Long, Ulong, Float, Double, Half];
const FLOATS: &[Scalar] = &[Float, Double, Half];
const ONE: &[Scalar] = &[Float];

/// What the functions touch, their types `T`, their [forms](form), and their names.
type Row = (Effect, &'static [Scalar], &'static str, &'static str);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    (Query(WorkDim), ONE, "u", "get_work_dim"),
    (Query(GlobalId), ONE, "zu", "get_global_id"),
    (Query(GlobalSize), ONE, "zu", "get_global_size"),
    (Query(GlobalOffset), ONE, "zu", "get_global_offset"),
    (Query(GlobalLinearId), ONE, "z", "get_global_linear_id"),
    (Query(LocalId), ONE, "zu", "get_local_id"),
    (Query(LocalSize), ONE, "zu", "get_local_size get_enqueued_local_size"),
    (Query(LocalLinearId), ONE, "z", "get_local_linear_id"),
    (Query(GroupId), ONE, "zu", "get_group_id"),
    (Query(NumGroups), ONE, "zu", "get_num_groups"),
    (Query(super::Query::SubGroup), ONE, "u", "get_sub_group_size get_max_sub_group_size get_num_sub_groups \
        get_enqueued_num_sub_groups get_sub_group_id get_sub_group_local_id"),

    (Pure, FLOATS, "TT", "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh \
        cospi erfc erf exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint round \
        rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc degrees radians sign normalize"),
    (Pure, FLOATS, "TTT", "atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr \
        remainder cross"),
    (Pure, FLOATS, "TTTT", "fma mad"),
    (Pure, FLOATS, "TTT TTS", "fmax fmin"),
    (Pure, FLOATS, "IT", "ilogb"),
    (Pure, FLOATS, "TTI TTi", "ldexp"),
    (Pure, FLOATS, "TTI", "pown rootn"),
    (Pure, FLOATS, "TU", "nan"),
    (Pure, FLOATS, "TTTT TTTS", "mix"),
    (Pure, FLOATS, "TTT TST", "step"),
    (Pure, FLOATS, "TTTT TSST", "smoothstep"),
    (Pure, FLOATS, "STT", "dot distance"),
    (Pure, FLOATS, "ST", "length"),
    (Pure, &[Float, Half], "STT", "fast_distance"),
    (Pure, &[Float, Half], "ST", "fast_length"),
    (Pure, &[Float, Half], "TT", "fast_normalize"),
    (Pure, ONE, "TT", "half_cos half_exp half_exp2 half_exp10 half_log half_log2 \
        half_log10 half_recip half_rsqrt half_sin half_sqrt half_tan native_cos native_exp \
        native_exp2 native_exp10 native_log native_log2 native_log10 native_recip native_rsqrt \
        native_sin native_sqrt native_tan"),
    (Pure, ONE, "TTT", "half_divide half_powr native_divide native_powr"),
    (Output, FLOATS, "TT*T", "fract modf sincos"),
    (Output, FLOATS, "TT*I", "frexp lgamma_r"),
    (Output, FLOATS, "TTT*I", "remquo"),

    (Pure, INTEGERS, "UT", "abs"),
    (Pure, INTEGERS, "UTT", "abs_diff"),
    (Pure, INTEGERS, "TT", "clz ctz popcount"),
    (Pure, INTEGERS, "TTT", "add_sat sub_sat hadd rhadd mul_hi rotate"),
    (Pure, INTEGERS, "TTTT", "mad_hi mad_sat"),
    (Pure, &[Int, Uint, Short, Ushort, Char, Uchar], "WTU", "upsample"),
    (Pure, &[Int, Uint], "TTT", "mul24"),
    (Pure, &[Int, Uint], "TTTT", "mad24"),
    // The extension cl_khr_extended_bit_ops.
    (Pure, INTEGERS, "TT", "bit_reverse"),
    (Pure, INTEGERS, "TTTuu", "bitfield_insert"),
    (Pure, INTEGERS, "GTuu", "bitfield_extract_signed"),
    (Pure, INTEGERS, "UTuu", "bitfield_extract_unsigned"),

    (Pure, ALL, "TTT TTS", "max min"),
    (Pure, ALL, "TTTT TTSS", "clamp"),

    (Pure, FLOATS, "RTT", "isequal isnotequal isgreater isgreaterequal isless islessequal \
        islessgreater isordered isunordered"),
    (Pure, FLOATS, "RT", "isfinite isinf isnan isnormal signbit"),
    (Pure, &[Int, Long, Short, Char], "iT", "any all"),
    (Pure, ALL, "TTTT", "bitselect"),
    (Pure, ALL, "TTTG TTTU", "select"),

    (WorkGroup, ONE, "vu", "barrier"),
    (WorkGroup, ONE, "vu vuu", "work_group_barrier"),
    (SubGroup, ONE, "vu vuu", "sub_group_barrier"),
    (Fence, ONE, "vu", "mem_fence read_mem_fence write_mem_fence"),
    (Fence, ONE, "vuuu", "atomic_work_item_fence"),
    (Copy, ALL, "e*T*Tze", "async_work_group_copy"),
    (Copy, ALL, "e*T*Tzze", "async_work_group_strided_copy"),
    (Wait, ONE, "vi*e", "wait_group_events"),
    (Hint, ALL, "v*Tz", "prefetch"),
    (Hint, ONE, "vb", "__builtin_assume"),
    (Hint, ONE, "v", "__builtin_unreachable"),
    (Print, ONE, "", "printf"),

    (Atomic, &[Int, Uint, Long, Ulong], "T*TT", "atomic_add atomic_sub atomic_min atomic_max \
        atomic_and atomic_or atomic_xor atom_add atom_sub atom_min atom_max atom_and atom_or atom_xor"),
    (Atomic, &[Int, Uint, Long, Ulong, Float], "T*TT", "atomic_xchg atom_xchg"),
    (Atomic, &[Int, Uint, Long, Ulong], "T*T", "atomic_inc atomic_dec atom_inc atom_dec"),
    (Atomic, &[Int, Uint, Long, Ulong], "T*TTT", "atomic_cmpxchg atom_cmpxchg"),
    (AtomicLoad, WORDS, "T*A", "atomic_load"),
    (AtomicLoad, WORDS, "T*Au T*Auu", "atomic_load_explicit"),
    (Atomic, WORDS, "v*AT", "atomic_init atomic_store"),
    (Atomic, WORDS, "v*ATu v*ATuu", "atomic_store_explicit"),
    (Atomic, WORDS, "T*AT", "atomic_exchange atomic_fetch_add atomic_fetch_sub atomic_fetch_or \
        atomic_fetch_xor atomic_fetch_and atomic_fetch_min atomic_fetch_max"),
    (Atomic, WORDS, "T*ATu T*ATuu", "atomic_exchange_explicit atomic_fetch_add_explicit \
        atomic_fetch_sub_explicit atomic_fetch_or_explicit atomic_fetch_xor_explicit \
        atomic_fetch_and_explicit atomic_fetch_min_explicit atomic_fetch_max_explicit"),
    (CompareExchange, WORDS, "b*A*TT", "atomic_compare_exchange_strong atomic_compare_exchange_weak"),
    (CompareExchange, WORDS, "b*A*TTuu b*A*TTuuu", "atomic_compare_exchange_strong_explicit \
        atomic_compare_exchange_weak_explicit"),
    (Atomic, &[Int], "b*A", "atomic_flag_test_and_set"),
    (Atomic, &[Int], "b*Au b*Auu", "atomic_flag_test_and_set_explicit"),
    (Atomic, &[Int], "v*A", "atomic_flag_clear"),
    (Atomic, &[Int], "v*Au v*Auu", "atomic_flag_clear_explicit"),

    (WorkGroup, ONE, "ii", "work_group_all work_group_any"),
    (WorkGroup, WORDS, "TTz TTzz TTzzz", "work_group_broadcast"),
    (WorkGroup, WORDS, "TT", "work_group_reduce_add work_group_reduce_min work_group_reduce_max \
        work_group_scan_exclusive_add work_group_scan_exclusive_min work_group_scan_exclusive_max \
        work_group_scan_inclusive_add work_group_scan_inclusive_min work_group_scan_inclusive_max"),
    (SubGroup, ONE, "ii", "sub_group_all sub_group_any"),
    (SubGroup, WORDS, "TTu", "sub_group_broadcast sub_group_shuffle sub_group_shuffle_xor \
        sub_group_shuffle_up sub_group_shuffle_down intel_sub_group_shuffle intel_sub_group_shuffle_xor"),
    (SubGroup, WORDS, "TTTu", "intel_sub_group_shuffle_up intel_sub_group_shuffle_down"),
    (SubGroup, WORDS, "TT", "sub_group_reduce_add sub_group_reduce_min sub_group_reduce_max \
        sub_group_scan_exclusive_add sub_group_scan_exclusive_min sub_group_scan_exclusive_max \
        sub_group_scan_inclusive_add sub_group_scan_inclusive_min sub_group_scan_inclusive_max"),

    // The extensions cl_amd_media_ops and cl_amd_media_ops2.
    (Pure, &[Uint], "TTTT", "amd_bitalign amd_bytealign amd_lerp amd_sad amd_sadhi"),
    (Pure, &[Uint], "TTTT", "amd_msad amd_sadd amd_sadw"),
    (Pure, &[Uint], "TTT", "amd_bfm"),
    (Pure, &[Uint], "FT", "amd_unpack0 amd_unpack1 amd_unpack2 amd_unpack3"),
    (Pure, &[Uint, Int], "TTUU", "amd_bfe"),
    (Pure, &[Float, Int, Uint], "TTTT", "amd_median3 amd_min3 amd_max3"),
];

static BY_NAME: LazyLock<HashMap<&str, &Row>> = LazyLock::new(|| {
    ROWS.iter().flat_map(|row| row.3.split(' ').map(move |name| (name, row))).collect()
});

pub(super) fn overloads(name: &str, arguments: &[&Qualified]) -> Option<(Effect, Vec<Overload>)> {
    let &&(effect, scalars, forms, _) = BY_NAME.get(name)?;
    let lanes = if matches!(effect, Pure | Output | Copy | Hint | SubGroup) {
        form::lanes(arguments)
    } else {
        1
    };
    Some((effect, form::expand(forms, scalars, lanes, arguments)))
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    BY_NAME.keys().copied()
}
