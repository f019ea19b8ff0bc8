// c = a b, for a of `rows` by `depth` and b of `depth` by `columns`, all stored row by row.
//
// A work-group makes one square of c. It brings squares of a and b into local memory, so that each
// element that it loads serves TILE work-items.
kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void product(global const float *a, global const float *b, global float *c,
             uint rows, uint depth, uint columns) {
    local float of_a[TILE][TILE], of_b[TILE][TILE];
    ulong x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (ulong start = 0; start < depth; start += TILE) {
        of_a[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
        of_b[y][x] = start + y < depth && column < columns ? b[(start + y) * columns + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; k++) sum += of_a[y][k] * of_b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < rows && column < columns) c[row * columns + column] = sum;
}
