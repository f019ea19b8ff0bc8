typedef Total T;
#include "../include/operator.h"
#include "../include/group.h"

// Each work-group scans `span` elements of `x` into `y`, or those of `y` if there is no `x`.
// `totals` is the inclusive scan of the spans' totals.
kernel void scan(global const T *x, ulong x_offset, global T *y, ulong y_offset, ulong n, ulong span,
                 uint is_inclusive, global const T *given, global const T *totals) {
    y += y_offset;
    x = x ? x + x_offset : y;
    ulong group = get_group_id(0), start = group * span, end = min(n, start + span);
    T none = identity(given), carry = none;
    if (group > 0) carry = totals[group - 1];
#if GROUP == 1
    // Each run is scanned by itself. Floats would lose much if each were added to a large sum.
    T runs = none;
    for (ulong run = start; run < end; run += 4096) {
        T before = combine(carry, runs), own = none;
        for (ulong i = run, to = min(end, run + 4096); i < to; i++) {
            T next = combine(own, x[i]);
            y[i] = combine(before, is_inclusive ? next : own);
            own = next;
        }
        runs = combine(runs, own);
    }
#else
    // Neighbours move neighbouring elements to and from the tile, where each has a run of its own.
    local T tile[GROUP * RUN], room[GROUP];
    uint id = get_local_id(0);
    for (ulong first = start; first < end; first += GROUP * RUN) {
        uint count = min(end - first, (ulong)(GROUP * RUN));
        uint from = id * RUN, to = min(count, from + RUN);
        for (uint i = id; i < count; i += GROUP) tile[i] = x[first + i];
        barrier(CLK_LOCAL_MEM_FENCE);

        T own = none;
        for (uint i = from; i < to; i++) own = combine(own, tile[i]);
        T before = group_scan(room, carry, own, &carry);
        for (uint i = from; i < to; i++) {
            T next = combine(before, tile[i]);
            if (is_inclusive) before = next;
            tile[i] = before;
            before = next;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = id; i < count; i += GROUP) y[first + i] = tile[i];
    }
#endif
}
