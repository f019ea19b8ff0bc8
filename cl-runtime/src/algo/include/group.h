// What the GROUP work-items of a work-group do together, with nothing but barriers.
// It needs a type `Total` and a function `combine`.
#pragma once

// One work-item scans each chunk of the group's values. With an odd length, the chunks start in different banks.
#define CHUNK (GROUP > 128 ? 31 : 15)

// The fold of `start` and the values of the work-items before this one. `all` gets the fold of
// `start` and everyone's.
Total group_scan(local Total *room, Total start, Total own, Total *all) {
    const uint id = get_local_id(0), first = id * CHUNK;
    room[id] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (first < GROUP) own = room[first];
    for (uint k = 1; k < CHUNK; k++) {
        if (first + k < GROUP) room[first + k] = own = combine(own, room[first + k]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // The entry before a work-item's own has the fold of that entry's chunk so far.
    Total before = start;
    for (uint chunk = 0; chunk * CHUNK < GROUP; chunk++) {
        if (chunk == (id - 1) / CHUNK) before = start;
        start = combine(start, room[min((chunk + 1) * CHUNK, (uint)GROUP) - 1]);
    }
    if (id > 0) before = combine(before, room[id - 1]);
    *all = start;
    barrier(CLK_LOCAL_MEM_FENCE);
    return before;
}
