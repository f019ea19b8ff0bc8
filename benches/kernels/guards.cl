// Everyday kernels. All take the same parameters, so that one loop can time them.
#define KERNEL(name) kernel void name(global float *out, global const float *a, global const float *b, \
                                      global const uint *index, int n)
#define TILE 16

KERNEL(saxpy) {
    size_t i = get_global_id(0);
    out[i] = 2 * a[i] + b[i];
}

KERNEL(stencil) {
    int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = a[i - 1] + a[i + 1] + a[i - n] + a[i + n] - 4 * a[i];
}

KERNEL(blur) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int dy = -4; dy <= 4; dy++)
        for (int dx = -4; dx <= 4; dx++)
            sum += a[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
    out[y * n + x] = sum / 81;
}

KERNEL(plain_product) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
    out[y * n + x] = sum;
}

KERNEL(tiled_product) {
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_global_id(0), y = get_global_id(1), column = get_local_id(0), row = get_local_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[row][column] = a[y * n + start + column];
        right[row][column] = b[(start + row) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += left[row][k] * right[k][column];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[y * n + x] = sum;
}

KERNEL(transpose) {
    local float tile[TILE][TILE + 1];
    int column = get_local_id(0), row = get_local_id(1);
    int x = get_group_id(0) * TILE, y = get_group_id(1) * TILE;
    tile[row][column] = a[(y + row) * n + x + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(x + row) * n + y + column] = tile[column][row];
}

KERNEL(n_body) {
    int i = get_global_id(0);
    float2 own = (float2)(a[i], b[i]), force = 0;
    for (int j = 0; j < n; j++) {
        float2 towards = (float2)(a[j], b[j]) - own;
        float inverse = native_rsqrt(dot(towards, towards) + 1);
        force += towards * inverse * inverse * inverse;
    }
    out[i] = fabs(force.x) + fabs(force.y);
}

KERNEL(gather) {
    size_t i = get_global_id(0);
    out[i] = a[index[i]];
}

// Each row has `n` entries, in columns that `index` gives.
KERNEL(sparse_product) {
    int row = get_global_id(0);
    float sum = 0;
    for (int k = row * n; k < (row + 1) * n; k++) sum += a[k] * b[index[k]];
    out[row] = sum;
}

KERNEL(histogram) {
    atomic_inc((global uint *)out + index[get_global_id(0)] % n);
}

KERNEL(tree_sum) {
    local float sums[256];
    int lane = get_local_id(0);
    sums[lane] = a[get_global_id(0)];
    for (int width = get_local_size(0) / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < width) sums[lane] += sums[lane + width];
    }
    if (lane == 0) out[get_group_id(0)] = sums[0];
}

// For a grid of two dimensions and any size.
KERNEL(scale_rows) {
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    out[i] = 2 * a[i];
}
