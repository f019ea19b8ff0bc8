// A scan that reads each element once: Merrill and Garland, "Single-pass Parallel Prefix Scan with
// Decoupled Look-back", 2016.
//
// A work-group takes one tile, and keeps it in registers. A warp has LOADS rows of it, and each
// lane one packet of each row.
typedef Total T;
#include "../include/operator.h"
#include "../include/packet.h"
#include "../include/posted_total.h"

#define ROW (WARP * PER_PACKET)
#define TILE (WARPS * LOADS * ROW)

// Scans `x` into `y`, or `y` itself if there is no `x`.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void scan(global const T *x, ulong x_offset, global T *y, ulong y_offset, ulong n,
          global const T *given, global ulong *board, uint epoch) {
    local T room[WARPS];
    ulong start = get_group_id(0) * TILE;
    y += y_offset + start;
    x = x ? x + x_offset + start : y;
    uint count = min(n - start, (ulong)TILE), own = warp_id() * LOADS * ROW + lane_id() * PER_PACKET;
    T none = identity(given);

    PACKET rows[LOADS];
    if (count == TILE && to_packet(x) == 0) {
        #pragma unroll
        for (uint k = 0; k < LOADS; k++) rows[k].wide = *(global const uint4 *)(x + own + k * ROW);
    } else {
        #pragma unroll
        for (uint k = 0; k < LOADS; k++) {
            #pragma unroll
            for (uint i = 0; i < PER_PACKET; i++) {
                rows[k].items[i] = own + k * ROW + i < count ? x[own + k * ROW + i] : none;
            }
        }
    }

    // Each warp scans its rows as if nothing came before them.
    T carry = none;
    #pragma unroll
    for (uint k = 0; k < LOADS; k++) {
        T packet = rows[k].items[0];
        #pragma unroll
        for (uint i = 1; i < PER_PACKET; i++) packet = combine(packet, rows[k].items[i]);
        T through = combine(carry, warp_scan(packet)), before = total_from_below(through, 1);
        if (lane_id() == 0) before = carry;
        carry = total_of_lane(through, WARP - 1);
        #pragma unroll
        for (uint i = 0; i < PER_PACKET; i++) {
            T next = combine(before, rows[k].items[i]);
            rows[k].items[i] = IS_INCLUSIVE ? next : before;
            before = next;
        }
    }
    carry = before_warp(room, board, epoch, carry, none);
    #pragma unroll
    for (uint k = 0; k < LOADS; k++) {
        #pragma unroll
        for (uint i = 0; i < PER_PACKET; i++) rows[k].items[i] = combine(carry, rows[k].items[i]);
    }
    if (count == TILE && to_packet(y) == 0) {
        #pragma unroll
        for (uint k = 0; k < LOADS; k++) *(global uint4 *)(y + own + k * ROW) = rows[k].wide;
    } else {
        #pragma unroll
        for (uint k = 0; k < LOADS; k++) {
            #pragma unroll
            for (uint i = 0; i < PER_PACKET; i++) {
                if (own + k * ROW + i < count) y[own + k * ROW + i] = rows[k].items[i];
            }
        }
    }
}
