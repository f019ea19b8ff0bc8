// A `Total` on the board, as one note for each of its words, and the look-back of Merrill and Garland.
#pragma once
#include "look_back.h"
#include "warp_scan.h"

// Each has a cache line to itself. Otherwise those who wait for one hold up the writing of the next.
#define LINE 16

void post_total(volatile global ulong *board, ulong group, uint epoch, bool is_prefix, Total total) {
    WORDS_OF_TOTAL both = { total };
    #pragma unroll
    for (uint w = 0; w < WORDS; w++) board[group * LINE + w] = note(epoch, is_prefix, both.words[w]);
}

// Waits for a group's total. Its words belong together once all are of one kind.
Total await_total(volatile global ulong *board, ulong group, uint epoch, bool *has_prefix) {
    WORDS_OF_TOTAL both;
    uint posted, prefixes;
    do {
        posted = prefixes = 0;
        #pragma unroll
        for (uint w = 0; w < WORDS; w++) {
            ulong seen = board[group * LINE + w];
            both.words[w] = (uint)seen;
            posted += is_posted(seen, epoch);
            prefixes += is_prefix(seen);
        }
    } while (posted < WORDS || prefixes % WORDS != 0);
    *has_prefix = prefixes > 0;
    return both.total;
}

// Posts the tile's total, and gives the fold of all tiles before it. One warp calls it.
Total look_back(global ulong *board, uint epoch, Total total, Total none) {
    long tile = get_group_id(0);
    if (lane_id() == 0) post_total(board, tile, epoch, false, total);
    Total before = none;
    for (long other = tile - WARP + lane_id();; other -= WARP) {
        bool has_prefix = true;
        Total seen = none;
        if (other >= 0) seen = await_total(board, other, epoch, &has_prefix);
        // The nearest prefix covers all that lies before it.
        uint prefixes = ballot(has_prefix);
        if (prefixes >> lane_id() > 1) seen = none;
        before = combine(warp_total(seen), before);
        if (prefixes) break;
    }
    if (lane_id() == 0) post_total(board, tile, epoch, true, combine(before, total));
    return before;
}

// Takes the warp's total, and gives the fold of all that lies before the warp, in its tile and in earlier ones.
Total before_warp(local Total *room, global ulong *board, uint epoch, Total total, Total none) {
    if (lane_id() == 0) room[warp_id()] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (warp_id() == 0) {
        Total through = warp_scan(lane_id() < WARPS ? room[lane_id()] : none);
        Total before = look_back(board, epoch, total_of_lane(through, WARP - 1), none);
        Total below = total_from_below(through, 1);
        if (lane_id() < WARPS) room[lane_id()] = lane_id() == 0 ? before : combine(before, below);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return room[warp_id()];
}
