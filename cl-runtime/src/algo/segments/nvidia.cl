// Collects in one pass: the values whose flag is set, the first key of each run, or those keys with the fold of each run.
//
// A work-group takes one tile, and keeps it in registers. A warp has ITEMS rows of it, and each lane one element of each
// row. A *head* is an element that is flagged, or that starts a run. The decoupled look-back counts those before the tile.
typedef Element T;

#if FOLDS
#pragma clang diagnostic error "-Wreturn-type"
T operate(T a, T b) { OPERATE }

// How many heads some elements have, and the fold of their values from the last head on.
typedef struct { uint heads; T value; } Total;
#define HEADS(total) (total).heads

Total combine(Total a, Total b) {
    if (b.heads == 0) b.value = operate(a.value, b.value);
    b.heads += a.heads;
    return b;
}
#else
typedef uint Total;
#define HEADS(total) (total)
uint combine(uint a, uint b) { return a + b; }
#endif

#include "../include/posted_total.h"

#define TILE (GROUP * ITEMS)

// Gives `to` the `value` of another lane, by `word_of_lane` or `word_from_below`.
#define EXCHANGE(Type, to, value, shuffle, lane) { \
    union { Type whole; uint words[(sizeof(Type) + 3) / 4]; } both = { value }; \
    _Pragma("unroll") for (uint w = 0; w < (sizeof(Type) + 3) / 4; w++) both.words[w] = shuffle(both.words[w], lane); \
    to = both.whole; \
}

// Without `out_keys`, the keys are flags. Unless it `writes`, it only counts.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void collect(global const K *keys, ulong keys_offset, global K *out_keys, ulong out_keys_offset,
             global const T *values, ulong values_offset, global T *out, ulong out_offset, uint n,
             global const T *given, uint writes, global ulong *board, uint epoch, global uint *count) {
    local Total room[WARPS];
    const uint start = get_group_id(0) * TILE, own = warp_id() * WARP * ITEMS + lane_id();
    const int left = (int)min(n - start, (uint)TILE) - (int)own;
    const uint lower_lanes = (1u << lane_id()) - 1;
    keys += keys_offset + start + own;
    values += values_offset + start + own;
#if FOLDS
    const T identity = IDENTITY;
    const Total none = { 0, identity };
#else
    const Total none = 0;
#endif

    K held[ITEMS], last = 0;
    T carried[HAS_VALUES ? ITEMS : 1];
    #pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        held[k] = k * WARP < left ? keys[k * WARP] : 0;
#if FOLDS
        carried[k] = identity;
#endif
        if (HAS_VALUES && k * WARP < left) carried[k] = values[k * WARP];
    }
    if (HAS_KEYS && lane_id() == WARP - 1 && start + own >= WARP && left > -WARP) last = keys[-WARP];

    Total total = none;
    uint marks = 0;
    #pragma unroll
    for (int k = 0; k < ITEMS; k++) {
#if HAS_KEYS
        // The last lane hands the first its key of the row before.
        K previous;
        EXCHANGE(K, previous, lane_id() == WARP - 1 ? last : held[k], word_of_lane, lane_id() - 1)
        last = held[k];
        const bool is_head = k * WARP < left && (held[k] != previous || (k == 0 && start + own == 0));
#else
        const bool is_head = held[k] != 0;
#endif
        const uint heads = ballot(is_head);
        marks |= (uint)is_head << k;
        HEADS(total) += popcount(heads);
#if FOLDS
        // Each element gets the fold of those before it, back to the nearest head or to the warp's first element.
        const uint behind = clz(heads << (WARP - 1 - lane_id()));
        T through = carried[k], other;
        #pragma unroll
        for (uint distance = 1; distance < WARP; distance *= 2) {
            EXCHANGE(T, other, through, word_from_below, distance)
            if (min(behind, lane_id()) >= distance) through = operate(other, through);
        }
        if (behind == WARP) through = operate(total.value, through);
        EXCHANGE(T, other, through, word_from_below, 1)
        carried[k] = lane_id() == 0 ? total.value : other;
        EXCHANGE(T, total.value, through, word_of_lane, WARP - 1)
#endif
    }

    const Total before = before_warp(room, board, epoch, total, none);
    out_keys += out_keys_offset;
    out += out_offset;
    if (get_global_id(0) == get_global_size(0) - 1) {
        const Total all = combine(before, total);
        *count = HEADS(all);
#if FOLDS
        if (writes) out[all.heads - 1] = all.value;
#endif
    }
    if (!writes) return;
    uint place = HEADS(before);
    #pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const bool is_head = marks >> k & 1;
        const uint heads = ballot(is_head), at = place + popcount(heads & lower_lanes);
        place += popcount(heads);
        if (HAS_KEYS && is_head) out_keys[at] = held[k];
#if FOLDS
        // A head ends the run before it.
        if (is_head && at > 0) out[at - 1] = at == before.heads ? operate(before.value, carried[k]) : carried[k];
#else
        if (HAS_VALUES && is_head) out[at] = carried[k];
#endif
    }
}
