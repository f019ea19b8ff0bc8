// One pass of a radix sort on a CPU, on the byte at `shift`. A work-item takes `span` keys.
//
// It has an entry in `counts` for each digit, and those of one digit stand together. So their exclusive scan is where
// each work-item's keys go. If no span has `disorder`, the keys are sorted already, and the passes do nothing.
#include "key.h"

// The keys that are compared between two looks at the outcome, and those that leave together.
#define STRETCH 1024
#define BATCH 32

kernel void find_disorder(global const K *keys, ulong n, ulong span, global uint *disorder) {
    const ulong start = get_global_id(0) * span, end = min(n - 1, start + span);
    uint found = 0;
    for (ulong first = start; first < end && !found; first += STRETCH) {
        const ulong last = min(end, first + STRETCH);
        for (ulong i = first; i < last; i++) found |= ordered(keys[i]) > ordered(keys[i + 1]);
    }
    disorder[get_global_id(0)] = found;
}

bool is_sorted(global const uint *disorder) {
    uint found = 0;
    for (ulong span = 0; span < get_global_size(0); span++) found |= disorder[span];
    return !found;
}

kernel void count_span(global const K *keys, ulong n, ulong span, uint shift, global ulong *counts, global const uint *disorder) {
    if (is_sorted(disorder)) return;
    uint seen[BINS] = {0};
    const ulong id = get_global_id(0), start = id * span, end = min(n, start + span);
    for (ulong i = start; i < end; i++) seen[digit_at(ordered(keys[i]), shift)]++;
    for (uint bin = 0; bin < BINS; bin++) counts[bin * get_global_size(0) + id] = seen[bin];
}

// `places` is the exclusive scan of the counts. Unless it has VALUE_BYTES, it touches no values.
kernel void move_span(global const K *keys, ulong keys_offset,
                      global K *keys_out, ulong keys_out_offset,
                      global const V *values, ulong values_offset,
                      global V *values_out, ulong values_out_offset,
                      ulong n, ulong span, uint shift, global const ulong *places, global const uint *disorder) {
    if (is_sorted(disorder)) return;
    const ulong id = get_global_id(0), start = id * span, end = min(n, start + span);
    keys += keys_offset;
    keys_out += keys_out_offset;
    // Keys leave in batches. Evenly spread ones have places a power of two apart, which would
    // evict each other from the cache at every write.
    K batches[BINS][BATCH];
    ulong next[BINS];
    uint held[BINS] = {0};
    for (uint bin = 0; bin < BINS; bin++) next[bin] = places[bin * get_global_size(0) + id];
    for (ulong i = start; i < end; i++) {
        K key = keys[i];
        uint bin = digit_at(ordered(key), shift), slot = held[bin];
        batches[bin][slot] = key;
        held[bin] = (slot + 1) % BATCH;
        if (VALUE_BYTES > 0) values_out[values_out_offset + next[bin] + slot] = values[values_offset + i];
        if (slot + 1 == BATCH) {
            global K *to = keys_out + next[bin];
            for (uint j = 0; j < BATCH; j++) to[j] = batches[bin][j];
            next[bin] += BATCH;
        }
    }
    for (uint bin = 0; bin < BINS; bin++)
        for (uint j = 0; j < held[bin]; j++) keys_out[next[bin] + j] = batches[bin][j];
}
