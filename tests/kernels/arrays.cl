#include <cl_runtime/array.h>

int twice(ARRAY(const int, 2, a), ulong i, ulong j) { return 2 * AT2(a, i, j); }

kernel void scale(ARRAY(const int, 2, from), ARRAY(int, 2, to), ARRAY(const int, 0, plus)) {
    size_t i = get_global_id(0), j = get_global_id(1);
    AT2(to, i, j) = twice(PASS_ARRAY(from), i, j) + AT0(plus);
}

kernel void flatten(ARRAY(const int, DYN, from), global int *to) {
    to[get_global_id(0)] = NTH(from, get_global_id(0));
}

kernel void describe(ARRAY(const int, 6, a), ARRAY(long, 1, out)) {
    long facts[] = { RANK_OF(a), LEN_OF(a), SHAPE_OF(a, 5), STRIDE_OF(a, 5), AT6(a, 1, 0, 1, 0, 1, 2) };
    for (int k = 0; k < 5; k++) AT1(out, k) = facts[k];
}
