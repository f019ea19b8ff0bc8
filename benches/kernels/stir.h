// A kernel of a usual size, with a loop that a compiler can unroll and vectorize.
#define STIR(name, factor)                               \
    kernel void name(global uint *x) {                   \
        size_t i = get_global_id(0);                     \
        uint value = x[i] + i;                           \
        for (uint round = 0; round < 32; round++) {      \
            value = rotate(value * factor, 5u) ^ round;  \
        }                                                \
        x[i] = value;                                    \
    }
