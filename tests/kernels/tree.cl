// A tree of boxes over spheres, in the precision REAL. Leaf i is node i; node n + i joins two nodes.

#define PASTE(a, b) a ## b
#define CAT(a, b) PASTE(a, b)
#define VEC CAT(REAL, 3)

#define NO_PARENT 0xFFFFFFFF

typedef struct { VEC low, high; } Bounds;

typedef struct __attribute__((packed)) {
    uchar is_leaf;
    uint parent;
    union {
        uint children[2];
        ulong sphere;
    };
} Node;

kernel void enclose(global Bounds *bounds, global const VEC *centers, global const REAL *radii) {
    size_t i = get_global_id(0);
    bounds[i] = (Bounds){ centers[i] - radii[i], centers[i] + radii[i] };
}

kernel void makeLeaves(global Node *nodes) {
    global Node *node = &nodes[get_global_id(0)];
    node->is_leaf = 1;
    node->parent = NO_PARENT;
    node->sphere = get_global_id(0);
}

// One work-item chains the leaves: each inner node joins the tree so far with the next leaf.
kernel void link(global Node *nodes, uint n) {
    for (uint i = 0; i + 1 < n; i++) {
        uint left = i ? n + i - 1 : 0, right = i + 1;
        nodes[n + i].parent = NO_PARENT;
        nodes[n + i].children[0] = left;
        nodes[n + i].children[1] = right;
        nodes[left].parent = nodes[right].parent = n + i;
    }
}

kernel void refit(global Bounds *bounds, global const Node *nodes, uint n) {
    for (uint i = n; i < 2 * n - 1; i++) {
        Bounds a = bounds[nodes[i].children[0]], b = bounds[nodes[i].children[1]];
        bounds[i] = (Bounds){ fmin(a.low, b.low), fmax(a.high, b.high) };
    }
}

kernel void translate(global VEC *points, VEC by) { points[get_global_id(0)] += by; }

kernel void volumes(global const Bounds *bounds, global REAL *out) {
    VEC size = bounds[get_global_id(0)].high - bounds[get_global_id(0)].low;
    out[get_global_id(0)] = size.x * size.y * size.z;
}

kernel void depths(global const Node *nodes, global uint *out) {
    uint depth = 0;
    for (uint at = get_global_id(0); nodes[at].parent != NO_PARENT; at = nodes[at].parent) depth++;
    out[get_global_id(0)] = depth;
}
