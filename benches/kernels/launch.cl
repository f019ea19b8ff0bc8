// As little work as shows that all four arguments arrived.
kernel void mix_in(global uint *to, global const uint *from, uint salt, uint n) {
    size_t i = get_global_id(0);
    if (i < n) to[i] = from[i] * 31 + salt;
}
