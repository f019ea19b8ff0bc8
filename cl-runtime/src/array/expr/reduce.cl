// Folds an expression along the walk's first axis, for each of the `outputs` that its other axes make.
//
// `source.rs` describes most macros. COMBINE is statements that fold a `Total` called `b` into one called `a`, in any
// order, and FINISH makes what is stored of such an `a`. The axis has `parts`, each with its own `outputs` in `results`.

#define FOLD(into, other) { Total a = into; const Total b = other; COMBINE; into = a; }
#define FOLD_ELEMENT(into, k) { Total element; COMPUTE(k, element) FOLD(into, element) }
#define STORE(part, output, total) { const Total a = total; results[(part) * outputs + (output)] = FINISH; }

// Of two pairs of an element and its index, `a` becomes the one that lies further `beyond`, or else the earlier one.
#define KEEP_FIRST(beyond) { \
    const bool is_better = (b.first beyond a.first) | ((b.first == a.first) & (b.second < a.second)); \
    a = (Total){ is_better ? b.first : a.first, is_better ? b.second : a.second }; \
}

#if IS_SERIAL
// A work-item takes `span` elements of the first axis, for `wide` of the second. It keeps LANES folds going side by side,
// which the compiler can vectorize: for one output if neighbours in memory lie along the first axis, and else for one each.
kernel void reduce(PARAMETERS) {
    const ulong id = get_global_id(0), columns = (len_1 + wide - 1) / wide;
    const ulong left = id % columns * wide, part = id / columns % parts, line = id / columns / parts;
    const ulong start = part * span, end = min(len_0, start + span), count = min(wide, len_1 - left);
    SPLIT(line)
    Total lanes[LANES];
    HOLD(1)
#if IS_ALONG
    for (ulong at1 = left; at1 < left + count; at1++) {
        const ulong used = min((ulong)LANES, end - start);
        for (ulong lane = 0; lane < used; lane++) lanes[lane] = IDENTITY;
        for (ulong run = start; run < end; run += LANES) {
            const ulong there = min((ulong)LANES, end - run);
            for (ulong lane = 0; lane < there; lane++) {
                const ulong at0 = run + lane;
                LOAD(0)
                FOLD_ELEMENT(lanes[lane], 0)
            }
        }
        Total total = IDENTITY;
        for (ulong lane = 0; lane < used; lane++) FOLD(total, lanes[lane])
        STORE(part, line * len_1 + at1, total)
    }
#else
    for (ulong lane = 0; lane < count; lane++) lanes[lane] = IDENTITY;
    for (ulong at0 = start; at0 < end; at0++) {
        for (ulong lane = 0; lane < count; lane++) {
            const ulong at1 = left + lane;
            LOAD(0)
            FOLD_ELEMENT(lanes[lane], 0)
        }
    }
    for (ulong lane = 0; lane < count; lane++) STORE(part, line * len_1 + left + lane, lanes[lane])
#endif
}
#else
// So many work-items of a group as `across` says share their outputs, and meet once at the end. If neighbours in memory lie
// along the first axis, so do neighbouring work-items and a packet's elements. Otherwise a packet's elements are for OWN outputs.
#define OWN (IS_ALONG ? 1 : WIDTH)
#define DEEP (WIDTH / OWN)
#define EACH_OF(k, count) _Pragma("unroll") for (uint k = 0; k < (count); k++)

kernel void reduce(PARAMETERS) {
    local Total room[GROUP * OWN];
    const uint id = get_local_id(0), size = get_local_size(0);
    const uint sharing = min((uint)across, size), wide = size / sharing, apart = IS_ALONG ? 1 : wide;
    const uint share = IS_ALONG ? id % sharing : id / wide;
    const ulong columns = (outputs / OWN + wide - 1) / wide, part = get_group_id(0) / columns;
    const ulong column = get_group_id(0) % columns * wide + (IS_ALONG ? id / sharing : id % wide);
    const bool is_there = column < outputs / OWN;

    Total totals[OWN];
    EACH_OF(own, OWN) totals[own] = IDENTITY;
    if (is_there) {
        const ulong at1 = (RANK > 2 ? column % (len_1 / OWN) : column) * OWN, packets = len_0 / DEEP;
        SPLIT(column / (len_1 / OWN))
        HOLD(EACH * WIDTH)
        ulong first = part * sharing * EACH + share;
        // All loads are under way before the first is needed.
        for (; first + (EACH - 1) * sharing < packets; first += parts * sharing * EACH) {
            EACH_OF(k, EACH) {
                const ulong at0 = (first + k * sharing) * DEEP;
                LOAD_PACKET(k * WIDTH)
            }
            EACH_OF(k, EACH * WIDTH) FOLD_ELEMENT(totals[k % OWN], k)
        }
        #pragma nounroll
        for (; first < packets; first += sharing) {
            const ulong at0 = first * DEEP;
            LOAD_PACKET(0)
            EACH_OF(k, WIDTH) FOLD_ELEMENT(totals[k % OWN], k)
        }
        if (DEEP > 1 && part == 0 && share == 0) {
            #pragma nounroll
            for (ulong at0 = packets * DEEP; at0 < len_0; at0++) {
                LOAD(0)
                FOLD_ELEMENT(totals[0], 0)
            }
        }
    }
    for (uint distance = sharing / 2; distance > 0; distance /= 2) {
        if (share >= distance && share < 2 * distance) {
            EACH_OF(own, OWN) room[own * GROUP + id] = totals[own];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (share < distance) {
            EACH_OF(own, OWN) FOLD(totals[own], room[own * GROUP + (id + distance * apart) % GROUP])
        }
    }
    if (share == 0 && is_there) {
        EACH_OF(own, OWN) STORE(part, column * OWN + own, totals[own])
    }
}
#endif
