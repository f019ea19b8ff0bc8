// Scans across a warp. It needs a type `Total` and a function `combine`.
#pragma once
#include "warp.h"

#define WORDS ((sizeof(Total) + 3) / 4)

// Lanes exchange 32 bits at a time.
#define WORDS_OF_TOTAL union { Total total; uint words[WORDS]; }

Total total_of_lane(Total total, uint lane) {
    WORDS_OF_TOTAL both = { total };
    #pragma unroll
    for (uint w = 0; w < WORDS; w++) both.words[w] = word_of_lane(both.words[w], lane);
    return both.total;
}

Total total_from_below(Total total, uint distance) {
    WORDS_OF_TOTAL both = { total };
    #pragma unroll
    for (uint w = 0; w < WORDS; w++) both.words[w] = word_from_below(both.words[w], distance);
    return both.total;
}

// The fold of the values of this lane and those below it.
Total warp_scan(Total own) {
    #pragma unroll
    for (uint distance = 1; distance < WARP; distance *= 2) {
        Total below = total_from_below(own, distance);
        if (lane_id() >= distance) own = combine(below, own);
    }
    return own;
}

Total warp_total(Total own) { return total_of_lane(warp_scan(own), WARP - 1); }
