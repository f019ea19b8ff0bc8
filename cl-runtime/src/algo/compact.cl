#define Total ulong
ulong combine(ulong a, ulong b) { return a + b; }
#include "include/earlier.h"

// Small values are loaded beside their flags, whether or not they are kept.
#define IS_HELD (sizeof(T) <= 8)

// Each work-group copies the flagged ones of `span` values. `totals` has how many that is, and `out` has room for all.
kernel void keep_flagged(global const T *values, ulong values_offset,
                         global const F *flags, ulong flags_offset,
                         global T *out, ulong out_offset,
                         ulong n, ulong span, global const ulong *totals) {
    local ulong room[GROUP];
    values += values_offset;
    flags += flags_offset;
    ulong start = get_group_id(0) * span, end = min(n, start + span);
    out += out_offset + earlier_spans(room, totals, 0);
#if GROUP == 1
    for (ulong i = start; i < end; i++) {
        if (flags[i]) *out++ = values[i];
    }
#else
    // Neighbours have neighbouring elements of a tile. Only for turning the flags into ranks does each have a run of it.
    local uint ranks[GROUP * RUN];
    uint id = get_local_id(0);
    for (ulong first = start; first < end; first += GROUP * RUN) {
        uint count = min(end - first, (ulong)(GROUP * RUN)), marks = 0, own = 0;
        F seen[RUN];
        T held[IS_HELD ? RUN : 1];
        #pragma unroll
        for (uint k = 0; k < RUN; k++) {
            seen[k] = k * GROUP + id < count ? (flags + first + id)[k * GROUP] : 0;
            if (IS_HELD && k * GROUP + id < count) held[k] = (values + first + id)[k * GROUP];
        }
        #pragma unroll
        for (uint k = 0; k < RUN; k++) marks |= (ranks[k * GROUP + id] = seen[k] != 0) << k;
        barrier(CLK_LOCAL_MEM_FENCE);

        #pragma unroll
        for (uint k = 0; k < RUN; k++) own |= ranks[id * RUN + k] << k;
        ulong kept;
        uint rank = group_scan(room, 0, popcount(own), &kept);
        #pragma unroll
        for (uint k = 0; k < RUN; k++) {
            ranks[id * RUN + k] = rank;
            rank += own >> k & 1;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (uint k = 0; k < RUN; k++) {
            if (marks >> k & 1) out[ranks[k * GROUP + id]] = IS_HELD ? held[k] : (values + first + id)[k * GROUP];
        }
        out += kept;
    }
#endif
}
