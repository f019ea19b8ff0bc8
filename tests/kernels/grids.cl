// Each work-item writes its global id, and the size of its group, at its place in the grid.
void note(global uint4 *out) {
    size_t index = 0;
    for (int d = 2; d >= 0; d--) index = index * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    uint group = get_local_size(0) * get_local_size(1) * get_local_size(2);
    out[index] = (uint4)(get_global_id(0), get_global_id(1), get_global_id(2), group);
}

kernel void ids(global uint4 *out) { note(out); }

kernel __attribute__((reqd_work_group_size(4, 2, 1))) void ids_in_tiles(global uint4 *out) { note(out); }

kernel void idle() {}
