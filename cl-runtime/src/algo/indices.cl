kernel void count_up(global I *out) {
    out[get_global_id(0)] = get_global_id(0);
}

// A binary search for each key below `count`.
kernel void find_keys(global const K *keys, ulong keys_offset, ulong n,
                      global I *offsets, ulong offsets_offset, ulong count) {
    ulong key = get_global_id(0), low = 0, high = n;
    if (key >= count) return;
    while (low < high) {
        ulong middle = low + (high - low) / 2;
        if (keys[keys_offset + middle] < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    offsets[offsets_offset + key] = low;
}
