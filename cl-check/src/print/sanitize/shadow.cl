#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// The shadow of global memory, or of one work-group's local memory. It has `cells` words in each plane.
typedef struct {
    volatile global ulong *words;
    ulong cells;
    uint grain;
    // The first of the two planes for each kind of access, or -1 if the kernel has none of that kind.
    int writes, reads, atomics;
    // How many barriers the work-item had passed after the last one that fences this memory, and
    // after its last wait for asynchronous copies. A wait is counted as a barrier is.
    uint fenced, waited;
} shadow;

// Writes come first if there are any, and this plane follows their two.
#define VALUES 2

// From its high bits to its low, a witness has a group, a work-item of that, a count of barriers and a site.
// The lowest bit of the work-item is set for its share of an asynchronous copy, which runs as if beside it.
typedef struct { ulong own; uint group_shift, item_shift; } witness;

static inline uint bits_for(ulong count) { return 64 - clz(count - 1); }

static inline witness first_witness(ulong group, ulong groups, ulong item, ulong items) {
    uint group_shift = 64 - bits_for(max(groups, 2UL)), item_shift = group_shift - bits_for(items) - 1;
    return (witness){ group << group_shift | 2 * item << item_shift, group_shift, item_shift };
}

static inline ulong barriers_of(witness me, ulong other) {
    return (other & ((1UL << me.item_shift) - 1)) >> SITE_BITS;
}

static inline int is_of_group(witness me, ulong one, ulong other) { return (one ^ other) >> me.group_shift == 0; }
static inline int is_own(witness me, ulong other) { return (me.own ^ other) >> me.item_shift == 0; }
static inline int is_copy(witness me, ulong other) { return other >> me.item_shift & 1; }

static inline int is_fenced_off(witness me, shadow in, ulong other) {
    return is_of_group(me, me.own, other) && barriers_of(me, other) < (is_copy(me, other) ? in.waited : in.fenced);
}

static inline int is_unordered(witness me, shadow in, ulong other) {
    return other != 0 && !is_own(me, other) && !is_fenced_off(me, in, other);
}

// Makes this access one of the two witnesses of its kind, unless those can stand for it. What the caller
// loads next is loaded later: a CPU's atomics are full fences, and a GPU does not run ahead of a branch.
// It gives both witnesses as it has found them, with 0 for one that it has not looked at.
static inline ulong2 enlist(witness me, shadow in, volatile global ulong *pair) {
    ulong first = *pair, old;
    while (first == 0 || is_fenced_off(me, in, first)) {
        if ((old = atom_cmpxchg(pair, first, me.own)) == first) return (ulong2)(first, 0);
        first = old;
    }
    if (is_own(me, first)) return (ulong2)(first, 0);
    pair += in.cells;
    ulong second = *pair;
    int is_stranger = !is_of_group(me, me.own, first);
    while (second == 0 || (is_stranger ? is_of_group(me, first, second) : is_fenced_off(me, in, second))) {
        if ((old = atom_cmpxchg(pair, second, me.own)) == second) break;
        second = old;
    }
    return (ulong2)(first, second);
}

// One of two witnesses that nothing orders with this access, or else 0.
static inline ulong rival_in(witness me, shadow in, volatile global ulong *pair, private int *is_any) {
    ulong other = *pair;
    if (other == 0) return 0;
    *is_any = 1;
    if (!is_unordered(me, in, other)) other = pair[in.cells];
    return is_unordered(me, in, other) ? other : 0;
}

// A word of the plane VALUES has these flags, then the writer's `fenced` or later `waited`, and the value in its low half.
#define IS_WRITTEN (1UL << 63)
#define HAS_VARIED (1UL << 62)
#define HAS_VARIED_SINCE_FENCE (1UL << 61)
// Some write is about to report a race there. Later ones could blame a write of their own value.
#define HAS_RACED (1UL << 60)
#define FENCED_BITS 28

