// One access. A write has the `bytes` that it writes, if its memory has a shadow. A quiet read cannot race.
typedef struct { uint site, kind, is_quiet, width; private uchar *bytes; } use;

// READ_PARTS is a read of a whole struct, and ATOMIC_SET an atomic write that needs no old value.
enum { READ, READ_PARTS, WRITE, ATOMIC_READ, ATOMIC_UPDATE, ATOMIC_SET };
#define IS_ATOMIC(it) ((it).kind >= ATOMIC_READ)
#define IS_BLIND(it) ((it).kind == WRITE || (it).kind == ATOMIC_SET)

static inline void note_finding(private work_item *me, uint site, uint name, ulong byte, ulong other, ulong how) {
    if (me->site == 0) me->how = how;
    note_fault(me, site, name, byte, other);
}

// Whether the access needs more than the `written` bytes. Copying a struct needs only some of it.
static inline int reads_unwritten(use it, ulong written) {
    return !IS_BLIND(it) && it.width > 0 && (it.kind == READ_PARTS ? written == 0 : written < it.width);
}

// A private variable without an initializer has a mark for each byte, which is 1 once that has been written.
OUTLINED void set_marks(private uchar *marks, ulong count, uchar mark) {
    for (ulong k = 0; k < count; k++) marks[k] = mark;
}

OUTLINED uint count_marks(private uchar *marks, uint count) {
    uint sum = 0;
    for (uint k = 0; k < count; k++) sum += marks[k];
    return sum;
}

// For an access from `byte` of the variable with the number `name` on.
static inline int track(private work_item *me, private uchar *marks, uint name, ulong byte, use it) {
    marks += byte;
    if (it.kind == WRITE && it.width == 1) *marks = 1;
    else if (it.kind == WRITE) set_marks(marks, it.width, 1);
    else if (RARELY(reads_unwritten(it, it.width == 1 ? *marks : count_marks(marks, it.width))))
        note_finding(me, it.site, name, byte, 0, UNWRITTEN);
    return 1;
}
