// One pass of a radix sort, on the digit of BITS bits at `shift`.
//
// Each work-group takes `span` keys. It has an entry in `counts` for each digit, and those of one
// digit stand together. So their exclusive scan is where each work-group's keys go.
#include "key.h"

#define Total uint
uint combine(uint a, uint b) { return a + b; }
#include "../include/group.h"

#define BINS (1 << BITS)
#define TILE (GROUP * RUN)
#define BATCH 32

uint digit(K key, uint shift) { return (uint)(ordered(key) >> shift) % BINS; }

kernel void count_digits(global const K *keys, ulong n, ulong span, uint shift, global ulong *counts) {
    local uint seen[BINS][GROUP];
    ulong group = get_group_id(0), start = group * span, end = min(n, start + span);
    uint id = get_local_id(0);
    for (uint bin = 0; bin < BINS; bin++) seen[bin][id] = 0;
    for (ulong i = start + id; i < end; i += GROUP) seen[digit(keys[i], shift)][id]++;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = id; bin < BINS; bin += GROUP) {
        ulong total = 0;
        // Each starts in another bank.
        for (uint other = 0; other < GROUP; other++) total += seen[bin][(other + id) % GROUP];
        counts[bin * get_num_groups(0) + group] = total;
    }
}

// `places` is the exclusive scan of the counts. Unless HAS_VALUES, it touches no values.
kernel void distribute(global const K *keys, ulong keys_offset,
                       global K *keys_out, ulong keys_out_offset,
                       global const V *values, ulong values_offset,
                       global V *values_out, ulong values_out_offset,
                       ulong n, ulong span, uint shift, global const ulong *places) {
    ulong group = get_group_id(0), start = group * span, end = min(n, start + span);
    keys += keys_offset;
    keys_out += keys_out_offset;
#if GROUP == 1
    // Keys leave in batches. Evenly spread ones have places a power of two apart, which would
    // evict each other from the cache at every write.
    K batches[BINS][BATCH];
    ulong next[BINS];
    uint held[BINS] = {0};
    for (uint bin = 0; bin < BINS; bin++) next[bin] = places[bin * get_num_groups(0) + group];
    for (ulong i = start; i < end; i++) {
        K key = keys[i];
        uint bin = digit(key, shift), slot = held[bin];
        batches[bin][slot] = key;
        held[bin] = (slot + 1) % BATCH;
        if (HAS_VALUES) values_out[values_out_offset + next[bin] + slot] = values[values_offset + i];
        if (slot + 1 == BATCH) {
            global K *to = keys_out + next[bin];
            for (uint j = 0; j < BATCH; j++) to[j] = batches[bin][j];
            next[bin] += BATCH;
        }
    }
    for (uint bin = 0; bin < BINS; bin++)
        for (uint j = 0; j < held[bin]; j++) keys_out[next[bin] + j] = batches[bin][j];
#else
    // A tile is sorted in local memory first, so that neighbours write neighbouring elements.
    local K tile[TILE];
    local ushort ranks[BINS * GROUP], sources[TILE];
    local uint room[GROUP];
    local ulong next[BINS], shifts[BINS];
    uint id = get_local_id(0);
    for (uint bin = id; bin < BINS; bin += GROUP) next[bin] = places[bin * get_num_groups(0) + group];

    for (ulong first = start; first < end; first += TILE) {
        uint count = min(end - first, (ulong)TILE), from = id * RUN, to = min(count, from + RUN);
        for (uint i = id; i < count; i += GROUP) tile[i] = keys[first + i];
        for (uint bin = 0; bin < BINS; bin++) ranks[bin * GROUP + id] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = from; i < to; i++) ranks[digit(tile[i], shift) * GROUP + id]++;
        barrier(CLK_LOCAL_MEM_FENCE);

        // The scan of all those counts is the rank of each run's first key of each digit.
        uint own = 0, all;
        for (uint i = id * BINS; i < (id + 1) * BINS; i++) own += ranks[i];
        uint rank = group_scan(room, 0, own, &all);
        for (uint i = id * BINS; i < (id + 1) * BINS; i++) {
            uint seen = ranks[i];
            ranks[i] = rank;
            rank += seen;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint bin = id; bin < BINS; bin += GROUP) {
            shifts[bin] = next[bin] - ranks[bin * GROUP];
            next[bin] = shifts[bin] + (bin + 1 < BINS ? ranks[(bin + 1) * GROUP] : count);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = from; i < to; i++) sources[ranks[digit(tile[i], shift) * GROUP + id]++] = i;
        barrier(CLK_LOCAL_MEM_FENCE);

        for (uint i = id; i < count; i += GROUP) {
            uint source = sources[i];
            ulong place = shifts[digit(tile[source], shift)] + i;
            keys_out[place] = tile[source];
            if (HAS_VALUES) values_out[values_out_offset + place] = values[values_offset + first + source];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif
}
