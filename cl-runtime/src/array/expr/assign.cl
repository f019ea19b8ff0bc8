// Evaluates an expression into its target. `source.rs` describes the macros.

// Each argument adds to the time of a launch.
#if RANK < 2
#define rows 1
#define all_items columns
#endif

#if IS_SERIAL
// A work-item takes a tile that is `wide` along the first axis and `high` along the second.
kernel void assign(PARAMETERS) {
    const ulong id = get_global_id(0), left = id % columns * wide, top = id / columns % rows * high;
    const ulong right = min(len_0, left + wide), bottom = min(len_1, top + high);
    SPLIT(id / columns / rows)
    for (ulong at1 = top; at1 < bottom; at1++) {
        for (ulong at0 = left; at0 < right; at0++) {
            HOLD(1)
            LOAD(0)
            COMPUTE(0, TARGET)
        }
    }
}
#else
// Where a work-item's kth element lies. If an operand runs along the second axis, so do the work-item's elements.
#define FIND(k) const ulong at0 = column + (IS_CROSSED ? 0 : k * columns), at1 = IS_CROSSED ? row * EACH + k : row;
#define IS_THERE (IS_CROSSED ? at1 < len_1 : at0 < len_0)

// A work-item takes up to EACH elements, and all its loads are under way before it needs the first.
kernel void assign(PARAMETERS) {
    const ulong id = get_global_id(0);
    if (id >= all_items) return;
    const ulong column = RANK > 1 ? id % columns : id, line = RANK > 1 ? id / columns : 0;
    const ulong row = RANK > 2 ? line % rows : line;
    SPLIT(line / rows)
    HOLD(EACH)
    #pragma unroll
    for (uint k = 0; k < EACH; k++) {
        FIND(k)
        if (IS_THERE) LOAD(k)
    }
    #pragma unroll
    for (uint k = 0; k < EACH; k++) {
        FIND(k)
        if (IS_THERE) COMPUTE(k, TARGET)
    }
}
#endif
