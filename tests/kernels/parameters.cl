// One kernel for each form of parameter. Each work-item touches element get_global_id(0).

kernel void blend(global float *out, global const float *a, constant float *b, float weight, uint n) {
    size_t i = get_global_id(0);
    if (i < n) out[i] = a[i] * weight + b[i];
}

kernel void count_calls(global const int *step, global int *calls, global int *out) {
    if (calls) *calls += 1;
    *out += step ? *step : -1;
}

kernel void reverse_groups(global int *data, local int *tile) {
    size_t slot = get_local_id(0);
    tile[slot] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - slot];
}

kernel void first_byte(global const void *bytes, global uchar *out) {
    *out = *(global const uchar *)bytes;
}

kernel void row_sums(global short (*rows)[3], global int sums[]) {
    size_t i = get_global_id(0);
    sums[i] = rows[i][0] + rows[i][1] + rows[i][2];
}

kernel void addOne(global int *in, int Grid, int queue, int max_count, int maxcount) {
    in[get_global_id(0)] += 1 + Grid + 10 * queue + 100 * max_count + 1000 * maxcount;
}

kernel void shift_copy(global const int *from, ulong from_offset, global int *to, uint to_offset) {
    to[to_offset + get_global_id(0)] = from[from_offset + get_global_id(0)];
}
