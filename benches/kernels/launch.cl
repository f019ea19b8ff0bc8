// As little work as shows that all four arguments arrived.
kernel void mix_in(global uint *to, global const uint *from, uint salt, uint n) {
    size_t i = get_global_id(0);
    if (i < n) to[i] = from[i] * 31 + salt;
}

kernel void saxpy(global uint *to, global const uint *from, uint salt, uint n) {
    size_t i = get_global_id(0);
    if (i < n) to[i] += salt * from[i];
}

// Its rows have `n` elements.
kernel void stencil(global uint *to, global const uint *from, uint salt, uint n) {
    int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < get_global_size(1) - 1)
        to[i] = from[i - 1] + from[i + 1] + from[i - n] + from[i + n] - 4 * from[i] + salt;
}
