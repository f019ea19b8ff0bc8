// Kernels that exist only after preprocessing.

#define PASTE(a, b) a##b
#define CAT(a, b) PASTE(a, b)
#define NOTHING
#define UNWRAP(...) __VA_ARGS__

#define TYPES(X) X(int, 2) X(float, 3) X(uchar, )
#define FILL(T, N) kernel void fill_##T##N(global T##N *to, T value) {}
TYPES(FILL)

#define FOURTH(a, b, c, d, ...) d
#define COUNT(...) FOURTH(__VA_ARGS__, 3, 2, 1, 0)
#define BUFFERS_1(a) global int *a
#define BUFFERS_2(a, ...) BUFFERS_1(a), BUFFERS_1(__VA_ARGS__)
#define BUFFERS_3(a, ...) BUFFERS_1(a), BUFFERS_2(__VA_ARGS__)
#define BUFFERS(...) CAT(BUFFERS_, COUNT(__VA_ARGS__))(__VA_ARGS__)
kernel void counted(BUFFERS(a, b, c), BUFFERS(d)) {}

#define WITH(name, list, ...) kernel void name(UNWRAP list, ##__VA_ARGS__) {}
WITH(no_more, (int a, int b))
WITH(more, (int a), float b, float c)

#define same same
#define ping pong
#define pong ping
#define called(x) called_##x
kernel void same(int ping, int pong, int called, int called(too)) {}

#define BEGIN(name) kernel void name(
#define END ) {}
BEGIN(split) int a END

#define DEFERRED(x) CAT NOTHING(x, _later)
kernel void UNWRAP(DEFERRED(made))(int CAT(p, __COUNTER__), int CAT(p, __COUNTER__)) {}
kernel void CAT(line_, __LINE__)() {}

#define HEX 0x1
kernel void numbers(global int (*a)[CAT(HEX, e)], global int (*b)[PASTE(1 <, < 2)]) {}

kernel void conditional(int a
#if defined NOTHING && COUNT(a, b) == 2 && !UNDEFINED
                        , float b
#elif 1 / 0
                        , it's skipped
#endif
) {}

ker\
nel void digraphs(global int (*a)<:2:>) <% %>

#define OPTIONAL(name, ...) kernel void name(int a __VA_OPT__(, ) __VA_ARGS__) {}
OPTIONAL(without, NOTHING)
OPTIONAL(with, float b)

#define ARGUMENTS(...) FOURTH(0, ##__VA_ARGS__, 2, 1, 0, 0)
kernel void CAT(none_counts_as_, ARGUMENTS())() {}

#if 1 << 63 > 0 && 0xffffffffffffffff != -1 && -1 / 2u > 1 << 100 && ~0u >> 127 == 1 && L'a' == 97
kernel void conditions_have_128_bits() {}
#endif

#line 500
kernel void CAT(line_, __LINE__)() {}
