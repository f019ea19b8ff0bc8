// What these kernels take is up to the device, or to a Rust constant.

#ifdef cl_khr_fp64
typedef double real;
#else
typedef float real;
#endif

typedef struct { uchar tag; float bins[2 * BINS]; } Histogram;

kernel void third(global real *out) { *out = (real)1 / 3; }

kernel void last_bin(global Histogram *h) { h->bins[2 * BINS - 1] = 1.0f; }

kernel void plain(global int *out) { *out = 7; }

#ifdef cl_vendor_that_does_not_exist
#include "header_of_that_vendor.h"
#endif

#ifndef __ENDIAN_LITTLE__
kernel void elsewhere(global int *out) { *out = 1; }
#endif
