uint items(void) { return get_global_size(0) * get_global_size(1) * get_global_size(2); }

kernel void number(global uint *out) {
    size_t place = 0;
    for (int d = get_work_dim() - 1; d >= 0; d--) place = place * get_global_size(d) + get_global_id(d);
    out[place] += place + items();
}

kernel void shifted(global uint *out) { out[get_global_id(0)] += get_global_offset(0); }

kernel void count_columns(global uint *counts) { atomic_inc(counts + get_global_id(0)); }

kernel void count_by_groups(global uint *count) {
    if (get_local_id(0) == 0) atomic_add(count, get_local_size(0));
}

kernel void tabulate(global uint *out, uint step) {
    uint table[8192], item = get_global_id(0);
    for (uint i = 0; i < 8192; i++) table[i] = item * i;
    out[item] = table[item * step % 8192];
}
