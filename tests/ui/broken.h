#define DECLARE(name) kernel void name(global float *x float y)

DECLARE(scale) {}
