// Fills `out` with random numbers of the type T, which has BYTES bytes. Each block of the generator makes PER_BLOCK.
//
// Devices differ in the last bits of `log`, `sqrt`, `sin` and `/`. So this file has its own, from `*` and `fma`, which
// every device rounds alike. No product is added to anything but by `fma`, since a compiler may fuse the two.

// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel Random Numbers: As Easy as 1, 2, 3", 2011.
#define PHILOX(words, seed, low, high) { \
    uint key0 = seed, key1 = seed >> 32; \
    words[0] = low; words[1] = low >> 32; words[2] = high; words[3] = high >> 32; \
    _Pragma("unroll") for (int round = 0; round < 10; round++) { \
        const ulong first = (ulong)words[0] * 0xD2511F53u, second = (ulong)words[2] * 0xCD9E8D57u; \
        words[0] = (uint)(second >> 32) ^ words[1] ^ key0; \
        words[2] = (uint)(first >> 32) ^ words[3] ^ key1; \
        words[1] = second; words[3] = first; \
        key0 += 0x9E3779B9u; key1 += 0xBB67AE85u; \
    } \
}

#define LONG_WORD(words, k) ((ulong)words[2 * (k) + 1] << 32 | words[2 * (k)])

#if DISTRIBUTION == UNIFORM || DISTRIBUTION == NORMAL
#if BYTES == 4
typedef uint Word;
#define WORD(words, k) words[k]
#define AS_REAL as_float
#define AS_WORD as_uint
#define REAL(literal) literal##f
enum { DIGITS = 24, TERMS = 5, NEWTON_STEPS = 3 };
#define ROOT_GUESS 0x5F3759DFu
#else
typedef ulong Word;
#define WORD LONG_WORD
#define AS_REAL as_double
#define AS_WORD as_ulong
#define REAL(literal) literal
enum { DIGITS = 53, TERMS = 11, NEWTON_STEPS = 4 };
#define ROOT_GUESS 0x5FE6EB50C7B537A9ul
#endif

// A number from 0 to below 1, of the word's highest bits.
T fraction(Word word) { return (T)(word >> (8 * BYTES - DIGITS)) * ((T)1 / ((Word)1 << DIGITS)); }

T inverse_root(T x) {
    T y = AS_REAL(ROOT_GUESS - (AS_WORD(x) >> 1));
    #pragma unroll
    for (int step = 0; step < NEWTON_STEPS; step++) y *= fma(x * y * REAL(-0.5), y, REAL(1.5));
    return y;
}

// With x = m * 2^e and m near 1, that is e ln 2 + 2 atanh((m - 1) / (m + 1)).
T logarithm(T x) {
    const Word least = AS_WORD(REAL(0.7071067811865476)), above = AS_WORD(x) - least;
    const T m = AS_REAL(least + (above & (((Word)1 << (DIGITS - 1)) - 1)));
    const int e = (int)(above >> (8 * BYTES - 32)) >> (DIGITS - 1 - (8 * BYTES - 32));
    const T root = inverse_root(m + 1), s = (m - 1) * root * root;
    T series = 0;
    #pragma unroll
    for (int n = 2 * TERMS - 1; n > 0; n -= 2) series = fma(series, s * s, (T)2 / n);
    return fma((T)e, REAL(0.6931471805599453), s * series);
}

// The Taylor series of cos(x) for an `odd` of 0, and of sin(x) / x for 1.
T taylor(T square, int odd) {
    T series = 1;
    #pragma unroll
    for (int n = 2 * TERMS + odd; n > 1; n -= 2) series = fma(series, square * ((T)-1 / (n * (n - 1))), (T)1);
    return series;
}
#endif

// MAKE gives the block's numbers.
#if DISTRIBUTION == BITS
#define MAKE(values, words) _Pragma("unroll") for (int k = 0; k < 4; k++) values[k] = words[k];
#elif DISTRIBUTION == UNIFORM
// `a` is the least, `b` the range's width, and `c` the greatest.
#define MAKE(values, words) _Pragma("unroll") for (int k = 0; k < PER_BLOCK; k++) { \
    const T value = fma(fraction(WORD(words, k)), b, a); \
    values[k] = value < c ? value : c; \
}
#elif DISTRIBUTION == NORMAL
// Box and Muller's method, with the mean `a` and the deviation `b`. The angle's lowest bits choose its quadrant.
#define MAKE(values, words) _Pragma("unroll") for (int k = 0; k < PER_BLOCK; k += 2) { \
    const Word turn = WORD(words, k + 1), depth = BYTES == 4 ? WORD(words, k) : WORD(words, k) >> 11; \
    const T unit = BYTES == 4 ? REAL(0x1p-32) : REAL(0x1p-53); \
    const T square = fabs(2 * logarithm(fma((T)depth, unit, unit / 2))), radius = square * inverse_root(square) * b; \
    const T angle = fma(fraction(turn), REAL(1.5707963267948966), REAL(-0.7853981633974483)); \
    const T x = taylor(angle * angle, 0), y = angle * taylor(angle * angle, 1), signed_radius = turn & 2 ? -radius : radius; \
    values[k] = fma(turn & 1 ? -y : x, signed_radius, a); \
    values[k + 1] = fma(turn & 1 ? x : y, signed_radius, a); \
}
#elif BYTES < 8
// Integers from `a` to `b`. Each is scaled from twice the bits that it can have, so no value is measurably favoured.
#define MAKE(values, words) _Pragma("unroll") for (int k = 0; k < 2; k++) { \
    values[k] = (ulong)a + mul_hi(LONG_WORD(words, k), (ulong)b - (ulong)a + 1); \
}
#else
#define MAKE(values, words) { \
    const ulong width = (ulong)b - (ulong)a + 1, high = LONG_WORD(words, 1), carried = mul_hi(LONG_WORD(words, 0), width); \
    values[0] = (ulong)a + (width == 0 ? high : mul_hi(high, width) + (high * width + carried < carried)); \
}
#endif

#define BLOCK(values, number) { \
    const ulong low = counter_low + (number), high = counter_high + (low < counter_low); \
    uint words[4]; \
    PHILOX(words, seed, low, high) \
    MAKE(values, words) \
}

typedef struct __attribute__((aligned(PER_BLOCK * BYTES))) { T values[PER_BLOCK]; } Packet;

// On a CPU a work-item makes `span` blocks, and elsewhere the grid strides over them.
// `out` starts at a whole packet.
kernel void fill_random(global T *out, ulong n, ulong span, ulong seed, ulong counter_low, ulong counter_high, T a, T b, T c) {
    const ulong whole = n / PER_BLOCK, start = get_global_id(0) * (IS_SERIAL ? span : 1);
    const ulong end = IS_SERIAL ? min(whole, start + span) : whole, step = IS_SERIAL ? 1 : get_global_size(0);
    Packet packet;
    for (ulong block = start; block < end; block += step) {
        BLOCK(packet.values, block)
#if !IS_SERIAL
        ((global Packet *)out)[block] = packet;
#else
        // A CPU's compiler vectorizes only a loop of single numbers.
        #pragma unroll
        for (int k = 0; k < PER_BLOCK; k++) out[block * PER_BLOCK + k] = packet.values[k];
#endif
    }
    if (start > 0 || whole * PER_BLOCK == n) return;
    BLOCK(packet.values, whole)
    #pragma unroll
    for (int k = 0; k < PER_BLOCK; k++) {
        if (whole * PER_BLOCK + k < n) out[whole * PER_BLOCK + k] = packet.values[k];
    }
}
