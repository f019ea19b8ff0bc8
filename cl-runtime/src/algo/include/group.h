// What the GROUP work-items of a work-group do together, with nothing but barriers.
// It needs a type `Total` and a function `combine`.
#pragma once

// The fold of `start` and the values of the work-items before this one. `all` gets the fold of
// `start` and everyone's.
Total group_scan(local Total *room, Total start, Total own, Total *all) {
    uint id = get_local_id(0);
    room[id] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = 1; distance < GROUP; distance *= 2) {
        if (id >= distance) own = combine(room[id - distance], own);
        barrier(CLK_LOCAL_MEM_FENCE);
        room[id] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    Total before = start;
    if (id > 0) before = combine(start, room[id - 1]);
    *all = combine(start, room[GROUP - 1]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return before;
}
