kernel void saxpy(global float *y, global const float *x, float a, float b, uint n) {}

kernel void smooth(global float *data, local float *tile) {}
