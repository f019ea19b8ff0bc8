// Each kernel but `everywhere` runs on one group of eight work-items, with `n` as 5 and zeros in `x`.

// `x` is volatile so that the loop stays one.
#define COUNT for (int k = 0; k < 50; k++) x[id]++;

kernel void under_either(volatile global int *x, int n) {
    int id = get_global_id(0);
    if (n > 9 || x[id + 8] + id < 3) COUNT
}

kernel void in_uneven_loop(volatile global int *x, int n) {
    int id = get_global_id(0), turn = 0;
    do { COUNT } while (turn++ < id);
}

kernel void everywhere(volatile global int *x) {
    int id = get_global_id(0);
    COUNT
}

void count(volatile global int *x, int id) { COUNT }

kernel void before_barrier(volatile global int *x, int n) {
    int id = get_global_id(0), turn = 0;
    do { COUNT } while (turn++ < id);
    if (n > 9 || x[id + 8] + id < 3) count(x, id);
    barrier(CLK_GLOBAL_MEM_FENCE);
    x[id + 8] = x[(id + 1) % 8];
}

kernel void rotate_in_place(global int *x, int n) {
    local int tile[8];
    int id = get_local_id(0);
    tile[id] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    int next = tile[(id + 1) % 8];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[id] = n;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[id] = next;
    x[id + 8] = tile[(id + 3) % 8];
}

kernel void add_first_value(global int *x, int n) {
    int id = get_global_id(0), step = x[id] + 1;
    for (int k = 0; k < n; k++) x[8 * (k % 2) + id] += step;
}
