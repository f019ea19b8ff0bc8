// A radix sort that reads the keys once for all histograms, and once for each digit: Adinets and
// Merrill, "Onesweep: A Faster Least Significant Digit Radix Sort for GPUs", 2022.
//
// In each pass a work-group sorts one tile by the digit in local memory, and learns from the notes
// of the tiles before it where each digit's keys go. A warp holds ITEMS rows of the tile, and each
// lane one key of each row.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#include "key.h"

#define T K
#include "../include/packet.h"
#define Total ulong
ulong combine(ulong a, ulong b) { return a + b; }
#include "../include/look_back.h"
#include "../include/warp_scan.h"

#define PASSES sizeof(K)
#define TILE (GROUP * ITEMS)
// Small values pass through local memory as the keys do. SLOT is the bytes that either takes there.
#define IS_STAGED (VALUE_BYTES > 0 && VALUE_BYTES <= SLOT)

// A byte of an ordered key.
uint digit(K bits, uint pass) {
    uint word = pass < 4 ? bits : bits >> (KEY_BITS - 32), byte;
    asm("prmt.b32 %0, %1, 0, %2;" : "=r"(byte) : "r"(word), "r"(0x4440 + pass % 4));
    return byte;
}

void count_key(local uint *seen, K key) {
    #pragma unroll
    for (uint pass = 0; pass < PASSES; pass++) {
        atomic_inc(&seen[pass * BINS + digit(ordered(key), pass)]);
    }
}

