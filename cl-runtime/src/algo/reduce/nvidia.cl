// A reduction in one launch, for an operator that commutes.
typedef Element T;
#include "../include/operator.h"
#include "../include/packet.h"
#include "../include/posted_total.h"

Total lift(T x) { return LIFT; }

// The fold of the work-group's values. Only its first warp gets it.
Total group_total(local Total *room, Total own, Total none) {
    own = warp_total(own);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane_id() == 0) room[warp_id()] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    return warp_total(lane_id() < WARPS ? room[lane_id()] : none);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void reduce(global const T *x, ulong x_offset, ulong n, global ulong *board, uint epoch,
            global Total *result) {
    local Total room[WARPS];
    x += x_offset;
    ulong id = get_global_id(0), head = min(n, (ulong)to_packet(x));
    ulong packets = (n - head) / PER_PACKET, tail = head + packets * PER_PACKET;
    global const uint4 *wide = (global const uint4 *)(x + head);

    Total none = identity(0), own = none;
    if (id < head) own = lift(x[id]);
    if (tail + id < n) own = combine(own, lift(x[tail + id]));
    for (ulong first = get_group_id(0) * GROUP * LOADS + get_local_id(0); first < packets;
         first += get_global_size(0) * LOADS) {
        // All loads are under way before the first is needed.
        PACKET loaded[LOADS];
        #pragma unroll
        for (uint k = 0; k < LOADS; k++) loaded[k].wide = wide[min(first + k * GROUP, packets - 1)];
        #pragma unroll
        for (uint k = 0; k < LOADS; k++) {
            if (first + k * GROUP >= packets) break;
            #pragma unroll
            for (uint i = 0; i < PER_PACKET; i++) own = combine(own, lift(loaded[k].items[i]));
        }
    }
    own = group_total(room, own, none);

    // The last work-group collects the totals of the others.
    uint last = get_num_groups(0) - 1;
    if (get_group_id(0) < last) {
        if (get_local_id(0) == 0) post_total(board, get_group_id(0), epoch, false, own);
        return;
    }
    if (get_local_id(0) > 0) own = none;
    for (uint group = get_local_id(0); group < last; group += GROUP) {
        bool unused;
        own = combine(own, await_total(board, group, epoch, &unused));
    }
    own = group_total(room, own, none);
    if (get_local_id(0) == 0) *result = own;
}
