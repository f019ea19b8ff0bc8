typedef Element T;
#include "../include/operator.h"
#include "../include/group.h"

// The folds that a CPU keeps going side by side, so that they fill its vector registers.
#define LANES (sizeof(Total) < 128 ? 128 / sizeof(Total) : 1)
// The loads that a GPU's work-item has under way at once.
#define AT_ONCE (sizeof(T) <= 4 ? 15 : sizeof(T) <= 16 ? 4 : 1)

Total lift(T x) { return LIFT; }

// The fold of `total` and x[from..to], by one work-item.
Total fold(Total total, global const T *x, ulong from, ulong to) {
    for (; from < to; from++) total = combine(total, lift(x[from]));
    return total;
}

// The fold of x[from..to] in another order.
Total fold_in_lanes(Total none, global const T *x, ulong from, ulong to) {
    Total lanes[LANES], total = none;
    for (uint lane = 0; lane < LANES; lane++) lanes[lane] = none;
    for (; from + LANES <= to; from += LANES) {
        #pragma unroll
        for (uint lane = 0; lane < LANES; lane++) {
            lanes[lane] = combine(lanes[lane], lift(x[from + lane]));
        }
    }
    for (uint lane = 0; lane < LANES; lane++) total = combine(total, lanes[lane]);
    return fold(total, x, from, to);
}

// Each work-group folds `span` elements into its entry of `totals`.
kernel void reduce(global const T *x, ulong x_offset, ulong n, ulong span,
                   global const Total *given, global Total *totals) {
    x += x_offset;
    ulong id = get_local_id(0), start = get_group_id(0) * span, end = min(n, start + span);
    Total none = identity(given), total = none;
#if GROUP == 1
    // Floats lose less in a sum of sums.
    for (ulong run = start; run < end; run += 4096) {
        ulong to = min(end, run + 4096);
        total = combine(total, COMMUTES ? fold_in_lanes(none, x, run, to) : fold(none, x, run, to));
    }
#else
    local Total room[GROUP];
    if (COMMUTES) {
        // Neighbours read neighbours, and meet only once.
        Total own = none;
        ulong i = start + id;
        for (; i + (AT_ONCE - 1) * GROUP < end; i += AT_ONCE * GROUP) {
            T held[AT_ONCE];
            #pragma unroll
            for (uint k = 0; k < AT_ONCE; k++) held[k] = (x + i)[k * GROUP];
            #pragma unroll
            for (uint k = 0; k < AT_ONCE; k++) own = combine(own, lift(held[k]));
        }
        for (; i < end; i += GROUP) own = combine(own, lift(x[i]));
        group_scan(room, none, own, &total);
    } else {
        for (ulong tile = start; tile < end; tile += GROUP * RUN) {
            ulong run = tile + id * RUN;
            group_scan(room, total, fold(none, x, run, min(end, run + RUN)), &total);
        }
    }
#endif
    if (id == 0) totals[get_group_id(0)] = total;
}
