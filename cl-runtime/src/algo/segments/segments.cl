// Scans `values` within each run of equal `keys`, as a checked kernel. `portable.rs` lists the parameters and the macros.
//
// A work-group takes `span` elements, tile by tile, and each work-item has a run of each tile. The steps are:
// TOTALS folds each span into `all_heads` and `all_values`, RUNNING scans those, and one of the others writes the results.

#define TOTALS 0
#define RUNNING 1
#define INCLUSIVE 2
#define EXCLUSIVE 3
#define COLLECT 4

#if HAS_KEYS
#define IS_HEAD(i) ((i) == 0 || keys[(i) - 1] != keys[i])
#else
#define IS_HEAD(i) 0
#endif

#if STEP == RUNNING
#define ELEMENT(i) (Total){ all_heads[i], all_values[i] }
#elif HAS_VALUES
#define ELEMENT(i) (Total){ IS_HEAD(i), VALUES[i] }
#else
#define ELEMENT(i) (Total){ IS_HEAD(i), identity }
#endif

kernel void segments(PARAMETERS) {
    const ulong group = get_group_id(0), start = group * span, end = min(n, start + span);
    const Total none = { 0, identity };
    Total carry = none;
#if STEP > RUNNING
    if (group > 0) carry = (Total){ all_heads[group - 1], all_values[group - 1] };
#endif
#if !IS_SERIAL
    local Total room[LARGEST_GROUP];
#endif
    for (ulong tile = start; tile < end; tile += GROUP * RUN) {
        const ulong from = tile + get_local_id(0) * RUN, to = min(end, from + RUN);
        Total before = carry, own = none;
#if !IS_SERIAL
        for (ulong i = from; i < to; i++) own = combine(own, ELEMENT(i));
        before = group_scan(room, carry, own, &carry);
        own = none;
#endif
        // Each run is scanned by itself. Floats would lose much if each were added to a large sum.
        for (ulong i = from; i < to && (IS_SERIAL || STEP != TOTALS); i++) {
            const Total element = ELEMENT(i), earlier = own;
            own = combine(own, element);
#if STEP == RUNNING
            const Total through = combine(before, own);
            all_heads[i] = through.heads;
            all_values[i] = through.value;
#elif STEP == INCLUSIVE
            out[i] = combine(before, own).value;
#elif STEP == EXCLUSIVE
            out[i] = element.heads ? identity : combine(before, earlier).value;
#elif STEP == COLLECT
            if (element.heads) out_keys[before.heads + earlier.heads] = keys[i];
#if HAS_VALUES
            if (i + 1 == n || IS_HEAD(i + 1)) out[before.heads + own.heads - 1] = combine(before, own).value;
#endif
#endif
        }
        if (IS_SERIAL) carry = combine(before, own);
    }
#if STEP == TOTALS
    if (get_local_id(0) == 0) {
        all_heads[group] = carry.heads;
        all_values[group] = carry.value;
    }
#endif
}
