// A `Total` on the board, as one note for each of its words.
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
