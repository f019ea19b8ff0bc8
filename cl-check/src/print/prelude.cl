// Nobody reads warnings about this text. NVIDIA's driver is never given `-w`, and would print their number.
#pragma clang diagnostic ignored "-Weverything"

// A pointer reaches `size` bytes from `base`, and points `at` bytes into them. Its `tag` names the
// memory for a fault's message, and is even if the pointer is null.
typedef struct { global char *base; ulong at, size; uint tag; } global_pointer;
typedef struct { constant char *base; ulong at, size; uint tag; } constant_pointer;
typedef struct { local char *base; ulong at, size; uint tag; } local_pointer;
typedef struct { char *base; ulong at, size; uint tag; } plain_pointer;

// A work-item keeps its first fault here, and publishes it before a barrier or at its end.
typedef struct {
    uint site, tag;
    ulong index, length;
    volatile global uint *record;
    ulong launch, grid[3], how;
} work_item;

// The site of a work-item that has published its fault, or has seen that of another.
#define PUBLISHED 0xffffffffu
#define RARELY(test) __builtin_expect((test) != 0, 0)

static inline void note_fault(private work_item *me, uint site, uint tag, ulong index, ulong length) {
    if (me->site == 0) {
        me->site = site;
        me->tag = tag;
        me->index = index;
        me->length = length;
    }
}

static inline void publish_fault(private work_item *me) {
    if (me->site != PUBLISHED && atomic_cmpxchg(me->record, 0u, 1u) == 0) {
        volatile global ulong *words = (volatile global ulong *)me->record;
        words[1] = me->launch;
        words[2] = me->grid[0];
        words[3] = me->grid[1];
        words[4] = me->grid[2];
        words[5] = get_global_id(0);
        words[6] = get_global_id(1);
        words[7] = get_global_id(2);
        words[8] = me->site;
        words[9] = me->tag;
        words[10] = me->index;
        words[11] = me->length;
#ifdef SANITIZED
        words[12] = me->how;
        words[13] = get_local_size(0);
        words[14] = get_local_size(1);
        words[15] = get_local_size(2);
        words[16] = get_global_offset(0);
        words[17] = get_global_offset(1);
        words[18] = get_global_offset(2);
#endif
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(me->record, 2u);
    }
    me->site = PUBLISHED;
}

// Whether any work-item has had a fault. Its volatile read also keeps a compiler from assuming that
// the loop around it ends.
static inline int is_over(private work_item *me) {
    if (*me->record != 0 && me->site == 0) me->site = PUBLISHED;
    return me->site != 0;
}
