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

// The order of `sort`, in which both zeros are equal: a NaN lies at the end that its sign points to.
// The conditional makes a float of an integer, and leaves a NaN as it is.
#define AS_REAL(x) (true ? (x) : 0.0f)
int end_of(K x) { return !isnan(AS_REAL(x)) ? 0 : signbit(AS_REAL(x)) ? -1 : 1; }
bool is_before(K a, K b) { return a < b || end_of(a) < end_of(b); }

kernel void find_places(global const K *sorted, ulong n, global const K *values, global I *places, uint is_right) {
    const ulong id = get_global_id(0);
    const K value = values[id];
    ulong low = 0, high = n;
    while (low < high) {
        // The `min` changes nothing, and lets the index be proved.
        const ulong middle = min(low + (high - low) / 2, n - 1);
        if (is_right ? !is_before(value, sorted[middle]) : is_before(sorted[middle], value)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    places[id] = low;
}