// Whether `other` is an unordered write, and `flags` say that the values of such writes have differed.
static inline int is_rival_write(witness me, shadow in, ulong flags, ulong other) {
    int counts = (flags & HAS_VARIED_SINCE_FENCE) || !is_of_group(me, me.own, other);
    return counts && is_unordered(me, in, other);
}

// One of a cell's writes that races with this one. `likeliest` is tried before the two witnesses.
static inline ulong rival_among(witness me, shadow in, volatile global ulong *cell, ulong flags, ulong likeliest) {
    if (!(flags & HAS_VARIED)) return 0;
    ulong other = likeliest;
    if (!is_rival_write(me, in, flags, other)) other = *cell;
    if (!is_rival_write(me, in, flags, other)) other = cell[in.cells];
    return is_rival_write(me, in, flags, other) ? other : 0;
}

// Notes a write of `value`, and gives a write that races with it.
static inline ulong rival_write(witness me, shadow in, volatile global ulong *cell, uint value) {
    ulong2 found = enlist(me, in, cell);
    volatile global ulong *word = cell + VALUES * in.cells;
    ulong seen = 0, next, old, other, since = max(in.fenced, in.waited);
    int differs;
    for (;; seen = old) {
        if (seen & HAS_RACED) return 0;
        differs = seen != 0 && (uint)seen != value;
        int is_since_fence = (seen >> 32 & ((1UL << FENCED_BITS) - 1)) == since;
        next = IS_WRITTEN | (differs ? HAS_VARIED : seen & HAS_VARIED) | since << 32 | value;
        if (is_since_fence) next |= differs ? HAS_VARIED_SINCE_FENCE : seen & HAS_VARIED_SINCE_FENCE;
        other = rival_among(me, in, cell, next, differs ? 0 : found.y);
        if (other) next |= HAS_RACED;
        if (next == seen || (old = atom_cmpxchg(word, seen, next)) == seen) break;
    }
    if (other || !differs) return other;
    // A write that has enlisted meanwhile may have seen the old value.
    if ((other = rival_among(me, in, cell, next, 0))) return other;
    // The value has changed without a race, so the second witness is free to name the old value's write.
    // A rival is then shown a line whose value differs from its own.
    ulong second = cell[in.cells];
    if (found.x && !is_unordered(me, in, found.x) && !is_unordered(me, in, second)) {
        atom_cmpxchg(cell + in.cells, second, found.x);
        atom_cmpxchg(cell, found.x, me.own);
    }
    return 0;
}

// Notes an access from `byte` of the shadow on. It gives a witness that races with the access, and
// how many bytes into the access that is. Or else it gives 0, and how many of the bytes have been written.
OUTLINED ulong2 touch(witness me, shadow in, ulong byte, use it) {
    ulong written = 0;
    for (uint offset = 0; offset < it.width; offset += in.grain) {
        volatile global ulong *cell = in.words + ((byte + offset) >> (in.grain / 2));
        volatile global ulong *reads = cell + max(in.reads, 0) * in.cells;
        volatile global ulong *atomics = cell + max(in.atomics, 0) * in.cells;
        int is_written = 0, is_read;
        ulong other = 0;
        if (it.is_quiet) {
            if ((in.writes >= 0 && *cell != 0) || (in.atomics >= 0 && *atomics != 0)) written += in.grain;
            continue;
        } else if (it.kind == WRITE) {
            uint value = 0;
            for (uint k = 0; k < in.grain; k++) value = value << 8 | it.bytes[offset + k];
            other = rival_write(me, in, cell, value);
        } else {
            if (IS_ATOMIC(it)) is_written = *atomics != 0;
            enlist(me, in, IS_ATOMIC(it) ? atomics : reads);
            if (in.writes >= 0) other = rival_in(me, in, cell, &is_written);
        }
        if (!other && in.reads >= 0 && (it.kind == WRITE || IS_ATOMIC(it))) other = rival_in(me, in, reads, &is_read);
        if (!other && in.atomics >= 0 && !IS_ATOMIC(it)) other = rival_in(me, in, atomics, &is_written);
        if (other) return (ulong2)(other, offset);
        written += is_written ? in.grain : 0;
    }
    return (ulong2)(0, written);
}

