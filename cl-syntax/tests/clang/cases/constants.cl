// Constant expressions. Every enum constant and integer macro here is compared.

typedef struct { char a; float3 b[2]; union { short c; struct { int d, e[4]; } f; }; } S;
constant int FOLDED = 6;
constant uchar WRAPPED = 260;

enum {
    PRECEDENCE = 1 + 2 * 3 << 1 | 1 ^ 3 & 2,
    TOWARD_ZERO = -7 / 2 * 10 + -7 % 2,
    UNSIGNED_WINS = -1 < 0u,
    LONG_WINS = -1L < 0u,
    HEX_IS_UNSIGNED = -0x80000000 > 0,
    DECIMAL_IS_LONG = -2147483648 > 0,
    SIZES_ARE_UNSIGNED = sizeof(int) - 5 > 0,
    BOTH_ARMS_COUNT = (1 ? -1 : 0u) > 0,
    SKIPPED = 0 && 1 / 0,
    SHIFT_WRAPS = 1 << 33,
    NARROWED = (char)200 + (ushort)-1,
    CHARACTERS = 'a' + '\377' + '\x7f' + '\'' + '\t',
    BINARY = 0b101,
    VARIABLES = FOLDED * WRAPPED,
    SIZES = sizeof(S) + sizeof(int[3][2]) + sizeof(global int *) + sizeof(struct { char a[3]; }),
    ALIGNMENTS = __alignof__(S) + _Alignof(long2),
    STEPS = vec_step(float3) + vec_step(int),
    TRUTH = true + true + false,
    LIMITS = CHAR_BIT + FLT_MANT_DIG + (INT_MAX >> 28),
};

constant short TABLE[] = {1, (2), 3,};
constant float2 POINTS[] = {(float2)(0, 1), {2, 3}};
constant S ONE = {0}, SEVERAL[] = {{1}, {2}, {3}};
constant char TEXT[] = "a\n" "\x41\1012", BRACED[] = {"ab"};

enum {
    COUNTED = sizeof TABLE / sizeof *TABLE + 10 * sizeof(SEVERAL) / sizeof(SEVERAL[0]),
    LITERAL_VECTORS = sizeof(POINTS),
    STRINGS = sizeof(TEXT) + 10 * sizeof BRACED + 100 * sizeof("é"),
    MEMBERS = sizeof(((S *)0)->b) + sizeof ONE.f.e[1] + sizeof((*(S *)0).c),
    LITERALS = sizeof 1 + sizeof 1L + sizeof(1.0f) + sizeof('a') + sizeof((char)1) + sizeof(BINARY),
    OFFSETS = __builtin_offsetof(S, b[1]) + 100 * __builtin_offsetof(S, f.e[2]),
    STEP_OF_A_VALUE = vec_step(ONE.b[0]),
    TRUNCATED = (int)2.9f + (uchar)1e2,
    OTHER_CASTS = (bool)256 + ((ptrdiff_t)-1 < 0),
    SEVERAL_CHARACTERS = 'ab' + L'c' + '\e',
};

enum { HIGH = 0x80000000, LOW = -1 };
enum { HIGH_BECAME_LONG = HIGH + HIGH > 0 };

#define TABLE_BYTES sizeof(TABLE)
#define ALL_BITS (~0u)
#define LOWEST LONG_MIN
#define ROUNDED ((sizeof(S) + 63) / 64 * 64)

kernel void lengths(global int (*a)[PRECEDENCE], global int (*b)[ROUNDED]) {}
