// In each of these, work-item i touches only element i of each argument.

kernel void stir(global uint *to, global const uint *from, uint salt) {
    to[get_global_id(0)] = to[get_global_id(0)] * 31 + from[get_global_id(0)] + salt;
}

kernel void add_both(global uint *to, global const uint *a, global const uint *b) {
    to[get_global_id(0)] += a[get_global_id(0)] + b[get_global_id(0)];
}

kernel void bump(global uint *x) { x[get_global_id(0)] += 1; }

kernel void bump_anywhere(global uint *x, ulong x_offset) { x[x_offset + get_global_id(0)] += 1; }

kernel void add_anywhere(global uint *to, global const uint *from, ulong from_offset) {
    to[get_global_id(0)] += from[from_offset + get_global_id(0)];
}

kernel void address(global ulong *x) { x[get_global_id(0)] = (ulong)&x[get_global_id(0)]; }