// Takes one of the `count` shadows of local memory, for a group of so many `items`. Each of those gives
// up its share at its end. The groups that hold the others are running, so the wait ends.
OUTLINED uint claim(volatile global ulong *users, uint count, ulong group, ulong items) {
    uint slot = group % count;
    while (users[slot] != 0 || atom_cmpxchg(users + slot, 0UL, items) != 0) slot = (slot + 1) % count;
    return slot;
}

OUTLINED void wipe(volatile global ulong *words, ulong count, ulong item, ulong items) {
    for (ulong word = item; word < count; word += items) words[word] = 0;
}

// An argument or a local variable: its addresses, its first byte in the shadow, and its number.
// `start` also has the bit READ_ONLY if it is not to be written, and all bits if it has no shadow either.
typedef struct { ulong base, size, start; uint name; } range;

// Whether a range holds all of an access, and is better for it than the `best` so far. Of arguments that
// overlap, one that may be written is the best, and then one with a shadow.
static inline int suits(range one, range best, ulong address, use it) {
    return address - one.base < one.size && it.width <= one.base + one.size - address && one.start <= best.start;
}

typedef struct {
    witness me;
    shadow in_global, in_local;
    // How many barriers it had passed after the last one, which was not a wait.
    uint gathered;
    // Its first read of local memory that nothing had written. A race can turn out to be the cause.
    work_item doubt;
} watcher;

// Says whether the access may be made.
static inline int watch(private work_item *me, private watcher *w, int is_local, range at, ulong address, use it) {
    ulong byte = address - at.base;
    if (at.size == 0) return 1;
    if (RARELY((at.start & READ_ONLY) && it.kind != READ && it.kind != READ_PARTS && it.kind != ATOMIC_READ)) {
        note_finding(me, it.site, at.name, byte, 0, WRITES_READ_ONLY);
        return 0;
    }
    if (at.start == ~0UL) return 1;
    witness own = w->me;
    own.own |= it.site;
    shadow in = w->in_global;
    if (is_local) in = w->in_local;
    ulong2 found = touch(own, in, (at.start & ~READ_ONLY) + byte, it);
    if (RARELY(found.x)) {
        ulong site = found.x & ((1UL << SITE_BITS) - 1);
        ulong how = !is_of_group(own, own.own, found.x) ? OTHER_GROUP
            : is_copy(own, found.x) ? NO_WAIT
            : barriers_of(own, found.x) >= w->gathered ? NO_BARRIER
            : is_local ? NO_LOCAL_FENCE : NO_GLOBAL_FENCE;
        note_finding(me, it.site, at.name, byte + found.y, found.x >> own.item_shift >> 1, site << 8 | how);
    } else if (is_local && RARELY(reads_unwritten(it, found.y)) && me->site == 0 && *me->record == 0) {
        note_finding(&w->doubt, it.site, at.name, byte, 0, UNWRITTEN);
    }
    return 1;
}

static inline void count_barrier(private work_item *me, private watcher *w, int is_wait, uint fences, uint site) {
    ulong count = barriers_of(w->me, w->me.own) + 1, most = 1UL << min(w->me.item_shift - SITE_BITS, (uint)FENCED_BITS);
    if (RARELY(count >= most)) {
        note_fault(me, site, 0, 0, most - 1);
        return;
    }
    w->me.own += 1UL << SITE_BITS;
    if (is_wait) {
        w->in_global.waited = w->in_local.waited = count;
        return;
    }
    w->gathered = count;
    if (fences & CLK_GLOBAL_MEM_FENCE) w->in_global.fenced = count;
    if (fences & CLK_LOCAL_MEM_FENCE) w->in_local.fenced = count;
}

// Starts or ends the work-item's share of an asynchronous copy.
static inline void toggle_copy(private watcher *w) { w->me.own ^= 1UL << w->me.item_shift; }
