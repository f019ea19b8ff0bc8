// Each name has a default, or rests on a macro that has one.
#ifndef TILE
#define TILE 4
#endif
#ifndef T
#define T uchar
#endif

#define SQUARE(x) ((x) * (x))
#define AREA SQUARE(TILE)
#define BYTES (TILE * sizeof(T))
#define MIXED (((uchar)(TILE * 40) >> 1 ^ (~TILE & 7)) + \
               (TILE > 4 && !(TILE % 2) ? -TILE / 3 : 1) + (1u - TILE) % 1000)
#define FIXED 3
#if TILE > 100
#define PAD 30
#elif TILE % 8 == 0
#define PAD (TILE + 1)
#else
#define PAD 0
#endif
#ifdef cl_khr_fp16
#define UNRELATED 1
#endif
enum { FIRST = 2 * TILE, SECOND };

kernel void fill(global uint *out) { for (int i = 0; i < TILE; i++) out[i] = TILE; }

// Gives each value as the kernel sees it, and then the argument that the host has computed for it.
kernel void report(global long *out, long side, long area, long bytes, long mixed, long fixed, long pad, long second) {
    vstore8((long8)(TILE, AREA, BYTES, MIXED, FIXED, PAD, SECOND, 0), 0, out);
    vstore8((long8)(side, area, bytes, mixed, fixed, pad, second, 0), 1, out);
}