// Adds to `histograms` how many keys have each digit in each pass.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void count_digits(global const K *keys, ulong keys_offset, ulong n, global ulong *histograms) {
    local uint seen[PASSES * BINS];
    for (uint i = get_local_id(0); i < PASSES * BINS; i += GROUP) seen[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    keys += keys_offset;
    ulong id = get_global_id(0), head = min(n, (ulong)to_packet(keys));
    ulong packets = (n - head) / PER_PACKET, tail = head + packets * PER_PACKET;
    if (id < head) count_key(seen, keys[id]);
    if (tail + id < n) count_key(seen, keys[tail + id]);
    global const uint4 *wide = (global const uint4 *)(keys + head);
    PACKET next;
    if (id < packets) next.wide = wide[id];
    for (ulong p = id; p < packets; p += get_global_size(0)) {
        PACKET packet;
        packet.wide = next.wide;
        if (p + get_global_size(0) < packets) next.wide = wide[p + get_global_size(0)];
        #pragma unroll
        for (uint i = 0; i < PER_PACKET; i++) count_key(seen, packet.items[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < PASSES * BINS; i += GROUP) {
        if (seen[i]) atom_add(&histograms[i], (ulong)seen[i]);
    }
}

// The lanes that have the same digit as this one. On random digits `match.any` is slower.
uint peers_of(uint digit) {
    uint peers = ~0u;
    #pragma unroll
    for (uint bit = 1; bit < BINS; bit *= 2) {
        uint same;
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0;"
                     "  vote.sync.ballot.b32 %0, p, -1; @!p xor.b32 %0, %0, -1; }"
                     : "=r"(same) : "r"(digit & bit));
        peers &= same;
    }
    return peers;
}

// Takes the next place for a digit. Lower lanes get lower places.
uint take_place(local uint *next, uint digit) {
    uint peers = peers_of(digit), first = 0;
    uint below = popcount(peers & ((1u << lane_id()) - 1)), leader = 31 - clz(peers);
    if (lane_id() == leader) first = atomic_add(&next[digit], below + 1);
    return word_of_lane(first, leader) + below;
}

// Where a rank lies in local memory. Keys that are nearly sorted have evenly spaced ranks, which
// would otherwise all fall in one bank.
uint slot(uint rank) { return rank + rank / WARP; }

// Starts to bring so many bytes into the L2 cache, a line for each work-item in turn.
void warm(global const void *start, uint bytes) {
    #pragma unroll
    for (uint at = 0; at < bytes; at += GROUP * 128) {
        uint own = at + get_local_id(0) * 128;
        if (own < bytes) asm volatile("prefetch.global.L2 [%0];" :: "l"((global const char *)start + own));
    }
}

// Hides a value from the compiler, which would otherwise spend registers on remembering its parts.
uint pinned(uint word) {
    asm volatile("" : "+r"(word));
    return word;
}

// How many earlier tiles' notes are read at once.
#define WINDOW 4

// Where the tile's first key of one digit goes. `notes` is its own entry for that digit.
ulong look_back(volatile global ulong *notes, uint epoch) {
    ulong before = 0;
    for (uint left = get_group_id(0);; left -= WINDOW, notes -= WINDOW * BINS) {
        ulong seen[WINDOW];
        #pragma unroll
        for (uint k = 0; k < WINDOW; k++) seen[k] = *(notes - min(k + 1, left) * BINS);
        #pragma unroll
        for (uint k = 0; k < WINDOW; k++) {
            while (!is_posted(seen[k], epoch)) seen[k] = *(notes - (k + 1) * BINS);
            before += payload(seen[k]);
            if (is_prefix(seen[k])) return before;
        }
    }
}

// Moves the keys, and their values if VALUE_BYTES is not 0, into the order of one digit.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void sweep(global const K *keys, ulong keys_offset, global K *keys_out, ulong keys_out_offset,
           global const V *values, ulong values_offset, global V *values_out, ulong values_out_offset,
           ulong n, uint pass, global const ulong *histograms, global ulong *board, uint epoch) {
    local uint4 room[(TILE + TILE / WARP) * SLOT / 16 + 1];
    // For each warp and digit: first a count, and then the rank in the tile of its next such key.
    local uint next[WARPS][BINS];
    // What turns the rank of a key with this digit into its place in the output.
    local ulong shifts[BINS];
    local ulong warp_totals[WARPS];
    local K *tile = (local K *)room;
    ulong start = get_group_id(0) * TILE;
    uint count = min(n - start, (ulong)TILE), id = get_local_id(0);
    uint own = warp_id() * WARP * ITEMS + lane_id();
    bool is_full = count == TILE;
    keys += keys_offset + start;
    values += values_offset + start;

    // The last tile is filled up with keys that sort last.
    K held[ITEMS];
    if (is_full) {
        #pragma unroll
        for (uint i = 0; i < ITEMS; i++) held[i] = ordered((keys + own)[i * WARP]);
    } else {
        #pragma unroll
        for (uint i = 0; i < ITEMS; i++) {
            held[i] = own + i * WARP < count ? ordered((keys + own)[i * WARP]) : ~(K)0;
        }
    }
    // The values are needed once the keys are ranked, and a tile AHEAD of this one is about to start.
    if (IS_STAGED && is_full) warm(values, TILE * VALUE_BYTES);
    if (AHEAD && start + (AHEAD + 1) * TILE <= n) warm(keys + AHEAD * TILE, TILE * sizeof(K));
    local uint *own_next = next[warp_id()];
    #pragma unroll
    for (uint bin = 0; bin < BINS; bin += WARP) own_next[bin + lane_id()] = 0;
    warp_barrier();
    #pragma unroll
    for (uint i = 0; i < ITEMS; i++) atomic_inc(&own_next[digit(held[i], pass)]);
    barrier(CLK_LOCAL_MEM_FENCE);

    // Now a work-item stands for a digit. One scan serves the tile's counts, in the low 16 bits,
    // and in the first tile the histogram above them.
    volatile global ulong *notes = board + get_group_id(0) * BINS + id;
    bool is_first = get_group_id(0) == 0;
    uint total = 0;
    ulong before = 0;
    if (id < BINS) {
        #pragma unroll
        for (uint warp = 0; warp < WARPS; warp++) total += next[warp][id];
        if (!is_first) *notes = note(epoch, false, total);
        ulong both = total + (is_first ? histograms[pass * BINS + id] << 16 : 0);
        ulong through = warp_scan(both);
        if (lane_id() == WARP - 1) warp_totals[warp_id()] = through;
        before = through - both;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < BINS) {
        for (uint warp = 0; warp < warp_id(); warp++) before += warp_totals[warp];
        uint rank = (ushort)before;
        shifts[id] = (before >> 16) - rank;
        if (is_first) *notes = note(epoch, true, (before >> 16) + total);
        #pragma unroll
        for (uint warp = 0; warp < WARPS; warp++) {
            uint seen = next[warp][id];
            next[warp][id] = rank;
            rank += seen;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // The values will need each key's rank and each rank's digit, which are packed to save registers.
    uint ranks[(ITEMS + 1) / 2] = { 0 };
    #define RANK(i) (ushort)(ranks[(i) / 2] >> (i) % 2 * 16)
    pass = pinned(pass);
    #pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        uint rank = take_place(own_next, digit(held[i], pass));
        tile[slot(rank)] = held[i];
        if (VALUE_BYTES > 0) ranks[i / 2] = pinned(ranks[i / 2] | rank << i % 2 * 16);
    }

    // The values arrive during the look-back.
    V carried[IS_STAGED ? ITEMS : 1];
    if (IS_STAGED && is_full) {
        #pragma unroll
        for (uint i = 0; i < ITEMS; i++) carried[i] = (values + own)[i * WARP];
    }
    if (id < BINS && !is_first) {
        ulong place = look_back(notes, epoch);
        *notes = note(epoch, true, place + total);
        shifts[id] += place;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint digits[(ITEMS + 3) / 4] = { 0 };
    int left = count - id;
    keys_out += keys_out_offset + id;
    #pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        K bits = tile[slot(id) + i * slot(GROUP)];
        uint bin = digit(bits, pass);
        if (i * GROUP < left) (keys_out + shifts[bin])[i * GROUP] = original(bits);
        if (IS_STAGED) digits[i / 4] = pinned(digits[i / 4] | bin << i % 4 * 8);
    }

    values_out += values_out_offset;
    if (IS_STAGED && is_full) {
        local V *staged = (local V *)room;
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (uint i = 0; i < ITEMS; i++) staged[slot(RANK(i))] = carried[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (uint i = 0; i < ITEMS; i++) {
            uchar bin = digits[i / 4] >> i % 4 * 8;
            (values_out + id + shifts[bin])[i * GROUP] = staged[slot(id) + i * slot(GROUP)];
        }
    } else if (VALUE_BYTES > 0) {
        // A large value fills a memory transaction by itself.
        #pragma unroll
        for (uint i = 0; i < ITEMS; i++) {
            if (own + i * WARP >= count) break;
            values_out[shifts[digit(tile[slot(RANK(i))], pass)] + RANK(i)] = values[own + i * WARP];
        }
    }
}
