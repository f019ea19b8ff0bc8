// For a second launch over spans, whose first has left the total of each span.
#pragma once
#include "group.h"

// The fold of the spans before this work-group's. There are few, so each group folds them itself, which saves a launch.
Total earlier_spans(local Total *room, global const Total *totals, Total none) {
    const uint spans = get_group_id(0), each = (spans + GROUP - 1) / GROUP, first = get_local_id(0) * each;
    Total own = none;
    for (uint k = 0; k < each; k++) {
        if (first + k < spans) own = combine(own, totals[first + k]);
    }
#if GROUP > 1
    group_scan(room, none, own, &own);
#endif
    return own;
}
