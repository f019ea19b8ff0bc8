#define Total uint
uint combine(uint a, uint b) { return a + b; }
#include "include/group.h"

// Each work-group copies the flagged ones of `span` values. `totals` is the inclusive scan of how
// many that is, and `out` has room for all.
kernel void keep_flagged(global const T *values, ulong values_offset,
                         global const F *flags, ulong flags_offset,
                         global T *out, ulong out_offset,
                         ulong n, ulong span, global const ulong *totals) {
    values += values_offset;
    flags += flags_offset;
    ulong group = get_group_id(0), start = group * span, end = min(n, start + span);
    out += out_offset + (group > 0 ? totals[group - 1] : 0);
#if GROUP == 1
    for (ulong i = start; i < end; i++) {
        if (flags[i]) *out++ = values[i];
    }
#else
    local uint room[GROUP];
    local ushort sources[GROUP * RUN];
    uint id = get_local_id(0);
    for (ulong first = start; first < end; first += GROUP * RUN) {
        uint from = id * RUN, to = min(end - first, (ulong)from + RUN), own = 0, kept;
        for (uint i = from; i < to; i++) own += flags[first + i] != 0;
        uint rank = group_scan(room, 0, own, &kept);
        for (uint i = from; i < to; i++) {
            if (flags[first + i]) sources[rank++] = i;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = id; i < kept; i += GROUP) out[i] = values[first + sources[i]];
        out += kept;
    }
#endif
}
