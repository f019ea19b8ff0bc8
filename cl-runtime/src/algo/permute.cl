// There is a work-item for each of `n` indices, and all of those are in range.

kernel void gather_values(global const T *values, ulong values_offset,
                          global const I *indices, ulong indices_offset,
                          global T *out, ulong out_offset, ulong n) {
    ulong i = get_global_id(0);
    if (i < n) out[out_offset + i] = values[values_offset + indices[indices_offset + i]];
}

// Of the work-items that have one index, exactly one is left as its owner.
kernel void claim_places(global const I *indices, ulong indices_offset, global uint *owners, ulong n) {
    ulong i = get_global_id(0);
    if (i < n) atomic_xchg(&owners[indices[indices_offset + i]], (uint)i);
}

// Only the owner of an index writes its value, so that the value arrives whole.
kernel void scatter_values(global const T *values, ulong values_offset,
                           global const I *indices, ulong indices_offset,
                           global T *out, ulong out_offset, global const uint *owners, ulong n) {
    ulong i = get_global_id(0);
    if (i >= n) return;
    I index = indices[indices_offset + i];
    if (owners[index] == i) out[out_offset + index] = values[values_offset + i];
}

// A value of one word needs no owner, because an atomic writes it whole.
kernel void scatter_words(global const T *values, ulong values_offset,
                          global const I *indices, ulong indices_offset,
                          global T *out, ulong out_offset, ulong n) {
    ulong i = get_global_id(0);
    if (i >= n) return;
    out += out_offset + indices[indices_offset + i];
    atomic_xchg((global uint *)out, *(global const uint *)(values + values_offset + i));
}
