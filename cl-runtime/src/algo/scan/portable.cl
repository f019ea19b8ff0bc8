typedef Total T;
#include "../include/operator.h"
#include "../include/earlier.h"

// The elements that a CPU reads before it writes any, so that it can store them as vectors.
#define BLOCK (sizeof(T) < 64 ? 64 / sizeof(T) : 1)

// Each work-group scans `span` elements of `x` into `y`, or those of `y` if it `is_in_place`.
// `totals` has the fold of each span but the last.
kernel void scan(global const T *x, ulong x_offset, global T *y, ulong y_offset, uint is_in_place,
                 ulong n, ulong span, global const T *given, global const T *totals) {
    y += y_offset;
    x = is_in_place ? y : x + x_offset;
    ulong start = get_group_id(0) * span, end = min(n, start + span);
    local T room[GROUP];
    T none = identity(given), carry = earlier_spans(room, totals, none);
#if GROUP == 1
    // Each run is scanned by itself. Floats would lose much if each were added to a large sum.
    T runs = none;
    for (ulong run = start; run < end; run += 4096) {
        T before = combine(carry, runs), own = none;
        ulong i = run, to = min(end, run + 4096);
        for (; i + BLOCK <= to; i += BLOCK) {
            T folds[BLOCK + 1];
            folds[0] = own;
            #pragma unroll
            for (uint k = 0; k < BLOCK; k++) folds[k + 1] = own = combine(own, x[i + k]);
            #pragma unroll
            for (uint k = 0; k < BLOCK; k++) y[i + k] = combine(before, folds[k + IS_INCLUSIVE]);
        }
        for (; i < to; i++) {
            T next = combine(own, x[i]);
            y[i] = combine(before, IS_INCLUSIVE ? next : own);
            own = next;
        }
        runs = combine(runs, own);
    }
#else
    // Neighbours move neighbouring elements to and from the tile, where each has a run of its own.
    local T tile[GROUP * RUN];
    uint id = get_local_id(0);
    for (ulong first = start; first < end; first += GROUP * RUN) {
        uint count = min(end - first, (ulong)(GROUP * RUN));
        T held[RUN];
        #pragma unroll
        for (uint k = 0; k < RUN; k++) held[k] = k * GROUP + id < count ? (x + first + id)[k * GROUP] : none;
        #pragma unroll
        for (uint k = 0; k < RUN; k++) tile[k * GROUP + id] = held[k];
        barrier(CLK_LOCAL_MEM_FENCE);

        T own = none;
        for (uint k = 0; k < RUN; k++) own = combine(own, tile[id * RUN + k]);
        T before = group_scan(room, carry, own, &carry);
        for (uint k = 0; k < RUN; k++) {
            T next = combine(before, tile[id * RUN + k]);
            tile[id * RUN + k] = IS_INCLUSIVE ? next : before;
            before = next;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (uint k = 0; k < RUN; k++) {
            if (k * GROUP + id < count) (y + first + id)[k * GROUP] = tile[k * GROUP + id];
        }
    }
#endif
}
