// Counts the elements from `least` to `most` into `bins` equal bins. Each work-group counts into `own` first, if it HAS_OWN.

#if IS_FLOAT
// `scale` is the number of bins over the range's width.
#define BIN_OF(v) min((uint)((v - least) * scale), bins - 1)
#elif BYTES < 8
// The number of bins over the range's width is `whole` and `fraction` over 2^64, rounded up. Within 32 bits that is exact.
#define BIN_OF(v) ({ \
    const ulong above = (uint)((uint)v - (uint)least); \
    (uint)above * (uint)whole + (uint)((above * (fraction >> 32) + (above * (uint)fraction >> 32)) >> 32); \
})
#else
// With 64 bits, the same estimate can be one too high. Then its bin starts past the element.
#define BIN_OF(v) ({ \
    const ulong above = (ulong)v - (ulong)least, width = (ulong)most - (ulong)least + 1; \
    const ulong bin = above * whole + mul_hi(above, fraction), high = mul_hi(above, (ulong)bins); \
    const ulong start = width == 0 ? bin : mul_hi(bin, width); \
    (uint)bin - (start > high || (start == high && bin * width > above * bins)); \
})
#endif

#if !HAS_OWN
#define INCREMENT(bin) atomic_inc(&counts[bin])
#elif IS_SERIAL
#define INCREMENT(bin) own[bin]++
#else
#define INCREMENT(bin) atomic_inc(&own[bin])
#endif

#define COUNT(element) { \
    const T value = element; \
    if (value >= least && value <= most) { \
        const uint found = BIN_OF(value); \
        if (found < bins) INCREMENT(found); \
    } \
}

// The elements that a work-item has under way at once.
#define EACH (IS_SERIAL ? 1 : 8)

kernel void count_bins(global const T *x, ulong n, ulong span, global uint *counts, uint bins, local uint *own,
                       T least, T most, T scale, ulong whole, ulong fraction) {
    const uint id = get_local_id(0), size = IS_SERIAL ? 1 : get_local_size(0);
#if HAS_OWN
    for (uint bin = id; bin < bins; bin += size) own[bin] = 0;
#if !IS_SERIAL
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
#endif
    const ulong end = min(n, (get_group_id(0) + 1) * span);
    ulong i = get_group_id(0) * span + id;
    for (; i + (EACH - 1) * size < end; i += EACH * size) {
        T held[EACH];
        #pragma unroll
        for (uint k = 0; k < EACH; k++) held[k] = x[i + k * size];
        #pragma unroll
        for (uint k = 0; k < EACH; k++) COUNT(held[k])
    }
    for (; i < end; i += size) COUNT(x[i])
#if HAS_OWN
#if !IS_SERIAL
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    for (uint bin = id; bin < bins; bin += size) {
        if (own[bin] > 0) atomic_add(&counts[bin], own[bin]);
    }
#endif
}
