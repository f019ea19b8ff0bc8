// A vote is a barrier at which the group learns whether some of it is active, whether some is idle,
// and whether there has been a fault. A work-item says so by writing the vote's number into one of
// three slots. Votes alternate between two sets of slots, so that a fast work-item cannot overwrite
// what a slow one has yet to read.
typedef struct {
    local ulong *slots;
    ulong count;
    int has_stopped;
} ballot;

static inline void cast_vote(private work_item *me, private ballot *votes, int idle) {
    ulong number = ++votes->count;
    local ulong *slots = votes->slots + 3 * (number & 1);
    slots[idle != 0] = number;
    if (RARELY(me->site != 0)) {
        publish_fault(me);
        slots[2] = number;
    } else if (RARELY((number & 255) == 0)) {
        // Now and then one work-item looks for a fault of another group.
        int is_first = (get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0;
        if (is_first && atomic_or(me->record, 0u) != 0) slots[2] = number;
    }
}

// Whether some of the group is active, and has no reason to stop. Unless `site` is 0, it is a fault
// there if another part of the group is idle.
static inline int count_votes(private work_item *me, private ballot *votes, int idle, uint site) {
    ulong number = votes->count;
    local ulong *slots = votes->slots + 3 * (number & 1);
    int is_active = slots[0] == number, is_split = site != 0 && is_active && slots[1] == number;
    if (RARELY(is_split && !idle)) note_fault(me, site, 0, 0, 0);
    votes->has_stopped |= is_split || slots[2] == number;
    return is_active && !votes->has_stopped;
}
