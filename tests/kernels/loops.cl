// Only some work-items of a group come to each inner loop. `x` is volatile so that the loop stays one.
#define COUNT for (int k = 0; k < 50; k++) x[id]++;

kernel void under_either(volatile global int *x, int n) {
    int id = get_global_id(0);
    if (n > 9 || x[id + 8] + id < 3) COUNT
}

kernel void in_uneven_loop(volatile global int *x, int n) {
    int id = get_global_id(0), turn = 0;
    do { COUNT } while (turn++ < id);
}

void count(volatile global int *x, int id) { COUNT }

kernel void in_helper(volatile global int *x, int n) {
    int id = get_global_id(0);
    if (n <= 9 && x[id + 8] + id >= 3) return;
    count(x, id);
}

kernel void after_bounds_test(volatile global int *x, int n) {
    int id = get_global_id(0);
    if (id >= n || n > 9) return;
    COUNT
}

kernel void everywhere(volatile global int *x) {
    int id = get_global_id(0);
    COUNT
}
