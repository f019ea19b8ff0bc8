// Declares a kernel's parameter that is an array of `cl_runtime::array`, and indexes it.
//
//     kernel void halve(ARRAY(const float, 2, from), ARRAY(float, 2, to)) {
//         size_t i = get_global_id(0), j = get_global_id(1);
//         AT2(to, i, j) = AT2(from, i, j) / 2;
//     }
#ifndef CL_RUNTIME_ARRAY_H
#define CL_RUNTIME_ARRAY_H

// The parameter. Its rank is 0 to 6, or DYN if that is known only at run time.
#define ARRAY(T, rank, a) global T *a, ulong a##_offset, ARRAY_AXES(rank) a##_axes
// The argument for a function that has such a parameter.
#define PASS_ARRAY(a) a, a##_offset, a##_axes

#define RANK_OF(a) (a##_axes.rank)
#define LEN_OF(a) (a##_axes.len)
#define SHAPE_OF(a, axis) (a##_axes.shape[axis])
// In elements. It can be 0 or negative.
#define STRIDE_OF(a, axis) (a##_axes.strides[axis])

// An element by its indices, which nothing checks. With another rank than the array's it does not build.
#define AT0(a) a[a##_offset + ARRAY_FIRST(0, a)]
#define AT1(a, i) a[a##_offset + ARRAY_FIRST(1, a) + ARRAY_STEP(a, 0, i)]
#define AT2(a, i, j) a[a##_offset + ARRAY_FIRST(2, a) + ARRAY_STEP2(a, 0, i, j)]
#define AT3(a, i, j, k) \
    a[a##_offset + ARRAY_FIRST(3, a) + ARRAY_STEP2(a, 0, i, j) + ARRAY_STEP(a, 2, k)]
#define AT4(a, i, j, k, l) \
    a[a##_offset + ARRAY_FIRST(4, a) + ARRAY_STEP2(a, 0, i, j) + ARRAY_STEP2(a, 2, k, l)]
#define AT5(a, i, j, k, l, m) \
    a[a##_offset + ARRAY_FIRST(5, a) + ARRAY_STEP2(a, 0, i, j) + ARRAY_STEP2(a, 2, k, l) \
      + ARRAY_STEP(a, 4, m)]
#define AT6(a, i, j, k, l, m, n) \
    a[a##_offset + ARRAY_FIRST(6, a) + ARRAY_STEP2(a, 0, i, j) + ARRAY_STEP2(a, 2, k, l) \
      + ARRAY_STEP2(a, 4, m, n)]
// Element `n` in C order, of an array of any rank.
#define NTH(a, n) \
    a[a##_offset + a##_axes.first + array_nth(a##_axes.rank, a##_axes.shape, a##_axes.strides, n)]

// The rest serves those.

#define ARRAY_AXES(rank) array_axes_##rank
#define ARRAY_FIRST(rank, a) (a##_axes.first + 0 * sizeof(array_has_rank_##rank(a##_axes)))
#define ARRAY_STEP(a, axis, i) (long)(i) * a##_axes.strides[axis]
#define ARRAY_STEP2(a, axis, i, j) ARRAY_STEP(a, axis, i) + ARRAY_STEP(a, axis + 1, j)

// `first` is the element whose indices are all 0, counted from the lowest that the array reaches.
#define ARRAY_DEFINE_AXES(name, room) \
    typedef struct { ulong rank, len, first, shape[room]; long strides[room]; } array_axes_##name; \
    char array_has_rank_##name(array_axes_##name axes);
ARRAY_DEFINE_AXES(0, 1)
ARRAY_DEFINE_AXES(1, 1)
ARRAY_DEFINE_AXES(2, 2)
ARRAY_DEFINE_AXES(3, 3)
ARRAY_DEFINE_AXES(4, 4)
ARRAY_DEFINE_AXES(5, 5)
ARRAY_DEFINE_AXES(6, 6)
ARRAY_DEFINE_AXES(DYN, 16)

long array_nth(ulong rank, const ulong *shape, const long *strides, ulong n) {
    // It wraps on the way. A `%` beside the `/` would stop Oclgrind's check for uninitialized values.
    ulong at = 0;
    for (; rank > 1; rank--) {
        at += n * strides[rank - 1];
        n /= shape[rank - 1];
        at -= n * (shape[rank - 1] * strides[rank - 1]);
    }
    return at + n * strides[0];
}

#endif
