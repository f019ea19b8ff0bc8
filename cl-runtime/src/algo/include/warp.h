// What the 32 work-items of an NVIDIA warp do together. All of them must make each call.
#pragma once

#define WARP 32
#define WARPS (GROUP / WARP)

uint lane_id(void) { return get_local_id(0) % WARP; }
uint warp_id(void) { return get_local_id(0) / WARP; }

// A bit for each lane whose `condition` holds.
uint ballot(bool condition) {
    uint lanes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(lanes) : "r"((uint)condition));
    return lanes;
}

uint word_of_lane(uint word, uint lane) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
    return word;
}

// That of the lane `distance` below. A lane that has none gets its own.
uint word_from_below(uint word, uint distance) {
    asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(word) : "r"(distance));
    return word;
}

// A barrier for one warp.
void warp_barrier(void) { asm volatile("bar.warp.sync -1;" ::: "memory"); }
