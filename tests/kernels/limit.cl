#ifndef LIMIT
#define LIMIT 4.0f
#endif
#define HALF (LIMIT / 2)

kernel void below(float x) {}
