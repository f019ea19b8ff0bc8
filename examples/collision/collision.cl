// A linear bounding volume hierarchy: Karras, "Maximizing Parallelism in the Construction of BVHs,
// Octrees, and k-d Trees", 2012.
//
// The tree over n spheres has n - 1 inner nodes, with the root first, and then the n leaves in the
// order of their Morton codes. `Bounds` and `Node` come from Rust.

#define PASTE(a, b) a##b
#define CAT(a, b) PASTE(a, b)
#define POINT CAT(REAL, 3)

// A path from the root parts once at most for each bit of a code and of a position.
#define MAX_DEPTH 64

Bounds hull(Bounds a, Bounds b) { return (Bounds){ fmin(a.low, b.low), fmax(a.high, b.high) }; }

bool meet(Bounds a, Bounds b) { return all(a.low <= b.high) && all(b.low <= a.high); }

// One axis of a Morton code: its 10 bits, with two zeros between each two.
uint axis_code(REAL at, REAL low, REAL high) {
    // A device's division may be inexact, even of a number by itself.
    uint cell = at >= high ? 1023 : min(convert_uint_sat((at - low) / (high - low) * 1023), 1023u);
    uint spread = 0;
    for (uint bit = 0; bit < 10; bit++) spread |= (cell >> bit & 1) << 3 * bit;
    return spread;
}

// Gives each sphere its Morton code within `scene`, and its own number.
kernel void encode(global const POINT *centres, Bounds scene, global uint *codes, global uint *spheres,
                   uint n) {
    size_t i = get_global_id(0);
    if (i >= n) return;
    codes[i] = axis_code(centres[i].x, scene.low.x, scene.high.x) << 2
             | axis_code(centres[i].y, scene.low.y, scene.high.y) << 1
             | axis_code(centres[i].z, scene.low.z, scene.high.z);
    spheres[i] = i;
}

// Makes the leaves, and puts their bounds in the second half of `pyramid`.
kernel void grow_leaves(global const POINT *centres, global const REAL *radii,
                        global const uint *spheres, global Node *nodes, global Bounds *pyramid,
                        uint n) {
    size_t i = get_global_id(0);
    if (i >= n) return;
    uint sphere = spheres[i];
    Bounds bounds = { centres[sphere] - radii[sphere], centres[sphere] + radii[sphere] };
    pyramid[n + i] = bounds;
    nodes[n - 1 + i] = (Node){ .bounds = bounds, .last = i, .sphere = sphere };
}

// One level of the pyramid, in which entry i bounds the entries 2i and 2i + 1.
//
// The paper climbs the tree with atomics instead. OpenCL 1.2 does not promise that one work-group
// sees what another has written, so here the bounds of an inner node come from its range of leaves.
kernel void stack_level(global Bounds *pyramid, uint from, uint to) {
    size_t i = from + get_global_id(0);
    if (i < to) pyramid[i] = hull(pyramid[2 * i], pyramid[2 * i + 1]);
}

Bounds bounds_of_range(global const Bounds *pyramid, uint n, uint first, uint last) {
    Bounds bounds = pyramid[n + first];
    for (uint from = n + first + 1, to = n + last + 1; from < to; from /= 2, to /= 2) {
        if (from % 2) bounds = hull(bounds, pyramid[from++]);
        if (to % 2) bounds = hull(bounds, pyramid[--to]);
    }
    return bounds;
}

// How many leading bits two leaves share. Their positions tell equal codes apart.
int shared_bits(global const uint *codes, uint n, long i, long j) {
    if (j < 0 || j >= n) return -1;
    return clz(upsample(codes[i] ^ codes[j], (uint)(i ^ j)));
}

// The leaf farthest from `i` in `direction` that shares more than `bits` with it.
long farthest(global const uint *codes, uint n, long i, int direction, int bits) {
    long step = 1, j = i;
    while (shared_bits(codes, n, i, i + 2 * step * direction) > bits) step *= 2;
    for (; step > 0; step /= 2) {
        if (shared_bits(codes, n, i, j + step * direction) > bits) j += step * direction;
    }
    return j;
}

// Makes the inner nodes. Node i covers a range of leaves that has leaf i at one end.
kernel void grow_branches(global const uint *codes, global const Bounds *pyramid, global Node *nodes,
                          uint n) {
    long i = get_global_id(0);
    if (i + 1 >= n) return;
    int direction = shared_bits(codes, n, i, i + 1) > shared_bits(codes, n, i, i - 1) ? 1 : -1;
    long j = farthest(codes, n, i, direction, shared_bits(codes, n, i, i - direction));
    uint first = min(i, j), last = max(i, j);
    uint split = farthest(codes, n, first, 1, shared_bits(codes, n, first, last));
    nodes[i] = (Node){
        .bounds = bounds_of_range(pyramid, n, first, last),
        .last = last,
        .children = { split == first ? n - 1 + split : split,
                      split + 1 == last ? n + split : split + 1 },
    };
}

// Finds the later leaves whose spheres touch that of leaf i.
//
// Without `pairs`, it counts them into `ends`. With them, `ends` is the inclusive scan of those
// counts, and it writes the pairs that come before `room`.
kernel void traverse(global const Node *nodes, global const POINT *centres, global const REAL *radii,
                     global ulong *ends, global uint2 *pairs, ulong room, uint n) {
    size_t i = get_global_id(0);
    if (i >= n) return;
    Bounds bounds = nodes[n - 1 + i].bounds;
    uint own = nodes[n - 1 + i].sphere, pending[MAX_DEPTH], depth = 0;
    ulong next = pairs && i > 0 ? ends[i - 1] : 0;
    if (pairs && (next == ends[i] || next >= room)) return;

    for (pending[depth++] = 0; depth > 0;) {
        uint at = pending[--depth];
        global const Node *node = &nodes[at];
        if (node->last <= i || !meet(bounds, node->bounds)) continue;
        if (at < n - 1) {
            pending[depth++] = node->children[1];
            pending[depth++] = node->children[0];
            continue;
        }
        uint other = node->sphere;
        POINT apart = centres[other] - centres[own];
        REAL reach = radii[other] + radii[own];
        if (dot(apart, apart) > reach * reach) continue;
        if (pairs && next < room) pairs[next] = (uint2)(min(own, other), max(own, other));
        next++;
    }
    if (!pairs) ends[i] = next;
}
