// One pass of a radix sort on any GPU, on the byte at `shift`. A work-group takes `span` keys.
//
// It has an entry in `counts` for each digit, and those of one digit stand together. So their exclusive scan is where
// each work-group's keys go.
#include "key.h"

#define Total uint
uint combine(uint a, uint b) { return a + b; }
#include "../include/group.h"

// The keys that a work-item loads at once for counting.
#define AT_ONCE 8

kernel void count_digits(global const K *keys, ulong n, ulong span, uint shift, global ulong *counts) {
    local uint seen[BINS];
    const ulong group = get_group_id(0), end = min(n, (group + 1) * span);
    const uint id = get_local_id(0);
    for (uint bin = id; bin < BINS; bin += GROUP) seen[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong i = group * span + id;
    for (; i + (AT_ONCE - 1) * GROUP < end; i += AT_ONCE * GROUP) {
        K held[AT_ONCE];
        #pragma unroll
        for (uint k = 0; k < AT_ONCE; k++) held[k] = keys[i + k * GROUP];
        #pragma unroll
        for (uint k = 0; k < AT_ONCE; k++) atomic_inc(&seen[digit_at(ordered(held[k]), shift)]);
    }
    for (; i < end; i += GROUP) atomic_inc(&seen[digit_at(ordered(keys[i]), shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = id; bin < BINS; bin += GROUP) counts[bin * get_num_groups(0) + group] = seen[bin];
}

// A tile is sorted in local memory first, so that neighbours write neighbouring elements. A team of work-items has RUN
// rows of the tile, and each member one key of each row.
#define TILE (GROUP * RUN)
#define TEAM (GROUP < 16 ? GROUP : 16)
#define TEAMS (GROUP / TEAM)
// The digits whose counts one work-item adds up.
#define OWN_BINS (BINS / GROUP)
// Small values pass through local memory as the keys do. SLOT is the bytes that either takes there.
#define IS_STAGED (VALUE_BYTES > 0 && VALUE_BYTES <= SLOT)
#define EACH_OF(k, count) _Pragma("unroll") for (uint k = 0; k < (count); k++)

// `places` is the exclusive scan of the counts. Unless it has VALUE_BYTES, it touches no values.
kernel void distribute(global const K *keys, ulong keys_offset,
                       global K *keys_out, ulong keys_out_offset,
                       global const V *values, ulong values_offset,
                       global V *values_out, ulong values_out_offset,
                       ulong n, ulong span, uint shift, global const ulong *places) {
    // In turn: a tally for each team and digit, the sorted keys, and their values.
    local uint4 room[(TEAMS * BINS * 4 > TILE * SLOT ? TEAMS * BINS * 4 : TILE * SLOT) / 16 + 1];
    local uint sums[GROUP];
    // What turns the rank of a key with this digit into its place in the output.
    local ulong shifts[BINS];
    const uint id = get_local_id(0), member = id % TEAM, own = id / TEAM * TEAM * RUN + member;
    local uint *tallies = (local uint *)room, *team_tallies = tallies + id / TEAM * BINS;
    local K *tile = (local K *)room;
    const ulong group = get_group_id(0), end = min(n, (group + 1) * span);
    ulong next[OWN_BINS];
    for (uint k = 0; k < OWN_BINS; k++) next[k] = places[(id * OWN_BINS + k) * get_num_groups(0) + group];

    for (ulong first = group * span; first < end; first += TILE) {
        const uint count = min(end - first, (ulong)TILE);
        // The last tile is filled up with keys that sort last.
        K held[RUN];
        EACH_OF(k, RUN) held[k] = own + k * TEAM < count ? ordered((keys + keys_offset + first + own)[k * TEAM]) : ~(K)0;
        for (uint k = 0; k < TEAMS * BINS / 4 / GROUP; k++) room[k * GROUP + id] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);

        // Each key adds 1 to the low half of its digit's tally, and its member's bit to the high half. So what a row adds
        // to the high half tells which members have that digit, with no sub-group function.
        uint ranks[RUN], before = 0;
        EACH_OF(k, RUN) {
            local uint *tally = team_tallies + digit_at(held[k], shift);
            atomic_add(tally, (0x10000u << member) + 1);
            barrier(CLK_LOCAL_MEM_FENCE);
            ranks[k] = (before & 0xFFFF) + popcount((*tally - before) & ((0x10000u << member) - 0x10000u));
            if (k + 1 < RUN) before = team_tallies[digit_at(held[k + 1 < RUN ? k + 1 : k], shift)];
            barrier(CLK_LOCAL_MEM_FENCE);
        }

        // Each tally becomes the rank in the tile of its team's first key with its digit.
        uint total = 0, all;
        for (uint k = 0; k < OWN_BINS; k++) {
            EACH_OF(team, TEAMS) total += tallies[team * BINS + id * OWN_BINS + k];
        }
        uint rank = group_scan(sums, 0, total & 0xFFFF, &all);
        for (uint k = 0; k < OWN_BINS; k++) {
            const uint bin = id * OWN_BINS + k;
            const ulong apart = shifts[bin] = next[k] - rank;
            EACH_OF(team, TEAMS) {
                const uint seen = tallies[team * BINS + bin] & 0xFFFF;
                tallies[team * BINS + bin] = rank;
                rank += seen;
            }
            next[k] = apart + rank;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_OF(k, RUN) ranks[k] += team_tallies[digit_at(held[k], shift)];
        barrier(CLK_LOCAL_MEM_FENCE);

        EACH_OF(k, RUN) tile[ranks[k]] = held[k];
        global const V *own_values = values + values_offset + first + own;
#if IS_STAGED
        V carried[RUN];
        EACH_OF(k, RUN) if (own + k * TEAM < count) carried[k] = own_values[k * TEAM];
#elif VALUE_BYTES > 0
        // A large value fills a memory transaction by itself.
        EACH_OF(k, RUN) {
            if (own + k * TEAM < count) values_out[values_out_offset + shifts[digit_at(held[k], shift)] + ranks[k]] = own_values[k * TEAM];
        }
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
        uint digits[(RUN + 3) / 4] = { 0 };
        EACH_OF(k, RUN) {
            const K bits = tile[k * GROUP + id];
            const uint bin = digit_at(bits, shift);
            if (k * GROUP + id < count) (keys_out + keys_out_offset + id + shifts[bin])[k * GROUP] = original(bits);
            digits[k / 4] |= bin << k % 4 * 8;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#if IS_STAGED
        local V *staged = (local V *)room;
        EACH_OF(k, RUN) if (own + k * TEAM < count) staged[ranks[k]] = carried[k];
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_OF(k, RUN) {
            const uchar bin = digits[k / 4] >> k % 4 * 8;
            if (k * GROUP + id < count) (values_out + values_out_offset + id + shifts[bin])[k * GROUP] = staged[k * GROUP + id];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
}
