#include <outer.h>
#include "include/outer.h"

kernel void combine(global number *out) { *out = twice(DEEP); }

kernel void other(global number *out) { *out = -DEEP; }
