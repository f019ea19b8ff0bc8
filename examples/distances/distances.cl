#include <cl_runtime/array.h>

// The distance from each row of `a` to each row of `b`.
kernel void distances(ARRAY(const float, 2, a), ARRAY(const float, 2, b), ARRAY(float, 2, out)) {
    size_t i = get_global_id(0), j = get_global_id(1);
    float sum = 0;
    for (ulong k = 0; k < SHAPE_OF(a, 1); k++) {
        float apart = AT2(a, i, k) - AT2(b, j, k);
        sum += apart * apart;
    }
    AT2(out, i, j) = sqrt(sum);
}
