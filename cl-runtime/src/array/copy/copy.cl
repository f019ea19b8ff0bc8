// Copies between arrays of any strides. `Walk` and `Axis` come from Rust, and so does CONVERT, which
// makes a `To` of `x`.
#include "../convert.h"

To convert(Given x) { return CONVERT; }

// Moves `at`, a position in the source and one in the target, to the nth element of the axes from
// `first` on. Unrolled, it leaves the walk where the arguments are.
#define ADVANCE(at, walk, first, n) \
    _Pragma("unroll") for (uint k = first; k < ROOM; k++) { \
        if (k >= walk.rank) break; \
        ulong outer = k + 1 < walk.rank ? n / walk.axes[k].len : 0; \
        at += (long)(n - outer * walk.axes[k].len) * (long2)(walk.axes[k].from, walk.axes[k].to); \
        n = outer; \
    }

// Any walk. A work-item takes up to EACH elements of the innermost axis, `apart` from each other,
// so that it finds its row once for all of them.
kernel void copy_rows(global const Given *from, ulong from_offset, global To *to, ulong to_offset,
                      Walk walk, ulong apart, ulong rows) {
    ulong row = get_global_id(0) / apart, i = get_global_id(0) - row * apart;
    if (row >= rows) return;
    long2 at = (long2)(from_offset + walk.from, to_offset + walk.to);
    ADVANCE(at, walk, 1, row)
    Axis inner = walk.axes[0];
    Given held[EACH];
    #pragma unroll
    for (uint k = 0; k < EACH; k++) {
        if (i + k * apart < inner.len) held[k] = from[at.x + (long)(i + k * apart) * inner.from];
    }
    #pragma unroll
    for (uint k = 0; k < EACH; k++) {
        if (i + k * apart < inner.len) to[at.y + (long)(i + k * apart) * inner.to] = convert(held[k]);
    }
}

#define PACKET(T) struct __attribute__((aligned(PER_PACKET * sizeof(T)))) { T items[PER_PACKET]; }
typedef PACKET(Given) Read;
typedef PACKET(To) Written;

// A run of `n` packets, which starts at a whole packet on both sides. A work-item takes PACKETS.
kernel void copy_packets(global const Given *from, ulong from_offset, global To *to, ulong to_offset,
                         ulong n) {
    ulong size = get_local_size(0), first = get_group_id(0) * size * PACKETS + get_local_id(0);
    Read held[PACKETS];
    #pragma unroll
    for (uint k = 0; k < PACKETS; k++) {
        held[k] = ((global const Read *)(from + from_offset))[min(first + k * size, n - 1)];
    }
    #pragma unroll
    for (uint k = 0; k < PACKETS; k++) {
        Written converted;
        #pragma unroll
        for (uint i = 0; i < PER_PACKET; i++) converted.items[i] = convert(held[k].items[i]);
        if (first + k * size < n) ((global Written *)(to + to_offset))[first + k * size] = converted;
    }
}

// The square of a walk's first two axes that is this work-group's: where it starts in the source
// and in the target, and how many elements it has along each of the two.
#define FIND_SQUARE(at, of_a, of_b) \
    Axis a = walk.axes[0], b = walk.axes[1]; \
    ulong along_a = (a.len + SIDE - 1) / SIDE, along_b = (b.len + SIDE - 1) / SIDE, n = get_group_id(0); \
    ulong first_a = n % along_a * SIDE, first_b = n / along_a % along_b * SIDE; \
    n /= along_a * along_b; \
    long2 at = (long2)(from_offset + walk.from, to_offset + walk.to) \
             + (long)first_a * (long2)(a.from, a.to) + (long)first_b * (long2)(b.from, b.to); \
    ADVANCE(at, walk, 2, n) \
    uint of_a = min(a.len - first_a, (ulong)SIDE), of_b = min(b.len - first_b, (ulong)SIDE);

// A walk whose second axis is the source's innermost. A work-group reads a square of those two
// along the second, and writes it along the first.
kernel void copy_squares(global const Given *from, ulong from_offset, global To *to, ulong to_offset,
                         Walk walk) {
    // With one more column, a column lies in different banks.
    local To square[SIDE][SIDE + 1];
    FIND_SQUARE(at, of_a, of_b)
    uint x = get_local_id(0) % SIDE, y = get_local_id(0) / SIDE;

    // Past the edge, it reads the last element again.
    from += at.x + min(x, of_b - 1) * b.from;
    #pragma unroll
    for (uint k = 0; k < SIDE; k += GROUP / SIDE) {
        square[y + k][x] = convert(from[min(y + k, of_a - 1) * a.from]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x >= of_a) return;
    to += at.y + x * a.to;
    #pragma unroll
    for (uint k = 0; k < SIDE; k += GROUP / SIDE) {
        if (y + k < of_b) to[(y + k) * b.to] = square[x][y + k];
    }
}

// The same on a CPU, where one work-item has the square. Rows that lie a power of two apart share
// a few sets of the cache, so each row is read or written in one go, and the square is turned in
// private memory.
kernel void copy_square_alone(global const Given *from, ulong from_offset, global To *to, ulong to_offset,
                              Walk walk) {
    To square[SIDE][SIDE + 64 / sizeof(To)];
    FIND_SQUARE(at, of_a, of_b)
    for (ulong i = 0; i < of_a; i++) {
        global const Given *row = from + at.x + (long)i * a.from;
        for (ulong j = 0; j < of_b; j++) square[i][j] = convert(row[(long)j * b.from]);
    }
    for (ulong j = 0; j < of_b; j++) {
        global To *row = to + at.y + (long)j * b.to;
        for (ulong i = 0; i < of_a; i++) row[(long)i * a.to] = square[i][j];
    }
}
