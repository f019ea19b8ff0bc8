// What `group.h` and `segments.cl` scan.

// A caller's text knows its type as `T`. That is a typedef, so that a field can have the name too.
typedef Element T;
T operate(T a, T b) { OPERATE }

// How many runs of keys start in some elements, and the fold of their values since the last such start.
typedef struct { ulong heads; T value; } Total;

Total combine(Total a, Total b) {
    if (b.heads == 0) b.value = operate(a.value, b.value);
    b.heads += a.heads;
    return b;
}

#define GROUP (IS_SERIAL ? 1 : (uint)get_local_size(0))
